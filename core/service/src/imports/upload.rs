//! What comes with a file, and the first choices that follow from that.

use abiline_engine::Id;
use abiline_sheets::{Sheet, name_for};
use schemars::JsonSchema;
use serde::Deserialize;

use super::choices::SheetChoice;
use crate::columns::ID;
use crate::error::Result;
use crate::member::Member;

/// How many of an export's ids are looked up to tell its type.
const SAMPLE: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    /// The type of a file with one sheet, by name or label. One that is not there is defined.
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// The property by which a row finds the entity that it updates, or several with commas between them.
    pub key: Option<String>,
    /// Makes the key's property `unique`. It is for administrators, and for a key of one property.
    #[serde(default)]
    pub unique_key: bool,
    /// The file's name, after which its type is named if `type` is not given.
    pub name: Option<String>,
    /// Of a CSV file that is not in UTF-8, such as windows-1252.
    pub encoding: Option<String>,
    /// For times that have no offset.
    pub time_zone: Option<String>,
}

pub(super) fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// An export is of the type that its ids belong to, whatever it has been saved as.
async fn type_of_ids(member: &Member, sheet: &Sheet) -> Result<Option<String>> {
    let Some(at) = sheet.columns.iter().position(|own| own == ID) else { return Ok(None) };
    let ids: Vec<Id> = sheet.cells(at).filter_map(|cell| cell.text().parse().ok()).take(SAMPLE).collect();
    let views = member.draft().await?.views(&ids).await?;
    Ok(ids.iter().find_map(|id| views.get(id)).map(|entity| entity.type_name().to_owned()))
}

pub(super) async fn first_choices(
    member: &Member,
    sheets: &[Sheet],
    entity_type: Option<String>,
) -> Result<Vec<SheetChoice>> {
    let (mut choices, has_rows) = (Vec::new(), sheets.iter().any(|sheet| !sheet.rows.is_empty()));
    // With one type for several sheets, the others are likely to be notes.
    let only = entity_type.as_ref().map(|wanted| {
        let own = sheets.iter().position(|sheet| name_for(&sheet.name) == name_for(wanted));
        own.or((0..sheets.len()).rev().max_by_key(|&at| (sheets[at].rows.len() + 1) * sheets[at].columns.len()))
    });
    for (place, sheet) in sheets.iter().enumerate() {
        let is_left_out =
            only.map_or(has_rows && sheet.rows.is_empty() && !sheet.is_from_database, |own| own != Some(place));
        let entity_type = match &entity_type {
            _ if is_left_out => None,
            Some(given) => Some(given.clone()),
            None => type_of_ids(member, sheet).await?,
        };
        choices.push(SheetChoice {
            name: sheet.name.clone(),
            entity_type,
            skip: is_left_out.then_some(true),
            ..SheetChoice::default()
        });
    }
    Ok(choices)
}
