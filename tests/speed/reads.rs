//! How reading and writing keep up as a database grows.

use bson::oid::ObjectId;
use bson::{Document, doc};
use futures_util::TryStreamExt;

use crate::harness::*;
use crate::writes::books;
use crate::{Times, memory, timed};

const BATCH: usize = 10_000;

/// Copies of a book that the server made, each with a name, a year and a price of its own, and a row for its name.
pub async fn shelve(data: &Data, model: &Document, numbers: std::ops::Range<usize>) {
    for first in numbers.step_by(BATCH) {
        let (mut entities, mut rows) = (Vec::new(), Vec::new());
        for number in first..first + BATCH {
            let (id, row, word, mut entity) = (ObjectId::new(), ObjectId::new(), format!("n{number}"), model.clone());
            let name = format!("Vol {word}");
            let own = doc! {
                "name": [{"_id": row, "string": &name}],
                "year": [{"_id": ObjectId::new(), "number": 1900 + number as i32 % 100}],
                "price": [{"_id": ObjectId::new(), "number": (number % 997) as f64 / 4.0}],
            };
            entity.get_document_mut("private").unwrap().extend(own);
            entity.extend(doc! {"_id": id, "search": {"private": ["vol", word]}});
            entities.push(entity);
            rows.push(doc! {"_id": row, "entity": id, "type": "name", "string": name});
        }
        let collections = [data.collection("entity"), data.collection("property")];
        tokio::try_join!(
            collections[0].insert_many(entities).into_future(),
            collections[1].insert_many(rows).into_future()
        )
        .unwrap();
    }
    data.database.client().database("admin").run_command(doc! {"fsync": 1}).await.unwrap();
}

async fn group_by(app: &mut App, size: usize) {
    app.server = app.another_server().await;
    let owner = app.owner();
    owner.rows("SELECT 1").await;
    let idle = memory(app, "VmHWM");
    let group = doc! {"_id": {"$first": "$private.year.number"}, "count": {"$sum": 1}, "total": {"$sum": {"$first": "$private.price.number"}}};
    let pipeline = [doc! {"$match": {"private._type.string": "book"}}, doc! {"$group": group}];
    let (entities, mut times) = (app.data.collection("entity"), [const { Vec::new() }; 2]);
    let ask = async || drop(owner.rows("SELECT year, count(*), sum(price) FROM book GROUP BY year").await);
    let aggregate =
        async || drop(entities.aggregate(pipeline.clone()).await.unwrap().try_collect::<Vec<_>>().await.unwrap());
    // In turn, so that a slow spell of the machine meets both.
    for _ in 0..20 {
        times[0].push(timed(ask()).await);
        times[1].push(timed(aggregate()).await);
    }
    let [own, bare] = times.map(|times| Times::new(times).median());
    let grown = memory(app, "VmHWM") - idle;
    println!(
        "group-by over {size}: {own:.0} ms, MongoDB's own {bare:.0} ms, {:.2} times; memory grew by {grown:.0} MB",
        own / bare
    );
}

async fn requests(app: &App, size: usize) {
    let (owner, folder) = (app.owner(), app.data.id("Fiction").await);
    let mut figures = vec![format!(
        "one operation {:.1}",
        Times::of(50, async || drop(owner.apply(books(1, &folder)).await)).await.median()
    )];
    app.data.drained().await;
    for query in ["q=n4242", "name.string=Vol n4242"] {
        figures.push(format!(
            "{query} {:.1}",
            Times::of(50, async || assert_eq!(owner.count(query).await, 1)).await.median()
        ));
    }
    for (text, sql) in [
        ("Change the price of Small Tides to 12,50", "UPDATE book SET price = 12.5 WHERE name = 'Small Tides'"),
        ("Add the book Walden by Henry Thoreau", "INSERT INTO book (name, author) VALUES ('Walden', 'Henry Thoreau')"),
    ] {
        let turn = async || {
            app.model.will([Script::Change(sql)]);
            assert!(owner.ask(text).await.ok()["proposal"].is_object());
        };
        figures.push(format!("chat ({sql:.6}) {:.1}", Times::of(50, turn).await.median()));
    }
    app.model.will([Script::Write("SELECT price FROM book WHERE name = 'Vol n4242'")]);
    let question = async || assert!(owner.ask("What does Vol n4242 cost?").await.ok().to_string().contains("63.5"));
    figures.push(format!("chat (question) {:.1}", Times::of(50, question).await.median()));
    println!("ms at {size} entities: {}", figures.join("; "));
}

pub async fn grow(mut app: App, with_sql: bool, with_requests: bool) {
    app.owner().apply([create("book", None, json!({"name": "Model", "author": "Ann Fern"}))]).await;
    let model = app.data.collection("entity").find_one(doc! {"private.name.string": "Model"}).await.unwrap().unwrap();
    let mut stored = 0;
    for size in [10_000, 100_000, 1_000_000].into_iter().filter(|&size| with_requests || size < 1_000_000) {
        shelve(&app.data, &model, stored..size).await;
        stored = size;
        if with_sql && size < 1_000_000 {
            group_by(&mut app, size).await;
        }
        if with_requests && size != 100_000 {
            requests(&app, size).await;
        }
    }
}
