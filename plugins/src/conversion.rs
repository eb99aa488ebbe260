//! A stored value as one of another kind, if nothing of it is lost and it can be read in one way only.

use std::sync::OnceLock;

use abiline_engine::internal::{
    Amount, DateError, DateOrder, Decimal, Moment, Unit, is_code, parse_boolean, rival_readings, typed_amount,
};
use abiline_engine::jiff::civil::Time;
use abiline_engine::jiff::tz::TimeZone;
use abiline_engine::{Error, Kind, Result, Value};

pub(crate) struct Conversion {
    kind: Kind,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    zone: TimeZone,
    /// Those of the first values, which the others must have too.
    currency: OnceLock<Unit>,
    is_percentage: OnceLock<bool>,
}

impl Conversion {
    pub fn new(kind: Kind, decimal: Option<Decimal>, date_order: Option<DateOrder>, zone: TimeZone) -> Self {
        Self { kind, decimal, date_order, zone, currency: OnceLock::new(), is_percentage: OnceLock::new() }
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
            Kind::Number if is_code(&text) => return Err(lossy()),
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
                (clock.time() == Time::MIN).then(|| clock.date()).ok_or_else(lossy)?.into()
            }
            _ => return Err(lossy()),
        };
        converted.language.clone_from(&value.language);
        Ok(converted)
    }

    fn number(&self, text: &str) -> Result<f64> {
        let amount = match (self.decimal, rival_readings(text)) {
            (Some(decimal), _) if let Some(amount) = Amount::read(text, decimal) => amount,
            (_, Some([thousands, fraction])) => {
                return Err(Error::invalid(format!(
                    "`{text:.80}` could be {thousands} or {fraction}. Which mark comes before a fraction? Give `decimal` as point or comma"
                )));
            }
            _ => typed_amount(text, None)?,
        };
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
        Moment::read(text, self.date_order).map_err(|error| match error {
            DateError::Ambiguous(..) => Error::invalid(format!("{error}. Give `dateOrder` as dmy or mdy")),
            error => error.into(),
        })
    }
}
