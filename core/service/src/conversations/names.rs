//! The entities that a reply names, so that a client can link to them.

use std::collections::{BTreeMap, BTreeSet};

use abiline_engine::{EntityType, Query, Result};
use abiline_query::Table;

use crate::member::Member;

const MAX_CANDIDATES: usize = 1_000;
const MAX_WORDS: usize = 6;

/// The id for each name that is exactly one entity's, among those that the member can read.
pub(super) async fn find(member: &Member, text: &str, table: Option<&Table>) -> Result<BTreeMap<String, String>> {
    let cells = table.iter().flat_map(|table| table.rows.iter().flatten()).filter_map(|cell| cell.as_str());
    let mut candidates: BTreeSet<String> =
        cells.filter(|cell| cell.len() < 200).take(MAX_CANDIDATES / 2).map(str::to_owned).collect();
    for line in text.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let starts = (0..words.len()).filter(|&start| words[start].contains(|c: char| c.is_uppercase() || c == '"'));
        let runs = starts.flat_map(|start| (start..words.len().min(start + MAX_WORDS)).map(move |end| start..=end));
        let phrases = runs.map(|run| words[run].join(" ").trim_matches(|c| "\"*`.,;:!?()".contains(c)).to_owned());
        candidates.extend(phrases.take(MAX_CANDIDATES - candidates.len()));
    }
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    let Ok(mut query) = Query::default().limit(MAX_CANDIDATES).filter_any("name.string.in", &candidates) else {
        return Ok(BTreeMap::new());
    };
    query.sample = true;
    let mut named: BTreeMap<String, Option<String>> = BTreeMap::new();
    let found = member.database.latest().find(&query, member.caller(), &[]).await?.entities;
    for entity in found
        .iter()
        .filter_map(|entity| entity.view(member.caller()))
        .filter(|view| !EntityType::is_reserved(view.type_name()))
    {
        named.entry(entity.name()).and_modify(|id| *id = None).or_insert(Some(entity.id().to_string()));
    }
    Ok(named.into_iter().filter_map(|(name, id)| Some((name, id?))).collect())
}
