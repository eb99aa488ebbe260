//! Read-only SQL on the caller's view.

use std::collections::BTreeMap;

use bson::oid::ObjectId;
use bson::{Bson, doc};

use crate::harness::*;

#[tokio::test]
async fn each_reader_gets_the_figures_of_the_entities_that_rest_gives_them() {
    let app = App::start().await;
    app.data.shelve(240, "Fiction").await;
    assert_eq!(app.owner().rows("SELECT count(*) FROM book;").await, json!([[250]]));
    for role in ROLES {
        let client = app.client(role);
        let books = client.get("entity?_type.string=book&limit=1000").await.ok()["entities"].take();
        let mut expected: BTreeMap<Option<String>, (u32, f64)> = BTreeMap::new();
        for book in books.as_array().unwrap() {
            let group = expected.entry(book["status"][0]["string"].as_str().map(str::to_owned)).or_default();
            *group = (group.0 + 1, group.1 + book["price"][0]["number"].as_f64().unwrap_or(0.0));
        }
        let found = client.rows("SELECT status, count(*), total(price) FROM book GROUP BY 1 ORDER BY 1").await;
        let found: Vec<(Option<String>, u32, f64)> = serde_json::from_value(found).unwrap();
        assert_eq!(found.len(), expected.len(), "{role}");
        for (status, count, total) in found {
            assert!(expected[&status].0 == count && (expected[&status].1 - total).abs() < 1e-6, "{role}: {status:?}");
        }
    }
    let hidden = format!("SELECT name FROM book WHERE _id = '{}'", app.data.id("Atlas of Lost Islands").await);
    assert_eq!(
        (app.owner().rows(&hidden).await, app.client("viewer").rows(&hidden).await),
        (json!([["Atlas of Lost Islands"]]), json!([]))
    );
}

#[tokio::test]
async fn a_whole_type_gives_each_reader_their_part_however_much_of_it_is_hidden() {
    let (app, mut random) = (App::start().await, fastrand::Rng::with_seed(3));
    let (entities, people) =
        (app.data.collection("entity"), ROLES.map(|role| person(role).parse::<ObjectId>().unwrap()));
    let books = app.data.find("entity", doc! {"private._type.string": "book"}).await;
    entities.delete_many(doc! {"private._type.string": "book"}).await.unwrap();
    let (mut stored, mut expected) = (Vec::new(), ROLES.map(|_| BTreeMap::new()));
    for year in 0..5_000 {
        // Each role has a right on another share of them: most, the oldest, the newest, or hardly any.
        let holds = [random.u8(..10) > 0, year < 1_200, year > 3_500, year % 1_000 == 999];
        let (is_shared, shows_type, denied) = (random.u8(..100) == 0, random.bool(), random.usize(..8));
        let of_type = Bson::try_from(books[0]["private"]["_type"].clone()).unwrap();
        let mut book = doc! {"private": {"_type": &of_type, "year": [{"number": year}], "_noaccess": [{"reference": people.get(denied)}]}};
        let mut access: Vec<Bson> = (0..4).filter(|&role| holds[role]).map(|role| people[role].into()).collect();
        if is_shared {
            access.push("domain".into());
            book.insert("domain", doc! {if shows_type { "_type" } else { "other" }: of_type});
        }
        let id = ObjectId::new();
        book.extend(doc! {"_id": id, "access": access});
        for role in (0..4).filter(|&role| role != denied && (holds[role] || is_shared && shows_type)) {
            expected[role].insert(id.to_hex(), holds[role].then_some(year));
        }
        stored.push(book);
    }
    entities.insert_many(stored).await.unwrap();
    app.owner().rows("SELECT 1").await;
    app.data.database.run_command(doc! {"profile": 2}).await.unwrap();
    app.client("outsider").rows("SELECT count(*) FROM book").await;
    app.data.database.run_command(doc! {"profile": 0}).await.unwrap();
    let scans = app.data.find("system.profile", doc! {"command.projection.access": true}).await;
    assert!(scans.len() == 2 && scans.iter().all(|scan| scan["nreturned"].as_u64() <= Some(100)), "{scans:?}");
    for (role, expected) in ROLES.into_iter().zip(expected) {
        let found = app.client(role).rows("SELECT count(*), sum(year), min(_id), max(_id) FROM book").await;
        let (sum, mut ids) = (expected.values().flatten().sum::<i32>(), expected.keys());
        assert_eq!(found, json!([[expected.len(), sum, ids.next(), ids.last()]]), "{role}");
    }
}

