//! A new value stands in the conversation, is an allowed value or a stored entity, or is computed from those. A model
//! invents the others.

use abiline_engine::internal::{number_text, parse_date};
use abiline_engine::{Kind, say};
use abiline_sql::{Assignment, Column, Literal, Place, Role, Term, Way, fold, is_derived, numerals, words};

use super::names::fitting;
use super::{Grounds, Source, identify};
use crate::asked::has_like;
use crate::dialogue::{Dialogue, MAX_CHOICES};
use crate::retrieve::{Doubt, days, inert, resemblance};
use crate::stop::{Step, Stop};

/// How far a number may be from its column's usual ones and still settle what `13,500` means.
const MAX_RATIO: f64 = 20.0;
const KINDS: [(&str, &str); 2] = [
    ("Wir haben eine neue Katze |  | Which kind does that mention: cat, dog or none?", "cat"),
    ("Add Rex, who belongs to Ann |  | Which kind does that mention: dog, cat or none?", "none"),
];
const LISTS: [(&str, &str); 2] = [
    (
        "Emma is a classic too |  | What is to be done with the tags that are there: drop them all, keep some or none?",
        "keep some",
    ),
    (
        "Emma ist nur von Ann |  | What is to be done with the authors that are there: drop them all, keep some or none?",
        "drop them all",
    ),
];

fn question_for(grounds: &Grounds<'_>, column: &Column) -> String {
    say!(grounds.language, "ask-value", property = column.label(grounds.language))
}

fn ask_for(grounds: &Grounds<'_>, column: &Column) -> Stop {
    Stop::Say(question_for(grounds, column))
}

/// Keeps the values that the conversation gives, and returns the best source among them.
pub(super) async fn of_new_row(
    grounds: &Grounds<'_>,
    table: usize,
    row: &mut Vec<Assignment>,
    dialogue: &mut Dialogue<'_>,
) -> Step<Source> {
    row.retain(|each| !matches!(each.value.literal(), Some(Literal::Null)) && each.value.texts() != [""]);
    let (own, mut best) = (&grounds.schema.tables[table], Source::Nowhere);
    // A model fills a note with the row's name, or with words of the request such as "new order".
    let name = row.iter().find(|each| each.column == "name").map(|each| each.value.clone());
    let is_echo = |each: &Assignment| {
        Some(&each.value) == name.as_ref()
            || each.value.texts().iter().any(|text| text.contains(' ') && words(text).contains(&own.name))
    };
    let is_free_text = |each: &Assignment| {
        own.columns.iter().skip(1).any(|own| {
            own.name == each.column && own.name != "name" && own.target().is_none() && !is_named(grounds, own)
        })
    };
    row.retain(|each| !is_free_text(each) || !is_echo(each));
    for (each, column, source) in with_sources(grounds, table, std::mem::take(row))? {
        // A model fills in what the server would, and "no" for whatever it has not been told.
        let is_filler = each.value.literal() == Some(Literal::Truth(false));
        let is_kept = match (source, column) {
            (_, Some(own)) if !own.is_writable => false,
            (Source::Implied, Some(own)) => !is_filler && is_meant(grounds, own, &each.value, dialogue).await?,
            (source, _) => source != Source::Nowhere,
        };
        best = best.max(source);
        row.extend(is_kept.then_some(each));
    }
    let is_needed = |own: &&Column| own.is_writable && (own.is_required || row.is_empty());
    let mut needed = grounds.schema.tables[table].columns.iter().filter(is_needed);
    needed
        .find(|own| row.iter().all(|each| each.column != own.name))
        .map_or(Ok(best), |own| Err(Stop::Unfounded(question_for(grounds, own))))
}

