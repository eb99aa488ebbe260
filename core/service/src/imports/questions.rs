//! How each column's numbers and dates are written, or else what to ask.

use abiline_engine::internal::{DateOrder, Decimal, Unit};
use abiline_engine::{Id, Kind};
use abiline_sheets::{
    Percent, Reading, RepeatedHour, Sheet, date_order_of, decimal_of, likeliest_order, repeated_hours, rival_units,
    units_of,
};
use jiff::tz::TimeZone;

use super::habits::Habits;
use super::shapes::ColumnMapping;
use crate::columns::ID;

/// The way in which the other columns are written, if they agree.
fn consensus<T: Copy + PartialEq>(readings: &[Reading<T>]) -> Option<T> {
    let mut shown = readings.iter().filter_map(|own| if let Reading::Shown(way) = own { Some(*way) } else { None });
    shown.next().filter(|first| shown.all(|other| other == *first))
}

enum Settled<'a, T> {
    As(Option<T>),
    /// As in the type's earlier files, since nothing in this one decides about this cell.
    Remembered(T, &'a str),
    Open(&'a str),
}

/// `chosen` is the person's answer, and `elsewhere` what the rest of the file shows.
fn settle<T: Copy + PartialEq>(
    chosen: Option<T>,
    reading: &Reading<T>,
    elsewhere: Option<T>,
    habit: Option<T>,
) -> Settled<'_, T> {
    match (reading, elsewhere, habit) {
        _ if chosen.is_some() => Settled::As(chosen),
        (Reading::Shown(way), ..) => Settled::As(Some(*way)),
        (Reading::Indifferent, ..) => Settled::As(None),
        (Reading::Ambiguous(cell) | Reading::Incomplete(cell), Some(own), Some(habit)) if own != habit => {
            Settled::Open(cell)
        }
        (Reading::Ambiguous(_), Some(way), _) => Settled::As(Some(way)),
        (Reading::Ambiguous(cell) | Reading::Incomplete(cell), _, Some(habit)) => Settled::Remembered(habit, cell),
        (Reading::Ambiguous(cell) | Reading::Incomplete(cell), _, None) => Settled::Open(cell),
    }
}

/// One column, with what its type remembers.
struct Column<'a> {
    sheet: &'a Sheet,
    at: usize,
    own: &'a mut ColumnMapping,
    habits: &'a Habits,
    definition: Option<Id>,
    /// An export is written in Abiline's own way, whatever the type's other files are.
    is_of_export: bool,
}

