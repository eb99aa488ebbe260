//! Answering a question. The figures come from the database, and the sentences from here.

use abiline_engine::host::{Language, is_protected, number_text};
use abiline_engine::{Definition, EntityType, Filter, Kind, Query, View};
use serde::Deserialize;

use super::conditions::filter;
use super::subject::{can_refer, target_type};
use super::values::called;
use super::{Guide, Step, Stop};
use crate::grounding::lexicon::{AVERAGE, COUNT, GREATEST, LEAST, PROPERTY_NOUN, SUM, TYPE_NOUN};

const LISTED: usize = 20;
const PAGE: usize = 5_000;
/// A total over more entities than this is refused, because one over a part of them would be wrong.
const MAX_SUMMED: usize = 50_000;

fn values_text(entity: &View, property: &str) -> String {
    entity.values(property).iter().map(|value| format!("{:.300}", value.to_string())).collect::<Vec<_>>().join(", ")
}

impl<'a> Guide<'a, '_> {
    pub(super) async fn answer(&mut self) -> Step<String> {
        let facts = &self.facts;
        let named_type = facts.types.first().map(|mention| mention.what);
        if facts.entities.is_empty() && (facts.has(PROPERTY_NOUN) || facts.has(TYPE_NOUN) && named_type.is_none()) {
            return Ok(self.describe_types(named_type));
        }
        let is_of = |entity_type: &EntityType| {
            facts.entities.iter().any(|mention| mention.what[0].type_name() == entity_type.name)
        };
        let subjects = self.subjects().await?;
        let own_property = subjects
            .first()
            .and_then(|m| facts.type_of(&m.what[0]))
            .is_some_and(|t| !facts.properties(t).is_empty() && is_of(t));
        let other_type =
            facts.types.iter().map(|mention| mention.what).find(|named| !is_of(named)).filter(|_| !own_property);
        let by_property = || {
            facts
                .data_types()
                .filter(|t| !facts.properties(t).is_empty() || !facts.choices(t).is_empty())
                .max_by_key(|t| facts.properties(t).len())
        };
        let earlier_type = || self.earlier.iter().find_map(|earlier| earlier.types.first()).map(|mention| mention.what);
        match (other_type, subjects.is_empty()) {
            (Some(entity_type), _) => self.search(entity_type).await,
            (None, false) => {
                let entities = subjects.iter().flat_map(|mention| &mention.what).take(LISTED);
                Ok(entities.map(|entity| self.describe(entity)).collect::<Vec<_>>().join("\n"))
            }
            (None, true) => match by_property().or_else(earlier_type) {
                Some(entity_type) => self.search(entity_type).await,
                None if self.leftovers(None).iter().any(|phrase| facts.is_marked(phrase)) => self.not_found(),
                None => Err(Stop::Lost),
            },
        }
    }

    fn describe_types(&self, entity_type: Option<&EntityType>) -> String {
        let language = self.facts.language;
        let Some(entity_type) = entity_type else {
            let names: Vec<&str> = self.facts.data_types().map(|entity_type| entity_type.name.as_str()).collect();
            return format!("{}: {}.", language.pick("The entity types are", "Objektitüübid on"), names.join(", "));
        };
        let line = |definition: &Definition| {
            let mut notes = vec![definition.kind.to_string()];
            notes.extend(target_type(definition).map(|target| format!("→ {target}")));
            notes.extend(definition.mandatory.then(|| language.pick("mandatory", "kohustuslik").to_owned()));
            notes.extend((!definition.set.is_empty()).then(|| definition.set.join(" / ")));
            notes.extend(definition.formula.as_ref().map(|formula| format!("= {formula}")));
            format!("\n- {} ({})", definition.name, notes.join(", "))
        };
        let heading = language.pick(
            format!("The properties of {}:", entity_type.name),
            format!("Objektitüübi {} parameetrid:", entity_type.name),
        );
        heading + &entity_type.definitions.iter().map(line).collect::<String>()
    }

    /// The properties that were asked about, or all if none was.
    fn describe(&self, entity: &View) -> String {
        let language = self.facts.language;
        let entity_type = self.facts.type_of(entity);
        let mut asked: Vec<&Definition> = Vec::new();
        if let Some(entity_type) = entity_type {
            asked.extend(
                self.facts
                    .properties(entity_type)
                    .iter()
                    .map(|m| m.what)
                    .chain(self.facts.choices(entity_type).iter().map(|m| m.what.0)),
            );
        }
        let mut names: Vec<&str> = asked.iter().map(|definition| definition.name.as_str()).collect();
        names.dedup();
        if names.is_empty() {
            names.extend(
                entity.properties().map(|(name, _)| name).filter(|name| !is_protected(name) && *name != "name"),
            );
        }
        let part = |name: &&str| {
            let label = entity_type
                .and_then(|t| t.definition(name))
                .map_or_else(|| (*name).to_owned(), |definition| called(definition, language));
            let values = Some(values_text(entity, name)).filter(|text| !text.is_empty());
            format!("{label}: {}", values.unwrap_or_else(|| language.pick("no value", "väärtus puudub").to_owned()))
        };
        let place = entity
            .string("_parent")
            .filter(|_| asked.is_empty())
            .map(|parent| format!(", {parent}"))
            .unwrap_or_default();
        format!(
            "{} ({}{place}). {}",
            entity.name(),
            entity.type_name(),
            names.iter().map(part).collect::<Vec<_>>().join("; ")
        )
        .trim_end()
        .to_owned()
    }

    /// A type whose entities tie the named entity to those of `wanted`, as loans tie a person to books.
    fn bridge(&self, wanted: &'a EntityType) -> Option<(&'a EntityType, &'a Definition)> {
        let entity = &self.facts.entities.first()?.what[0];
        let refers = |entity_type: &EntityType| {
            entity_type.definitions.iter().any(|d| d.reference_query.is_some() && can_refer(d, entity))
        };
        self.facts.data_types().filter(|bridge| !refers(wanted) && refers(bridge)).find_map(|bridge| {
            Some((
                bridge,
                bridge.definitions.iter().find(|definition| target_type(definition).as_ref() == Some(&wanted.name))?,
            ))
        })
    }

    async fn search(&mut self, wanted: &'a EntityType) -> Step<String> {
        let language = self.facts.language;
        let (entity_type, through) =
            self.bridge(wanted).map_or((wanted, None), |(bridge, through)| (bridge, Some(through)));
        let conditions = self.conditions(entity_type).await?;
        let filter = Filter::deserialize(filter(&conditions)).map_err(|_| Stop::Lost)?;
        let query = filter.narrow(Query::of_type(&entity_type.name))?;
        let mut scope = filter.to_string().replace("_parent =", language.pick("under", "ülemobjekt"));
        for entity in self.facts.entities.iter().flat_map(|mention| &mention.what) {
            scope = scope.replace(&entity.id().to_string(), &entity.name());
        }
        let plural = entity_type
            .plurals
            .iter()
            .find(|label| label.language.as_deref().is_none_or(|code| code == language.code()));
        let plural = plural.map_or(&entity_type.name, |label| &label.string);
        let scope = if scope.is_empty() { plural.clone() } else { format!("{plural} ({scope})") };

        let mut shown: Vec<&Definition> =
            self.facts.properties(entity_type).into_iter().map(|mention| mention.what).collect();
        shown.retain(|definition| definition.name != "name");
        let asked: Vec<&Definition> = shown
            .iter()
            .copied()
            .filter(|d| conditions.iter().all(|condition| condition.property() != d.name))
            .collect();
        if let Some(sentence) = self.measure(entity_type, &asked, &query, &scope).await? {
            return Ok(sentence);
        }
        let page = self.reader.find(&query.limit(if self.facts.has(COUNT) { 0 } else { LISTED })).await?;
        shown.extend(through);
        shown.dedup_by_key(|definition| &definition.name);
        let line = |entity: &View| {
            let values = shown.iter().map(|definition| {
                format!("; {}: {}", called(definition, language), values_text(entity, &definition.name))
            });
            format!("\n- {}{}", entity.name(), values.collect::<String>())
        };
        let more = if (1..page.count).contains(&page.entities.len()) { "\n- …" } else { "" };
        Ok(format!("{scope}: {}.{}{more}", page.count, page.entities.iter().map(line).collect::<String>()))
    }

    /// A total, an average or an extreme, if the question asks for one.
    async fn measure(
        &mut self,
        entity_type: &'a EntityType,
        asked: &[&'a Definition],
        query: &Query,
        scope: &str,
    ) -> Step<Option<String>> {
        let (facts, language) = (self.facts.clone(), self.facts.language);
        let ordered = |definition: &&Definition| matches!(definition.kind, Kind::Number | Kind::Date | Kind::Datetime);
        let mut options: Vec<&Definition> = asked.iter().copied().filter(ordered).collect();
        if options.is_empty() {
            options.extend(entity_type.definitions.iter().filter(ordered));
        }
        let is_superlative =
            self.leftovers(Some(entity_type)).iter().flat_map(|span| &facts.words[span.clone()]).any(|word| {
                !word.is_proper
                    && (word.folded.len() > 5 && word.folded.ends_with("est") && language == Language::English
                        || word.folded == "koige")
            });
        let is_bare = |word: &str| {
            facts.words.windows(2).all(|pair| (pair[0].folded.as_str(), pair[1].folded.as_str()) != ("at", word))
        };
        let (greatest, least) = (facts.has(GREATEST) && is_bare("most"), facts.has(LEAST) && is_bare("least"));
        if !options.is_empty() && (greatest || least || is_superlative) {
            let directions = [("highest", "-"), ("lowest", "")]
                .into_iter()
                .filter(|(_, sign)| greatest == least || sign.is_empty() == least);
            let options: Vec<_> = directions
                .flat_map(|direction| options.iter().map(move |&definition| (direction, definition)))
                .collect();
            let question =
                format!("\"{:.200}\" asks for the {} with the what?", facts.text, entity_type.name.replace('_', " "));
            let ((_, sign), definition) = self
                .dialogue
                .choose(&question, &options, |((word, _), d)| format!("{word} {}", called(d, Language::English)))
                .await?;
            let key = format!("{}.{}", definition.name, definition.kind);
            let top = self
                .reader
                .find(
                    &query
                        .clone()
                        .filter(&format!("{key}.exists"), "true")?
                        .sort_by(&format!("{sign}{key}"))?
                        .limit(LISTED),
                )
                .await?
                .entities;
            let Some(value) = top.first().map(|entity| values_text(entity, &definition.name)) else { return Ok(None) };
            let names: Vec<String> =
                top.iter().filter(|entity| values_text(entity, &definition.name) == value).map(View::name).collect();
            let word =
                if sign.is_empty() { language.pick("lowest", "väikseim") } else { language.pick("highest", "suurim") };
            return Ok(Some(format!(
                "{scope}, {word} {}: {} ({value}).",
                called(definition, language),
                names.join(", ")
            )));
        }
        options.retain(|definition| definition.kind == Kind::Number);
        let is_average = facts.has(AVERAGE);
        if options.is_empty() || !(is_average || facts.has(SUM) && !(facts.has(COUNT) && asked.is_empty())) {
            return Ok(None);
        }
        let question = format!("In \"{:.200}\", which field is added up?", facts.text);
        let definition =
            self.dialogue.choose(&question, &options, |definition| called(definition, Language::English)).await?;
        let (mut numbers, mut query) = (Vec::new(), query.clone().limit(PAGE));
        loop {
            let page = self.reader.find(&query).await?;
            if page.count > MAX_SUMMED {
                return self.say(
                    "That is too many entities to add up. Please narrow the question.",
                    "Liitmiseks on liiga palju objekte. Palun kitsenda küsimust.",
                );
            }
            numbers.extend(
                page.entities
                    .iter()
                    .flat_map(|entity| entity.values(&definition.name))
                    .filter_map(|value| value.number),
            );
            query.skip += PAGE;
            if query.skip >= page.count {
                break;
            }
        }
        let figure = numbers.iter().sum::<f64>() / if is_average { numbers.len().max(1) as f64 } else { 1.0 };
        let word = if is_average { language.pick("average", "keskmine") } else { language.pick("sum of", "kokku") };
        Ok(Some(format!(
            "{scope}, {word} {}: {}.",
            called(definition, language),
            number_text((figure * 1e4).round() / 1e4)
        )))
    }
}
