use abiline_engine::{
    Draft, Error, Example, FormulaText, Id, Kind, NewEntity, NewPropertyName, Operation, Result, Right, Scenario, Text,
    TypeName, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Add a new field to a kind of records
///
/// Defines a property on an entity type, so that its entities can have values for it.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "add-column"))]
#[serde(rename_all = "camelCase")]
struct AddPropertyDefinition {
    entity_type: TypeName,
    name: NewPropertyName,
    #[serde(rename = "type")]
    kind: Kind,
    label: Option<Text>,
    description: Option<Text<5000>>,
    group: Option<Text>,
    mandatory: Option<bool>,
    multilingual: Option<bool>,
    /// Whether it holds several values.
    list: Option<bool>,
    readonly: Option<bool>,
    /// Whether its words are searchable.
    search: Option<bool>,
    /// Makes filters on it quick in a large type.
    index: Option<bool>,
    /// Whether no two entities may have the same value.
    unique: Option<bool>,
    /// Postfix, such as `price quantity MULTIPLY` or `_child.invoice_row.total SUM`.
    formula: Option<FormulaText>,
    ordinal: Option<f64>,
    decimals: Option<f64>,
    /// For a date it may be an offset, such as `+14d`.
    #[schemars(length(min = 1, max = 1000))]
    default: Option<String>,
    /// Limits a reference's targets, such as `_type.string=person`.
    #[schemars(length(min = 1, max = 1000), extend("x-abiline" = "target-query"))]
    reference_query: Option<String>,
    /// The only values allowed.
    #[schemars(length(min = 1, max = 100), inner(length(min = 1, max = 1000)))]
    set: Option<Vec<String>>,
}

#[async_trait]
impl Operation for AddPropertyDefinition {
    const NAME: &str = "add_property_definition";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        let entity_type = draft.entity_type(&self.entity_type)?;
        if entity_type.system {
            return Err(Error::forbidden(format!(
                "Entity type {} is a system type and cannot be changed",
                entity_type.name
            )));
        }
        draft.require(entity_type.id, Right::Expander).await.map(drop)
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        let Self { entity_type, name, kind, .. } = self;
        let formula = self.formula.as_ref().map(|formula| format!(" = {formula}")).unwrap_or_default();
        Ok(Words::each(
            |language| say!(language, "add-property", kind = kind, name = name, formula = formula, type = entity_type),
        ))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let definition = NewEntity::new("property")
            .under(draft.entity_type(&self.entity_type)?.id)
            .with("name", &*self.name)
            .with("type", self.kind.word())
            .with_all("label", self.label.iter().flat_map(Text::values))
            .with_all("description", self.description.iter().flat_map(Text::values))
            .with_all("group", self.group.iter().flat_map(Text::values))
            .with_all("mandatory", self.mandatory)
            .with_all("multilingual", self.multilingual)
            .with_all("list", self.list)
            .with_all("readonly", self.readonly)
            .with_all("search", self.search)
            .with_all("index", self.index)
            .with_all("unique", self.unique)
            .with_all("formula", self.formula.as_deref())
            .with_all("ordinal", self.ordinal)
            .with_all("decimals", self.decimals)
            .with_all("default", self.default.as_deref())
            .with_all("reference_query", self.reference_query.as_deref())
            .with_all("set", self.set.iter().flatten().map(String::as_str));
        draft.create(definition).await
    }

    fn examples() -> Vec<Example> {
        let pages = json!({"entityType": "book", "name": "pages", "type": "number"});
        let with_vat =
            json!({"entityType": "invoice", "name": "with_vat", "type": "number", "formula": "total 1.20 MULTIPLY"});
        vec![
            Example::new("Every book needs a page count as well", pages.clone()).gives(
                "book/pages",
                "type",
                &["number"],
            ),
            Example::new("Add a column for the total with VAT to invoices", with_vat).gives(
                "Invoice 1001",
                "with_vat",
                &["6.6"],
            ),
            Example::new("Books need a page count", pages).by("Eva Editor").refused(403, "expander"),
            Example::new("Add a year to books", json!({"entityType": "book", "name": "year", "type": "number"}))
                .refused(400, "is taken"),
            Example::new("Add a code to boks", json!({"entityType": "boks", "name": "code", "type": "string"}))
                .refused(400, "not found"),
            Example::new("Add a code to types", json!({"entityType": "entity", "name": "code", "type": "string"}))
                .refused(403, "system"),
        ]
    }
}

register_operation!(AddPropertyDefinition);
