//! A plugin that is a whole application, through each interface. It is the tool-hire example.

use jiff::{Timestamp, ToSpan};

use crate::harness::*;

async fn shop(settings: &[(&str, &str)]) -> App {
    let app = App::of("tool-hire", settings).await;
    let owner = app.owner();
    owner.apply(owner.plan([op("install_plugin", json!({"name": "tool_hire", "sample": true}))]).await).await;
    app
}

fn day(days_ahead: i64) -> String {
    (jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now()).date() + days_ahead.days()).to_string()
}

/// It is H-1003, and two days late.
fn overdue() -> Json {
    op("hire_out", json!({"customer": "@Paul Painter", "tools": ["@Ladder"], "start": day(-5), "due": day(-2)}))
}

#[tokio::test]
async fn a_plugin_is_offered_only_where_it_is_installed_and_its_command_sets_it_up() {
    let app = App::of("tool-hire", &[]).await;
    let (owner, db) = (app.owner(), app.data.database.name().to_owned());
    let offers = async || owner.get("ai/operations").await.ok().to_string().contains("return_hire");
    assert!(!offers().await);
    owner.post("tools/free_tools", json!({"from": day(0)})).await.refused(409, "not installed");
    app.client("editor")
        .execute([op("install_plugin", json!({"name": "tool_hire"}))])
        .await
        .failed(403, "administrator");

    assert!(!app.run(&["plugin", "install", &db, "tool_hire"]).await.0);
    assert!(app.run(&["plugin", "install", &db, "tool_hire", "--sample", "--yes"]).await.0);
    assert!(offers().await);
    for (setting, is_fit) in [("late_fee_per_day=-1", false), ("fee=3", false), ("late_fee_per_day=7,50", true)] {
        assert_eq!(app.run(&["plugin", "set", &db, "tool_hire", setting, "--yes"]).await.0, is_fit, "{setting}");
    }
    assert_eq!(owner.get("admin/plugins").await.ok()["plugins"][0]["settings"], json!({"late_fee_per_day": 7.5}));

    owner.apply([overdue()]).await;
    let planned = owner.plan([op("return_hire", json!({"hire": "@H-1003"}))]).await;
    let fee = json!({"days_late": 2, "late_fee": 15});
    assert_eq!(planned[0]["result"], fee);
    assert_eq!(owner.execute(planned).await.ok()["results"][0]["result"], fee);

    assert!(app.run(&["plugin", "uninstall", &db, "tool_hire", "--yes"]).await.0);
    assert!(!offers().await);
    owner.apply([replace("H-1003", "late_fee", 0)]).await;
}

#[tokio::test]
async fn no_road_leads_around_a_guard_and_an_undo_still_works() {
    let app = shop(&[]).await;
    let owner = app.owner();
    let hired = owner.apply([overdue()]).await;
    let before = app.data.state().await;
    for (operation, said) in [
        (add("H-1003", "late_fee", -50), "only by `return_hire`"),
        (replace("H-1003", "price", 1), "only by `hire_out`"),
        (delete("H-1003"), "only by `hire_out`"),
        (delete("Ladder"), "only by `hire_out`"),
        (create("hire", None, json!({"customer": "@Paul Painter"})), "only by `hire_out`"),
        (and(on("rename_property", "tool", "daily_rate"), "name", "rate"), "relies on"),
        (on("remove_property", "hire", "note"), "relies on"),
        (and(define("hire", "order", "string"), "mandatory", true), "cannot be mandatory"),
    ] {
        owner.execute([operation]).await.failed(400, said);
    }
    let sql = json!({"sql": "UPDATE hire SET returned = date('now') WHERE name = 'H-1003'"});
    owner.post("ai/plan", sql).await.refused(400, "only by `return_hire`");
    let file = format!("_id,late_fee\n{},-50\n", app.data.id("H-1003").await);
    assert!(owner.check_file("type=hire", file).await.to_string().contains("return_hire"));
    assert_eq!(app.data.state().await, before);

    let returned = owner.apply([op("return_hire", json!({"hire": "@H-1003"}))]).await;
    owner.undo(&returned).await.ok();
    assert_eq!(app.data.values("H-1003", "late_fee").await, [""; 0]);
    owner.undo(&hired).await.ok();
    assert_eq!(app.data.named("H-1003").await, 0);
    owner.apply([add("H-1001", "note", "A bit is missing")]).await;

    owner.apply(["tool", "customer", "hire"].map(|name| role(name, "editor", "editor"))).await;
    app.client("editor").apply([overdue()]).await;
    app.client("editor")
        .execute([op("set_access", json!({"_id": "@H-1004", "inheritRights": false}))])
        .await
        .failed(403, "administrator hides");
}

