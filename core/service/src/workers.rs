//! What a server does in the background.

use std::sync::Arc;
use std::time::Duration;

use abiline_store::{Rebuilds, Store};
use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinSet;

use crate::service::Service;
use crate::webhooks::{self, Courier};
use crate::{decisions, imports};

const CARD_SWEEP: Duration = Duration::from_secs(5);
const IMPORT_SWEEP: Duration = Duration::from_secs(3);
const LOG_SWEEP: Duration = Duration::from_secs(600);

/// They run until the set is dropped.
pub fn start(service: &Arc<Service>, courier: Arc<dyn Courier>) -> JoinSet<()> {
    let mut workers = JoinSet::new();
    let rebuilds = if service.settings.leaves_entus_queue { Rebuilds::Own } else { Rebuilds::OwnAndEntus };
    workers.spawn(service.store.clone().work(rebuilds));
    workers.spawn(service.store.clone().keep_indexes());
    workers.spawn(remove_old_records(service.store.clone(), service.settings.log_days));
    workers.spawn(finish_confirmations(Arc::clone(service)));
    workers.spawn(resume_imports(service.store.clone()));
    workers.spawn(webhooks::deliver_all(Arc::clone(service), courier));
    workers
}

async fn finish_confirmations(service: Arc<Service>) {
    loop {
        tokio::time::sleep(CARD_SWEEP).await;
        for database in service.store.databases().await.unwrap_or_default() {
            // The store logs a failure, and the next sweep tries again.
            let _ = decisions::finish_interrupted(&service, &database).await;
        }
    }
}

/// Those that a server has left when it stopped.
async fn resume_imports(store: Store) {
    loop {
        tokio::time::sleep(IMPORT_SWEEP).await;
        for database in store.databases().await.unwrap_or_default() {
            // The store logs a failure, and the next sweep tries again.
            let _ = imports::take_up(&database, None).await;
        }
    }
}

async fn remove_old_records(store: Store, days: u16) {
    loop {
        let oldest = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days));
        for database in store.databases().await.unwrap_or_default() {
            // The store logs a failure, and the next sweep tries again.
            let _ = database.call_log().remove_before(oldest).await;
            let _ = database.imports().remove_before(Timestamp::now() - imports::KEPT).await;
            let _ = database.deliveries().remove_before(Timestamp::now() - webhooks::KEPT).await;
        }
        let _ = store.remove_old_sign_ins().await;
        tokio::time::sleep(LOG_SWEEP).await;
    }
}
