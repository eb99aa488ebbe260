//! Storing a draft: one command for each kind of write, however many operations made it.

use std::sync::Arc;

use abiline_engine::Result;
use abiline_engine::host::{Commit, Entity};
use bson::raw::cstr;
use bson::{RawArrayBuf, RawDocumentBuf, doc, rawdoc};

use crate::codec::{oid, oids};
use crate::connection::Connection;
use crate::encode::{derived_fields, write_row, write_stamp};

impl Connection {
    pub(crate) async fn store(&self, commit: &Commit) -> Result<()> {
        let whole = |entity: &Arc<Entity>| -> RawDocumentBuf {
            let fields = derived_fields(entity, commit.stamp.at).into_iter();
            let present = fields.filter_map(|(name, field)| Some((name, field?)));
            [(cstr!("_id"), oid(entity.id).into())].into_iter().chain(present).collect()
        };
        // The entities are encoded while MongoDB works on the rows.
        let encode = async {
            tokio::task::yield_now().await;
            Ok(commit.new_entities.iter().map(whole).collect())
        };
        let rows = commit.new_rows.iter().map(write_row).collect();
        let ((), entities) = tokio::try_join!(self.insert("property", rows), encode)?;
        self.insert("entity", entities).await?;

        if !commit.deleted_rows.is_empty() {
            let rows = rawdoc! {"_id": {"$in": RawArrayBuf::from_iter(oids(&commit.deleted_rows))}};
            let mark = rawdoc! {"q": rows, "u": {"$set": {"deleted": write_stamp(commit.stamp)}}, "multi": true};
            self.update_raw("property", vec![mark]).await?;
        }
        // Field by field and not by replacement, so that those which Abiline does not know are kept.
        let statement = |entity: &Arc<Entity>| {
            let (mut set, mut unset) = (RawDocumentBuf::new(), RawDocumentBuf::new());
            for (name, field) in derived_fields(entity, commit.stamp.at) {
                match field {
                    Some(field) => set.append(name, field),
                    None => unset.append(name, true),
                }
            }
            rawdoc! {"q": {"_id": oid(entity.id)}, "u": {"$set": set, "$unset": unset}}
        };
        self.update_raw("entity", commit.changed_entities.iter().map(statement).collect()).await?;
        if !commit.deleted_entities.is_empty() {
            self.delete("entity", doc! {"_id": {"$in": oids(&commit.deleted_entities)}}).await?;
        }
        self.enqueue(&commit.jobs).await
    }
}
