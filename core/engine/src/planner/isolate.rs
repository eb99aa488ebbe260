//! Running a plugin's code so that its panic or hang is its own failure.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::error::{Error, ErrorKind, Result};

/// Well inside the 60 s that MongoDB gives the transaction, so the earlier operations can still be committed.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The work gets a thread of its own, because a timeout cannot interrupt code that never yields. The inner
/// timeout frees that thread if the work does yield; otherwise the thread is abandoned.
pub(super) async fn isolate<T: Send + 'static>(
    who: &str,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let runtime = Handle::current();
    let thread = spawn_blocking(move || runtime.block_on(async { timeout(TIME_LIMIT, work).await }));
    let fault = match timeout(TIME_LIMIT, thread).await {
        Ok(Ok(Ok(outcome))) => return outcome,
        Ok(Err(_)) => "failed unexpectedly".to_owned(),
        _ => format!("did not finish in {} s", TIME_LIMIT.as_secs()),
    };
    tracing::error!(plugin = who, "{fault}");
    Err(Error::new(ErrorKind::Fault, format!("The operation was not applied, because {who} {fault}")))
}
