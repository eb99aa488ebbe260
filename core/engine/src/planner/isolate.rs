//! Running plugins' code so that a panic or a hang is that plugin's own failure.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};

use crate::draft::Pulse;
use crate::error::{Error, ErrorKind, Result};

/// Well inside the 60 s that MongoDB gives the transaction, so the earlier operations can still be committed.
const TIME_LIMIT: Duration = Duration::from_secs(10);

struct Shift<P> {
    who: &'static str,
    since: Instant,
    /// Taken away when the work is given up.
    progress: Option<P>,
}

/// How isolated work says whose code runs now, and keeps what must outlast that code's failure.
pub(super) struct Watch<P>(Arc<Mutex<Shift<P>>>);

impl<P> Watch<P> {
    fn shift(&self) -> MutexGuard<'_, Shift<P>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the time limit anew.
    pub fn enter(&self, who: &'static str) {
        let mut shift = self.shift();
        (shift.who, shift.since) = (who, Instant::now());
    }

    /// Fails if the work has been given up, so that it goes no further.
    pub fn keep(&self, change: impl FnOnce(&mut P)) -> Result<()> {
        self.shift().progress.as_mut().map(change).ok_or_else(|| Error::new(ErrorKind::Fault, "The work was given up"))
    }
}

/// Returns the progress that was kept, and how the work ended.
///
/// The work gets a thread of its own, because a timeout cannot interrupt code that never yields. It is one thread for a
/// whole plan, since handing over to a thread takes about as long as an operation. Work that is given up ends when it
/// next yields; otherwise its thread is abandoned.
pub(super) async fn isolate<P: Default + Send + 'static, F: Future<Output = Result<()>> + Send + 'static>(
    pulse: Pulse,
    work: impl FnOnce(Watch<P>) -> F,
) -> (P, Result<()>) {
    let watch = Watch(Arc::new(Mutex::new(Shift { who: "it", since: Instant::now(), progress: Some(P::default()) })));
    let (work, runtime) = (work(Watch(Arc::clone(&watch.0))), Handle::current());
    let (_waiting, given_up) = oneshot::channel::<()>();
    let mut thread = spawn_blocking(move || {
        runtime.block_on(async {
            tokio::select! {
                outcome = work => outcome,
                _ = given_up => Ok(()),
            }
        })
    });
    let ending = loop {
        let (since, beats) = (watch.shift().since, pulse.load(Ordering::Relaxed));
        match timeout_at(since + TIME_LIMIT, &mut thread).await {
            Ok(Ok(outcome)) => break Ok(outcome),
            Ok(Err(_)) => break Err("failed unexpectedly".to_owned()),
            Err(_) if pulse.load(Ordering::Relaxed) != beats => watch.shift().since = Instant::now(),
            Err(_) if watch.shift().since == since => {
                break Err(format!("did not finish in {} s", TIME_LIMIT.as_secs()));
            }
            Err(_) => {}
        }
    };
    let mut shift = watch.shift();
    let outcome = ending.unwrap_or_else(|fault| {
        tracing::error!(plugin = shift.who, "{fault}");
        Err(Error::new(ErrorKind::Fault, format!("The operation was not applied, because {} {fault}", shift.who)))
    });
    (shift.progress.take().unwrap_or_default(), outcome)
}
