use abiline_engine::{
    Draft, Example, Installation, Operation, Result, Risk, Scenario, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Uninstall a plugin
///
/// Its types and their entities stay, and can then be changed by hand. Its settings go.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-administrators" = true))]
struct UninstallPlugin {
    /// The plugin's.
    name: String,
}

#[async_trait]
impl Operation for UninstallPlugin {
    const NAME: &str = "uninstall_plugin";
    const OFFERED: bool = false;
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_administrator()
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(Words::each(|language| say!(language, "uninstall-plugin", name = self.name)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        Installation::of(&self.name).uninstall(draft).await
    }

    fn examples() -> Vec<Example> {
        let example = Example::new("Uninstall time travel", json!({"name": "time_travel"}));
        vec![example.clone().refused(400, "is not installed"), example.by("Eva Editor").refused(403, "administrator")]
    }
}

register_operation!(UninstallPlugin);
