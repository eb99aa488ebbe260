//! Tokens: giving one for an API key, finding its member, and ending it.

use std::net::IpAddr;

use abiline_store::{DatabaseName, KeyHolder};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};
use crate::member::{Member, disabled};
use crate::service::Service;
use crate::token::{self, DEFAULT_HOURS, Proof, Use};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Session")]
pub struct SignedIn {
    token: String,
    expires: String,
    accounts: Vec<Account>,
}

#[derive(Serialize, JsonSchema)]
struct Account {
    #[serde(flatten)]
    database: Named,
    user: Named,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    #[serde(rename = "_id")]
    id: String,
    name: String,
}

/// One token for those of the members who still exist and are not disabled. With nobody at all, it fails with `refusal`.
pub(crate) async fn admit(
    service: &Service,
    proven: Vec<(Member, Proof)>,
    hours: u32,
    mut refusal: Error,
) -> Result<SignedIn> {
    let (mut admitted, mut accounts) = (Vec::new(), Vec::new());
    for (member, proof) in &proven {
        match member.entity().await? {
            Some(person) if person.is_disabled() => refusal = disabled(),
            Some(person) => {
                let (database, id) = (member.database.name().to_owned(), person.id.to_string());
                let user = Named { name: person.string("name").unwrap_or(&id).to_owned(), id };
                accounts.push(Account { database: Named { id: database.clone(), name: database }, user });
                admitted.push((member, Some(proof)));
            }
            None => {}
        }
    }
    if admitted.is_empty() {
        return Err(refusal);
    }
    let (token, expires) = service.signer.sign(&admitted, hours)?;
    Ok(SignedIn { token, expires: format!("{expires:.3}"), accounts })
}

/// One token for every database in which a person holds the key.
pub async fn exchange_key(service: &Service, key: &str) -> Result<SignedIn> {
    let holders = service.store.key_holders(key).await?.into_iter();
    let proven = holders.map(|KeyHolder { database, person, key }| (Member { database, person }, Proof::Key(key)));
    let refusal = Error::new(ErrorKind::Forbidden, "key_invalid", "The API key is not valid");
    admit(service, proven.collect(), DEFAULT_HOURS, refusal).await
}

/// The token is checked first, so that nobody without one learns which databases exist. All else is read anew for each
/// request, so that a token stops at once on every server.
pub async fn member(service: &Service, token: &str, database: &str, client: IpAddr, needed: Use) -> Result<Member> {
    let (claims, digest) = (service.signer.verify(token, client)?, token::digest(token));
    if claims.usage == Use::Read && needed != Use::Read {
        return Err(Error::forbidden("A webhook's token can only read entities"));
    }
    let (person, proof) = (claims.person(database)?, claims.proofs.get(database));
    let missing = |message: String| Error::new(ErrorKind::NotFound, "database_not_found", message);
    let name = database.parse::<DatabaseName>().map_err(|error| missing(error.to_string()))?;
    let database = service.store.open(&name).await.map_err(|error| match Error::from(error) {
        error if error.kind() == ErrorKind::NotFound => missing(error.to_string()),
        error => error,
    })?;
    let member = Member { database, person };
    let (entity, is_ended, database) =
        tokio::try_join!(member.entity(), service.store.is_token_ended(&digest), member.database.for_reader(person))?;
    let entity = match entity {
        Some(entity) if entity.is_disabled() => return Err(disabled()),
        Some(entity) => entity,
        None if member.database.exists().await? => {
            return Err(Error::new(ErrorKind::Forbidden, "person_not_found", "The token's person does not exist"));
        }
        None => return Err(missing(format!("Database {name} not found"))),
    };
    let cause = match proof {
        _ if is_ended => "it has been signed out",
        Some(Proof::Key(key)) if !entity.has_api_key(*key) => "its key has been revoked",
        Some(Proof::Login(generation))
            if member
                .database
                .logins()
                .of_person(person)
                .await?
                .is_none_or(|login| login.generation != *generation) =>
        {
            "its person has been signed out everywhere"
        }
        None if let Some(time) = claims.key_shown_at()
            && member.database.has_revoked_key_since(person, time).await? =>
        {
            "a key of its person has been revoked"
        }
        _ => return Ok(Member { database, person }),
    };
    Err(Error::new(ErrorKind::Forbidden, "token_revoked", format!("The token is no longer valid: {cause}")))
}

/// Ends the token on every server, whoever issued it.
pub async fn sign_out(service: &Service, token: &str, client: IpAddr) -> Result<()> {
    let claims = service.signer.verify(token, client)?;
    Ok(service.store.end_token(&token::digest(token), claims.surely_expired_at()).await?)
}

/// For an agent or an app. An unknown code is answered as a wrong key is.
pub(crate) fn wrong_key() -> Error {
    Error::new(ErrorKind::Forbidden, "key_invalid", "The key is missing or not valid")
}
