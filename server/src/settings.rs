//! Each setting is a flag and an environment variable.

use std::path::PathBuf;
use std::time::Duration;

use abiline_assistant::Mode;
use abiline_engine::internal::DEFAULT_BATCH_SIZE;
use abiline_llm::Provider;
use abiline_query::Address;
use abiline_service::apps::parse_network;
use abiline_sql::Rules;
use anyhow::{Context, Result};
use axum::http::HeaderValue;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use ipnet::IpNet;
use jiff::tz::TimeZone;
use openidconnect::IssuerUrl;
use serde_json::{Map, Value as Json};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8470";

#[derive(Args, Clone)]
#[command(next_help_heading = "Storage")]
pub struct StorageSettings {
    /// Holds the local database, programs, models and secret [default: abiline in the user's data folder]
    #[arg(long, env = "ABILINE_DATA_DIR", global = true, value_name = "PATH")]
    data_dir: Option<PathBuf>,
    /// A replica set or sharded cluster [default: a MongoDB of Abiline's own]
    #[arg(long, env = "ABILINE_MONGODB_URL", global = true, hide_env_values = true, value_name = "URL")]
    pub mongodb_url: Option<String>,
    /// Signs tokens [default: generated once and kept in the data folder]
    #[arg(long, env = "ABILINE_JWT_SECRET", global = true, hide_env_values = true, value_name = "SECRET")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub jwt_secret: Option<String>,
    /// How many dependent entities a change renews in its own transaction. The rest is left to the background
    #[arg(long, env = "ABILINE_BATCH_SIZE", global = true, value_name = "ENTITIES")]
    #[arg(default_value_t = DEFAULT_BATCH_SIZE as u16, value_parser = value_parser!(u16).range(1..=1000))]
    pub batch_size: u16,
}

impl StorageSettings {
    /// Made on first use, for its owner only.
    pub fn data_dir(&self) -> Result<PathBuf> {
        use std::os::unix::fs::DirBuilderExt;
        let default = || dirs::data_local_dir().map(|folder| folder.join("abiline"));
        let folder = self.data_dir.clone().or_else(default).context("there is no home folder; set ABILINE_DATA_DIR")?;
        let made =
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.canonicalize());
        made.with_context(|| format!("cannot use the data folder {}", folder.display()))
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Model")]
pub struct ModelSettings {
    /// The kind of model service
    #[arg(long, env = "ABILINE_LLM", default_value = "ollama", ignore_case = true)]
    #[arg(value_parser = either([("ollama", Provider::Ollama), ("openai", Provider::OpenAi)]))]
    pub llm: Provider,
    /// For openai it ends in /v1 [default: a running Ollama, or one of Abiline's own]
    #[arg(long, env = "ABILINE_LLM_URL", value_name = "URL", hide_env_values = true, value_parser = http_url)]
    pub llm_url: Option<String>,
    /// [default: qwen3:4b-instruct, or Granite 3.3 2B where that cannot be pulled]
    #[arg(long, env = "ABILINE_MODEL", value_parser = NonEmptyStringValueParser::new())]
    pub model: Option<String>,
    /// Sent to the model service as a bearer token
    #[arg(long, env = "ABILINE_LLM_KEY", hide_env_values = true, value_name = "KEY")]
    llm_key: Option<String>,
    /// A JSON object that is merged into every request to the model, such as {"reasoning_effort": "low"}
    #[arg(long, env = "ABILINE_LLM_EXTRA", hide_env_values = true, value_name = "JSON", value_parser = json_object)]
    llm_extra: Option<Map<String, Json>>,
    /// [default: guided for ollama, native for openai]
    #[arg(long, env = "ABILINE_LLM_MODE", ignore_case = true, value_name = "MODE")]
    #[arg(value_parser = either([("guided", Mode::Guided), ("native", Mode::Native)]))]
    llm_mode: Option<Mode>,
    /// The model's context [default: 8192 for guided, and for native 16384 with ollama and 65536 with openai]
    #[arg(long, env = "ABILINE_LLM_CONTEXT", value_name = "TOKENS", value_parser = value_parser!(u32).range(2048..))]
    llm_context: Option<u32>,
    /// For a whole turn, with its wait in the queue, but without a local model's first reading of a prompt
    #[arg(long, env = "ABILINE_LLM_TIMEOUT", default_value_t = 300, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    llm_timeout: u32,
    /// For one SQL statement, the fetching of its rows included
    #[arg(long, env = "ABILINE_SQL_TIMEOUT", default_value_t = 10, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    sql_timeout: u32,
    /// Turns that use the model at once [default: 1 for ollama, 8 for openai]
    #[arg(long, env = "ABILINE_LLM_CONCURRENCY", value_name = "TURNS", value_parser = value_parser!(u16).range(1..))]
    llm_concurrency: Option<u16>,
    /// Operations to offer the model beyond the default ones, such as set_access
    #[arg(long, env = "ABILINE_OFFER", value_delimiter = ',', value_name = "OPERATIONS", value_parser = word)]
    offer: Vec<String>,
    /// Two-letter codes of the languages that new labels are translated into
    #[arg(long, env = "ABILINE_LANGUAGES", value_delimiter = ',', value_name = "CODES", value_parser = language)]
    languages: Vec<String>,
    /// Only an evaluation has one.
    #[arg(skip)]
    pub recordings: Option<PathBuf>,
    /// Only an evaluation switches any off.
    #[arg(skip)]
    pub rules: Rules,
}

impl ModelSettings {
    pub fn key(&self) -> Option<&str> {
        self.llm_key.as_deref().filter(|key| !key.is_empty())
    }

