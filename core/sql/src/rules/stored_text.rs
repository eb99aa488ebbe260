//! A text that a column is compared with, and never has. The answer would be a confident "none".

use abiline_engine::{Id, Kind};
use sqlparser::ast::{BinaryOperator, Expr, InTarget, Value};
use sqlparser::parser::Parser;

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::schema::{Column, Place, Role, Schema};
use crate::scope::Scope;
use crate::statement::Statement;
use crate::text::{fold, has_words, is_slip};
use crate::tree::{digits, literal, only, text};
use crate::walk::{Block, walk};

pub(super) const RULE: Rule = Rule { name: "stored_text", check: Check::EachSelect(check) };
const SHOWN_VALUES: usize = 12;
/// A longer text is not kept in a sample, so nothing is known of it.
const MAX_BYTES: usize = 200;

/// A column that must have one of some texts or, if negated, none of them.
struct Comparison<'e> {
    column: &'e Expr,
    place: Place,
    texts: Vec<String>,
    negated: bool,
}

impl<'e> Comparison<'e> {
    fn of(expr: &'e Expr, scope: &Scope<'_>) -> Option<Self> {
        let (column, others, negated) = match expr {
            Expr::BinaryOp { left, op: op @ (BinaryOperator::Eq | BinaryOperator::NotEq), right } => {
                (left, std::slice::from_ref(&**right), *op == BinaryOperator::NotEq)
            }
            Expr::In { expr, target: InTarget::List(choices), negated, .. } => (expr, &choices[..], *negated),
            _ => return None,
        };
        let (schema, found) = (scope.schema, scope.find(column).filter(|found| !found.is_stored)?);
        let (place, own) = (found.place?, schema.column(found.place?));
        // Nobody knows an `_id`, so a number in its place is made up, or is a part of a name.
        let is_opaque = schema.identity(place).is_some_and(|table| schema.tables[table].key().is_opaque());
        let typed = |other: &Expr| text(other).or(digits(other).filter(|_| is_opaque)).map(str::to_owned);
        let texts: Vec<String> = others.iter().map(typed).collect::<Option<_>>()?;
        let holds_text = own.is_text() && !(schema.is_external && own.is_list);
        let is_name = |text: &String| own.kind == Kind::Number && text.trim().parse::<f64>().is_err();
        let is_known = texts.iter().all(|text| (1..=MAX_BYTES).contains(&text.len()) && text.parse::<Id>().is_err());
        (is_known && (holds_text || is_opaque || texts.iter().all(is_name))).then_some(Self {
            column,
            place,
            texts,
            negated,
        })
    }

    /// The columns that would have the texts: its own, and then those that name the rows which it stands for.
    fn homes(&self, schema: &Schema) -> Vec<Place> {
        let own = if let Role::Reference(target) = schema.column(self.place).role { (target, 0) } else { self.place };
        let table = schema.identity(self.place).into_iter();
        let labels = table.flat_map(|table| schema.tables[table].labels().into_iter().map(move |at| (table, at)));
        [own].into_iter().chain(labels).collect()
    }
}

/// The texts that a statement compares, each with a column that may have it.
pub fn compared_texts(statement: &Statement, schema: &Schema) -> Vec<(Place, String)> {
    let mut all = Vec::new();
    walk(&mut statement.query.clone(), schema, &mut |block| {
        for comparison in block.parts().iter().filter_map(|part| Comparison::of(part, block.scope)) {
            for home in comparison.homes(schema).into_iter().filter(|&home| schema.column(home).is_text()) {
                all.extend(comparison.texts.iter().map(|text| (home, text.clone())));
            }
        }
    });
    all
}

/// How a column has a text: in another letter case or spacing, or else as the one value that is near it.
fn spellings(typed: &str, (table, at): Place, schema: &Schema) -> Vec<String> {
    let (column, folded) = (schema.column((table, at)), fold(typed));
    let alike = |is_like: fn(&str, &str) -> bool| {
        column.values.iter().filter(|own| is_like(&own.folded, &folded)).collect::<Vec<_>>()
    };
    let mut stored = alike(|stored, typed| stored == typed);
    if let Some(exact) = stored.iter().find(|own| own.text == typed) {
        stored = vec![exact];
    }
    let allowed = column.allowed.iter().find(|own| fold(own) == folded);
    if let Some(allowed) = allowed.filter(|_| stored.is_empty()) {
        return vec![allowed.clone()];
    }
    // A part of a status may well be its opposite, as "active" is of "not active".
    let is_name = schema.tables[table].labels().contains(&at) && !column.is_category();
    let partial = if is_name { alike(has_words) } else { Vec::new() };
    if stored.is_empty() {
        stored.extend(if partial.is_empty() { only(alike(is_slip)) } else { only(partial) });
    }
    // A cell has the value in the asker's language, whichever one the text is in.
    stored.into_iter().flat_map(|own| [&own.text].into_iter().chain(&own.translations)).cloned().collect()
}

