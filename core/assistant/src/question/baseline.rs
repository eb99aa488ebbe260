//! What the model does with the plain prompt, one retry and no checks. An evaluation measures the rest against this.

use abiline_llm::{Model, PromptMessage};
use abiline_query::Table;
use abiline_sql::{Keys, Statement, map_names};

use super::prompt::Prompt;
use crate::asked::Asked;
use crate::error::Result;
use crate::outcome::Outcome;
use crate::retrieve::Tables;
use crate::tools::Toolbox;

pub(crate) async fn answer_plainly(model: &Model, toolbox: &Toolbox<'_>, asked: &Asked) -> Result<Outcome<Table>> {
    let reader = toolbox.workspace.reader().await?;
    let data = toolbox.data(&reader);
    let schema = data.schema(&Vec::from_iter(data.tables().iter()), &[], Keys::Own).await?;
    let prompt = Prompt::plain(&Tables::All(schema.clone()), schema.dialect);
    model.read_ahead(&prompt.opening).await?;
    let (mut messages, mut is_retry) = (vec![PromptMessage::User(asked.for_model())], false);
    loop {
        let written = prompt.write(&messages, model, toolbox.meter).await?.sql;
        let mapped = Statement::parse(&written, schema.dialect).map(|statement| map_names(&statement, &schema));
        match toolbox.run(mapped.as_ref().unwrap_or(&written)).await? {
            Err(error) if !is_retry => {
                let request = format!("{error}. Write the corrected query.");
                messages.extend([PromptMessage::Assistant(written, Vec::new()), PromptMessage::User(request)]);
                is_retry = true;
            }
            outcome => return Ok(outcome),
        }
    }
}