/// The same for an `UPDATE`, with a remark on each column that is left as it is.
pub(super) async fn of_update(
    grounds: &Grounds<'_>,
    table: usize,
    values: &mut Vec<Assignment>,
    is_only: bool,
    dialogue: &mut Dialogue<'_>,
) -> Step<(Source, Vec<String>)> {
    let (columns, mut all) = (&grounds.schema.tables[table].columns, std::mem::take(values));
    for each in all.iter_mut().filter(|each| each.way == Way::Remove) {
        // An item that is to go from the wrong list, where exactly one other has it.
        let has_it = |own: &&Column| {
            own.is_list && each.value.texts().iter().any(|text| own.values.iter().any(|own| own.folded == fold(text)))
        };
        let is_a_name = each.value.texts().iter().any(|text| grounds.schema.naming(text).is_some());
        if let ([only], false) = (&columns.iter().filter(has_it).collect::<Vec<_>>()[..], is_a_name) {
            each.column.clone_from(&only.name);
        }
    }
    let all = with_sources(grounds, table, all)?;
    let best = all.iter().map(|(.., source)| *source).max().unwrap_or(Source::Nowhere);
    let (is_alone, mut left) = (is_only && all.len() == 1, Vec::new());
    for (each, column, source) in all {
        let is_null = each.value.literal() == Some(Literal::Null);
        let is_kept = match (source, column) {
            // Beside a value of the message, one of an earlier turn has only been copied.
            (Source::EarlierTurn, _) if best == Source::Message && each.way != Way::Remove => continue,
            // A number is verified all the same, since a model that is told to change one makes it up.
            (Source::Implied, Some(own)) if is_alone && (own.kind != Kind::Number || is_null) => true,
            // Asked whether a value is to go, a model that has written so agrees.
            (Source::Implied, Some(own)) if is_null => {
                grounds.hints.entities.iter().any(|(named, _)| own.target() == Some(*named))
            }
            (Source::Implied, Some(own)) => is_meant(grounds, own, &each.value, dialogue).await?,
            (source, _) => source != Source::Nowhere,
        };
        if is_kept {
            values.push(each);
        } else {
            values.pop_if(|last| each.way == Way::Swap && last.way == Way::Remove);
            left.extend(column);
        }
    }
    if values.is_empty() {
        return Err(match left.iter().find(|own| is_named(grounds, own)) {
            Some(named) => ask_for(grounds, named),
            None => Stop::Unfounded(left.first().map(|own| question_for(grounds, own)).unwrap_or_default()),
        });
    }
    keep_other_items(grounds, table, values, dialogue).await?;
    let remark = |own: &Column| say!(grounds.language, "left-alone", property = own.label(grounds.language));
    Ok((best, left.into_iter().filter(|own| is_named(grounds, own)).map(remark).collect()))
}

/// `SET tags = 'new'` would drop the other tags, which is seldom meant.
async fn keep_other_items(
    grounds: &Grounds<'_>,
    table: usize,
    values: &mut [Assignment],
    dialogue: &mut Dialogue<'_>,
) -> Step<()> {
    let is_list = |name: &str| grounds.schema.tables[table].columns.iter().any(|own| own.name == name && own.is_list);
    for each in values.iter_mut().filter(|each| each.way == Way::Set && is_list(&each.column)) {
        let (name, value) = (&each.column, each.value.literal());
        let question = grounds.question(&format!("What is to be done with the {name} that are there"));
        if value.is_some() && dialogue.pick(&LISTS, &question, &["drop them all", "keep some"]).await? == Some(0) {
            continue;
        }
        if value.is_none_or(|own| own == Literal::Null) {
            return Err(grounds.give_up(say!(grounds.language, "cause-invalid")));
        }
        each.way = Way::Add;
    }
    Ok(())
}

/// Each as it is to be stored. A column that the table lacks is left for the compiler to refuse.
fn with_sources<'g>(
    grounds: &'g Grounds<'_>,
    table: usize,
    values: Vec<Assignment>,
) -> Step<Vec<(Assignment, Option<&'g Column>, Source)>> {
    let columns = &grounds.schema.tables[table].columns;
    let is_alone = values.len() == 1;
    let texts: Vec<String> = values.iter().flat_map(|each| each.value.texts()).collect();
    let is_repeat =
        |each: &Assignment| each.value.texts().iter().any(|own| texts.iter().filter(|other| *other == own).count() > 1);
    let ground = |mut each: Assignment| match columns.iter().position(|own| own.name == each.column) {
        Some(at) => match source_of(grounds, (table, at), &mut each) {
            // The name of another table's row only fills the column.
            Err(Stop::Unfounded(_)) if !is_alone && columns[at].target().is_some() => {
                Ok((each, Some(&columns[at]), Source::Nowhere))
            }
            Err(Stop::Say(_)) if is_repeat(&each) && columns[at].target().is_some() => {
                Ok((each, Some(&columns[at]), Source::Nowhere))
            }
            source => Ok((each, Some(&columns[at]), source?)),
        },
        None => Ok((each, None, Source::Message)),
    };
    values.into_iter().map(ground).collect()
}

/// Whether the message has a column's name or one of its labels.
fn is_named(grounds: &Grounds<'_>, column: &Column) -> bool {
    resemblance(column.aliases.iter().chain([&column.name]).map(String::as_str), &words(&grounds.asked.message)) > 0
}

