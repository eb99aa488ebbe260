use abiline_engine::serde_json::{Map, Value as Json};
use abiline_engine::{
    Draft, Example, Installation, Operation, Result, Risk, Scenario, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Change a plugin's settings
///
/// They are checked against what the plugin declares.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-administrators" = true))]
struct ConfigurePlugin {
    /// The plugin's.
    name: String,
    /// Only those that change. Null gives one its default again.
    settings: Map<String, Json>,
}

#[async_trait]
impl Operation for ConfigurePlugin {
    const NAME: &str = "configure_plugin";
    const OFFERED: bool = false;
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_administrator()
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        let settings: Vec<String> =
            self.settings.iter().map(|(name, value)| format!("{name:.100} → {:.300}", value.to_string())).collect();
        Ok(Words::each(|language| say!(language, "configure-plugin", name = self.name, settings = settings.join(", "))))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        Installation::of(&self.name).configure(draft, &self.settings).await
    }

    fn examples() -> Vec<Example> {
        let example =
            Example::new("Set the year of time travel", json!({"name": "time_travel", "settings": {"year": 1985}}));
        vec![example.clone().refused(400, "has no plugin"), example.by("Eva Editor").refused(403, "administrator")]
    }
}

register_operation!(ConfigurePlugin);
