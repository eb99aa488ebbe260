//! A database in memory, for a plugin's tests.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value as Json, json};

use super::memory::Memory;
use crate::draft::{Footprint, ServerDraft};
use crate::error::{Error, Problem, Result};
use crate::installation::Installation;
use crate::model::{Caller, Id, Right, View};
use crate::notices::{Notice, Recipient, notices};
use crate::people;
use crate::planner::{Applied, Plan, Purpose, run_listener, run_read_tool, undo};
use crate::plugin::{Event, Plugin, Registry};
use crate::seed::{add_sample, initialise};

/// A database in memory, behind the real planner and every registered plugin.
///
/// Olga Owner is its administrator and owns everything. Eva Editor is an editor and Viktor Viewer a viewer, and Otto
/// Outsider has no right.
#[derive(Clone)]
pub struct Sandbox {
    pub(super) memory: Memory,
    owner: Id,
    person: Id,
    plugin: Option<&'static str>,
    /// With none, it is the real time.
    now: Option<Timestamp>,
    /// Each operation that can be undone, with what it has written and when.
    executed: Vec<(String, Footprint, Timestamp)>,
    /// Each with its listener.
    waiting: Vec<(&'static str, Event)>,
}

impl Sandbox {
    async fn with_base_types(plugin: Option<&'static str>) -> Result<Self> {
        let mut memory = Memory::default();
        let mut draft = ServerDraft::open(Arc::new(memory.clone()), Caller::Operator).await?;
        let owner = initialise(&mut draft, "sample", "Olga Owner").await?;
        if plugin.is_none() {
            add_sample(&mut draft, owner).await?;
        }
        memory.commit(draft.to_commit()).await;
        Ok(Self { memory, owner, person: owner, plugin, now: None, executed: Vec::new(), waiting: Vec::new() })
    }

    /// The sample library of `abiline demo`, acting as Olga Owner. The editor's and the viewer's rights are on the folder
    /// Library and all in it. Otto Outsider sees only what is shared: the books in Fiction (Emma, Dracula and Ulysses)
    /// without their prices, but not Kalevipoeg in Rare books. Invoice 1001 has the rows Late fee and Postage.
    pub async fn new() -> Self {
        Self::with_base_types(None).await.expect("the sample database is valid")
    }

    /// A database with only this plugin and its sample, acting as Olga Owner. The editor and the viewer have those roles
    /// on its types.
    pub async fn with<P: Plugin>() -> Self {
        Self::of_plugin(P::NAME)
            .await
            .unwrap_or_else(|error| panic!("the plugin {} cannot be installed: {error}", P::NAME))
    }

    pub(super) async fn of_plugin(name: &'static str) -> Result<Self> {
        let mut sandbox = Self::with_base_types(Some(name)).await?;
        let mut draft = sandbox.draft().await?;
        let editor = people::add(&mut draft, "Eva Editor", None).await?;
        let viewer = people::add(&mut draft, "Viktor Viewer", None).await?;
        people::add(&mut draft, "Otto Outsider", None).await?;
        let before = draft.fork();
        Installation::of(name).install(&mut draft, true).await?;
        crate::planner::check_rules(&before, &draft).await?;
        let types = Registry::get()?.plugin(name).map(|own| (own.types)()).unwrap_or_default();
        for spec in types {
            draft.set_role(spec.name, editor, Some(Right::Editor)).await?;
            draft.set_role(spec.name, viewer, Some(Right::Viewer)).await?;
        }
        sandbox.memory.commit(draft.to_commit()).await;
        Ok(sandbox)
    }

    async fn draft(&self) -> Result<ServerDraft> {
        let draft = ServerDraft::open(Arc::new(self.memory.clone()), Caller::Person(self.person)).await?;
        let now = self.now.unwrap_or(draft.now());
        Ok(draft.at(now))
    }

    async fn commit(&mut self, draft: &ServerDraft) -> Result<()> {
        for Notice { recipient, kind, entity } in notices(draft, &[]).await? {
            if let Recipient::Listener(name, occurrence) = recipient {
                self.waiting.push((
                    name,
                    occurrence.into_event(Id::generate(), kind, entity, draft.database_name(), draft.now()),
                ));
            }
        }
        self.memory.commit(draft.to_commit()).await;
        Ok(())
    }

    /// Acts as the named person from now on.
    pub fn act_as(&mut self, person: &str) {
        self.person = self.entity(person).unwrap_or_else(|| panic!("nobody is named {person}")).id();
    }

