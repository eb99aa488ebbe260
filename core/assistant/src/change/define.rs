//! `CREATE TABLE` and `ALTER TABLE`: new types and properties, with labels in the person's own words.

use abiline_engine::internal::Language;
use abiline_engine::{Kind, say};
use abiline_query::data_types;
use abiline_sql::{is_variant, words};
use serde_json::{Value as Json, json};

use super::{Call, Verb, formula};
use crate::check::{self, Finding};
use crate::retrieve::capitalised;
use crate::sql::{NewColumn, Reshaping};
use crate::stop::Step;
use crate::work::Work;

pub(super) fn identifier(name: &str) -> String {
    words(name).join("_").replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "")
}

impl Work<'_, '_> {
    pub(super) async fn define_type(&mut self, name: &str, mut columns: Vec<NewColumn>) -> Step<Vec<Call>> {
        let (operation, name) = (self.operation(Verb::CreateTable)?, identifier(name));
        if let Some(known) =
            self.type_named(&name).filter(|known| known.trim_end_matches('s') == name.trim_end_matches('s'))
        {
            return Err(self.give_up(say!(self.language(), "cause-exists", name = known)));
        }
        let (temp_id, label) = (self.toolbox.temp_id(0), self.labels(&name).await?);
        let mut calls = vec![(operation, json!({"name": name, "label": label}))];
        self.progress.defined.push(name.clone());
        columns.retain(|column| !["id", "name", &format!("{name}_id")].contains(&column.name.as_str()));
        // Without a name that can be searched for, an entity could not be shown or found again.
        let label = self.labels("name").await?;
        let params =
            json!({"entityType": temp_id, "name": "name", "type": Kind::String, "label": label, "search": true});
        calls.push((self.operation(Verb::AddColumn)?, params));
        for column in columns {
            // A model writes NOT NULL from habit.
            calls.push(self.definition(&temp_id, None, NewColumn { is_mandatory: false, ..column }).await?);
        }
        Ok(calls)
    }

    pub(super) async fn define_properties(&mut self, name: &str, columns: Vec<NewColumn>) -> Step<Vec<Call>> {
        let table = check::table(&self.schema, name);
        let (owner, mut calls) = match &table {
            Ok(table) => (self.schema.tables[*table].name.clone(), Vec::new()),
            Err(_) if let Some(proposed) = self.type_named(name) => (proposed, Vec::new()),
            // A table that is to get a name column can only be a new one.
            Err(_) if columns.iter().any(|column| column.name == "name") => {
                return self.define_type(name, columns).await;
            }
            Err(finding) => return Err(finding.clone().into()),
        };
        for column in columns {
            let is_there = |&table: &usize| self.schema.tables[table].columns.iter().any(|own| own.name == column.name);
            // SQLite cannot change a column, so a model adds it again.
            if table.as_ref().is_ok_and(is_there) && self.whole_table(name).is_ok() {
                calls.extend(self.reshape(name, vec![(column.name.clone(), Reshaping::Redefine(column))]).await?);
                continue;
            }
            calls.push(self.definition(&owner, table.clone().ok(), column).await?);
        }
        Ok(calls)
    }

    /// A type of the database, or one that the proposal defines.
    fn type_named(&self, name: &str) -> Option<String> {
        let stored = data_types(self.reader.catalogue()).into_iter().map(|each| &each.name);
        let known = stored.chain(&self.progress.defined).filter(|own| is_variant(own, name));
        known.min_by_key(|own| own.len().abs_diff(name.len())).cloned()
    }

    async fn definition(&mut self, owner: &str, table: Option<usize>, column: NewColumn) -> Step<Call> {
        let (operation, written) = (self.operation(Verb::AddColumn)?, identifier(&column.name));
        let stem = written.strip_suffix("_id");
        let target = column.target.as_deref().or(stem).and_then(|name| self.type_named(name));
        let name = stem.filter(|_| target.is_some()).unwrap_or(&written);
        if table.is_some_and(|table| self.schema.tables[table].columns.iter().any(|own| own.property == name)) {
            return Err(Finding::Exists(name.to_owned()).into());
        }
        let kind = if target.is_some() { Kind::Reference } else { column.kind };
        let mut params = json!({"entityType": owner, "name": name, "type": kind, "label": self.labels(name).await?});
        let allowed: Vec<String> = column.allowed.iter().filter_map(|value| self.asked.spelling_of(value)).collect();
        let formula = match &column.formula {
            Some(expr) => {
                let source = table.and_then(|table| {
                    formula::postfix(expr, &self.schema, table)
                        .or_else(|| formula::by_name(expr, name, &self.schema, table))
                });
                Some(source.ok_or_else(|| Finding::Formula(name.to_owned()))?)
            }
            None => None,
        };
        for (field, value) in [
            ("referenceQuery", json!(target.map(|target| format!("_type.string={target}")))),
            ("formula", json!(formula)),
            ("set", json!((allowed.len() > 1).then_some(allowed))),
            ("list", json!(column.is_list.then_some(true))),
            ("mandatory", json!(column.is_mandatory.then_some(true))),
        ] {
            if !value.is_null() {
                params[field] = value;
            }
        }
        Ok((operation, params))
    }

    /// The label in the person's language, and in each that the operator has asked for.
    async fn labels(&mut self, name: &str) -> Step<Json> {
        let (own, plain, mut labels) = (self.language(), name.replace('_', " "), Vec::new());
        let typed = self.asked.spelling_of(&plain).or((own == Language::English).then(|| plain.clone()));
        let others = self.label_languages.iter().map(String::as_str).filter(|code| *code != own.code());
        for code in [own.code()].into_iter().chain(others).collect::<Vec<_>>() {
            let label = match typed.clone().filter(|_| code == own.code()) {
                Some(typed) => typed,
                None => {
                    let question = format!(
                        "{}\n\nTranslate \"{plain:.80}\" into the language whose ISO 639-1 code is {code}. Give only the translation, and no SQL.",
                        self.asked.for_model()
                    );
                    let answer = self
                        .dialogue
                        .ask(&question, &json!({"type": "string", "minLength": 1, "maxLength": 40}), 60)
                        .await?;
                    answer.as_str().unwrap_or(&plain).replace('_', " ")
                }
            };
            labels.push(json!({"string": capitalised(&label), "language": code}));
        }
        Ok(labels.into())
    }
}
