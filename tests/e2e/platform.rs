//! The assistant does what its person can do by hand, with a card for whatever writes.

use crate::colleague::{saying, turn};
use crate::harness::Script::Call;
use crate::harness::*;

#[tokio::test]
async fn an_api_is_tried_published_and_given_to_an_app_whose_key_only_the_person_sees() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let (sql, parameters) = ("SELECT name FROM book WHERE year < :year", json!([{"name": "year", "type": "integer"}]));
    let publish =
        |text| Call("publish_api", json!({"path": "old", "sql": sql, "parameters": parameters, "documentation": text}));
    let calls = vec![
        Call("call_api", json!({"sql": sql, "parameters": parameters, "arguments": {"year": 1850}})),
        publish("Old"),
        Call("call_api", json!({"path": "/old", "arguments": {"year": "soon"}})),
        Call("issue_key", json!({"app": "Kiosk", "paths": ["old"]})),
        publish("Old books"),
    ];
    let (_, told) =
        turn(&app, &owner, &session, saying("api_development", "An API of old books, for the kiosk"), calls).await;
    assert!(told[0]["count"] == 2 && told[2]["error"].as_str().unwrap().contains("`year` is of the type"), "{told:?}");
    assert_eq!(
        json!([owner.get("admin/apps").await.ok()["apps"], owner.get(&session).await.ok()["pending"]["risk"]]),
        json!([[], "high"])
    );

    let confirmed = owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    let kiosk = owner.holding(confirmed["results"][1]["key"].as_str().unwrap());
    assert_eq!(kiosk.get("published/old?year=1850").await.ok()["rows"], told[0]["first"]["rows"]);
    kiosk.get("published/old?year=soon").await.refused(400, "year");
    let again =
        owner.post(&format!("ai/cards/{}/confirm", confirmed["card"]["_id"].as_str().unwrap()), json!({})).await.ok();
    let calls =
        vec![Call("list_apis", json!({})), Call("get_report", json!({})), Call("get_call_log", json!({"via": "app"}))];
    let (_, told) = turn(&app, &owner, &session, saying("operations", "How is it going?"), calls).await;
    let seen = json!([again, owner.get(&session).await.ok(), app.model.requests()]).to_string();
    assert!(!seen.contains(&kiosk.token) && told[0]["apps"][0]["credentials"].as_array().unwrap().len() == 1);
    let used = |name: &str| json!([{"_id": name, "total": 2, "failed": 1, "tokens": 0}]);
    assert_eq!(
        json!([told[1]["apis"], told[1]["apps"], told[1]["people"][0]["name"]]),
        json!([used("old"), used("kiosk"), "Olivia Omanik"])
    );
    assert!(told[2]["logs"][0]["cause"].as_str().unwrap().contains("`year` is of the type"), "{told:?}");

    let key = &told[0]["apps"][0]["credentials"][0]["_id"];
    let calls = [
        Call("get_call_log", json!({"failed": true})),
        Call("change_key", json!({"_id": key, "paths": ["old"], "rateLimit": 300})),
    ];
    turn(&app, &owner, &session, saying("api_development", "300 a minute"), calls[1..].to_vec()).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(owner.get("admin/apps").await.ok()["apps"][0]["credentials"][0]["rateLimit"], 300);
    let (_, refused) = turn(&app, &owner, &session, saying("operations", "What failed?"), calls[..1].to_vec()).await;
    assert!(refused[0]["error"].as_str().unwrap().contains("no argument `failed`"), "{refused:?}");

    owner.apply([op("rename_property", json!({"type": "book", "property": "year", "name": "printed"}))]).await;
    kiosk.get("published/old?year=1850").await.ok();
    owner.apply([on("remove_property", "book", "printed")]).await;
    assert!(!kiosk.get("published/old?year=1850").await.refused(400, "statement failed").to_string().contains("price"));
    let revoke = Call("revoke_key", json!({"_id": key}));
    turn(&app, &owner, &session, saying("api_development", "The key has leaked"), vec![revoke]).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(kiosk.get("published/old?year=1850").await.status, 403);

    let agent = json!({"code": "helper", "tools": ["issue_key"], "writeGrants": ["issue_key"]});
    owner.post("admin/agents", agent).await.refused(400, "takes no grant");
}

#[tokio::test]
async fn guided_mode_declines_to_publish_with_a_parameter() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    app.model.will([Script::Write("SELECT name FROM book WHERE year = 2020")]);
    owner.say(&session, json!({"content": "Which books are from 2020?"})).await;
    app.model.will([Script::Choose("publish")]);
    app.model.thinks(&["with an input"]);
    let events = owner.say(&session, json!({"content": "Publish that with the year as a parameter"})).await;
    assert!(
        json!(events).to_string().contains("cannot give an API a parameter")
            && owner.get(&session).await.ok()["pending"].is_null()
    );
}

