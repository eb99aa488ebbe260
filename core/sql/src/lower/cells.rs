//! The stored cell for each column of the schema.

use abiline_engine::Kind;
use abiline_query::{Dialect, identifier, qualify};
use sqlparser::ast::{BinaryOperator, Expr, SelectItem};

use super::lists;
use crate::schema::{Role, Schema};
use crate::scope::{Found, Scope};
use crate::tree::{
    self, Step, aggregate, bare, digits, equality, literal, operands, output_name, print, raw, text, truth,
};
use crate::walk::{Block, spread_lists};

struct Cells<'a> {
    pub scope: &'a Scope<'a>,
    /// The lists that have a row for each item.
    pub spread: Vec<Found>,
}

pub(super) fn map(block: &mut Block<'_>) {
    let cells = Cells { scope: block.scope, spread: spread_lists(block.select, block.scope, block.purpose) };
    let names: Vec<_> = block.select.projection.iter().map(|item| output_name(item).cloned()).collect();
    block.rewrite(&mut |expr| {
        cells.adapt_operands(expr);
        if let Some(mapped) = cells.vocabulary(expr).or_else(|| cells.comparison(expr)).or_else(|| cells.column(expr)) {
            *expr = raw(mapped);
        }
    });
    // Whatever reads this query still finds its columns.
    for (item, name) in block.select.projection.iter_mut().zip(names) {
        if let (None, Some(alias), SelectItem::UnnamedExpr(expr)) = (output_name(item), name, &*item) {
            *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
        }
    }
    let whole = Cells { scope: block.scope, spread: Vec::new() };
    cells.spread.iter().for_each(|list| lists::spread(block, list, &whole.stored(list)));
}

/// To a statement, a reference holds its target's key. `cell` has the `_id`.
pub(super) fn key_of(found: &Found, cell: String, schema: &Schema) -> String {
    match found.place.map(|place| &schema.column(place).role) {
        Some(&Role::Reference(target)) if !found.is_stored && !schema.tables[target].key().is_opaque() => {
            let target = &schema.tables[target];
            let (key, table) = (identifier(&target.key().property), identifier(&target.name));
            format!("(SELECT _target.{key} FROM {table} _target WHERE _target._id = {cell})")
        }
        _ => cell,
    }
}

