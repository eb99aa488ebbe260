//! Which words are a new entity's name, and which are its other texts.

use super::texts::name_parts;
use super::values::{Given, is_text, prefer};
use super::{Guide, Step};
use crate::grounding::lexicon::{AND, ARTICLE, Class, NAMING, PREPOSITION, PRONOUN};
use crate::grounding::{Span, fold};
use abiline_engine::{Definition, EntityType, Kind};

impl<'a> Guide<'a, '_> {
    /// Where something other than free text stands.
    pub(super) fn taken(&self, entity_type: &'a EntityType, given: &[Given<'a>]) -> Vec<Span> {
        let facts = &self.facts;
        let mut taken: Vec<Span> = (given.iter().map(|value| &value.span))
            .chain(facts.entities.iter().map(|mention| &mention.span))
            .chain(facts.spans_of_parts(entity_type))
            .chain(facts.types.iter().map(|mention| &mention.span))
            .cloned()
            .collect();
        // A small number that directly follows a capitalised word, as in "Room 12", is a part of the name.
        let is_in_name = |span: &Span| {
            let opens_address = facts.follows(span.start, 1, Class("at", ""))
                && facts.words.get(span.end).is_some_and(|word| word.is_proper && word.break_before.is_none());
            (opens_address || facts.before(span.start).is_some_and(|word| word.is_proper))
                && facts.typed(span).parse::<u8>().is_ok()
                && !taken
                    .iter()
                    .any(|other| other.start == span.end && facts.before(span.end).is_some() || other.end == span.start)
        };
        let literals: Vec<Span> =
            facts.literals.iter().map(|m| m.span.clone()).filter(|span| !is_in_name(span)).collect();
        taken.extend(literals);
        taken
    }

    /// Finds the name of each new entity.
    pub(super) async fn place_names(
        &mut self,
        entity_type: &'a EntityType,
        given: &mut Vec<Given<'a>>,
    ) -> Step<Vec<Span>> {
        let (facts, parts) = (self.facts.clone(), name_parts(entity_type));
        if let Some(place) = given.iter().position(|value| parts.iter().any(|part| part.name == value.definition.name))
        {
            return Ok(vec![given[place].span.clone()]);
        }
        if let Some(name) = self.numbered_name(entity_type).await? {
            given.extend(self.as_name(entity_type, &name));
            return Ok(vec![name]);
        }
        let is_many = facts.types.iter().any(|mention| mention.what.id == entity_type.id && self.is_plural(mention))
            || facts.choices(entity_type).iter().any(|m| fold(facts.typed(&m.span)) == fold(m.what.1) + "s");
        let taken = self.taken(entity_type, given);
        let phrases = facts.phrases(&taken, is_many);
        let mut likely: Vec<&Span> =
            phrases.iter().filter(|p| facts.is_marked(p) || !facts.words[p.start].starts_sentence).collect();
        let is_announced = |span: &Span| {
            let lead = usize::from(facts.follows(span.start, 1, PRONOUN) || facts.follows(span.start, 1, ARTICLE));
            facts.follows(span.start - lead, 1, NAMING)
        };
        prefer(&mut likely, |span| is_announced(span));
        prefer(&mut likely, |span| facts.words[span.start].quote.is_some());
        prefer(&mut likely, |span| facts.is_marked(span));
        prefer(&mut likely, |span| !facts.follows(span.start, 1, Class("in from by at for", "")));
        let Some(&first) = likely.first().filter(|_| !parts.is_empty()) else { return Ok(Vec::new()) };
        let mut names = vec![first.clone()];
        for phrase in phrases.iter().filter(|phrase| is_many && phrase.start > first.start) {
            let is_next =
                facts.follows(phrase.start, 2, AND) || names.last().is_some_and(|last| facts.are_listed(last, phrase));
            names.extend((is_next && facts.is_marked(phrase) == facts.is_marked(first)).then(|| phrase.clone()));
        }
        for name in &mut names {
            *name = self.whole_name(entity_type, name.clone(), &taken).await?;
            given.extend(self.as_name(entity_type, name));
        }
        Ok(names)
    }

    /// "Order 312", where the type's entities are named like that.
    async fn numbered_name(&self, entity_type: &EntityType) -> Step<Option<Span>> {
        let facts = &self.facts;
        let is_numbered =
            |span: &Span| facts.words.get(span.end).is_some_and(|next| next.has_digit() && next.break_before.is_none());
        let Some(noun) = facts.types.iter().find(|m| m.what.id == entity_type.id && is_numbered(&m.span)) else {
            return Ok(None);
        };
        let lead = fold(facts.typed(&noun.span)) + " ";
        let is_usual = self.sample(entity_type).await?.iter().any(|entity| fold(&entity.name()).starts_with(&lead));
        Ok(is_usual.then_some(noun.span.start..noun.span.end + 1))
    }

    /// A name may go on in lower case, as "Call the printer" does, and may start with an article.
    pub(super) async fn whole_name(&mut self, entity_type: &EntityType, name: Span, taken: &[Span]) -> Step<Span> {
        let facts = &self.facts;
        let goes_on = |index: &usize| {
            let word = &facts.words[*index];
            word.break_before.is_none()
                && word.quote.is_none()
                && !taken.iter().any(|span| span.contains(index))
                && (!word.is_grammatical || word.is(ARTICLE))
        };
        let is_single = name.len() == 1 && facts.words[name.start].is_proper && name_parts(entity_type).len() == 1;
        let mut end = name.end + (name.end..facts.words.len()).take_while(goes_on).count();
        while end > name.end && facts.words[end - 1].is_grammatical {
            end -= 1;
        }
        if !is_single || end == name.end || facts.words[name.start].quote.is_some() {
            return Ok(name);
        }
        if facts.words.get(end).is_none_or(|next| next.break_before.is_some()) {
            return Ok(name.start..end);
        }
        let statement =
            |span: &Span| format!("INSERT INTO {} (name) VALUES ('{}')", entity_type.name, facts.typed(span));
        self.dialogue.choose(&facts.for_model(), &[name.start..end, name], statement).await
    }

    /// Gives the phrases that are left to the text properties.
    pub(super) async fn place_phrases(
        &mut self,
        entity_type: &'a EntityType,
        names: &[Span],
        given: &mut Vec<Given<'a>>,
    ) -> Step<()> {
        let (facts, parts) = (self.facts.clone(), name_parts(entity_type));
        let is_part = |definition: &Definition| parts.iter().any(|part| part.name == definition.name);
        let is_cased = names.iter().any(|name| facts.words[name.start].is_capitalised || facts.is_marked(name));
        let mut previous: Option<(Span, &Definition)> = None;
        let mut phrases: Vec<Span> = Vec::new();
        for phrase in facts.phrases(&self.taken(entity_type, given), true) {
            // What stands between two commas or in brackets is one value, as "Sorbus aucuparia" is.
            let is_closed = facts.before(phrase.end).is_none() || phrase.end == facts.words.len();
            let goes_on = |last: &&mut Span| {
                last.end == phrase.start && facts.before(last.start).is_none() && facts.before(phrase.start).is_some()
            };
            match phrases.last_mut().filter(goes_on).filter(|last| is_closed && facts.words[last.start].is_proper) {
                Some(last) => last.end = phrase.end,
                None => phrases.push(phrase),
            }
        }
        let mut passed: Option<Span> = None;
        for span in phrases {
            let span = self.known_part(entity_type, span).await?;
            let before = passed.replace(span.clone()).filter(|last| facts.are_listed(last, &span));
            let (text, is_marked) = (facts.text_of(&span), facts.is_marked(&span));
            let known = self.known_as(entity_type, &span).await?.filter(|(d, _)| !is_part(d) && d.is_writable());
            let listed = previous.clone().filter(|(last, d)| d.list && facts.are_listed(last, &span));
            let is_free =
                |d: &&Definition| d.list || names.len() > 1 || given.iter().all(|v| v.definition.name != d.name);
            let is_for_contacts = |d: &&Definition| ["mail", "phone"].iter().any(|word| d.name.contains(word));
            let open = entity_type.definitions.iter().filter(|d| d.is_writable() && is_text(d) && !is_part(d));
            let mut options: Vec<(&Definition, ())> =
                open.filter(is_free).filter(|d| !is_for_contacts(d)).map(|d| (d, ())).collect();
            prefer(&mut options, |(definition, ())| definition.kind == Kind::String || span.len() > 3);
            // A word in lower case beside a number is its unit or its verb.
            let is_unit = facts.literals.iter().any(|m| {
                m.span.end == span.start
                    || m.span.start == span.end && is_cased
                    || m.span.end + 1 == span.start
                        && facts.before(m.span.end).is_some()
                        && facts.before(span.start).is_some()
            });
            let may_be_value = is_marked
                || !is_unit
                    && (self.stands_alone(&span) && !names.is_empty() && span.start > names[0].start
                        || !is_cased && facts.follows(span.start, 1, Class("by in from", "")));
            let role = facts.properties(entity_type).iter().find(|m| {
                m.what.kind == Kind::Reference && (span.start.saturating_sub(1)..=span.start).contains(&m.span.end)
            });
            let (definition, value) = match (known.filter(|(d, _)| is_free(d)), listed) {
                _ if is_marked && role.is_some() => return self.not_found_at(&span),
                (Some((definition, stored)), _) => (definition, stored),
                (_, Some((_, definition))) => (definition, text),
                _ if !may_be_value => continue,
                _ if options.is_empty() && is_marked => return self.not_found_at(&span),
                _ if options.is_empty() => continue,
                _ => (self.which_property(entity_type, &span, &options).await?.0, text),
            };
            // In "allergic to codeine and latex", the known item shows what the one before it is.
            if let Some(last) = before.filter(|_| definition.list && facts.follows(span.start, 1, AND)) {
                let has_verb =
                    last.len() > 1 && !facts.follows(last.start, 1, PREPOSITION) && facts.before(last.start).is_some();
                let item = last.start + usize::from(has_verb)..last.end;
                given.push(Given { value: facts.text_of(&item).into(), span: item, definition });
            }
            (previous, passed) = (Some((span.clone(), definition)), None);
            given.push(Given { span, definition, value: value.into() });
        }
        Ok(())
    }
}
