//! Finding the entities that a message names, by index and under the caller's rights.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use abiline_engine::{Definition, Draft, EntityType, Id, Kind, Query, Result, View};
use futures_util::future::try_join_all;

use super::lexicon::{ARTICLE, NAMING};
use super::words::{Likeness, Span, Word, likeness, name_words};
use super::{Facts, Mention};

/// How many of a long message's words are looked up.
const MAX_LOOKUPS: usize = 24;
const PER_LOOKUP: usize = 12;
const MAX_SCANNED: usize = 10_000;
const MAX_NAME_WORDS: usize = 6;

fn sample(mut query: Query, limit: usize) -> Query {
    (query.sample, query.limit) = (true, limit);
    query
}

fn capitalise(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// Whether people may call an entity by this property's value.
fn holds_codes(definition: &Definition) -> bool {
    let is_code =
        |word: &str| ["code", "sku", "serial", "plate", "isbn", "registration", "no", "ref", "barcode"].contains(&word);
    definition.kind == Kind::Counter || definition.kind == Kind::String && definition.name.split('_').any(is_code)
}

/// How well a name fits: whether the whole of it is there, and how closely it is spelt.
type Quality = (bool, Likeness);

struct Hit {
    span: Span,
    quality: Quality,
    entity: View,
}

impl<'a> Facts<'a> {
    /// Each mention has all the entities that fit it equally well.
    pub(super) async fn find_entities(&self, reader: &Draft) -> Result<Vec<Mention<Vec<View>>>> {
        let mut candidates: BTreeMap<Id, View> = BTreeMap::new();
        let mut queries = self.lookups()?;
        // A code that is not searchable has no index, so it is sought only in a type that is quick to look through.
        for lookups in self.code_lookups()?.chunk_by(|a, b| a.0 == b.0) {
            let mut beyond = sample(Query::of_type(lookups[0].0), 1);
            beyond.skip = MAX_SCANNED;
            if reader.find(&beyond).await?.entities.is_empty() {
                queries.extend(lookups.iter().map(|(_, query)| query.clone()));
            }
        }
        for page in try_join_all(queries.iter().map(|query| reader.find(query))).await? {
            candidates.extend(page.entities.into_iter().map(|entity| (entity.id(), entity)));
        }
        candidates.retain(|_, entity| !EntityType::is_reserved(entity.type_name()));
        let mut hits: Vec<Hit> = candidates.values().flat_map(|entity| self.hits(entity)).collect();
        for (index, word) in self.words.iter().enumerate().take(100) {
            if let Ok(id) = word.folded.parse() {
                let entity = crate::tools::unless_refused(reader.entity(id).await)?;
                hits.extend(entity.map(|entity| Hit {
                    span: index..index + 1,
                    quality: (true, Likeness::Same),
                    entity,
                }));
            }
        }

        hits.sort_by_key(|hit| Reverse((hit.span.len(), hit.quality)));
        let mut mentions: Vec<(Mention<Vec<View>>, Quality)> = Vec::new();
        for Hit { span, quality, entity } in hits {
            match mentions.iter_mut().find(|(other, _)| other.overlaps(&span)) {
                Some((other, best)) if (&other.span, *best) == (&span, quality) && !other.what.contains(&entity) => {
                    other.what.push(entity)
                }
                Some(_) => {}
                None => mentions.push((Mention { span, what: vec![entity] }, quality)),
            }
        }
        let spans: Vec<Span> = mentions.iter().map(|(mention, _)| mention.span.clone()).collect();
        mentions.retain(|(mention, (is_whole, fit))| {
            let is_marked = self.words[mention.span.clone()].iter().any(|word| word.is_capitalised || word.has_digit());
            // In a message that capitalises its names, a lower-case word is not a part of one.
            let start = mention.span.start;
            let is_definite =
                start > 0 && (self.words[start - 1].folded == "the" || self.is_owner(&(start - 1..start)));
            let is_uncased = !self.words.iter().any(|word| word.is_proper);
            let name = mention.what[0].name();
            let is_first_name = *fit == Likeness::Same
                && self.words[start].folded.len() > 4
                && !self.follows(start, 1, ARTICLE)
                && name_words(&name).first() == Some(&self.words[start].folded)
                && name.split(' ').all(|word| word.starts_with(char::is_uppercase));
            // "Room 4" is not "Room 3", and what is "called" something is new.
            let is_numbered =
                self.words.get(mention.span.end).is_some_and(|next| next.has_digit() && next.break_before.is_none())
                    && mention.what.iter().any(|entity| entity.name().ends_with(char::is_numeric));
            (*is_whole
                || (is_marked || is_uncased || is_definite || is_first_name)
                    && !is_numbered
                    && !self.follows(start, 1, NAMING))
                && !self.continues(&mention.span, &spans)
                && (is_marked && mention.span.start > 0 || !self.is_schema_word(&mention.span))
        });
        mentions.sort_by_key(|(mention, _)| mention.span.start);
        Ok(mentions.into_iter().map(|(mention, _)| mention).collect())
    }

    /// Whether it is only a part of a name, in lower case, and so may be an ordinary word.
    pub fn is_weak(&self, mention: &Mention<Vec<View>>) -> bool {
        let name = name_words(&mention.what[0].name());
        let is_marked = |word: &Word| word.is_proper || word.has_digit() || word.quote.is_some();
        let words = &self.words[mention.span.clone()];
        let is_first_name = words.first().is_some_and(|word| word.is_capitalised)
            && mention.what[0].name().split(' ').all(|word| word.starts_with(char::is_uppercase));
        !mention.span.is_empty()
            && words.len() < name.iter().filter(|word| !ARTICLE.has(word)).count()
            && !words.iter().any(is_marked)
            && !is_first_name
    }

    fn sought_words(&self) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(|&index| !self.words[index].is_grammatical).take(MAX_LOOKUPS)
    }

    fn lookups(&self) -> Result<Vec<Query>> {
        let typed = |word: &Word| &self.text[word.bytes.clone()];
        let content: Vec<usize> = self.sought_words().collect();
        let (mut searches, mut names) = (BTreeSet::new(), BTreeSet::new());
        for (place, &index) in content.iter().enumerate() {
            let word: Vec<char> = typed(&self.words[index]).chars().collect();
            searches.extend((word.len() >= 3).then(|| String::from_iter(&word)));
            // One slip, or an ending, leaves at least one half of a word as it is stored.
            if word.len() >= 5 && !self.words[index].has_digit() {
                searches.extend([&word[..word.len().div_ceil(2)], &word[word.len() / 2..]].map(String::from_iter));
            }
            // Two words together find their entity even where each is common.
            searches.extend(
                content
                    .get(place + 1)
                    .map(|&next| format!("{} {}", typed(&self.words[index]), typed(&self.words[next]))),
            );
            // A name need not be searchable, so it is also sought whole, in the usual capitalisations.
            for start in index.saturating_sub(1)..=index {
                for end in index + 1..=self.words.len().min(start + MAX_NAME_WORDS) {
                    let phrase = self.typed(&(start..end));
                    let lower = phrase.to_lowercase();
                    names.extend([
                        phrase.to_owned(),
                        capitalise(&lower),
                        lower.split(' ').map(capitalise).collect::<Vec<_>>().join(" "),
                    ]);
                }
            }
        }
        let mut queries = Vec::new();
        for words in searches {
            queries.push(sample(Query::default().search(&words)?, PER_LOOKUP));
        }
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        if !names.is_empty() {
            queries.push(sample(Query::default().filter_any("name.string.in", &names)?, 50));
        }
        Ok(queries)
    }

    /// The searches for the message's codes, each with the name of the type that it looks through.
    fn code_lookups(&self) -> Result<Vec<(&'a str, Query)>> {
        let is_code = |span: &Span| {
            let text = self.typed(span);
            let is_amount = text.replace(',', ".").parse::<f64>().is_ok();
            text.contains(char::is_numeric) && (text.contains(char::is_uppercase) || span.len() == 1 && !is_amount)
        };
        let spans = self.sought_words().flat_map(|index| [index..index + 1, index..index + 2]);
        let spans = spans.filter(|span| span.end <= self.words.len() && is_code(span));
        let codes: Vec<String> = spans.map(|span| self.typed(&span).to_uppercase()).collect();
        let codes: Vec<&str> = codes.iter().map(String::as_str).collect();
        let all = self.data_types().flat_map(|each| each.definitions.iter().map(move |definition| (each, definition)));
        let lookup = |(each, definition): (&'a EntityType, &Definition)| {
            let query = Query::of_type(&each.name).filter_any(&format!("{}.string.in", definition.name), &codes)?;
            Ok((each.name.as_str(), sample(query, PER_LOOKUP)))
        };
        all.filter(|(_, definition)| holds_codes(definition) && !codes.is_empty()).take(6).map(lookup).collect()
    }

    /// The places where an entity's name, a part of it, or a code of its own stands in the message.
    fn hits(&self, entity: &View) -> Vec<Hit> {
        let entity_type = self.type_of(entity);
        let definitions = || entity_type.into_iter().flat_map(|entity_type| &entity_type.definitions);
        let codes = definitions().filter(|definition| holds_codes(definition)).flat_map(|d| entity.values(&d.name));
        // A name that a formula joins from other entities' names would match wherever they do.
        let is_borrowed = definitions()
            .any(|d| d.name == "name" && d.formula.as_ref().is_some_and(|formula| formula.matches('.').count() >= 2));
        let mut hits = Vec::new();
        let names = entity.values("name").iter().map(|name| (name, is_borrowed)).chain(codes.map(|code| (code, true)));
        for (name, must_be_whole) in names.filter_map(|(value, whole)| Some((value.string.as_deref()?, whole))) {
            let name = name_words(&format!("{name:.200}"));
            let core = usize::from(name.len() > 1 && ARTICLE.has(&name[0]));
            for (start, from) in (0..self.words.len()).flat_map(|start| (0..name.len()).map(move |from| (start, from)))
            {
                let pairs = self.words[start..].iter().zip(&name[from..]);
                let run: Vec<Likeness> =
                    pairs.map_while(|(word, known)| likeness(word, known, self.language)).collect();
                let (mut span, Some(&least)) = (start..start + run.len(), run.iter().min()) else { continue };
                let is_whole = from <= core && from + run.len() == name.len();
                while !is_whole && !span.is_empty() && self.words[span.end - 1].is_grammatical {
                    span.end -= 1;
                }
                let words = &self.words[span.clone()];
                let follows_type =
                    || self.types_in(&(start.saturating_sub(2)..start)).any(|named| named.name == entity.type_name());
                let is_telling = match words {
                    [] => false,
                    [word] if word.folded.parse::<f64>().is_ok() => {
                        follows_type() || (is_whole && word.quote.is_some())
                    }
                    [word]
                        if word.is_grammatical || !word.is_capitalised && least < Likeness::Inflected && !is_whole =>
                    {
                        false
                    }
                    [word] => is_whole || (word.folded.len() >= 3 && !self.is_schema_word(&span)),
                    _ => is_whole || !words[0].is_grammatical,
                };
                if is_telling && (is_whole || !must_be_whole) {
                    hits.push(Hit { span, quality: (is_whole, least), entity: entity.clone() });
                }
            }
        }
        hits
    }

    /// Whether the words are only the start or end of a longer name, which is then a new one.
    fn continues(&self, span: &Span, mentions: &[Span]) -> bool {
        let joins = |inner: usize, outer: usize| {
            let (Some(inside), Some(outside)) = (self.words.get(inner), self.words.get(outer)) else { return false };
            let is_unbroken = self.words[inner.max(outer)].break_before.is_none();
            let is_spoken_for =
                mentions.iter().any(|other| other.contains(&outer)) || self.is_schema_word(&(outer..outer + 1));
            let is_possessive = self.text[self.words[inner.min(outer)].bytes.end..].starts_with(['\'', '’']);
            let is_same_name = outside.is_proper
                && inside.is_capitalised
                && outside.quote == inside.quote
                && abiline_engine::host::month(&outside.folded).is_none();
            (inside.quote.is_some() && inside.quote == outside.quote)
                || (is_same_name && is_unbroken && !is_spoken_for && !is_possessive)
        };
        joins(span.end - 1, span.end) || span.start.checked_sub(1).is_some_and(|before| joins(span.start, before))
    }
}
