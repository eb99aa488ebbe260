//! What a statement may do. SQLite's authorizer decides, so no spelling of a write gets past it.

use std::ops::ControlFlow;
use std::sync::mpsc::channel;

use abiline_engine::closest;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};
use sqlparser::ast::visit_relations;
use sqlparser::parser::Parser;

use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::tables::Layout;

const MAX_STATEMENT_BYTES: usize = 20_000;
const MAX_TEXT_BYTES: i32 = 8 << 20;
/// SQLite keeps one count for the process, in which one statement runs at a time. The rows that it has fetched may take as much again.
pub(crate) const MAX_MEMORY_MIB: usize = 512;

pub(crate) fn limited(connection: Connection) -> rusqlite::Result<Connection> {
    connection
        .execute_batch(&format!("PRAGMA hard_heap_limit = {}; PRAGMA temp_store = MEMORY", MAX_MEMORY_MIB << 20))?;
    // Otherwise a misspelt "column" is taken for a string.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    for (limit, value) in [
        (Limit::SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES),
        (Limit::SQLITE_LIMIT_EXPR_DEPTH, 100),
        (Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200),
        (Limit::SQLITE_LIMIT_VDBE_OP, 100_000),
        (Limit::SQLITE_LIMIT_ATTACHED, 0),
    ] {
        connection.set_limit(limit, value)?;
    }
    Ok(connection)
}

/// What an action is called, if it is not allowed.
fn offence(action: &AuthAction<'_>) -> Option<&'static str> {
    let is_internal = |table: &str| table == "dbstat" || ["sqlite_", "pragma_"].iter().any(|p| table.starts_with(p));
    match action {
        AuthAction::Read { table_name, .. } if is_internal(&table_name.to_lowercase()) => {
            Some("reading SQLite's own tables")
        }
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Some("that function"),
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => None,
        AuthAction::Insert { table_name }
        | AuthAction::Update { table_name, .. }
        | AuthAction::Delete { table_name }
            if !is_internal(table_name) =>
        {
            Some("a write")
        }
        AuthAction::Attach { .. } | AuthAction::Detach { .. } => Some("ATTACH"),
        AuthAction::Pragma { .. } => Some("PRAGMA"),
        AuthAction::Transaction { .. } | AuthAction::Savepoint { .. } => Some("a transaction"),
        _ => Some("a change to the schema"),
    }
}

pub(crate) fn check_size(sql: &str) -> Result<(), Refusal> {
    if sql.len() > MAX_STATEMENT_BYTES || sql.contains('\0') {
        return Err(Refusal::OverLimit(format!("A statement has at most {MAX_STATEMENT_BYTES} bytes, and no NUL")));
    }
    Ok(())
}

/// Refuses all but one statement that only reads. It is not run.
pub(crate) fn inspect(connection: &mut Connection, sql: &str, layouts: &[Layout]) -> Result<(), Refusal> {
    check_size(sql)?;
    let (report_offence, offences) = channel();
    let authorizer = move |context: AuthContext<'_>| {
        offence(&context.action).map_or(Authorization::Allow, |offence| {
            let _ = report_offence.send(offence);
            Authorization::Deny
        })
    };
    connection.authorizer(Some(authorizer)).map_err(explain)?;
    // VACUUM and EXPLAIN ask the authorizer nothing of their own.
    let prepared = connection.prepare(sql).map(|s| s.readonly() && s.is_explain() == 0 && s.column_count() > 0);
    connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>).map_err(explain)?;
    match (offences.try_recv(), prepared) {
        (Ok(offence), _) => Err(Refusal::not_read_only(offence)),
        (_, Ok(false)) => Err(Refusal::not_read_only("that statement")),
        // SQLite refuses these on a virtual table before it asks the authorizer.
        (_, Err(error)) if cause(&error).ends_with(" may not be modified") => Err(Refusal::not_read_only("a write")),
        (_, Err(error))
            if [" may not be altered", " may not be indexed", " on virtual tables"]
                .iter()
                .any(|end| cause(&error).ends_with(end)) =>
        {
            Err(Refusal::not_read_only("a change to the schema"))
        }
        (_, Err(error)) => Err(with_hint(error, sql, layouts)),
        (_, Ok(true)) => refuse_other_database(sql),
    }
}

/// SQLite finds a virtual table by its name, whatever database stands before that.
fn refuse_other_database(sql: &str) -> Result<(), Refusal> {
    let statements = Parser::parse_sql(Dialect::Sqlite.grammar(), sql).unwrap_or_default();
    let other = visit_relations(&statements, |name| match &name.0[..] {
        [database, _] if database.as_ident().is_none_or(|own| !own.value.eq_ignore_ascii_case("main")) => {
            ControlFlow::Break(format!("no such table: {:.200}", name.to_string()))
        }
        _ => ControlFlow::Continue(()),
    });
    let hint = "name a table alone, and give an outside database as the `source`";
    other.break_value().map_or(Ok(()), |cause| Err(Refusal::invalid(cause, hint)))
}

fn invalid(error: &rusqlite::Error, hint: &str) -> Refusal {
    Refusal::invalid(cause(error), hint)
}

fn cause(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        rusqlite::Error::Empty => "it is empty".to_owned(),
        rusqlite::Error::InvalidParameterName(name) => format!("the parameter {name} has no value"),
        other => other.to_string(),
    }
}

pub(crate) fn explain(error: rusqlite::Error) -> Refusal {
    match (&error, error.sqlite_error_code()) {
        (rusqlite::Error::MultipleStatement, _) => Refusal::not_read_only("a second statement"),
        (_, Some(ErrorCode::OutOfMemory)) => {
            Refusal::OverLimit(format!("The statement needs over {MAX_MEMORY_MIB} MiB of memory"))
        }
        (_, Some(ErrorCode::TooBig)) => {
            Refusal::OverLimit(format!("A text or a row is over {} MiB", MAX_TEXT_BYTES >> 20))
        }
        _ => invalid(&error, "the dialect is SQLite's"),
    }
}

fn with_hint(error: rusqlite::Error, sql: &str, layouts: &[Layout]) -> Refusal {
    let (text, sql) = (cause(&error), sql.to_lowercase());
    let missing = |what: &str| text.strip_prefix(what)?.split(" - ").next()?.rsplit('.').next();
    let named = layouts.iter().filter(|layout| sql.contains(&layout.name));
    let (name, known): (_, Vec<&str>) = match (missing("no such table: "), missing("no such column: ")) {
        (Some(table), _) => (table, layouts.iter().map(|layout| layout.name.as_str()).collect()),
        (_, Some(column)) => {
            (column, named.flat_map(|layout| &layout.columns).map(|known| known.name.as_str()).collect())
        }
        _ => return explain(error),
    };
    invalid(&error, &suggestion(name.trim_matches('"'), &known))
}

/// A hint for a name that is none of the known ones.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> String {
    match closest(name, known.iter().copied()) {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => format!("there are: {:.400}", known.join(", ")),
    }
}