    pub fn sql_time_limit(&self) -> Duration {
        Duration::from_secs(self.sql_timeout.into())
    }

    pub fn mode(&self) -> Mode {
        self.llm_mode.unwrap_or(if self.llm == Provider::Ollama { Mode::Guided } else { Mode::Native })
    }

    /// For a stand-in that has OpenAI's API, and is driven as a small model is.
    pub fn use_stand_in(&mut self, url: String, name: &str) {
        (self.llm, self.llm_mode, self.llm_key) = (Provider::OpenAi, Some(Mode::Guided), None);
        (self.llm_url, self.model, self.llm_extra) = (Some(url), Some(name.to_owned()), None);
    }

    pub fn for_assistant(&self, url: String, model: String) -> abiline_assistant::Settings {
        let (is_ollama, mode) = (self.llm == Provider::Ollama, self.mode());
        let context = match mode {
            Mode::Guided => 8_192,
            Mode::Native if is_ollama => 16_384,
            Mode::Native => 65_536,
        };
        abiline_assistant::Settings {
            model: abiline_llm::Settings {
                provider: self.llm,
                threads: threads_for(&url),
                url,
                model,
                key: self.key().map(str::to_owned),
                extra_fields: self.llm_extra.clone().unwrap_or_default(),
                context: self.llm_context.unwrap_or(context) as usize,
                recordings: self.recordings.clone(),
            },
            mode,
            deadline: Duration::from_secs(self.llm_timeout.into()),
            sql_time_limit: self.sql_time_limit(),
            concurrency: self.llm_concurrency.map_or(if is_ollama { 1 } else { 8 }, usize::from),
            also_offer: self.offer.clone(),
            label_languages: self.languages.clone(),
            rules: self.rules.clone(),
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "HTTP")]
pub struct HttpSettings {
    #[arg(long, env = "ABILINE_LISTEN", default_value = DEFAULT_LISTEN, value_name = "HOST:PORT")]
    pub listen: String,
    #[command(flatten)]
    pub public: PublicUrl,
    /// Origins whose pages may call the API, such as https://app.example.org
    #[arg(long, env = "ABILINE_CORS_ORIGINS", value_delimiter = ',', value_name = "ORIGINS", value_parser = origin)]
    pub cors_origins: Vec<HeaderValue>,
    /// Addresses or networks whose X-Forwarded-For is believed
    #[arg(long, env = "ABILINE_TRUSTED_PROXIES", value_delimiter = ',', value_name = "NETWORKS", value_parser = parse_network)]
    pub trusted_proxies: Vec<IpNet>,
    /// How long a request's header may take, its body may pause, and an idle connection stays open
    #[arg(long, env = "ABILINE_READ_TIMEOUT", default_value_t = 30, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    read_timeout: u32,
    /// A month's tokens for a database that has no limit of its own [default: unlimited]
    #[arg(long, env = "ABILINE_TOKEN_LIMIT", value_name = "TOKENS")]
    token_limit: Option<u64>,
    /// Where neither the request nor the database names one
    #[arg(long, env = "ABILINE_TIME_ZONE", default_value = "UTC", value_name = "ZONE", value_parser = TimeZone::get)]
    time_zone: TimeZone,
    /// How long the call log keeps an entry
    #[arg(long, env = "ABILINE_LOG_DAYS", default_value_t = 90, value_name = "DAYS", value_parser = value_parser!(u16).range(1..))]
    log_days: u16,
    /// Keep the questions and tool arguments of stateless requests in the call log too
    #[arg(long, env = "ABILINE_LOG_TEXT", value_parser = clap::builder::BoolishValueParser::new())]
    log_text: bool,
    /// How long a confirmation card waits
    #[arg(long, env = "ABILINE_CARD_TIMEOUT", default_value_t = 86_400, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    card_timeout: u32,
    /// Where administrators may add a source, each as HOST or HOST:PORT [default: nowhere]
    #[arg(long, env = "ABILINE_SOURCE_HOSTS", value_delimiter = ',', value_name = "HOSTS", value_parser = word)]
    source_hosts: Vec<String>,
    /// Networks that webhooks may reach though they are private, and also by plain HTTP [default: none]
    #[arg(long, env = "ABILINE_WEBHOOK_NETWORKS", value_delimiter = ',', value_name = "NETWORKS", value_parser = parse_network)]
    pub webhook_networks: Vec<IpNet>,
    /// Give a plugin entity's webhook the writer's token with all their rights, as Entu does
    #[arg(long, env = "ABILINE_WEBHOOK_FULL_TOKENS", value_parser = clap::builder::BoolishValueParser::new())]
    webhook_full_tokens: bool,
    /// Leave the entities that are marked as queued to Entu's own worker
    #[arg(long, env = "ABILINE_LEAVE_ENTU_QUEUE", value_parser = clap::builder::BoolishValueParser::new())]
    leave_entu_queue: bool,
    #[command(flatten)]
    pub openid: OpenIdSettings,
}

#[derive(Args, Clone)]
pub struct PublicUrl {
    /// Where people open the console, for invitation links and OpenID Connect, such as https://abiline.example.org
    #[arg(long, env = "ABILINE_PUBLIC_URL", value_name = "URL", value_parser = http_url)]
    pub public_url: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "OpenID Connect")]
pub struct OpenIdSettings {
    /// The provider's issuer, exactly as its discovery document has it
    #[arg(long, env = "ABILINE_OIDC_ISSUER", value_name = "URL", requires_all = ["oidc_client_id", "public_url"])]
    #[arg(value_parser = |text: &str| IssuerUrl::new(text.trim().to_owned()))]
    pub oidc_issuer: Option<IssuerUrl>,
    /// The id of Abiline's client at the provider
    #[arg(long, env = "ABILINE_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    pub oidc_client_id: Option<String>,
    /// That client's secret, unless it is a public one
    #[arg(long, env = "ABILINE_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub oidc_client_secret: Option<String>,
}

impl HttpSettings {
    pub fn read_timeout(&self) -> Duration {
        Duration::from_secs(self.read_timeout.into())
    }

