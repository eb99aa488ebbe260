//! Building a query from what a client, a definition or a model wrote.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{Comparison, Condition, Operand, Part, Query, SearchWord, SortKey, Test, pattern};
use crate::error::{Error, Result, excerpt};
use crate::model::{TERM_LENGTH, Value, day_of, is_credential, search_words};
use crate::reading::{parse_boolean, parse_date, parse_datetime, parse_number};

const MAX_CONDITIONS: usize = 50;
const MAX_CHOICES: usize = 1_000;
const MAX_WORDS: usize = 50;
const MAX_SORT_KEYS: usize = 25;
const MAX_LIMIT: usize = 10_000;

/// Entu's clients also give dates as milliseconds since 1970. A few digits are more likely a year.
fn milliseconds(text: &str) -> Option<Timestamp> {
    Timestamp::from_millisecond(text.parse().ok().filter(|_| text.len() > 8)?).ok()
}

fn start_of_day(text: &str) -> Result<Timestamp> {
    let day = milliseconds(text).map_or_else(|| parse_date(text), |instant| Ok(day_of(instant)))?;
    Ok(Value::from(day).date.unwrap_or_default())
}

fn operand(part: &Part, text: &str) -> Result<Operand> {
    Ok(match part {
        Part::Number | Part::Filesize => Operand::Number(parse_number(text)?),
        Part::Boolean => Operand::Boolean(parse_boolean(text)?),
        Part::Id | Part::Reference => Operand::Id(text.trim().parse()?),
        Part::Date => Operand::Instant(start_of_day(text)?),
        Part::Datetime => {
            Operand::Instant(milliseconds(text).map_or_else(|| parse_datetime(text, &TimeZone::UTC), Ok)?)
        }
        _ => Operand::String(text.to_owned()),
    })
}

fn property_name(name: &str) -> Result<String> {
    if name.is_empty() || name.len() > 100 || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::invalid(format!("`{}` is not a property name", excerpt(name))));
    }
    if is_credential(name) {
        return Err(Error::invalid(format!("`{name}` is a credential, which cannot be filtered or sorted by")));
    }
    Ok(name.to_owned())
}

fn part_named(name: &str) -> Result<Part> {
    let known = Part::NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, part)| part);
    let kinds = "string, number, boolean, reference, date or datetime";
    known.ok_or_else(|| Error::invalid(format!("`{}` is not a kind of value; use {kinds}", excerpt(name))))
}

fn test(part: &Part, operator: &str, texts: &[&str]) -> Result<(Test, bool)> {
    let one_of = || match part {
        Part::Date => texts.iter().map(|text| start_of_day(text)).collect::<Result<_>>().map(Test::OnDays),
        _ => texts.iter().map(|text| operand(part, text)).collect::<Result<_>>().map(Test::OneOf),
    };
    let text = match texts {
        _ if texts.len() > MAX_CHOICES => {
            return Err(Error::invalid(format!("`in` takes at most {MAX_CHOICES} values")));
        }
        [_, ..] if operator == "in" => return Ok((one_of()?, false)),
        [text] => text,
        _ => return Err(Error::invalid("give one value, or several with `in`")),
    };
    let comparison = match operator {
        "eq" | "ne" => return Ok((one_of()?, operator == "ne")),
        "exists" => return Ok((Test::Exists, !parse_boolean(text)?)),
        "regex" if matches!(operand(part, ""), Ok(Operand::String(_))) => {
            return Ok((Test::Matches(pattern::compile(text)?), false));
        }
        "regex" => return Err(Error::invalid("`regex` works on text only")),
        "gt" => Comparison::Greater,
        "gte" => Comparison::AtLeast,
        "lt" => Comparison::Less,
        "lte" => Comparison::AtMost,
        _ => {
            let known = "gt, gte, lt, lte, ne, in, exists or regex";
            return Err(Error::invalid(format!("`{}` is not a comparison; use {known}", excerpt(operator))));
        }
    };
    let bound = match (operand(part, text)?, part, comparison) {
        // A stored date may carry a time of day, so "after" and "up to" a day mean its last moment.
        (Operand::Instant(start), Part::Date, Comparison::Greater | Comparison::AtMost) => {
            Operand::Instant(start.checked_add(SignedDuration::from_millis(86_399_999)).unwrap_or(start))
        }
        (bound, ..) => bound,
    };
    Ok((Test::Compare(comparison, bound), false))
}

impl Query {
    /// All entities of one type.
    pub fn of_type(name: &str) -> Self {
        let test = Test::OneOf(vec![Operand::String(name.to_owned())]);
        let condition =
            Condition { property: "_type".into(), others: Vec::new(), part: Part::String, test, negated: false };
        Self { conditions: vec![condition], ..Self::default() }
    }

