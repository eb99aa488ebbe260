use abiline_engine::{
    Draft, Example, Installation, Operation, Result, Risk, Scenario, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Install or upgrade a plugin
///
/// Makes the types that a plugin of this server declares, or brings them up to its version.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-administrators" = true))]
struct InstallPlugin {
    /// The plugin's.
    name: String,
    /// Adds its sample entities too, for trying it out.
    sample: Option<bool>,
}

#[async_trait]
impl Operation for InstallPlugin {
    const NAME: &str = "install_plugin";
    const OFFERED: bool = false;
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_administrator()
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (name, plugin) = (&self.name, Installation::of(&self.name));
        let (from, version) = (plugin.installed(draft), plugin.available()?);
        Ok(Words::each(|language| match from.filter(|&own| own != version) {
            Some(from) => say!(language, "upgrade-plugin", name = name, from = from, version = version),
            None => say!(language, "install-plugin", name = name, version = version),
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        Installation::of(&self.name).install(draft, self.sample == Some(true)).await
    }

    fn examples() -> Vec<Example> {
        let example = Example::new("Install time travel", json!({"name": "time_travel"}));
        vec![example.clone().refused(400, "has no plugin"), example.by("Eva Editor").refused(403, "administrator")]
    }
}

register_operation!(InstallPlugin);
