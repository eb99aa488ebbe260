//! From a row's new cells to the values that its entity gains and loses.

use std::collections::{HashMap, HashSet};

use abiline_engine::internal::{ServerDraft, parse_boolean, parse_date, parse_datetime, parse_number, refuse_inexact};
use abiline_engine::{Definition, EntityType, Error, Id, Kind, Query, Result, Value, View, closest};
use abiline_query::{Sql, Table};
use rust_decimal::prelude::{FromPrimitive, ToPrimitive};
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Value as Json, json};

use super::write::Edit;
use crate::change::Way;
use crate::schema::{Role, Schema};

const NAME: &str = "name.string";
const PARENT: &str = "_parent";
/// A float holds so many digits exactly. Those after them are noise, as in 0.99 × 1.1 = 1.0890000000000002.
const EXACT_DIGITS: i32 = 15;

/// A column that is written to.
pub(super) struct Target<'a> {
    /// Nothing for the parent.
    definition: Option<&'a Definition>,
    way: Way,
    is_computed: bool,
    /// For a reference that is given by another value than an `_id`: its type if that is known, and that value's path.
    key: (Option<String>, String),
}

impl Target<'_> {
    fn property(&self) -> &str {
        self.definition.map_or(PARENT, |own| &own.name)
    }

    pub fn kind(&self) -> Kind {
        self.definition.map_or(Kind::Reference, |own| own.kind)
    }
}

pub(super) struct Cells<'a> {
    pub draft: &'a ServerDraft,
    pub sql: &'a Sql,
    pub schema: Option<&'a Schema>,
    pub entity_type: &'a EntityType,
    /// The entities that have been looked up, by their key and its value.
    pub found: HashMap<((Option<String>, String), String), Id>,
}

/// To the property's decimals. Without those only the noise goes, which after a subtraction is as large as `old`'s.
fn rounded(number: f64, old: f64, decimals: Option<f64>) -> f64 {
    let exact = EXACT_DIGITS - 1 - number.abs().max(old.abs()).max(f64::MIN_POSITIVE).log10().floor() as i32;
    let round =
        |own: Decimal, places: i32| own.round_dp_with_strategy(places as u32, RoundingStrategy::MidpointAwayFromZero);
    let clean = Decimal::from_f64(number).filter(|_| (0..=28).contains(&exact)).map(|own| round(own, exact));
    let own = clean.map(|own| decimals.map_or(own, |places| round(own, places.clamp(0.0, 28.0) as i32)));
    own.and_then(|own| own.to_string().parse().ok().or(own.to_f64())).unwrap_or(number)
}

/// What two values of a property share if they are the same.
fn content(value: &Value) -> String {
    match value {
        Value { reference: Some(id), .. } => id.to_string(),
        // A cell has no fraction of a second.
        Value { datetime: Some(instant), .. } => instant.as_second().to_string(),
        Value { date: Some(_), .. } => format!("{:?}", value.day()),
        _ => format!("{:?}", (&value.string, value.number.map(|own| own + 0.0), value.boolean)),
    }
}

fn contents<'v>(values: impl IntoIterator<Item = &'v Value>) -> HashSet<String> {
    values.into_iter().map(content).collect()
}

/// As an operation takes it.
fn given(property: &str, value: &Value) -> Json {
    let (field, content) = match value {
        Value { reference: Some(id), .. } => ("reference", json!(id)),
        Value { number: Some(number), .. } => ("number", abiline_engine::internal::json_number(*number)),
        Value { boolean: Some(truth), .. } => ("boolean", json!(truth)),
        Value { datetime: Some(instant), .. } => ("datetime", json!(instant)),
        Value { date: Some(_), .. } => ("date", json!(value.day())),
        _ => ("string", json!(value.string)),
    };
    let mut given = json!({"type": property, field: content});
    value.language.iter().for_each(|code| given["language"] = code.as_str().into());
    given
}