impl Column<'_> {
    fn settle_decimal(&mut self, reading: &Reading<Decimal>, elsewhere: Option<Decimal>) {
        let (name, habit) = (&self.own.name, self.habits.of_heading(&self.own.name).find_map(|own| own.decimal));
        // The file's separator tells of a point, and nothing of a comma that stands in quotes.
        let by_form = self.sheet.decimal.filter(|_| !matches!(reading, Reading::Ambiguous(cell) if cell.contains(',')));
        match settle(self.own.decimal, reading, elsewhere.or(by_form), habit.filter(|_| !self.is_of_export)) {
            Settled::As(way) => self.own.decimal = way,
            Settled::Remembered(way, cell) => {
                let mark = if way == Decimal::Point { "point" } else { "comma" };
                self.own.add_note(format!("{cell:.40} is read with a decimal {mark}, as in the type's earlier files"));
                self.own.decimal = Some(way);
            }
            Settled::Open(cell) => self.own.open.ask(
                format!("In \"{name}\", {cell:.40} could be thousands or a fraction. Which mark comes before a fraction? Give `decimal` as point or comma"),
                "decimal",
                Decimal::BOTH,
            ),
        }
    }

    fn settle_order(&mut self, reading: &Reading<DateOrder>, elsewhere: Option<DateOrder>) {
        let (name, habit) = (&self.own.name, self.habits.of_heading(&self.own.name).find_map(|own| own.date_order));
        let century = match reading {
            Reading::Incomplete(_) => " The years 00 to 29 are taken as 2000 to 2029, and the others as in the 1900s.",
            _ => "",
        };
        match settle(self.own.date_order, reading, elsewhere, habit.filter(|_| !self.is_of_export)) {
            Settled::As(way) => self.own.date_order = way,
            Settled::Remembered(way, cell) => {
                let order = format!("{way:?}").to_lowercase();
                self.own.add_note(format!("{cell:.40} is read in the order {order}, as in the type's earlier files"));
                self.own.date_order = Some(way);
            }
            Settled::Open(cell) => {
                // For the preview, until it is answered.
                self.own.date_order = Some(likeliest_order(self.sheet, self.at));
                self.own.open.ask(
                format!("In \"{name}\", {cell:.40} could be more than one day.{century} In which order are its parts? Give `dateOrder` as dmy, mdy or ymd"),
                "dateOrder",
                [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd],
            )
            }
        }
    }

    fn settle_unit(&mut self) {
        let (name, found) = (self.own.name.clone(), units_of(self.sheet, self.at));
        let earlier = || self.habits.of_definition(self.definition);
        let (habit, percent) =
            (earlier().find_map(|own| Unit::named(own.unit.as_ref()?)), earlier().find_map(|own| own.percent));
        let units: Vec<Unit> = found.iter().flatten().copied().collect();
        match rival_units(habit.into_iter().chain(units.iter().copied())) {
            _ if self.own.unit.is_some() => {}
            Some((usual, other)) => {
                let which = if habit == Some(usual) { "came in as" } else { "also has amounts in" };
                let question = format!(
                    "\"{name}\" has an amount in {other}, and {which} {usual}. A number keeps no unit, so which one is right? Rows with another are refused. Give `unit`"
                );
                self.own.open.ask(question, "unit", [usual.to_string(), other.to_string()]);
            }
            None => self.own.unit = units.first().map(Unit::to_string),
        }
        if !units.contains(&Unit::PERCENT) {
            if percent == Some(Percent::Fraction) && !found.is_empty() && !self.is_of_export {
                self.own.add_note("Earlier files had percentages here, of which 15% is stored as 0.15. These numbers have no % and are stored as they are".into());
            }
            return;
        }
        // Beside percentages, a bare 20 could be either.
        let usual = percent
            .or(self.own.new.then_some(Percent::Fraction))
            .filter(|own| *own == Percent::Whole || found.len() == 1);
        self.own.percent = self.own.percent.or(usual);
        match self.own.percent {
            Some(Percent::Fraction) => self
                .own
                .add_note("A percentage such as 15% is stored as 0.15. To store 15, give `percent` as whole".into()),
            Some(Percent::Whole) => {}
            None => self.own.open.ask(
                format!(
                    "\"{name}\" has percentages. Is 15% stored as 0.15 or as 15? Give `percent` as fraction or whole"
                ),
                "percent",
                [Percent::Fraction, Percent::Whole],
            ),
        }
    }

    fn settle_repeated_hour(&mut self, zone: &TimeZone) {
        let (own, earlier) = (
            zone.iana_name().unwrap_or_default(),
            self.habits.of_heading(&self.own.name).find_map(|own| own.time_zone.as_ref()),
        );
        if let Some(earlier) = earlier.filter(|earlier| *earlier != own && !self.is_of_export) {
            self.own.add_note(format!("Times with no offset are taken as in {own}, and those of earlier files were in {earlier}. To change that, give `timeZone`"));
        }
        if self.own.repeated_hour.is_none()
            && let Err(time) = repeated_hours(self.sheet, self.at, &self.own.spelling(zone))
        {
            let (name, time, zone) = (&self.own.name, time.strftime("%F %R"), zone.iana_name().unwrap_or_default());
            let question = format!(
                "In \"{name}\", {time} comes twice in {zone}, where the clocks are put back. Which of the two are such times? Give `repeatedHour` as first or second, or add their offsets to the cells"
            );
            self.own.open.ask(question, "repeatedHour", [RepeatedHour::First, RepeatedHour::Second]);
        }
    }
}

/// `definitions` are the ids of the columns' own.
pub(super) fn settle_spellings(
    sheet: &Sheet,
    columns: &mut [ColumnMapping],
    definitions: &[Option<Id>],
    habits: &Habits,
    zone: &TimeZone,
) {
    let is_of_export = columns.iter().any(|own| own.name == ID);
    let readings = |(at, own): (usize, &ColumnMapping)| {
        let decimal = if own.is_read_as(&[Kind::Number]) { decimal_of(sheet, at) } else { Reading::Indifferent };
        (
            decimal,
            if own.is_read_as(&[Kind::Date, Kind::Datetime]) { date_order_of(sheet, at) } else { Reading::Indifferent },
        )
    };
    let (decimals, orders): (Vec<_>, Vec<_>) = columns.iter().enumerate().map(readings).unzip();
    for (at, own) in columns.iter_mut().enumerate() {
        let mut column = Column { sheet, at, own, habits, definition: definitions[at], is_of_export };
        column.settle_decimal(&decimals[at], consensus(&decimals));
        column.settle_order(&orders[at], consensus(&orders));
        if column.own.is_read_as(&[Kind::Number]) {
            column.settle_unit();
        } else if column.own.is_read_as(&[Kind::Datetime]) {
            column.settle_repeated_hour(zone);
        }
    }
}
