use abiline_engine::{
    Access, Draft, Error, Example, Id, Operation, Result, Right, Risk, Sharing, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Change who may see or edit a record
///
/// Gives and takes rights, and sets sharing and the inheritance of rights. For owners only.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-abiline-offered-with-cards" = true))]
struct SetAccess {
    #[serde(rename = "_id")]
    entity: Id,
    /// More that get the same.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    others: Vec<Id>,
    /// Each replaces that person's direct right.
    #[schemars(length(min = 1, max = 100))]
    rights: Option<Vec<Holder>>,
    sharing: Option<Sharing>,
    inherit_rights: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Holder {
    person: Id,
    /// `none` takes away the direct right. `noaccess` also beats inherited rights and sharing.
    right: Level,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Level {
    Owner,
    Editor,
    Expander,
    Viewer,
    None,
    NoAccess,
}

impl SetAccess {
    fn on(&self, entity: Id) -> Access {
        let mut access = Access::new(entity);
        for Holder { person, right } in self.rights.iter().flatten() {
            access = match right {
                Level::Owner => access.grant(*person, Right::Owner),
                Level::Editor => access.grant(*person, Right::Editor),
                Level::Expander => access.grant(*person, Right::Expander),
                Level::Viewer => access.grant(*person, Right::Viewer),
                Level::None => access.revoke(*person),
                Level::NoAccess => access.deny(*person),
            };
        }
        access = self.sharing.into_iter().fold(access, Access::share);
        self.inherit_rights.into_iter().fold(access, Access::inherit)
    }
}

#[async_trait]
impl Operation for SetAccess {
    const NAME: &str = "set_access";
    const RISK: Risk = Risk::High;
    const OFFERED: bool = false;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        for &entity in [&self.entity].into_iter().chain(&self.others) {
            draft.require(entity, Right::Owner).await?;
        }
        Ok(())
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let mut parts = Vec::new();
        for Holder { person, right } in self.rights.iter().flatten() {
            parts.push(format!("{} → {}", draft.name_of(*person).await?, format!("{right:?}").to_lowercase()));
        }
        parts.extend(self.sharing.map(|sharing| format!("_sharing → {}", sharing.word())));
        parts.extend(self.inherit_rights.map(|inherit| format!("_inheritrights → {inherit}")));
        if parts.is_empty() {
            return Err(Error::invalid("Give at least one of rights, sharing and inheritRights"));
        }
        let (mut name, parts) = (draft.name_of(self.entity).await?, parts.join(", "));
        name.extend((!self.others.is_empty()).then(|| format!(" (+{})", self.others.len())));
        Ok(Words::each(|language| say!(language, "set-access", name = name, changes = parts)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        for &entity in [&self.entity].into_iter().chain(&self.others) {
            draft.set_access(self.on(entity)).await?;
        }
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        let give = |entity, person, right| json!({"_id": entity, "rights": [{"person": person, "right": right}]});
        vec![
            Example::new("Let Eva Editor only view Library", give("@Library", "@Eva Editor", "viewer")).gives(
                "Emma",
                "_editor",
                &["Olga Owner"],
            ),
            Example::new("Hide Emma from Viktor Viewer", give("@Emma", "@Viktor Viewer", "noaccess")).gives(
                "Emma",
                "_viewer",
                &["Eva Editor", "Olga Owner"],
            ),
            Example::new("Make Kalevipoeg public", json!({"_id": "@Kalevipoeg", "sharing": "public"})).gives(
                "Kalevipoeg",
                "_sharing",
                &["public"],
            ),
            Example::new("Make me an owner", give("@Emma", "@Eva Editor", "owner"))
                .by("Eva Editor")
                .refused(403, "owner"),
            Example::new("I give up Library", give("@Library", "@Olga Owner", "none")).refused(400, "no owner"),
        ]
    }
}

register_operation!(SetAccess);
