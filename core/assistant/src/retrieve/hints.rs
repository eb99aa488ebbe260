//! The stored values, labels and terms that a message's words resemble. The model is told of them, and decides.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use abiline_engine::Result;
use abiline_engine::host::Host;
use abiline_query::{Entry, Example, literal};

use super::schema::{Column, Place, Role, Schema};
use super::text::{fold, inert, quotations, typed_words, words};

const MAX_PHRASE_WORDS: usize = 10;
/// How many letters an ending may add to a word.
const MAX_ENDING: usize = 3;
const MAX_NOTES: usize = 8;
const MAX_SEARCHES: usize = 8;

/// A column, its value that the message has, and whether that is written as a name.
type Match<'s> = (Place, &'s str, bool);

#[derive(Debug, Default)]
pub(crate) struct Hints {
    /// Sentences for the model.
    pub notes: Vec<String>,
    /// Texts that are in quotes, or are stored and written as names. A statement that lacks one has missed something.
    pub names: Vec<String>,
    /// The terms and metrics that it names.
    pub vocabulary: Vec<Place>,
}

/// Every run of a message's words, folded, also without an ending.
struct Phrases<'t> {
    typed: Vec<&'t str>,
    /// With whether the run is there as it is.
    spans: HashMap<String, (Range<usize>, bool)>,
}

impl<'t> Phrases<'t> {
    fn of(text: &'t str) -> Self {
        let mut own = Self { typed: typed_words(text).collect(), spans: HashMap::new() };
        let folded = words(text);
        for span in own.runs() {
            let mut phrase = folded[span.clone()].join(" ");
            own.spans.insert(phrase.clone(), (span.clone(), true));
            for _ in 0..folded[span.end - 1].chars().count().saturating_sub(4).min(MAX_ENDING) {
                phrase.pop();
                own.spans.entry(phrase.clone()).or_insert((span.clone(), false));
            }
        }
        own
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.typed.len();
        (0..count).flat_map(move |start| (start..count.min(start + MAX_PHRASE_WORDS)).map(move |last| start..last + 1))
    }

    fn find(&self, text: &str) -> Option<&(Range<usize>, bool)> {
        self.spans.get(&words(text).join(" "))
    }

    /// Whether it has a capital that the start of the message does not explain.
    fn is_marked(&self, span: &Range<usize>) -> bool {
        span.clone().any(|at| self.typed[at].chars().skip(usize::from(at == 0)).any(char::is_uppercase))
    }
}

impl Hints {
    /// `earlier` may name what the message only points back to.
    pub async fn find(reader: &Host, schema: &mut Schema, message: &str, earlier: &str) -> Result<Self> {
        let text = format!("{message} {earlier}");
        let (phrases, own_words) = (Phrases::of(&text), typed_words(message).count());
        let (names, searches) = lookups(&phrases);
        schema.look_up_names(reader, &names, &searches).await?;

        let mut hints = Self { names: quotations(message).map(str::to_owned).collect(), ..Self::default() };
        let taken = hints.add_labels(schema, &phrases, own_words);
        let quoted: Vec<Vec<String>> = quotations(&text).map(words).collect();
        let mut found: BTreeMap<(usize, usize), Vec<Match<'_>>> = BTreeMap::new();
        let holds_text = |column: &Column| column.is_text() && !matches!(column.role, Role::Reference(_));
        for place in schema.places().filter(|&place| holds_text(schema.column(place))) {
            let column = schema.column(place);
            for text in column.allowed.iter().chain(column.values.iter().map(|value| &value.text)) {
                let Some((span, is_exact)) = phrases.find(text) else { continue };
                let is_quoted = quoted.contains(&words(text));
                let is_free = !taken.iter().any(|other| other.start <= span.start && span.end <= other.end);
                let is_name = is_quoted || is_free && phrases.is_marked(span) && text.trim().len() > 1;
                // An ordinary word counts only as a category's value. Titles and codes often are such words.
                let is_word = column.is_category() && text.len() > 2 && text.contains(char::is_lowercase);
                if is_name || is_free && (span.len() > 1 || is_word) && text.contains(char::is_alphabetic) {
                    found.entry((span.start, span.end)).or_default().push((place, text, is_name && *is_exact));
                }
            }
        }
        for (&(start, end), places) in &found {
            if found.keys().any(|&other| other != (start, end) && other.0 <= start && end <= other.1) {
                continue;
            }
            let (place, text, is_name) = places[0];
            hints.names.extend((is_name && end <= own_words).then(|| text.trim().to_owned()));
            // Told of two places, a small model filters by both. It does better on its own.
            if places.iter().all(|(other, ..)| other.0 == place.0 || schema.identity(*other) == Some(place.0)) {
                hints.notes.push(format!("{} is a value of {}.", literal(inert(text).trim()), schema.full_name(place)));
            }
        }
        hints.notes.truncate(MAX_NOTES);
        Ok(hints)
    }

