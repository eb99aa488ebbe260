//! Which entities a request is about.

use abiline_engine::{Definition, EntityType, Kind, Query, View};

use super::{Guide, Step};
use crate::grounding::lexicon::Class;
use crate::grounding::{Mention, Span, singular};

const ALL: Class = Class("all every each", "koik koigi iga");
const MAX_CHOICES: usize = 8;

pub(super) type Named = Mention<Vec<View>>;

/// The type that a reference is limited to, if it is.
pub(super) fn target_type(definition: &Definition) -> Option<String> {
    Query::parse(definition.reference_query.as_deref()?).ok()?.type_name().map(str::to_owned)
}

pub(super) fn can_refer(definition: &Definition, entity: &View) -> bool {
    definition.kind == Kind::Reference
        && definition.formula.is_none()
        && target_type(definition).is_none_or(|name| name == entity.type_name())
}

impl<'a> Guide<'a, '_> {
    /// Whether a type is named in the plural, or with "all".
    pub(super) fn names_many(&self) -> bool {
        let is_plural = |span: &Span, entity_type: &EntityType| {
            let last = &self.facts.words[span.end - 1].folded;
            let is_label = entity_type.plurals.iter().any(|label| crate::grounding::fold(&label.string) == *last);
            is_label || (singular(last) != *last && !entity_type.name.ends_with(last.as_str()) && span.start > 0)
        };
        self.facts.has(ALL) && !self.facts.types.is_empty()
            || self.facts.types.iter().any(|mention| is_plural(&mention.span, mention.what))
    }

    /// The entities to act on: those that are named, one that is described by them ("Ann's loan of the drill"), or
    /// the one that was spoken of before.
    pub(super) async fn subjects(&self) -> Step<Vec<Named>> {
        let facts = &self.facts;
        if facts.entities.is_empty() {
            let names_another =
                self.leftovers(None).iter().any(|phrase| facts.is_marked(phrase) && !self.refers_back());
            let last = self.earlier.iter().find_map(|earlier| earlier.entities.first());
            let is_follow_up = !names_another && (facts.types.is_empty() || self.refers_back());
            return Ok(last
                .filter(|_| is_follow_up)
                .map(|last| Mention { span: 0..0, what: last.what.clone() })
                .into_iter()
                .collect());
        }
        let named_types: Vec<&EntityType> =
            facts.entities.iter().flat_map(|m| &m.what).filter_map(|entity| facts.type_of(entity)).collect();
        let explains = |entity_type: &&'a EntityType| {
            let own = facts
                .properties(entity_type)
                .into_iter()
                .filter(|property| !facts.types.iter().any(|m| m.overlaps(&property.span)));
            own.count() + facts.choices(entity_type).len()
        };
        let best = named_types.iter().map(explains).max().unwrap_or(0);
        for other in facts.data_types().filter(|other| named_types.iter().all(|named| named.id != other.id)) {
            let is_noun = facts.types.iter().any(|mention| mention.what.id == other.id && mention.span.start > 0);
            if (is_noun && explains(&other) >= best && !self.names_many()) || explains(&other) > best {
                let found = self.related(other).await?;
                if !found.is_empty() {
                    return Ok(vec![Mention { span: 0..facts.words.len(), what: found }]);
                }
            }
        }
        let mut fitting: Vec<Named> = facts.entities.clone();
        for mention in &mut fitting {
            mention
                .what
                .retain(|entity| facts.type_of(entity).is_none_or(|entity_type| explains(&entity_type) == best));
        }
        fitting.retain(|mention| !mention.what.is_empty());
        if let Some(last) =
            self.earlier.iter().find_map(|earlier| earlier.entities.first()).filter(|_| self.refers_back())
            && facts.words[..facts.entities[0].span.start].iter().any(|word| word.is(Self::IT))
        {
            return Ok(vec![Mention { span: 0..0, what: last.what.clone() }]);
        }
        // "A and B" are both subjects. Any other entity is a value or a place.
        let listed = fitting.windows(2).take_while(|pair| facts.are_listed(&pair[0].span, &pair[1].span)).count();
        fitting.truncate(listed + 1);
        Ok(fitting)
    }

    const IT: Class = Class("it its he his him she her", "see selle seda ta tema");

    fn refers_back(&self) -> bool {
        self.facts.has(Self::IT)
    }

    /// The named entities that are not subjects, and do not serve to pick one out.
    pub(super) fn bystanders(&self, subjects: &[Named]) -> Vec<Named> {
        let describes = |named: &Named, subject: &Named| {
            let is_link = |entity: &View| {
                subject.what[0].properties().any(|(name, values)| {
                    matches!(name, "_parent" | "_reference")
                        && values.iter().any(|value| value.reference == Some(entity.id()))
                })
            };
            named.what == subject.what || (named.overlaps(&subject.span) && named.what.iter().any(is_link))
        };
        self.facts
            .entities
            .iter()
            .filter(|named| !subjects.iter().any(|subject| describes(named, subject)))
            .cloned()
            .collect()
    }

    /// The entities of a type that refer to, or are under, every named one.
    async fn related(&self, entity_type: &'a EntityType) -> Step<Vec<View>> {
        let mut query = Query::of_type(&entity_type.name).limit(MAX_CHOICES);
        for mention in &self.facts.entities {
            query = query.filter_any(
                &format!("{}.reference.in", self.link(entity_type, &mention.what[0])),
                &ids(&mention.what).iter().map(String::as_str).collect::<Vec<_>>(),
            )?;
        }
        Ok(self.reader.find(&query).await?.entities)
    }

    /// The property by which entities of a type are tied to `entity`.
    pub(super) fn link(&self, entity_type: &'a EntityType, entity: &View) -> &'a str {
        let mentioned = self.facts.properties(entity_type).into_iter().map(|mention| mention.what);
        let limited = entity_type.definitions.iter().filter(|definition| definition.reference_query.is_some());
        mentioned
            .chain(limited)
            .find(|definition| can_refer(definition, entity))
            .map_or("_parent", |definition| &definition.name)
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
        match self
            .leftovers(None)
            .iter()
            .find(|phrase| self.facts.is_marked(phrase))
            .map(|phrase| self.facts.typed(phrase))
        {
            Some(name) => self.say(
                format!("I found nothing called \"{name}\". Which entity do you mean?"),
                format!("Ma ei leidnud midagi nimega \"{name}\". Millist objekti sa mõtled?"),
            ),
            None => self.say("Which entity do you mean?", "Millist objekti sa mõtled?"),
        }
    }

    /// The phrases that are no entity, literal or type, and no property or allowed value of the type, or of any.
    pub(super) fn leftovers(&self, entity_type: Option<&'a EntityType>) -> Vec<Span> {
        let facts = &self.facts;
        let mut taken: Vec<Span> = facts
            .entities
            .iter()
            .map(|m| m.span.clone())
            .chain(facts.literals.iter().map(|m| m.span.clone()))
            .collect();
        taken.extend(facts.types.iter().map(|mention| mention.span.clone()));
        for each in facts.data_types().filter(|each| entity_type.is_none_or(|only| only.id == each.id)) {
            taken.extend(
                facts
                    .properties(each)
                    .into_iter()
                    .map(|m| m.span)
                    .chain(facts.choices(each).into_iter().map(|m| m.span)),
            );
        }
        facts.phrases(&taken, true)
    }
}

fn ids(entities: &[View]) -> Vec<String> {
    entities.iter().map(|entity| entity.id().to_string()).collect()
}
