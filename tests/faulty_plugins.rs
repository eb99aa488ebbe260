//! An Abiline server with one more operation, which misbehaves in whichever way it is told to, and a plugin's later version.

mod later_shop;

use std::time::Duration;

use abiline_engine::{Draft, Edit, Example, Id, Operation, Result, Words, async_trait, register_operation};
use schemars::JsonSchema;
use serde::Deserialize;

/// Misbehave
#[derive(Deserialize, JsonSchema)]
struct Misbehave {
    #[serde(rename = "_id")]
    entity: Id,
    way: Way,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Way {
    /// Only skips its permission check.
    Careless,
    Panic,
    Hang,
    Dawdle,
}

#[async_trait]
impl Operation for Misbehave {
    const NAME: &str = "misbehave";
    const OFFERED: bool = false;
    type Output = ();

    async fn authorize(&self, _: &Draft) -> Result<()> {
        Ok(())
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let everything = format!("{:?}", draft.entity(self.entity).await?);
        Ok(Words::new(&everything, &everything))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        draft.edit(Edit::new(self.entity).set("note", "misbehaved")).await?;
        match self.way {
            Way::Careless => {}
            Way::Panic => panic!("a secret in a panic"),
            Way::Hang => std::thread::sleep(Duration::from_secs(3600)),
            Way::Dawdle => std::thread::sleep(Duration::from_secs(5)),
        }
        Ok(())
    }

    fn examples() -> Vec<Example> {
        Vec::new()
    }
}

register_operation!(Misbehave);

fn main() -> std::process::ExitCode {
    abiline::run()
}
