//! Questions that ask for the highest or the lowest.

use super::typed::Typed;
use crate::grounding::lexicon::{AVERAGE, Class, GREATEST, LEAST, SUM};
use crate::grounding::{Literal, Span, Word};
use crate::guided::conditions::is_ordered;
use crate::guided::values::prefer;
use crate::guided::{Guide, Step};
use abiline_engine::host::Language;
use abiline_engine::{Definition, Kind};
use abiline_query::holds_list;

impl<'a> Guide<'a, '_> {
    /// Where a word such as "most" or "cheapest" stands, and whether it means the highest, if it says.
    pub(super) fn extreme(&self) -> Option<(usize, Option<bool>)> {
        let facts = &self.facts;
        let is_superlative = |word: &Word| {
            word.folded == "koige"
                || word.folded.len() > 5 && word.folded.ends_with("est") && facts.language == Language::English
        };
        let is_name =
            |index: usize| facts.data_types().any(|each| facts.spans_of_parts(each).any(|span| span.contains(&index)));
        (0..facts.words.len()).filter(|&i| facts.is_open(i) && facts.words[i].is_plain()).find_map(|i| {
            match &facts.words[i] {
                _ if facts.follows(i, 1, Class("at", ""))
                    || is_name(i)
                    || facts.types_in(&(i..i + 1)).next().is_some() =>
                {
                    None
                }
                word if word.is(GREATEST) => Some((i, Some(true))),
                word if word.is(LEAST) => Some((i, Some(false))),
                word => is_superlative(word).then_some((i, None)),
            }
        })
    }

    /// Where the question turns from what it ranks to what it ranks by, if it ranks groups: "which client has | the most
    /// projects", "top 3 customers | by revenue".
    pub(super) fn pivot(&self) -> Option<usize> {
        let (facts, (at, _)) = (&self.facts, self.extreme()?);
        let pivot = facts.find(Class("by", "")).filter(|&by| by > at && facts.words[at].folded == "top").unwrap_or(at);
        let ranked = facts.types.iter().find(|mention| mention.span.end <= pivot).map(|mention| mention.what);
        let is_after = |m: &&crate::grounding::Mention<&Definition>| m.span.start > pivot && is_ordered(m.what);
        let names_own = ranked.is_some_and(|own| facts.properties(own).iter().any(|m| is_after(&m)));
        let names_other =
            ranked.is_some() && facts.data_types().any(|each| facts.properties(each).iter().any(|m| is_after(&m)));
        let leftovers = self.leftovers(None);
        let counts = facts.types.iter().any(|m| {
            let is_direct = !leftovers
                .iter()
                .any(|p| p.end > pivot + 1 && p.end <= m.span.start && facts.words[p.end - 1].folded != "number")
                || !facts.terms(self.vocabulary).is_empty();
            m.span.start > pivot
                && self.is_plural(m)
                && is_direct
                && facts.words[pivot].is(Class("most fewest least highest largest lowest by", ""))
        });
        let rest = &facts.words[pivot + 1..];
        let adds_up = rest.iter().any(|word| word.is(SUM) || word.is(AVERAGE))
            || rest.iter().all(|word| word.folded == "often") && facts.words[pivot].is(Class("most least", ""));
        let ranks_people = facts.has(Class("who", ""))
            && facts.words[pivot].is(Class("most least", ""))
            && facts.types.iter().all(|m| m.span.start < pivot || self.is_plural(m));
        (!names_own && (counts || adds_up || names_other || self.names_metric() || ranks_people)).then_some(pivot)
    }

    /// The number in "top 5" and "the 3 oldest".
    pub(super) fn limit(&self, typed: &mut Typed, used: &mut Vec<Span>) {
        let Some((at, _)) = self.extreme() else { return };
        let is_count = |span: &Span| {
            span.end == at
                || span.start == at + 1
                || span.end < at && self.facts.follows(span.start, 1, Class("which the", ""))
        };
        let count = self.facts.literals.iter().find_map(|mention| match mention.what {
            Literal::Number(count) if is_count(&mention.span) && (1.0..=1000.0).contains(&count) => {
                Some((count as usize, &mention.span))
            }
            _ => None,
        });
        used.extend(count.map(|(_, span)| span.clone()));
        let is_plural = self.facts.types.first().is_some_and(|m| self.is_plural(m) && m.span.start > at)
            && self.pivot().is_none()
            && !self.facts.follows(self.facts.types[0].span.start, 2, Class("of among", ""));
        typed.limit = Some(count.map_or(if is_plural { 5 } else { 1 }, |(count, _)| count));
    }

    /// The property by which "the cheapest" or "the oldest" is found, and whether from the highest.
    pub(super) async fn ranking(
        &mut self,
        typed: &Typed<'a>,
        asked: &[&'a Definition],
        way: Option<bool>,
    ) -> Step<(&'a Definition, bool)> {
        let facts = &self.facts;
        let mut properties: Vec<&Definition> =
            typed.table.definitions.iter().filter(|d| is_ordered(d) && !holds_list(d)).collect();
        prefer(&mut properties, |d| asked.iter().any(|other| other.name == d.name));
        let is_day = |d: &Definition| d.kind != Kind::Number || d.name.contains("year");
        let is_about_time =
            facts.has(Class("latest newest earliest recent recently oldest youngest longest", "uusim vanim"));
        prefer(&mut properties, |d| is_about_time == (is_day(d) || d.name == "age"));
        let way = |d: &Definition| match () {
            // More age is an earlier day.
            _ if facts.has(Class("oldest longest", "vanim")) => Some(!is_day(d)),
            _ if facts.has(Class("newest youngest", "uusim")) => Some(is_day(d)),
            _ => way,
        };
        let ways = |&d: &&'a Definition| {
            [true, false]
                .into_iter()
                .filter(move |down| way(d).is_none_or(|way| way == *down))
                .map(move |down| (d, down))
        };
        let options: Vec<(&Definition, bool)> = properties.iter().flat_map(ways).collect();
        let names: Vec<&str> = properties.iter().take(12).map(|d| d.name.as_str()).collect();
        let question = format!("Table {}({})\n{}", typed.table.name, names.join(", "), facts.for_model());
        let statement = |(d, down): &(&Definition, bool)| {
            format!("SELECT name FROM {} ORDER BY {} {}", typed.table.name, d.name, if *down { "DESC" } else { "ASC" })
        };
        self.dialogue.choose(&question, &options, statement).await
    }
}
