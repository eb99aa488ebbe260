//! A source that is slow, behind TLS, changed or down.

use std::time::Duration;

use super::{rows, run};
use crate::harness::*;

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) \
                       SELECT count(*) FROM n a, n b, n c, n d WHERE a.i + b.i + c.i + d.i > 0";

pub async fn a_slow_statement_is_stopped(app: &App, server: &SqlServer) {
    let owner = app.owner();
    let (first, second, entities) =
        tokio::join!(run(&owner, ENDLESS), run(&owner, ENDLESS), owner.rows("SELECT count(*) FROM folder"));
    assert!(entities[0][0].as_u64() > Some(0));
    for reply in [first, second] {
        reply.refused(400, "ran for over 3 s");
    }
    if server.engine == Engine::Sqlite {
        return;
    }
    // Only a cancellation can end this one while the test waits.
    let patient = Server::start(app.command().env("ABILINE_SQL_TIMEOUT", "3600").arg("serve")).await;
    let client = owner.at(&patient.url);
    let asking = tokio::spawn(async move { run(&client, ENDLESS).await });
    let stays = async |count: &str| {
        let before = server.running().await;
        tokio::time::sleep(Duration::from_millis(500)).await;
        before == count && server.running().await == count
    };
    eventually("the statement runs", async || stays("1").await).await;
    asking.abort();
    eventually("the statement is cancelled", async || stays("0").await).await;
}

pub async fn tls_is_held_to_its_mode(app: &App, server: &SqlServer) {
    let trusted = format!("sslrootcert={}", server.path("ca.pem").display());
    for (options, is_accepted) in
        [("sslmode=require", true), ("sslmode=verify-full", false), (&trusted, true), ("sslmode=disable", true)]
    {
        let (is_saved, said) =
            app.run(&["source", "change", "library", "shop", "--url", &format!("{}?{options}", server.url())]).await;
        assert!(is_saved == is_accepted && (is_saved || said.contains("TLS")), "{options}: {said}");
    }
    let (is_saved, said) =
        app.run(&["source", "change", "library", "shop", "--url", &server.url_of("reader:wrong")]).await;
    assert!(!is_saved && said.contains("refused the account") && !said.contains("reader"), "{said}");
}

pub async fn a_change_or_an_outage_is_told(app: &App, server: &mut SqlServer) {
    let owner = app.owner();
    server.execute("ALTER TABLE customer RENAME COLUMN pin TO code; DROP TABLE tag").await;
    run(&owner, "SELECT * FROM customer").await.refused(400, "has changed");
    run(&owner, "SELECT * FROM tag").await.refused(400, "no longer in the source");
    owner.put("admin/sources/shop", json!({"hiddenColumns": ["customer.code"]})).await.ok();
    assert_eq!(rows(&owner, "SELECT count(*) FROM customer").await, json!([[3]]));
    server.go_away().await;
    let refusal = run(&owner, "SELECT 1").await.refused(503, "source_unavailable").to_string();
    assert!(!refusal.contains("127.0.0.1") && !refusal.contains("shop.db") && !app.server.log().contains("lily"));
    owner.put("admin/sources/shop", json!({"everyone": false})).await.ok();
}
