//! The column of an export that tells what each row's cells were. When the file comes back, it shows which of them its
//! person has edited, and which have been changed in the database meanwhile.
//!
//! It is a set of checksums, so columns can be moved or removed, and the server keeps nothing.

use abiline_engine::{EntityType, Id};
use abiline_sheets::Cell;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::tz::TimeZone;

/// Keeps a spreadsheet from taking it for a number or a formula.
const PREFIX: char = 'v';

pub(crate) struct RowVersion(Vec<u8>);

/// What a column is known by. It outlasts a rename.
pub(crate) fn column_tag(entity_type: Option<&EntityType>, property: &str, language: Option<&str>) -> String {
    let id = entity_type.and_then(|own| own.definition(property)?.id());
    format!("{} {}", id.map_or_else(|| property.to_owned(), |id| id.to_string()), language.unwrap_or_default())
}

/// Two bytes for the column, and four for the cell.
fn checksum(tag: &str, text: &str) -> [u8; 6] {
    let [a, b, ..] = crc32fast::hash(tag.as_bytes()).to_be_bytes();
    let [c, d, e, f] = crc32fast::hash(format!("{tag}\n{}", Cell::of_text(text).text()).as_bytes()).to_be_bytes();
    [a, b, c, d, e, f]
}

fn of_zone(zone: &TimeZone) -> [u8; 6] {
    checksum("zone", zone.iana_name().unwrap_or_default())
}

impl RowVersion {
    pub fn new(entity: Id, zone: &TimeZone) -> Self {
        Self([checksum("entity", &entity.to_string()), of_zone(zone)].concat())
    }

    pub fn add(&mut self, tag: &str, cell: &Cell) {
        self.0.extend(checksum(tag, &cell.text()));
    }

    pub fn to_cell(&self) -> Cell {
        Cell::Text(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(&self.0)).into())
    }

    /// Nothing unless it is this entity's.
    pub fn read(cell: &Cell, entity: Id) -> Option<Self> {
        let version = Self(URL_SAFE_NO_PAD.decode(cell.as_text()?.strip_prefix(PREFIX)?).ok()?);
        version.0.starts_with(&checksum("entity", &entity.to_string())).then_some(version)
    }

    /// Whether the column had this cell.
    pub fn had(&self, tag: &str, cell: &Cell) -> bool {
        self.0.as_chunks().0.contains(&checksum(tag, &cell.text()))
    }

    pub fn has_column(&self, tag: &str) -> bool {
        let own = checksum(tag, "");
        self.0.as_chunks::<6>().0.iter().any(|other| other[..2] == own[..2])
    }

    pub fn is_in(&self, zone: &TimeZone) -> bool {
        self.0.as_chunks().0.get(1) == Some(&of_zone(zone))
    }
}
