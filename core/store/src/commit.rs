//! Storing a draft: one command for each kind of write, however many operations made it.

use std::sync::Arc;

use abiline_engine::Id;
use abiline_engine::internal::{Commit, Entity, Row, Stamp};
use bson::raw::cstr;
use bson::{DateTime, RawArrayBuf, RawDocumentBuf, rawdoc};

use crate::batch::WriteBatch;
use crate::codec::{oid, oids};
use crate::encode::{derived_fields, write_row, write_stamp};
use crate::tickets::JobKind;

impl WriteBatch {
    pub fn store(&self, commit: &Commit) {
        self.enqueue(&commit.jobs);
        self.save_statements(&commit.statements);
        if commit.has_old_type_names {
            self.pin();
        }
        if commit.redefines {
            self.schedule(JobKind::Indexes, "", jiff::Timestamp::now());
        }
        let (reused, new): (Vec<&Row>, Vec<&Row>) =
            commit.new_rows.iter().partition(|row| commit.reused_ids.contains(&row.id));
        self.insert("property", new.into_iter().map(write_row));
        let replace = |row: &Row| rawdoc! {"q": {"_id": oid(row.id)}, "u": write_row(row), "upsert": true};
        self.update("property", reused.into_iter().map(replace));
        let whole = |entity: &Arc<Entity>| -> RawDocumentBuf {
            let fields = derived_fields(entity, commit.stamp.at).into_iter();
            let present = fields.filter_map(|(name, field)| Some((name, field?)));
            [(cstr!("_id"), oid(entity.id).into())].into_iter().chain(present).collect()
        };
        self.insert("entity", commit.new_entities.iter().map(whole));

        let mark = |alike: &[(Id, Stamp)]| {
            let rows = rawdoc! {"_id": {"$in": alike.iter().map(|&(row, _)| oid(row)).collect::<RawArrayBuf>()}};
            rawdoc! {"q": rows, "u": {"$set": {"deleted": write_stamp(alike[0].1)}}, "multi": true}
        };
        self.update("property", commit.deleted_rows.chunk_by(|a, b| a.1 == b.1).map(mark));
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
        self.update("entity", commit.changed_entities.iter().map(statement).chain(marks_for_entu(commit)));
        if !commit.deleted_entities.is_empty() {
            self.delete("entity", rawdoc! {"_id": {"$in": RawArrayBuf::from_iter(oids(&commit.deleted_entities))}});
        }
    }
}

/// Marks what only Entu can bring up to date: a formula that Abiline does not know, and the rights of a mirror.
fn marks_for_entu(commit: &Commit) -> Vec<RawDocumentBuf> {
    let mark = || rawdoc! {"$set": {"queued": DateTime::now()}};
    let stored = commit.new_entities.iter().chain(&commit.changed_entities);
    let incomplete = stored.filter(|entity| !entity.foreign.is_empty());
    let incomplete = incomplete.map(|entity| rawdoc! {"q": {"_id": oid(entity.id)}, "u": mark()});
    let mirrors = (!commit.reassigned.is_empty()).then(|| {
        let parents = RawArrayBuf::from_iter(oids(&commit.reassigned));
        let under = rawdoc! {"_origin_db": {"$exists": true}, "private._parent.reference": {"$in": parents}};
        rawdoc! {"q": under, "u": mark(), "multi": true}
    });
    incomplete.chain(mirrors).collect()
}
