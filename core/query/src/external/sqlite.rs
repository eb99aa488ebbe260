//! A SQLite file. It is opened read-only in a sandbox, which is killed to stop a statement.

use std::path::PathBuf;

use abiline_engine::{Result, async_trait};

use super::driver::{Driver, Statements};
use crate::result::Table;
use crate::sandbox::Sandbox;
use crate::source::Sql;
use crate::statement::FileStatement;

/// A view may need an extension that only the file's own program has, and then it has no columns here.
const COLUMNS: &str = "
    SELECT NULL, t.name, 1, NULL, c.name, c.type, NULL, c.pk > 0, NULL
    FROM (SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'view') AND ncol > 0) t
    CROSS JOIN pragma_table_xinfo(t.name) c
    WHERE t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid";

const FOREIGN_KEYS: &str = r#"
    SELECT NULL, t.name, k."from", NULL, k."table",
        coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = 1))
    FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
    WHERE t.type = 'table' GROUP BY t.name, k.id HAVING count(*) = 1"#;

/// A virtual table may take its rows from another, as a full-text index does.
const LINEAGE: &str = "
    SELECT 'view', name, NULL, sql, 'main' FROM sqlite_schema WHERE type = 'view'
    UNION ALL SELECT 'text', name, NULL, sql, NULL FROM sqlite_schema WHERE type = 'table' AND rootpage = 0
    UNION ALL SELECT 'generated', t.name, c.name, t.sql, NULL
    FROM (SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND rootpage > 0) t
    CROSS JOIN pragma_table_xinfo(t.name) c WHERE c.hidden IN (2, 3)";

pub(super) struct Sqlite(pub PathBuf);

#[async_trait]
impl Driver for Sqlite {
    fn statements(&self) -> Statements {
        Statements { columns: COLUMNS, foreign_keys: FOREIGN_KEYS, lineage: LINEAGE }
    }

    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table> {
        let (limit, zone) = (settings.result_limit, settings.zone_name().to_owned());
        let statement = FileStatement { path: self.0.clone(), sql: sql.to_owned(), limit, zone };
        let mut sandbox = Sandbox::take()?;
        let outcome = sandbox.run_on_file(statement).await?;
        sandbox.give_back();
        Ok(outcome?)
    }

    async fn can_write(&self, _: &Sql) -> Result<bool> {
        Ok(false)
    }
}