#[tokio::test]
async fn a_read_tool_answers_in_rest_mcp_and_chat_with_its_callers_rights() {
    let app = shop(&[]).await;
    let (owner, params) = (app.owner(), json!({"from": "2027-02-01"}));
    let found = owner.post("tools/free_tools", params.clone()).await.ok();
    assert_eq!(found["rows"][0], json!({"tool": "Cement mixer", "daily_rate": 25}));
    app.client("viewer").post("tools/free_tools", params.clone()).await.refused(403, "role on hires");
    owner.post("tools/free_tools", json!({"since": "2027-02-01"})).await.refused(400, "from");
    owner.post("tools/nothing", json!({})).await.refused(404, "no read tool");
    let document = owner.get("/openapi.json").await.ok();
    assert_eq!(document["paths"]["/api/{db}/tools/free_tools"]["post"]["operationId"], "tools_free_tools");
    assert_eq!(document["components"]["schemas"]["ReturnHireResult"]["required"], json!(["days_late", "late_fee"]));

    let agent = owner
        .post("admin/agents", json!({"code": app.data.database.name().replace('_', "-"), "tools": ["free_tools"]}))
        .await
        .ok();
    let reply = owner.call_as_agent(&agent, op("free_tools", params.clone())).await.ok();
    assert_eq!(reply["result"]["structuredContent"], found);

    app.model.will([Script::Call("free_tools", params), Script::say("These are free.")]);
    owner.ask("What is free on 1 February?").await.ok();
    assert_eq!(app.model.tool_results()[0]["rows"][0], json!(["Cement mixer", 25]));
}

