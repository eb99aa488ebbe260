//! Doing what a confirmed card has besides its operations and its API.

use abiline_engine::{Id, Scenario};
use abiline_store::records::{DescribedTask, Task};

use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::service::Service;
use crate::sources::Sources;
use crate::{apps, executions, saved_questions, semantics};

pub(crate) fn scenario(task: &Task) -> Scenario {
    match task {
        Task::Teach { .. } | Task::ForgetWord | Task::PinQuestion { .. } | Task::UnpinQuestion => Scenario::DataQuery,
        Task::UndoExecution { .. } | Task::SetSourceAccess { .. } => Scenario::DataEditing,
        Task::IssueKey { .. } | Task::ChangeKey { .. } | Task::RevokeKey { .. } => Scenario::ApiDevelopment,
    }
}

/// With the rights that the member has now. Returns the key, if it has issued one.
pub(crate) async fn apply(service: &Service, member: &Member, own: &DescribedTask) -> Result<Option<String>> {
    let id: Id = own.id.parse()?;
    match own.task.clone() {
        Task::Teach { entry, version } => {
            let (admin, entry) =
                (member.require_administrator().await?, serde_json::from_value(entry).map_err(Error::internal)?);
            semantics::save_as(service, &admin, entry, id, version.as_ref()).await?;
        }
        Task::PinQuestion { question } => drop(saved_questions::save_as(service, member, question, id).await?),
        Task::UnpinQuestion => unless_gone(saved_questions::remove(member, id).await)?,
        Task::ForgetWord => unless_gone(semantics::remove(&member.require_administrator().await?, id).await)?,
        Task::ChangeKey { app, grants, version } => {
            let admin = member.require_administrator().await?;
            apps::regrant(service, &admin, [&app, &own.id], grants, version.as_ref()).await?;
        }
        Task::RevokeKey { app } => {
            unless_gone(apps::revoke(service, &member.require_administrator().await?, &app, &own.id).await)?;
        }
        Task::SetSourceAccess { source, person, allowed } => {
            let sources = Sources::for_administrator(service, &member.require_administrator().await?);
            sources.set_access(&source, person, allowed).await?;
        }
        Task::UndoExecution { .. } => match executions::undo(member, id).await {
            Err(error)
                if error.kind() == ErrorKind::Conflict && !member.database.undone_among(&[id]).await?.is_empty() => {}
            undone => drop(undone?),
        },
        Task::IssueKey { app, grants } => {
            return apps::issue_once(service, &member.require_administrator().await?, &app, grants, id).await;
        }
    }
    Ok(None)
}

/// What is to be removed may have been, by an earlier attempt or by hand.
fn unless_gone(removal: Result<()>) -> Result<()> {
    removal.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
