//! The names of Abiline's own collections. Entu's are `entity`, `property` and `stats`.

pub(crate) const APIS: &str = "abiline_apis";
pub(crate) const CALLS: &str = "abiline_log";
pub(crate) const CARDS: &str = "abiline_cards";
pub(crate) const CONVERSATIONS: &str = "abiline_sessions";
pub(crate) const DELIVERIES: &str = "abiline_deliveries";
pub(crate) const EXECUTIONS: &str = "abiline_executions";
pub(crate) const FEEDBACK: &str = "abiline_feedback";
pub(crate) const IMPORTS: &str = "abiline_imports";
pub(crate) const IMPORT_BATCHES: &str = "abiline_import_batches";
pub(crate) const IMPORT_FILES: &str = "abiline_import_files";
pub(crate) const IMPORT_HABITS: &str = "abiline_import_habits";
pub(crate) const IMPORT_REPORTS: &str = "abiline_import_reports";
pub(crate) const JOBS: &str = "abiline_jobs";
pub(crate) const LOGINS: &str = "abiline_logins";
pub(crate) const MESSAGES: &str = "abiline_messages";
pub(crate) const PARTS: &str = "abiline_parts";
pub(crate) const PAUSED_WEBHOOKS: &str = "abiline_paused_webhooks";
pub(crate) const QUESTIONS: &str = "abiline_questions";
pub(crate) const SEMANTICS: &str = "abiline_semantics";
pub(crate) const SETTINGS: &str = "abiline_settings";
pub(crate) const SOURCES: &str = "abiline_sources";
pub(crate) const WEBHOOKS: &str = "abiline_webhooks";

/// Its one document is the write lock, and has the format's version.
pub(crate) const GUARD: &str = "abiline_guard";
/// The field of that document which every commit increments.
pub(crate) const COMMIT_COUNT: &str = "turn";

/// The database for what belongs to the whole server, which is the collections below.
pub(crate) const SERVER_DATABASE: &str = "abiline";
pub(crate) const AGENTS: &str = "agents";
pub(crate) const APPS: &str = "apps";
pub(crate) const ATTEMPTS: &str = "attempts";
pub(crate) const CONSENTS: &str = "consents";
pub(crate) const ENDED_TOKENS: &str = "ended_tokens";
pub(crate) const LEASES: &str = "leases";
pub(crate) const RATES: &str = "rates";
pub(crate) const TICKETS: &str = "tickets";