#[tokio::test]
async fn a_small_model_that_is_right_reaches_each_part_of_a_plugin() {
    let app = shop(&[("LLM_MODE", "guided")]).await;
    let owner = app.owner();
    let proposed = async |message: &str, script: Vec<Script>| {
        app.model.will(script);
        owner.ask(message).await.ok()["proposal"]["operations"][0].take()
    };
    let said = r#"{"customer": "Paul", "tools": ["sander"], "due": "in 3 days"}"#;
    let hire = proposed("Paul takes the sander for 3 days", vec![Script::Choose("hire_out"), Script::say(said)]).await;
    assert_eq!((&hire["params"]["due"], &hire["result"]["price"]), (&json!(day(3)), &json!(90)));

    // Of the ladder's two hires, only one can still come back.
    owner.apply([overdue()]).await;
    let id = json!(app.data.id("H-1003").await);
    let back =
        proposed("The ladder is back", vec![Script::Choose("return_hire"), Script::say(r#"{"hire": "Ladder"}"#)]).await;
    assert_eq!(back["params"], json!({"hire": id}));

    let around = vec![
        Script::Choose("edit"),
        Script::Change("UPDATE hire SET returned = date('now') WHERE name = 'H-1003'"),
        Script::Choose("return_hire"),
        Script::say(r#"{"hire": "H-1003"}"#),
    ];
    assert_eq!(proposed("Hire H-1003 was returned today", around).await["op"], "return_hire");

    app.model.will([Script::Choose("free_tools"), Script::say(r#"{"from": "tomorrow"}"#)]);
    let message = owner.ask("What is free tomorrow?").await.ok()["message"].to_string();
    assert!(message.contains("Floor sander") && message.contains(&day(1)), "{message}");
}

#[tokio::test]
async fn an_upgrade_is_one_change_that_keeps_the_data_and_can_be_undone() {
    let app = shop(&[]).await;
    let later = Server::start(app.command_of("faulty-plugins").arg("serve")).await;
    let (owner, upgrader) = (app.owner(), app.owner().at(&later.url));
    owner.apply([op("configure_plugin", json!({"name": "tool_hire", "settings": {"late_fee_per_day": 2}}))]).await;
    let upgrade = upgrader.apply(upgrader.plan([op("install_plugin", json!({"name": "tool_hire"}))]).await).await;
    assert_eq!(owner.rows("SELECT rate, deposit FROM tool WHERE name = 'Ladder'").await, json!([[6, 60]]));
    assert_eq!(app.data.values("H-1001", "price").await, ["48"]);
    owner.execute([overdue()]).await.failed(409, "run a newer one");

    upgrader.undo(&upgrade).await.ok();
    assert_eq!(app.data.values("Ladder", "daily_rate").await, ["6"]);
    owner.apply([overdue()]).await;
    assert_eq!(owner.plan([op("return_hire", json!({"hire": "@H-1003"}))]).await[0]["result"]["late_fee"], 4);
}

#[tokio::test]
async fn an_uninstalled_plugin_comes_back_only_onto_its_own_types_and_is_still_upgraded() {
    let app = shop(&[]).await;
    let owner = app.owner();
    let removal = owner.apply([op("uninstall_plugin", json!({"name": "tool_hire"}))]).await;
    owner.apply([and(on("rename_property", "hire", "returned"), "name", "back")]).await;
    assert!(owner.undo(&removal).await.body.to_string().contains("have been changed since"));

    let later = Server::start(app.command_of("faulty-plugins").arg("serve")).await;
    owner.at(&later.url).apply([op("install_plugin", json!({"name": "tool_hire"}))]).await;
    assert_eq!(owner.rows("SELECT rate, deposit FROM tool WHERE name = 'Ladder'").await, json!([[6, 60]]));
}

#[test]
fn the_built_in_plugins_use_only_the_public_api() {
    let sources = ["plugins/src", "plugins/src/operations", "plugins/src/rules"].map(project);
    let files = sources.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    for file in files.filter(|own| own.is_file()) {
        assert!(!std::fs::read_to_string(&file).unwrap().contains("internal"), "{}", file.display());
    }
}

#[tokio::test]
async fn a_new_plugin_gets_a_crate_of_its_own_and_nothing_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let new = async |name| {
        let arguments = ["plugin", "new", name, "--git", "https://example.org/abiline.git"];
        command("abiline").current_dir(folder.path()).args(arguments).output().await.unwrap().status.success()
    };
    assert_eq!([new("room-bookings").await, new("room-bookings").await, new("2 rooms").await], [true, false, false]);
    let read = |path| std::fs::read_to_string(folder.path().join("room-bookings").join(path)).unwrap();
    assert!(
        read("Cargo.toml").contains(r#"git = "https://example.org/abiline.git""#)
            && read("Cargo.toml").contains("[profile.release]")
    );
    assert!(read("src/lib.rs").contains("impl Plugin for RoomBookingsPlugin"));
}

#[tokio::test]
async fn generated_clients_chat_plan_execute_and_undo() {
    let app = App::start().await;
    for (program, script) in [(project("target/python/bin/python"), "client.py"), ("node".into(), "client.mjs")] {
        let book = json!({"type": "book", "properties": [{"type": "name", "string": "Walden"}]});
        app.model.will([Script::Call("create_entity", book), Script::say("Here.")]);
        let mut client = tokio::process::Command::new(program);
        client.arg(project("target/clients").join(script));
        client
            .env("ABILINE_URL", &app.server.url)
            .env("ABILINE_DB", app.data.database.name())
            .env("ABILINE_TOKEN", &app.owner().token);
        let output = client.output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains("chat, plan, execute and undo work"), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
