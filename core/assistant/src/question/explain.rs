//! A statement in plain words, so that a misread question shows.

use abiline_engine::Kind;
use abiline_engine::host::{Language, number_text};

use super::sql::{Expr, Op, Origin, Select, Source};
use crate::retrieve::{Role, Schema};

pub(super) fn explain(select: &Select, schema: &Schema, language: Language) -> String {
    let tables = select.parts().into_iter().filter_map(|part| Some(part.field()?.place?.0));
    let names_tables = tables.clone().min() != tables.max();
    let words = Explainer { schema, language, names_tables };
    let figures = select.outputs.iter().map(|output| &output.expr).filter(|expr| expr.field().is_none());
    let figures = Some(words.list(figures, ", ")).filter(|all| !all.is_empty()).map(|all| all + " ");
    format!(
        "{}: {}{}.",
        language.pick("How I got it", "Kuidas ma selle sain"),
        figures.unwrap_or_default(),
        words.rows(select)
    )
}

struct Explainer<'a> {
    schema: &'a Schema,
    language: Language,
    /// Whether a column needs its table's name to be told from others.
    names_tables: bool,
}

impl Explainer<'_> {
    fn say(&self, english: &'static str, estonian: &'static str) -> &'static str {
        self.language.pick(english, estonian)
    }

    fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>, separator: &str) -> String {
        exprs.into_iter().map(|expr| self.expr(expr, false)).collect::<Vec<_>>().join(separator)
    }

    fn source(&self, source: &Source) -> String {
        match &source.origin {
            Origin::Named(name) => name.clone(),
            Origin::Table(table) => self.schema.tables[*table].name.replace('_', " "),
            Origin::Queries(queries) => {
                let member = |(operator, query): &(&str, Select)| {
                    let operator = match *operator {
                        "" => "",
                        "EXCEPT" => self.say(" but not ", " välja arvatud "),
                        "INTERSECT" => self.say(" that are also ", " mis on ka "),
                        _ => self.say(" together with ", " koos "),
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
        let and = self.say(" and ", " ja ");
        let sources: Vec<String> = select.sources.iter().map(|source| self.source(source)).collect();
        let mut text = match sources.is_empty() {
            true => self.say("without any table", "ilma tabelita").to_owned(),
            false => format!("{} {}", self.say("from", "tabelist"), sources.join(self.say(" with ", " ja "))),
        };
        let mut add = |lead: &str, part: String| text.extend((!part.is_empty()).then(|| format!(", {lead} {part}")));
        // A join along the only reference between two tables goes without saying.
        let is_plain_join = |condition: &&Expr| {
            let places = condition.as_link().and_then(|(one, other)| one.place.zip(other.place));
            places.is_some_and(|(one, other)| self.schema.paths(&[one.0], other.0) == [[(one, other)]])
        };
        add(self.say("where", "kus"), self.list(select.conditions().filter(|each| !is_plain_join(each)), and));
        add(self.say("for each", "rühmitatuna:"), self.list(&select.groups, and));
        add(self.say("only if", "ainult kui"), self.list(&select.having, and));
        let direction = self.language.pick(["lowest first", "highest first"], ["kasvavalt", "kahanevalt"]);
        let key = |(key, descends): &(Expr, bool)| {
            format!("{} ({})", self.expr(key, false), direction[usize::from(*descends)])
        };
        add(self.say("sorted by", "järjestus:"), select.order.iter().map(key).collect::<Vec<_>>().join(and));
        add(
            self.say("skipping", "vahele jäetud"),
            Some(select.offset).filter(|&n| n > 0).map(|n| n.to_string()).unwrap_or_default(),
        );
        add(self.say("the first", "esimesed"), select.limit.map(|limit| limit.to_string()).unwrap_or_default());
        text
    }

    fn expr(&self, expr: &Expr, is_negated: bool) -> String {
        let either =
            |english: [&'static str; 2], estonian| self.language.pick(english, estonian)[usize::from(is_negated)];
        let word = |expr: &Expr| self.expr(expr, false);
        let column = |expr: &Expr| expr.field()?.place.map(|place| self.schema.column(place));
        let (op, parts) = match expr {
            Expr::Apply(op, parts) => (op, parts),
            Expr::Field(field) => {
                let table = field.place.map(|(table, _)| self.schema.tables[table].name.as_str());
                let name = match (table, column(expr).map(|column| &column.role)) {
                    (Some(table), Some(Role::Key)) if column(expr).is_some_and(|key| key.property == "_id") => {
                        table.to_owned()
                    }
                    (_, Some(Role::Reference(_))) => field.name.trim_end_matches("_id").to_owned(),
                    (Some(table), _) if self.names_tables && !field.name.contains('_') => {
                        format!("{table} {}", field.name)
                    }
                    _ => field.name.clone(),
                };
                return format!("{}{}", either(["", "not "], ["", "mitte "]), name.replace('_', " "));
            }
            Expr::Text(text) => return format!("\"{text:.100}\""),
            Expr::Number(number) => return number_text(*number),
            Expr::Null => return self.say("empty", "tühi").into(),
            Expr::Star(_) => return self.say("rows", "read").into(),
            Expr::Query(query) => return self.query(query),
        };
        let is = either(["is", "is not"], ["on", "ei ole"]);
        match (op, &parts[..]) {
            (Op::Not, [inner]) => self.expr(inner, !is_negated),
            (Op::And | Op::Or, _) => {
                let link = if *op == Op::And { self.say(" and ", " ja ") } else { self.say(" or ", " või ") };
                format!("{}({})", either(["", "not "], ["", "mitte "]), self.list(parts, link))
            }
            (Op::Compare("="), [flag, Expr::Number(_)]) if column(flag).is_some_and(|c| c.kind == Kind::Boolean) => {
                self.expr(flag, is_negated)
            }
            (Op::Compare("<>"), [one, other]) => self.expr(&one.clone().compare("=", other.clone()), !is_negated),
            (Op::Compare("LIKE"), [text, Expr::Text(pattern)]) => {
                format!("{} {is} {} \"{}\"", word(text), self.say("like", "nagu"), pattern.replace('%', "…"))
            }
            (Op::Compare(sign), [one, other]) => {
                let relation = match *sign {
                    "<" => self.say(" below", " alla"),
                    ">" => self.say(" above", " üle"),
                    "<=" => self.say(" at most", " kuni"),
                    ">=" => self.say(" at least", " vähemalt"),
                    _ => "",
                };
                format!("{} {is}{relation} {}", word(one), word(other))
            }
            (Op::In, [one, choices @ ..]) => {
                format!("{} {is} {} {}", word(one), self.say("among", "üks neist:"), self.list(choices, ", "))
            }
            (Op::Between, [one, low, high]) => {
                format!("{} {is} {} {} – {}", word(one), self.say("within", "vahemikus"), word(low), word(high))
            }
            (Op::Exists, [Expr::Query(query)]) => {
                format!(
                    "{} ({})",
                    either(["there is a row", "there is no row"], ["leidub rida", "ei leidu rida"]),
                    self.rows(query)
                )
            }
            (Op::Compute(sign), [one, other]) => format!("({} {sign} {})", word(one), word(other)),
            (Op::Distinct, _) => format!("{} {}", self.say("different", "erinevad"), self.list(parts, ", ")),
            (Op::Case, _) => {
                let branch = |pair: &[Expr]| match pair {
                    [condition, result] => format!("{} {} {}", word(result), self.say("if", "kui"), word(condition)),
                    otherwise => format!("{} {}", self.say("otherwise", "muidu"), self.list(otherwise, "")),
                };
                format!("({})", parts.chunks(2).map(branch).collect::<Vec<_>>().join(", "))
            }
            (Op::Function(name), _) => self.function(name, parts),
            (Op::Over(_), [call, keys @ ..]) => {
                format!("{} {} ({})", word(call), self.say("over", "üle"), self.list(keys, ", "))
            }
            _ => self.list(parts, ", "),
        }
    }

    fn function(&self, name: &str, arguments: &[Expr]) -> String {
        let (lead, arguments) = match (name, arguments) {
            ("count", _) => (self.say("the number of", "arv:"), arguments),
            ("sum" | "total", _) => (self.say("the sum of", "summa:"), arguments),
            ("avg", _) => (self.say("the average of", "keskmine"), arguments),
            ("min", _) => (self.say("the lowest", "vähim"), arguments),
            ("max", _) => (self.say("the highest", "suurim"), arguments),
            ("date", [Expr::Text(now), shifts @ ..]) if now == "now" => (self.say("today", "täna"), shifts),
            ("current_date", _) => (self.say("today", "täna"), arguments),
            ("strftime", [Expr::Text(format), date @ ..]) => match format.as_str() {
                "%Y" => (self.say("the year of", "aasta:"), date),
                "%m" | "%Y-%m" => (self.say("the month of", "kuu:"), date),
                "%d" | "%Y-%m-%d" => (self.say("the day of", "päev:"), date),
                _ => (format.as_str(), date),
            },
            _ => return format!("{name}({})", self.list(arguments, ", ")),
        };
        format!("{lead} {}", self.list(arguments, " ")).trim_end().to_owned()
    }
}
