//! A role on a type of 100,000 entities.

use bson::doc;

use crate::harness::*;
use crate::{memory, timed};

pub async fn give_and_take(app: App) {
    for _ in 0..10 {
        app.data.shelve(10_000, "Rare books").await;
    }
    let (owner, outsider) = (app.owner(), app.client("outsider"));
    let report = async |what: &str, request: f64| {
        let rest = timed(async {
            while app.data.count("abiline_jobs", doc! {}).await > 0 {
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            }
        });
        let rest = rest.await / 1e3;
        let reached = outsider.count(&format!("_type.string=book&_viewer.reference={}", person("outsider"))).await;
        println!("{what}: {:.1} s, and {rest:.0} s in the background; a right on {reached} books", request / 1e3);
    };
    let mut executions = Vec::new();
    for (what, right) in [("the first role", "viewer"), ("another role", "editor"), ("taking it away", "none")] {
        let request = timed(async { executions.push(owner.apply([role("book", "outsider", right)]).await) }).await;
        report(what, request).await;
    }
    for execution in executions.iter().rev() {
        report("an undo", timed(async { drop(owner.undo(execution).await.ok()) }).await).await;
    }
    println!("memory, highest: {:.0} MB", memory(&app, "VmHWM"));
}
