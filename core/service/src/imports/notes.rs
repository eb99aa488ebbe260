//! What a person is told of a column: that it may be of another kind, or that its cells hold more than is stored.

use abiline_engine::Kind;
use abiline_engine::internal::is_code;
use abiline_sheets::{Cell, KindDoubt, Sheet, kind_of};
use jiff::tz::TimeZone;

use super::shapes::ColumnMapping;

/// For a new property whose kind nobody has chosen.
pub(super) fn tell_doubt(column: &mut ColumnMapping, doubt: KindDoubt) {
    let otherwise = "To store numbers, make its kind number";
    column.add_note(match doubt {
        KindDoubt::MayBeSections(cell) => {
            let name = &column.name;
            let question = format!("In \"{name}\", {cell} would lose its zero as a number. Are these numbers, or labels such as those of sections? Give `kind` as number or string");
            return column.open.ask(question, "kind", [Kind::Number, Kind::String]);
        }
        KindDoubt::DayNumbers => "These numbers could be dates that have lost their format. If so, make its kind date".into(),
        KindDoubt::NotAllNumbers(cell) => format!("It is text, so that \"{cell:.40}\" stays as it is. {otherwise}"),
        KindDoubt::Percentages => format!("Its percentages are kept as text. {otherwise}"),
        KindDoubt::Currencies => "It is text, since it has more than one currency".into(),
        KindDoubt::Declared(kind) => format!("The file declares it as text. Its cells could also be of the kind {kind}"),
    });
}

pub(super) fn tell_losses(sheet: &Sheet, at: usize, column: &mut ColumnMapping, zone: &TimeZone) {
    let (cells, spelling) = (sheet.cells(at), column.spelling(zone));
    if column.is_read_as(&[Kind::Number, Kind::Boolean, Kind::Date, Kind::Datetime]) {
        let mut placeholders = cells.clone().filter(|cell| cell.is_placeholder());
        if let Some(first) = placeholders.next() {
            column.add_note(format!(
                "Cells such as \"{}\" are taken as empty ({})",
                first.text(),
                placeholders.count() + 1
            ));
        }
    }
    let has_time = |cell: &&Cell| {
        cell.text().contains(':') && spelling.moment(cell).is_some_and(|own| own.clock.time() != jiff::civil::Time::MIN)
    };
    if column.is_read_as(&[Kind::Number])
        && let Some(code) = cells.clone().filter_map(Cell::as_text).find(|text| is_code(text))
    {
        column.add_note(format!("As a number, \"{code:.40}\" does not stay as it is written"));
    } else if column.is_read_as(&[Kind::Date])
        && let Some(timed) = cells.clone().find(has_time)
    {
        column.add_note(format!("The property holds days, so the time in \"{:.40}\" is not stored", timed.text()));
    } else if column.is_read_as(&[Kind::Datetime]) && sheet.is_from_database && zone.iana_name() != Some("UTC") {
        let zone = zone.iana_name().unwrap_or_default();
        column.add_note(format!("Times with no offset are taken as in {zone}. SQLite's own clock is in UTC; if these are too, give that `timeZone`"));
    } else if column.is_read_as(&[Kind::String])
        && !column.new
        && cells.clone().any(|cell| cell.text().contains(['.', ',']))
        && kind_of(sheet, at) == Some((Kind::Number, None))
    {
        column.add_note("Its cells are numbers, but the property is text, which cannot be summed. Change the property's kind to store numbers".into());
    }
}

pub(super) fn short_rows(sheet: &Sheet) -> Option<String> {
    let mut short = sheet.rows.iter().filter(|row| row.lacks(sheet.columns.len() - 1));
    let first = short.next()?.number;
    Some(format!(
        "Rows such as row {first} are shorter than the header ({}). The cells that they lack change nothing",
        short.count() + 1
    ))
}
