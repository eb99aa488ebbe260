//! A stored value as one of another kind, if nothing of it is lost and it can be read in one way only.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use abiline_engine::jiff::civil::Time;
use abiline_engine::jiff::tz::TimeZone;
use abiline_engine::reading::{
    Amount, DateError, DateOrder, Decimal, Moment, Unit, is_code, parse_boolean, rival_readings, typed_amount,
};
use abiline_engine::{Error, Kind, Result, Value};

pub(crate) struct Conversion {
    kind: Kind,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    zone: TimeZone,
    /// Those of the first values, which the others must have too.
    currency: OnceLock<Unit>,
    is_percentage: OnceLock<bool>,
    is_day_first: OnceLock<bool>,
    /// The texts such as `1.1` and `1.10`, by what stands before their point.
    tenths: Mutex<HashMap<String, String>>,
}

impl Conversion {
    pub fn new(kind: Kind, decimal: Option<Decimal>, date_order: Option<DateOrder>, zone: TimeZone) -> Self {
        let (currency, is_percentage, is_day_first, tenths) = Default::default();
        Self { kind, decimal, date_order, zone, currency, is_percentage, is_day_first, tenths }
    }

    pub fn of(&self, value: &Value) -> Result<Value> {
        let (text, kind) = (value.to_string(), self.kind);
        let lossy = || Error::invalid(format!("`{text:.80}` cannot become a {kind}"));
        let mut converted: Value = match kind {
            _ if value.field() == kind.field() => return Ok(value.clone()),
            // As anything else, a reference or a file would keep only its name.
            _ if value.reference.is_some() || value.field().is_none() => return Err(lossy()),
            Kind::String | Kind::Text => text.clone().into(),
            Kind::Number if let Some(truth) = value.boolean => f64::from(u8::from(truth)).into(),
            Kind::Number if is_code(&text) => {
                return Err(Error::invalid(format!("{}, since it would not stay as it is written", lossy())));
            }
            Kind::Number => self.number(&text)?.into(),
            Kind::Boolean => parse_boolean(&text).map_err(|_| lossy())?.into(),
            Kind::Datetime if let Some(day) = value.day() => {
                self.zone.to_timestamp(day.into()).map_err(|_| lossy())?.into()
            }
            Kind::Datetime => {
                let moment = self.moment(&text)?;
                let instant = moment.in_zone(&self.zone);
                let doubt = format!("The clocks were changed at `{text:.80}`; give it an offset such as +02:00");
                let instant = if moment.has_time() { instant.unambiguous() } else { instant.compatible() };
                instant.map_err(|_| Error::invalid(doubt))?.into()
            }
            Kind::Date => {
                // A day that an earlier conversion or another program has made an instant may begin in UTC.
                let local = value.datetime.map(|at| self.zone.to_datetime(at)).filter(|own| own.time() == Time::MIN);
                let clock = local.map_or_else(|| self.moment(&text).map(|moment| moment.clock), Ok)?;
                (clock.time() == Time::MIN)
                    .then(|| clock.date())
                    .ok_or_else(|| Error::invalid(format!("{}, since its time would be lost", lossy())))?
                    .into()
            }
            _ => return Err(lossy()),
        };
        converted.language.clone_from(&value.language);
        Ok(converted)
    }

    fn number(&self, text: &str) -> Result<f64> {
        let amount = match (self.decimal, rival_readings(text)) {
            (Some(decimal), _) => Amount::read(text, decimal)
                .ok_or_else(|| Error::invalid(format!("`{text:.80}` is not a number with that `decimal`")))?,
            (_, Some([thousands, fraction])) => {
                return Err(Error::invalid(format!(
                    "`{text:.80}` could be {thousands} or {fraction}. Which mark comes before a fraction? Give `decimal` as point or comma"
                )));
            }
            _ => typed_amount(text, None)?,
        };
        if let Some((whole, "1" | "10")) = text.split_once('.').filter(|_| self.decimal.is_none()) {
            let mut tenths = self.tenths.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(other) = tenths.insert(whole.to_owned(), text.to_owned()).filter(|other| other != text) {
                return Err(Error::invalid(format!(
                    "`{text:.80}` and `{other:.80}` would become the same number. If they are, give `decimal` as point"
                )));
            }
        }
        let is_percentage = amount.unit == Some(Unit::PERCENT);
        if *self.is_percentage.get_or_init(|| is_percentage) != is_percentage {
            return Err(Error::invalid("Some of the values are percentages and some are not"));
        }
        match amount.unit.map(|unit| (unit, *self.currency.get_or_init(|| unit))) {
            Some((unit, first)) if !unit.agrees_with(first) => {
                Err(Error::invalid(format!("`{text:.80}` is in {unit}, and another value is in {first}")))
            }
            _ => Ok(amount.value()),
        }
    }

    fn moment(&self, text: &str) -> Result<Moment> {
        let [day_first, month_first] =
            [DateOrder::Dmy, DateOrder::Mdy].map(|order| Moment::read(text, Some(order)).ok());
        let moment = Moment::read(text, self.date_order).map_err(|error| match error {
            DateError::Ambiguous(..) => Error::invalid(format!("{error}. Give `dateOrder` as dmy or mdy")),
            _ if day_first.or(month_first).is_some_and(|own| own.has_short_year) && self.date_order.is_none() => {
                Error::invalid(format!("`{text:.80}` has a year of two digits. Give `dateOrder` as dmy, mdy or ymd"))
            }
            error => error.into(),
        })?;
        let is_day_first = day_first == Some(moment);
        if day_first != month_first && *self.is_day_first.get_or_init(|| is_day_first) != is_day_first {
            return Err(Error::invalid(format!(
                "`{text:.80}` has its day and its month in another order than other values"
            )));
        }
        Ok(moment)
    }
}
