//! The stored values, labels and terms that a message's words resemble. The model is told of them, and decides.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use abiline_engine::Result;
use abiline_query::{Entry, Example, TableInfo, literal};
use abiline_sql::{Column, Place, Role, Schema, fold, typed_words, words};

use super::data::Data;
use super::phrases::Phrases;
use super::text::{MAX_ENDING, inert, quotations};

const MAX_NOTES: usize = 8;
/// Among more names than this, any ordinary word is a part of one.
const FEW_NAMES: usize = 100;

/// A column, its value that the message has, and whether that is written as a name.
type Match<'s> = (Place, &'s str, bool);

#[derive(Debug, Default)]
pub(crate) struct Hints {
    /// What the model is told with a question.
    pub for_question: Vec<String>,
    /// The same with a change of the schema: only what its words mean.
    pub meanings: Vec<String>,
    /// The same with a change of data. Told that a text is a value of a column, a model makes it a condition.
    pub for_change: Vec<String>,
    /// Texts that are in quotes, or are stored and written as names. A statement that lacks one has missed something.
    pub names: Vec<String>,
    /// Runs of several words with capitals, which may name what the database lacks.
    pub unknown_names: Vec<String>,
    /// The entities that it names, wholly or by a word that no other has, with their tables.
    pub entities: Vec<(usize, String)>,
    /// The terms and metrics that it names.
    pub vocabulary: Vec<Place>,
}

impl Hints {
    /// `earlier` may name what the message only points back to.
    pub async fn find(data: &Data<'_>, schema: &mut Schema, message: &str, earlier: &str) -> Result<Self> {
        let text = format!("{message} {earlier}");
        let (phrases, own_words) = (Phrases::of(&text), typed_words(message).count());
        let (names, searches) = phrases.lookups();
        data.look_up_names(schema, &names, &searches).await?;

        let mut hints = Self { names: quotations(message).map(str::to_owned).collect(), ..Self::default() };
        let taken = hints.add_labels(schema, &phrases, own_words);
        let (meanings, mut named, mut items) = (hints.meanings.clone(), Vec::new(), Vec::new());
        hints.for_question.clone_from(&meanings);
        // Told of a metric, a model names a new property after it.
        let is_vocabulary = |meaning: &String| meaning.ends_with(" = 1.") || meaning.ends_with(").");
        hints.meanings.retain(|meaning| !is_vocabulary(meaning));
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
            if let [(list, ..)] = places[..]
                && schema.column(list).is_list
            {
                items.push(format!("{} is an item of {}.", literal(inert(text).trim()), schema.full_name(list)));
            }
            let labelled = places.iter().filter(|((table, at), ..)| schema.tables[*table].labels().contains(at));
            named.extend(labelled.map(|((table, _), text, _)| (start..end, *table, (*text).to_owned())));
            // Told of two places, a small model filters by both. It does better on its own.
            if places.iter().all(|(other, ..)| other.0 == place.0 || schema.identity(*other) == Some(place.0)) {
                hints.for_question.push(format!(
                    "{} is a value of {}.",
                    literal(inert(text).trim()),
                    schema.full_name(place)
                ));
            }
        }
        let runs =
            Phrases::of(message).lookups().1.into_iter().filter(|run| run.contains(' ') && message.contains(run));
        hints.unknown_names =
            runs.filter(|run| hints.names.iter().all(|name| !run.contains(name) && !name.contains(run))).collect();
        let values = found
            .keys()
            .map(|&(start, end)| start..end)
            .filter(|span| span.len() > 1 || !phrases.typed[span.start].starts_with(char::is_uppercase));
        let covered: Vec<_> = named.iter().map(|(span, ..)| span.clone()).chain(values).chain(taken).collect();
        named.extend(named_in_part(schema, &phrases, &covered, named.is_empty()));
        named.sort_by_key(|(span, ..)| span.start);
        // Told of both Martins when the person has just picked one, a model changes both.
        let fresh: Vec<usize> =
            named.iter().filter(|(span, ..)| span.end <= own_words).map(|(_, table, _)| *table).collect();
        named.retain(|(span, table, _)| span.end <= own_words || !fresh.contains(table));
        let mut rows = Vec::new();
        for (span, table, name) in named {
            let row = format!("{} {}", schema.tables[table].name, literal(inert(&name).trim()));
            rows.extend((!rows.contains(&row)).then_some(row));
            hints.entities.extend((span.end <= own_words).then_some((table, name)));
        }
        rows.truncate(MAX_NOTES);
        let meanings = [meanings, items].concat();
        hints.for_change = (!rows.is_empty())
            .then(|| rows.join(". ") + if meanings.is_empty() { "" } else { "." })
            .into_iter()
            .chain(meanings)
            .take(MAX_NOTES)
            .collect();
        hints.for_question.truncate(MAX_NOTES);
        Ok(hints)
    }

    /// Notes the labels and synonyms that differ from their names, and returns the words that name parts of the schema.
    fn add_labels(&mut self, schema: &Schema, phrases: &Phrases<'_>, own_words: usize) -> Vec<Range<usize>> {
        let mut taken = Vec::new();
        let mut seek = |name: &str, aliases: &[String], meaning: String, must_tell: bool| {
            let by_name = phrases.find(name).map(|found| (name, found));
            let (said, (span, is_exact)) =
                by_name.or_else(|| aliases.iter().find_map(|a| Some((a.as_str(), phrases.find_label(a)?))))?;
            let is_new = !fold(said).starts_with(&words(name.trim_end_matches("_id")).join(" ")) && by_name.is_none();
            self.meanings.extend((must_tell || is_new).then(|| format!("\"{}\" means {meaning}.", inert(said))));
            taken.push(span.clone());
            Some(*is_exact && span.end <= own_words)
        };
        for table in schema.shown() {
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
        self.meanings.truncate(MAX_NOTES);
        taken
    }
}

