//! The answer in one sentence, which the model writes in the person's language and code holds to the result.

use abiline_engine::internal::Language;
use abiline_llm::{Constraint, Model, PromptMessage, Request, without_reasoning};
use abiline_query::Table;
use abiline_sql::{fold, numerals, typed_words, words};
use jiff::civil::Date;
use serde_json::Value as Json;

use super::prompt::Prompt;
use crate::error::Result;
use crate::language;
use crate::meter::Meter;
use crate::retrieve::{inert, normalise};

/// Of a larger result the model is told only the size, since a sentence with some of the rows would pass for all.
const MAX_CELLS: usize = 12;
const MAX_CELL: usize = 80;
const MAX_TOKENS: usize = 80;

fn is_small(table: &Table) -> bool {
    let is_short = |cell: &Json| Table::text(cell).chars().count() <= MAX_CELL;
    table.rows.len() * table.columns.len() <= MAX_CELLS && table.rows.iter().flatten().all(is_short)
}

fn for_model(table: &Table) -> String {
    let cell = |(name, cell): (&String, &Json)| match cell {
        Json::Number(number) if number.is_f64() => format!("{name}: {}", rounded(number.as_f64().unwrap_or_default())),
        Json::Null => format!("{name}: none"),
        _ => format!("{name}: {}", inert(&Table::text(cell))),
    };
    let row = |row: &Vec<Json>| {
        table
            .columns
            .iter()
            .zip(row)
            .filter(|(_, own)| !is_made_of_others(own, row))
            .map(cell)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match table.rows.len() {
        0 => "The result has no rows.".to_owned(),
        count if !is_small(table) => format!("The result has {count} rows, which I can see. Do not list them."),
        _ => format!("The result is:\n{}", table.rows.iter().map(row).collect::<Vec<_>>().join("\n")),
    }
}

/// Whether a text only joins the row's other cells, as the name that a formula gives an entity does.
fn is_made_of_others(cell: &Json, row: &[Json]) -> bool {
    let own = words(cell.as_str().unwrap_or_default());
    let shorter = row.iter().map(|other| words(&Table::text(other))).filter(|other| other.len() < own.len());
    let known: Vec<String> = shorter.flatten().collect();
    !own.is_empty() && own.iter().all(|word| known.contains(word))
}

/// To two decimals, unless that would leave too little of it.
fn rounded(number: f64) -> String {
    Table::text(&if number.abs() < 1.0 { number } else { (number * 100.0).round() / 100.0 }.into())
}

/// What is to be put in words.
pub(super) struct Subject<'a> {
    pub question: &'a str,
    pub language: Language,
    pub table: &'a Table,
    /// The question and the statement, as the model has seen them.
    pub exchange: &'a [PromptMessage],
    /// The rows have passed a test of more or less.
    pub has_bound: bool,
}

/// Nothing if the model's sentence cannot be trusted.
pub(super) async fn write(
    subject: &Subject<'_>,
    prompt: &Prompt,
    model: &Model,
    meter: &Meter,
) -> Result<Option<String>> {
    let Subject { question, table, exchange, .. } = *subject;
    if table.truncated || table.rows.len() == 1 && !is_small(table) {
        return Ok(None);
    }
    // Asked which of two figures is the greater, a small model is no better than a coin. So the database has to have said.
    let is_figure = |cell: &&Json| cell.is_number() || cell.as_str().is_some_and(|own| own.parse::<Date>().is_ok());
    let verdict = match is_small(table) && table.rows.iter().flatten().filter(is_figure).count() > 1 {
        true if subject.has_bound && table.rows.len() == 1 => "\nSo the answer is yes.",
        true => return Ok(None),
        false => "",
    };
    let language = language::name(question, subject.language).map_or_else(String::new, |name| format!(" {name}"));
    let task = format!(
        "{}{verdict}\n\nWith no SQL, answer this in one{language} sentence, with names in full: {question}",
        for_model(table)
    );
    let messages = [&prompt.opening[..], exchange, &[PromptMessage::User(task)]].concat();
    let request = Request { messages: &messages, constraint: Constraint::Scored(&["\n\n"]), max_tokens: MAX_TOKENS };
    let completion = meter.complete(model, &request).await?;
    let said = without_reasoning(&completion.text);
    let unquoted = said.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|own| !own.contains('"'));
    let sentence = unquoted.unwrap_or(&said).to_owned();
    Ok((!completion.is_cut && is_founded(&sentence, question, table)).then_some(sentence))
}

