//! Exports and backups.

use reqwest::Method;

use crate::harness::*;

#[tokio::test]
async fn exporting_and_importing_by_key_changes_nothing() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([define("book", "seen", "datetime"), book("Small Tides")]).await;
    let seen =
        json!({"_id": "@Lantern Street", "properties": [{"type": "seen", "datetime": "2026-10-25T00:30:00.250Z"}]});
    owner.apply([op("update_entity", seen), add("Lantern Street", "author", " a; b\r\nc ")]).await;
    for name in ["=1+1", "'=x", "007", "-5"] {
        owner.apply([create("book", None, json!({"name": name, "price": 1.234}))]).await;
    }
    let before = app.data.state().await;
    for entity_type in ["book", "folder", "lending", "invoice", "invoice_row", "person"] {
        for format in ["csv", "xlsx"] {
            let file = owner.download(&format!("export/{entity_type}?format={format}&timeZone=Europe/Tallinn")).await;
            let import = owner.import(&format!("type={entity_type}&timeZone=Europe/Tallinn"), file).await;
            let count = owner.count(&format!("_type.string={entity_type}")).await;
            assert_eq!(
                (&import["counts"]["unchanged"], &import["diff"]),
                (&json!(count), &json!([])),
                "{entity_type}.{format}"
            );
        }
    }
    assert_eq!(app.data.state().await, before);

    let text = async |who: &str, path: &str| String::from_utf8(app.client(who).download(path).await).unwrap();
    let books = text("owner", "export/book").await;
    assert!(books.starts_with("\u{FEFF}\"Title\"") && books.contains("\"'=1+1\""), "{books}");
    assert!(text("owner", "export/lending").await.contains("\"The Salt Orchard\",\"Viivi Vaataja\""));
    assert!(!text("outsider", "export/book").await.contains("Atlas of Lost Islands"));
    app.client("outsider").get("export/invoice_row").await.refused(404, "not found");
}

#[tokio::test]
async fn a_result_and_a_published_api_come_whole_as_files() {
    let app = App::start().await;
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) SELECT i FROM n";
    app.owner()
        .post("admin/apis", json!({"path": "numbers", "sql": sql, "authentication": "jwt", "live": true}))
        .await
        .ok();
    let requests = [
        app.owner().posting("ai/query", json!({"sql": sql})).await,
        app.owner().request(Method::GET, "published/numbers"),
    ];
    for request in requests {
        let response = request.header("accept", "text/csv").send().await.unwrap();
        assert_eq!(response.headers()["x-truncated"], "false");
        assert_eq!(response.text().await.unwrap().lines().last(), Some("12000"));
    }
}

#[tokio::test]
async fn a_backup_is_of_one_moment_and_a_restore_overwrites_nothing_unasked() {
    let app = App::start().await;
    let (owner, path) = (app.owner(), app.mongo.folder.path().join("library.backup"));
    let (file, agent) = (path.to_str().unwrap(), json!({"code": "helper", "tools": ["run_query"]}));
    let agent = owner.post("admin/agents", agent).await.ok();
    app.data.shelve(300, "Fiction").await;
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let writing = async {
        loop {
            owner.apply([create("folder", None, json!({"name": "Meanwhile"}))]).await;
        }
    };
    let arguments = ["backup", "library", file];
    let (is_done, said) = tokio::select! { backed_up = app.run(&arguments) => backed_up, never = writing => never };
    assert!(is_done, "{said}");

    assert!(app.run(&arguments).await.1.contains("--replace"));
    let (is_done, said) = app.run(&["restore", file]).await;
    assert!(!is_done && said.contains("--replace"), "{said}");
    assert!(app.run(&["restore", file, "--as", "copy", "--keep-credentials"]).await.1.contains("helper"));
    let (is_sound, said) = app.run(&["check", "copy"]).await;
    assert!(is_sound, "{said}");

    owner.apply([delete("Small Tides")]).await;
    owner.delete("admin/agents/helper").await.ok();
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() - 1000]).unwrap();
    assert!(app.run(&["restore", file, "--replace"]).await.1.contains("cut short"));
    assert_eq!(app.data.named("Vol 300").await, 1);
    std::fs::write(&path, whole).unwrap();
    assert!(app.run(&["restore", file, "--replace", "--keep-credentials"]).await.0);
    Data::assert_same(
        &app.data.documents().await,
        &Data::at(&app.mongo.url, "copy").await.documents().await,
        "restored",
    );
    owner.call_as_agent(&agent, op("run_query", json!({"sql": "SELECT 1"}))).await.ok();
    owner.apply([replace("Small Tides", "price", 1)]).await;
}

#[tokio::test]
async fn a_restore_over_the_same_database_brings_back_no_access_that_has_ended() {
    let app = App::start().await;
    let (owner, path) = (app.owner(), app.mongo.folder.path().join("library.backup"));
    let (file, keys) = (path.to_str().unwrap(), format!("entity/{}/keys", person("owner")));
    let [revoked, kept] = [owner.post(&keys, json!({})).await.ok(), owner.post(&keys, json!({})).await.ok()];
    let agent = owner.post("admin/agents", json!({"code": "helper", "tools": ["run_query"]})).await.ok();
    let invited = owner.post(&format!("admin/people/{}/invitation", person("viewer")), json!({})).await.ok();
    let link = owner.holding(invited["invitation"]["token"].as_str().unwrap());
    assert!(app.run(&["backup", "library", file]).await.0);

    let with = |key: &Json| owner.holding(key["key"].as_str().unwrap());
    let earlier = owner.holding(with(&revoked).get("/api/auth").await.ok()["token"].as_str().unwrap());
    owner.delete(&format!("{keys}/{}", revoked["_id"].as_str().unwrap())).await.ok();
    owner.delete("admin/agents/helper").await.ok();
    link.post("/api/auth/invitation", json!({"password": "a new long password"})).await.ok();
    owner.post(&format!("admin/people/{}/disable", person("editor")), json!({})).await.ok();
    owner.apply([delete("Small Tides")]).await;
    let statuses = async || {
        [
            with(&kept).get("/api/auth").await.status,
            with(&revoked).get("/api/auth").await.status,
            earlier.get("me").await.status,
            owner.call_as_agent(&agent, op("run_query", json!({"sql": "SELECT 1"}))).await.status,
            link.get("/api/auth/invitation").await.status,
            app.client("editor").get("me").await.status,
        ]
    };
    let (is_done, said) = app.run(&["restore", file, "--replace"]).await;
    assert!(is_done, "{said}");
    assert_eq!((statuses().await, app.data.named("Small Tides").await), ([200, 403, 403, 403, 403, 403], 1));
    assert!(app.run(&["restore", file, "--replace", "--keep-credentials"]).await.0);
    assert_eq!(statuses().await, [200; 6]);
}
