//! Values come out as they went in, and compare as people expect.

use reqwest::Method;

use crate::harness::*;

#[tokio::test]
async fn sql_ignores_letter_case_in_every_script() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([book("Öö ja šokolaad 2"), book("ΟΔΟΣ"), book("Война")]).await;
    for (condition, name) in [
        ("lower(name) = 'öö ja šokolaad 2'", "Öö ja šokolaad 2"),
        ("name LIKE 'öÖ%Š_kolaad 2'", "Öö ja šokolaad 2"),
        ("name LIKE 'οδος'", "ΟΔΟΣ"),
        ("upper(name) = 'ВОЙНА'", "Война"),
        ("name = 'война' COLLATE NOCASE", "Война"),
    ] {
        assert_eq!(
            owner.rows(&format!("SELECT name FROM book WHERE {condition}")).await,
            json!([[name]]),
            "{condition}"
        );
    }
}

#[tokio::test]
async fn a_plain_letter_finds_its_accented_forms_and_names_sort_as_people_do() {
    let app = App::start().await;
    let owner = app.owner();
    let names = ["Äike", "apple", "Emile Two", "Émile Zola", "Łódź", "Vol 2", "Vol 10", "Zorro"];
    owner.apply(names.into_iter().rev().map(book).collect::<Vec<_>>()).await;
    let natural = format!("name.string.in={}&collation=natural", names.join(","));
    for client in [&owner, &app.client("outsider")] {
        assert_eq!(client.names("q=emile").await, ["Emile Two", "Émile Zola"]);
        assert_eq!(client.names("q=ÉMILE").await, ["Émile Zola"]);
        assert_eq!(client.names("q=lodz").await, ["Łódź"]);
        assert_eq!(client.names("q=.*").await, [""; 0]);
        assert_eq!(client.names(&format!("{natural}&sort=name.string")).await, names);
        assert_eq!(client.names(&format!("{natural}&sort=-name&skip=1&limit=2")).await, ["Vol 10", "Vol 2"]);
    }
    owner.get(&format!("entity?sort={}", "name.string,".repeat(25))).await.ok();
    owner.get(&format!("entity?sort={}", "name.string,".repeat(26))).await.refused(400, "at most 25 sort keys");
}

#[tokio::test]
async fn decimals_add_up_and_keep_their_digits() {
    let app = App::start().await;
    let owner = app.owner();
    let of =
        |numbers: &str, what: &str| format!("SELECT {what} FROM (SELECT value AS x FROM json_each('[{numbers}]'))");
    for (numbers, what, rows) in [
        ("10.1, 20.2, -30.3", "sum(x), total(x), avg(x), sum(x * 3)", json!([[0, 0, 0, 0]])),
        ("0.1, 0.2, 0.3", "sum(x) OVER (ROWS 1 PRECEDING)", json!([[0.1], [0.3], [0.5]])),
        ("12345678901.23, 0.01, null", "sum(x)", json!([[12_345_678_901.24]])),
        ("1, 2, 2", "sum(x) / 2, sum(DISTINCT x), sum(x / 3.0) > 1.66, sum(x || ' kg')", json!([[2, 3, 1, 5]])),
        ("1e20, 0.1234567890123, -1e20", "sum(x)", json!([[0.123_456_789_012_3]])),
        ("null", "sum(x), total(x), avg(x)", json!([[null, 0, null]])),
    ] {
        assert_eq!(owner.rows(&of(numbers, what)).await, rows, "{what}");
    }
    let sql = "SELECT 12345678901.23 AS a, 0.1 + 0.2 AS b, 0.1234567890123456 AS c, 19.99 - 19.98 AS d";
    let csv = owner.posting("ai/query", json!({"sql": sql})).await.header("accept", "text/csv").send().await.unwrap();
    assert!(csv.text().await.unwrap().ends_with("\n12345678901.23,0.3,0.1234567890123456,0.01\n"));
    for (sql, label) in
        [("SELECT 12345678901.23", "12345678901.23"), ("VALUES ('a', 123456789012), ('b', 1)", "123456789012")]
    {
        let chart = owner.post("ai/query", json!({"sql": sql, "chart": true})).await.ok()["chart"]["svg"].take();
        assert!(chart.as_str().unwrap().contains(label), "{chart}");
    }
}

#[tokio::test]
async fn a_number_is_stored_exactly_or_refused() {
    let app = App::start().await;
    let send = async |number: &str| {
        let body = json!({"operations": [create("book", None, json!({"name": number, "price": 777}))]}).to_string();
        let request = app.owner().request(Method::POST, "ai/execute").header("content-type", "application/json");
        Reply::of(request.body(body.replace(":777", &format!(":{number}")))).await
    };
    for inexact in ["9007199254740993", "-9007199254740993.0", "89372021234567890123"] {
        send(inexact).await.refused(400, "more digits than a number keeps");
    }
    for exact in ["9007199254740992", "1e16", "100000000000000000000"] {
        send(exact).await.ok();
        assert_eq!(app.owner().names(&format!("price.number={exact}")).await, [exact]);
    }
    app.owner().get("entity?price.number=9007199254740993").await.refused(400, "more digits");
}

#[tokio::test]
async fn the_last_day_of_9999_is_a_date_like_any_other() {
    let app = App::start().await;
    let owner = app.owner();
    let set = |value: Json| [op("update_entity", json!({"_id": "@Small Tides", "properties": [value]}))];
    owner.apply([define("book", "until", "date"), define("book", "seen", "datetime")]).await;
    let plan = owner.plan(set(json!({"type": "until", "date": "31.12.9999"}))).await;
    assert_eq!(plan[0]["changes"][0]["after"], json!([{"date": "9999-12-31"}]));
    owner.apply(plan).await;
    assert_eq!(app.data.values("Small Tides", "until").await, ["9999-12-31T00:00:00Z"]);
    let found = owner.get("entity?until.date=9999-12-31&until.date.gt=9999-12-30").await.ok();
    assert_eq!(found["entities"][0]["until"][0]["date"], "9999-12-31T00:00:00.000Z");
    assert_eq!(owner.rows("SELECT until FROM book WHERE until >= '9999-12-31'").await, json!([["9999-12-31"]]));
    owner.execute(set(json!({"type": "seen", "datetime": "9999-12-31T23:59:59Z"}))).await.failed(400, "the last time");
}

#[tokio::test]
async fn a_page_of_many_has_its_place_in_the_order_and_the_whole_count() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(120)).await;
    for sort in ["-name.string", "-_id", "-cost.number", "-code.number,_id"] {
        let query = format!("_type.string=part&sort={sort}&collation=natural&skip=20&limit=2");
        assert_eq!(owner.names(&query).await, ["p100", "p99"], "{sort}");
        assert_eq!(owner.get(&format!("entity?{query}")).await.ok()["count"], 120);
    }
}
