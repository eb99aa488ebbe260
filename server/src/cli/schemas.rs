use std::path::Path;

use abiline_engine::internal::Registry;
use anyhow::{Context, Result};
use serde_json::json;

pub fn write(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let operations = Registry::get()?.operations.iter().map(|plugin| {
        let mut schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": plugin.name});
        for (keyword, value) in plugin.schema.as_object().into_iter().flatten() {
            schema[keyword] = value.clone();
        }
        (plugin.name, schema)
    });
    for (name, schema) in operations.chain([("openapi", crate::http::openapi()?)]) {
        std::fs::write(folder.join(format!("{name}.json")), format!("{schema:#}\n"))?;
    }
    Ok(())
}
