//! A suite: a database, and requests to it with what must come of each.

use std::collections::HashMap;
use std::path::Path;

use abiline_assistant::Workspace;
use abiline_engine::internal::{Registry, ServerDraft};
use abiline_engine::{Id, Kind};
use abiline_query::{Entry, SqliteFile};
use abiline_service::executions::execute_unlogged;
use abiline_service::{Member, operator};
use abiline_store::Scratch;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::calls::examples_of;
use super::case::{Case, Creation};
use super::sqlite;

macro_rules! seeded {
    ($($name:literal),*) => {
        [$((
            $name,
            include_str!(concat!("../../eval/", $name, "/data.jsonl")),
            include_str!(concat!("../../eval/", $name, "/cases.jsonl")),
        )),*]
    };
}

const SEEDED: [(&str, &str, &str); 10] =
    seeded!("agency", "bakery", "garage", "marina", "nursery", "orchard", "theatre", "school", "shelter", "workshop");
const LIBRARY_CASES: &str = include_str!("../../eval/library/cases.jsonl");
const LIBRARY: [&str; 2] =
    [include_str!("../../eval/library/entity.jsonl"), include_str!("../../eval/library/property.jsonl")];

pub struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
    data: Data,
}

enum Data {
    Exported([String; 2]),
    Seeded(Vec<Seed>),
    Sqlite(SqliteFile),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an operation, an entity with `type` and `values`, or a semantic entry")]
enum Seed {
    Operation { op: String, params: Json },
    Entity(Creation),
    Semantic(Entry),
}

fn lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    Ok(serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?)
}

fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged, "{} is not UTF-8 text", path.display());
    Ok(text.into_owned())
}

impl Suite {
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        ["library"].into_iter().chain(SEEDED.map(|(name, ..)| name))
    }

    /// A built-in suite by its name, a folder, or a file of cases for the library. A source has its own data.
    pub fn load(name: &str, is_for_source: bool) -> Result<Self> {
        let (path, library) = (Path::new(name), || Data::Exported(LIBRARY.map(str::to_owned)));
        let (data, cases) = match SEEDED.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name)) {
            _ if is_for_source && path.is_dir() => (Data::Seeded(Vec::new()), read(&path.join("cases.jsonl"))?),
            _ if is_for_source => (Data::Seeded(Vec::new()), read(path)?),
            Some((_, data, cases)) => (Data::Seeded(lines(data)?), (*cases).to_owned()),
            None if name.eq_ignore_ascii_case("library") => (library(), LIBRARY_CASES.to_owned()),
            None if path.is_file() => (library(), read(path)?),
            None if path.join("data.jsonl").exists() => {
                let seeds = lines(&read(&path.join("data.jsonl"))?).context("in data.jsonl")?;
                (Data::Seeded(seeds), read(&path.join("cases.jsonl"))?)
            }
            None if !path.join("entity.jsonl").exists()
                && let Some(file) = sqlite::find(path) =>
            {
                (Data::Sqlite(file), read(&path.join("cases.jsonl"))?)
            }
            None if path.is_dir() => {
                let exports = [read(&path.join("entity.jsonl"))?, read(&path.join("property.jsonl"))?];
                (Data::Exported(exports), read(&path.join("cases.jsonl"))?)
            }
            None => bail!("it is no file or folder, and none of {}", Self::built_in().collect::<Vec<_>>().join(", ")),
        };
        Ok(Self { name: name.to_owned(), cases: lines(&cases).context("in the cases")?, data })
    }

    /// A database with only this plugin and its sample. With no file, the cases are the plugin's examples.
    pub fn of_plugin(name: &str, file: Option<&str>) -> Result<Self> {
        ensure!(Registry::get()?.plugin(name).is_some(), "this program has no such plugin");
        let cases =
            file.map_or_else(|| examples_of(name), |path| lines(&read(Path::new(path))?).context("in the cases"))?;
        let install =
            Seed::Operation { op: "install_plugin".to_owned(), params: json!({"name": name, "sample": true}) };
        Ok(Self { name: file.unwrap_or(name).to_owned(), cases, data: Data::Seeded(vec![install]) })
    }

    pub fn file(&self) -> Option<&SqliteFile> {
        if let Data::Sqlite(file) = &self.data { Some(file) } else { None }
    }

    pub fn vocabulary(&self) -> impl Iterator<Item = &Entry> {
        let seeds = if let Data::Seeded(seeds) = &self.data { &seeds[..] } else { &[] };
        seeds.iter().filter_map(|seed| if let Seed::Semantic(entry) = seed { Some(entry) } else { None })
    }

    /// Fills the database, and returns the administrator who makes the requests.
    pub async fn fill(&self, scratch: &mut Scratch, imports_file: bool) -> Result<Member> {
        let database = scratch.database.clone();
        let seeds = match &self.data {
            Data::Seeded(seeds) => &seeds[..],
            Data::Sqlite(_) => &[],
            Data::Exported([entities, rows]) => {
                scratch.import([entities, rows]).await?;
                return Ok(operator::first_administrator(database).await?);
            }
        };
        let member = Member::new(database, scratch.initialise("Database Owner").await?);
        let mut named = HashMap::from([("Database Owner".to_owned(), member.person())]);
        for (line, seed) in (1..).zip(seeds) {
            seed.plant(&member, &mut named).await.with_context(|| format!("in entry {line} of data.jsonl"))?;
        }
        if let Some(file) = self.file().filter(|_| imports_file) {
            sqlite::load(file, &member).await.with_context(|| format!("cannot import {}", file.path().display()))?;
        }
        scratch.save().await?;
        Ok(member)
    }
}

impl Seed {
    async fn plant(&self, member: &Member, named: &mut HashMap<String, Id>) -> Result<()> {
        let operation = match self {
            Self::Operation { op, params } => json!({"op": op, "params": params}),
            Self::Semantic(_) => return Ok(()),
            Self::Entity(creation) => {
                json!({"op": "create_entity", "params": creation.params(&member.reader().await?, named)?})
            }
        };
        let run = execute_unlogged(member, &json!([operation])).await?;
        if let Some(failure) = run.failure {
            return Err(failure.error.into());
        }
        if let (Self::Entity(_), Some(id)) = (self, run.applied[0].receipt.entity) {
            named.insert(member.reader().await?.name_of(id).await?, id);
        }
        Ok(())
    }
}

impl Creation {
    fn params(&self, reader: &ServerDraft, named: &HashMap<String, Id>) -> Result<Json> {
        let id = |name: &str| {
            named.get(name).map(|id| json!(id)).with_context(|| format!("nothing earlier is named {name}"))
        };
        let (entity_type, mut properties) = (reader.entity_type(&self.entity_type)?, Vec::new());
        for (name, values) in &self.values {
            let kind = entity_type.definition(name).map_or(Kind::String, |definition| definition.kind);
            for value in values {
                let value =
                    if kind == Kind::Reference { id(value.as_str().unwrap_or_default())? } else { value.clone() };
                properties.push(json!({"type": name, kind.field().unwrap_or("string"): value}));
            }
        }
        let mut params = json!({"type": self.entity_type, "properties": properties});
        if let Some(parent) = &self.parent {
            params["parent"] = id(parent)?;
        }
        Ok(params)
    }
}
