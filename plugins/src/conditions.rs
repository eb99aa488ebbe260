//! Running a type's condition on one entity. SQLite does that, so it means what it would in a `CHECK`.

use abiline_engine::jiff::Timestamp;
use abiline_engine::schema::sql_words;
use abiline_engine::{Definition, EntityType, Value, View};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, params_from_iter};

/// It has no table, and can neither loop nor make a long text.
fn open() -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    // Otherwise a misspelt name in double quotes would be a text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, 1_000_000)?;
    connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Select | AuthAction::Function { .. } | AuthAction::Read { .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(connection)
}

thread_local! {
    static SQLITE: rusqlite::Result<Connection> = open();
}

/// As SQLite's `datetime` writes it, so that the two compare.
pub fn time_text(instant: Timestamp) -> String {
    instant.strftime("%F %T").to_string()
}

fn cell(value: &Value) -> Cell {
    match (value.number, value.boolean, value.datetime) {
        (Some(number), ..) if value.string.is_none() => number.into(),
        (_, Some(truth), _) => truth.into(),
        (.., Some(instant)) => time_text(instant).into(),
        _ => value.identity().into(),
    }
}

pub struct Test<'a> {
    /// The properties that it names.
    pub properties: Vec<&'a Definition>,
    statement: String,
}

impl<'a> Test<'a> {
    /// Fails with SQLite's own words if it is no condition on this type.
    pub fn new(entity_type: &'a EntityType, sql: &str) -> Result<Self, String> {
        let without_texts: String = sql.split('\'').step_by(2).collect::<Vec<_>>().join(" ");
        let is_named = |own: &&Definition| sql_words(&without_texts).any(|word| word.eq_ignore_ascii_case(&own.name));
        let properties: Vec<&Definition> = entity_type.definitions.iter().filter(is_named).collect();
        let columns: String = properties.iter().map(|own| format!(", ? AS \"{}\"", own.name)).collect();
        let statement = format!("SELECT NOT ({sql}\n) FROM (SELECT NULL{columns}) AS \"{}\"", entity_type.name);
        let test = Self { properties, statement };
        test.run(test.properties.iter().map(|_| Cell::Null)).map(|_| test)
    }

    /// As in SQL, one that an empty value leaves undecided is met. One that fails on these values is not.
    pub fn is_met_by(&self, entity: &View) -> bool {
        let cells = self.properties.iter().map(|own| entity.values(&own.name).first().map_or(Cell::Null, cell));
        self.run(cells).is_ok_and(|is_broken| is_broken != Some(true))
    }

    fn run(&self, cells: impl Iterator<Item = Cell>) -> Result<Option<bool>, String> {
        SQLITE.with(|connection| {
            let connection = connection.as_ref().map_err(ToString::to_string)?;
            let run = connection
                .prepare_cached(&self.statement)
                .and_then(|mut own| own.query_one(params_from_iter(cells), |row| row.get(0)));
            run.map_err(|error| match error {
                rusqlite::Error::SqlInputError { msg, .. } => msg,
                other => other.to_string(),
            })
        })
    }
}