#[tokio::test]
async fn references_join_and_a_list_is_one_cell() {
    let app = App::start().await;
    let owner = app.owner();
    let authors =
        "SELECT author, (SELECT count(*) FROM json_each(author)) FROM book WHERE name = 'Graphs for Gardeners'";
    assert_eq!(owner.rows(authors).await, json!([["[\"Ada Root\",\"Ben Leaf\"]", 2]]));
    let unequal = "SELECT i.name FROM invoice i JOIN invoice_row r ON r._parent = i._id GROUP BY i._id HAVING abs(sum(r.total) - i.total) > 0.001";
    assert_eq!(owner.rows(unequal).await, json!([]));
    let lent = owner.rows("SELECT count(*) FROM lending JOIN book ON book._id = lending.book").await;
    assert_eq!(lent, json!([[owner.count("_type.string=lending&book.reference.exists=true").await]]));
}

#[tokio::test]
async fn a_filter_that_mongodb_applies_changes_no_result() {
    let app = App::start().await;
    let (mut random, columns) =
        (fastrand::Rng::with_seed(6), ["price", "year", "status", "name", "_parent", "_id", "price_class"]);
    for _ in 0..150 {
        let mut test = |table: &str| {
            let [column, other] = [0; 2].map(|_| columns[random.usize(..columns.len())]);
            let joined = [format!("a.{column}"), format!("a.{other}"), format!("upper(a.{column}) COLLATE NOCASE")];
            let constants = ["20", "1990", "30.5", "'lent'", "'Small Tides'", "'20'", "NULL"];
            let sides: Vec<&str> = joined
                .iter()
                .map(String::as_str)
                .cycle()
                .take(if table == "b" { 7 } else { 0 })
                .chain(constants)
                .collect();
            let [side, second] = [0; 2].map(|_| sides[random.usize(..sides.len())]);
            match random.usize(..9) {
                0 => format!("{table}.{column} IN ({side}, {second})"),
                1 => format!("{table}.{column} IN (SELECT {other} FROM @A WHERE price > 15)"),
                way => format!("{table}.{column} {} {side}", ["=", "=", "=", "<", ">=", "!=", "IS"][way - 2]),
            }
        };
        let (on, first, second) = (test("b"), test("a"), test("b"));
        let (join, joint) = (["LEFT", "INNER", "FULL"][random.usize(..3)], ["AND", "OR", "OR"][random.usize(..3)]);
        let sql = format!(
            "SELECT a.name, b.name FROM @A a {join} JOIN @A b ON {on} WHERE {first} {joint} {second} ORDER BY 1, 2"
        );
        let plain = sql.replace("@A", "book").replace('@', "");
        let unfiltered = format!(
            "WITH whole AS MATERIALIZED (SELECT * FROM book LIMIT 1000) {}",
            sql.replace("@A", "whole").replace('@', "")
        );
        let client = app.client(ROLES[random.usize(..4)]);
        assert_eq!(client.rows(&plain).await, client.rows(&unfiltered).await, "{plain}");
    }
}

#[tokio::test]
async fn only_the_rows_and_columns_that_a_statement_uses_are_fetched() {
    let app = App::start().await;
    app.owner().rows("SELECT 1").await;
    app.data.database.run_command(doc! {"profile": 2}).await.unwrap();
    app.owner().rows("SELECT name FROM book WHERE status = 'lent'").await;
    let scans = app.data.find("system.profile", doc! {"command.projection.access": true}).await;
    let projection = scans[0]["command"]["projection"].to_string();
    assert!(scans.len() == 1 && projection.contains("private.name") && !projection.contains("price"));
    assert_eq!(scans[0]["nreturned"], app.owner().count("_type.string=book&status.string=lent").await);
}

