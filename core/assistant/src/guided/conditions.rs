//! What a message says of the entities that it is about, for a question and for a change to many.

use abiline_engine::{Definition, EntityType, Kind, Value};
use jiff::civil::Date;

use super::values::{Clue, Given};
use super::{Guide, Step};
use crate::grounding::lexicon::Class;
use crate::grounding::{Literal, Mention, Span, overlap};

pub(super) const LACKING: Class =
    Class("without no missing lack lacks never nobody dont don't doesn't", "ilma puudub pole");

#[derive(Clone, PartialEq)]
pub(super) enum Test {
    /// By a filter's word for it, such as `gte`.
    Compare(&'static str, Value),
    Contains(String),
    Missing,
}

#[derive(Clone)]
pub(super) struct Condition<'a> {
    pub span: Span,
    pub definition: &'a Definition,
    pub test: Test,
}

pub(super) fn is_ordered(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::Number | Kind::Date | Kind::Datetime)
}

impl<'a> Guide<'a, '_> {
    /// The conditions on the type's own properties, from the words outside `used`.
    pub(super) async fn conditions(&mut self, entity_type: &'a EntityType, used: &[Span]) -> Step<Vec<Condition<'a>>> {
        let is_free = |span: &Span| !used.iter().any(|other| overlap(other, span));
        let mut clues = self.clues(entity_type, false);
        self.read_years(entity_type, &mut clues);
        // "cancelled ones included" and "paid or not" narrow nothing.
        let including = self.facts.find(Class("including included include even", "kaasa"));
        let is_either = |span: &Span| matches!(&self.facts.words[span.end..], [or, not, ..] if or.folded == "or" && not.folded == "not");
        clues.retain(|clue| {
            is_free(&clue.span) && !is_either(&clue.span) && including.is_none_or(|at| at.abs_diff(clue.span.start) > 2)
        });
        let mut given = Vec::new();
        self.assign(entity_type, None, clues, &mut given).await?;

        let (facts, mut conditions) = (&self.facts, Vec::new());
        for (place, value) in given.iter().enumerate() {
            let starts_range = |first: &Given, second: &Given| {
                is_ordered(first.definition)
                    && first.span.end + 1 == second.span.start
                    && facts.follows(first.span.start, 1, Class("between from", "vahemikus"))
            };
            let first = place.checked_sub(1).map(|place| &given[place]).filter(|first| starts_range(first, value));
            let comparison = match facts.comparison(&value.span).filter(|_| is_ordered(value.definition)) {
                _ if first.is_some() => "lte",
                _ if given.get(place + 1).is_some_and(|second| starts_range(value, second)) => "gte",
                Some((comparison, _)) => comparison,
                None if value.value.boolean.is_none() && facts.is_negated(&value.span, "") => "ne",
                None => "eq",
            };
            let definition = first.map_or(value.definition, |first| first.definition);
            let tests = self.tests(definition, comparison, value);
            conditions.extend(tests.into_iter().map(|test| Condition { span: value.span.clone(), definition, test }));
        }
        for Mention { span, what } in facts.properties(entity_type).iter().filter(|m| m.what.kind != Kind::Boolean) {
            if is_free(span) && facts.follows(span.start, 2, LACKING) {
                conditions.push(Condition { span: span.clone(), definition: what, test: Test::Missing });
            }
        }
        let entities =
            facts.entities.iter().filter(|m| m.what[0].type_name() != entity_type.name).map(|m| m.span.clone());
        for span in self.leftovers(Some(entity_type)).into_iter().chain(entities).filter(is_free) {
            if conditions.iter().any(|condition| overlap(&condition.span, &span)) {
                continue;
            }
            let span = self.known_part(entity_type, span).await?;
            let is_short = |d: &Definition| facts.is_marked(&span) || d.kind == Kind::String && d.name != "name";
            let is_entity = facts.entities.iter().any(|mention| mention.span == span);
            let found = match self.known_as(entity_type, &span).await? {
                Some((definition, text)) => Some((
                    definition,
                    Test::Compare(if facts.is_negated(&span, "") { "ne" } else { "eq" }, text.into()),
                )),
                None if is_entity || facts.words[span.start].starts_sentence => None,
                None => self
                    .known_within(entity_type, &span)
                    .await?
                    .filter(|(d, _)| is_short(d))
                    .map(|(d, text)| (d, Test::Contains(text))),
            };
            conditions.extend(found.map(|(definition, test)| Condition { span, definition, test }));
        }
        conditions.sort_by_key(|condition| condition.span.start);
        Ok(conditions)
    }

    /// In "issued in 2026" the number is a period, unless the type has a property for years and no day is named.
    fn read_years(&self, entity_type: &'a EntityType, clues: &mut Vec<Clue<'a>>) {
        let has_year = entity_type.definitions.iter().any(|d| d.kind == Kind::Number && d.name.contains("year"));
        let named = self.facts.properties(entity_type).iter().filter(|m| is_ordered(m.what) && !m.span.is_empty());
        let has_year = has_year && named.clone().all(|m| m.what.kind == Kind::Number)
            || named.clone().any(|m| m.what.kind == Kind::Number && m.what.name.contains("year"));
        for span in self.facts.literals.iter().map(|mention| &mention.span) {
            let is_led =
                self.facts.follows(span.start, 1, Class("in during for from since before after of only and about", ""))
                    || self.facts.before(span.start).is_none() && self.facts.typed(span).starts_with("20");
            let Some((from, _)) = self.year(span).filter(|_| is_led && !has_year) else { continue };
            let options: Vec<_> =
                entity_type.definitions.iter().filter_map(|d| Some((d, self.moment(d, from, None)?))).collect();
            if !options.is_empty() {
                clues.retain(|clue| clue.span != *span);
                clues.push(Clue { span: span.clone(), options });
            }
        }
    }

    fn year(&self, span: &Span) -> Option<(Date, Date)> {
        let year = self.facts.typed(span).parse().ok().filter(|year| (1900..2200).contains(year))?;
        Some((Date::new(year, 1, 1).ok()?, Date::new(year + 1, 1, 1).ok()?))
    }

    /// A period, and a day of a datetime, is two bounds, of which a comparison keeps one.
    fn tests(&self, definition: &Definition, comparison: &'static str, given: &Given) -> Vec<Test> {
        let period = match self.facts.literals.iter().find(|literal| literal.span == given.span).map(|m| &m.what) {
            Some(&Literal::Period(from, to)) => Some((from, to)),
            Some(&Literal::Day(day, None)) if definition.kind == Kind::Datetime => {
                day.tomorrow().ok().map(|next| (day, next))
            }
            _ => self.year(&given.span),
        };
        let bounds =
            period.and_then(|(from, to)| self.moment(definition, from, None).zip(self.moment(definition, to, None)));
        let Some((from, to)) = bounds else { return vec![Test::Compare(comparison, given.value.clone())] };
        match comparison {
            "gte" | "lt" => vec![Test::Compare(comparison, from)],
            "gt" => vec![Test::Compare("gte", to)],
            "lte" => vec![Test::Compare("lt", to)],
            _ => vec![Test::Compare("gte", from), Test::Compare("lt", to)],
        }
    }
}
