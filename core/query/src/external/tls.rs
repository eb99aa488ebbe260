//! Whose certificate a database server may show.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::Decode;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::{Certificate, TbsCertificate};

use super::address::{Encryption, Server};
use crate::refusal::Refusal;

const UNCHECKED: &str = "or add sslmode=require to the URL, which encrypts without checking who answers";

pub(super) fn not_offered() -> Refusal {
    Refusal::unavailable(
        "offers no TLS. Turn it on there, or add sslmode=disable to the URL, which sends all in the clear",
    )
}

/// What is wrong and how to mend it, without the names that the error has.
pub(super) fn failed(cause: Option<&std::io::Error>) -> Refusal {
    use CertificateError::*;
    let Some(Error::InvalidCertificate(fault)) = cause.and_then(|cause| cause.get_ref()?.downcast_ref()) else {
        return Refusal::unavailable("has no TLS that its sslmode accepts");
    };
    // No mode can connect with one, since even the handshake's signature is checked by reading it.
    if matches!(fault, Other(cause) if cause.to_string() == "UnsupportedCertVersion") {
        return Refusal::unavailable("has a TLS certificate of X.509 version 1. Issue it again as version 3");
    }
    let what = match fault {
        NotValidForName | NotValidForNameContext { .. } => "is for another host. Use the name that it is for",
        Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => "is out of date. Renew it",
        _ => "is not trusted. Have the operator name its authority with sslrootcert=FILE",
    };
    Refusal::Unavailable(format!("has a TLS certificate that {what}, {UNCHECKED}"))
}

/// For MySQL's driver, which takes the process's provider of ciphers. It fails only if there is one already.
pub(super) fn install_provider() {
    let _ = default_provider().install_default();
}

/// Without those that cannot be used, of which a system may have some.
pub(super) fn roots(server: &Server) -> Result<Vec<CertificateDer<'static>>, Refusal> {
    let mut all: Vec<_> = match &server.root_certificates {
        None => rustls_native_certs::load_native_certs().certs,
        Some(path) => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|_| Refusal::unavailable("has an sslrootcert that cannot be read"))?,
    };
    all.retain(|certificate| RootCertStore::empty().add(certificate.clone()).is_ok());
    Ok(all)
}

pub(super) fn config(server: &Server) -> Result<ClientConfig, Refusal> {
    let (provider, encryption) = (Arc::new(default_provider()), server.encryption);
    let mut verifier = Verifier {
        encryption,
        roots: RootCertStore::empty(),
        named: Vec::new(),
        algorithms: provider.signature_verification_algorithms,
    };
    if encryption.checks_certificate() {
        let roots = roots(server)?;
        verifier.roots.add_parsable_certificates(roots.iter().cloned());
        verifier.named = if server.root_certificates.is_some() { roots } else { Vec::new() };
    }
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|_| failed(None))?.dangerous();
    Ok(builder.with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

/// It accepts what libpq does, which is more than a browser would.
#[derive(Debug)]
struct Verifier {
    encryption: Encryption,
    roots: RootCertStore,
    /// Those of `sslrootcert`.
    named: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

fn contents(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?.tbs_certificate)
}

/// PostgreSQL's manual makes a certificate that has the host only as its common name.
fn is_named_only_by_subject(certificate: &TbsCertificate, host: &ServerName<'_>) -> bool {
    let mut parts = certificate.subject.0.iter().flat_map(|part| part.0.iter());
    certificate.extensions.iter().flatten().all(|own| own.extn_id != rfc5280::ID_CE_SUBJECT_ALT_NAME)
        && parts
            .any(|part| part.oid == rfc4519::CN && part.value.value().eq_ignore_ascii_case(host.to_str().as_bytes()))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.encryption.checks_certificate() {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed one usually says that it is an authority, which the usual check refuses in a server's.
        if self.named.iter().any(|own| own[..] == certificate[..]) {
            let validity = contents(certificate)?.validity;
            let [from, to] = [validity.not_before, validity.not_after].map(|time| time.to_unix_duration().as_secs());
            (from..=to).contains(&now.as_secs()).then_some(()).ok_or(CertificateError::Expired)?;
        } else {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all)?;
        }
        if self.encryption == Encryption::VerifyFull
            && let Err(error) = verify_server_name(&parsed, host)
            && (self.named.is_empty() || !is_named_only_by_subject(&contents(certificate)?, host))
        {
            return Err(error);
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