#[tokio::test]
async fn all_but_one_select_is_refused_with_its_reason() {
    let app = App::with(&[("SQL_TIMEOUT", "2")]).await;
    let (owner, before) = (app.owner(), app.data.state().await);
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (sql, reason) in [
        ("/* select */ dElEtE FROM book", "a write"),
        ("WITH x AS (SELECT 1) UPDATE book SET price = 0 RETURNING name", "a write"),
        ("CREATE TABLE t (a)", "schema"),
        ("DROP TABLE book", "schema"),
        ("ATTACH ':memory:' AS other", "ATTACH"),
        ("PRAGMA table_info(book)", "PRAGMA"),
        ("SELECT * FROM sqlite_master", "own tables"),
        ("VACUUM", "read-only"),
        ("SELECT 1; SELECT 2", "second statement"),
        ("SELECT pirce FROM book", "did you mean `price`"),
        ("SELECT entu_api_key FROM person", "no such column"),
        (" ", "empty"),
        ("SELECT zeroblob(1000000000)", "MiB"),
        (&format!("{endless} SELECT count(*) FROM n"), "over 2 s"),
    ] {
        owner.sql(sql).await.refused(400, reason);
    }
    assert_eq!(owner.rows("SELECT 'drop table; delete' -- update").await, json!([["drop table; delete"]]));
    let cut = owner.sql(&format!("{endless} SELECT i FROM n")).await.ok();
    assert_eq!((&cut["truncated"], cut["rows"].as_array().unwrap().len()), (&json!(true), 10_000));
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn months_follow_the_zone_of_the_request_or_the_database() {
    let app = App::start().await;
    let owner = app.owner();
    let at = json!({"_id": "@Small Tides", "properties": [{"type": "seen", "datetime": "2026-03-31T21:30:00Z"}]});
    owner
        .apply([
            op("add_property_definition", json!({"entityType": "book", "name": "seen", "type": "datetime"})),
            op("update_entity", at),
        ])
        .await;
    let sql = "SELECT strftime('%Y-%m', seen, 'localtime') FROM book WHERE seen >= '2026-03-31'";
    let month = async |zone: Json| {
        owner.post("ai/query", json!({"sql": sql, "timeZone": zone})).await.ok()["rows"][0][0].take()
    };
    assert_eq!([month(json!(null)).await, month(json!("europe/tallinn")).await], ["2026-03", "2026-04"]);
    assert_eq!(owner.rows("SELECT count(*) FROM book WHERE seen < datetime('2026-03-31 22:00')").await, json!([[1]]));
    app.client("viewer")
        .put("admin/settings", json!({"timeZone": "Europe/Tallinn"}))
        .await
        .refused(403, "administrators");
    owner.put("admin/settings", json!({"timeZone": "Mars/Olympus"})).await.refused(400, "time zone");
    owner.put("admin/settings", json!({"timeZone": "Europe/Tallinn"})).await.ok();
    assert_eq!([month(json!(null)).await, month(json!("UTC")).await], ["2026-04", "2026-03"]);
}

#[tokio::test]
async fn a_chart_suits_the_result_and_text_stays_text_in_it_and_in_csv() {
    let app = App::start().await;
    let owner = app.owner();
    owner
        .apply(
            ["=1+1", "<script>&\"x\""].map(|name| create("book", Some("Fiction"), json!({"name": name, "price": -1}))),
        )
        .await;
    let chart = async |sql: &str| owner.post("ai/query", json!({"sql": sql, "chart": true})).await.ok()["chart"].take();
    for (sql, kind) in [
        ("SELECT count(*) FROM book", "figure"),
        ("SELECT year, count(*) FROM book WHERE year > 0 GROUP BY 1", "line"),
        ("VALUES ('2025', 1), ('2026', 2), (NULL, 3)", "bar"),
        ("SELECT name, status FROM book", "table"),
    ] {
        let chart = chart(sql).await;
        assert_eq!((&chart["kind"], chart["svg"].is_string()), (&json!(kind), kind != "table"), "{sql}");
    }
    let sql = "SELECT name, price FROM book WHERE price < 0 ORDER BY 1";
    let bars = chart(sql).await;
    assert!(bars["kind"] == "bar" && bars["svg"].as_str().unwrap().contains("&lt;script&gt;&amp;"));
    let csv = owner.posting("ai/query", json!({"sql": sql})).await.header("accept", "text/csv").send().await.unwrap();
    assert_eq!(csv.bytes().await.unwrap(), "\u{FEFF}\"name\",\"price\"\n\"<script>&\"\"x\"\"\",-1\n\"'=1+1\",-1\n");
}

#[tokio::test]
async fn each_table_says_when_a_row_was_made_and_last_edited() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let (owner, outsider) = (app.owner(), app.client("outsider"));
    let all = owner.sql("SELECT * FROM folder").await.ok()["columns"].take();
    assert_eq!(all, json!(["_id", "_parent", "name", "book_count"]));
    let before = owner.rows("SELECT max(_changed) FROM _changes").await[0][0].take();
    // The folder's count and the lending's name only follow from these.
    owner
        .apply([
            create("book", Some("Fiction"), json!({"name": "Walden"})),
            replace("Lantern Street", "name", "Lamp Street"),
        ])
        .await;
    let since = format!("_changed > '{}' ORDER BY name", before.as_str().unwrap());
    let edited = owner.rows(&format!("SELECT name, _created = _changed FROM book WHERE {since}")).await;
    assert_eq!(edited, json!([["Lamp Street", 0], ["Walden", 1]]));
    let everywhere = owner.rows(&format!("SELECT _type, name FROM _changes WHERE {since}")).await;
    assert_eq!(everywhere, json!([["book", "Lamp Street"], ["book", "Walden"]]));
    assert_eq!(outsider.rows("SELECT _created, _changed FROM book WHERE name = 'Walden'").await, json!([[null, null]]));

    app.model.will([Script::Write(
        "SELECT name FROM _changes WHERE type = 'book' AND name = 'walden' AND added_at >= DATE('now', '-7 days')",
    )]);
    let asked = owner
        .post("ai/query", json!({"messages": [{"role": "user", "content": "Was the book walden added lately?"}]}))
        .await
        .ok();
    assert_eq!(asked["rows"], json!([["Walden"]]), "{asked}");
}

