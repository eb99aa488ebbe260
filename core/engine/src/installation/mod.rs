//! Installing a plugin in a database, upgrading it, giving it settings and removing it.

mod settings;
mod types;
mod upgrade;

use serde_json::{Map, Value as Json};

use crate::catalogue::{LAST_VERSION_OF, VERSION_OF};
use crate::draft::{Draft, Stage};
use crate::error::{Error, Result, closest};
use crate::model::Value;
use crate::plugin::{PluginEntry, Registry};

/// A plugin by its name, as the program has it and as a database does. What changes it is for administrators.
pub struct Installation<'a> {
    name: &'a str,
}

impl<'a> Installation<'a> {
    pub fn of(name: &'a str) -> Self {
        Self { name }
    }

    /// Those that this program has, and then the others that the database has installed.
    pub fn all(draft: &'a Draft) -> Result<Vec<Self>> {
        let registry = Registry::get()?;
        let others =
            draft.whole_catalogue().plugins().map(|(name, _)| name).filter(|name| registry.plugin(name).is_none());
        Ok(registry.plugins.iter().map(|own| own.name).chain(others).map(Self::of).collect())
    }

    pub fn name(&self) -> &'a str {
        self.name
    }

    fn entry(&self) -> Result<&'static PluginEntry> {
        let registry = Registry::get()?;
        registry.plugin(self.name).ok_or_else(|| {
            let similar = closest(self.name, registry.plugins.iter().map(|own| own.name));
            let hint = similar.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            Error::invalid(format!("This program has no plugin `{:.64}`{hint}", self.name))
        })
    }

    /// The version that this program has.
    pub fn available(&self) -> Result<u32> {
        Ok(self.entry()?.version)
    }

    /// The version that the database has.
    pub fn installed(&self, draft: &Draft) -> Option<u32> {
        draft.whole_catalogue().version_of(self.name)
    }

    /// Refuses unless the database has the version that this program has.
    pub fn require(&self, draft: &Draft) -> Result<()> {
        let (name, own) = (self.name, self.available()?);
        Err(Error::conflict(match self.installed(draft) {
            Some(version) if version == own => return Ok(()),
            Some(version) if version > own => return Err(self.too_old(version, own)),
            Some(_) => format!("The plugin {name} must first be upgraded in this database; ask an administrator"),
            None => format!("The plugin {name} is not installed in this database; ask an administrator"),
        }))
    }

    /// Makes or upgrades its types. With `has_sample`, a first installation adds [its sample](crate::Plugin::sample) too.
    pub async fn install(&self, draft: &mut Draft, has_sample: bool) -> Result<()> {
        draft.require_administrator()?;
        let (plugin, name) = (self.entry()?, self.name);
        let from = self.installed(draft).or(draft.whole_catalogue().last_version_of(name));
        if let Some(version) = from.filter(|&own| own > plugin.version) {
            return Err(self.too_old(version, plugin.version));
        }
        // Its steps depend on each other, so it cannot be a long change.
        draft.set_stage(Stage::Whole);
        // The row is written anew even if it is the same, since that is what lifts the guards.
        self.set_versions(draft, [None, None]).await?;
        self.set_versions(draft, [Some(plugin.version), None]).await?;
        let (specs, older) = ((plugin.types)(), from.filter(|&own| own < plugin.version));
        if older.is_some() {
            upgrade::refuse_hidden(draft, &specs).await?;
            upgrade::rename(draft, &specs).await?;
        }
        types::declare(draft, name, &specs).await?;
        settings::drop_unknown(draft, plugin).await?;
        match older {
            Some(from) => (plugin.upgrade)(from, draft).await,
            None if has_sample && from.is_none() => (plugin.sample)(draft).await,
            None => Ok(()),
        }
    }

    fn too_old(&self, installed: u32, own: u32) -> Error {
        Error::conflict(format!(
            "The database has version {installed} of the plugin {}, and this program only {own}; run a newer one",
            self.name
        ))
    }

    /// Whether the database has each property that this program's version declares, and of its kind.
    pub(crate) fn has_its_types(&self, draft: &Draft) -> bool {
        let Some(plugin) = self.entry().ok().filter(|own| Some(own.version) == self.installed(draft)) else {
            return true;
        };
        (plugin.types)().iter().all(|spec| {
            let stored = |name| draft.whole_catalogue().named(spec.name)?.definition(name).map(|own| own.kind.field());
            spec.properties.iter().all(|own| stored(own.name) == Some(own.kind.field()))
        })
    }

    /// Its types and its data stay, with no guards. Its settings go.
    pub async fn uninstall(&self, draft: &mut Draft) -> Result<()> {
        draft.require_administrator()?;
        if self.installed(draft).is_none() {
            return Err(Error::invalid(format!("The plugin {:.64} is not installed", self.name)));
        }
        types::declare(draft, self.name, &[]).await?;
        settings::store(draft, self.name, Map::new()).await?;
        self.set_versions(draft, [None, self.installed(draft)]).await
    }

    /// Null gives a setting its default again. A number or a truth value may be given as a person types it.
    pub async fn configure(&self, draft: &mut Draft, changes: &Map<String, Json>) -> Result<()> {
        draft.require_administrator()?;
        self.require(draft)?;
        settings::change(draft, self.entry()?, changes).await
    }

    /// The JSON Schema of its settings, and their values in this database.
    pub fn settings(&self, draft: &Draft) -> Result<(Json, Json)> {
        draft.require_administrator()?;
        let plugin = self.entry()?;
        Ok(((plugin.settings_schema)(), (plugin.settings)(draft.whole_catalogue().settings_of(self.name))?))
    }

    /// The one that is installed, and the one that was.
    async fn set_versions(&self, draft: &mut Draft, versions: [Option<u32>; 2]) -> Result<()> {
        let mark = |(prefix, version): (&str, Option<u32>)| {
            (format!("{prefix}{}", self.name), Vec::from_iter(version.map(|own| Value::from(f64::from(own)))))
        };
        draft
            .set_marks(
                draft.database_id()?,
                [VERSION_OF, LAST_VERSION_OF].into_iter().zip(versions).map(mark).collect(),
            )
            .await
    }
}

/// Whether what belongs to this plugin, or to none, can be used in the draft's database.
pub fn is_usable(plugin: Option<&str>, draft: &Draft) -> bool {
    plugin.is_none_or(|name| Installation::of(name).require(draft).is_ok())
}
