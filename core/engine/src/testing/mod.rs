//! Testing plugins without MongoDB.

mod examples;
mod memory;

use std::sync::Arc;

use serde_json::{Value as Json, json};

pub use examples::run_examples;
#[doc(hidden)]
pub use memory::Memory;

use crate::draft::ServerDraft;
use crate::error::{Problem, Result};
use crate::model::{Caller, Id, View};
use crate::planner::{Plan, Purpose};
use crate::seed::{add_sample, initialise};

/// The sample database of `abiline demo`, in memory, behind the real planner and every registered plugin.
///
/// Olga Owner is its administrator and owns everything. On the folder Library and all in it, Eva Editor is an
/// editor and Viktor Viewer a viewer. Otto Outsider sees only what is shared: the books in Fiction (Emma,
/// Dracula and Ulysses) without their prices, but not Kalevipoeg in Rare books. Invoice 1001 has the rows Late
/// fee and Postage.
#[derive(Clone)]
pub struct Sandbox {
    memory: Memory,
    person: Id,
}

impl Sandbox {
    /// Acts as Olga Owner.
    pub async fn new() -> Self {
        let mut memory = Memory::default();
        let made = async {
            let mut draft = ServerDraft::open(Arc::new(memory.clone()), Caller::Operator).await?;
            let owner = initialise(&mut draft, "sample", "Olga Owner").await?;
            add_sample(&mut draft, owner).await?;
            Result::<_>::Ok((draft.to_commit(), owner))
        };
        let (commit, person) = made.await.expect("the sample database is valid");
        memory.commit(commit).await;
        Self { memory, person }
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

    /// Runs one operation and stores its changes. Returns its warnings. In `params`, `"@Emma"` stands for that
    /// entity's id and `"@Emma.price"` for the id of its first price.
    pub async fn execute(&mut self, op: &str, mut params: Json) -> Result<Vec<Problem>> {
        self.fill_in(&mut params);
        let plan = Plan::check(&json!([{"op": op, "params": params}]))?;
        let mut draft = ServerDraft::open(Arc::new(self.memory.clone()), Caller::Person(self.person)).await?;
        let run = plan.run(&mut draft, &[], Purpose::Execution).await?;
        self.memory.commit(draft.to_commit()).await;
        match run.failure {
            Some(failure) => Err(failure.error),
            None => Ok(run.applied.into_iter().flat_map(|applied| applied.warnings).collect()),
        }
    }

    fn fill_in(&self, params: &mut Json) {
        match params {
            Json::String(text) if text.starts_with('@') => {
                let id = match text[1..].rsplit_once('.') {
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
