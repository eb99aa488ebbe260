//! Which entities a request is about.

use abiline_engine::{Definition, EntityType, Kind, Query, View};

use super::{Guide, Step};
use crate::grounding::lexicon::{ALL, Class};
use crate::grounding::{Mention, Span, fold, overlap};

const IT: Class = Class("it its he his him she her that", "see selle seda ta tema");
const MAX_CHOICES: usize = 8;

pub(super) type Named = Mention<Vec<View>>;

pub(super) fn can_refer(definition: &Definition, entity: &View) -> bool {
    definition.kind == Kind::Reference
        && definition.formula.is_none()
        && definition.target_type().is_none_or(|name| name == entity.type_name())
}

pub(super) fn is_under(entity: &View, type_name: &str) -> bool {
    entity.values("_parent").iter().any(|parent| parent.entity_type.as_deref() == Some(type_name))
}

/// A query that asks only whether there is such an entity.
pub(super) fn any(query: Query) -> Query {
    let mut query = query.limit(1);
    query.sample = true;
    query
}

impl<'a> Guide<'a, '_> {
    pub(super) fn is_plural(&self, mention: &Mention<&EntityType>) -> bool {
        let last = &self.facts.words[mention.span.end - 1];
        let is_label = mention.what.plurals.iter().any(|label| fold(&label.string) == last.folded);
        is_label || (last.is_plural() && !mention.what.name.ends_with(&last.folded))
    }

    /// Whether a type is named in the plural, or with "all".
    pub(super) fn names_many(&self) -> bool {
        self.facts.has(ALL) && !self.facts.types.is_empty() || self.facts.types.iter().any(|m| self.is_plural(m))
    }

    /// Whether a type or an allowed value only says what the entity beside it is, as in "the book Emma".
    pub(super) fn describes_entity(&self, span: &Span) -> bool {
        let facts = &self.facts;
        let is_beside = |m: &&Named| {
            m.span.start == span.end && facts.words[span.end].break_before.is_none()
                || m.span.end == span.start && facts.before(span.start).is_some()
        };
        let is_what_it_is = |entity: &View| {
            let is_held = |own| {
                let mut choices = facts.choices(own).iter().filter(|choice| choice.span == *span);
                choices
                    .any(|Mention { what: (definition, choice), .. }| entity.string(&definition.name) == Some(choice))
            };
            facts.types_in(span).any(|named| named.name == entity.type_name())
                || facts.type_of(entity).is_some_and(is_held)
        };
        facts.entities.iter().filter(is_beside).any(|mention| mention.what.iter().any(is_what_it_is))
            || facts.types_in(span).next().is_none()
                && self.description().is_some_and(|(words, _)| overlap(&words, span))
    }

    /// An entity that is picked out by others, as in "Ann's overdue drill loan": the words before the type, and the type.
    pub(super) fn description(&self) -> Option<(Span, &Mention<&'a EntityType>)> {
        let facts = &self.facts;
        facts.types.iter().filter(|noun| !self.is_plural(noun)).find_map(|noun| {
            let (mut start, mut has_entity, mut is_owned) = (noun.span.start, false, false);
            let choices = facts.choices(noun.what).iter().map(|m| (&m.span, false));
            let entities =
                facts.entities.iter().filter(|m| m.what[0].type_name() != noun.what.name).map(|m| (&m.span, true));
            let parts: Vec<_> = choices.chain(entities).collect();
            while let Some((span, is_entity)) =
                parts.iter().find(|(span, _)| span.end == start && !span.is_empty() && facts.before(start).is_some())
            {
                (start, has_entity, is_owned) =
                    (span.start, has_entity || *is_entity, is_owned || facts.is_owner(span));
            }
            (has_entity && (is_owned || facts.follows(start, 1, Class("the that", ""))))
                .then_some((start..noun.span.start, noun))
        })
    }

    /// How much of the message would be a property or a value of such an entity.
    fn explains(&self, entity_type: &EntityType) -> usize {
        let facts = &self.facts;
        let parts = facts.spans_of_parts(entity_type).filter(|span| facts.types_in(span).next().is_none());
        let is_value = |mention: &&Named| {
            let limited = entity_type.definitions.iter().filter(|definition| definition.reference_query.is_some());
            mention.what[0].type_name() != entity_type.name && limited.clone().any(|d| can_refer(d, &mention.what[0]))
        };
        2 * parts.count() + facts.entities.iter().filter(is_value).count().min(1)
    }

    /// The entities to act on: those that are named, one that is described by them ("Ann's loan of the drill"), or
    /// the one that was spoken of before.
    pub(super) async fn subjects(&self) -> Step<Vec<Named>> {
        let facts = &self.facts;
        let last = self.requests().find_map(|earlier| earlier.entities.first());
        // What was asked for by its type is what the reply has named.
        let noun = self.requests().next().and_then(|earlier| earlier.types.first());
        let replied = self.earlier.iter().take(1).flat_map(|(_, reply)| &reply.entities);
        let replied: Vec<&Named> =
            replied.filter(|m| noun.is_some_and(|noun| noun.what.name == m.what[0].type_name())).collect();
        let last = if let [only] = replied[..] { Some(only) } else { last };
        let last = || last.map(|last| Mention { span: 0..0, what: last.what.clone() }).into_iter().collect::<Vec<_>>();
        let Some(first) = facts.entities.first() else {
            let is_follow_up = facts.has(IT) || facts.types.is_empty() && !self.has_name(None);
            return Ok(if is_follow_up { last() } else { Vec::new() });
        };
        // "Make Ann its keeper".
        let is_its = |index: usize| {
            index == first.span.end && facts.before(index).is_some() && facts.words[index].folded == "its"
        };
        if facts.find(IT).is_some_and(|index| index < first.span.start || is_its(index)) && !last().is_empty() {
            return Ok(last());
        }
        if let Some((words, noun)) = self.description() {
            let mut found =
                self.related(noun.what, facts.entities.iter().filter(|mention| mention.overlaps(&words))).await?;
            for Mention { what: (definition, choice), .. } in
                facts.choices(noun.what).iter().filter(|m| m.overlaps(&words))
            {
                found.retain(|entity| entity.string(&definition.name) == Some(choice));
            }
            return Ok(Vec::from_iter(
                (!found.is_empty()).then_some(Mention { span: words.start..noun.span.end, what: found }),
            ));
        }
        let own_types = || facts.entities.iter().flat_map(|m| &m.what).filter_map(|entity| facts.type_of(entity));
        let best = own_types().map(|own| self.explains(own)).max().unwrap_or(0);
        for other in facts.data_types().filter(|other| own_types().all(|own| own.id != other.id)) {
            let is_noun = facts.types.iter().any(|m| m.what.id == other.id && m.span.start > 0 && !self.is_plural(m));
            let explained = self.explains(other);
            if is_noun && explained >= best || explained > best + 1 {
                let mut found = self.related(other, facts.entities.iter()).await?;
                if found.is_empty() {
                    let is_value = |m: &&Named| facts.is_weak(m) || facts.follows(m.span.start, 2, Class("to", ""));
                    found = self.related(other, facts.entities.iter().filter(|m| !is_value(m))).await?;
                }
                if !found.is_empty() {
                    return Ok(vec![Mention { span: 0..facts.words.len(), what: found }]);
                }
            }
        }
        let mut fitting: Vec<Named> = facts.entities.clone();
        for mention in &mut fitting {
            mention.what.retain(|entity| facts.type_of(entity).is_none_or(|own| self.explains(own) == best));
        }
        fitting.retain(|mention| !mention.what.is_empty());
        if fitting.iter().any(|mention| !facts.is_weak(mention)) {
            fitting.retain(|mention| !facts.is_weak(mention));
        }
        // "A and B" are both subjects. Any other entity is a value or a place.
        let listed = fitting.windows(2).take_while(|pair| facts.are_listed(&pair[0].span, &pair[1].span)).count();
        fitting.truncate(listed + 1);
        Ok(fitting)
    }

    /// The named entities that are not subjects, and do not serve to pick one out.
    pub(super) fn bystanders(&self, subjects: &[Named]) -> Vec<Named> {
        let is_part_of = |named: &Named, subject: &Named| {
            let links = ["_parent", "_reference"].into_iter().flat_map(|name| subject.what[0].values(name));
            let is_linked = links.filter_map(|value| value.reference).any(|id| named.what.iter().any(|e| e.id() == id));
            // "Ann's loan", and the place that it is taken "from".
            let picks_out = named.overlaps(&subject.span)
                || self.facts.is_owner(&named.span)
                || self.facts.follows(named.span.start, 3, Class("from", ""));
            named.what == subject.what || named.span == subject.span || is_linked && picks_out
        };
        let others =
            self.facts.entities.iter().filter(|named| !subjects.iter().any(|subject| is_part_of(named, subject)));
        others.cloned().collect()
    }

    /// The entities of a type that refer to, or are under, every named one.
    async fn related(&self, entity_type: &'a EntityType, named: impl Iterator<Item = &Named>) -> Step<Vec<View>> {
        let mut query = Query::of_type(&entity_type.name).limit(MAX_CHOICES);
        for mention in named {
            let mentioned = self.facts.properties(entity_type).iter().map(|mention| mention.what);
            let limited = entity_type.definitions.iter().filter(|definition| definition.reference_query.is_some());
            let mut links: Vec<_> =
                limited.chain(mentioned).filter(|definition| can_refer(definition, &mention.what[0])).collect();
            super::values::prefer(&mut links, |definition| definition.mandatory);
            let link = links.first();
            let ids: Vec<String> = mention.what.iter().map(|entity| entity.id().to_string()).collect();
            let key = format!("{}.reference.in", link.map_or("_parent", |definition| &definition.name));
            query = query.filter_any(&key, &ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        }
        Ok(if query.conditions.len() > 1 { self.reader.find(&query).await?.entities } else { Vec::new() })
    }

    /// The one entity that a mention stands for. If it fits several, the person is asked.
    pub(super) fn only(&self, mention: &Named) -> Step<View> {
        if let [entity] = &mention.what[..] {
            return Ok(entity.clone());
        }
        let describe = |entity: &View| match mention.what.iter().filter(|other| other.name() == entity.name()).count() {
            1 => format!("\"{}\"", entity.name()),
            _ => {
                let place = entity.string("_parent").map(|parent| format!(", {parent}")).unwrap_or_default();
                format!("\"{}\" ({}{place}, {})", entity.name(), entity.type_name(), entity.id())
            }
        };
        let choices: Vec<String> = mention.what.iter().take(MAX_CHOICES).map(describe).collect();
        self.say(
            format!("Which do you mean: {}?", choices.join(" or ")),
            format!("Kumba sa mõtled: {}?", choices.join(" või ")),
        )
    }

    pub(super) async fn certain_subjects(&self) -> Step<(Vec<View>, Vec<Named>)> {
        let subjects = self.subjects().await?;
        if subjects.is_empty() {
            return self.not_found();
        }
        Ok((subjects.iter().map(|mention| self.only(mention)).collect::<Step<_>>()?, self.bystanders(&subjects)))
    }

    pub(super) fn not_found<T>(&self) -> Step<T> {
        match self.leftovers(None).iter().find(|phrase| self.facts.is_marked(phrase)) {
            Some(phrase) => self.not_found_at(phrase),
            None => self.say("Which entity do you mean?", "Millist objekti sa mõtled?"),
        }
    }

    pub(super) fn not_found_at<T>(&self, span: &Span) -> Step<T> {
        let name = self.facts.typed(span);
        self.say(
            format!("I found nothing called \"{name}\". Which entity do you mean?"),
            format!("Ma ei leidnud midagi nimega \"{name}\". Millist objekti sa mõtled?"),
        )
    }

    /// The phrases that are no entity, literal or type, and no property or allowed value of the type, or of any.
    pub(super) fn leftovers(&self, entity_type: Option<&EntityType>) -> Vec<Span> {
        let facts = &self.facts;
        let types = facts.data_types().filter(|each| entity_type.is_none_or(|only| only.id == each.id));
        let taken = (facts.entities.iter().map(|m| &m.span))
            .chain(facts.literals.iter().map(|m| &m.span))
            .chain(facts.types.iter().map(|m| &m.span))
            .chain(types.flat_map(|each| facts.spans_of_parts(each)));
        facts.phrases(&taken.cloned().collect::<Vec<_>>(), true)
    }

    /// Whether something is written as a name, and is nothing that the database has.
    pub(super) fn has_name(&self, entity_type: Option<&EntityType>) -> bool {
        self.leftovers(entity_type).iter().any(|phrase| self.facts.is_marked(phrase))
    }

    pub(super) fn spans_of(&self, entity: &View) -> Vec<Span> {
        let mentions = self.facts.entities.iter().filter(|mention| mention.what.contains(entity));
        let described = self.description().filter(|(_, noun)| noun.what.name == entity.type_name());
        mentions
            .map(|mention| mention.span.clone())
            .chain(described.map(|(words, noun)| words.start..noun.span.end))
            .collect()
    }
}
