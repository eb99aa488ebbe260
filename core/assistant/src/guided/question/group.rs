//! What a question groups its rows by.

use super::measure::{PER, SORTED};
use super::typed::{Group, Output, Typed, looked_up, qualified};
use crate::grounding::lexicon::{COUNT, Class, SUM};
use crate::grounding::{Span, Word, overlap};
use crate::guided::conditions::is_ordered;
use crate::guided::values::prefer;
use crate::guided::{Guide, Step};
use abiline_engine::{Definition, Kind};
use abiline_query::{holds_list, identifier};

/// The words for each stretch of time, and the one that a day `{}` is in.
const BUCKETS: [(Class, &str); 5] = [
    (Class("month months monthly", "kuu kuude kuus"), "substr({}, 1, 7)"),
    (Class("year years yearly annually", "aasta aastate"), "substr({}, 1, 4)"),
    (Class("day days daily", "paeva paevade"), "substr({}, 1, 10)"),
    (Class("week weeks weekly", "nadala nadalate"), "date({}, '-6 days', 'weekday 1')"),
    (
        Class("quarter quarters quarterly", "kvartali kvartalite"),
        "substr({}, 1, 4) || '-Q' || ((substr({}, 6, 2) + 2) / 3)",
    ),
];

impl<'a> Guide<'a, '_> {
    /// Whether the words say what the rows are grouped by.
    pub(super) fn is_grouper(&self, span: &Span) -> bool {
        let facts = &self.facts;
        let is_led = (facts.follows(span.start, 1, PER)
            || facts.follows(span.start, 2, PER) && facts.before(span.start).is_some_and(|w| w.is_grammatical))
            && !facts.follows(span.start, 3, SORTED)
            && self.pivot().is_none_or(|pivot| span.start < pivot);
        // "each plant category".
        let is_led = is_led
            || facts.types.iter().any(|m| {
                m.span.end == span.start && facts.before(span.start).is_some() && facts.follows(m.span.start, 1, PER)
            });
        let qualifies = facts.types_in(span).any(|each| {
            facts.properties(each).iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
        });
        // "by freelance coaches" says which, and not what to group by.
        let qualifies =
            qualifies || facts.types.iter().any(|m| m.span.start == span.end && self.is_plural(m) && is_led);
        // "made by members".
        let is_agent = facts.follows(span.start, 1, Class("by", ""))
            && facts.words[span.clone()].last().is_some_and(Word::is_plural);
        let is_done_by = is_agent
            && facts.before(span.start - 1).is_some_and(|verb| verb.folded.ends_with("ed") && verb.folded != "grouped")
            && !facts.has(COUNT)
            && !facts.has(SUM)
            && facts.has(Class("list which show", ""));
        let is_value = is_done_by
            || facts.data_types().any(|each| {
                is_agent && facts.properties(each).iter().any(|m| m.span == *span && m.what.kind == Kind::Boolean)
                    || facts.choices(each).iter().any(|m| m.span == *span)
                    || facts
                        .properties(each)
                        .iter()
                        .any(|m| m.span == *span && m.what.kind == Kind::Number && !m.what.name.contains("year"))
            });
        let is_closed = facts.words.get(span.end).is_some_and(|next| next.is(Class("", "kaupa loikes jargi kohta")));
        let is_ranked = self.pivot().is_some_and(|pivot| span.end <= pivot)
            && !facts.follows(span.start, 2, Class("of in for among", ""));
        let is_ranked = is_ranked
            || self.pivot().is_some() && span.start <= 3 && facts.follows(span.start, 1, Class("which what", ""));
        (is_led || is_closed || is_ranked)
            && !is_value
            && !qualifies
            && !self.describes_entity(span)
            && !facts.entities.iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
    }

    pub(super) async fn group(&mut self, typed: &mut Typed<'a>, used: &mut Vec<Span>) -> Step<()> {
        let (facts, table) = (self.facts.clone(), typed.table);
        let is_bucket = |index: usize| {
            let is_in_name = facts.properties(table).iter().any(|m| {
                m.span.contains(&index) && m.what.kind == Kind::Number && m.what.name != facts.words[index].folded
            });
            let is_meant = (self.is_grouper(&(index..index + 1)) || facts.words[index].folded.ends_with("ly"))
                && !is_in_name
                && (self.extreme().is_none() || self.pivot().is_some());
            BUCKETS
                .iter()
                .find(|(class, _)| facts.is_open(index) && facts.words[index].is(*class) && is_meant)
                .map(|bucket| (index, bucket))
        };
        let bucket = (0..facts.words.len()).find_map(is_bucket);
        let is_whole_bucket = |m: &&crate::grounding::Mention<&Definition>| {
            bucket.is_some_and(|(index, _)| m.span.contains(&index) && m.what.name != facts.words[index].folded)
        };
        let own = facts.properties(table).iter().filter(|m| !is_whole_bucket(m));
        let mut own: Vec<_> = own
            .filter(|m| {
                self.is_grouper(&m.span) && (bucket.is_none() || !matches!(m.what.kind, Kind::Date | Kind::Datetime))
            })
            .collect();
        prefer(&mut own, |mention| mention.what.kind != Kind::Boolean && !is_ordered(mention.what));
        let mut by = own.first().map(|mention| mention.what);
        if by.is_none_or(is_ordered) && self.pivot().is_some() && facts.has(Class("who", "kes")) {
            let people: Vec<_> =
                table.definitions.iter().filter(|d| d.target_type().as_deref() == Some("person")).collect();
            if !people.is_empty() {
                by = Some(self.dialogue.choose(&facts.for_model(), &people, |d| format!("SELECT {}", d.name)).await?);
            }
        }
        // "per client city" is the city.
        let next = own.first().map(|mention| mention.span.end);
        for other in facts.data_types().filter(|other| other.id != table.id && bucket.is_none()) {
            let named = facts.properties(other).iter().find(|m| {
                let follows = Some(m.span.start) == next
                    || facts.types.iter().any(|t| t.span.end == m.span.start && self.is_grouper(&t.span));
                (follows || by.is_none() && self.is_grouper(&m.span))
                    && !facts.spans_of_parts(table).any(|span| overlap(span, &m.span))
                    && facts.types_in(&m.span).next().is_none()
                    && !holds_list(m.what)
            });
            let whole = facts.types.iter().find(|m| m.what.id == other.id && by.is_none() && self.is_grouper(&m.span));
            let column =
                named.map(|m| (m.what, &m.span)).or(whole.and_then(|m| Some((other.definition("name")?, &m.span))));
            let Some((column, span)) = column else { continue };
            if let Some(id) = self.reach(table, other).await? {
                let name = if named.is_some() { &column.name } else { &other.name };
                let value = looked_up(other, &column.name, &id);
                let label = Output { sql: self.readable(other, column, &value).await?, name: name.clone() };
                typed.group = Some(Group {
                    key: if named.is_some() { value } else { id },
                    label,
                    items_of: None,
                    is_time: false,
                });
                used.extend([span].into_iter().chain(whole.map(|m| &m.span)).cloned());
                return Ok(());
            }
        }
        if let Some(definition) = by {
            let list = holds_list(definition).then(|| qualified(table, &definition.name));
            let value = if list.is_some() { "item.value".to_owned() } else { qualified(table, &definition.name) };
            let label = Output { sql: self.readable(table, definition, &value).await?, name: definition.name.clone() };
            let key = if definition.kind == Kind::Boolean { label.sql.clone() } else { value };
            typed.group = Some(Group { key, label, items_of: list, is_time: is_ordered(definition) });
            used.extend(own.first().map(|mention| mention.span.clone()));
        } else if let Some((index, (words, form))) = bucket
            && let Some(day) = self.day_column(typed).await?
        {
            let label = Output { sql: form.replace("{}", &day), name: words.0.split(' ').take(1).collect() };
            typed.group = Some(Group { key: label.sql.clone(), label, items_of: None, is_time: true });
            used.push(index..index + 1);
        }
        Ok(())
    }

    /// The day that places a row in time: one of its own, or else its parent's.
    pub(super) async fn day_column(&mut self, typed: &Typed<'a>) -> Step<Option<String>> {
        let (facts, table) = (self.facts.clone(), typed.table);
        for holder in [table].into_iter().chain(facts.data_types().take(12)) {
            let mut days: Vec<&Definition> =
                holder.definitions.iter().filter(|d| matches!(d.kind, Kind::Date | Kind::Datetime)).collect();
            let link = if days.is_empty() || holder.id == table.id { None } else { self.link(table, holder).await? };
            if days.is_empty() || holder.id != table.id && !matches!(link, Some(super::links::Link::Parent)) {
                continue;
            }
            prefer(&mut days, |d| facts.properties(holder).iter().any(|mention| mention.what.name == d.name));
            prefer(&mut days, |d| typed.filters.iter().any(|filter| filter.key == d.name));
            let statement = |d: &&Definition| format!("SELECT MONTH({})", d.name);
            let day = self.dialogue.choose(&facts.for_model(), &days, statement).await?;
            // A period in the same question is one of the same day.
            self.facts.imply(holder, day);
            return Ok(Some(if link.is_some() {
                looked_up(holder, &day.name, &qualified(table, "_parent"))
            } else {
                identifier(&day.name)
            }));
        }
        Ok(None)
    }
}
