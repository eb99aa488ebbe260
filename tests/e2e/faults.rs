//! Processes that die under load. After each, no acknowledged write is missing, none is doubled, and every entity equals
//! its rebuild.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bson::doc;
use futures_util::future::join_all;

use crate::harness::*;

/// Clients that keep adding books, and send each again under its key until it is acknowledged.
struct Load {
    owner: Mutex<Client>,
    folder: String,
    acknowledged: Mutex<Vec<String>>,
    is_over: AtomicBool,
}

impl Load {
    async fn on(app: &App) -> Self {
        let folder = app.data.id("Fiction").await;
        Self { owner: Mutex::new(app.owner()), folder, acknowledged: Mutex::default(), is_over: AtomicBool::new(false) }
    }

    async fn client(&self, number: usize) {
        for name in
            (0..).map(|count| format!("Load {number}-{count}")).take_while(|_| !self.is_over.load(Ordering::SeqCst))
        {
            let mut operation = create("book", None, json!({"name": name}));
            operation["params"]["parent"] = json!(self.folder);
            let is_applied = async || {
                let owner = self.owner.lock().unwrap().clone();
                let request = owner
                    .posting("ai/execute", json!({"operations": [operation]}))
                    .await
                    .header("idempotency-key", &name);
                let Ok(reply) = async { request.send().await?.json::<Json>().await }.await else { return false };
                assert!(reply["results"][0].is_object() || reply["statusCode"] == 503, "{reply}");
                reply["results"][0].is_object()
            };
            eventually("a write is acknowledged", is_applied).await;
            self.acknowledged.lock().unwrap().push(name);
        }
    }

    async fn progress(&self) {
        let before = self.acknowledged.lock().unwrap().len();
        eventually("writes go on", async || self.acknowledged.lock().unwrap().len() >= before + 8).await;
    }

    async fn during(&self, fault: impl Future<Output = ()>) {
        let around = async {
            self.progress().await;
            fault.await;
            self.progress().await;
            self.is_over.store(true, Ordering::SeqCst);
        };
        tokio::join!(join_all((0..4).map(|number| self.client(number))), around);
    }

    async fn verify(self, data: &Data) {
        let stored = data.find("property", doc! {"type": "name", "string": {"$regex": "^Load "}}).await;
        let mut stored: Vec<&str> = stored.iter().map(|row| row["string"].as_str().unwrap()).collect();
        let mut acknowledged = self.acknowledged.into_inner().unwrap();
        stored.sort();
        acknowledged.sort();
        assert_eq!(stored, acknowledged);
        assert_eq!(
            data.count("abiline_log", doc! {"name": "create_entity", "success": true}).await,
            stored.len() as u64
        );
        data.assert_equals_a_rebuild("after the fault").await;
    }
}

#[tokio::test]
async fn a_server_is_killed_during_executes_and_during_a_large_refresh() {
    let mut app = App::start().await;
    app.data.shelve(1_000, "Fiction").await;
    let load = Load::on(&app).await;
    load.during(async {
        for refreshes in [false, true, false] {
            if refreshes {
                app.owner().apply([formula("book", "century", "year 100 DIVIDE")]).await;
                assert!(app.data.count("abiline_jobs", doc! {}).await > 0);
            }
            app.server.process.kill().await.unwrap();
            app.server = app.another_server().await;
            *load.owner.lock().unwrap() = app.owner();
            load.progress().await;
        }
    })
    .await;
    load.verify(&app.data).await;
    assert_eq!(app.owner().count("century.number=15").await, 1_000);
}

#[tokio::test]
async fn a_replica_set_of_three_loses_its_primary() {
    let (mut members, hosts): (Vec<Mongo>, Vec<String>) =
        join_all([(); 3].map(|()| Mongo::launch(&["--replSet", "three"]))).await.into_iter().unzip();
    let member = |(id, host): (i32, &String)| doc! {"_id": id, "host": host, "priority": if id == 0 { 2 } else { 1 }};
    let config = doc! {"_id": "three", "members": (0..).zip(&hosts).map(member).collect::<Vec<_>>(), "settings": {"electionTimeoutMillis": 2_000, "heartbeatIntervalMillis": 500}};
    let first = Data::at(&members[0].url, "admin").await.database;
    first.run_command(doc! {"replSetInitiate": config}).await.unwrap();
    eventually("it is the primary", async || {
        first.run_command(doc! {"hello": 1}).await.is_ok_and(|hello| hello.get_bool("isWritablePrimary").unwrap())
    })
    .await;
    members[0].url = format!("mongodb://{}/?replicaSet=three", hosts.join(","));
    let mut app = App::on(members.remove(0), "abiline", &[]).await;

    let load = Load::on(&app).await;
    load.during(async { app.mongo.process.kill().await.unwrap() }).await;
    load.verify(&app.data).await;
}

#[tokio::test]
async fn mongodb_goes_away_and_comes_back_while_the_model_hangs() {
    let mut app = App::start().await;
    let (load, owner) = (Load::on(&app).await, app.owner());
    app.model.will([Script::Hang]);
    let _asking =
        tokio::spawn(owner.posting("ai/chat", json!({"messages": [{"role": "user", "content": "Hi"}]})).await.send());
    eventually("the model hangs", async || app.model.hanging() == 1).await;
    load.during(async {
        assert_eq!(owner.count("name.string=Small Tides").await, 1);
        app.mongo.process.kill().await.unwrap();
        for path in ["/healthz", "entity"] {
            assert!(!owner.get(path).await.refused(503, "database_unavailable").to_string().contains("127.0.0.1"));
        }
        app.mongo.start_again();
    })
    .await;
    owner.get("/healthz").await.ok();
    load.verify(&app.data).await;
}

#[tokio::test]
async fn a_reference_races_the_deletion_of_its_target_on_two_servers() {
    let app = App::start().await;
    let second = app.another_server().await;
    let (here, there) = (app.owner(), app.owner().at(&second.url));
    for round in 0..10 {
        let id = here.execute([book("Doomed")]).await.ok()["results"][0]["_id"].as_str().unwrap().to_owned();
        let lend = create("lending", None, json!({"book": "$", "borrower": "@Oskar Võõras"}))
            .to_string()
            .replace("\"$\"", &json!(id).to_string());
        let later = async {
            tokio::time::sleep(Duration::from_millis(round * 5)).await;
            there.apply([op("delete_entity", json!({"_id": id}))]).await
        };
        let (lent, _) = tokio::join!(here.execute([lend.parse().unwrap()]), later);
        assert!(lent.body["error"].is_null() || lent.body.to_string().contains("not found"), "{lent:?}");
        let live = doc! {"reference": id.parse::<bson::oid::ObjectId>().unwrap(), "deleted": {"$exists": false}};
        assert_eq!(app.data.count("property", live).await, 0);
    }
    app.data.assert_equals_a_rebuild("after the races").await;
}
