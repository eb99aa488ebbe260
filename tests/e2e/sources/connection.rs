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

async fn connects(app: &App, url: &str) -> Result<String, String> {
    let (is_saved, said) = app.run(&["source", "change", "library", "shop", "--url", url]).await;
    if is_saved { Ok(said) } else { Err(said) }
}

pub async fn a_certificate_is_checked_off_loopback(app: &App, server: &SqlServer) {
    // This address is no loopback one, and still leads to the test's own server.
    let (remote, authority) = (server.url().replace("127.0.0.1", "0.0.0.0"), server.path("ca.pem"));
    let said = connects(app, &remote).await.unwrap_err();
    assert!(
        said.contains("not trusted") && said.contains("sslrootcert=FILE") && said.contains("sslmode=require"),
        "{said}"
    );
    connects(app, &format!("{remote}?sslmode=require")).await.unwrap();
    assert!(connects(app, &format!("{remote}?sslrootcert=ca.pem")).await.unwrap_err().contains("whole path"));
    let named = format!("{remote}?sslrootcert={}", authority.display());
    assert!(connects(app, &named).await.unwrap_err().contains("for another host"));
    if server.engine == Engine::Postgres {
        connects(app, &format!("{named}&sslmode=verify-ca&channel_binding=require")).await.unwrap();
        let unbound = connects(app, &format!("{remote}?sslmode=disable&channel_binding=require")).await;
        assert!(unbound.unwrap_err().contains("channel_binding"));
        connects(app, &(server.url() + "?options=-c%20work_mem%3D8MB&connect_timeout=10&sslmode=allow")).await.unwrap();
    }

    server.certify("0.0.0.0", false).await;
    eventually("the new certificate is shown", async || connects(app, &named).await.is_ok()).await;
    for url in [format!("{remote}?sslrootcert=system"), remote.clone()] {
        assert!(connects(app, &url).await.unwrap_err().contains("not trusted"));
        let mut trusting = app.command();
        trusting.env("SSL_CERT_FILE", &authority).args(["source", "change", "library", "shop", "--url", &url]);
        assert!(trusting.output().await.unwrap().status.success());
    }
    run(&app.owner(), "SELECT 1").await.refused(503, "not trusted");
    // This is how an earlier release stored it.
    let earlier = bson::doc! {"$unset": {"checksByDefault": true, "reviewed": true}};
    app.data.collection("abiline_sources").update_one(bson::doc! {}, earlier).await.unwrap();
    app.owner().put("admin/sources/shop", json!({"everyone": true})).await.ok();
    assert_eq!(rows(&app.owner(), "SELECT 1").await, json!([[1]]));

    if server.engine == Engine::Postgres {
        server.certify("0.0.0.0", true).await;
        let own = format!("?sslmode=verify-full&sslrootcert={}", server.path("cert.pem").display());
        eventually("it is its own root", async || connects(app, &format!("{remote}{own}")).await.is_ok()).await;
        assert!(connects(app, &(server.url() + &own)).await.unwrap_err().contains("for another host"));
        assert!(connects(app, &format!("{named}&sslmode=verify-ca")).await.unwrap_err().contains("not trusted"));
    }
    connects(app, &server.url()).await.unwrap();
}

/// The account has the role, and has not taken it.
pub async fn a_right_to_write_is_found_through_a_role(app: &App, server: &SqlServer) {
    server.execute(match server.engine {
        Engine::Postgres => "CREATE ROLE cleaner; CREATE USER clerk PASSWORD 'x' NOINHERIT IN ROLE cleaner; GRANT SELECT ON tag TO clerk",
        _ => "CREATE ROLE cleaner, viewer; GRANT SELECT ON shop.* TO viewer; CREATE USER clerk IDENTIFIED BY 'x';
              GRANT cleaner, viewer TO clerk; SET DEFAULT ROLE viewer TO clerk",
    }).await;
    assert!(!connects(app, &server.url_of("clerk:x")).await.unwrap().contains("can write"));
    server.execute("GRANT DELETE ON tag TO cleaner").await;
    assert!(connects(app, &server.url_of("clerk:x")).await.unwrap().contains("can write"));
    connects(app, &server.url()).await.unwrap();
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
