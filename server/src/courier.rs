//! The HTTP client of webhooks. People choose their URLs, so it reaches only what the internet could, unless the operator
//! allows more.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use abiline_engine::async_trait;
use abiline_service::webhooks::{Courier, Post};
use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Url, redirect};

const TIME_LIMIT: Duration = Duration::from_secs(10);

fn networks(list: &str) -> Vec<IpNet> {
    list.split(' ').map(|network| network.parse().expect("a network")).collect()
}

/// From IANA's registries of special-purpose addresses.
fn is_public(address: IpAddr) -> bool {
    static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
        networks(
            "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
             192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
             ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1",
        )
    });
    match address {
        // NAT64 leads to the IPv4 address at its end.
        IpAddr::V6(own) if own.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            is_public(Ipv4Addr::from(own.to_bits() as u32).into())
        }
        _ => SPECIAL.iter().all(|network| !network.contains(&address)),
    }
}

/// Decides for one scheme, on the addresses that a connection is about to be made to.
#[derive(Clone)]
struct Gate {
    is_https: bool,
    allowed: Arc<[IpNet]>,
}

#[derive(Debug, thiserror::Error)]
#[error("A webhook needs HTTPS and a public address, unless ABILINE_WEBHOOK_NETWORKS lists its network")]
struct NotAllowed;

impl Gate {
    fn admits(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        self.allowed.iter().any(|network| network.contains(&address)) || self.is_https && is_public(address)
    }

    async fn addresses(self, host: String) -> Result<Addrs, Box<dyn Error + Send + Sync>> {
        if !self.is_https && self.allowed.is_empty() {
            return Err(NotAllowed.into());
        }
        let found = tokio::net::lookup_host((host, 0)).await?;
        let admitted: Vec<SocketAddr> = found.filter(|address| self.admits(address.ip())).collect();
        if admitted.is_empty() { Err(NotAllowed.into()) } else { Ok(Box::new(admitted.into_iter())) }
    }
}

impl Resolve for Gate {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(self.clone().addresses(name.as_str().to_owned()))
    }
}

pub struct HttpCourier {
    allowed: Arc<[IpNet]>,
    /// For HTTP and for HTTPS. Loading the certificates takes time and memory, so it waits for the first webhook.
    clients: [tokio::sync::OnceCell<Client>; 2],
}

impl HttpCourier {
    pub fn new(allowed: &[IpNet]) -> Self {
        Self { allowed: allowed.into(), clients: Default::default() }
    }

    /// An address in the URL itself is checked here, since no resolver sees it.
    fn parse(&self, url: &str) -> Result<(Url, Gate), String> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("A webhook's URL starts with https://")?;
        let gate = Gate { is_https: url.scheme() == "https", allowed: Arc::clone(&self.allowed) };
        match host(&url).parse() {
            Ok(address) if !gate.admits(address) => Err(NotAllowed.to_string()),
            _ => Ok((url, gate)),
        }
    }
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

/// The innermost one, which has no part of the URL.
fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("It has not answered in {} s", TIME_LIMIT.as_secs());
    }
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

#[async_trait]
impl Courier for HttpCourier {
    /// A name that does not resolve now may do so later.
    async fn check(&self, url: &str) -> Result<(), String> {
        let (url, gate) = self.parse(url)?;
        match gate.addresses(host(&url).to_owned()).await {
            Err(error) if error.is::<NotAllowed>() => Err(error.to_string()),
            _ => Ok(()),
        }
    }

    async fn send(&self, Post { url, headers, body }: Post<'_>) -> Result<(), String> {
        let (url, gate) = self.parse(url)?;
        let client = self.clients[usize::from(gate.is_https)].get_or_try_init(async || {
            // A proxy or a redirect would lead past the gate.
            let direct = Client::builder().no_proxy().redirect(redirect::Policy::none());
            direct.dns_resolver(Arc::new(gate)).timeout(TIME_LIMIT).user_agent("abiline").build()
        });
        let request = client.await.map_err(cause)?.post(url).header(CONTENT_TYPE, "application/json").body(body);
        let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let status = request.send().await.map_err(cause)?.status();
        status.is_success().then_some(()).ok_or_else(|| format!("It has answered {status}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_to_a_public_address_passes_unless_the_network_is_listed() {
        let passes = |allowed: &[IpNet], url: &str| HttpCourier::new(allowed).parse(url).is_ok();
        let hidden = "127.0.0.1 127.1 0x7f.1 2130706433 0.0.0.0 10.1.2.3 100.64.0.1 169.254.169.254 172.31.0.1 192.168.1.1 \
                      224.0.0.1 255.255.255.255 [::] [::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] \
                      [fd00::1] [fe80::1] [ff02::1]";
        for host in hidden.split(' ') {
            assert!(!passes(&[], &format!("https://{host}/")), "{host}");
        }
        for host in ["93.184.216.34", "172.32.0.1", "[2606:2800::1]", "[64:ff9b::5db8:d822]"] {
            assert!(passes(&[], &format!("https://{host}/")) && !passes(&[], &format!("http://{host}/")), "{host}");
        }
        let listed = networks("10.1.0.0/16");
        let urls = ["http://10.1.2.3/", "https://[::ffff:10.1.2.3]/", "http://10.2.0.1/", "ftp://10.1.2.3/"];
        assert_eq!(urls.map(|url| passes(&listed, url)), [true, true, false, false]);
    }
}
