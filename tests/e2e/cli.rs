use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use bson::doc;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::harness::*;

async fn printed(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

async fn complaint(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn a_database_made_after_the_start_is_served() {
    let app = App::start().await;
    let owner = printed(app.command().args(["init", "shop", "--owner", "Mari Mägi"])).await;
    assert!(complaint(app.command().args(["init", "shop", "--owner", "Other"])).await.contains("already"));
    assert!(complaint(app.command().args(["init", "auth", "--owner", "Other"])).await.contains("reserved"));
    assert!(complaint(app.command().args(["token", "shop", "Nobody"])).await.contains("no person"));

    let client = app.owner().holding(&printed(app.command().args(["token", "shop", " mari  MÄGI"])).await);
    let operations = json!({"operations": [formula("person", "children", "_child.*._id COUNT")]});
    client.post("/api/shop/ai/execute", operations).await.ok();

    let key = printed(app.command().args(["key", "issue", "shop", &owner])).await;
    assert_eq!(client.holding(&key).get("/api/auth").await.ok()["accounts"][0]["user"]["name"], "Mari Mägi");
    let listed = printed(app.command().args(["key", "list", "shop", &owner])).await;
    printed(app.command().args(["key", "revoke", "shop", &owner, &listed[..24]])).await;
    client.holding(&key).get("/api/auth").await.refused(403, "key_invalid");
}

#[tokio::test]
async fn the_terminal_client_asks_before_it_executes() {
    let app = App::start().await;
    let call = |name| Script::Call("create_entity", create("book", None, json!({"name": name}))["params"].take());
    app.model.will([call("Emma"), Script::say("Emma?"), call("Walden"), Script::say("Walden?")]);
    let mut chat = app.command();
    chat.args(["chat", "library", "olivia@example.org", "--url", &app.server.url]);
    let mut chat = chat.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    chat.stdin.take().unwrap().write_all(b"Add Emma\r\n\r\nAdd Walden\r\nY\r\n").await.unwrap();
    let shown = String::from_utf8(chat.wait_with_output().await.unwrap().stdout).unwrap();
    assert!(shown.contains("name: (none) → Emma") && shown.contains("Applied 1 of 1"), "{shown}");
    assert_eq!((app.data.named("Emma").await, app.data.named("Walden").await), (0, 1));
}

#[tokio::test]
async fn a_standalone_mongodb_is_told_how_to_convert() {
    let (mongo, _) = Mongo::launch(&[]).await;
    let said = complaint(command("abiline").args(["init", "shop", "--owner", "A", "--mongodb-url", &mongo.url])).await;
    assert!(said.contains("--replSet"), "{said}");
}

#[tokio::test]
async fn with_no_installer_one_message_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let said = complaint(
        command("abiline")
            .env_clear()
            .env("OLLAMA_HOST", closed)
            .args(["demo", "--ask", "Hi", "--data-dir"])
            .arg(folder.path()),
    )
    .await;
    assert!(said.lines().count() == 1 && said.contains("mongod and ollama") && said.contains("micromamba"), "{said}");
}

#[tokio::test]
async fn the_local_mongodb_stops_with_the_server_and_comes_back_on_another_port() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::start().await);
    let abiline = || {
        let mut abiline = command("abiline");
        abiline.env("ABILINE_DATA_DIR", folder.path()).env("ABILINE_LLM", "openai").env("ABILINE_MODEL", "scripted");
        abiline.env("ABILINE_LLM_URL", format!("{}/v1", model.url));
        abiline
    };
    let walden = create("book", None, json!({"name": "Walden"}))["params"].take();
    model.will([Script::Call("create_entity", walden), Script::say("Here.")]);
    assert!(printed(abiline().args(["demo", "--ask", "Add Walden", "--yes"])).await.contains("Applied 1 of 1"));
    assert_eq!(folder.path().join("jwt-secret").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let address = || format!("127.0.0.1:{}", std::fs::read_to_string(folder.path().join("mongodb.port")).unwrap());
    let _squatter = std::net::TcpListener::bind(address()).expect("mongod has stopped");
    let mut server = Server::start(abiline().arg("serve")).await;
    let token = printed(abiline().args(["token", "demo", "Olga Owner"])).await;
    let request = crate::harness::http().get(format!("{}/api/demo/entity?q=walden", server.url)).bearer_auth(token);
    assert_eq!(Reply::of(request).await.ok()["count"], 1);
    let stranger = Data::at(&format!("mongodb://{}/?directConnection=true", address()), "demo").await;
    assert!(stranger.collection("entity").find_one(doc! {}).await.unwrap_err().to_string().contains("Unauthorized"));
    assert_eq!(folder.path().join("mongodb.password").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    server.interrupt();
    assert!(server.process.wait().await.unwrap().success());
    assert!(std::net::TcpStream::connect(address()).is_err());
}

#[tokio::test]
async fn a_data_folder_whose_mongodb_has_no_password_gets_one() {
    // As the first release made it.
    let (mut old, host) = Mongo::launch(&["--replSet", "abiline"]).await;
    let store = abiline_store::Store::connect(&format!("{}&serverSelectionTimeoutMS=60000", old.url)).await.unwrap();
    store.form_replica_set("abiline", &host).await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    let abiline = || {
        let mut abiline = command("abiline");
        abiline.env("ABILINE_DATA_DIR", folder.path()).env("ABILINE_LLM", "openai");
        abiline.env("ABILINE_LLM_URL", format!("http://{}/v1", free_address())).env("ABILINE_MODEL", "none");
        abiline
    };
    printed(abiline().env("ABILINE_MONGODB_URL", &old.url).args(["init", "shop", "--owner", "Shop Owner"])).await;
    old.process.kill().await.unwrap();
    std::os::unix::fs::symlink(old.folder.path(), folder.path().join("mongodb")).unwrap();

    let mut server = Server::start(abiline().arg("serve")).await;
    assert!(printed(abiline().args(["person", "list", "shop"])).await.contains("Shop Owner"));
    let port = std::fs::read_to_string(folder.path().join("mongodb.port")).unwrap();
    let stranger = Data::at(&format!("mongodb://127.0.0.1:{port}/?directConnection=true"), "shop").await;
    assert!(stranger.collection("entity").find_one(doc! {}).await.unwrap_err().to_string().contains("Unauthorized"));
    server.interrupt();
    assert!(server.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_revoked_demo_agent_stays_revoked() {
    let app = App::start().await;
    let demo = async || {
        let server = Server::start(app.command().arg("demo").stdout(std::process::Stdio::null())).await;
        app.owner()
            .at(&server.url)
            .holding(&printed(app.command().args(["token", "demo", "Olga Owner"])).await)
            .delete("/api/demo/admin/agents/demo")
            .await
            .status
    };
    assert_eq!([demo().await, demo().await], [200, 404]);
}

#[tokio::test]
async fn a_database_of_a_newer_format_is_not_written() {
    let app = App::start().await;
    app.owner().apply([book("Walden")]).await;
    app.data.collection("abiline_guard").update_one(doc! {}, doc! {"$set": {"format": 999}}).await.unwrap();
    app.owner().execute([book("Emma")]).await.refused(503, "upgrade");
}

#[tokio::test]
async fn doctor_says_what_is_wrong_and_how_to_fix_it() {
    let app = App::start().await;
    let doctor = async |flags: &[&str]| {
        let output = app.command().arg("doctor").args(flags).output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    let (call, secret) = (Script::Call("find_shelf", json!({"title": "Walden"})), "s".repeat(32));
    app.model.will([call.clone(), Script::say("On 4721."), Script::say("Blue")]);
    let (is_well, said) = doctor(&["--jwt-secret", &secret]).await;
    let told = ["library", "scripted answered", "breaks its schema", "trip: works", "tokens a second", "suits: native"];
    assert!(is_well && told.iter().all(|text| said.contains(text)), "{said}");

    app.model.will([call, Script::say("On some shelf."), Script::Sample]);
    let (is_well, said) = doctor(&["--jwt-secret", &secret]).await;
    assert!(!is_well && said.contains("does not use a tool's result") && said.contains("suits: guided"), "{said}");

    app.model.will([Script::Raw(401, "sesame has expired".into())]);
    let (_, said) = doctor(&["--llm-key", "sesame"]).await;
    assert!(said.contains("[key] has expired"), "{said}");

    app.model.will([Script::Raw(404, String::new())]);
    let closed = format!("mongodb://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let (is_well, said) =
        doctor(&["--mongodb-url", &closed, "--listen", app.model.url.trim_start_matches("http://")]).await;
    let settings = ["ABILINE_JWT_SECRET", "ABILINE_LISTEN", "ABILINE_MONGODB_URL", "ABILINE_MODEL"];
    assert!(
        !is_well
            && said.lines().zip(settings).all(|(line, setting)| line.starts_with("FAULT") && line.contains(setting)),
        "{said}"
    );
}