    /// The entity of that name, with all of its values. `book/year` is the `year` under `book`.
    pub fn entity(&self, name: &str) -> Option<View> {
        let (parent, name) =
            name.split_once('/').filter(|_| !name.contains(' ')).map_or((None, name), |(p, n)| (Some(p), n));
        let mut named: Vec<_> = self.memory.entities.values().filter(|entity| entity.name() == Some(name)).collect();
        named.retain(|entity| parent.is_none() || entity.string("_parent") == parent);
        named.first()?.view(Caller::Operator)
    }

    /// Stops the clock at this time, such as `2027-03-15T09:30Z`, or at noon of a day. The time zone is UTC.
    pub fn set_clock(&mut self, time: &str) {
        let time = if time.contains(':') { time.to_owned() } else { format!("{time}T12:00Z") };
        self.now = Some(time.parse().expect("a time such as 2027-03-15T09:30Z, or a day"));
    }

    /// Changes these of the plugin's settings, as an administrator would.
    pub async fn configure(&mut self, settings: Json) -> Result<()> {
        let name =
            self.plugin.ok_or_else(|| Error::invalid("This sandbox has no plugin; make it with `Sandbox::with`"))?;
        let mut draft = ServerDraft::open(Arc::new(self.memory.clone()), Caller::Person(self.owner)).await?;
        Installation::of(name).configure(&mut draft, &settings.as_object().cloned().unwrap_or_default()).await?;
        self.commit(&draft).await
    }

    pub(super) async fn apply(&mut self, op: &str, mut params: Json) -> Result<Applied> {
        self.fill_in(&mut params);
        let (plan, mut draft) = (Plan::check(&json!([{"op": op, "params": params}]))?, self.draft().await?);
        let mut run = plan.run(&mut draft, &[], Purpose::Execution).await?.succeeded()?;
        self.executed.push((op.to_owned(), draft.footprint(), draft.now()));
        self.commit(&draft).await.map(|()| run.applied.remove(0))
    }

    /// Runs one operation and stores its changes. Returns its warnings. In `params`, `"@Emma"` stands for that
    /// entity's id and `"@Emma.price"` for the id of its first price.
    pub async fn execute(&mut self, op: &str, params: Json) -> Result<Vec<Problem>> {
        Ok(self.apply(op, params).await?.warnings)
    }

    /// The same for an operation or a read tool. Returns the operation's result, or the list of the tool's rows.
    pub async fn call(&mut self, name: &str, mut params: Json) -> Result<Json> {
        let Some(tool) = Registry::get()?.read_tool(name) else {
            return Ok(self.apply(name, params).await?.receipt.result().unwrap_or_default());
        };
        self.fill_in(&mut params);
        Ok(run_read_tool(tool, params, &self.draft().await?).await?.rows.into())
    }

    /// Takes back the last operation that is not undone yet.
    pub async fn undo(&mut self) -> Result<()> {
        let (op, footprint, at) =
            self.executed.last().cloned().ok_or_else(|| Error::invalid("There is nothing to undo"))?;
        let mut draft = self.draft().await?;
        draft.undoing([op]);
        undo(&mut draft, &footprint, at).await?;
        self.executed.pop();
        self.commit(&draft).await
    }

    /// Gives the listeners the events that have come about since the last call, and returns those. It stops at one that
    /// fails, which the next call tries again.
    pub async fn run_listeners(&mut self) -> Result<Vec<Event>> {
        let (mut delivered, listeners) = (Vec::new(), &Registry::get()?.listeners);
        while let Some((name, event)) = self.waiting.first().cloned() {
            for listener in listeners.iter().filter(|own| own.name == name) {
                run_listener(listener, event.clone(), self.draft().await?).await?;
            }
            delivered.push(self.waiting.remove(0).1);
        }
        Ok(delivered)
    }

    fn fill_in(&self, params: &mut Json) {
        match params {
            Json::String(text) if text.starts_with('@') => {
                let id = match text[1..].rsplit_once('.').filter(|_| self.entity(&text[1..]).is_none()) {
                    Some((name, property)) => self.entity(name).and_then(|entity| entity.values(property).first()?.id),
                    None => self.entity(&text[1..]).map(|entity| entity.id()),
                };
                *text = id.unwrap_or_else(|| panic!("the sandbox has no {text}")).to_string();
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.fill_in(item)),
            Json::Object(fields) => fields.values_mut().for_each(|field| self.fill_in(field)),
            _ => {}
        }
    }
}
