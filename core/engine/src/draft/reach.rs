//! Going through any number of entities, of which only a few are in memory at a time.

use std::collections::HashMap;
use std::slice::from_ref;
use std::time::Duration;

use super::Draft;
use crate::error::{Error, Result};
use crate::model::{Caller, Id, Right, Value, View};
use crate::query::Query;

/// A transaction lives for 60 s.
const SCAN_TIME: Duration = Duration::from_secs(50);
const AT_ONCE: usize = 1_000;

pub(super) fn having(type_name: &str, property: &str) -> Result<Query> {
    Query::of_type(type_name).filter(&format!("{property}._id.exists"), "true")
}

pub(super) fn not_editor_of(what: &str) -> Error {
    Error::forbidden(format!("This must reach {what}, and you are not an editor of all of them"))
}

impl Draft {
    /// Each view has only `paths`.
    pub(super) async fn visit(
        &self,
        caller: Caller,
        queries: &[Query],
        paths: &[&str],
        mut see: impl FnMut(&View) -> Result<()>,
    ) -> Result<()> {
        queries.iter().for_each(|query| self.note_query(query));
        let paths: Vec<String> = paths.iter().map(|&path| path.to_owned()).collect();
        let mut batches = self.scan_as(caller, queries, &paths, SCAN_TIME);
        while let Some(batch) = batches.next().await? {
            batch.iter().try_for_each(&mut see)?;
            self.base.note_progress();
        }
        Ok(())
    }

    /// All that the queries find, hidden or not, in the order of their ids. The caller must be an editor of them, and so
    /// `see` may quote them.
    pub(super) async fn reach(
        &self,
        queries: &[Query],
        paths: &[&str],
        what: &str,
        mut see: impl FnMut(&View) -> Result<()>,
    ) -> Result<Vec<Id>> {
        let (mut reached, mut others, mut fault) = (Vec::new(), Vec::new(), Ok(()));
        let is_editor = |view: &View| {
            let editors = view.values(Right::Editor.property());
            self.caller().is_none_or(|person| editors.iter().any(|own| own.reference == Some(person)))
        };
        let sort = |view: &View| {
            if is_editor(view) {
                reached.push(view.id());
                if fault.is_ok() {
                    fault = see(view);
                }
            } else {
                others.push(view.id());
            }
            Ok(())
        };
        self.visit(Caller::Operator, queries, &[paths, &["_editor.reference"]].concat(), sort).await?;
        for some in others.chunks(AT_ONCE) {
            self.load_for_writing(some).await?;
            if !some.iter().all(|&id| self.is_foreign(id)) {
                return Err(not_editor_of(what));
            }
        }
        reached.sort();
        fault.map(|()| reached)
    }

    /// Shows `see` every entity that has a value for the property, with only that and its name. The caller must be an
    /// editor of them all.
    pub async fn with_values(
        &self,
        type_name: &str,
        property: &str,
        see: impl FnMut(&View) -> Result<()>,
    ) -> Result<Vec<Id>> {
        let what = format!("every entity that has a value for `{property}`");
        self.reach(&[having(type_name, property)?], &[property, "name"], &what, see).await
    }

    /// How many values the property has, and on how many entities.
    pub async fn count_values(&self, type_name: &str, property: &str) -> Result<(usize, usize)> {
        let mut values = 0;
        let count = |view: &View| {
            values += view.values(property).len();
            Ok(())
        };
        let entities = self.with_values(type_name, property, count).await?.len();
        Ok((values, entities))
    }

    /// Shows `see` the entities of a type that the caller can see, with only these properties and their names.
    pub async fn each_of_type(
        &self,
        type_name: &str,
        properties: &[&str],
        see: impl FnMut(&View) -> Result<()>,
    ) -> Result<()> {
        let own = self.whole_catalogue().named(type_name);
        let is_formula =
            |name: &&str| own.and_then(|own| own.definition(name)).is_some_and(|own| own.formula.is_some());
        if self.state.has_stored_jobs || properties.iter().any(is_formula) {
            self.note_wide_read();
        }
        self.visit(self.caller, &[Query::of_type(type_name)], &[properties, &["name"]].concat(), see).await
    }

    /// For a rule, so whether or not the caller can see it: whether any entity has a value under this name.
    pub async fn has_values(&self, type_name: &str, property: &str) -> Result<bool> {
        // The last run of a long change asks again, when its values have moved.
        let (Ok(query), None) = (having(type_name, property), self.long_change()) else { return Ok(false) };
        let (mut has_any, enough) = (false, self.state.entities.len() + 1);
        let see = |_: &View| {
            has_any = true;
            Ok(())
        };
        self.visit(Caller::Operator, &[Query { sample: true, ..query.limit(enough) }], &[], see).await?;
        Ok(has_any)
    }

    /// The entities of a type that have these values, hidden or not, by each value's [`Value::identity`].
    pub(crate) async fn holders_of(
        &self,
        type_name: &str,
        property: &str,
        values: &[&Value],
    ) -> Result<HashMap<String, Vec<Id>>> {
        let mut holders: HashMap<String, Vec<Id>> = HashMap::new();
        for alike in values.chunk_by(|a, b| a.field() == b.field()).flat_map(|alike| alike.chunks(AT_ONCE)) {
            let Some(query) = Query::of_type(type_name).having_any(property, alike) else { continue };
            let see = |view: &View| {
                view.values(property).iter().for_each(|own| holders.entry(own.identity()).or_default().push(view.id()));
                Ok(())
            };
            self.visit(Caller::Operator, from_ref(&query), &[property], see).await?;
        }
        Ok(holders)
    }
}
