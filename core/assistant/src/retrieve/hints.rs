//! The stored values, labels and terms that a message's words resemble. The model is told of them, and decides.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use abiline_engine::Result;
use abiline_query::{Entry, Example, TableInfo, literal};
use abiline_sql::{Column, Data, Place, Role, Schema, fold, is_derived, numerals, words};

use super::partial::named_in_part;
use super::phrases::Phrases;
use super::text::{MAX_ENDING, inert, numbers, quotations};

const MAX_NOTES: usize = 8;
const MAX_TABLES: usize = 3;
const MAX_COLUMNS: usize = 16;

/// A column, its value that the message has, and whether that is written as a name.
type Match<'s> = (Place, &'s str, bool);

#[derive(Debug, Default)]
pub(crate) struct Hints {
    /// What the model is told with a question.
    pub for_question: Vec<String>,
    /// What the message's words mean, where they are labels or terms.
    meanings: Vec<String>,
    /// The same with a change of data, in lines. Told that a text is a value of a column, a model makes it a condition.
    pub for_change: Vec<String>,
    /// Texts that are in quotes, or are stored and written as names. A statement that lacks one has missed something.
    names: Vec<String>,
    /// Runs of several words with capitals, which may name what the database lacks.
    unknown_names: Vec<String>,
    /// The entities that it names, wholly or by a word that no other has, with their tables.
    pub entities: Vec<(usize, String)>,
}

impl Hints {
    pub async fn find(data: &Data<'_>, schema: &mut Schema, message: &str) -> Result<Self> {
        let phrases = Phrases::of(message);
        let (names, searches) = phrases.lookups();
        data.look_up_names(schema, &names, &searches).await?;

        let mut hints = Self { names: quotations(message).map(str::to_owned).collect(), ..Self::default() };
        let taken = hints.add_labels(schema, &phrases);
        let (meanings, mut named, mut items) = (hints.meanings.clone(), Vec::new(), Vec::new());
        hints.for_question.clone_from(&meanings);
        let quoted: Vec<Vec<String>> = quotations(message).map(words).collect();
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
                let is_word =
                    (column.is_category() || column.is_list) && text.len() > 2 && text.contains(char::is_lowercase);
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
            hints.names.extend(is_name.then(|| text.trim().to_owned()));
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
        let runs = searches.into_iter().filter(|run| run.contains(' ') && message.contains(run));
        hints.unknown_names =
            runs.filter(|run| hints.names.iter().all(|name| !run.contains(name) && !name.contains(run))).collect();
        let values = found
            .keys()
            .map(|&(start, end)| start..end)
            .filter(|span| span.len() > 1 || !phrases.typed[span.start].starts_with(char::is_uppercase));
        let covered: Vec<_> = named.iter().map(|(span, ..)| span.clone()).chain(values).chain(taken).collect();
        named.extend(
            named_in_part(schema, &phrases, &covered).into_iter().map(|(at, table, name)| (at..at + 1, table, name)),
        );
        named.sort_by_key(|(span, ..)| span.start);
        for entity in named.into_iter().map(|(_, table, name)| (table, name)) {
            hints.entities.extend((!hints.entities.contains(&entity)).then_some(entity));
        }
        let notes =
            [meanings, items].concat().into_iter().take(MAX_NOTES).reduce(|one, other| format!("{one} {other}"));
        hints.for_change =
            hints.tables_in_short(schema, message).into_iter().chain(notes.map(|all| format!("({all})"))).collect();
        hints.for_question.truncate(MAX_NOTES);
        Ok(hints)
    }

    /// The tables that the message is about, each with its columns and the entities that are named. By the time that a small
    /// model comes to the message, it has lost sight of the tables at the start of its prompt.
    fn tables_in_short(&self, schema: &Schema, message: &str) -> Vec<String> {
        let (said, mut places) = (words(message), Vec::new());
        let is_named = |&place: &usize| {
            let own = &schema.tables[place];
            !schema.is_withheld(place)
                && resemblance(own.aliases.iter().chain([&own.name]).map(String::as_str), &said) > 0
        };
        // A model leans towards the first, and a table that is named without an entity is the one that gets a new row.
        let has_entity = |place: &usize| self.entities.iter().any(|(table, _)| table == place);
        let without_entity = (0..schema.tables.len()).filter(|place| is_named(place) && !has_entity(place));
        for place in without_entity
            .take(1)
            .chain(self.entities.iter().map(|(table, _)| *table))
            .chain((0..schema.tables.len()).filter(is_named))
        {
            places.extend((!places.contains(&place)).then_some(place));
        }
        let line = |place: usize| {
            let columns = schema.tables[place].columns.iter().filter(|own| own.is_writable).take(MAX_COLUMNS);
            let columns: Vec<String> = columns
                .map(|own| {
                    let target = own.target().map(|to| &schema.tables[to].name).filter(|to| **to != own.name);
                    format!(
                        "{}{}{}",
                        own.name,
                        if own.is_list { "[]" } else { "" },
                        target.map(|to| format!(" {to}")).unwrap_or_default()
                    )
                })
                .collect();
            let names = self.entities.iter().filter(|(table, _)| *table == place).take(MAX_NOTES);
            let names: Vec<String> = names.map(|(_, name)| literal(inert(name).trim())).collect();
            format!("{}({}): {}", schema.tables[place].name, columns.join(", "), names.join(", "))
                .trim_end_matches(": ")
                .to_owned()
        };
        places.into_iter().take(MAX_TABLES).map(line).collect()
    }

