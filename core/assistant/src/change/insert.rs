//! `INSERT`: new entities, with only the values that the message gives.

use abiline_engine::internal::number_text;
use abiline_engine::say;
use abiline_sql::{Place, Stored, fold, words};
use serde_json::{Value as Json, json};

use super::values::{Given, Trust};
use super::{Call, Verb};
use crate::check::{self, Finding};
use crate::retrieve::inert;
use crate::sql::Expr;
use crate::stop::Step;
use crate::work::{Created, Work};

/// The items of `ARRAY['a', 'b']` or of `'a, b'` for a list, and otherwise the one value.
pub(super) fn items(expr: Expr, is_list: bool) -> Vec<Expr> {
    match &expr {
        _ if let Some(("array" | "json_array", items)) = expr.as_call().filter(|_| is_list) => items.to_vec(),
        Expr::Text(text) if is_list => {
            let parts =
                text.split(',').map(|part| part.trim_matches(|c: char| c.is_whitespace() || "[]{}\"".contains(c)));
            parts.filter(|part| !part.is_empty()).map(|part| Expr::Text(part.to_owned())).collect()
        }
        _ => vec![expr],
    }
}

impl Work<'_, '_> {
    pub(super) async fn insert(&mut self, table: &str, rows: Vec<Vec<(String, Expr)>>) -> Step<Vec<Call>> {
        let (operation, table) = (self.operation(Verb::Insert)?, check::table(&self.schema, table)?);
        let mut calls = Vec::new();
        for mut row in rows {
            let reversed: Vec<(Place, Expr)> = row.iter().filter_map(|each| self.reversed_link(table, each)).collect();
            row.retain(|each| self.reversed_link(table, each).is_none());
            let values = self.new_values(table, row).await?;
            let (parents, own): (Vec<_>, Vec<_>) =
                values.into_iter().partition(|(place, _)| self.schema.column(*place).is_parent());
            let is_given = |place: Place| own.iter().any(|(other, _)| *other == place);
            let is_needed = |place: Place| {
                let column = self.schema.column(place);
                place.0 == table && column.is_writable && (own.is_empty() || column.is_required)
            };
            if let Some(lacking) = self.schema.places().find(|&place| is_needed(place) && !is_given(place)) {
                let (column, given) = (self.schema.column(lacking), json!(own).to_string());
                let overlooked = self.hints.unknown_names.iter().find(|name| !given.contains(*name));
                if let Some(name) = overlooked.filter(|_| column.is_text() && !self.progress.is_second_attempt) {
                    return Err(
                        Finding::Invalid(format!("{} must be set too. Store all of '{name}'.", column.name)).into()
                    );
                }
                return Err(self.ask_for(lacking));
            }
            let texts = own.iter().filter(|(place, _)| self.schema.column(*place).target().is_none());
            let texts: Vec<(Place, String)> =
                texts.filter_map(|(place, value)| Some((*place, value.as_str()?.to_owned()))).collect();
            let parent = parents.into_iter().map(|(_, parent)| parent).next().or_else(|| self.new_parent(table));
            if !self.progress.created.iter().any(|created| parent == Some(json!(created.temp_id))) {
                self.refuse_repeat(table, &texts, parent.is_some()).await?;
            }
            let properties: Json = own.into_iter().map(|(place, value)| self.property_value(place, value)).collect();
            let mut params = json!({"type": self.schema.tables[table].name, "properties": properties});
            if let Some(parent) = parent {
                params["parent"] = parent;
            }
            let (temp_id, texts) =
                (self.toolbox.temp_id(calls.len()), texts.into_iter().map(|(_, text)| text).collect());
            self.progress.created.push(Created { table, temp_id, texts });
            calls.push((operation, params));
            for (link, name) in reversed {
                let (other, column) = (self.find_named(link.0, name.clone()).await?, self.schema.column(link));
                // A room's one reference to people may be its manager, and not who sits in it.
                if !column.is_list && !other.values(&column.property).is_empty() && !self.is_named(link) {
                    let remark = say!(self.language(), "unused", things = format!("\"{}\"", other.name()));
                    self.progress.remarks.push(remark);
                    continue;
                }
                // A value that is no name stands for the row that has just been inserted.
                let assignment = (self.schema.column(link).name.clone(), Expr::Number(0.0));
                calls.extend(self.update(self.by_name(link.0, name), vec![assignment]).await?);
            }
        }
        Ok(calls)
    }

