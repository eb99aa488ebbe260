//! The checks of a question, for a statement that the model has written on the tables of `/ai/query`.
//!
//! They are made for small models, and may misjudge a good one. So the statement runs as it is, and they only advise.

use abiline_engine::Id;
use serde_json::{Value as Json, json};

use crate::check::{self, Checker};
use crate::error::Result;
use crate::outcome::Outcome;
use crate::retrieve::Schema;
use crate::sql::{self, Expr, Op};
use crate::tools::{RUN_QUERY, Toolbox};

pub(super) async fn run(toolbox: &mut Toolbox<'_>, schema: &mut Schema, written: &str) -> Result<Outcome<Json>> {
    let mut result = toolbox.call(RUN_QUERY, json!({"sql": written})).await?;
    if let Ok(result) = &mut result {
        let is_blank = [json!([]), json!([[0]]), json!([[null]])].contains(&result["rows"]);
        if let Some(advice) = advice(toolbox, schema, written, is_blank).await? {
            result["check"] = advice.into();
        }
    }
    Ok(result)
}

/// A finding or, for a statement that has found nothing, one that may find what was meant.
async fn advice(toolbox: &Toolbox<'_>, schema: &mut Schema, written: &str, is_blank: bool) -> Result<Option<String>> {
    let Ok(mut select) = sql::parse(written) else { return Ok(None) };
    if Checker::resolve(&mut select, schema).is_err() {
        return Ok(None);
    }
    let resolved = select.clone();
    // The checks take any text that is compared with a key for a name.
    if check::texts(&select).iter().all(|text| text.parse::<Id>().is_err()) {
        let reader = toolbox.workspace.reader().await?;
        for (place, text) in check::sought(&select, schema) {
            toolbox.data(&reader).look_up_value(schema, place, &text).await?;
        }
        if let Err(finding) = Checker::mend(&mut select, schema) {
            return Ok(Some(finding.for_model()));
        }
    }
    // A list is stored as JSON, and only the printed statement compares its items.
    let compares_list = |part: &&Expr| {
        let Expr::Apply(Op::Compare("=") | Op::In, sides) = part else { return false };
        sides.iter().filter_map(|side| side.field()?.place).any(|place| schema.column(place).is_list)
    };
    let differs = select != resolved || resolved.parts().iter().any(compares_list);
    Ok((is_blank && differs)
        .then(|| format!("Before you answer, see whether this is what was meant: {}", sql::print(&select, schema))))
}
