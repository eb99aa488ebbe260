//! Which operation a statement becomes. An operation says so in its schema, so none is named here.

use abiline_engine::internal::OperationPlugin;
use serde::Deserialize;

/// Each stands for the parameters of the built-in operation that has it. Any other operation is reached by `CALL`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Insert,
    InsertMany,
    Update,
    UpdateMany,
    /// By a filter, which a statement has no need of: its rows are found first.
    UpdateWhere,
    RemoveValue,
    Move,
    Delete,
    DeleteMany,
    CreateTable,
    AddColumn,
    RenameColumn,
    DropColumn,
    AlterColumn,
    AddCheck,
    /// SQL has no word for it. Whoever wants it gives its parameters.
    Merge,
}

impl Verb {
    pub const KEYWORD: &str = "x-abiline-sql";

    pub fn of(plugin: &OperationPlugin) -> Option<Self> {
        Self::deserialize(plugin.schema.get(Self::KEYWORD)?).ok()
    }

    /// How a statement for it begins.
    pub fn opening(self) -> &'static str {
        match self {
            Self::Insert | Self::InsertMany => "INSERT INTO",
            Self::Delete | Self::DeleteMany => "DELETE FROM",
            Self::CreateTable => "CREATE TABLE",
            Self::AddColumn | Self::RenameColumn | Self::DropColumn | Self::AlterColumn | Self::AddCheck => {
                "ALTER TABLE"
            }
            Self::Merge => "MERGE",
            Self::Update | Self::UpdateMany | Self::UpdateWhere | Self::RemoveValue | Self::Move => "UPDATE",
        }
    }
}