#[tokio::test]
async fn a_statement_reads_as_many_entities_as_its_answer_needs() {
    let app = App::start().await;
    let owner = app.owner();
    app.data.shelve(4_000, "Science").await;
    let indexed = json!({"_id": "@book/note", "properties": [{"type": "index", "boolean": true}]});
    let indexing = owner.apply([op("update_entity", indexed), add("Vol 7", "note", "978-7")]).await;
    let has_index = async || app.data.collection("entity").list_index_names().await.unwrap().concat().contains("note");
    eventually("the index is made", has_index).await;
    app.data.drained().await;
    for (sql, rows, most) in [
        ("SELECT name FROM book LIMIT 1", 1, 100),
        ("SELECT year FROM book WHERE name IN ('Vol 1', 'Vol 2', NULL)", 2, 10),
        ("SELECT name FROM book WHERE note = '978-7'", 1, 10),
        // One lookup only. Further ones depend on time, so `core/query/src/fetched.rs` tests them with its own clock.
        ("SELECT l.due, b.name FROM book b JOIN lending l ON b._id = l.book LIMIT 1", 1, 10),
    ] {
        app.data.database.run_command(doc! {"profile": 2}).await.unwrap();
        assert_eq!(owner.rows(sql).await.as_array().unwrap().len(), rows, "{sql}");
        app.data.database.run_command(doc! {"profile": 0}).await.unwrap();
        let mut scans = app.data.find("system.profile", doc! {"command.projection.access": true}).await;
        // The last statement's scan may still have been reading ahead.
        let further = app.data.find("system.profile", doc! {"originatingCommand.projection.access": true}).await;
        let cursors: Vec<Json> = scans.iter().map(|scan| scan["cursorid"].clone()).collect();
        scans.extend(further.into_iter().filter(|batch| cursors.contains(&batch["command"]["getMore"])));
        let examined: u64 = scans.iter().map(|scan| scan["docsExamined"].as_u64().unwrap_or(0)).sum();
        assert!(!scans.is_empty() && examined <= most, "{sql}: {examined}");
        app.data.collection("system.profile").drop().await.unwrap();
    }
    assert_eq!(owner.rows("SELECT count(b.name) FROM book b JOIN lending l ON b._id = l.book").await, json!([[4]]));
    // Too many lookups to make one by one.
    let pairs =
        "SELECT count(*) FROM book a JOIN book b ON b.name = a.name JOIN book c ON c._id = b._id WHERE c.year = 1500";
    assert_eq!(owner.rows(pairs).await, json!([[4_000]]));
    assert_eq!(owner.rows(&pairs.replace("= b._id", "IN (b._id, a._id, a._parent)")).await, json!([[4_000]]));
    let folded = "SELECT count(*) FROM book WHERE name IN (SELECT 'small tides' COLLATE NOCASE)";
    assert_eq!(owner.rows(folded).await, json!([[1]]));
    assert_eq!(owner.rows("SELECT book_count FROM folder WHERE name = 'Science'").await, json!([[4_003]]));
    owner.undo(&indexing).await.ok();
    eventually("the index is dropped", async || !has_index().await).await;
}
