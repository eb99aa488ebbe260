//! Plugins from outside, and what is generated from the registry.

use crate::harness::*;

#[tokio::test]
async fn an_outside_operation_and_rule_work_everywhere() {
    let app = App::of("custom-operation", &[]).await;
    let (owner, params) = (app.owner(), json!({"_id": app.data.id("Small Tides").await, "percent": 25}));
    let listed = owner.get("ai/operations").await.ok();
    assert!(
        listed["operations"].as_array().unwrap().iter().any(|op| op["name"] == "discount" && op["offered"] == true)
    );
    let openapi = owner.get("/openapi.json").await.ok();
    assert_eq!(openapi["components"]["schemas"]["discount"]["required"], json!(["_id", "percent"]));

    let guided = Server::start(app.command().args(["serve", "--llm-mode", "guided"])).await;
    for (url, script) in [
        (&app.server.url, vec![Script::Call("discount", params.clone()), Script::say("Here.")]),
        (&guided.url, vec![Script::Choose("discount"), Script::say(r#"{"_id": "small tides", "percent": 25}"#)]),
    ] {
        app.model.will(script);
        let proposal = owner.at(url).ask("Take 25% off Small Tides").await.ok()["proposal"].take();
        assert_eq!(proposal["operations"][0]["params"], params);
    }

    let planned = owner.plan([op("discount", params)]).await;
    assert_eq!(planned[0]["changes"][0]["after"], json!([{"number": 15}]));
    let execution = owner.apply(planned).await;
    assert_eq!(app.data.values("Small Tides", "price").await, ["15"]);
    owner.undo(&execution).await.ok();
    assert_eq!(app.data.values("Small Tides", "price").await, ["20"]);
    app.client("editor").execute([replace("Small Tides", "price", 20_000)]).await.failed(403, "needs an owner");
}

#[tokio::test]
async fn a_plugin_that_panics_or_hangs_fails_its_own_operation_only() {
    let app = App::of("faulty-plugins", &[]).await;
    for (way, text) in [("panic", "failed unexpectedly"), ("hang", "did not finish")] {
        let misbehave = op("misbehave", json!({"_id": "@Small Tides", "way": way}));
        let reply = app.owner().execute([book(way), misbehave]).await.failed(500, text);
        assert!(!reply.to_string().contains("secret"));
        assert_eq!((app.data.named(way).await, app.data.values("Small Tides", "note").await), (1, vec![]));
    }
    app.owner().apply([book("Walden")]).await;
}

#[tokio::test]
async fn a_careless_plugin_cannot_read_or_write_past_its_caller() {
    let app = App::of("faulty-plugins", &[]).await;
    let before = app.data.state().await;
    let careless = |entity| [op("misbehave", json!({"_id": entity, "way": "careless"}))];
    app.client("viewer").execute(careless("@Small Tides")).await.failed(403, "editor");
    app.client("viewer").execute(careless("@Atlas of Lost Islands")).await.failed(404, "not found");
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn the_committed_schemas_are_current() {
    let fresh = tempfile::tempdir().unwrap();
    assert!(command("abiline").arg("schemas").arg(fresh.path()).status().await.unwrap().success());
    let read = |folder: &std::path::Path| -> std::collections::BTreeMap<_, _> {
        let files = folder.read_dir().unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name(), std::fs::read(file.path()).unwrap())).collect()
    };
    assert!(read(fresh.path()) == read(&project("schemas")), "run `cargo run -- schemas schemas`");
}

#[tokio::test]
async fn replies_have_the_form_that_openapi_gives() {
    let app = App::start().await;
    let (owner, id) = (app.owner(), app.data.id("Small Tides").await);
    let openapi = owner.get("/openapi.json").await.ok();
    assert_eq!(openapi, std::fs::read_to_string(project("schemas/openapi.json")).unwrap().parse::<Json>().unwrap());
    let check = |method: &str, route: &str, part: &str, body: &Json| {
        let mut schema = openapi["paths"][format!("/api/{{db}}/{route}")][method].pointer(part).unwrap()["content"]
            ["application/json"]["schema"]
            .clone();
        schema["components"] = openapi["components"].clone();
        jsonschema::validate(&schema, body).unwrap_or_else(|error| panic!("{route}{part}: {error}"));
    };
    let planned = json!({"operations": owner.plan([replace("Handling", "price", 2), book("Walden")]).await});
    check("post", "ai/plan", "/responses/200", &planned);
    check("post", "ai/execute", "/requestBody", &planned);
    let executed = owner.post("ai/execute", planned).await.ok();
    check("post", "ai/execute", "/responses/200", &executed);
    check("post", "ai/execute", "/responses/200", &owner.execute([add("Handling", "price", 1)]).await.body);
    check("post", "ai/execute", "/responses/400", &owner.execute([]).await.body);
    let undone = owner.undo(executed["executionId"].as_str().unwrap()).await.ok();
    check("post", "ai/executions/{id}/undo", "/responses/200", &undone);
    for route in ["ai/executions", "ai/operations", "entity", "entity/{id}", "entity/{id}/history"] {
        check("get", route, "/responses/200", &owner.get(&route.replace("{id}", &id)).await.ok());
    }
}

#[tokio::test]
async fn the_example_clients_run() {
    let app = App::start().await;
    let pages = json!({"entityType": "book", "name": "pages", "type": "number"});
    app.model.will([Script::Call("add_property_definition", pages), Script::say("Here.")]);
    for (program, arguments, said) in [
        ("bash", &["examples/client.sh"][..], "Walden"),
        ("python3", &["examples/client.py", "--yes", "Books need a page count"], "Applied 1"),
    ] {
        let mut client = tokio::process::Command::new(program);
        client.current_dir(project("")).args(arguments).env("ABILINE_URL", &app.server.url);
        let output =
            client.env("ABILINE_DB", "library").env("ABILINE_TOKEN", app.owner().token).output().await.unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(said), "{output:?}");
    }
    assert_eq!((app.data.named("Walden").await, app.data.named("pages").await), (1, 1));
}