impl<'a> Cells<'a> {
    pub fn target(&self, column: &str, way: Way, is_computed: bool) -> Result<Target<'a>> {
        let EntityType { name: table, definitions, .. } = self.entity_type;
        let shown = self.schema.and_then(|schema| {
            let own = schema.tables[schema.named(table)?].columns.iter().find(|own| own.name == column)?;
            Some((own, if let Role::Reference(to) = own.role { Some(&schema.tables[to]) } else { None }))
        });
        let property = shown.map_or(column, |(own, _)| &own.property);
        let definition = match definitions.iter().find(|own| own.name.eq_ignore_ascii_case(property)) {
            _ if property == PARENT => None,
            Some(own) if own.is_writable() && own.kind != Kind::File => Some(own),
            None if !property.starts_with('_') => {
                let similar = closest(column, definitions.iter().map(|own| own.name.as_str()));
                let hint = similar.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
                return Err(Error::invalid(format!("{table} has no column {column:.80}{hint}")));
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{table}.{column:.80} is filled in by the server, and cannot be set"
                )));
            }
        };
        let key = match shown.and_then(|(_, to)| to) {
            Some(to) if !to.key().is_opaque() => {
                (Some(to.name.clone()), format!("{}.{}", to.key().property, to.key().kind.field().unwrap_or("string")))
            }
            _ => (definition.and_then(Definition::target_type), NAME.to_owned()),
        };
        Ok(Target { definition, way, is_computed, key })
    }

    /// The entity that a text stands for in a column, if that holds one reference.
    pub async fn referred_to(&mut self, column: &str, text: &str) -> Result<Option<Id>> {
        let definition = self.entity_type.definitions.iter().find(|own| own.name.eq_ignore_ascii_case(column));
        let is_reference = column == PARENT || definition.is_some_and(|own| own.kind == Kind::Reference && !own.list);
        if !is_reference || text.is_empty() {
            return Ok(None);
        }
        let key = (definition.and_then(Definition::target_type), NAME.to_owned());
        self.entity_for(&Target { definition, way: Way::Set, is_computed: false, key }, text.to_owned()).await.map(Some)
    }

    async fn entity_for(&mut self, target: &Target<'_>, text: String) -> Result<Id> {
        let sought = (target.key.clone(), text);
        if let Some(id) = sought.1.parse().ok().or(self.found.get(&sought).copied()) {
            return Ok(id);
        }
        let ((entity_type, path), text) = &sought;
        let (kind, mut found) = (entity_type.as_deref().unwrap_or("entity"), Vec::new());
        for path in [path, NAME] {
            let query = entity_type.as_deref().map(Query::of_type).unwrap_or_default().limit(2);
            if let (Ok(query), []) = (query.filter(&format!("{path}.eq"), text), &found[..]) {
                found = self.draft.find(&query).await?.entities;
            }
        }
        match &found[..] {
            [] => Err(Error::invalid(format!("There is no {kind} \"{text:.80}\""))),
            [only] => Ok(*self.found.entry(sought).or_insert(only.id())),
            _ => Err(Error::invalid(format!("There is more than one {kind} \"{text:.80}\""))),
        }
    }

    async fn value(&mut self, target: &Target<'_>, cell: &Json, old: Option<&Value>) -> Result<Value> {
        let text = if let Json::Number(number) = cell { number.to_string() } else { Table::text(cell) };
        let misfit = || Error::invalid(format!("{} takes a {}, and not {text:.80}", target.property(), target.kind()));
        Ok(match target.kind() {
            Kind::Reference => self.entity_for(target, text).await?.into(),
            Kind::Number if let Some(number) = cell.as_f64().filter(|_| target.is_computed) => {
                let decimals = target.definition.and_then(Definition::decimals);
                rounded(number, old.and_then(|old| old.number).unwrap_or(0.0), decimals).into()
            }
            Kind::Number => {
                refuse_inexact(&text)?;
                cell.as_f64().or_else(|| parse_number(&text).ok()).ok_or_else(misfit)?.into()
            }
            Kind::Boolean => parse_boolean(&text).map_err(|_| misfit())?.into(),
            Kind::Date => parse_date(cell.as_str().ok_or_else(misfit)?).map_err(|_| misfit())?.into(),
            Kind::Datetime => {
                parse_datetime(cell.as_str().ok_or_else(misfit)?, &self.sql.zone).map_err(|_| misfit())?.into()
            }
            _ => text.into(),
        })
    }

    /// The values that a property has after its assignments, of those in the caller's language.
    async fn after(&mut self, steps: Vec<(&Target<'_>, &Json)>, old: &[&Value]) -> Result<Vec<Value>> {
        let (mut values, mut has_removed): (Vec<Value>, _) = (old.iter().copied().cloned().collect(), false);
        for (target, cell) in steps.into_iter().filter(|(target, _)| target.way != Way::Swap || !old.is_empty()) {
            let (is_list, mut new) = (target.definition.is_some_and(|own| own.list), Vec::new());
            let items = cell.as_str().filter(|_| is_list).and_then(|text| serde_json::from_str::<Vec<Json>>(text).ok());
            for item in items.unwrap_or_else(|| vec![cell.clone()]).iter().filter(|item| !item.is_null() && *item != "")
            {
                new.push(self.value(target, item, old.first().copied()).await?);
            }
            let count = values.len();
            match target.way {
                Way::Remove => {
                    let gone = contents(&new);
                    values.retain(|old| !gone.contains(&content(old)));
                }
                Way::Swap if !has_removed => {}
                way => {
                    values.retain(|_| is_list && way != Way::Set);
                    let mut known = contents(&values);
                    values.extend(new.into_iter().filter(|value| known.insert(content(value))));
                }
            }
            has_removed = values.len() < count;
        }
        Ok(values)
    }

    /// `entity` is the one that is changed: as the earlier statements have left it, and as it is stored if it is.
    pub async fn edit(
        &mut self,
        targets: &[Target<'_>],
        cells: &[Json],
        entity: Option<(&View, Option<&View>)>,
    ) -> Result<Edit> {
        let (mut edit, code) = (Edit::default(), self.sql.language.code());
        for (place, first) in targets.iter().enumerate() {
            let property = first.property();
            if targets[..place].iter().any(|earlier| earlier.property() == property) {
                continue;
            }
            let all = entity.iter().flat_map(|(now, _)| now.values(property)).filter(|own| !own.carries_roles());
            let is_multilingual = first.definition.is_some_and(|own| own.multilingual);
            let (old, foreign): (Vec<&Value>, Vec<&Value>) =
                all.partition(|own| !is_multilingual || own.language.as_deref().is_none_or(|own| own == code));
            // A small model's subquery or calculation gives nothing far more often by mistake than on purpose.
            let is_void = |target: &Target<'_>, cell: &Json| {
                self.schema.is_some() && target.is_computed && target.way == Way::Set && (cell.is_null() || cell == "")
            };
            let steps = targets.iter().zip(cells).filter(|(target, _)| target.property() == property);
            let steps: Vec<_> = steps.filter(|(target, cell)| !is_void(target, cell)).collect();
            if steps.is_empty() {
                continue;
            }
            let mut new = self.after(steps, &old).await?;
            // An empty cell has no value in any language.
            let (old, foreign) = if new.is_empty() && first.way == Way::Set {
                ([old, foreign].concat(), Vec::new())
            } else {
                (old, foreign)
            };
            new.iter_mut().for_each(|value| value.language = is_multilingual.then(|| code.to_owned()));
            let (before, after) = (contents(old.iter().copied()), contents(&new));
            let gone: Vec<Id> =
                old.iter().filter(|own| !after.contains(&content(own))).filter_map(|own| own.id).collect();
            let mut come = new.iter().filter(|own| !before.contains(&content(own)));
            let stored = entity.and_then(|(_, stored)| stored).map(|own| own.values(property)).unwrap_or_default();
            let stored: HashSet<Id> = stored.iter().filter_map(|own| own.id).collect();
            if property == PARENT {
                edit.parent = come.next().and_then(|parent| parent.reference);
                if new.is_empty() && !gone.is_empty() {
                    return Err(Error::invalid("An entity can be moved to another parent, but not to none"));
                }
            } else if gone.iter().all(|id| stored.contains(id)) {
                let mut gone = gone.into_iter();
                for value in come {
                    let mut given = given(property, value);
                    gone.next().into_iter().for_each(|id| given["valueId"] = json!(id));
                    edit.added.push(given);
                }
                edit.removed.extend(gone);
            } else {
                edit.cleared.push(property.to_owned());
                edit.added.extend(foreign.into_iter().chain(&new).map(|value| given(property, value)));
            }
        }
        Ok(edit)
    }
}

#[cfg(test)]
mod tests {
    use super::rounded;

    #[test]
    fn an_amount_comes_out_as_on_paper() {
        for (number, old, decimals, amount) in [
            (0.99 * 1.1, 0.99, None, 1.089),
            (0.99 * 1.1, 0.99, Some(2.0), 1.09),
            (0.67 * 1.5, 0.67, Some(2.0), 1.01),
            (1_000_000.1 - 1_000_000.0, 1_000_000.1, None, 0.1),
            (9_007_199_254_740_991.0, 0.0, None, 9_007_199_254_740_991.0),
            (1e-30, 0.0, None, 1e-30),
        ] {
            assert_eq!(rounded(number, old, decimals), amount);
        }
    }
}