/// The entities that one word of their name stands for, as in "the Volvo", each with that word's place. If the word fits
/// several of a table, it stands in place of their names.
fn named_in_part(
    schema: &Schema,
    phrases: &Phrases<'_>,
    covered: &[Range<usize>],
    takes_any_word: bool,
) -> Vec<(Range<usize>, usize, String)> {
    let mut fitting: BTreeMap<usize, Vec<(usize, &String, String)>> = BTreeMap::new();
    for (place, table) in schema.tables.iter().enumerate().filter(|(place, _)| !schema.is_withheld(*place)) {
        for column in table.labels().into_iter().map(|at| &table.columns[at]) {
            let said =
                |name: &str| typed_words(name).filter(|part| part.len() > 3 && phrases.find(part).is_some()).count();
            for (name, part) in column.values.iter().flat_map(|v| typed_words(&v.text).map(|part| (&v.text, part))) {
                let Some((span, is_exact)) = phrases.find(part).filter(|_| part.chars().count() > 2) else { continue };
                // Beside another word with a capital, it is a part of somebody else's name.
                let is_foreign = |at: usize| {
                    phrases.typed.get(at).is_some_and(|word| {
                        at > 0 && word.starts_with(char::is_uppercase) && !words(name).contains(&fold(word))
                    })
                };
                if !is_exact && is_foreign(span.end) {
                    continue;
                }
                // The capital that starts a message says nothing of a short word.
                let has_capital = phrases.typed[span.start].starts_with(char::is_uppercase);
                let may_be_name = part.len() > 3 && (takes_any_word || has_capital || said(name) > 1)
                    || has_capital && column.name != "name";
                let is_name = phrases.is_marked(span) || may_be_name && column.values.len() <= FEW_NAMES;
                let is_free = !covered.iter().any(|other| other.contains(&span.start)) && !schema.has_word(&fold(part));
                if is_name && is_free && part.contains(char::is_alphabetic) {
                    fitting.entry(span.start).or_default().push((place, name, part.to_owned()));
                }
            }
        }
    }
    let pick = |(at, all): (usize, Vec<(usize, &String, String)>)| {
        let (table, name, part) = all[0].clone();
        let name = if all.len() == 1 { name.clone() } else { part };
        all.iter().all(|other| other.0 == table).then_some((at..at + 1, table, name))
    };
    fitting.into_iter().filter_map(pick).collect()
}

/// How many words the longest of these names has, among those that are wholly said, perhaps with endings.
pub(crate) fn resemblance<'n>(names: impl IntoIterator<Item = &'n str>, said: &[String]) -> usize {
    let is_said = |word: &String| said.iter().any(|own| own.starts_with(word) && own.len() <= word.len() + MAX_ENDING);
    names.into_iter().map(words).filter(|own| own.iter().all(is_said)).map(|own| own.len()).max().unwrap_or(0)
}

/// The tables, each with whether the message names it, one of its terms or one of its columns. Those come first.
pub(crate) fn tables_by_resemblance<'t>(
    tables: &'t [TableInfo],
    vocabulary: &[Entry],
    message: &str,
) -> Vec<(&'t TableInfo, bool)> {
    let said = words(message);
    let score = |each: &TableInfo| {
        let terms = vocabulary.iter().filter(|entry| entry.entity_type() == Some(&each.name)).flat_map(Entry::names);
        resemblance(each.labels.iter().chain(each.path.last()).map(String::as_str).chain(terms), &said)
    };
    // A column's name of several words is seldom said by chance.
    let by_column = |each: &TableInfo| resemblance(each.columns.iter().map(|column| column.name.as_str()), &said) > 1;
    let mut scored: Vec<_> = tables.iter().map(|each| (each, 2 * score(each) + usize::from(by_column(each)))).collect();
    scored.sort_by_key(|(_, score)| Reverse(*score));
    scored.into_iter().map(|(each, score)| (each, score > 0)).collect()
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
    similar.sort_by_key(|example| Reverse(share(example)));
    similar
}
