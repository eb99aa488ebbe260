//! `CREATE TABLE` and `ALTER TABLE`, without what a model writes from habit, and with labels in the person's own words.

use abiline_engine::internal::Language;
use abiline_engine::{Kind, say};
use abiline_sql::{Alteration, NewColumn, Redefinition, Table, capitalised, is_variant, words};
use serde_json::{Value as Json, json};

use super::Grounds;
use crate::dialogue::Dialogue;
use crate::stop::{Step, Stop};

const CHANGES: [(&str, &str); 3] = [
    (
        "Nobody uses the size, away with it |  | What is to be done with the field size: remove it, make it optional or none?",
        "remove it",
    ),
    (
        "Pets should have a weight too |  | What is to be done with the field weight: make it required, make it a text or none?",
        "none",
    ),
    (
        "Kein Besuch mehr ohne Datum |  | What is to be done with the field day: make it optional, make it required or none?",
        "make it required",
    ),
];

fn identifier(name: &str) -> String {
    words(name).join("_").replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "")
}

fn table_like<'g>(grounds: &'g Grounds<'_>, name: &str) -> Option<&'g Table> {
    let alike = grounds.schema.tables.iter().filter(|own| is_variant(&own.name, name));
    alike.min_by_key(|own| own.name.len().abs_diff(name.len()))
}

pub(super) async fn ground(
    grounds: &Grounds<'_>,
    table: &mut String,
    steps: &mut Vec<Alteration>,
    dialogue: &mut Dialogue<'_>,
) -> Step<()> {
    *table = identifier(table);
    let (is_new, language) = (matches!(steps.first(), Some(Alteration::Create { .. })), grounds.language);
    let stored = table_like(grounds, table).filter(|own| own.name.trim_end_matches('s') == table.trim_end_matches('s'));
    if let Some(own) = stored.filter(|_| is_new) {
        return Err(grounds.give_up(say!(language, "cause-exists", name = own.name)));
    }
    stored.into_iter().for_each(|own| table.clone_from(&own.name));
    if is_new {
        steps.retain(
            |step| !matches!(step, Alteration::Add(own) if own.name == "name" || own.name == format!("{table}_id")),
        );
        let stem = |step: &Alteration| {
            if let Alteration::Add(own) = step { Some(own.name.trim_end_matches("_id").to_owned()) } else { None }
        };
        let keys: Vec<String> = steps
            .iter()
            .filter(|step| matches!(step, Alteration::Add(own) if own.target.is_some()))
            .filter_map(stem)
            .collect();
        // A reference may be written twice, as a text and as a key.
        steps.retain(|step| !matches!(step, Alteration::Add(own) if own.target.is_none() && keys.contains(&own.name)));
        steps.retain(|step| !matches!(step, Alteration::Require { .. } | Alteration::Redefine { .. }));
        steps.insert(1, Alteration::Add(NewColumn::text("name")));
    }
    let column = |name: &str| stored.and_then(|own| own.columns.iter().find(|own| own.name == name));
    for step in steps {
        // SQLite cannot change a column, so a model adds it again.
        if let Alteration::Add(new) = step
            && column(&new.name).is_some()
        {
            *step = Alteration::Redefine { column: new.name.clone(), to: new.as_redefinition() };
        }
        match step {
            Alteration::Create { labels: own } => *own = Some(labels(grounds, table, dialogue).await?),
            Alteration::Add(new) => {
                let written = identifier(&new.name);
                let (stem, declared) = (written.strip_suffix("_id"), new.target.take());
                let known = declared.as_deref().or(stem).and_then(|name| table_like(grounds, name));
                let made = stem.filter(|stem| grounds.defined.iter().any(|own| own == stem)).map(str::to_owned);
                new.target = known.map(|own| own.name.clone()).or(declared).or(made);
                new.name = stem.filter(|_| new.target.is_some()).unwrap_or(&written).to_owned();
                new.allowed = new.allowed.iter().filter_map(|value| grounds.asked.spelling_of(value)).collect();
                new.allowed.truncate(if new.allowed.len() > 1 { usize::MAX } else { 0 });
                new.default.take_if(|own| !grounds.asked.mentions(&own.to_string()));
                new.is_mandatory &= !is_new;
                new.is_unique &= !is_new;
                new.labels = Some(labels(grounds, &new.name, dialogue).await?);
            }
            Alteration::Require { .. } => refuse_for_one_row(grounds, table)?,
            Alteration::Rename { to, .. } if !grounds.asked.mentions(&to.replace('_', " ")) => {
                return Err(Stop::Say(say!(language, "ask-value", property = "name")));
            }
            Alteration::Rename { column: own, .. }
            | Alteration::Drop { column: own }
            | Alteration::Redefine { column: own, .. } => {
                refuse_for_one_row(grounds, table)?;
                column(own).into_iter().for_each(|known| own.clone_from(&known.property));
            }
        }
        match step {
            Alteration::Rename { to, .. } => *to = identifier(to),
            Alteration::Redefine { column: name, to } => {
                let old = column(name).map(|own| &own.allowed[..]).unwrap_or_default();
                to.allowed = to.allowed.take().and_then(|new| allowed_values(grounds, old, new));
                if to.allowed.is_none() && to.is_list.is_none() && to.is_unique.is_none() {
                    *step = as_asked(grounds, name.clone(), Some(to.clone()), dialogue).await?;
                }
            }
            Alteration::Drop { column: name } => *step = as_asked(grounds, name.clone(), None, dialogue).await?,
            _ => {}
        }
    }
    Ok(())
}

