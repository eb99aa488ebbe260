//! Executing: against MongoDB's own speed, under load, and after a crash.

use bson::oid::ObjectId;
use bson::{Document, doc};
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use mongodb::options::{ReadConcern, WriteConcern};

use crate::harness::*;
use crate::{Times, timed};

const ROUNDS: usize = 40;
const CLIENTS: usize = 32;

pub fn books(count: usize, folder: &str) -> Vec<Json> {
    let book = |_| {
        let mut book = create(
            "book",
            None,
            json!({"name": format!("Bench {}", fastrand::u32(..)), "author": "Ann Fern", "year": 2001, "price": 9.5}),
        );
        book["params"]["parent"] = folder.into();
        book
    };
    (0..count).map(book).collect()
}

async fn execute_all(owner: &Client, operations: Vec<Json>) -> Vec<Json> {
    owner.execute(operations).await.ok()["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["_id"].clone())
        .collect()
}

async fn time_of(owner: &Client, operations: Vec<Json>) -> f64 {
    timed(async { drop(execute_all(owner, operations).await) }).await
}

/// A new folder with that many books, which takes its rights from `parent`.
async fn shelf_of(count: usize, owner: &Client, parent: &str) -> String {
    let shelf = create("folder", Some(parent), json!({"name": "Shelf"}));
    let shelf = execute_all(owner, vec![shelf]).await[0].as_str().unwrap().to_owned();
    for _ in 0..count / 25 {
        execute_all(owner, books(25, &shelf)).await;
    }
    shelf
}

/// One bare transaction that inserts copies of these entities and their rows.
async fn floor(data: &Data, entities: &[Document], rows: &[Document]) -> f64 {
    let (mut entities, mut rows) = (entities.to_vec(), rows.to_vec());
    for entity in &mut entities {
        let id = ObjectId::new();
        let old = entity.insert("_id", id);
        rows.iter_mut()
            .filter(|row| row.get("entity") == old.as_ref())
            .for_each(|row| row.extend(doc! {"_id": ObjectId::new(), "entity": id}));
    }
    timed(async {
        let mut session = data.database.client().start_session().await.unwrap();
        session
            .start_transaction()
            .read_concern(ReadConcern::snapshot())
            .write_concern(WriteConcern::majority())
            .await
            .unwrap();
        data.collection("property").insert_many(rows).session(&mut session).await.unwrap();
        data.collection("entity").insert_many(entities).session(&mut session).await.unwrap();
        session.commit_transaction().await.unwrap();
    })
    .await
}

/// The commands that a request sends, by MongoDB's profiler. The fewest of three, since the worker may add its own.
async fn commands(owner: &Client, data: &Data, operations: Vec<Json>) -> usize {
    let mut fewest = usize::MAX;
    for _ in 0..3 {
        data.drained().await;
        data.collection("system.profile").drop().await.unwrap();
        data.database.run_command(doc! {"profile": 2}).await.unwrap();
        execute_all(owner, operations.clone()).await;
        data.database.run_command(doc! {"profile": 0}).await.unwrap();
        fewest = fewest.min(data.find("system.profile", doc! {"command.profile": {"$exists": false}}).await.len());
    }
    fewest
}

pub async fn execute(owner: &Client, data: &Data, with_previews: bool) {
    let folder = data.id("Fiction").await;
    let made: Vec<ObjectId> =
        execute_all(owner, books(25, &folder)).await.iter().map(|id| id.as_str().unwrap().parse().unwrap()).collect();
    let stored = async |collection: &str, field: &str| -> Vec<Document> {
        data.collection(collection).find(doc! {field: {"$in": &made}}).await.unwrap().try_collect().await.unwrap()
    };
    let (entities, rows) = (stored("entity", "_id").await, stored("property", "entity").await);
    // The server counts a folder's books at once up to 250, and later beyond that.
    for shelved in [0, 100, 200, 1_000] {
        let mut shelf = shelf_of(shelved, owner, &folder).await;
        let mut times = [const { Vec::new() }; 3];
        // In turn, so that all three see a database of the same size.
        for _ in 0..ROUNDS {
            times[0].push(floor(data, &entities, &rows).await);
            times[1].push(time_of(owner, books(25, &shelf)).await);
            times[2].push(time_of(owner, books(1, &shelf)).await);
            if shelved < 250 {
                shelf = shelf_of(shelved, owner, &folder).await;
            }
        }
        let [floor, many, one] = times.map(|times| Times::new(times).median());
        println!(
            "under {shelved} books: floor {floor:.1} ms; 25 operations {many:.1} ms, {:.2} times the floor; one {one:.1} ms",
            many / floor
        );
    }
    // Only Abiline has previews.
    if with_previews {
        let mut times = [const { Vec::new() }; 2];
        for _ in 0..ROUNDS {
            times[0].push(floor(data, &entities, &rows).await);
            let shelf = shelf_of(0, owner, &folder).await;
            times[1].push(time_of(owner, owner.plan(books(25, &shelf)).await).await);
        }
        let [floor, many] = times.map(|times| Times::new(times).median());
        println!(
            "as a confirmed proposal: floor {floor:.1} ms; 25 operations {many:.1} ms, {:.2} times the floor",
            many / floor
        );
    }
    for (size, shelf) in [("small", &shelf_of(0, owner, &folder).await), ("large", &folder)] {
        let many = commands(owner, data, books(25, shelf)).await;
        let one = commands(owner, data, books(1, shelf)).await;
        println!("MongoDB commands, under a {size} folder: {many} for 25 operations, {one} for one");
    }
}

pub async fn load(owner: &Client, data: &Data) {
    const EACH: usize = 25;
    let folder = shelf_of(300, owner, &data.id("Fiction").await).await;
    for (place, clients) in
        [("separate entities", 1), ("separate entities", CLIENTS), ("one parent", 1), ("one parent", CLIENTS)]
    {
        let own = [
            execute_all(owner, books(CLIENTS / 2, &folder)).await,
            execute_all(owner, books(CLIENTS / 2, &folder)).await,
        ]
        .concat();
        data.drained().await;
        // The same requests, however many clients send them.
        let client = async |ids: &[Json]| {
            let (mut times, mut failed) = (Vec::new(), 0);
            for (count, id) in (0..EACH).flat_map(|count| ids.iter().map(move |id| (count, id))) {
                let change = op(
                    "update_entity",
                    json!({"_id": id, "properties": [{"type": "author", "string": format!("Author {count}")}]}),
                );
                let operations = if place == "one parent" { books(1, &folder) } else { vec![change] };
                times.push(
                    timed(async {
                        failed += usize::from(!owner.execute(operations).await.body["results"][0].is_object())
                    })
                    .await,
                );
            }
            (times, failed)
        };
        let mut outcomes = Vec::new();
        let taken = timed(async { outcomes = join_all(own.chunks(CLIENTS / clients).map(client)).await }).await;
        let failed: usize = outcomes.iter().map(|(_, failed)| failed).sum();
        let times = Times::new(outcomes.into_iter().flat_map(|(times, _)| times).collect());
        let rate = (CLIENTS * EACH) as f64 / taken * 1e3;
        println!(
            "{clients} clients, {place}: {rate:.0} requests a second, p99 {:.0} ms, {failed} failed",
            times.percentile(99)
        );
    }
}

/// From the start of a server to its first write, when the last one was killed in its turn.
pub async fn restart(app: &mut App) {
    let (folder, mut times) = (app.data.id("Fiction").await, Vec::new());
    for _ in 0..5 {
        let body = json!({"operations": books(25, &folder)});
        for _ in 0..20 {
            tokio::spawn(app.owner().posting("ai/execute", body.clone()).await.send());
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        app.server.process.kill().await.unwrap();
        let resume = async {
            app.server = app.another_server().await;
            app.owner().apply(books(1, &folder)).await;
        };
        times.push(timed(resume).await);
    }
    println!("writes resume after kill -9, at worst of 5: {:.0} ms", Times::new(times).percentile(100));
}