/// Whether the message gives a value in other words. Asked for a yes or no, a model agrees to any usual status.
async fn is_meant(grounds: &Grounds<'_>, column: &Column, value: &Term, dialogue: &mut Dialogue<'_>) -> Step<bool> {
    let name = column.name.replace('_', " ");
    if let Some(Literal::Text(text)) = value.literal().filter(|_| (1..=MAX_CHOICES).contains(&column.allowed.len())) {
        let choices: Vec<&String> =
            [&text].into_iter().chain(column.allowed.iter().filter(|own| **own != text)).collect();
        let question = grounds.question(&format!("Which {name} does that mention"));
        return Ok(dialogue.pick(&KINDS, &question, &choices).await? == Some(0));
    }
    dialogue
        .agrees(&grounds.question(&format!("Does that mean that {name} is now {:.80}?", inert(&value.to_string()))))
        .await
}

fn said(is_in_message: bool, is_earlier: bool, otherwise: Source) -> Source {
    if is_in_message {
        Source::Message
    } else if is_earlier {
        Source::EarlierTurn
    } else {
        otherwise
    }
}

fn source_of(grounds: &Grounds<'_>, place: Place, each: &mut Assignment) -> Step<Source> {
    let column = grounds.schema.column(place);
    let was_set =
        || grounds.asked.statements.iter().any(|own| own.contains(&format!("{} = {}", column.name, each.value)));
    let (value, source) = match (each.value.literal(), &column.role) {
        (None, _) => return computed(grounds, column, &mut each.value),
        (Some(Literal::Null | Literal::Truth(_)), _) => {
            return Ok(said(is_named(grounds, column), was_set(), Source::Implied));
        }
        (Some(Literal::Number(_)), _) if column.kind == Kind::Boolean => {
            return Ok(said(is_named(grounds, column), was_set(), Source::Implied));
        }
        (Some(Literal::Text(name)), &Role::Reference(target)) => {
            identify(grounds, target, &name).map(|(name, source)| (Literal::Text(name), source))?
        }
        (Some(Literal::Text(text)), _) if column.is_time() => (Literal::Text(text.clone()), day(grounds, &text)?),
        (Some(Literal::Text(text)), _)
            if column.kind == Kind::Number
                && let Ok(own) = text.parse() =>
        {
            number(grounds, column, own)?
        }
        (Some(Literal::Text(text)), _) if each.way == Way::Remove => {
            let (stored, source) = stored_text(grounds, place, &text);
            (Literal::Text(stored), source)
        }
        (Some(Literal::Text(text)), _) => new_text(grounds, column, text)?,
        (Some(Literal::Number(own)), _) if column.is_text() && column.target().is_none() => {
            new_text(grounds, column, number_text(own))?
        }
        (Some(Literal::Number(own)), _) => number(grounds, column, own)?,
    };
    each.value = value.into();
    Ok(source)
}

/// A text that a column is expected to have, in the spelling that it has there.
pub(super) fn stored_text(grounds: &Grounds<'_>, place: Place, text: &str) -> (String, Source) {
    let (column, asked) = (grounds.schema.column(place), grounds.asked);
    // A part of a status may well be its opposite, as "active" is of "not active".
    let is_whole = |own: &&abiline_sql::Stored| words(&own.text).len() == words(text).len();
    let stored =
        Some(fitting(&column.values, text)).filter(|all| all.len() == 1).and_then(|all| all.into_iter().find(is_whole));
    (
        stored.map_or(text, |own| &own.text).to_owned(),
        said(has_like(&asked.message, text), asked.mentions(text), Source::Implied),
    )
}

fn new_text(grounds: &Grounds<'_>, column: &Column, text: String) -> Step<(Literal, Source)> {
    let (asked, folded) = (grounds.asked, fold(&text));
    let usual = column.values.iter().map(|own| &own.text).filter(|_| column.is_category() || column.is_list);
    let (known, spelt) = (column.allowed.iter().chain(usual).find(|own| fold(own) == folded), asked.spelling_of(&text));
    if known.is_none() && !column.allowed.is_empty() {
        let cause = say!(grounds.language, "cause-not-allowed", text = text, values = column.allowed.join(", "));
        return Err(grounds.give_up(cause));
    }
    let has_words = !words(&text).is_empty();
    let is_in_message =
        has_words && has_like(&asked.message, &text) || spelt.as_ref().is_some_and(|own| has_like(&asked.message, own));
    let otherwise = if known.is_some() || !has_words { Source::Implied } else { Source::Nowhere };
    let source = said(is_in_message, spelt.is_some() || has_words && has_like(&asked.requests, &text), otherwise);
    Ok((Literal::Text(known.cloned().or(spelt).unwrap_or(text)), source))
}