fn missing(text: &str, home: Place, schema: &Schema) -> Finding {
    let (column, folded) = (schema.column(home), fold(text));
    let values =
        column.allowed.iter().chain(column.values.iter().map(|own| &own.text).filter(|_| column.allowed.is_empty()));
    let known: Vec<String> = values.take(SHOWN_VALUES + 1).map(|own| format!("'{own:.40}'")).collect();
    let has_it = |own: &Column| own.is_text() && own.values.iter().any(|value| value.folded == folded);
    Finding::NoValue {
        text: text.to_owned(),
        column: schema.full_name(home),
        known: Some(known)
            .filter(|known| known.len() <= SHOWN_VALUES && column.is_text() && column.is_category())
            .unwrap_or_default(),
        elsewhere: schema
            .places()
            .filter(|&place| has_it(schema.column(place)))
            .map(|place| schema.full_name(place))
            .take(3)
            .collect(),
    }
}

/// The comparison with the texts as they are stored, if that is another one.
fn respell(comparison: &Comparison<'_>, schema: &Schema, findings: &mut Vec<Finding>) -> Option<Expr> {
    let (Comparison { column, texts, negated, .. }, homes) = (comparison, comparison.homes(schema));
    let has_any = |&home: &Place| texts.iter().any(|text| !spellings(text, home, schema).is_empty());
    let Some(home) = homes.iter().copied().find(has_any) else {
        let home = homes.iter().copied().find(|&home| schema.column(home).is_text()).unwrap_or(homes[0]);
        findings.extend(texts.iter().map(|text| missing(text, home, schema)));
        return None;
    };
    let mut stored = Vec::new();
    for typed in texts {
        match spellings(typed, home, schema) {
            none if none.is_empty() => {
                findings.push(missing(typed, home, schema));
                stored.push(typed.clone());
            }
            own => {
                findings.extend(
                    (!own.contains(typed)).then(|| Finding::Substituted { typed: typed.clone(), stored: own.clone() }),
                );
                stored.extend(own);
            }
        }
    }
    let among = |column: Expr, target: InTarget, negated: bool| Expr::In {
        expr: Box::new(column),
        target,
        negated,
        global: false,
    };
    let listed = InTarget::List(stored.iter().map(|text| literal(text)).collect());
    if home == homes[0] {
        return (stored != *texts).then(|| match &stored[..] {
            [one] => crate::tree::binary(
                (*column).clone(),
                if *negated { BinaryOperator::NotEq } else { BinaryOperator::Eq },
                literal(one),
            ),
            _ => among((*column).clone(), listed, *negated),
        });
    }
    let (table, name) = (&schema.tables[home.0], |name: &str| schema.dialect.identifier(name));
    let choices: Vec<String> = stored.iter().map(|text| schema.dialect.literal(text)).collect();
    let (key, label) = (name(&table.key().name), name(&schema.column(home).name));
    let rows = format!("SELECT {key} FROM {} WHERE {label} IN ({})", name(&table.name), choices.join(", "));
    let rows = Parser::new(schema.dialect.grammar()).try_with_sql(&rows).ok()?.parse_query().ok()?;
    Some(among((*column).clone(), InTarget::Subquery(rows), *negated))
}

/// An entity's boolean is never equal to the text 'true'.
fn unquote_truth(expr: &mut Expr, scope: &Scope<'_>) -> Option<Finding> {
    let Expr::BinaryOp { left, op: BinaryOperator::Eq | BinaryOperator::NotEq, right } = expr else { return None };
    scope.column(left).filter(|own| own.kind == Kind::Boolean && !scope.schema.is_external)?;
    let typed = text(right)?.to_owned();
    let truth: bool = typed.to_lowercase().parse().ok()?;
    **right = Expr::value(Value::Boolean(truth));
    Some(Finding::Substituted { typed, stored: vec![truth.to_string()] })
}

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut findings) = (block.scope, Vec::new());
    block.visit(&mut |step| {
        let crate::tree::Step::Leave(expr) = step else { return };
        findings.extend(unquote_truth(expr, scope));
        if let Some(respelt) = Comparison::of(expr, scope).and_then(|own| respell(&own, scope.schema, &mut findings)) {
            *expr = respelt;
        }
    });
    findings
}
