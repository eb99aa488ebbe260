//! Unique values, conditions, the rules in an undo, and stored SQL in a rename.

use futures_util::future::join_all;

use crate::harness::*;

async fn apply_sql(client: &Client, sql: &str) -> String {
    let planned = client.post("ai/plan", json!({"sql": sql})).await.ok();
    client.apply(planned["operations"].as_array().unwrap().clone()).await
}

#[tokio::test]
async fn of_many_who_want_one_unique_value_one_gets_it() {
    let app = App::start().await;
    let (owner, second) = (app.owner(), app.another_server().await);
    apply_sql(&owner, "CREATE UNIQUE INDEX titles ON book (name)").await;
    let clients = [app.owner(), owner.at(&second.url)];
    let replies = join_all((0..12).map(|n| clients[n % 2].execute([book("Twin")]))).await;
    assert_eq!(replies.iter().filter(|reply| reply.body["executionId"].is_string()).count(), 1);

    app.client("editor").apply([create("book", None, json!({"name": "Diary", "note": "secret"}))]).await;
    let refusal = owner.execute([book("Diary")]).await.failed(400, "Another book has the name");
    assert!(!refusal.to_string().contains(&app.data.id("Diary").await));
    let deleted = owner.apply([delete("Twin")]).await;
    owner.apply([book("Twin")]).await;
    owner.undo(&deleted).await.refused(409, "already");

    let own = [define_type("probe"), and(define("probe", "code", "string"), "unique", true)];
    app.client("outsider").execute(own).await.failed(403, "Only an administrator");
}

#[tokio::test]
async fn an_import_keeps_to_unique_values_and_conditions_in_all_its_batches() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part&key=name&uniqueKey=true", parts(2)).await;
    owner.execute([create("part", None, json!({"name": "p1"}))]).await.failed(400, "already");
    apply_sql(&owner, r#"ALTER TABLE part ADD UNIQUE (code), ADD CONSTRAINT "Nothing is free" CHECK (cost > 0)"#).await;

    let file = parts(600) + "late,3,1\ntaken,1000,0\n";
    let checked = owner.check_file("type=part&key=name", file.replace("p2,2,2\n", "other,2,2\n")).await;
    let problems: Vec<_> =
        checked["problems"].as_array().unwrap().iter().map(|own| json!([own["row"], own["message"]])).collect();
    let expected = json!([
        [3, "\"p2\" has the code \"2\" already"],
        [602, "Row 4 has the same value, which must be unique"],
        [603, "Nothing is free"]
    ]);
    assert_eq!(json!(problems), expected);
    assert_eq!(owner.take_step(&checked, "confirm", json!({"skipRefused": true})).await["status"], "applied");
    assert_eq!(owner.rows("SELECT count(*), count(DISTINCT code) FROM part").await, json!([[600, 600]]));
}

#[tokio::test]
async fn a_condition_compares_dates_and_follows_a_rename() {
    let app = App::start().await;
    let owner = app.owner();
    apply_sql(&owner, "CREATE TABLE stay (name TEXT, starts DATE, ends DATE, CHECK (ends >= starts))").await;
    let stay = |column: &str, day: &str| {
        format!("INSERT INTO stay (name, starts, {column}) VALUES ('Ann', '2027-03-10', '{day}')")
    };
    apply_sql(&owner, &stay("ends", "2027-03-10")).await;
    let renamed = apply_sql(&owner, "ALTER TABLE stay RENAME COLUMN ends TO until").await;
    owner.post("ai/plan", json!({"sql": stay("until", "2027-03-09")})).await.refused(400, "until >= starts");
    owner.undo(&renamed).await.ok();
    owner.post("ai/plan", json!({"sql": stay("ends", "2027-03-09")})).await.refused(400, "ends >= starts");
}

#[tokio::test]
async fn a_condition_that_would_not_mean_what_it_says_is_refused() {
    let app = App::start().await;
    let owner = app.owner();
    apply_sql(
        &owner,
        "CREATE TABLE stay (name TEXT, day DATE, at TIMESTAMP, until TIMESTAMP, seats INT, paid BOOLEAN)",
    )
    .await;
    let require = |condition: &str| [op("add_condition", json!({"type": "stay", "condition": condition}))];
    for (condition, said) in [
        ("until - at <= 30", "julianday"),
        ("day <= date(at) + 300", "julianday"),
        ("day >= '01.01.2020'", "'2020-01-01'"),
        ("day BETWEEN '2020-01-01' AND '03/04/2027'", "03/04/2027"),
        ("day >= 2020-01-01", "a date with a number"),
        ("at >= '2030-01-01T10:00'", "'2030-01-01 10:00:00'"),
        ("0 < seats < 10", "AND"),
        ("seats IN (1, '100')", "a number with a text"),
        ("strftime('%w', day) <> 0", "a text with a number"),
        ("paid = 'true'", "with a text"),
        ("seats > 1,5", "decimal point"),
        ("seats > :least", "parameter"),
    ] {
        owner.execute(require(condition)).await.failed(400, said);
    }
    let fitting =
        "at >= '2030-01-01 10:00:00' AND until <= datetime(at, '+2 hours') AND paid = 1 AND (seats > 0) = paid";
    owner.apply(require(fitting)).await;
    let stay = |at: u8, until: u8| {
        let sql = format!(
            "INSERT INTO stay (name, at, until) VALUES ('Ann', '2030-01-01T{at:02}:00Z', '2030-01-01T{until}:00Z')"
        );
        json!({"sql": sql})
    };
    owner.post("ai/plan", stay(10, 12)).await.ok();
    for (at, until) in [(9, 10), (10, 13)] {
        owner.post("ai/plan", stay(at, until)).await.refused(400, "unlike \"Ann\"");
    }
}

