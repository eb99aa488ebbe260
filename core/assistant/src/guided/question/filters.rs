//! Which rows a question is about.

use abiline_engine::{Definition, EntityType, Kind, Value};
use abiline_query::{Entry, holds_list, identifier, literal};

use super::typed::{Filter, Typed, any_value, condition, constant, negated, sign};
use crate::grounding::lexicon::Class;
use crate::grounding::{Span, overlap};
use crate::guided::conditions::{Condition, LACKING, Test, is_ordered};
use crate::guided::subject::{Named, can_refer};
use crate::guided::values::called;
use crate::guided::{Guide, Step};

/// How many other types are tried for the words that the question's own has no use for.
const MAX_LINKS: usize = 12;

pub(super) fn is_free(span: &Span, used: &[Span]) -> bool {
    !used.iter().any(|other| overlap(other, span))
}

fn among(column: &str, mentions: &[&Named]) -> Option<Filter> {
    let entities = || mentions.iter().flat_map(|mention| &mention.what).take(16);
    let ids: Vec<String> =
        entities().map(|entity| format!("{column} = {}", literal(&entity.id().to_string()))).collect();
    let sql = if ids.len() > 1 { format!("({})", ids.join(" OR ")) } else { ids.first()?.clone() };
    Some(Filter {
        key: column.to_owned(),
        sql,
        words: entities().map(|entity| entity.name()).collect::<Vec<_>>().join(", "),
    })
}

