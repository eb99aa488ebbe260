//! Which rows a change takes, in plain words.

use abiline_engine::internal::{Language, number_text};
use abiline_engine::{Kind, say};
use abiline_sql::{Role, Schema};

use crate::sql::{Expr, Op, Origin, Select, Source};

pub(super) fn explain_rows(select: &Select, schema: &Schema, language: Language) -> String {
    Explainer::new(select, schema, language).rows(select)
}

struct Explainer<'a> {
    schema: &'a Schema,
    language: Language,
    /// Whether a column needs its table's name to be told from others.
    names_tables: bool,
}

impl<'a> Explainer<'a> {
    fn new(select: &Select, schema: &'a Schema, language: Language) -> Self {
        let tables = select.parts().into_iter().filter_map(|part| Some(part.field()?.place?.0));
        Self { schema, language, names_tables: tables.clone().min() != tables.max() }
    }

    fn say(&self, id: &str) -> String {
        say!(self.language, id)
    }

    fn link(&self, id: &str) -> String {
        format!(" {} ", self.say(id))
    }

    fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>, separator: &str) -> String {
        exprs.into_iter().map(|expr| self.expr(expr, false)).collect::<Vec<_>>().join(separator)
    }

    fn source(&self, source: &Source) -> String {
        match &source.origin {
            Origin::Named(name) => name.clone(),
            Origin::Table(table) => self.schema.tables[*table].label(self.language),
            Origin::Queries(queries) => {
                let member = |(operator, query): &(&str, Select)| {
                    let operator = match *operator {
                        "" => String::new(),
                        "EXCEPT" => self.link("how-except"),
                        "INTERSECT" => self.link("how-intersect"),
                        _ => self.link("how-union"),
                    };
                    format!("{operator}{}", self.query(query))
                };
                queries.iter().map(member).collect()
            }
        }
    }

    fn query(&self, select: &Select) -> String {
        format!("({} {})", self.list(select.outputs.iter().map(|output| &output.expr), ", "), self.rows(select))
    }

    fn rows(&self, select: &Select) -> String {
        let and = &self.link("how-and");
        let sources: Vec<String> = select.sources.iter().map(|source| self.source(source)).collect();
        let mut text = match sources.is_empty() {
            true => self.say("how-no-table"),
            false => format!("{} {}", self.say("how-from"), sources.join(&self.link("how-with"))),
        };
        let mut add = |lead: String, part: String| text.extend((!part.is_empty()).then(|| format!(", {lead} {part}")));
        // A join along the only reference between two tables goes without saying.
        let is_plain_join = |condition: &&Expr| {
            let places = condition.as_link().and_then(|(one, other)| one.place.zip(other.place));
            places.is_some_and(|(one, other)| self.schema.paths(&[one.0], other.0) == [[(one, other)]])
        };
        add(self.say("how-where"), self.list(select.conditions().filter(|each| !is_plain_join(each)), and));
        add(self.say("how-groups"), self.list(&select.groups, and));
        add(self.say("how-having"), self.list(&select.having, and));
        let direction = ["how-ascending", "how-descending"].map(|id| self.say(id));
        let key = |(key, descends): &(Expr, bool)| {
            format!("{} ({})", self.expr(key, false), direction[usize::from(*descends)])
        };
        add(self.say("how-order"), select.order.iter().map(key).collect::<Vec<_>>().join(and));
        add(self.say("how-offset"), Some(select.offset).filter(|&n| n > 0).map(|n| n.to_string()).unwrap_or_default());
        add(self.say("how-limit"), select.limit.map(|limit| limit.to_string()).unwrap_or_default());
        text
    }

    fn expr(&self, expr: &Expr, is_negated: bool) -> String {
        let either = |ids: [&str; 2]| self.say(ids[usize::from(is_negated)]);
        let not = if is_negated { self.say("how-not") + " " } else { String::new() };
        let word = |expr: &Expr| self.expr(expr, false);
        let column = |expr: &Expr| expr.field()?.place.map(|place| self.schema.column(place));
        let (op, parts) = match expr {
            Expr::Apply(op, parts) => (op, parts),
            Expr::Field(field) => {
                let table = field.place.map(|(table, _)| self.schema.tables[table].label(self.language));
                let name = match table.zip(column(expr)) {
                    Some((table, key)) if key.role == Role::Key && key.property == "_id" => table,
                    Some((table, own))
                        if self.names_tables
                            && !field.name.contains('_')
                            && !matches!(own.role, Role::Reference(_)) =>
                    {
                        format!("{table} {}", own.label(self.language))
                    }
                    Some((_, own)) => own.label(self.language),
                    None => field.name.replace('_', " "),
                };
                return not + &name;
            }
            Expr::Text(text) => return format!("\"{text:.100}\""),
            Expr::Number(number) => return number_text(*number),
            Expr::Null => return self.say("how-empty"),
            Expr::Star(_) => return self.say("how-rows"),
            Expr::Query(query) => return self.query(query),
        };
        let is = either(["how-is", "how-is-not"]);
        match (op, &parts[..]) {
            (Op::Not, [inner]) => self.expr(inner, !is_negated),
            (Op::And | Op::Or, _) => {
                let link = if *op == Op::And { self.link("how-and") } else { self.link("how-or") };
                format!("{not}({})", self.list(parts, &link))
            }
            (Op::Compare("="), [flag, Expr::Number(_)]) if column(flag).is_some_and(|c| c.kind == Kind::Boolean) => {
                self.expr(flag, is_negated)
            }
            (Op::Compare("<>"), [one, other]) => self.expr(&one.clone().compare("=", other.clone()), !is_negated),
            (Op::Compare("LIKE"), [text, Expr::Text(pattern)]) => {
                format!("{} {is} {} \"{}\"", word(text), self.say("how-like"), pattern.replace('%', "…"))
            }
            (Op::Compare(sign), [one, other]) => {
                let relation = match *sign {
                    "<" => self.link("how-below"),
                    ">" => self.link("how-above"),
                    "<=" => self.link("how-at-most"),
                    ">=" => self.link("how-at-least"),
                    _ => " ".to_owned(),
                };
                format!("{} {is}{relation}{}", word(one), word(other))
            }
            (Op::In, [one, choices @ ..]) => {
                format!("{} {is} {} {}", word(one), self.say("how-among"), self.list(choices, ", "))
            }
            (Op::Between, [one, low, high]) => {
                format!("{} {is} {} {} – {}", word(one), self.say("how-within"), word(low), word(high))
            }
            (Op::Exists, [Expr::Query(query)]) => {
                format!("{} ({})", either(["how-exists", "how-exists-not"]), self.rows(query))
            }
            (Op::Compute(sign), [one, other]) => format!("({} {sign} {})", word(one), word(other)),
            (Op::Distinct, _) => format!("{} {}", self.say("how-distinct"), self.list(parts, ", ")),
            (Op::Case, _) => {
                let branch = |pair: &[Expr]| match pair {
                    [condition, result] => format!("{} {} {}", word(result), self.say("how-if"), word(condition)),
                    otherwise => format!("{} {}", self.say("how-otherwise"), self.list(otherwise, "")),
                };
                format!("({})", parts.chunks(2).map(branch).collect::<Vec<_>>().join(", "))
            }
            (Op::Function(name), _) => self.function(name, parts),
            (Op::Over(_), [call, keys @ ..]) => {
                format!("{} {} ({})", word(call), self.say("how-over"), self.list(keys, ", "))
            }
            _ => self.list(parts, ", "),
        }
    }

    fn function(&self, name: &str, arguments: &[Expr]) -> String {
        let (lead, arguments) = match (name, arguments) {
            ("count", _) => (self.say("how-count"), arguments),
            ("sum" | "total", _) => (self.say("how-sum"), arguments),
            ("avg", _) => (self.say("how-average"), arguments),
            ("min", _) => (self.say("how-lowest"), arguments),
            ("max", _) => (self.say("how-highest"), arguments),
            ("date", [Expr::Text(now), shifts @ ..]) if now == "now" => (self.say("how-today"), shifts),
            ("current_date", _) => (self.say("how-today"), arguments),
            ("strftime", [Expr::Text(format), date @ ..]) => match format.as_str() {
                "%Y" => (self.say("how-year"), date),
                "%m" | "%Y-%m" => (self.say("how-month"), date),
                "%d" | "%Y-%m-%d" => (self.say("how-day"), date),
                _ => (format.clone(), date),
            },
            _ => return format!("{name}({})", self.list(arguments, ", ")),
        };
        format!("{lead} {}", self.list(arguments, " ")).trim_end().to_owned()
    }
}
