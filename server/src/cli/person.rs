//! `person`: the operator's way to let people in and lock them out.

use abiline_engine::internal::Language;
use abiline_service::operator;
use abiline_service::people::{Departure, Invitation, NewPerson, People, Person};
use abiline_store::DatabaseName;
use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::who::Who;
use crate::backends::Backends;
use crate::settings::{DEFAULT_LISTEN, PublicUrl};

#[derive(Subcommand)]
pub enum PersonCommand {
    /// Add a person, and print their invitation link
    Add {
        db: DatabaseName,
        name: String,
        /// Make them an administrator
        #[arg(long, visible_alias = "admin")]
        administrator: bool,
        #[command(flatten)]
        link: Link,
    },
    /// Print a link with which a person sets a password, or a new one
    Invite {
        #[command(flatten)]
        who: Who,
        #[command(flatten)]
        link: Link,
    },
    /// Print each person's id, name, address, status and roles, with tabs between them
    List { db: DatabaseName },
    /// Lock a person out, with their tokens, keys, agents and apps
    Disable {
        #[command(flatten)]
        who: Who,
        /// Who gets what only they own [default: an administrator]
        #[arg(long, value_name = "PERSON")]
        heir: Option<String>,
    },
    /// Let a disabled person in again
    Enable(Who),
    /// Make a person an administrator
    Promote(Who),
    /// Make an administrator an ordinary member
    Demote(Who),
}

#[derive(Args)]
pub struct Link {
    /// What they sign in with [default: the address that they have, or else their name]
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
    #[command(flatten)]
    public: PublicUrl,
    #[arg(long, env = "ABILINE_LISTEN", default_value = DEFAULT_LISTEN, hide = true)]
    listen: String,
}

impl Link {
    fn console(&self) -> String {
        self.public.public_url.clone().unwrap_or_else(|| format!("http://{}", self.listen))
    }
}

fn print_invitation((person, Invitation { url, login, expires_at, .. }): (Person, Invitation)) {
    eprintln!("{} ({}) will sign in as {login}. This link works once, until {expires_at:.10}:", person.name, person.id);
    println!("{url}");
}

fn print_person(Person { id, name, email, login, administrator, status, roles, .. }: Person) {
    let roles: Vec<String> = roles.iter().map(|(entity_type, role)| format!("{entity_type}: {role}")).collect();
    let roles = if administrator { "administrator".to_owned() } else { roles.join(", ") };
    let status = json!(status).as_str().unwrap_or_default().to_owned();
    let cells =
        [id.to_string(), name, login.filter(|login| login.contains('@')).or(email).unwrap_or_default(), status, roles];
    // A person can edit their own name, which must not pass for another line.
    println!("{}", cells.map(|cell| cell.replace(char::is_control, " ")).join("\t"));
}

impl PersonCommand {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let store = backends.store().await?;
        let (Self::Add { db, .. }
        | Self::List { db }
        | Self::Invite { who: Who { db, .. }, .. }
        | Self::Disable { who: Who { db, .. }, .. }
        | Self::Enable(Who { db, .. })
        | Self::Promote(Who { db, .. })
        | Self::Demote(Who { db, .. })) = &self;
        let people = People::for_operator(store.open(db).await?);
        let find = async |wanted: &str| operator::find_person(&store, db, wanted).await.map(|member| member.person());
        match &self {
            Self::Add { name, administrator, link, .. } => {
                let new = NewPerson { name: name.clone(), email: link.email.clone(), administrator: *administrator };
                print_invitation(people.add(new, &link.console()).await?);
            }
            Self::Invite { who, link } => {
                print_invitation(
                    people.invite(find(&who.person).await?, link.email.as_deref(), &link.console()).await?,
                );
            }
            Self::List { .. } => {
                people.list("", 0, usize::MAX, Language::English).await?.people.into_iter().for_each(print_person);
            }
            Self::Disable { who, heir } => {
                let heir = match heir {
                    Some(heir) => Some(find(heir).await?),
                    None => None,
                };
                let Departure { person, handed_over, heir_name } =
                    people.disable(find(&who.person).await?, heir).await?;
                eprintln!("{} is locked out. Entities that went to {heir_name}: {handed_over}", person.name);
            }
            Self::Enable(who) => eprintln!("{} can sign in again", people.enable(find(&who.person).await?).await?.name),
            Self::Demote(who) => eprintln!(
                "{} is no administrator",
                people.set_administrator(find(&who.person).await?, false).await?.name
            ),
            Self::Promote(who) => {
                eprintln!(
                    "{} is an administrator",
                    people.set_administrator(find(&who.person).await?, true).await?.name
                );
            }
        }
        Ok(())
    }
}
