//! Storing a draft: one command for each kind of write, however many operations made it.

use abiline_engine::Result;
use abiline_engine::host::{Commit, Entity};
use bson::{Document, doc};

use crate::codec::{derived_fields, oid, oids, write_row, write_stamp};
use crate::connection::Connection;

impl Connection {
    pub(crate) async fn store(&self, commit: &Commit) -> Result<()> {
        self.insert("property", commit.new_rows.iter().map(write_row).collect()).await?;
        if !commit.deleted_rows.is_empty() {
            let mark = doc! {"$set": {"deleted": write_stamp(commit.stamp)}};
            self.update(
                "property",
                vec![doc! {"q": {"_id": {"$in": oids(&commit.deleted_rows)}}, "u": mark, "multi": true}],
            )
            .await?;
        }

        let split = |entity: &Entity| {
            let (mut present, mut absent) = (Document::new(), Document::new());
            for (name, field) in derived_fields(entity, commit.stamp.at) {
                match field {
                    Some(field) => present.insert(name, field),
                    None => absent.insert(name, true),
                };
            }
            (doc! {"_id": oid(entity.id)}, present, absent)
        };
        let documents = commit
            .new_entities
            .iter()
            .map(|entity| split(entity))
            .map(|(id, fields, _)| id.into_iter().chain(fields).collect());
        self.insert("entity", documents.collect()).await?;
        // Field by field and not by replacement, so that those which Abiline does not know are kept.
        let updates = commit.changed_entities.iter().map(|entity| split(entity));
        self.update(
            "entity",
            updates.map(|(id, set, unset)| doc! {"q": id, "u": {"$set": set, "$unset": unset}}).collect(),
        )
        .await?;
        if !commit.deleted_entities.is_empty() {
            self.delete("entity", doc! {"_id": {"$in": oids(&commit.deleted_entities)}}).await?;
        }
        self.enqueue(&commit.jobs).await
    }
}