fn day(grounds: &Grounds<'_>, text: &str) -> Step<Source> {
    let (asked, today) = (grounds.asked, grounds.today);
    let Ok(day) = parse_date(text) else { return Ok(Source::Implied) };
    // The month is left to the model, unless the message has it in digits.
    let is_in = |message: &str| {
        let has = |part: i16| numerals(message).contains(&part.into());
        let is_near = (day.year() - today.year()).abs() <= 1;
        days(message).contains(&day)
            || days(message).is_empty() && has(day.day().into()) && (has(day.year()) || is_near)
    };
    let is_earlier = asked.requests.lines().any(is_in) || asked.earlier.contains(&day.to_string());
    let is_near = (day - today).get_days().abs() <= 1;
    Ok(said(is_in(&asked.message), is_earlier, if is_near { Source::Implied } else { Source::Nowhere }))
}

fn number(grounds: &Grounds<'_>, column: &Column, number: f64) -> Step<(Literal, Source)> {
    let (asked, language) = (grounds.asked, grounds.language);
    if let Some(doubt @ Doubt::Number(_, readings)) = &Doubt::of_numbers(&asked.message).find(|own| own.may_be(number))
    {
        let is_usual = |reading: f64| {
            let mut stored = column.values.iter().filter_map(|value| value.text.parse::<f64>().ok());
            stored.any(|own| (1.0 / MAX_RATIO..MAX_RATIO).contains(&(reading / own.abs())))
        };
        let reading = match readings.map(is_usual) {
            _ if asked.last_reply.contains(&doubt.question(language)) => number.abs(),
            [true, false] => readings[0],
            [false, true] => readings[1],
            _ => return Err(Stop::Say(doubt.question(language))),
        };
        return Ok((Literal::Number(reading.copysign(number)), Source::Message));
    }
    // A model turns 8% into 0.08.
    let in_per_cent = numerals(&asked.message)
        .into_iter()
        .find(|own| (own - 100.0 * number).abs() < 1e-9 && !asked.has_number(number));
    let is_share = |own: &f64| {
        column.values.iter().filter_map(|value| value.text.parse::<f64>().ok()).any(|stored| stored > 1.0)
            && asked.message.contains('%')
            && *own != 0.0
    };
    let number = in_per_cent.filter(is_share).unwrap_or(number);
    let is_in = |text: &str| numerals(text).iter().any(|own| *own == number || *own == number.abs());
    // A whole number may be there in words.
    let otherwise =
        if number.fract() == 0.0 && numerals(&asked.message).is_empty() { Source::Implied } else { Source::Nowhere };
    Ok((
        Literal::Number(number),
        said(is_in(&asked.message), is_in(&asked.requests) || is_in(&asked.earlier), otherwise),
    ))
}

fn computed(grounds: &Grounds<'_>, column: &Column, value: &mut Term) -> Step<Source> {
    let (asked, schema) = (grounds.asked, &grounds.schema);
    if let Some(doubt) = asked.doubts.first() {
        return Err(Stop::Say(doubt.question(grounds.language)));
    }
    let is_column = |name: &String| schema.places().any(|place| schema.column(place).name == *name);
    // A placeholder, such as `new_price`.
    if !value.columns().iter().all(is_column) && !value.to_string().contains("SELECT") {
        return Ok(Source::Nowhere);
    }
    let mut sources = Vec::new();
    for text in value.texts().into_iter().filter(|text| !words(text).is_empty()) {
        match schema.naming(&text).filter(|_| !column.is_time() && !value.columns().is_empty()) {
            Some(table) if value.to_string().contains("SELECT") => {
                let (stored, source) = identify(grounds, table, &text)?;
                value.replace_text(&text, &stored);
                sources.push(source);
            }
            _ if column.is_text() && !column.allowed.contains(&text) => {
                sources.push(said(has_like(&asked.message, &text), asked.mentions(&text), Source::Nowhere));
            }
            _ => {}
        }
    }
    let steps = value.texts().into_iter().filter(|_| column.is_time()).flat_map(|step| numerals(&step));
    for own in value
        .operands()
        .into_iter()
        .chain(steps)
        .map(f64::abs)
        .filter(|own| column.is_time() || ![1.0, 100.0].contains(own) || asked.has_number(*own))
    {
        let is_in = |text: &str| numerals(text).iter().any(|said| is_derived(own, said.abs()) || own == 7.0 * said);
        // Doubling, halving and "a week" need no digits.
        let otherwise = if own.fract() == 0.0 || own == 0.5 { Source::Implied } else { Source::Nowhere };
        sources.push(said(is_in(&asked.message), is_in(&asked.requests), otherwise));
    }
    Ok(sources.into_iter().min().unwrap_or(if value.is_last_row() { Source::EarlierTurn } else { Source::Implied }))
}
