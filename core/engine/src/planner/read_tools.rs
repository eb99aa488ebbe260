//! Running a read tool.

use serde_json::Value as Json;

use super::isolate::{Watch, isolate};
use crate::draft::ServerDraft;
use crate::error::{Error, ErrorKind, Result};
use crate::installation::Installation;
use crate::plugin::{Findings, ReadToolPlugin};

/// All that it reads is of one moment, and no derived value in it is waiting to be renewed.
pub async fn run_read_tool(tool: &'static ReadToolPlugin, params: Json, reader: &ServerDraft) -> Result<Findings> {
    tool.plugin.map_or(Ok(()), |name| Installation::of(name).require(reader))?;
    tool.check(&params)?;
    let mut draft = reader.frozen().await?;
    draft.make_current().await?;
    let pulse = draft.pulse();
    let work = |watch: Watch<Option<Findings>>| async move {
        watch.enter(tool.name);
        let findings = (tool.run)(params, &draft).await?;
        watch.keep(|kept| *kept = Some(findings))
    };
    let (findings, outcome) = isolate(pulse, work).await;
    outcome.and(findings.ok_or_else(|| Error::new(ErrorKind::Fault, "The work was given up")))
}
