//! Abiline's own records, a module for each kind: its fields, and every way in which it is read or written.
//!
//! The fields are a part of the stored format, and most are also those of the API.

mod agents;
mod apis;
mod apps;
mod call_statistics;
mod calls;
mod cards;
mod collection;
mod consents;
mod conversations;
mod deliveries;
mod feedback;
mod import_habits;
mod imports;
mod json_text;
mod lease;
mod logins;
mod questions;
mod semantics;
mod settings;
mod sign_ins;
mod sources;
mod tasks;
mod version;
mod webhooks;

pub use agents::{Agent, Agents, Whitelist};
pub use apis::{
    Api, ApiChange, Apis, Authentication, DraftParameter, Environment, Parameter, ParameterType, Protocol, SavedApi,
};
pub use apps::{App, AppFilter, Apps, Credential, Grants};
pub use call_statistics::{CallStatistics, DailyTokens, FailureCount, SuccessRate, Tally, Use};
pub use calls::{CallFilter, CallLog, Interval};
pub use cards::{CardFilter, CardStatus, Cards, Proposal, StoredCard};
pub use consents::{Consent, ConsentFilter, Consents};
pub use conversations::{Conversations, StoredConversation};
pub use deliveries::{Deliveries, Delivery};
pub use feedback::{AllFeedback, Feedback, SavedFeedback, Verdict};
pub use import_habits::ImportHabits;
pub use imports::{BatchReport, ImportStatus, Imports, ReportLines, StoredImport};
pub use json_text::JsonText;
pub use lease::Lease;
pub use logins::{Identity, Invitation, Login, Logins};
pub use questions::{Question, Questions, SavedQuestion};
pub use semantics::{SavedEntry, Semantics};
pub use settings::DatabaseSettings;
pub use sources::{SourceAccess, Sources, StoredSource};
pub use tasks::{DescribedTask, Task};
pub use version::{Editable, Version, Versioned};
pub use webhooks::{StoredWebhook, Webhooks};

pub use crate::call::{Call, CallKind, ProposalEvent, Via, refusing_checks};
pub use crate::stamps::{now, stamp};