#[tokio::test]
async fn a_word_is_taught_and_a_result_pinned_once_they_are_confirmed() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let teach = |condition| Call("teach", json!({"name": "dear", "type": "book", "condition": condition}));
    let pin = Call("pin_question", json!({"title": "All", "sql": "SELECT count(*) FROM book"}));
    let calls = vec![teach("prize > 30"), teach("price > 30"), pin.clone()];
    let (_, told) = turn(&app, &owner, &session, saying("data_query", "Dear is over 30. Pin the count"), calls).await;
    assert!(told[0]["error"].as_str().unwrap().contains("prize"), "{told:?}");
    assert_eq!(owner.get("questions").await.ok()["questions"], json!([]));
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    turn(&app, &owner, &session, saying("data_query", "No, over 40"), vec![teach("price > 40"), pin.clone()]).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    let entries = owner.get("admin/semantics").await.ok()["entries"].take();
    assert_eq!((entries.as_array().unwrap().len(), &entries[0]["condition"]), (1, &json!("price > 40")));
    let (_, told) =
        turn(&app, &owner, &session, saying("data_query", "My pins?"), vec![Call("list_questions", json!({}))]).await;
    assert_eq!(json!([told[0]["count"], told[0]["questions"][0]["title"]]), json!([1, "All"]));
    let unpin = Call("unpin_question", json!({"_id": told[0]["questions"][0]["_id"]}));
    turn(&app, &owner, &session, saying("data_query", "Remove it"), vec![unpin]).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(owner.get("questions").await.ok()["questions"], json!([]));
    let (_, told) =
        turn(&app, &owner, &session, saying("data_query", "Which words?"), vec![Call("list_words", json!({}))]).await;
    let forget = Call("forget_word", json!({"_id": told[0]["entries"][0]["_id"]}));
    turn(&app, &owner, &session, saying("data_query", "Forget it"), vec![forget]).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(owner.get("admin/semantics").await.ok()["entries"], json!([]));

    let viewer = app.client("viewer");
    let calls = vec![teach("price > 1"), Call("get_access", json!({"type": "book"})), pin];
    let (_, told) = turn(&app, &viewer, &viewer.converse().await, saying("data_query", "And I"), calls).await;
    assert!(told[0]["error"].is_string() && told[1]["error"].is_string() && told[2]["error"].is_null(), "{told:?}");
}

#[tokio::test]
async fn a_change_is_traced_to_its_maker_and_undone() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    owner.apply([replace("Small Tides", "price", 22), replace("Small Tides", "year", 1999)]).await;
    let last = "SELECT _changed_by, _changed_properties FROM _changes WHERE name = 'Village Psalter' OR name = 'Small Tides' ORDER BY name LIMIT 1";
    assert_eq!(owner.rows(last).await, json!([["Olivia Omanik", "price, year"]]));
    let ever = "SELECT _changed_ever_by LIKE '%Olivia Omanik%' FROM _changes WHERE name = 'Small Tides'";
    assert_eq!(owner.rows(ever).await, json!([[1]]));
    assert_eq!(app.client("outsider").rows(last).await, json!([[null, null]]));

    let (_, told) = turn(
        &app,
        &owner,
        &session,
        saying("data_editing", "What did I do?"),
        vec![Call("list_executions", json!({}))],
    )
    .await;
    let undo = vec![Call("undo_execution", json!({"_id": told[0]["executions"][0]["_id"]}))];
    let viewer = app.client("viewer");
    let (_, told) = turn(&app, &viewer, &viewer.converse().await, saying("data_editing", "Undo"), undo.clone()).await;
    assert!(told[0]["error"].as_str().unwrap().contains("not found"));
    let both = [undo, vec![Call("propose_sql", json!({"sql": "UPDATE book SET price = 25"}))]].concat();
    let (_, told) = turn(&app, &owner, &session, saying("data_editing", "Undo that, and make it 25"), both).await;
    assert!(told[1]["error"].as_str().unwrap().contains("a card of its own"), "{told:?}");
    owner
        .post("ai/query", json!({"sql": "SELECT json_extract('{}', name) FROM book WHERE year = 1999"}))
        .await
        .refused(400, "Small Tides");
    assert!(!owner.get("admin/logs?success=false").await.ok().to_string().contains("Small Tides"));
    assert_eq!(owner.get(&session).await.ok()["pending"]["tasks"][0]["changes"][0]["after"], json!([{"number": 20}]));
    assert_eq!(app.data.values("Small Tides", "price").await, ["22"]);
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(app.data.values("Small Tides", "price").await, ["20"]);
}

#[tokio::test]
async fn one_entity_is_shared_on_a_card_of_high_risk() {
    let app = App::start().await;
    let (owner, session, id) = (app.owner(), app.owner().converse().await, app.data.id("Invoice 1002").await);
    let share = Call("set_access", json!({"_id": id, "rights": [{"person": person("outsider"), "right": "viewer"}]}));
    turn(&app, &owner, &session, saying("data_editing", "Let Oskar see it"), vec![share]).await;
    assert_eq!(owner.post(&format!("{session}/confirm"), json!({})).await.ok()["card"]["risk"], "high");
    let calls = vec![Call("get_access", json!({"_id": id})), Call("get_access", json!({"type": "invoice"}))];
    let (_, told) = turn(&app, &owner, &session, saying("data_query", "Who sees it?"), calls).await;
    assert!(told[0].to_string().contains("Oskar") && told[1]["people"][0]["administrator"] == true, "{told:?}");
}

