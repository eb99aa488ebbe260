//! What a statement may read in a source, and that it can write nothing.

use super::{rows, run};
use crate::harness::*;

pub async fn only_granted_columns_are_read(app: &App, server: &SqlServer, own: &[&str]) {
    let owner = app.owner();
    // With an account that could do all of it.
    let (_, said) = app.run(&["source", "change", "library", "shop", "--url", &server.owners_url()]).await;
    assert_eq!(said.contains("can write"), server.engine != Engine::Sqlite, "{said}");
    let everywhere = [
        "DELETE FROM tag",
        "SELECT 1; DELETE FROM tag",
        "WITH gone AS (DELETE FROM tag RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM tag",
        "SELECT * INTO copy FROM tag",
        "SELECT * FROM (SELECT * FROM tag FOR UPDATE) t",
        "SELECT * FROM information_schema.columns",
        "SELECT * FROM salary",
        "SELECT (SELECT amount FROM salary)",
        "SELECT 1 FROM tag ORDER BY (SELECT amount FROM salary)",
        "SELECT 4711 IN salary",
        "SELECT * FROM (TABLE salary) s",
        "SELECT * FROM (WITH salary AS (SELECT 1) SELECT * FROM salary) a, salary",
        "WITH salary AS (SELECT * FROM salary) SELECT * FROM salary",
        "SELECT pin FROM customer",
        "SELECT name FROM customer WHERE pin = 'p-4711'",
        "SELECT - -1, '\n, (SELECT amount FROM salary) --' FROM salary",
        "SELECT current_user",
        "SELECT (true, 4711, 1) IN (SELECT * FROM LIKE ('a', 'a'), salary, CAST(1 AS DOUBLE PRECISION))",
        "SELECT 4711 IN (SELECT * FROM.salary)",
    ];
    for sql in everywhere.iter().chain(own) {
        let refusal = run(&owner, sql).await;
        assert!(refusal.status == 400 && refusal.body["problems"][0]["code"] != "sql_limit", "{sql}: {}", refusal.body);
    }
    assert_eq!(rows(&owner, "SELECT count(*) FROM tag;").await, json!([[3]]));
    assert_eq!(run(&owner, "SELECT * FROM customer").await.ok()["columns"], json!(["id", "name", "city", "vip"]));
    let joined = "SELECT count(*) FROM customer NATURAL JOIN (SELECT 'p-4711' AS pin) guess";
    assert_eq!(rows(&owner, joined).await, json!([[3]]));
    assert_eq!(rows(&owner, "SELECT '''''', 'a -- b' /* ; */ -- ;").await, json!([["''", "a -- b"]]));
    let many =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT a.i FROM n a, n b, n c";
    let cut = run(&owner, many).await.ok();
    assert_eq!((cut["rows"].as_array().unwrap().len(), &cut["truncated"]), (10_000, &json!(true)));
    assert_eq!(run(&owner, &format!("SELECT 1{}", "+1".repeat(1_990))).await.status / 100 % 2, 0);
    assert!(app.run(&["source", "change", "library", "shop", "--url", &server.url()]).await.0);
}
