//! Giving stored SQL the new names of types and properties. The columns of its result keep theirs, unless `*` or a
//! subquery gives them.

use abiline_engine::internal::{Renamer, Renaming, sql_words};
use abiline_query::{CHANGES, Dialect, identifier};
use sqlparser::ast::{Expr, Ident, ObjectName, SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableFactor};

use crate::data::as_stored;
use crate::schema::Schema;
use crate::scope::{Binding, Found, Lookup, Rows, Scope};
use crate::statement::Statement;
use crate::tree::{Step, bare, column_path, digits, ident, is_named, meant, nested, print};
use crate::walk::{Block, Purpose, factors, walk};

const JSON_COLUMNS: [&str; 8] = ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"];

inventory::submit!(Renamer(renamed));

fn renamed(renaming: &Renaming<'_>, sql: &str, of_type: Option<&str>) -> Option<String> {
    let text = of_type.map_or_else(|| sql.to_owned(), |name| format!("SELECT 1 FROM {} WHERE {sql}", identifier(name)));
    let (written, old) = (Statement::parse(&text, Dialect::Sqlite)?, as_stored(renaming.old));
    let (mut statement, mut is_stuck) = (written.clone(), false);
    walk(&mut statement.query, &old, &mut |block| spell_out_aliases(block, renaming));
    let was = Names::of(&statement, &old, renaming);
    walk(&mut statement.query, &old, &mut |block| {
        is_stuck |= is_beyond_it(block, renaming);
        rename_columns(block, renaming);
        rename_tables(block, renaming);
    });
    let is = Names::of(&statement, &as_stored(renaming.new), renaming);
    if is_stuck || seeks_old_name(sql, renaming) || is.unresolved > was.unresolved || is.exposed < was.exposed {
        return None;
    }
    match (&*statement.query.body, of_type) {
        _ if statement.query == written.query => Some(sql.to_owned()),
        (SetExpr::Select(select), Some(_)) => Some(print(select.selection.as_ref()?, Dialect::Sqlite)),
        _ => Some(statement.to_string()),
    }
}

/// In the table of changes a type's name is a text, of which only its author knows the meaning. They can add the new one first.
fn seeks_old_name(sql: &str, renaming: &Renaming<'_>) -> bool {
    let has_text = |name: &str| sql.contains(&format!("'{name}'"));
    let is_left_behind = |word| has_text(word) && renaming.of_type(word).is_some_and(|new| !has_text(new));
    sql_words(sql).any(|word| word.eq_ignore_ascii_case(CHANGES)) && sql_words(sql).any(is_left_behind)
}

/// Counts of a statement's names, which a rename must not make worse.
#[derive(Default)]
struct Names {
    /// They stand for no column, or for several.
    unresolved: usize,
    /// They stand for an output or a function's column, and a property with the same new name could take them over.
    exposed: usize,
}

impl Names {
    fn of(statement: &Statement, schema: &Schema, renaming: &Renaming<'_>) -> Self {
        let mut names = Self::default();
        walk(&mut statement.query.clone(), schema, &mut |block| {
            for (table, name) in block.parts().iter().filter_map(column_path) {
                match block.scope.look_up(table, name) {
                    Lookup::Missing | Lookup::Ambiguous(_) => names.unresolved += 1,
                    Lookup::Unknown if table.is_none() && renaming.is_new_name(&name.value) => names.exposed += 1,
                    _ => {}
                }
            }
        });
        names
    }
}

/// A join on columns of one name needs both to keep it, and a query of a `WITH` would hide a type that gets its name.
fn is_beyond_it(block: &Block<'_>, renaming: &Renaming<'_>) -> bool {
    let Scope { schema, merged, .. } = block.scope;
    block.scope.tables().into_iter().map(|table| &schema.tables[table].name).any(|table| {
        let is_hidden = |new| matches!(block.scope.rows(&Ident::new(new).into()), Some(Rows::Query(_) | Rows::Unknown));
        renaming.of_type(table).is_some_and(is_hidden)
            || merged.iter().any(|name| renaming.of_property(table, &name.value.to_lowercase()).is_some())
    })
}

/// What a table is called in the query afterwards. One that went by its own name goes by the new one.
fn new_alias(binding: &Binding, schema: &Schema, renaming: &Renaming<'_>) -> Ident {
    let own = binding.table().map(|table| &schema.tables[table].name).filter(|name| is_named(&binding.alias, name));
    own.and_then(|name| renaming.of_type(name)).map_or_else(|| binding.alias.clone(), |new| ident(new, Dialect::Sqlite))
}

