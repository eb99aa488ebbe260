//! Storing a draft: one command for each kind of write, however many operations made it.

use std::sync::Arc;

use abiline_engine::internal::{Commit, Entity};
use bson::raw::cstr;
use bson::{RawArrayBuf, RawDocumentBuf, rawdoc};

use crate::batch::WriteBatch;
use crate::codec::{oid, oids};
use crate::encode::{derived_fields, write_row, write_stamp};

impl WriteBatch {
    pub fn store(&self, commit: &Commit) {
        self.enqueue(&commit.jobs);
        self.insert("property", commit.new_rows.iter().map(write_row));
        let whole = |entity: &Arc<Entity>| -> RawDocumentBuf {
            let fields = derived_fields(entity, commit.stamp.at).into_iter();
            let present = fields.filter_map(|(name, field)| Some((name, field?)));
            [(cstr!("_id"), oid(entity.id).into())].into_iter().chain(present).collect()
        };
        self.insert("entity", commit.new_entities.iter().map(whole));

        if !commit.deleted_rows.is_empty() {
            let rows = rawdoc! {"_id": {"$in": RawArrayBuf::from_iter(oids(&commit.deleted_rows))}};
            let mark = rawdoc! {"q": rows, "u": {"$set": {"deleted": write_stamp(commit.stamp)}}, "multi": true};
            self.update("property", [mark]);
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
        self.update("entity", commit.changed_entities.iter().map(statement));
        if !commit.deleted_entities.is_empty() {
            self.delete("entity", rawdoc! {"_id": {"$in": RawArrayBuf::from_iter(oids(&commit.deleted_entities))}});
        }
    }
}
