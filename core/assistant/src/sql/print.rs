//! From the tree, which is about the model's tables, to a statement on the tables of `/ai/query`.
//!
//! There a reference holds an `_id`, a list is a JSON array, and terms and metrics are no columns.

use std::cell::RefCell;
use std::collections::BTreeSet;

use abiline_engine::internal::number_text;
use abiline_query::{identifier, literal};
use abiline_sql::{Column, Role, Schema};

use super::statement::parse;
use super::tree::{Expr, Field, Op, Origin, Select, Source};

pub(crate) fn print(select: &Select, schema: &Schema) -> String {
    let printer = Printer { schema, spread: RefCell::default() };
    // The first pass only finds the lists that need a row for each item.
    printer.select(select, false);
    printer.select(select, false)
}

struct Printer<'a> {
    schema: &'a Schema,
    /// Each source's alias, with a list property of it.
    spread: RefCell<BTreeSet<(String, String)>>,
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

fn clause(keyword: &str, parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Some(joined(parts, separator))
        .filter(|all| !all.is_empty())
        .map_or_else(String::new, |all| format!(" {keyword} {all}"))
}

impl Printer<'_> {
    fn qualified(&self, source: &str, name: &str) -> String {
        let name = identifier(name);
        if source.is_empty() { name } else { format!("{}.{name}", identifier(source)) }
    }

    /// The rows `item`, with a list's items as their `value`.
    fn items(&self, list: &str) -> String {
        format!("json_each({list}) item")
    }

    fn list(&self, parts: &[Expr]) -> String {
        joined(parts.iter().map(|part| self.expr(part)), ", ")
    }

    /// Rows without a value come last. Otherwise the cheapest thing is one that has no price.
    fn sort_key(&self, key: &Expr, descends: bool) -> String {
        format!("{} {}", self.expr(key), if descends { "DESC" } else { "NULLS LAST" })
    }

    fn column(&self, expr: &Expr) -> Option<&Column> {
        expr.field()?.place.map(|place| self.schema.column(place))
    }

    /// With `as_ids`, its one output is compared with `_id`s.
    fn select(&self, select: &Select, as_ids: bool) -> String {
        let outputs = select.outputs.iter().map(|output| {
            let text = match (&output.expr, self.column(&output.expr)) {
                (expr, _) if as_ids => self.id(expr),
                (Expr::Field(field), Some(column))
                    if column.is_list && !select.is_distinct && !self.is_spread(field) =>
                {
                    let (item, list) =
                        (self.value(column, "item.value"), self.qualified(&field.source, &column.property));
                    format!("(SELECT group_concat({item}, ', ') FROM {})", self.items(&list))
                }
                (expr, _) => self.expr(expr),
            };
            let name = output.name.as_ref().or(output.expr.field().map(|field| &field.name)).map(|n| identifier(n));
            match name.filter(|name| text.rsplit('.').next() != Some(name)) {
                Some(name) if !as_ids => format!("{text} AS {name}"),
                _ => text,
            }
        });
        let mut text = format!("SELECT {}{}", if select.is_distinct { "DISTINCT " } else { "" }, joined(outputs, ", "));
        let mut filters: Vec<&Expr> = select.filters.iter().collect();
        for (place, source) in select.sources.iter().enumerate() {
            let is_earlier = |alias: &String| select.sources[..=place].iter().any(|each| each.alias == *alias);
            let is_own_join = |filter: &mut &Expr| {
                let is_inner = place > 0 && !source.is_optional && filter.reads(&source.alias);
                is_inner && filter.as_link().is_some_and(|(a, b)| is_earlier(&a.source) && is_earlier(&b.source))
            };
            let on: Vec<&Expr> = source.on.iter().chain(filters.extract_if(.., is_own_join)).collect();
            let keyword = if source.is_optional { "LEFT JOIN" } else { "JOIN" };
            text += &format!(" {} {}", if place == 0 { "FROM" } else { keyword }, self.source(source));
            text += &clause("ON", on.into_iter().map(|condition| self.condition(condition)), " AND ");
        }
        text += &clause("WHERE", filters.into_iter().map(|filter| self.condition(filter)), " AND ");
        text += &clause("GROUP BY", select.groups.iter().map(|key| self.id(key)), ", ");
        text += &clause("HAVING", select.having.iter().map(|condition| self.condition(condition)), " AND ");
        text += &clause("ORDER BY", select.order.iter().map(|(key, descends)| self.sort_key(key, *descends)), ", ");
        text.extend(select.limit.map(|limit| format!(" LIMIT {limit}")));
        text.extend((select.offset > 0).then(|| format!(" OFFSET {}", select.offset)));
        text
    }

    fn source(&self, source: &Source) -> String {
        let rows = match &source.origin {
            Origin::Named(name) => identifier(name),
            Origin::Table(table) => {
                let (table, spread) = (&self.schema.tables[*table], self.spread.borrow().clone());
                let name = identifier(&table.name);
                spread.iter().filter(|(alias, _)| *alias == source.alias).fold(name, |rows, (_, list)| {
                    let (item, items) = (identifier(&format!("{list} item")), self.items(&self.qualified("t", list)));
                    format!("(SELECT t.*, item.value AS {item} FROM {rows} t LEFT JOIN {items})")
                })
            }
            Origin::Queries(queries) => {
                let member = |(operator, query): &(&str, Select)| {
                    let is_cut = queries.len() > 1 && (query.limit.is_some() || !query.order.is_empty());
                    let query = self.select(query, false);
                    format!("{operator} {}", if is_cut { format!("SELECT * FROM ({query}) part") } else { query })
                };
                format!("({})", joined(queries.iter().map(member), " ").trim_start())
            }
        };
        let alias = identifier(&source.alias);
        if alias == rows || source.alias.is_empty() { rows } else { format!("{rows} {alias}") }
    }

    fn is_spread(&self, field: &Field) -> bool {
        let property = |place| (field.source.clone(), self.schema.column(place).property.clone());
        field.place.is_some_and(|place| self.spread.borrow().contains(&property(place)))
    }

    /// The stored cell, which for a list is one item.
    fn cell(&self, field: &Field, column: &Column) -> String {
        if !column.is_list {
            return self.qualified(&field.source, &column.property);
        }
        self.spread.borrow_mut().insert((field.source.clone(), column.property.clone()));
        self.qualified(&field.source, &format!("{} item", column.property))
    }

    /// What the model takes a cell for. To it, a reference holds its target's key.
    fn value(&self, column: &Column, cell: &str) -> String {
        match column.role {
            Role::Reference(target) if self.schema.tables[target].key().property != "_id" => {
                let target = &self.schema.tables[target];
                let (key, table) = (identifier(&target.key().property), identifier(&target.name));
                format!("(SELECT target.{key} FROM {table} target WHERE target._id = {cell})")
            }
            _ => cell.to_owned(),
        }
    }

    /// The table whose `_id`s can stand for the expression.
    fn identifies(&self, expr: &Expr) -> Option<usize> {
        match (expr, self.column(expr).map(|column| &column.role)) {
            (Expr::Query(query), _) if query.outputs.len() == 1 => self.identifies(&query.outputs[0].expr),
            (Expr::Field(field), Some(Role::Key)) => field.place.map(|(table, _)| table),
            (_, Some(Role::Reference(target))) => Some(*target),
            _ => None,
        }
    }

    /// For where it only matters which entity is meant, so that no key has to be looked up.
    fn id(&self, expr: &Expr) -> String {
        match (expr, self.column(expr)) {
            (Expr::Query(query), _) if self.identifies(expr).is_some() => format!("({})", self.select(query, true)),
            (Expr::Field(field), Some(Column { role: Role::Key, .. })) => self.qualified(&field.source, "_id"),
            (Expr::Field(field), Some(column @ Column { role: Role::Reference(_), .. })) => self.cell(field, column),
            (Expr::Apply(Op::Distinct, inner), _) if inner.len() == 1 => format!("DISTINCT {}", self.id(&inner[0])),
            _ => self.expr(expr),
        }
    }

    fn field(&self, field: &Field) -> String {
        let Some(place @ (table, _)) = field.place else { return self.qualified(&field.source, &field.name) };
        let (column, table) = (self.schema.column(place), &self.schema.tables[table].name);
        match &column.role {
            Role::Term(condition) => {
                format!(
                    "({} IN (SELECT _id FROM {} WHERE {condition}))",
                    self.qualified(&field.source, "_id"),
                    identifier(table)
                )
            }
            _ => self.value(column, &self.cell(field, column)),
        }
    }

    /// A metric's formula, on the rows of one source.
    fn metric(&self, expr: &Expr) -> Option<String> {
        let (field, Role::Metric(formula)) = (expr.field()?, &self.column(expr)?.role) else { return None };
        let Ok(mut select) = parse(&format!("SELECT {formula}")) else { return Some(formula.clone()) };
        select.rewrite(&mut |part| {
            if let Expr::Field(own) = part {
                own.source.clone_from(&field.source);
            }
        });
        Some(self.operand(&select.outputs[0].expr))
    }

    fn condition(&self, expr: &Expr) -> String {
        if let Expr::Apply(Op::Or, _) = expr { self.operand(expr) } else { self.expr(expr) }
    }

    fn operand(&self, expr: &Expr) -> String {
        match expr {
            Expr::Apply(Op::Function(_) | Op::Cast(_) | Op::AsNumber | Op::Case | Op::Over(_), _) => self.expr(expr),
            Expr::Apply(..) => format!("({})", self.expr(expr)),
            _ => self.expr(expr),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let (op, parts) = match expr {
            Expr::Field(field) => return self.field(field),
            Expr::Text(text) => return literal(text),
            Expr::Number(number) => return number_text(*number),
            Expr::Null => return "NULL".into(),
            Expr::Star(source) if source.is_empty() => return "*".into(),
            Expr::Star(source) => return format!("{}.*", identifier(source)),
            Expr::Query(query) => return format!("({})", self.select(query, false)),
            Expr::Apply(op, parts) => (op, parts),
        };
        let list = |parts: &[Expr]| self.list(parts);
        match op {
            Op::And => joined(parts.iter().map(|part| self.condition(part)), " AND "),
            Op::Or => joined(parts.iter().map(|part| self.expr(part)), " OR "),
            // Unlike NOT, this holds for a row that has no value, and is not undone by a NULL among a subquery's rows.
            Op::Not => match &parts[0] {
                Expr::Apply(Op::Compare("IS") | Op::Exists, _) => format!("NOT {}", self.expr(&parts[0])),
                inner => format!("{} IS NOT 1", self.operand(inner)),
            },
            Op::Compare(_) | Op::In | Op::Between => self.comparison(op, parts),
            // SQLite drops the fraction where both sides are whole, as two counts are.
            Op::Compute("/") => format!("{} * 1.0 / {}", self.operand(&parts[0]), self.operand(&parts[1])),
            Op::Compute(sign) => format!("{} {sign} {}", self.operand(&parts[0]), self.operand(&parts[1])),
            Op::Exists => format!("EXISTS {}", list(parts)),
            Op::Distinct => format!("DISTINCT {}", list(parts)),
            Op::Cast(kind) => format!("CAST({} AS {kind})", list(parts)),
            Op::AsNumber => format!("CASE WHEN {0} GLOB '[-0-9]*' THEN CAST({0} AS REAL) END", list(parts)),
            Op::Case => {
                let branch = |pair: &[Expr]| match pair {
                    [condition, result] => format!("WHEN {} THEN {}", self.expr(condition), self.expr(result)),
                    otherwise => format!("ELSE {}", list(otherwise)),
                };
                format!("CASE {} END", joined(parts.chunks(2).map(branch), " "))
            }
            Op::Function(name) => match &parts[..] {
                [only] if let Some(formula) = self.metric(only) => formula,
                [only] if name == "count" => format!("count({})", self.id(only)),
                [] if name.starts_with("current_") => name.clone(),
                _ => format!("{name}({})", list(parts)),
            },
            Op::Over(descending) => {
                let (partitions, keys) = parts[1..].split_at(parts.len() - 1 - descending.len());
                let key =
                    |(key, &descends): (_, &bool)| if descends { self.sort_key(key, true) } else { self.expr(key) };
                let keys = keys.iter().zip(descending).map(key);
                let partitions = clause("PARTITION BY", partitions.iter().map(|key| self.id(key)), ", ");
                format!("{} OVER ({})", self.expr(&parts[0]), (partitions + &clause("ORDER BY", keys, ", ")).trim())
            }
        }
    }

    fn comparison(&self, op: &Op, parts: &[Expr]) -> String {
        let is_identity = matches!(op, Op::Compare("=" | "<>") | Op::In)
            && self.identifies(&parts[0]).is_some()
            && parts.iter().all(|part| self.identifies(part) == self.identifies(&parts[0]));
        let side = |part: &Expr| if is_identity { self.id(part) } else { self.operand(part) };
        let rest = match (op, &parts[1..]) {
            (Op::Compare(sign), [other]) => format!("{sign} {}", side(other)),
            (Op::Between, [low, high]) => format!("BETWEEN {} AND {}", side(low), side(high)),
            (_, [query @ Expr::Query(_)]) => format!("IN {}", side(query)),
            (_, choices) => format!("IN ({})", joined(choices.iter().map(side), ", ")),
        };
        match (&parts[0], self.column(&parts[0])) {
            (Expr::Field(field), Some(column)) if parts[1] == Expr::Null => {
                format!("{} {rest}", self.qualified(&field.source, &column.property))
            }
            // A row meets a condition on its list if any item does, and is still one row.
            (Expr::Field(field), Some(column))
                if column.is_list && parts[1].field().is_none() && !self.is_spread(field) =>
            {
                let item = if is_identity { "item.value".to_owned() } else { self.value(column, "item.value") };
                let list = self.qualified(&field.source, &column.property);
                format!("EXISTS (SELECT 1 FROM {} WHERE {item} {rest})", self.items(&list))
            }
            (first, _) => format!("{} {rest}", side(first)),
        }
    }
}