    /// Lets go of what may be an ordinary word: a part of a name, two words in another letter case, and one word that has
    /// no capital or begins a sentence.
    /// A model that can search is misled by a false hint more than it is helped by a true one.
    pub fn keep_certain(&mut self, message: &str) {
        let is_inside_sentence = |name: &str| {
            let before = |(at, _): (usize, &str)| message[..at].trim_end_matches(' ').chars().next_back();
            message.match_indices(name).filter_map(before).any(|mark| !".!?:\n".contains(mark))
        };
        let is_certain = |name: &String| match words(name).len() {
            1 => {
                name.contains(char::is_uppercase) && is_inside_sentence(name)
                    || quotations(message).any(|own| own == name)
            }
            2 => message.contains(name.as_str()),
            _ => words(message).join(" ").contains(&words(name).join(" ")),
        };
        let names = self.entities.iter().map(|(_, name)| name).chain(&self.names);
        let doubtful: Vec<String> =
            names.filter(|name| !is_certain(name)).map(|name| literal(inert(name).trim())).collect();
        self.for_question.retain(|hint| !doubtful.iter().any(|name| hint.starts_with(name)));
        self.entities.retain(|(_, name)| is_certain(name));
        self.names.retain(is_certain);
        self.unknown_names.retain(|name| is_inside_sentence(name));
    }

    /// The numbers and names of a message that its statements, all in one text, have made no use of.
    pub fn left_out(&self, statements: &str, message: &str) -> Vec<String> {
        let (written, used) = (words(statements), numerals(statements));
        let is_used = |said: &f64| used.iter().any(|own| is_derived(own.abs(), said.abs()) || *own == 7.0 * said);
        let has = |word: &String| written.iter().any(|own| word.starts_with(own) && own.len() > 2 || own == word);
        // A name may have been found by one word, as "INV-1" is in "a new invoice INV-2".
        let said = words(message);
        let is_written = |name: &&String| {
            let own = words(name);
            own.last().is_none_or(has) || own.iter().rfind(|word| said.contains(word)).is_some_and(has)
        };
        let mut names: Vec<&String> =
            self.names.iter().chain(&self.unknown_names).chain(self.entities.iter().map(|(_, name)| name)).collect();
        names.sort();
        names.dedup();
        let names = names.into_iter().filter(|name| !is_written(name));
        let numbers = numbers(message).into_iter().filter(|said| !is_used(said));
        names.map(|name| format!("\"{name}\"")).chain(numbers.map(|number| number.to_string())).collect()
    }

    /// Notes the labels and synonyms that differ from their names, and returns the words that name parts of the schema.
    fn add_labels(&mut self, schema: &Schema, phrases: &Phrases<'_>) -> Vec<Range<usize>> {
        let mut taken = Vec::new();
        let mut seek = |name: &str, aliases: &[String], meaning: String, must_tell: bool| {
            let by_name = phrases.find(name).map(|found| (name, found));
            let (said, (span, _)) =
                by_name.or_else(|| aliases.iter().find_map(|a| Some((a.as_str(), phrases.find_label(a)?))))?;
            let is_new = !fold(said).starts_with(&words(name.trim_end_matches("_id")).join(" ")) && by_name.is_none();
            self.meanings.extend((must_tell || is_new).then(|| format!("\"{}\" means {meaning}.", inert(said))));
            taken.push(span.clone());
            Some(())
        };
        for table in schema.shown() {
            seek(&table.name, &table.aliases, format!("the table {}", table.name), false);
        }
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
            seek(&column.name, &aliases, meaning, column.is_vocabulary());
        }
        self.meanings.truncate(MAX_NOTES);
        taken
    }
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
