//! Adding a person, and inviting one to choose a password.

use abiline_engine::Id;
use abiline_engine::internal::people;
use abiline_store::records::{self, stamp};
use abiline_store::{key_digest, random_key};
use email_address::{EmailAddress, Options};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::having;
use super::{People, Person};
use crate::error::{Error, Result};
use crate::sign_in::{holder, login_name};

const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_NAME: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct NewPerson {
    pub name: String,
    /// What they sign in with. With none, that is their name.
    pub email: Option<String>,
    #[serde(default)]
    pub administrator: bool,
}

/// It is shown this once.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    /// The link to give to the person.
    pub url: String,
    /// The secret in that link, for `/api/auth/invitation`.
    token: String,
    /// What they will sign in with.
    pub login: String,
    pub expires_at: String,
}

/// Nothing for an empty one.
fn checked_address(typed: Option<&str>) -> Result<Option<&str>> {
    let Some(address) = typed.map(str::trim).filter(|address| !address.is_empty()) else { return Ok(None) };
    let parsed = EmailAddress::parse_with_options(address, Options::default().without_display_text());
    let hint = "give only the address, such as ann@example.org";
    parsed.map(|_| Some(address)).map_err(|_| Error::at("/email", format!("{address:.100} is no e-mail address"), hint))
}

impl People {
    /// `console` is the address at which the person will open the console.
    pub async fn add(&self, new: NewPerson, console: &str) -> Result<(Person, Invitation)> {
        let name = new.name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_NAME).contains(&name.chars().count()) {
            return Err(Error::at("/name", "A person needs a name", format!("give 1 to {MAX_NAME} characters")));
        }
        let email = checked_address(new.email.as_deref())?;
        let (property, value) = email.map_or(("name", name.as_str()), |address| ("email", address));
        let alike = having(property, value)?;
        if let Some(known) = people::find(&self.draft().await?, &alike.limit(1)).await?.entities.first() {
            let step = if known.is_disabled() { "enable them" } else { "give them a new invitation" };
            let remedy = if email.is_some() { "" } else { ", or give an e-mail address to tell the two apart" };
            return Err(Error::conflict(format!("{} is here already; {step}{remedy}", known.name())));
        }
        let login = login_name(value);
        self.make_free(&login, None).await?;
        let person = self.database.add_person(self.caller, &name, email, new.administrator).await?;
        let invitation = self.invite_as(person, login, console).await?;
        Ok((self.get(person).await?, invitation))
    }

    /// They sign in as before until they accept it. From then on they do so with `email`, or else with what they did
    /// before, or else with their entity's address or name.
    pub async fn invite(&self, person: Id, email: Option<&str>, console: &str) -> Result<(Person, Invitation)> {
        let Person { name, email: own, login, disabled, .. } = self.get(person).await?;
        if disabled {
            return Err(Error::conflict(format!("{name} is disabled; enable them first")));
        }
        let login = login_name(checked_address(email)?.or(login.as_deref()).or(own.as_deref()).unwrap_or(&name));
        self.make_free(&login, Some(person)).await?;
        let invitation = self.invite_as(person, login, console).await?;
        Ok((self.get(person).await?, invitation))
    }

    /// Refuses a name that somebody else signs in with, or is invited to. A deleted person gives theirs up.
    async fn make_free(&self, login: &str, wanted_by: Option<Id>) -> Result<()> {
        let logins = self.database.logins();
        for (other, holds) in
            [(logins.named(login).await?, "signs in"), (logins.invited_as(login).await?, "is invited")]
        {
            if let Some(other) = other.filter(|other| Some(other.person) != wanted_by)
                && let Some(name) = holder(&self.database, &other).await?
            {
                return Err(Error::conflict(format!("{name} {holds} as {login} already; give another e-mail address")));
            }
        }
        Ok(())
    }

    async fn invite_as(&self, person: Id, login: String, console: &str) -> Result<Invitation> {
        let (token, expires_at) = (random_key()?, stamp(Timestamp::now() + LIFETIME));
        let stored = records::Invitation {
            digest: key_digest(&token),
            expires_at: expires_at.clone(),
            inviter: self.caller.person(),
            name: Some(login.clone()),
        };
        self.database.logins().invite(person, &login, &stored).await?;
        // A browser sends no fragment, so the secret reaches no log on the way.
        Ok(Invitation { url: format!("{console}/#invitation={token}"), token, login, expires_at })
    }
}
