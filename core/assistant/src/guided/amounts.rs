//! Numbers that say by how much a value changes, and not what it becomes.

use abiline_engine::Value;

use super::values::prefer;
use super::{Guide, Step};
use crate::grounding::Span;
use crate::grounding::lexicon::{ASSIGNING, COMPARISONS, Class, PREPOSITION};

const MORE: Class = Class("another more extra additional", "juurde veel");

impl Guide<'_, '_> {
    /// Whether a number is how much a value changes by.
    pub(super) fn is_relative(&self, span: &Span) -> bool {
        let facts = &self.facts;
        // "We sold 3 drills".
        let counts_subject =
            facts.entities.iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
                && !facts.has(Class("have has are left counted now instead rather need", "on"));
        let is_set = facts.follows(span.start, 1, ASSIGNING);
        facts.follows(span.start, 1, Class("by", ""))
            || self.direction(span).is_some()
            || !is_set && (counts_subject || facts.has(Class("off", "")))
    }

    /// The sign of a change, if the words around its amount give it: "another 5", "10 minutes shorter".
    fn direction(&self, span: &Span) -> Option<f64> {
        let facts = &self.facts;
        let is_added_to = facts.follows(span.start, 1, Class("add", ""))
            && (span.end == facts.words.len() || facts.words[span.end..].iter().any(|w| w.folded == "to"));
        let after = || (span.end..facts.words.len()).take(2).take_while(|&index| facts.before(index).is_some());
        let is_comparative = |comparison: &str| {
            let (_, class) = COMPARISONS.iter().find(|(known, _)| *known == comparison)?;
            after().find(|&index| {
                facts.words[index].is(*class)
                    && !facts.words[index].is(PREPOSITION)
                    && !facts.words[index].is(Class("above below", ""))
                    && !facts.has(Class("or", "voi"))
            })
        };
        let is_more = facts.follows(span.start, 1, MORE)
            || facts.words[span.start..].iter().take(span.len() + 1).any(|word| word.is(MORE));
        (is_more || is_added_to || is_comparative("gt").is_some()).then_some(1.0).or(is_comparative("lt").map(|_| -1.0))
    }

    pub(super) async fn moved(&mut self, current: f64, amount: f64, span: &Span) -> Step<Value> {
        let is_percent = self.facts.text[self.facts.words[span.end - 1].bytes.end..].trim_start().starts_with('%');
        let mut signs = vec![("increase", 1.0), ("decrease", -1.0)];
        let said = self.direction(span).or(self.facts.has(Class("off", "")).then_some(-1.0));
        prefer(&mut signs, |(_, sign)| said == Some(*sign));
        let question = format!("\"{:.300}\"\nIs that an increase or a decrease?", self.facts.for_model());
        let (_, sign) = self.dialogue.choose(&question, &signs, |(word, _)| (*word).to_owned()).await?;
        let moved = current + sign * if is_percent { current * amount / 100.0 } else { amount };
        Ok(Value::from((moved * 1e6).round() / 1e6))
    }
}
