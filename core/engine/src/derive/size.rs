//! Keeping an entity's document within MongoDB's 16 MiB.
//!
//! An edit that is too large is refused. A rebuild cannot be, because it follows somebody else's change, so all that
//! it adds to an entity's own values is bounded.

use std::sync::Arc;

use crate::model::{Properties, Row, Value};

/// Leaves room for the fields that are not counted, such as the list of who has access.
pub(super) const MAX_DOCUMENT_BYTES: usize = 15_000_000;
pub(super) const MAX_RESULT_BYTES: usize = 2_000_000;
const MAX_NAME_CHARACTERS: usize = 1_000;
/// For all the names that one entity's references cache. A document may hold each of them three times.
const MAX_NAME_BYTES: usize = 600_000;

/// How much a rebuild adds to an entity's own values. The first level that fits is used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Everything,
    /// No cached names and no formula results.
    InheritedRights,
    Nothing,
}

/// Cuts the names that the references among `rows` cache, to an equal share each.
pub(super) struct NameCutter {
    bytes: usize,
}

impl NameCutter {
    pub fn new(rows: &[Arc<Row>], detail: Detail) -> Self {
        let references = rows.iter().filter(|row| row.value.reference.is_some()).count();
        Self { bytes: if detail == Detail::Everything { MAX_NAME_BYTES / references.max(1) } else { 0 } }
    }

    pub fn cut(&self, property: &str, name: &str) -> Option<String> {
        // Queries find an entity by its type's name.
        let bytes = if property == "_type" { name.len() } else { self.bytes };
        (bytes > 0).then(|| name[..name.floor_char_boundary(bytes)].chars().take(MAX_NAME_CHARACTERS).collect())
    }
}

/// At least as many bytes as these take in BSON.
pub(super) fn stored_bytes(properties: &Properties) -> usize {
    // For a value's ids, its place in the list, and the names of its fields.
    const FRAME: usize = 120;
    let of_value = |value: &Value| {
        let texts = [&value.string, &value.language, &value.property_type, &value.entity_type];
        let unknown = value.extra.iter().flat_map(|extra| extra.iter());
        FRAME
            + texts.into_iter().flatten().map(String::len).sum::<usize>()
            + unknown.map(|(key, field)| key.len() + field.to_string().len() + 16).sum::<usize>()
    };
    properties.iter().map(|(name, values)| name.len() + values.iter().map(of_value).sum::<usize>()).sum()
}
