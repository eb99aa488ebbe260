//! A database's own vocabulary: what its people mean by "overdue" or "revenue".

use abiline_engine::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::{Arguments, Source, Sql, TableInfo};

const MAX_NAMES: usize = 20;
const MAX_NAME: usize = 200;
const MAX_SQL: usize = 4_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[schemars(rename = "SemanticEntry")]
pub enum Entry {
    Term(Term),
    Metric(Metric),
    Example(Example),
}

/// A word for some of a type's entities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Term {
    pub name: String,
    #[serde(default)]
    pub synonyms: Vec<String>,
    #[serde(rename = "type")]
    pub entity_type: String,
    /// In SQL, such as `due < date('now') AND NOT returned`.
    pub condition: String,
    /// The source that it is about, if it is not about the entities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// A figure that is computed from a type's entities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metric {
    pub name: String,
    #[serde(default)]
    pub synonyms: Vec<String>,
    #[serde(rename = "type")]
    pub entity_type: String,
    /// An aggregate in SQL, such as `sum(quantity * price)`.
    pub expression: String,
    /// The source that it is about, if it is not about the entities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// A question, with the statement that answers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    pub question: String,
    pub sql: String,
    /// The source that it is about, if it is not about the entities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Entry {
    /// What a question may call it.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Term(Term { name, synonyms, .. }) | Self::Metric(Metric { name, synonyms, .. }) => {
                [name].into_iter().chain(synonyms).map(String::as_str).collect()
            }
            Self::Example(example) => vec![&example.question],
        }
    }

    pub fn entity_type(&self) -> Option<&str> {
        match self {
            Self::Term(Term { entity_type, .. }) | Self::Metric(Metric { entity_type, .. }) => Some(entity_type),
            Self::Example(_) => None,
        }
    }

    pub fn source(&self) -> Option<&str> {
        let (Self::Term(Term { source, .. })
        | Self::Metric(Metric { source, .. })
        | Self::Example(Example { source, .. })) = self;
        source.as_deref()
    }

    /// Gives it the names of its source and its table as those spell them.
    pub fn respell(&mut self, name: &str, table: Option<String>) {
        let (Self::Term(Term { source, .. })
        | Self::Metric(Metric { source, .. })
        | Self::Example(Example { source, .. })) = self;
        *source = Some(name.to_owned());
        if let (Self::Term(Term { entity_type, .. }) | Self::Metric(Metric { entity_type, .. }), Some(table)) =
            (self, table)
        {
            *entity_type = table;
        }
    }

    pub fn sql(&self) -> &str {
        match self {
            Self::Term(term) => &term.condition,
            Self::Metric(metric) => &metric.expression,
            Self::Example(example) => &example.sql,
        }
    }

    /// A condition or an expression as one operand, also if it ends in a comment.
    pub fn operand(&self) -> String {
        let sql = self.sql().trim();
        format!("({sql}{})", if sql.contains("--") { "\n" } else { "" })
    }

    /// What no two entries of a database share.
    pub fn key(&self) -> String {
        let name = self.names()[0].split_whitespace().collect::<Vec<_>>().join(" ");
        let source = self.source().map(|source| format!("{source}/")).unwrap_or_default();
        format!("{source}{}:{name}", self.entity_type().unwrap_or_default()).to_lowercase()
    }

    /// Refuses an entry that cannot run on this source.
    pub async fn check(&self, source: &dyn Source, sql: &Sql) -> Result<()> {
        let is_name = |name: &&str| name.contains(char::is_alphanumeric) && name.chars().count() <= MAX_NAME;
        if self.names().len() > MAX_NAMES || !self.names().iter().all(is_name) || self.sql().len() > MAX_SQL {
            return Err(Error::invalid(format!(
                "An entry has 1 to {MAX_NAMES} names of up to {MAX_NAME} characters, and up to {MAX_SQL} bytes of SQL"
            )));
        }
        let rehearse = async |statement: &str| sql.rehearse(source, statement, &Arguments::new()).await;
        let Some(name) = self.entity_type() else { return rehearse(self.sql()).await.map(drop) };
        let (tables, dialect) = (source.tables(), source.dialect());
        let table = TableInfo::find(&tables, name).map_or_else(|| dialect.identifier(name), |own| own.in_sql(dialect));
        // Only a whole expression is valid both between these words and in brackets.
        let (between, in_brackets) = (format!("CASE WHEN {}\nIS NULL THEN 1 END", self.sql()), self.operand());
        if let Self::Term(_) = self {
            rehearse(&format!("SELECT {between} FROM {table}")).await?;
            return rehearse(&format!("SELECT 1 FROM {table} WHERE {in_brackets}")).await.map(drop);
        }
        for figure in [between, in_brackets] {
            if rehearse(&format!("SELECT {figure} FROM {table}")).await?.rows.is_empty() {
                return Err(Error::invalid(
                    "A metric gives one figure for many rows; put it in sum(), avg() or count()",
                ));
            }
        }
        Ok(())
    }
}
