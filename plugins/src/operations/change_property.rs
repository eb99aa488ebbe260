use abiline_engine::jiff::tz::TimeZone;
use abiline_engine::reading::{DateOrder, Decimal};
use abiline_engine::{
    Draft, Edit, Error, Example, FormulaText, Id, Kind, Operation, PropertyName, Query, Result, Right, Scenario, Text,
    TypeName, Value, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::conversion::Conversion;
use crate::sentences::say;

/// Change what a column allows or is labelled
///
/// Sets a property's label, allowed values, formula or kind, or makes it mandatory, unique or a list. The stored values must fit.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "alter-column"))]
struct ChangeProperty {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// The column.
    property: PropertyName,
    /// Only if its kind of value changes.
    kind: Option<Kind>,
    /// Only if it must now have a value, or need no longer.
    mandatory: Option<bool>,
    /// Only if it now holds several values, or no longer does.
    list: Option<bool>,
    /// Only if no two rows may now have the same value, or may again.
    unique: Option<bool>,
    /// Only if the allowed values change: all of them. With none, any is allowed.
    #[schemars(length(max = 100), inner(length(min = 1, max = 1000)))]
    set: Option<Vec<String>>,
    /// Only if it is shown under another label.
    label: Option<Text>,
    /// Only if it is computed, and that changes.
    formula: Option<FormulaText>,
    /// Only if it is shown with another number of decimals.
    #[schemars(range(max = 20))]
    decimals: Option<u8>,
    /// Only if texts become numbers, and the person has said which mark comes before a fraction.
    decimal: Option<Decimal>,
    /// Only if texts become dates, and the person has said in which order their parts are.
    #[serde(rename = "dateOrder")]
    date_order: Option<DateOrder>,
    /// Only if values become dates or times in another time zone than the database's.
    #[serde(rename = "timeZone")]
    time_zone: Option<String>,
}

impl ChangeProperty {
    async fn conversion(&self, draft: &Draft, kind: Kind) -> Result<Conversion> {
        let unknown = |_| Error::invalid("The time zone is not known; give a name such as Europe/Tallinn");
        let zone = match &self.time_zone {
            Some(name) => TimeZone::get(name.trim()).map_err(unknown)?,
            None => draft.time_zone().await?,
        };
        Ok(Conversion::new(kind, self.decimal, self.date_order, zone))
    }

    async fn count_empty(&self, draft: &Draft) -> Result<usize> {
        let query = Query::of_type(&self.entity_type).filter(&format!("{}._id.exists", self.property), "false")?;
        Ok(draft.find(&query.limit(0)).await?.count)
    }
}

#[async_trait]
impl Operation for ChangeProperty {
    const NAME: &str = "change_property";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_definition(&self.entity_type, &self.property, Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let Self { entity_type, property, kind, mandatory, list, unique, set, label, formula, decimals, .. } = self;
        let labels = |label: &Text| label.values().iter().map(Value::to_string).collect::<Vec<_>>().join(" / ");
        let settings = [
            ("kind", kind.map(|kind| kind.to_string())),
            ("mandatory", mandatory.map(|truth| truth.to_string())),
            ("list", list.map(|truth| truth.to_string())),
            ("unique", unique.map(|truth| truth.to_string())),
            ("set", set.as_ref().map(|set| format!("[{}]", set.join(", ")))),
            ("label", label.as_ref().map(labels)),
            ("formula", formula.as_ref().map(ToString::to_string)),
            ("decimals", decimals.map(|count| count.to_string())),
        ];
        let changes: Vec<String> =
            settings.into_iter().filter_map(|(name, value)| Some(format!("{name} → {:.300}", value?))).collect();
        if changes.is_empty() {
            return Err(Error::invalid(
                "Give at least one of kind, mandatory, list, unique, set, label, formula and decimals",
            ));
        }
        let empty = if *mandatory == Some(true) { self.count_empty(draft).await? } else { 0 };
        Ok(Words::each(|language| {
            let lead = say!(language, "change-property", type = entity_type, property = property, changes = changes.join(", "));
            if empty == 0 { lead } else { lead + ". " + &say!(language, "change-property-empty", count = empty) }
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let Self { entity_type, property, kind, mandatory, list, unique, set, label, formula, decimals, .. } = self;
        let definition = draft.require_definition(entity_type, property, Right::Editor).await?;
        let old = draft.entity_type(entity_type)?.definition(property);
        if formula.is_some() && old.is_some_and(|own| own.formula.is_none()) {
            return Err(Error::invalid(format!(
                "`{property}` holds values of its own; add a property for the formula"
            )));
        }
        let old = old.and_then(|own| own.kind.field());
        let mut settings: Vec<(&str, Value)> =
            label.iter().flat_map(Text::values).map(|label| ("label", label)).collect();
        settings.extend(formula.as_ref().map(|text| ("formula", text.to_string().into())));
        settings.extend(decimals.map(|count| ("decimals", f64::from(count).into())));
        settings.extend(kind.map(|kind| ("type", kind.word().into())));
        settings.extend(
            [("mandatory", mandatory), ("list", list), ("unique", unique)]
                .into_iter()
                .filter_map(|(name, truth)| Some((name, (*truth)?.into()))),
        );
        settings.extend(set.iter().flatten().map(|allowed| ("set", allowed.as_str().into())));
        let mut edit = settings.into_iter().fold(Edit::new(definition), |edit, (name, value)| edit.set(name, value));
        if set.as_ref().is_some_and(Vec::is_empty) {
            edit = edit.clear("set");
        }
        draft.edit(edit).await?;
        if let Some(kind) = kind.filter(|kind| kind.field() != old) {
            let conversion = self.conversion(draft, kind).await?;
            draft.rewrite_values(entity_type, property, property, |value| conversion.of(value).map(Some)).await?;
        }
        Ok(definition)
    }

    fn examples() -> Vec<Example> {
        let change = |property, setting: &str, value| json!({"type": "book", "property": property, setting: value});
        vec![
            Example::new("From now on every book must have a year", change("year", "mandatory", json!(true))).gives(
                "book/year",
                "mandatory",
                &["true"],
            ),
            Example::new("The year column should be text, not a number", change("year", "kind", json!("string")))
                .gives("Emma", "year", &["1815"])
                .gives("book/year", "type", &["string"]),
            Example::new(
                "Allow the status repaired too",
                change("status", "set", json!(["available", "lent", "repaired"])),
            )
            .gives("book/status", "set", &["available", "lent", "repaired"]),
            Example::new("Count the price three times", change("gross", "formula", json!("price 3 MULTIPLY")))
                .after(
                    "add_property_definition",
                    json!({"entityType": "book", "name": "gross", "type": "number", "formula": "price 2 MULTIPLY"}),
                )
                .gives("Emma", "gross", &["36"]),
            Example::new("Show prices in whole euros", change("price", "decimals", json!(0))).gives(
                "book/price",
                "decimals",
                &["0"],
            ),
            Example::new("Compute the price", change("price", "formula", json!("year")))
                .refused(400, "values of its own"),
            Example::new("Make notes numbers", change("note", "kind", json!("number")))
                .refused(400, "\"Emma\": `signed copy` is not a number"),
            Example::new("Allow only available", change("status", "set", json!(["available"])))
                .refused(400, "\"Dracula\" has `lent`"),
            Example::new("A book has one author", change("author", "list", json!(false)))
                .after("update_entity", json!({"_id": "@Emma", "properties": [{"type": "author", "string": "Anon"}]}))
                .refused(400, "several values"),
        ]
    }
}

register_operation!(ChangeProperty);
