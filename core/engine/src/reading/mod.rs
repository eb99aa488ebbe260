//! Numbers, dates and truth values as people write them. Filters, files, messages, forms and conversions all read them here.

mod dates;
mod locales;
mod numbers;
mod truth;

pub use dates::{DateError, DateOrder, Moment, parse_date, parse_datetime};
pub use numbers::{Amount, Decimal, Unit, is_code, parse_number, rival_readings, typed_amount};
pub use truth::{parse_boolean, truth_word};
