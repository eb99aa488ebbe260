use abiline_engine::{
    Day, Draft, Edit, Error, Example, Id, Operation, Plugin, Result, Returns, Right, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shop::ToolHire;

/// Take back the tools of a hire
///
/// It charges a fee if they are late.
#[derive(Deserialize, JsonSchema)]
pub struct ReturnHire {
    hire: Id,
    /// The day on which they came back, if it was not today.
    on: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct Returned {
    days_late: i32,
    late_fee: f64,
}

#[async_trait]
impl Operation for ReturnHire {
    const NAME: &str = "return_hire";
    const PLUGIN: Option<&str> = Some(ToolHire::NAME);
    type Output = Returns<Returned>;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(self.hire, Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let day = self.on.unwrap_or(Day(draft.today().await?));
        Ok(format!("Take back {} on {day}", draft.name_of(self.hire).await?).into())
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Returns<Returned>> {
        let (hire, today) = (draft.entity(self.hire).await?, draft.today().await?);
        let (day, due) =
            (self.on.map_or(today, |own| own.0), hire.day("due").ok_or_else(|| Error::invalid("It is no hire"))?);
        if hire.day("returned").is_some() {
            return Err(Error::invalid("It is back already"));
        }
        if day > today || hire.day("start") > Some(day) {
            return Err(Error::invalid(format!("It cannot have come back on {day}")));
        }
        let (days_late, rate) = ((day - due).get_days().max(0), ToolHire::settings(draft)?.late_fee_per_day);
        let late_fee = (f64::from(days_late) * hire.values("tools").len() as f64 * rate * 100.0).round() / 100.0;
        draft.edit(Edit::new(self.hire).set("returned", day).set("late_fee", late_fee)).await?;
        Ok(Returns(self.hire, Returned { days_late, late_fee }))
    }

    fn examples() -> Vec<Example> {
        let on_monday = |request, params| Example::new(request, params).on("2027-03-15");
        vec![
            on_monday("Take back H-1001", json!({"hire": "@H-1001"})).returns(json!({"days_late": 3, "late_fee": 15})),
            on_monday("H-1002 came back yesterday", json!({"hire": "@H-1002", "on": "2027-03-14"})).gives(
                "H-1002",
                "late_fee",
                &["0"],
            ),
            on_monday("The customer has brought back H-1001", json!({"hire": "@H-1001"}))
                .with_settings(json!({"late_fee_per_day": 7.5}))
                .gives("H-1001", "late_fee", &["22.5"]),
            on_monday("Take back H-1000", json!({"hire": "@H-1000"})).refused(400, "back already"),
            on_monday("Take back H-1001", json!({"hire": "@H-1001"})).by("Viktor Viewer").refused(403, "editor"),
        ]
    }
}

register_operation!(ReturnHire);
