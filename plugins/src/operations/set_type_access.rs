use abiline_engine::{
    Draft, Example, Id, Operation, Result, Right, Risk, TypeName, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Give a person access to a whole table, or take it away
///
/// Sets their role on a type, which covers its entities today and those that are made later. For the type's owners.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-administrators" = true))]
struct SetTypeAccess {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// Whose access changes.
    person: Id,
    /// viewer only reads. editor also adds and changes. owner also deletes and gives access. none is no access.
    right: Role,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    Viewer,
    Editor,
    Owner,
    None,
}

impl Role {
    fn right(self) -> Option<Right> {
        match self {
            Self::Viewer => Some(Right::Viewer),
            Self::Editor => Some(Right::Editor),
            Self::Owner => Some(Right::Owner),
            Self::None => None,
        }
    }
}

#[async_trait]
impl Operation for SetTypeAccess {
    const NAME: &str = "set_type_access";
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_role_giver(&self.entity_type).map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (entity_type, name) = (draft.entity_type(&self.entity_type)?, draft.name_of(self.person).await?);
        let mut notes = Vec::new();
        if self.right.right().is_some() {
            let own = draft.count_uncovered(entity_type, draft.caller()).await?;
            let others = draft.count_uncovered(entity_type, None).await? - own;
            notes.extend(
                [("type-access-own", own), ("type-access-others", others)].into_iter().filter(|note| note.1 > 0),
            );
        }
        notes.extend((!entity_type.is_managed()).then_some(("type-access-first", 0)));
        let role = self.right.right().map_or_else(|| "none".to_owned(), |right| right.to_string());
        Ok(Words::each(|language| {
            let lead = say!(language, "type-access", role = role, name = name, type = entity_type.label(language));
            notes.iter().fold(lead, |all, (note, count)| all + ". " + &say!(language, note, count = count))
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        draft.set_role(&self.entity_type, self.person, self.right.right()).await
    }

    fn examples() -> Vec<Example> {
        let give = |entity_type, person, right| json!({"type": entity_type, "person": person, "right": right});
        let reads_invoices = give("invoice", "@Otto Outsider", "viewer");
        vec![
            Example::new("Let Otto read the invoices", reads_invoices.clone()).gives(
                "Invoice 1001",
                "_viewer",
                &["Otto Outsider", "Olga Owner"],
            ),
            Example::new("Make Eva an owner of all invoices", give("invoice", "@Eva Editor", "owner")).gives(
                "Invoice 1001",
                "_owner",
                &["Eva Editor", "Olga Owner"],
            ),
            Example::new("Otto should not have access to invoices any more", give("invoice", "@Otto Outsider", "none"))
                .after("set_type_access", reads_invoices.clone())
                .gives("Invoice 1001", "_viewer", &["Olga Owner"]),
            Example::new("Add an invoice", json!({"type": "invoice", "properties": []}))
                .of("create_entity")
                .after("set_type_access", reads_invoices.clone())
                .by("Otto Outsider")
                .refused(403, "editor role"),
            Example::new("Let me read the invoices", reads_invoices).by("Otto Outsider").refused(403, "owner"),
            Example::new("Let Emma read the invoices", give("invoice", "@Emma", "viewer")).refused(400, "not a person"),
        ]
    }
}

register_operation!(SetTypeAccess);