/// Nothing if the message speaks of none of them. Asked for one more, a model may list only that.
fn allowed_values(grounds: &Grounds<'_>, old: &[String], mut new: Vec<String>) -> Option<Vec<String>> {
    new.retain(|value| old.contains(value) || grounds.asked.mentions(value));
    let is_addition = !new.iter().any(|value| old.contains(value));
    (!new.is_empty()).then(|| if is_addition { [old, &new].concat() } else { new })
}

/// A model writes a kind and NOT NULL from habit or the wrong way round, and drops a column that is only to be optional.
/// So it is asked what the message wants. `written` is nothing for a column that it has dropped.
async fn as_asked(
    grounds: &Grounds<'_>,
    column: String,
    written: Option<Redefinition>,
    dialogue: &mut Dialogue<'_>,
) -> Step<Alteration> {
    let requiring = |is_mandatory| Some(Redefinition { is_mandatory: Some(is_mandatory), ..Redefinition::default() });
    let of_kind = |kind| Some(Redefinition { kind: Some(kind), ..Redefinition::default() });
    let mut ways = match written {
        None => vec![("remove it", None)],
        Some(_) => vec![
            ("make it required", requiring(true)),
            ("make it a text", of_kind(Kind::String)),
            ("make it a number", of_kind(Kind::Number)),
            ("make it a date", of_kind(Kind::Date)),
            ("make it a date with a time", of_kind(Kind::Datetime)),
            ("make it a tick", of_kind(Kind::Boolean)),
        ],
    };
    ways.push(("make it optional", requiring(false)));
    ways.sort_by_key(|(_, own)| *own != written);
    let question = grounds.question(&format!("What is to be done with the field {column}"));
    match dialogue
        .pick(&CHANGES, &question, &Vec::from_iter(ways.iter().map(|(name, _)| name)))
        .await?
        .map(|at| ways.swap_remove(at).1)
    {
        Some(Some(to)) => Ok(Alteration::Redefine { column, to }),
        Some(None) => Ok(Alteration::Drop { column }),
        None if written.is_some() => Err(grounds.give_up(say!(grounds.language, "cause-exists", name = column))),
        None => Err(Stop::Lost),
    }
}

/// Asked about one row, a model may alter the whole table.
fn refuse_for_one_row(grounds: &Grounds<'_>, table: &str) -> Step<()> {
    let is_a_row = |name: &str| !words(name).iter().all(|word| grounds.schema.has_word(word));
    let mut named = grounds.hints.entities.iter().filter(|(own, _)| grounds.schema.tables[*own].name == table);
    let Some((_, name)) = named.find(|(_, name)| is_a_row(name)) else { return Ok(()) };
    let cause = say!(grounds.language, "cause-one-of-many", name = name);
    Err(grounds.unfounded(cause))
}

/// The label in the person's language, and in each that the operator has asked for.
async fn labels(grounds: &Grounds<'_>, name: &str, dialogue: &mut Dialogue<'_>) -> Step<Json> {
    let (own, plain, mut labels) = (grounds.language, name.replace('_', " "), Vec::new());
    let typed = grounds.asked.spelling_of(&plain).or((own == Language::English).then(|| plain.clone()));
    let others = grounds.label_languages.iter().map(String::as_str).filter(|code| *code != own.code());
    for code in [own.code()].into_iter().chain(others).collect::<Vec<_>>() {
        let label = match typed.clone().filter(|_| code == own.code()) {
            Some(typed) => typed,
            None => {
                let question = grounds.question(&format!(
                    "Translate \"{plain:.80}\" into the language whose ISO 639-1 code is {code}. Give only the translation, and no SQL."
                ));
                let answer =
                    dialogue.ask(&question, &json!({"type": "string", "minLength": 1, "maxLength": 40}), 60).await?;
                answer.as_str().unwrap_or(&plain).replace('_', " ")
            }
        };
        labels.push(json!({"string": capitalised(&label), "language": code}));
    }
    Ok(labels.into())
}