/// In `WHERE` and `GROUP BY`, a column wins over an output of the same name. So one that a property is about to be
/// named like gives way to its expression, unless that is a number, which would be taken for an output's place.
fn spell_out_aliases(block: &mut Block<'_>, renaming: &Renaming<'_>) {
    let (scope, select) = (block.scope, block.select.clone());
    block.visit(&mut |step| {
        if let Step::Leave(expr) = step
            && let Expr::Identifier(name) = expr
            && renaming.is_new_name(&name.value)
            && is_alias(name, scope)
            && !is_json_column(name)
            && matches!(scope.look_up(None, name), Lookup::Unknown)
            && digits(bare(meant(expr, &select))).is_none()
        {
            *expr = nested(meant(expr, &select));
        }
    });
}

fn is_alias(name: &Ident, scope: &Scope<'_>) -> bool {
    scope.aliases.iter().any(|own| is_named(own, &name.value))
}

fn is_json_column(name: &Ident) -> bool {
    JSON_COLUMNS.iter().any(|own| is_named(name, own))
}

/// A scope takes `json_each` for a table that may have any column, and so looks no further for a name.
fn find_past_json(expr: &Expr, scope: &Scope<'_>) -> Option<Found> {
    scope.find(expr).or_else(|| {
        let (table, name) = column_path(expr)?;
        let is_own = is_json_column(name) || is_alias(name, scope);
        if table.is_some() || is_own || !matches!(scope.look_up(None, name), Lookup::Unknown) {
            return None;
        }
        Some(Found { is_outer: true, ..find_past_json(expr, scope.outer?)? })
    })
}

fn renamed_column(expr: &Expr, scope: &Scope<'_>, renaming: &Renaming<'_>) -> Option<Expr> {
    let ((table, name), found) = (column_path(expr)?, find_past_json(expr, scope)?);
    let stored = found.place.filter(|_| found.is_direct);
    let new =
        stored.and_then(|at| renaming.of_property(&scope.schema.tables[at.0].name, &scope.schema.column(at).property));
    let name = new.map_or_else(|| name.clone(), |new| ident(new, Dialect::Sqlite));
    // Alone, the name could now stand for another table's column, or for an output.
    let has_rivals = scope.bindings.len() > 1 || found.is_outer || is_alias(&name, scope);
    Some(match table.is_some() || has_rivals && renaming.is_new_name(&name.value) {
        true => Expr::CompoundIdentifier(vec![new_alias(scope.binding(&found.alias)?, scope.schema, renaming), name]),
        false => Expr::Identifier(name),
    })
}

fn rename_columns(block: &mut Block<'_>, renaming: &Renaming<'_>) {
    let (scope, written) = (block.scope, block.select.projection.clone());
    block.rewrite(&mut |expr| {
        if let Some(new) = renamed_column(expr, scope, renaming) {
            *expr = new;
        }
    });
    let name_of = |expr: &Expr| {
        column_path(bare(expr)).map_or_else(|| Ident::with_quote('"', expr.to_string()), |(_, name)| name.clone())
    };
    for (item, written) in block.select.projection.iter_mut().zip(written) {
        if let (SelectItem::UnnamedExpr(new), SelectItem::UnnamedExpr(old)) = (&*item, &written)
            && name_of(new) != name_of(old)
            && (block.purpose != Purpose::Operand || !block.order.is_empty())
        {
            *item = SelectItem::ExprWithAlias { expr: new.clone(), alias: name_of(old) };
        }
    }
}

fn rename_tables(block: &mut Block<'_>, renaming: &Renaming<'_>) {
    let scope = block.scope;
    for item in &mut block.select.projection {
        if let SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) = item
            && let Some(binding) = name.0.last().and_then(|last| scope.binding(last.as_ident()?))
        {
            *name = new_alias(binding, scope.schema, renaming).into();
        }
    }
    for factor in factors(&mut block.select.from) {
        if let TableFactor::Table { name, alias, args: None, .. } = factor
            && let Some(Rows::Table(table)) = scope.rows(name)
            && let Some(new) = renaming.of_type(&scope.schema.tables[table].name)
        {
            alias.take_if(|own| is_named(&own.name, &scope.schema.tables[table].name));
            *name = ObjectName::from(ident(new, Dialect::Sqlite));
        }
    }
}
