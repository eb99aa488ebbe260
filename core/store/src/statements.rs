//! The stored SQL about the entities, wherever it is kept, for a rename to carry along.

use abiline_engine::Result;
use abiline_engine::internal::SavedStatement;
use bson::{RawDocument, RawDocumentBuf, doc};
use mongodb::options::FindOptions;

use crate::batch::WriteBatch;
use crate::collections::{APIS, QUESTIONS, SEMANTICS};
use crate::connection::Connection;

fn read(collection: &'static str, saved: &RawDocument) -> Option<SavedStatement> {
    let first =
        |fields: [&'static str; 3]| fields.into_iter().find_map(|field| Some((field, saved.get_str(field).ok()?)));
    let (field, sql) = first(["condition", "expression", "sql"])?;
    let is_private = collection == QUESTIONS && !saved.get_bool("shared").unwrap_or(false);
    let title = match (collection, saved.get_str("title"), first(["name", "question", "path"])) {
        (QUESTIONS, Ok(title), _) if !is_private => format!("the saved question \"{title:.80}\""),
        (_, _, Some((_, name))) => format!("the {} \"{name:.80}\"", saved.get_str("kind").unwrap_or("API")),
        _ => "a saved question".to_owned(),
    };
    Some(SavedStatement {
        id: saved.get_str("_id").ok()?.to_owned(),
        place: [collection, field],
        title,
        is_private,
        entity_type: saved.get_str("type").ok().map(str::to_owned),
        sql: sql.to_owned(),
    })
}

impl Connection {
    pub(crate) async fn read_statements(&self) -> Result<Vec<SavedStatement>> {
        let mut statements = Vec::new();
        for collection in [SEMANTICS, APIS, QUESTIONS] {
            let all = self.find(collection, doc! {"source": null}, FindOptions::default()).await?;
            statements.extend(all.iter().filter_map(|saved| read(collection, saved)));
        }
        Ok(statements)
    }
}

impl WriteBatch {
    pub fn save_statements(&self, statements: &[SavedStatement]) {
        for collection in [SEMANTICS, APIS, QUESTIONS] {
            let update = |saved: &SavedStatement| {
                let mut fields = doc! {saved.place[1]: {"$literal": &saved.sql}};
                if let Some(name) = &saved.entity_type {
                    // The key of a term or a metric is its type, a colon and its name.
                    let from_colon = doc! {"$substrCP": ["$key", {"$indexOfCP": ["$key", ":"]}, {"$strLenCP": "$key"}]};
                    fields.extend(
                        doc! {"type": {"$literal": name}, "key": {"$concat": [{"$literal": name}, from_colon]}},
                    );
                }
                RawDocumentBuf::try_from(doc! {"q": {"_id": &saved.id}, "u": [{"$set": fields}]}).ok()
            };
            self.update(collection, statements.iter().filter(|saved| saved.place[0] == collection).filter_map(update));
        }
    }
}