    pub fn for_service(&self, model: &ModelSettings) -> abiline_service::Settings {
        abiline_engine::internal::set_default_zone(self.time_zone.clone());
        abiline_service::Settings {
            token_limit: self.token_limit,
            time_zone: self.time_zone.clone(),
            sql_time_limit: model.sql_time_limit(),
            card_lifetime: Duration::from_secs(self.card_timeout.into()),
            log_days: self.log_days,
            log_text: self.log_text,
            leaves_entus_queue: self.leave_entu_queue,
            webhook_full_tokens: self.webhook_full_tokens,
            source_hosts: self.source_hosts.clone(),
        }
    }
}

/// From 0.30 on, Ollama starts a thread for each of the host's cores even in a container that may use only a few. One
/// on loopback has this process's limit.
fn threads_for(url: &str) -> Option<usize> {
    let (url, allowed) = (reqwest::Url::parse(url).ok()?, std::thread::available_parallelism().ok()?.get());
    let present =
        std::fs::read_to_string("/proc/cpuinfo").ok()?.lines().filter(|line| line.starts_with("processor")).count();
    (["127.0.0.1", "localhost", "[::1]"].contains(&url.host_str()?) && 2 * allowed <= present).then_some(allowed)
}

fn either<T: Copy + Send + Sync + 'static>(choices: [(&'static str, T); 2]) -> impl TypedValueParser<Value = T> {
    let words = PossibleValuesParser::new(choices.map(|(word, _)| word));
    words.map(move |given| choices[usize::from(given.eq_ignore_ascii_case(choices[1].0))].1)
}

fn json_object(text: &str) -> Result<Map<String, Json>> {
    serde_json::from_str(text).map_err(|error| anyhow::anyhow!("give a JSON object ({error})"))
}

fn word(text: &str) -> Result<String> {
    Ok(text.trim().to_lowercase())
}

fn language(text: &str) -> Result<String> {
    let is_code = |code: &String| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase());
    word(text).ok().filter(is_code).context("give a two-letter code, such as en")
}

pub fn http_url(text: &str) -> Result<String> {
    let url = reqwest::Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(url.context("give a URL that starts with http:// or https://")?.as_str().trim_end_matches('/').to_owned())
}

fn origin(text: &str) -> Result<HeaderValue> {
    Ok(reqwest::Url::parse(&http_url(text)?)?.origin().ascii_serialization().parse()?)
}

/// A source's, or `-` to read it from standard input. A file's path is made whole, since the server has another working folder.
pub fn source_url(given: &str) -> Result<String> {
    let given = if given == "-" { std::io::read_to_string(std::io::stdin())? } else { given.to_owned() };
    let path = match given.contains(':').then(|| Address::parse(&given)).transpose()? {
        Some(Address::Server(_)) => return Ok(given),
        Some(Address::File(path)) => path,
        None => given.trim().into(),
    };
    Ok(format!("sqlite:{}", std::path::absolute(path)?.display()))
}
