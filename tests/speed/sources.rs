//! A PostgreSQL source: a large group-by against `psql`, and retrieval among many tables.

use crate::harness::*;
use crate::{Times, memory};

const GROUP_BY: &str = "SELECT year, count(*), sum(price) FROM sale GROUP BY year";
const TABLES: usize = 500;

pub async fn compare(app: App) {
    let (server, owner) = (SqlServer::start(Engine::Postgres).await, app.owner());
    let rows = "SELECT n AS id, 1900 + n % 100 AS year, (n % 997 / 4.0)::numeric(10, 2) AS price FROM generate_series(1, 1000000) n";
    server.execute(&format!("CREATE TABLE sale AS {rows}")).await;
    server.execute("VACUUM ANALYZE").await;
    assert!(app.run(&["source", "add", "library", "sales", &server.url()]).await.0);
    let ask = async |sql: &str| drop(owner.post("ai/query", json!({"source": "sales", "sql": sql})).await.ok());
    ask("SELECT 1").await;
    let (idle, mut own, mut theirs) = (memory(&app, "VmHWM"), Vec::new(), Vec::new());
    let psql = async || {
        let output = tokio::process::Command::new("psql").args([&server.url(), "-c", GROUP_BY]).output().await;
        assert!(output.unwrap().status.success());
    };
    for _ in 0..30 {
        own.push(crate::timed(ask(GROUP_BY)).await);
        theirs.push(crate::timed(psql()).await);
    }
    let (own, theirs, grown) = (Times::new(own).median(), Times::new(theirs).median(), memory(&app, "VmHWM") - idle);
    println!(
        "source, group-by of 1M rows: {own:.0} ms, psql {theirs:.0} ms, {:.2} times, memory +{grown:.0} MB",
        own / theirs
    );

    for number in 0..TABLES {
        let columns: String = (0..8).map(|column| format!(", detail_{column} TEXT DEFAULT 'some text'")).collect();
        server
            .execute(&format!(
                "CREATE TABLE stock_ledger_{number} (id INT PRIMARY KEY, name TEXT, earlier_id INT REFERENCES stock_ledger_{}{columns});
                 INSERT INTO stock_ledger_{number} (id, name) SELECT n, 'Item ' || n FROM generate_series(1, 3000) n",
                number.saturating_sub(1)
            ))
            .await;
    }
    server.execute("ANALYZE").await;
    assert!(app.run(&["source", "add", "library", "wide", &server.url()]).await.0);
    let question =
        json!({"source": "wide", "messages": [{"role": "user", "content": "Is Item 2500 in stock ledger 480?"}]});
    let turn = async || {
        app.model.will([
            Script::Pick("stock_ledger_480"),
            Script::Write("SELECT id FROM stock_ledger_480 WHERE name = 'Item 2500'"),
        ]);
        let reply = owner.post("ai/query", question.clone()).await.ok();
        assert_eq!(reply["rows"][0][0], 2500, "{reply}");
    };
    let whole = Times::of(20, turn).await.median();
    let plain = async || drop(owner.post("ai/query", json!({"source": "wide", "sql": "SELECT 1"})).await.ok());
    let opening = Times::of(20, plain).await.median();
    let longest = app.model.requests().iter().map(|request| request["messages"].to_string().len()).max().unwrap();
    println!(
        "source, a whole question among {TABLES} tables, with an instant model: {whole:.0} ms, \
         against {opening:.0} ms for SELECT 1, longest prompt {longest} bytes"
    );
}
