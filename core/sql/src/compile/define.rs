//! `CREATE TABLE` and `ALTER TABLE`: the writes for a type and its definitions.

use abiline_engine::internal::{Language, ServerDraft, number_text};
use abiline_engine::{Error, Kind, Result};
use abiline_query::Dialect;
use abiline_query::Sql;
use serde_json::{Value as Json, json};

use super::Verb;
use super::formula::Translator;
use super::rows::type_named;
use super::write::Write;
use crate::change::{Alteration, NewColumn, Term};
use crate::literal::Literal;
use crate::text::capitalised;
use crate::tree::print;

fn write(verb: Verb, mut params: Json) -> Write {
    if let Some(fields) = params.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    Write::Define { verb, params }
}

fn labels(given: Option<&Json>, name: &str, language: Language) -> Json {
    let plain = || json!([{"string": capitalised(&name.replace('_', " ")), "language": language.code()}]);
    given.cloned().unwrap_or_else(plain)
}

fn default(value: &Term) -> Result<Option<String>> {
    Ok(match value.literal() {
        Some(Literal::Null) => None,
        Some(Literal::Text(text)) => Some(text).filter(|text| !text.is_empty()),
        Some(Literal::Number(number)) => Some(number_text(number)),
        Some(Literal::Truth(truth)) => Some(truth.to_string()),
        None if value.0.to_string().to_lowercase().starts_with("current_") => Some("+0d".to_owned()),
        None => return Err(Error::invalid("A DEFAULT is a constant, CURRENT_DATE or CURRENT_TIMESTAMP")),
    })
}

pub(super) fn writes(draft: &ServerDraft, table: &str, steps: &[Alteration], sql: &Sql) -> Result<Vec<Write>> {
    let language = sql.language;
    let (is_new, mut steps) = (matches!(steps.first(), Some(Alteration::Create { .. })), steps.to_vec());
    let stored = if is_new { None } else { Some(type_named(draft, table)?) };
    let table = stored.map_or(table, |own| &own.name);
    // Without a name, an entity could not be shown or found again.
    if is_new && !steps.iter().any(|step| matches!(step, Alteration::Add(own) if own.name == "name")) {
        steps.insert(1, Alteration::Add(NewColumn::text("name")));
    }
    let old = stored.iter().flat_map(|own| &own.definitions).map(|own| (own.name.clone(), own.target_type()));
    let new = steps.iter().filter_map(|step| if let Alteration::Add(own) = step { Some(own) } else { None });
    let columns: Vec<_> = old.chain(new.map(|own| (own.name.clone(), own.target.clone()))).collect();
    let translator = Translator { catalogue: draft.catalogue(), table, columns: &columns };
    let of_step = |step: &Alteration| {
        Ok(match step {
            Alteration::Create { labels: given } => {
                write(Verb::CreateTable, json!({"name": table, "label": labels(given.as_ref(), table, language)}))
            }
            Alteration::Add(column) => write(Verb::AddColumn, definition(column, &translator, language)?),
            Alteration::Rename { column, to } => {
                write(Verb::RenameColumn, json!({"type": table, "property": column, "name": to}))
            }
            Alteration::Drop { column } => write(Verb::DropColumn, json!({"type": table, "property": column})),
            Alteration::Redefine { column, to } => {
                // SQL has one word for a short text and a long one.
                let old = stored.and_then(|own| own.definition(column)).map(|own| own.kind.field());
                let kind = to.kind.filter(|kind| old != Some(kind.field()));
                let params = json!({
                    "type": table, "property": column,
                    "kind": kind, "mandatory": to.is_mandatory, "list": to.is_list, "unique": to.is_unique, "set": to.allowed,
                    "timeZone": sql.zone.iana_name().filter(|_| matches!(kind, Some(Kind::Date | Kind::Datetime))),
                });
                write(Verb::AlterColumn, params)
            }
            Alteration::Require { condition, message } => {
                let condition = print(&condition.0, Dialect::Sqlite);
                write(Verb::AddCheck, json!({"type": table, "condition": condition, "message": message}))
            }
        })
    };
    steps.iter().map(of_step).collect()
}

fn definition(column: &NewColumn, translator: &Translator<'_>, language: Language) -> Result<Json> {
    let NewColumn { name, target, allowed, .. } = column;
    let formula = column.formula.as_ref().map(|own| translator.formula(&own.0)).transpose();
    Ok(json!({
        "entityType": translator.table,
        "name": name,
        "type": if target.is_some() { Kind::Reference } else { column.kind },
        "label": labels(column.labels.as_ref(), name, language),
        "search": (name == "name").then_some(true),
        "referenceQuery": target.as_ref().map(|target| format!("_type.string={target}")),
        "formula": formula.map_err(|error| error.prefixed(&format!("The formula of {name}")))?,
        "set": (!allowed.is_empty()).then_some(allowed),
        "list": column.is_list.then_some(true),
        "mandatory": column.is_mandatory.then_some(true),
        "unique": column.is_unique.then_some(true),
        "decimals": column.decimals,
        "default": column.default.as_deref().map(default).transpose()?.flatten(),
    }))
}
