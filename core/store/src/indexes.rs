//! The indexes that definitions ask for. A transaction cannot make one, so a job does, soon after the change.

use abiline_engine::{Kind, Result};
use bson::doc;
use mongodb::options::FindOptions;

use crate::connection::call;
use crate::database::Database;

/// MongoDB allows a collection 64, and Entu and Abiline have their own.
const MAX_INDEXES: usize = 24;
/// Only an index with such a name is ever dropped.
const PREFIX: &str = "abiline_";

impl Database {
    /// Those of the oldest definitions. Properties of one name and kind share an index, whatever their types.
    async fn indexed_paths(&self) -> Result<Vec<String>> {
        let asks = ["private.index.boolean", "private.unique.boolean"].map(|path| doc! {path: true});
        let asking = doc! {"private._type.string": "property", "$or": asks.to_vec()};
        let mut definitions = self.connection().entities_where(asking, FindOptions::default()).await?;
        definitions.sort_by_key(|definition| definition.id);
        let mut paths = Vec::new();
        for definition in definitions {
            let name = definition.string("name").filter(|name| abiline_engine::Name::check(name).is_ok());
            let field = definition.string("type").and_then(Kind::from_word).and_then(Kind::field).unwrap_or("string");
            let path = name.map(|name| format!("private.{name}.{field}"));
            paths.extend(path.filter(|path| paths.len() < MAX_INDEXES && !paths.contains(path)));
        }
        Ok(paths)
    }

    pub async fn follow_definitions(&self) -> Result<()> {
        let (wanted, connection) = (self.indexed_paths().await?, self.connection());
        let entities = self.handle.collection::<bson::Document>("entity");
        let present = call(async move { entities.list_index_names().await }).await?;
        for name in present
            .iter()
            .filter(|name| name.strip_prefix(PREFIX).is_some_and(|path| wanted.iter().all(|own| own != path)))
        {
            connection.command(doc! {"dropIndexes": "entity", "index": name}).await?;
        }
        // One that Entu or an operator has made has MongoDB's usual name.
        let is_missing = |path: &&String| {
            [format!("{PREFIX}{path}"), format!("{path}_1")].iter().all(|name| !present.contains(name))
        };
        for path in wanted.iter().filter(is_missing) {
            let index = doc! {"key": {path: 1}, "name": format!("{PREFIX}{path}"), "sparse": true};
            connection
                .command(doc! {"createIndexes": "entity", "indexes": [index], "commitQuorum": "majority"})
                .await?;
        }
        Ok(())
    }
}
