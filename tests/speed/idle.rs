//! What a server asks of MongoDB while nobody uses it.

use std::time::Duration;

use abiline_store::Store;
use bson::doc;

use crate::harness::*;

const SECONDS: u64 = 10;

pub async fn commands(mut app: App) {
    let (store, shared) = (Store::connect(&app.mongo.url).await.unwrap(), Data::at(&app.mongo.url, "abiline").await);
    let count = async || {
        let status = shared.database.run_command(doc! {"serverStatus": 1}).await.unwrap();
        status.get_document("network").unwrap().get_i64("numRequests").unwrap()
    };
    let mut made = 1;
    for databases in [2, 200] {
        for number in made..databases {
            store.create(&format!("idle_{number}").parse().unwrap(), "Owner", false).await.unwrap();
        }
        (made, app.server) = (databases, app.another_server().await);
        let surveyed =
            doc! {"job.kind": "Survey", "dueAt": {"$gt": bson::DateTime::now().saturating_add_millis(3_600_000)}};
        let is_quiet = async || {
            [shared.count("tickets", doc! {}).await, shared.count("tickets", surveyed.clone()).await] == [databases; 2]
        };
        eventually("every database is surveyed", is_quiet).await;
        tokio::time::sleep(Duration::from_secs(SECONDS)).await;
        let before = count().await;
        tokio::time::sleep(Duration::from_secs(SECONDS)).await;
        println!(
            "idle, {databases} databases: {:.1} commands a second",
            (count().await - before) as f64 / SECONDS as f64
        );
    }
}