    /// For `instrument_id = 'Cello'` on a new student: the instrument's one reference to students, and that name.
    fn reversed_link(&self, table: usize, (column, value): &(String, Expr)) -> Option<(Place, Expr)> {
        check::column(&self.schema, table, column).err()?;
        let other = check::table(&self.schema, column.trim_end_matches("_id")).ok()?;
        let is_said = |name: &&str| self.hints.entities.iter().any(|(own, known)| *own == other && known == name);
        let name = value.parts().into_iter().filter_map(Expr::text).find(is_said)?;
        let leads_here = |&place: &Place| place.0 == other && self.schema.column(place).target() == Some(table);
        let [link] = self.schema.places().filter(leads_here).collect::<Vec<_>>()[..] else { return None };
        (!self.schema.column(link).is_parent()).then(|| (link, Expr::Text(name.to_owned())))
    }

    async fn new_values(&mut self, table: usize, row: Vec<(String, Expr)>) -> Step<Vec<(Place, Json)>> {
        let (mut values, mut homeless) = (Vec::new(), Vec::new());
        for (name, expr) in row {
            match check::writable_column(&self.schema, table, &name) {
                Ok(place) => {
                    for item in items(expr, self.schema.column(place).is_list) {
                        if let Given::Value(value) = self.given(place, item, Trust::AmongOthers).await? {
                            values.extend(Some((place, value)).filter(|new| !values.contains(new)));
                        }
                    }
                }
                Err(finding) => homeless.push((finding, expr)),
            }
        }
        // A value for a column that cannot take it matters only if the message has it, and no other column does.
        let kept = words(&json!(values.iter().map(|(_, value)| value).collect::<Vec<_>>()).to_string());
        for (finding, expr) in homeless {
            let text = match (&expr, &finding) {
                (Expr::Number(_), Finding::Unwritable(name, _)) if *name == self.schema.tables[table].key().name => {
                    continue;
                }
                (Expr::Number(number), _) => number_text(*number),
                _ => expr.parts().into_iter().filter_map(Expr::text).collect::<Vec<_>>().join(" "),
            };
            if self.asked.spelling_of(&text).is_some() && !words(&text).iter().all(|word| kept.contains(word)) {
                return Err(finding.into());
            }
        }
        Ok(values)
    }

    /// An entity of this proposal that rows of the table usually stand under.
    fn new_parent(&self, table: usize) -> Option<Json> {
        let parents = self.schema.tables[table].columns.iter().filter(|column| column.is_parent());
        let parents: Vec<usize> =
            parents.filter_map(|column| column.target()).filter(|&other| other != table).collect();
        self.progress
            .created
            .iter()
            .rfind(|created| parents.contains(&created.table))
            .map(|created| json!(created.temp_id))
    }

    /// News about an entity is easily taken for a new one.
    async fn refuse_repeat(&mut self, table: usize, texts: &[(Place, String)], has_parent: bool) -> Step<()> {
        let [label] = self.schema.tables[table].labels()[..] else { return Ok(()) };
        let place = (table, label);
        // A computed name, such as a person's, is usually made of the first two texts.
        let parts = texts.iter().take(2).map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");
        let name = texts.iter().find(|(own, _)| *own == place).map_or(parts, |(_, name)| name.clone());
        self.data.look_up_value(&mut self.schema, place, &name).await?;
        let column = self.schema.column(place);
        let (folded, parts) = (fold(&name), words(&name));
        let is_same = !column.is_category() && column.values.iter().any(|value| value.folded == folded);
        let has_it = |value: &Stored| !parts.is_empty() && parts.iter().all(|part| words(&value.folded).contains(part));
        let is_alike = self.progress.expects_update && column.values.iter().any(has_it)
            || !has_parent && self.hints.entities.iter().any(|(_, own)| fold(own) == folded);
        if !is_same && !is_alike {
            return Ok(());
        }
        // Two invoices may well have a row of the same name.
        let question = match is_same && !has_parent {
            true => format!("Does that say that there is a second {}?", inert(&name)),
            false => format!("Does that ask to add one more {}?", self.schema.tables[table].name),
        };
        if !self.agrees(&question).await? {
            return Err(Finding::Exists(name).into());
        }
        if is_same && !has_parent { Err(self.give_up(Finding::Exists(name).cause(self.language()))) } else { Ok(()) }
    }
}
