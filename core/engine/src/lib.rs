//! Entities, rights, formulas, the plugin contract and the planner.
//!
//! What this crate exports at its root, with [`reading`], [`schema`] and [`testing`], is the plugin API. It knows no HTTP, no
//! database driver and no language model.

mod catalogue;
mod chart_kind;
mod clock;
mod confidence;
mod derive;
mod digest;
mod draft;
mod error;
mod formula;
mod history;
mod installation;
mod language;
mod model;
mod notices;
mod occurrence;
mod people;
mod planner;
mod plugin;
mod query;
pub mod reading;
mod seed;
mod sentences;
mod snapshot;
pub mod testing;

pub use async_trait::async_trait;
pub use {jiff, schemars, serde, serde_json, serde_json::json};

pub use catalogue::{Catalogue, Definition, EntityType, Kind};
pub use draft::{Access, Draft, Edit, NewEntity, Page};
pub use error::{Error, ErrorKind, Problem, Result, closest};
pub use formula::{Field, Formula};
pub use installation::Installation;
pub use language::Language;
pub use model::{EventKind, Id, Right, Sharing, Value, View};
pub use plugin::{
    Day, Event, Example, Filter, FormulaText, Listener, Name, NewPropertyName, NewTypeName, Operation, Plugin,
    PropertyName, PropertySpec, PropertyValue, ReadTool, Returns, Revision, Risk, Rule, Scenario, Text, TimeOfDay,
    TypeName, TypeSpec, ValueId, Words,
};
pub use query::Query;
pub use sentences::Sentences;

/// For an operation or a rule that changes or checks types and definitions.
pub mod schema {
    pub use crate::catalogue::{CONDITION, Named, Translation, TypeCondition, sql_words};
}

/// What Abiline's own crates need of the engine. No part of the plugin API: it changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use inventory;

    pub use crate::catalogue::{
        CONDITION, Named, Renamer, Renaming, Replacement, Translation, TypeCondition, sql_words,
    };
    pub use crate::chart_kind::ChartKind;
    pub use crate::confidence::Confidence;
    pub use crate::digest::digest;
    pub use crate::draft::{
        Audience, DEFAULT_BATCH_SIZE, Footprint, Rehearsal, Scan, ServerDraft, Stranded, Touch, set_batch_size,
        set_default_zone,
    };
    pub use crate::error::unless_refused;
    pub use crate::formula::{Link, Relation};
    pub use crate::history::{History, HistoryPage, last_changes, last_edits_in_detail, names_of_people};
    pub use crate::installation::is_usable;
    pub use crate::language::Language;
    pub use crate::notices::{Notice, Recipient, Webhook, notices, plugin_webhooks};
    pub use crate::occurrence::Occurrence;

    pub mod clock {
        pub use crate::clock::{now, set};
    }

    pub mod people {
        pub use crate::people::{add, find, person, set_administrator, set_disabled};
    }

    pub use crate::model::{
        API_KEY, CREDENTIALS, Caller, DISABLED, ENTU_USER, Entity, Properties, ROLE_MARK, Row, SUPPORT_UNTIL, Search,
        Stamp, is_protected, json_number, number_text, refuse_inexact,
    };
    pub use crate::planner::{
        Action, Applied, Bulk, Change, Diff, Failure, GUARDED, MAX_OPERATIONS, Plan, PlannedRow, Proposed, Purpose,
        Receipt, Refusals, RowWrite, Run, Share, Shown, continue_long_change, rehearse_batch, roll_back, run_listener,
        run_read_tool, undo, undo_batch, undo_part, write_rows,
    };
    pub use crate::plugin::{
        Findings, ListenerEntry, MARK, Mark, OperationEntry, OperationPlugin, PluginEntry, ReadToolEntry,
        ReadToolPlugin, Registry, RuleEntry, schema_of, schema_problems,
    };
    pub use crate::query::{Comparison, Condition, Operand, Part, SearchWord, SortKey, Test};
    pub use crate::reading::{
        Amount, DateError, DateOrder, Decimal, Moment, Unit, is_code, parse_boolean, parse_date, parse_datetime,
        parse_number, rival_readings, truth_word, typed_amount,
    };
    pub use crate::seed::{add_sample, initialise};
    pub use crate::snapshot::{
        Backlog, Batches, Commit, Found, Hiding, Job, Referrers, SavedStatement, Scope, Snapshot,
    };
}