    /// Notes the labels and synonyms that differ from their names, and returns the words that name parts of the schema.
    fn add_labels(&mut self, schema: &Schema, phrases: &Phrases<'_>, own_words: usize) -> Vec<Range<usize>> {
        let mut taken = Vec::new();
        let mut seek = |name: &str, aliases: &[String], meaning: String, must_tell: bool| {
            let by_name = phrases.find(name).map(|found| (name, found));
            let (said, (span, is_exact)) =
                by_name.or_else(|| aliases.iter().find_map(|a| Some((a.as_str(), phrases.find(a)?))))?;
            let is_new = !fold(said).starts_with(&words(name.trim_end_matches("_id")).join(" ")) && by_name.is_none();
            self.notes.extend((must_tell || is_new).then(|| format!("\"{}\" means {meaning}.", inert(said))));
            taken.push(span.clone());
            Some(*is_exact && span.end <= own_words)
        };
        for table in
            (0..schema.tables.len()).filter(|&place| !schema.is_unused(place)).map(|place| &schema.tables[place])
        {
            seek(&table.name, &table.aliases, format!("the table {}", table.name), false);
        }
        let mut named = Vec::new();
        for place in schema.places() {
            let (column, name) = (schema.column(place), schema.full_name(place));
            let meaning = match column.role {
                Role::Term(_) => format!("{name} = 1"),
                Role::Metric(_) => format!("SUM({name})"),
                _ => name,
            };
            // A count of books may well be labelled "Books", and the word still means their table.
            let is_a_table = |alias: &&String| schema.tables.iter().any(|table| table.aliases.contains(alias));
            let aliases: Vec<String> =
                column.aliases.iter().filter(|own| column.is_vocabulary() || !is_a_table(own)).cloned().collect();
            let is_own = seek(&column.name, &aliases, meaning, column.is_vocabulary()) == Some(true);
            named.extend((is_own && column.is_vocabulary()).then_some(place));
        }
        self.vocabulary = named;
        taken
    }
}

/// What to seek by index: whole names in their usual spellings, and the runs of words that have capitals.
fn lookups(phrases: &Phrases<'_>) -> (Vec<String>, Vec<String>) {
    let capitalise =
        |text: &str| text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect();
    let mut names = BTreeSet::new();
    for span in phrases.runs().filter(|span| span.len() <= 5).take(150) {
        let typed = phrases.typed[span].join(" ");
        let lower = typed.to_lowercase();
        names.extend([lower.split(' ').map(capitalise).collect::<Vec<String>>().join(" "), capitalise(&lower), typed]);
    }
    let places: Vec<usize> = (0..phrases.typed.len()).filter(|&at| phrases.is_marked(&(at..at + 1))).collect();
    let runs = places.chunk_by(|a, b| a + 1 == *b).map(|run| phrases.typed[run[0]..=run[run.len() - 1]].join(" "));
    (names.into_iter().collect(), runs.take(MAX_SEARCHES).collect())
}

/// The saved examples that share at least half of their words with the message, the closest first.
pub(crate) fn similar_examples<'v>(message: &str, vocabulary: &'v [Entry]) -> Vec<&'v Example> {
    let own: BTreeSet<String> = words(message).into_iter().collect();
    let share = |example: &Example| {
        let theirs: BTreeSet<String> = words(&example.question).into_iter().collect();
        100 * own.intersection(&theirs).count() / own.union(&theirs).count().max(1)
    };
    let examples = vocabulary.iter().filter_map(|entry| if let Entry::Example(own) = entry { Some(own) } else { None });
    let mut similar: Vec<_> = examples.filter(|example| share(example) >= 50).collect();
    similar.sort_by_key(|example| std::cmp::Reverse(share(example)));
    similar
}
