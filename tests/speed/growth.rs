//! Work whose cost should follow its answer, at one size of the data and at ten times that.

use bson::doc;

use crate::harness::*;
use crate::reads::shelve;
use crate::writes::books;
use crate::{memory, timed};

const ROUNDS: usize = 40;

/// Milliseconds that a process and its living children have run. It is known on Linux only.
fn cpu_time(process: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    // In hundredths of a second: its own as user and as system, and those of the children that have ended.
    let ticks = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    ticks.filter_map(|count| count.parse::<f64>().ok()).sum::<f64>() * 10.0
        + children.split_whitespace().filter_map(|child| child.parse().ok()).map(cpu_time).sum::<f64>()
}

/// For one round, on average.
async fn cost(app: &App, rounds: usize, mut work: impl AsyncFnMut()) -> String {
    let server = app.server.process.id().unwrap();
    let before = cpu_time(server);
    let taken = timed(async {
        for _ in 0..rounds {
            work().await;
        }
    });
    let taken = taken.await / rounds as f64;
    format!("{:.1} ms of the server's CPU, {taken:.1} ms in all", (cpu_time(server) - before) / rounds as f64)
}

pub async fn of_books(app: App) {
    let (owner, data) = (app.owner(), &app.data);
    let index = |property: &str| {
        op(
            "update_entity",
            json!({"_id": format!("@book/{property}"), "properties": [{"type": "index", "boolean": true}]}),
        )
    };
    owner.apply([create("book", Some("Fiction"), json!({"name": "Model"})), index("price")]).await;
    let model = data.collection("entity").find_one(doc! {"private.name.string": "Model"}).await.unwrap().unwrap();
    let (folder, mut stored) = (data.id("Fiction").await, 0);
    for size in [20_000, 200_000] {
        shelve(data, &model, stored..size).await;
        stored = size;
        for sql in [
            "SELECT name FROM book LIMIT 1",
            "SELECT name, year FROM book WHERE name IN ('Vol n1', 'Vol n2')",
            "SELECT l.due, b.name FROM lending l JOIN book b ON b._id = l.book",
            "SELECT name FROM book WHERE price = 1200",
            "SELECT _id FROM _changes WHERE _changed >= datetime('now', '+1 minute')",
        ] {
            owner.rows(sql).await;
            println!("{size} books, {sql}: {}", cost(&app, ROUNDS, async || drop(owner.rows(sql).await)).await);
        }
        let referrers =
            format!("entity?book.reference={}&sort=name.string&collation=natural", data.id("Small Tides").await);
        for (what, path) in [
            ("referred to by", referrers.as_str()),
            ("one row exported", "export/book?filter=name.string%3DVol%20n1"),
            ("a page by age", "entity?_type.string=book&sort=_id&collation=natural&limit=50"),
            ("a page by name", "entity?_type.string=book&sort=name.string&collation=natural&limit=50"),
        ] {
            println!(
                "{size} books, {what}: {}",
                cost(&app, ROUNDS / 4, async || drop(owner.download(path).await)).await
            );
        }
        let one_more = async || {
            owner.apply(books(1, &folder)).await;
            data.drained().await;
        };
        let cost = cost(&app, ROUNDS / 2, one_more).await;
        println!("{size} books, one more under a COUNT, with its job: {cost}; {:.0} MB at most", memory(&app, "VmHWM"));
    }
}

/// Each type has ten properties, and is one request.
pub async fn of_schema(app: App, types: usize) {
    let (owner, mut numbers) = (app.owner(), 0..);
    let one_type = async || {
        let name = format!("kind_{}", numbers.next().unwrap());
        let definitions = (0..10).map(|place| define(&name, &format!("field_{place}"), "string"));
        owner.apply([define_type(&name)].into_iter().chain(definitions).collect::<Vec<_>>()).await;
    };
    println!("a schema of {types} types, for each: {}", cost(&app, types, one_type).await);
}
