//! The expressions that an outside database writes otherwise than SQLite does on the entities' tables.
//!
//! A small model writes one dialect, and the checks know one. PostgreSQL also converts nothing by itself, so this
//! keeps track of what kind each value is.

use abiline_engine::Kind;
use abiline_query::{ColumnInfo, Dialect, qualify};

use super::print::{Printer, joined};
use super::strict::{AT_MAX, AT_MIN};
use super::tree::{Expr, Field, Op};
use crate::retrieve::{Place, Role};

impl Printer<'_> {
    /// Nothing where the usual spelling will do.
    pub(super) fn translate(&self, expr: &Expr) -> Option<String> {
        let (dialect, Expr::Apply(op, parts)) = (self.schema.dialect?, expr) else { return None };
        let is_postgres = dialect == Dialect::Postgres;
        Some(match (op, &parts[..]) {
            (Op::Not, [Expr::Apply(Op::Compare("IS") | Op::Exists, _)]) => return None,
            (Op::Not, [inner]) => format!("{} IS NOT TRUE", self.operand(inner)),
            (Op::Function(name), [only]) if name == "count" && only.field().is_some() => {
                format!("count({})", self.stored(only))
            }
            _ if dialect == Dialect::Sqlite => return None,
            (Op::Compute("/"), [one, other]) => format!("{} / nullif({}, 0)", self.real(one), self.number(other)),
            (Op::Compute("||"), _) if is_postgres => joined(parts.iter().map(|part| self.text(part)), " || "),
            (Op::Compute("||"), _) => format!("concat({})", self.list(parts)),
            (Op::Compute("-"), _) if !is_postgres && parts.iter().all(|part| self.is_moment(part)) => {
                format!("datediff({})", self.list(parts))
            }
            (Op::Compute(sign), [one, other]) => format!("{} {sign} {}", self.number(one), self.number(other)),
            (Op::Cast("INTEGER"), [only]) if is_postgres => format!("trunc(CAST({} AS NUMERIC))", self.number(only)),
            (Op::Cast("INTEGER"), [only]) => format!("truncate({}, 0)", self.expr(only)),
            (Op::Cast("TEXT"), [only]) => dialect.as_text(&self.expr(only)),
            (Op::Cast(_), [only]) => format!("({})", self.real(only)),
            (Op::AsNumber, [only]) if is_postgres => {
                format!("CAST(substring({}, '^-?[0-9]+[.]?[0-9]*') AS NUMERIC)", self.expr(only))
            }
            (Op::AsNumber, [only]) => format!("CASE WHEN {0} REGEXP '^[-0-9]' THEN {0} + 0 END", self.expr(only)),
            (Op::Function(_), [only]) if self.column(only).is_some_and(|own| matches!(own.role, Role::Metric(_))) => {
                return None;
            }
            (Op::Function(name), _) => self.date_function(name, parts).or_else(|| self.function(name, parts))?,
            _ => return None,
        })
    }

    fn is_postgres(&self) -> bool {
        self.dialect() == Dialect::Postgres
    }

    fn function(&self, name: &str, arguments: &[Expr]) -> Option<String> {
        let is_postgres = self.is_postgres();
        let (distinct, arguments) = match arguments {
            [Expr::Apply(Op::Distinct, inner)] => ("DISTINCT ", &inner[..]),
            all => ("", all),
        };
        let numbers = || joined(arguments.iter().map(|each| self.number(each)), ", ");
        Some(match (name, arguments) {
            ("sum" | "total", [_]) => format!("sum({distinct}{})", numbers()),
            ("avg", [only]) => format!("avg({distinct}{})", self.real(only)),
            ("min" | "max", [only]) if is_postgres && self.kind(only) == Some(Kind::Boolean) => {
                format!("{}({})", if name == "min" { "bool_and" } else { "bool_or" }, self.expr(only))
            }
            ("min", [_, _, ..]) => format!("least({})", self.list(arguments)),
            ("max", [_, _, ..]) => format!("greatest({})", self.list(arguments)),
            ("round", [value, rest @ ..]) if is_postgres => {
                let places = rest.first().map_or("0".to_owned(), |places| self.expr(places));
                format!("round(CAST({} AS NUMERIC), {places})", self.number(value))
            }
            ("ifnull" | "coalesce", _) if arguments.iter().any(|each| matches!(each, Expr::Number(_))) => {
                format!("coalesce({})", numbers())
            }
            ("ifnull", _) => format!("coalesce({})", self.list(arguments)),
            ("iif" | "if", [_, _, _]) => self.expr(&Expr::Apply(Op::Case, arguments.to_vec())),
            ("group_concat", [value, rest @ ..]) => {
                let separator = rest.first().map_or("','".to_owned(), |separator| self.expr(separator));
                match is_postgres {
                    true => format!("string_agg({distinct}{}, {separator})", self.text(value)),
                    false => format!("group_concat({distinct}{} SEPARATOR {separator})", self.expr(value)),
                }
            }
            ("instr", [text, part]) if is_postgres => format!("strpos({}, {})", self.text(text), self.text(part)),
            ("length", [text]) => format!("char_length({})", self.text(text)),
            ("lower" | "upper" | "trim", [text]) => format!("{name}({})", self.text(text)),
            ("substr", [text, start, length @ ..]) => {
                let (text, length) = (self.text(text), length.first().map(|length| self.operand(length)));
                // SQLite counts a negative start from the end, and a start of 0 from just before the text.
                let (start, length) = match start {
                    Expr::Number(0.0) => ("1".to_owned(), length.map(|length| format!("{length} - 1"))),
                    Expr::Number(back) if *back < 0.0 => {
                        (format!("greatest(char_length({text}) + 1 - {}, 1)", -back), length)
                    }
                    start => (self.expr(start), length),
                };
                format!("substr({})", joined([text, start].into_iter().chain(length), ", "))
            }
            (AT_MIN | AT_MAX, [value, of]) => {
                let (shown, order) = (self.expr(value), self.sort_key(of, name == AT_MAX));
                if is_postgres {
                    return Some(format!("(array_agg({shown} ORDER BY {order}))[1]"));
                }
                // No name has these control characters, of which the first stands for NULL.
                let all = format!("group_concat(coalesce({shown}, '\u{1E}') ORDER BY {order} SEPARATOR '\u{1F}')");
                let first = format!("nullif(substring_index({all}, '\u{1F}', 1), '\u{1E}')");
                if self.kind(value) == Some(Kind::Number) { format!("({first} + 0)") } else { first }
            }
            _ => return None,
        })
    }

    /// As far as it is plain to see.
    pub(super) fn kind(&self, expr: &Expr) -> Option<Kind> {
        let (op, parts) = match expr {
            Expr::Field(_) if self.has_own_order(expr) => return None,
            Expr::Field(_) => return self.column(expr).map(|column| column.kind),
            Expr::Number(_) => return Some(Kind::Number),
            Expr::Query(query) => return self.kind(&query.outputs.first()?.expr),
            Expr::Apply(op, parts) => (op, parts),
            _ => return None,
        };
        Some(match op {
            Op::And | Op::Or | Op::Not | Op::Compare(_) | Op::In | Op::Between | Op::Exists => Kind::Boolean,
            Op::Compute("||") | Op::Cast("TEXT") => Kind::String,
            Op::Compute(_) | Op::Cast(_) | Op::AsNumber => Kind::Number,
            Op::Function(name) => match name.as_str() {
                "date" | "current_date" => Kind::Date,
                "datetime" | "current_timestamp" => Kind::Datetime,
                "strftime" | "substr" => Kind::String,
                "count" | "sum" | "avg" | "round" | "length" | "julianday" => Kind::Number,
                "min" | "max" | AT_MIN | AT_MAX => return self.kind(parts.first()?),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub(super) fn is_moment(&self, expr: &Expr) -> bool {
        matches!(self.kind(expr), Some(Kind::Date | Kind::Datetime))
    }

    fn number(&self, expr: &Expr) -> String {
        match self.kind(expr) {
            Some(Kind::Boolean) if self.is_postgres() => format!("CAST({} AS INTEGER)", self.expr(expr)),
            Some(Kind::String) if self.is_postgres() => format!("CAST({} AS NUMERIC)", self.expr(expr)),
            _ => self.operand(expr),
        }
    }

    /// A quotient of decimals has twenty digits or four, and a person wants neither.
    fn real(&self, expr: &Expr) -> String {
        let number = self.number(expr);
        if self.is_postgres() { format!("CAST({number} AS DOUBLE PRECISION)") } else { format!("{number} * 1e0") }
    }

    fn text(&self, expr: &Expr) -> String {
        let is_text = matches!(expr, Expr::Text(_)) || self.kind(expr) == Some(Kind::String);
        if is_text { self.operand(expr) } else { self.dialect().as_text(&self.expr(expr)) }
    }

    /// One of the `sides` of a comparison, as something that the others can be compared with.
    pub(super) fn comparable(&self, side: &Expr, op: &Op, sides: &[Expr]) -> String {
        let has = |kind: Kind| sides.iter().any(|other| self.kind(other) == Some(kind));
        let has_moment = has(Kind::Date) || has(Kind::Datetime);
        match side {
            _ if *op == Op::Compare("LIKE") => self.text(side),
            Expr::Text(text) if has_moment => {
                let first_day = "0000-01-01".get(text.len()..).unwrap_or_default();
                self.dialect().literal(&(text.replacen('T', " ", 1) + first_day))
            }
            // A file may spell its times in several ways.
            Expr::Field(_)
                if self.dialect() == Dialect::Sqlite
                    && self.kind(side) == Some(Kind::Datetime)
                    && sides[1] != Expr::Null =>
            {
                format!("datetime({})", self.expr(side))
            }
            _ if !self.is_postgres() => self.operand(side),
            // Keys are joined as they are, which their index needs.
            Expr::Field(_) if sides.iter().all(|other| self.is_cast(other)) => self.stored(side),
            _ if has(Kind::String) && self.is_moment(side) => self.text(side),
            _ if has(Kind::Number) => self.number(side),
            _ => self.operand(side),
        }
    }

    fn stored_column(&self, expr: &Expr) -> Option<&ColumnInfo> {
        let place = expr.field()?.place?;
        self.schema.tables[place.0].info.as_ref()?.column(&self.schema.column(place).property)
    }

    /// It is no text to PostgreSQL, and has an order that its text lacks.
    fn has_own_order(&self, expr: &Expr) -> bool {
        let is_span = |column: &ColumnInfo| column.declared == "interval" || column.declared.starts_with("time ");
        self.is_postgres()
            && self.stored_column(expr).is_some_and(|column| !column.allowed.is_empty() || is_span(column))
    }

    /// PostgreSQL has no `LIKE` or `min` for a UUID or JSON, so those are read as text.
    fn is_cast(&self, expr: &Expr) -> bool {
        self.is_postgres()
            && !self.has_own_order(expr)
            && self.stored_column(expr).is_some_and(|column| column.kind.is_none())
    }

    /// Without a cast to text.
    pub(super) fn stored(&self, expr: &Expr) -> String {
        match expr.field().zip(self.column(expr)).filter(|_| self.is_cast(expr)) {
            Some((field, column)) => self.cell(field, column),
            None => self.expr(expr),
        }
    }

    pub(super) fn external_field(&self, field: &Field, place: Place) -> String {
        let (column, table) = (self.schema.column(place), &self.schema.tables[place.0]);
        let Some(info) = &table.info else { return self.cell(field, column) };
        match &column.role {
            Role::Term(formula) | Role::Metric(formula) => {
                let names: Vec<&str> = info.columns.iter().map(|own| own.name.as_str()).collect();
                qualify(self.dialect(), formula, info.path.last().unwrap_or(&info.name), &names, &field.source)
            }
            Role::Key if info.column(&column.property).is_none() => {
                format!("nullif(concat_ws('|', {}), '')", self.key_parts(field).join(", "))
            }
            _ if self.is_postgres() && info.column(&column.property).is_some_and(|own| own.declared == "money") => {
                format!("CAST({} AS NUMERIC)", self.cell(field, column))
            }
            _ if self.is_cast(&Expr::Field(field.clone())) => self.dialect().as_text(&self.cell(field, column)),
            _ => self.cell(field, column),
        }
    }

    /// For a key that is no column: the parts of the primary key, or else all the columns. Otherwise nothing.
    pub(super) fn key_parts(&self, field: &Field) -> Vec<String> {
        let table = field.place.filter(|place| place.1 == 0).map(|place| &self.schema.tables[place.0]);
        let Some(info) =
            table.and_then(|own| own.info.as_ref().filter(|info| info.column(&own.key().property).is_none()))
        else {
            return Vec::new();
        };
        let has_key = info.columns.iter().any(|column| column.is_key);
        let parts =
            info.columns.iter().filter(|column| if has_key { column.is_key } else { column.declared != "json" });
        parts.map(|column| self.qualified(&field.source, &column.name)).collect()
    }
}