impl Cells<'_> {
    /// As it is stored, which for a list that is not spread is the whole array.
    pub fn stored(&self, found: &Found) -> String {
        let schema = self.scope.schema;
        match found.place.filter(|_| found.is_direct && !found.is_stored) {
            _ if self.is_spread(found) => format!("{}.{}", found.alias, lists::item_column(found)),
            Some(place) => format!("{}.{}", found.alias, schema.dialect.identifier(&schema.column(place).property)),
            None => found.qualified().to_string(),
        }
    }

    pub fn is_spread(&self, found: &Found) -> bool {
        self.spread.iter().any(|list| list.is_same(found))
    }

    /// As a statement takes it.
    pub fn value(&self, found: &Found) -> String {
        let is_one_id = self.is_spread(found) || found.is_direct && !found.is_list;
        if is_one_id { key_of(found, self.stored(found), self.scope.schema) } else { self.stored(found) }
    }

    /// Nothing if it can stay as it was written.
    fn column(&self, expr: &Expr) -> Option<String> {
        let (schema, found) = (self.scope.schema, tree::column_path(expr).and(self.scope.find(expr))?);
        let (value, own) = (self.value(&found), found.place.filter(|_| found.is_direct && !found.is_stored));
        let has_other_name =
            own.is_some_and(|place| is_renamed(&found.name.value, &schema.column(place).property, schema));
        (has_other_name || self.is_spread(&found) || value != self.stored(&found)).then_some(value)
    }

    /// The table whose `_id`s a column can be compared by, and the SQL for that `_id`.
    pub fn id(&self, found: &Found) -> Option<(usize, String)> {
        let schema = self.scope.schema;
        let place = found.place.filter(|_| !schema.is_external && (found.is_direct || found.is_list))?;
        match schema.column(place).role {
            Role::Key => Some((place.0, format!("{}._id", found.alias))),
            Role::Reference(target) => Some((target, self.stored(found))),
            _ => None,
        }
    }

    /// A condition on a list, or a join along a reference, which needs no key to be looked up.
    fn comparison(&self, expr: &Expr) -> Option<String> {
        any_item(expr, self).or_else(|| {
            let [one, other] = equality(expr)?.map(|side| self.id(&self.scope.find(side)?));
            let ((table, one), (same, other)) = one.zip(other).filter(|_| expr == bare(expr))?;
            (table == same).then(|| format!("{one} = {other}"))
        })
    }

    /// A term is true or false, and a metric is an aggregate already.
    fn vocabulary(&self, expr: &Expr) -> Option<String> {
        let formula = |expr: &Expr| {
            let (schema, found) = (self.scope.schema, self.scope.find(expr).filter(|found| found.is_direct)?);
            let (table, role) = (&schema.tables[found.place?.0], &schema.column(found.place?).role);
            let (Role::Term(sql) | Role::Metric(sql)) = role else { return None };
            let columns: Vec<&str> = table.columns.iter().map(|own| own.property.as_str()).chain(["_id"]).collect();
            let name = table.stored_name().rsplit('.').next()?;
            Some((
                matches!(role, Role::Term(_)),
                qualify(schema.dialect, sql, name, &columns, &found.alias.to_string()),
            ))
        };
        if let Some((name, arguments)) = aggregate(expr) {
            let (is_term, sql) = formula(arguments.first().filter(|_| name == "sum" || name == "total")?)?;
            return Some(if is_term { format!("count(CASE WHEN {sql} THEN 1 END)") } else { sql });
        }
        let (subject, holds) = match expr {
            Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => (&**left, truth(right)?),
            _ => (expr, true),
        };
        match formula(subject)? {
            (true, sql) => Some(format!("({sql} IS {}TRUE)", if holds { "" } else { "NOT " })),
            (false, sql) => (subject == expr).then_some(sql),
        }
    }

    /// An entity's number is always a real, and its time has a `T` in the middle. The schema tells of neither.
    fn adapt_operands(&self, expr: &mut Expr) {
        let scope = self.scope;
        if scope.schema.is_external {
            return;
        }
        let make_whole = |operand: &mut Expr| {
            if scope
                .column(operand)
                .is_some_and(|own| own.holds_whole_numbers() && own.role == Role::Plain && !own.is_list)
            {
                let cell = scope.find(operand).map(|found| self.stored(&found)).unwrap_or_default();
                *operand = raw(format!("iif({cell} = round({cell}), CAST({cell} AS INTEGER), {cell})"));
            }
        };
        match expr {
            Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } => {
                [left, right].into_iter().for_each(|side| make_whole(side))
            }
            Expr::BinaryOp { left, op: BinaryOperator::Divide, right } if digits(right).is_some() => make_whole(left),
            Expr::Cast { expr, data_type, .. } if data_type.to_string() == "TEXT" => make_whole(expr),
            _ => {}
        }
        let mut sides = operands(expr);
        if sides.iter().any(|side| scope.column(side).is_some_and(|column| column.kind == Kind::Datetime)) {
            for side in &mut sides {
                if let Some(time) = text(side).filter(|time| time.as_bytes().get(10) == Some(&b' ')) {
                    **side = literal(&time.replacen(' ', "T", 1));
                }
            }
        }
    }
}

/// The condition for a comparison that has a list on one side.
fn any_item(expr: &Expr, cells: &Cells<'_>) -> Option<String> {
    let (scope, mut test) = (cells.scope, expr.clone());
    let whole_list = |side: &Expr| scope.find(side).filter(|found| found.is_list && !cells.is_spread(found));
    // The list may stand in a function such as `lower`, but a function of JSON takes all of it.
    let list_in = |side: &Expr| match tree::call(side) {
        Some((name, arguments)) if ["lower", "upper", "trim"].contains(&name.as_str()) => {
            whole_list(arguments.first()?)
        }
        _ => whole_list(side),
    };
    let list = operands(&mut test).iter().find_map(|side| list_in(side))?;
    let other =
        equality(expr).and_then(|sides| sides.into_iter().filter_map(|side| scope.find(side)).find(|own| *own != list));
    let condition = match cells.id(&list).zip(other.and_then(|other| cells.id(&other))) {
        Some(((table, _), (same, id))) if table == same => format!("_item.value = {id}"),
        _ => {
            tree::visit(&mut test, &mut |step| {
                let Step::Leave(part) = step else { return };
                // Every column is named in full, since `json_each` has columns such as `id` and `type` too.
                *part = match tree::column_path(part).and(scope.find(part)) {
                    Some(found) if found.is_same(&list) => raw(key_of(&list, "_item.value".into(), scope.schema)),
                    Some(found) => raw(cells.value(&found)),
                    None => return,
                };
            });
            print(&test, Dialect::Sqlite)
        }
    };
    Some(format!("EXISTS (SELECT 1 FROM json_each({}) _item WHERE {condition})", cells.stored(&list)))
}

/// Whether the database would not find a thing by the name that the schema gives it.
pub(super) fn is_renamed(name: &str, stored: &str, schema: &Schema) -> bool {
    if schema.dialect == Dialect::Postgres { name != stored } else { !name.eq_ignore_ascii_case(stored) }
}