    /// Reads a URL's query string, as `GET /entity` and `reference_query` have it.
    pub fn parse(query_string: &str) -> Result<Self> {
        let mut query = Self::default();
        for (key, value) in form_urlencoded::parse(query_string.trim().trim_start_matches('?').as_bytes()) {
            let count = || value.trim().parse().map_err(|_| Error::invalid(format!("`{key}` must be a whole number")));
            query = match key.as_ref() {
                "q" => query.search(&value)?,
                "sort" => value.split(',').filter(|key| !key.is_empty()).try_fold(query, Self::sort_by)?,
                "collation" if value.eq_ignore_ascii_case("natural") => Self { sorts_naturally: true, ..query },
                "collation" => return Err(Error::invalid("`collation` is `natural`, or left out")),
                "limit" | "skip" if value.is_empty() => query,
                "limit" => match count()? {
                    0 => query,
                    limit @ ..=MAX_LIMIT => query.limit(limit),
                    _ => return Err(Error::invalid(format!("`limit` is at most {MAX_LIMIT}; page with `skip`"))),
                },
                "skip" => Self { skip: count()?.min(i32::MAX as usize), ..query },
                "props" => query,
                _ => query.filter(&key, &value)?,
            };
        }
        Ok(query)
    }

    /// Adds a condition: `filter("price.number.lt", "300")`, `filter("name.string", "Dune")`.
    pub fn filter(self, key: &str, value: &str) -> Result<Self> {
        if key.ends_with(".in") {
            self.filter_any(key, &value.split(',').collect::<Vec<_>>())
        } else {
            self.filter_any(key, &[value])
        }
    }

    /// As `filter`, with the values of an `in` given apart, so that they may contain commas.
    pub fn filter_any(mut self, key: &str, values: &[&str]) -> Result<Self> {
        if self.conditions.len() >= MAX_CONDITIONS {
            return Err(Error::invalid(format!("A query has at most {MAX_CONDITIONS} filters")));
        }
        let condition = || {
            let (property, part, operator) = match key.split('.').collect::<Vec<_>>()[..] {
                [property, part] => (property, part, "eq"),
                [property, part, operator] => (property, part, operator),
                _ => return Err(Error::invalid("write it as <property>.<kind>, such as `name.string`")),
            };
            let mut others = property.split('|').map(property_name).collect::<Result<Vec<_>>>()?;
            if self.conditions.iter().flat_map(Condition::properties).count() + others.len() > MAX_CONDITIONS {
                return Err(Error::invalid(format!("a query filters by at most {MAX_CONDITIONS} properties")));
            }
            let (property, part) = (others.remove(0), part_named(part)?);
            let (test, negated) = test(&part, operator, values)?;
            Ok(Condition { property, others, part, test, negated })
        };
        self.conditions
            .push(condition().map_err(|error| Error::invalid(format!("Filter `{}`: {error}", excerpt(key))))?);
        Ok(self)
    }

    /// Adds words that must all occur in the searchable properties.
    pub fn search(mut self, text: &str) -> Result<Self> {
        self.words.extend(search_words(text).map(|word| SearchWord(word.chars().take(TERM_LENGTH).collect())));
        if self.words.len() > MAX_WORDS {
            return Err(Error::invalid(format!("A search has at most {MAX_WORDS} words")));
        }
        Ok(self)
    }

    /// Adds a sort key: `name.string`, `-price.number`, `_id`, or a property's name alone.
    pub fn sort_by(mut self, key: &str) -> Result<Self> {
        let key = key.trim();
        let (key, descending) = key.strip_prefix('-').map_or((key, false), |key| (key, true));
        let fields = match key.split_once('.') {
            None if key == "_id" => vec![None],
            Some((property, part)) => vec![Some((property_name(property)?, part_named(part)?))],
            None => {
                let property = property_name(key)?;
                let parts = [Part::Number, Part::Date, Part::Datetime, Part::Boolean, Part::String];
                parts.map(|part| Some((property.clone(), part))).into()
            }
        };
        self.sort.extend(fields.into_iter().map(|field| SortKey { field, descending }));
        if self.sort.len() > MAX_SORT_KEYS {
            return Err(Error::invalid(format!(
                "A query has at most {MAX_SORT_KEYS} sort keys, and a property without its kind counts as five"
            )));
        }
        Ok(self)
    }

    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = limit;
        self
    }

    /// The one type that the query is restricted to, if it is.
    pub fn type_name(&self) -> Option<&str> {
        self.conditions.iter().find_map(|condition| match (&condition.test, &condition.part) {
            (Test::OneOf(names), Part::String) if condition.properties().eq(["_type"]) && !condition.negated => {
                match &names[..] {
                    [Operand::String(name)] => Some(name.as_str()),
                    _ => None,
                }
            }
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistaken_filter_is_refused_and_never_ignored() {
        for (query, cause) in [
            ("name=Dune", "<property>.<kind>"),
            ("price.money=3", "not a kind"),
            ("price.number.under=3", "not a comparison"),
            ("price.number=cheap", "not a number"),
            ("$where.string=1", "not a property name"),
            ("entu_api_key.string.regex=^a", "credential"),
            ("sort=entu_api_key.string", "credential"),
            ("limit=-1", "whole number"),
        ] {
            assert!(Query::parse(query).unwrap_err().to_string().contains(cause), "{query}");
        }
    }
}
