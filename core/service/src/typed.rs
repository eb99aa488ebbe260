//! What a person has typed into a form, read as everything else is.

use abiline_engine::internal::{Decimal, Language, Unit, rival_readings, typed_amount};
use abiline_engine::say;

use crate::error::{Error, Result};

/// `decimal` is the mark that the person's forms show numbers with.
pub fn number(text: &str, decimal: Decimal, language: Language) -> Result<f64> {
    let amount = typed_amount(text, Some(decimal)).ok().filter(|own| own.unit != Some(Unit::PERCENT));
    let digits = text.trim().trim_end_matches(['0', '.', ',']).trim_start_matches(['-', '0', '.', ',']);
    Err(Error::invalid(match (amount, rival_readings(text)) {
        _ if digits.bytes().filter(u8::is_ascii_digit).count() > 15 => say!(language, "typed-too-many-digits"),
        (Some(amount), _) => return Ok(amount.number),
        (None, Some(readings)) if !text.contains('%') => {
            let [thousands, decimal] = readings.map(|own| decimal.write(own));
            say!(language, "typed-thousands-or-fraction", thousands = thousands, decimal = decimal)
        }
        _ => say!(language, "typed-no-number"),
    }))
}