#[tokio::test]
async fn an_undo_does_not_go_around_a_rule_that_came_later() {
    let app = App::start().await;
    let owner = app.owner();
    let change = |setting: &str, value: Json| and(on("change_property", "book", "shelf"), setting, value);
    owner.apply([define("book", "shelf", "string")]).await;
    let given = owner.apply([add("Small Tides", "shelf", "7")]).await;
    let mandatory = owner.apply([change("mandatory", json!(true))]).await;
    owner.undo(&given).await.refused(409, "`shelf` is mandatory");
    owner.undo(&mandatory).await.ok();

    let moved = owner.apply([replace("Small Tides", "shelf", "8")]).await;
    owner.apply([change("set", json!(["8"]))]).await;
    owner.undo(&moved).await.refused(409, "cannot be \"7\"");
    let widened = owner.apply([change("set", json!(["8", "9"]))]).await;
    owner.apply([add("Lantern Street", "shelf", "9")]).await;
    owner.undo(&widened).await.refused(409, "would no longer be allowed");

    let deleted = owner.apply([delete("Lantern Street")]).await;
    let renamed = owner.apply([and(on("rename_property", "book", "shelf"), "name", "rack")]).await;
    owner.undo(&deleted).await.refused(409, "no property `shelf`");
    owner.undo(&renamed).await.ok();
    owner.undo(&deleted).await.ok();
}

#[tokio::test]
async fn stored_sql_gives_the_same_after_a_rename_and_its_undo() {
    let app = App::start().await;
    let owner = app.owner();
    for sql in [
        "SELECT name, price FROM book WHERE price > 5 ORDER BY price, name",
        "SELECT sum(price), max(b.year) FROM book b",
        "SELECT book.name, (SELECT max(price) FROM invoice_row) AS top, 'price' FROM lending JOIN book ON book._id = lending.book ORDER BY book.price, 1",
        "WITH dear AS (SELECT name, price FROM book WHERE price > (SELECT avg(price) FROM book)) SELECT price FROM dear UNION SELECT price FROM invoice_row ORDER BY price",
        "SELECT sum(quantity * price) FROM invoice_row",
        "SELECT price * 2 AS quantity FROM book WHERE quantity > 25 ORDER BY 1",
        "SELECT 'Tartu' AS quantity, count(*) FROM book GROUP BY quantity",
        "SELECT year FROM book WHERE EXISTS (SELECT 1 FROM json_each(author) WHERE length(value) < price)",
        "SELECT count(*) FROM book, invoice_row WHERE quantity > 1 AND book.price > 5",
    ] {
        owner.post("questions", json!({"title": sql[..20], "sql": sql})).await.ok();
    }
    let api = json!({"path": "dear", "sql": "SELECT price FROM book WHERE price > :least ORDER BY 1", "live": true,
        "authentication": "jwt", "parameters": [{"name": "least", "type": "number"}]});
    owner.post("admin/apis", api).await.ok();
    owner
        .post(
            "admin/semantics",
            json!({"kind": "term", "name": "dear", "type": "book", "condition": "book.price > 20"}),
        )
        .await
        .ok();
    let answers = async || {
        let mut all = vec![owner.get("published/dear?least=5").await.ok()];
        for saved in owner.get("questions").await.ok()["questions"].as_array().unwrap() {
            let result = owner.sql(saved["sql"].as_str().unwrap()).await.ok();
            all.push(json!([result["columns"], result["rows"]]));
        }
        all
    };
    let before = answers().await;
    let rename = and(on("rename_property", "book", "price"), "name", "quantity");
    let renamed = owner.apply([rename, op("rename_type", json!({"type": "book", "name": "volume"}))]).await;
    assert_eq!(answers().await, before);
    let term = &app.data.find("abiline_semantics", bson::doc! {}).await[0];
    assert_eq!(
        json!([term["key"], term["type"], term["condition"]]),
        json!(["volume:dear", "volume", "volume.quantity > 20"])
    );
    owner.undo(&renamed).await.ok();
    assert_eq!(answers().await, before);

    for (name, sql) in [
        ("value", "SELECT book.name, value FROM book, json_each(book.author)"),
        ("seven", "SELECT 7 AS seven, count(*) FROM book GROUP BY seven"),
    ] {
        owner.post("questions", json!({"title": name, "sql": sql, "shared": true})).await.ok();
        owner.execute([and(on("rename_property", "book", "price"), "name", name)]).await.failed(400, name);
    }
    let joined =
        json!({"title": "Same price", "sql": "SELECT 1 FROM book JOIN invoice_row USING (price)", "shared": true});
    owner.post("questions", joined).await.ok();
    owner.execute([and(on("rename_property", "book", "price"), "name", "cost")]).await.failed(400, "\"Same price\"");
    let edits = json!({"title": "Edits", "sql": "SELECT count(*) FROM _changes WHERE _type = 'book'", "shared": true});
    owner.post("questions", edits).await.ok();
    owner.execute([op("rename_type", json!({"type": "book", "name": "volume"}))]).await.failed(400, "\"Edits\"");
}

#[tokio::test]
async fn a_change_of_kind_cannot_make_unique_values_alike() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([define_type("bolt"), and(define("bolt", "size", "string"), "unique", true)]).await;
    owner.apply(["1", "1.0"].map(|size| create("bolt", None, json!({"size": size})))).await;
    let as_number = and(on("change_property", "bolt", "size"), "kind", "number");
    owner.execute([as_number]).await.failed(400, "size");
    assert_eq!(owner.rows("SELECT size FROM bolt ORDER BY 1").await, json!([["1"], ["1.0"]]));
}