impl<'a> Guide<'a, '_> {
    pub(super) async fn filter(&mut self, typed: &mut Typed<'a>, used: &mut Vec<Span>) -> Step<()> {
        let (facts, table) = (self.facts.clone(), typed.table);
        // A number or a day goes with the property that is named before it, also if that is another type's.
        let is_foreign = |value: &&Span| {
            let leads = |each: &EntityType| {
                let ends = facts
                    .properties(each)
                    .iter()
                    .filter(|m| is_ordered(m.what) && m.span.end <= value.start)
                    .map(|m| m.span.end);
                ends.filter(|end| end + 4 >= value.start).max()
            };
            facts.data_types().any(|each| facts.mentions_type(each) && leads(each) > leads(table))
        };
        // In "samples of experiments led by Ann", she belongs to the nearer noun.
        let is_anothers = |named: &&Named| {
            let noun =
                facts.types.iter().rfind(|m| m.span.end < named.span.start && named.span.start <= m.span.end + 3);
            let is_linked = |d: &&Definition| d.reference_query.is_some() && can_refer(d, &named.what[0]);
            noun.is_some_and(|m| {
                m.what.id != table.id && m.what.definitions.iter().any(|d| is_linked(&d)) && !self.is_grouper(&m.span)
            }) && facts.types.first().is_some_and(|m| m.what.id == table.id)
                && !facts.properties(table).iter().any(|m| is_linked(&m.what))
                && facts.follows(named.span.start, 1, Class("by", ""))
        };
        let reserved: Vec<Span> = (facts.literals.iter().map(|m| &m.span).filter(is_foreign))
            .chain(facts.entities.iter().filter(is_anothers).map(|m| &m.span))
            .cloned()
            .collect();
        let mut filters = self.own_filters(table, used, &reserved).await?;

        let mut others: Vec<&EntityType> = facts.data_types().filter(|other| other.id != table.id).collect();
        let is_entity_type = |other: &EntityType| facts.entities.iter().any(|m| m.what[0].type_name() == other.name);
        others.sort_by_key(|other| {
            (!is_entity_type(other), !facts.mentions_type(other), facts.spans_of_parts(other).next().is_none())
        });
        for other in others.into_iter().take(MAX_LINKS) {
            let mention = facts.types.iter().find(|m| m.what.id == other.id && is_free(&m.span, used));
            let is_needed = facts
                .entities
                .iter()
                .map(|m| &m.span)
                .chain(facts.literals.iter().map(|m| &m.span))
                .any(|s| is_free(s, used))
                || self.leftovers(None).iter().any(|phrase| facts.is_marked(phrase) && is_free(phrase, used))
                || facts
                    .spans_of_parts(other)
                    .any(|span| is_free(span, used) && !facts.spans_of_parts(table).any(|own| overlap(own, span)))
                || facts.terms(self.vocabulary).iter().any(|term| is_free(&term.span, used));
            let link = if is_needed || mention.is_some() { self.link(table, other).await? } else { None };
            let Some(link) = link else { continue };
            let parents: Vec<&Named> = facts
                .entities
                .iter()
                .filter(|m| {
                    m.what[0].type_name() == other.name && is_free(&m.span, used) && is_free(&m.span, &reserved)
                })
                .collect();
            if let Some(filter) = link.column().and_then(|column| among(&identifier(column), &parents)) {
                used.extend(parents.iter().map(|mention| mention.span.clone()));
                filters.push(filter);
            }
            // What the question's own type has a word for is not another's.
            let named =
                facts.entities.iter().filter(|m| m.what[0].type_name() == other.name && !is_free(&m.span, &reserved));
            let own: Vec<Span> = facts.spans_of_parts(table).chain(named.map(|m| &m.span)).cloned().collect();
            let inner = self.own_filters(other, used, &own).await?;
            let is_lacking =
                mention.is_some_and(|m| facts.follows(m.span.start, 3, LACKING) || facts.is_negated(&m.span, ""));
            if !inner.is_empty()
                || is_lacking
                || mention.is_some_and(|m| facts.follows(m.span.start, 1, Class("with have has", "")))
            {
                let sql =
                    link.condition(table, other, &inner.iter().map(|filter| filter.sql.clone()).collect::<Vec<_>>());
                let lack = if is_lacking { facts.language.pick("no ", "puudub ") } else { "" };
                let words = inner
                    .iter()
                    .fold(format!("{lack}{}", other.name.replace('_', " ")), |all, f| format!("{all}: {}", f.words));
                filters.push(Filter {
                    key: other.name.clone(),
                    sql: if is_lacking { negated(&sql) } else { sql },
                    words,
                });
            }
        }
        for mention in facts
            .entities
            .iter()
            .filter(|mention| is_free(&mention.span, used) && !facts.is_weak(mention))
            .collect::<Vec<_>>()
        {
            let Some(own) = facts.type_of(&mention.what[0]) else { continue };
            if let Some(filter) = self.reach(table, own).await?.and_then(|id| among(&id, &[mention])) {
                used.push(mention.span.clone());
                filters.push(filter);
            }
        }
        // An answer that passed over a name would be to another question.
        let entities =
            facts.entities.iter().filter(|mention| !facts.is_weak(mention)).map(|mention| mention.span.clone());
        let names = self
            .leftovers(None)
            .into_iter()
            .filter(|phrase| facts.is_marked(phrase) && !facts.words[phrase.start].starts_sentence);
        if let Some(name) =
            names.chain(entities).find(|span| is_free(span, used)).filter(|_| !filters.iter().any(|f| f.key == "_id"))
        {
            let (name, kind) = (facts.typed(&name), table.name.replace('_', " "));
            return self.say(
                format!("I found no {kind} that has to do with \"{name}\". What do you mean by it?"),
                format!(
                    "Ma ei leidnud ühtki objekti ({kind}), mis oleks seotud nimega \"{name}\". Mida sa sellega mõtled?"
                ),
            );
        }
        typed.filters.retain(|old| filters.iter().all(|new| new.key != old.key));
        typed.filters.extend(filters);
        Ok(())
    }

    /// The filters on a type's own columns, from the words that are neither used nor reserved.
    async fn own_filters(
        &mut self,
        table: &'a EntityType,
        used: &mut Vec<Span>,
        reserved: &[Span],
    ) -> Step<Vec<Filter>> {
        let (facts, mut filters) = (self.facts.clone(), Vec::new());
        for term in facts.terms(self.vocabulary).into_iter().filter(|m| m.what.entity_type() == Some(&table.name)) {
            if let (Entry::Term(_), true) = (term.what, is_free(&term.span, used)) {
                let (name, sql) = (term.what.names()[0], term.what.operand());
                filters.push(match facts.is_negated(&term.span, &facts.words[term.span.start].folded) {
                    true => Filter {
                        key: name.into(),
                        sql: negated(&sql),
                        words: format!("{} {name}", facts.language.pick("not", "mitte")),
                    },
                    false => Filter { key: name.into(), sql, words: name.into() },
                });
            }
            used.push(term.span);
        }
        let is_meant = |m: &&Named| {
            let is_value =
                facts.properties(table).iter().any(|named| can_refer(named.what, &m.what[0]) && self.names_many());
            m.what[0].type_name() == table.name
                && is_free(&m.span, used)
                && is_free(&m.span, reserved)
                && !is_value
                && !(facts.is_weak(m) && self.names_many())
        };
        let focus: Vec<&Named> = facts.entities.iter().filter(is_meant).collect();
        used.extend(focus.iter().map(|mention| mention.span.clone()));
        if let Some(filter) = among("_id", &focus) {
            // "Is Emma lent?" asks for the status, and does not narrow by it.
            return Ok(vec![filter]);
        }
        filters.extend(self.between_columns(table, used));
        let conditions = self.conditions(table, &[&used[..], reserved].concat()).await?;
        for (place, Condition { span, definition, test }) in conditions.iter().enumerate() {
            used.push(span.clone());
            // "dogs and cats" is either, since no animal is both.
            let is_either =
                definition.kind != Kind::Boolean && (!holds_list(definition) || facts.has(Class("or", "voi")));
            let equal = |other: &Condition| match &other.test {
                Test::Compare("eq", value) if is_either && other.definition.name == definition.name => {
                    Some((other.span.clone(), value.clone()))
                }
                _ => None,
            };
            let (name, all): (_, Vec<(Span, Value)>) =
                (called(definition, facts.language), conditions.iter().filter_map(equal).collect());
            let (sql, words) = match test {
                Test::Compare("eq", _) if conditions[..place].iter().any(|other| equal(other).is_some()) => continue,
                Test::Compare("eq", _) if all.len() > 1 => {
                    let constants: Vec<String> = all.iter().map(|(_, value)| constant(value, self.zone)).collect();
                    let said: Vec<String> = all.iter().map(|(span, value)| self.said(span, value)).collect();
                    (
                        any_value(table, definition, &format!("IN ({})", constants.join(", "))),
                        format!("{name} = {}", said.join(" / ")),
                    )
                }
                Test::Compare(comparison, value) => (
                    condition(table, definition, test, self.zone),
                    format!("{name} {} {}", sign(comparison), self.said(span, value)),
                ),
                Test::Contains(text) => (condition(table, definition, test, self.zone), format!("{name} ~ {text}")),
                Test::Missing => (
                    condition(table, definition, test, self.zone),
                    format!("{} {name}", facts.language.pick("no", "puudub")),
                ),
            };
            filters.push(Filter { key: definition.name.clone(), sql, words });
        }
        Ok(filters)
    }

    fn said(&self, span: &Span, value: &Value) -> String {
        let mut entities =
            self.facts.entities.iter().filter(|mention| mention.overlaps(span)).flat_map(|mention| &mention.what);
        match (entities.find(|entity| Some(entity.id()) == value.reference), value.boolean, value.datetime) {
            (Some(entity), ..) => entity.name(),
            (_, Some(truth), _) => {
                self.facts.language.pick(["no", "yes"], ["ei", "jah"])[usize::from(truth)].to_owned()
            }
            (.., Some(instant)) => self.zone.to_datetime(instant).strftime("%F %R").to_string().replace(" 00:00", ""),
            _ => value.to_string(),
        }
    }

    /// "less stock than their reorder level".
    fn between_columns(&self, table: &'a EntityType, used: &mut Vec<Span>) -> Option<Filter> {
        let facts = &self.facts;
        let named: Vec<_> = facts.properties(table).iter().filter(|mention| is_ordered(mention.what)).collect();
        let [left, .., right] = named[..] else { return None };
        let is_apart =
            left.what.name != right.what.name && left.what.kind == right.what.kind && facts.literals.is_empty();
        let (comparison, _) = facts.comparison(&right.span).or(facts.comparison(&left.span)).filter(|_| is_apart)?;
        used.push(left.span.start..right.span.end);
        let [sql, words] = [|d: &Definition, _| identifier(&d.name), called].map(|name| {
            format!("{} {} {}", name(left.what, facts.language), sign(comparison), name(right.what, facts.language))
        });
        Some(Filter { key: left.what.name.clone(), sql, words })
    }
}