/// Whether it is one line of prose, whose numbers and names are all in the result or in the question.
fn is_founded(sentence: &str, question: &str, table: &Table) -> bool {
    let cells = table.rows.iter().flatten().filter(|_| is_small(table)).map(Table::text);
    let is_figure = matches!(&table.rows[..], [row] if row.iter().all(Json::is_number));
    let count = (!is_figure).then(|| table.rows.len().to_string());
    let known = cells.chain([question.to_owned()]).chain(count).collect::<Vec<_>>().join("\n");
    let (known_numbers, known_words) = (numerals(&known), words(&format!("{known} {}", table.columns.join(" "))));
    let is_rounded =
        |said: f64, own: &f64| (0..=6).any(|digits| format!("{:.digits$}", own.abs()).parse() == Ok(said.abs()));
    // "1,815" is a thousand and more in one language, and under two in another.
    let are_known =
        |text: &str| numerals(text).into_iter().all(|said| known_numbers.iter().any(|own| is_rounded(said, own)));
    let has_numbers = are_known(&normalise(sentence).0) || are_known(&sentence.replace(',', ""));
    let is_name = |word: &&str| word.starts_with(char::is_uppercase) && word.chars().count() > 1;
    let is_known = |word: &str| known_words.iter().any(|own| abiline_sql::is_variant(own, &fold(word)));
    // The first word has its capital anyway. It may be a wrong name where the question's own ones are all missing.
    let (said, mut asked) = (fold(sentence), typed_words(question).skip(1).filter(is_name).peekable());
    let keeps_subject = asked.peek().is_none() || asked.any(|name| said.contains(&fold(name)));
    let has_names = typed_words(sentence).skip(keeps_subject.into()).filter(is_name).all(is_known);
    let is_prose =
        !sentence.is_empty() && !sentence.contains(['\n', '`', '[', '<', '*']) && !sentence.contains("SELECT");
    // A cell that stands alone is the answer, unless it is a yes or a no.
    let lacks_answer = matches!(&table.rows.concat()[..], [only] if *only != 0 && *only != 1 && !says(sentence, only));
    is_prose && has_numbers && has_names && !lacks_answer
}

fn says(sentence: &str, cell: &Json) -> bool {
    match cell.as_f64() {
        Some(own) => [normalise(sentence).0, sentence.replace(',', "")]
            .iter()
            .flat_map(|text| numerals(text))
            .any(|said| (said - own).abs() < 0.006),
        // Word by word, since a name may be put together from others, as "Dracula / Viktor" is.
        None => words(&Table::text(cell)).iter().all(|word| fold(sentence).contains(word)),
    }
}

/// Whether a sentence says all that the rows do, so that they need not follow it.
pub(super) fn is_complete(sentence: &str, table: &Table) -> bool {
    is_small(table) && table.rows.iter().flatten().all(|cell| says(sentence, cell))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sentence_is_kept_only_if_its_numbers_and_names_are_given() {
        let table = |rows: Json| Table {
            columns: vec!["name".into(), "price".into()],
            rows: serde_json::from_value(rows).unwrap(),
            ..Table::default()
        };
        let (books, question) =
            (table(json!([["Emma", 1234.567], ["Dracula", 9.5]])), "Was kosten die Bücher von 2020?");
        for (sentence, is_kept) in [
            ("Emma kostet 1.234,57 und Dracula 9,50.", true),
            ("The 2 Bücher of 2020 cost 1,234.57 and 9.5.", true),
            ("Emma costs 1243.57.", false),
            ("They are Emma and Ulysses.", false),
            ("See [Emma](x).", false),
            ("SELECT name", false),
            ("", false),
        ] {
            assert_eq!(is_founded(sentence, question, &books), is_kept, "{sentence}");
        }
        assert!(is_complete("Emma 1234.57, dracula 9,5", &books) && !is_complete("Emma costs 1234.57.", &books));
        let count = Table { columns: vec!["count".into()], rows: vec![vec![json!(7)]], ..Table::default() };
        assert!(is_founded("There are 7.", "", &count) && !is_founded("There is 1.", "", &count));
        assert!(
            !is_founded("Ulysses costs 7.", "What does Emma cost?", &count)
                && is_founded("Emma costs 7.", "What does Emma cost?", &count)
        );
        for (cell, sentence) in [(json!(0), "There is 1."), (json!(-500), "It is 500."), (json!("Emma"), "Ulysses is.")]
        {
            assert!(!is_founded(sentence, "", &Table { rows: vec![vec![cell]], ..count.clone() }), "{sentence}");
        }
    }
}