#[tokio::test]
async fn the_assistant_is_told_a_parameters_type_or_asked_for_it() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let calls = vec![
        Call("call_api", json!({"sql": "SELECT :word", "arguments": {"word": "a"}})),
        Call("call_api", json!({"sql": "SELECT name FROM book WHERE price * 1.2 > :min", "arguments": {"min": "36"}})),
        Call("publish_api", json!({"path": "dear"})),
    ];
    let (_, told) = turn(&app, &owner, &session, saying("api_development", "An API of dear books"), calls).await;
    assert!(told[0]["error"].as_str().unwrap().contains("Give its type"), "{told:?}");
    assert_eq!(json!([told[1]["count"], told[2]["parameters"][0]["type"]]), json!([4, "number"]));
}

#[tokio::test]
async fn a_stale_write_is_refused_on_each_of_the_administrators_records() {
    let (app, file) = tokio::join!(App::start(), SqlServer::start(Engine::Sqlite));
    let owner = app.owner();
    file.execute("CREATE TABLE parcel (id INTEGER)").await;
    assert!(app.run(&["source", "add", "library", "shop", &file.url()]).await.0);
    let id =
        async |path: &str, body: Json| format!("{path}/{}", owner.post(path, body).await.ok()["_id"].as_str().unwrap());
    let api = id("admin/apis", json!({"path": "years", "sql": "SELECT year FROM book"})).await;
    let term =
        id("admin/semantics", json!({"kind": "term", "name": "old", "type": "book", "condition": "year < 1900"})).await;
    owner.post("admin/apps", json!({"code": "shop"})).await.ok();
    owner.post("admin/agents", json!({"code": "helper", "tools": ["run_query"]})).await.ok();
    let credential = id("admin/apps/shop/credentials", json!({"apis": []})).await;
    let read = async |list: &str, place: &str| owner.get(list).await.ok().pointer(place).unwrap().clone();
    for (path, list, place, field, new) in [
        ("admin/sources/shop", "admin/sources", "/sources/0", "everyone", json!(true)),
        (&api, "admin/apis", "/apis/0", "live", json!(true)),
        (&term, "admin/semantics", "/entries/0", "synonyms", json!(["aged"])),
        ("admin/agents/helper", "admin/agents", "/agents/0", "tools", json!(["get_entity"])),
        ("admin/apps/shop", "admin/apps", "/apps/0", "mcpEnabled", json!(true)),
        (&credential, "admin/apps", "/apps/0/credentials/0", "rateLimit", json!(5)),
        ("admin/settings", "admin/settings", "", "timeZone", json!("Europe/Tallinn")),
    ] {
        let mut opened = read(list, place).await;
        let mut changed = opened.clone();
        changed[field] = new.clone();
        let saved = owner.put(path, changed).await.ok();
        owner.put(path, opened.clone()).await.refused(409, "changed since it was read");
        let stored = read(list, place).await;
        assert_eq!((&stored[field], &stored["version"]), (&new, &saved["version"]), "{path}");
        let version = opened.as_object_mut().unwrap().remove("version").unwrap();
        assert_eq!(owner.put(path, opened).await.ok()["version"], version, "{path}");
    }

    let version = read("admin/apps", "/apps/0/credentials/0/version").await;
    let writes =
        (1..=8).map(|limit| owner.put(&credential, json!({"apis": [], "rateLimit": limit, "version": version})));
    let mut statuses: Vec<u16> =
        futures_util::future::join_all(writes).await.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409]);
    let malformed = owner.put(&credential, json!({"apis": [1]})).await.refused(400, "expected a string");
    assert_eq!(malformed["problems"][0]["pointer"], "/apis/0");

    // A card is a dialog that stays open for long.
    let (session, key) = (owner.converse().await, credential.rsplit('/').next().unwrap());
    let calls = vec![Call("change_key", json!({"_id": key, "paths": ["years"]}))];
    turn(&app, &owner, &session, saying("api_development", "Let it read the years"), calls).await;
    owner.put(&credential, json!({"apis": [], "ipAllowlist": ["10.0.0.0/8"]})).await.ok();
    owner.post(&format!("{session}/confirm"), json!({})).await.failed(409, "changed since it was read");
    assert_eq!(read("admin/apps", "/apps/0/credentials/0/ipAllowlist").await, json!(["10.0.0.0/8"]));
    let calls = vec![Call("teach", json!({"name": "old", "type": "book", "condition": "year < 1800"}))];
    turn(&app, &owner, &session, saying("data_query", "Old is before 1800"), calls).await;
    owner.put(&term, json!({"kind": "term", "name": "old", "type": "book", "condition": "year < 1700"})).await.ok();
    owner.post(&format!("{session}/confirm"), json!({})).await.failed(409, "changed since it was read");
    assert_eq!(read("admin/semantics", "/entries/0/condition").await, "year < 1700");
}
