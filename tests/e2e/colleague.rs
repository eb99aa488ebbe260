//! Analysis and larger changes with a capable model, whose calls are right and must not be spoilt.

use crate::harness::Script::{Call, Raw};
use crate::harness::*;

/// One turn of a conversation with these calls. Returns the stored reply, and what the model was told of each call.
pub async fn turn(app: &App, client: &Client, session: &str, body: Json, calls: Vec<Script>) -> (Json, Vec<Json>) {
    app.model.will([calls, vec![Script::say("Here.")]].concat());
    client.say(session, body).await;
    let messages = client.get(session).await.ok()["messages"].take();
    (messages.as_array().unwrap().last().unwrap().clone(), app.model.tool_results())
}

pub fn saying(scenario: &str, content: &str) -> Json {
    json!({"content": content, "scenario": scenario})
}

async fn asked(app: &App, scenario: &str, content: &str, calls: Vec<Script>) -> (Json, Vec<Json>) {
    turn(app, &app.owner(), &app.owner().converse().await, saying(scenario, content), calls).await
}

fn query(sql: &str) -> Script {
    Call("run_query", json!({"sql": sql}))
}

fn chart(sql: &str, kind: &str) -> Script {
    Call("run_query", json!({"sql": sql, "show": true, "title": kind, "chart": kind}))
}

#[tokio::test]
async fn each_result_that_is_shown_is_there_with_its_chart_and_is_remembered() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let by_status = "SELECT status, count(*) FROM book WHERE status IS NOT NULL GROUP BY 1";
    let sales = "WITH s(month, shop, sum) AS (VALUES ('2026-01', 'A', 1), ('2026-01', 'B', 2), ('2026-02', 'A', 3)) SELECT * FROM s";
    let calls = vec![
        chart(by_status, "pie"),
        query("SELECT 1"),
        chart(sales, "stacked"),
        chart(sales, "bar"),
        chart(sales, "line"),
        Call("run_query", json!({"sql": "SELECT name, -price FROM book", "title": "Less", "chart": "pie"})),
        query("SELECT 0"),
    ];
    let (reply, told) = turn(&app, &owner, &session, saying("data_query", "Look into the books"), calls).await;
    let shown: Vec<&Json> = reply["earlierResults"].as_array().unwrap().iter().chain([&reply["result"]]).collect();
    assert_eq!(
        Json::from_iter(shown.iter().map(|own| own["chart"]["kind"].clone())),
        json!(["pie", "stacked", "bar", "line", "bar"])
    );
    assert!(shown[3]["chart"]["svg"].as_str().unwrap().matches("<circle").count() == 3 && shown[4]["title"] == "Less");
    assert!(told[0]["shown"] == "as pie" && told[5]["shown"].as_str().unwrap().contains("lacks the shape"), "{told:?}");
    assert_eq!(json!([reply["content"], reply["changesNothing"]]), json!(["Here.", true]));

    let (reply, _) =
        turn(&app, &owner, &session, saying("data_query", "And now?"), vec![query("SELECT 1"), query("SELECT 2")])
            .await;
    assert_eq!((&reply["result"]["rows"], reply.get("earlierResults")), (&json!([[2]]), None));
    assert!(app.model.requests()[0]["messages"][3]["content"].as_str().unwrap().contains(by_status));
    let hidden = Call("run_query", json!({"sql": "SELECT 3", "show": false}));
    assert!(
        turn(&app, &owner, &session, saying("data_query", "Draft a letter"), vec![hidden]).await.0["result"].is_null()
    );
}

#[tokio::test]
async fn the_model_is_told_that_the_person_sees_the_rows_that_it_does_not() {
    let app = App::start().await;
    app.data.shelve(290, "Fiction").await;
    let (reply, told) = asked(&app, "data_query", "List all books", vec![query("SELECT name FROM book")]).await;
    assert_eq!(reply["result"]["rows"].as_array().unwrap().len(), 300);
    assert!(told[0]["note"].as_str().unwrap().contains("shown all 300") && told[0]["truncated"] == false, "{told:?}");
}

#[tokio::test]
async fn a_source_is_asked_by_its_name_and_never_mistaken_for_the_entities() {
    let (app, file) = tokio::join!(App::start(), SqlServer::start(Engine::Sqlite));
    file.execute("CREATE TABLE invoice (total REAL); INSERT INTO invoice VALUES (1), (2), (3), (4), (5), (6), (7)")
        .await;
    assert!(app.run(&["source", "add", "library", "shop", &file.url()]).await.0);
    let count = || Call("run_query", json!({"sql": "SELECT count(*) FROM invoice", "source": "Shop"}));
    let calls = vec![query("SELECT count(*) FROM shop.invoice"), Call("list_sources", json!({})), count()];
    let (reply, told) = asked(&app, "data_query", "How many invoices are in shop?", calls).await;
    assert!(told[0]["error"].as_str().unwrap().contains("no such table: shop.invoice"), "{told:?}");
    assert_eq!(told[1]["sources"][0]["health"], "it answers");
    assert_eq!(json!([reply["result"]["rows"], reply["result"]["source"]]), json!([[[7]], "shop"]));
    let joined = "SELECT 1 FROM main.book WHERE EXISTS (SELECT 1 FROM book b, \"no such\".invoice)";
    app.owner().post("ai/query", json!({"sql": joined})).await.refused(400, "no such table");

    let pin = Call("pin_question", json!({"title": "Invoices", "sql": "SELECT count(*) FROM invoice"}));
    let (owner, session) = (app.owner(), app.owner().converse().await);
    turn(&app, &owner, &session, json!({"content": "Pin it", "scenario": "data_query", "source": "shop"}), vec![pin])
        .await;
    assert_eq!(owner.get(&session).await.ok()["pending"]["tasks"][0]["question"]["source"], "shop");

    let viewer = app.client("viewer");
    let (_, told) = turn(&app, &viewer, &viewer.converse().await, saying("data_query", "And I?"), vec![count()]).await;
    assert!(
        told[0]["error"].as_str().unwrap().contains("not found")
            && !app.model.requests()[0].to_string().contains("shop")
    );
    let allow = Call("set_source_access", json!({"source": "shop", "person": person("viewer"), "allowed": true}));
    turn(&app, &owner, &session, saying("data_editing", "Let the viewer ask it"), vec![allow]).await;
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    let (_, told) =
        asked(&app, "data_query", "What may they see?", vec![Call("get_access", json!({"person": person("viewer")}))])
            .await;
    assert_eq!(told[0]["sources"], json!(["shop"]));
    std::fs::remove_file(file.path("shop.db")).unwrap();
    let (reply, told) = asked(&app, "data_query", "Is it up?", vec![count(), Call("list_sources", json!({}))]).await;
    assert!(
        reply["error"].is_null() && told[1]["sources"][0]["health"].as_str().unwrap().contains("no file"),
        "{told:?}"
    );
}

#[tokio::test]
async fn right_proposals_of_any_size_get_no_remark() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let names: Vec<String> = (101..161).map(|number| format!("Volume {number}")).collect();
    let create = |name: &String| Call("create_entity", json!({"type": "book", "properties": {"name": name}}));
    let prices: String =
        names.iter().map(|name| format!("UPDATE book SET price = 1.29 WHERE name = '{name}';")).collect();
    let invoice = "INSERT INTO invoice (customer, issued) VALUES ('Oskar Võõras', date('now')); \
        INSERT INTO invoice_row (_parent, name, quantity, price) SELECT last_insert_rowid(), name, 1, price FROM book WHERE price > 25";
    let sql = |sql: &str| vec![Call("propose_sql", json!({"sql": sql}))];
    for (message, calls) in [
        (format!("Add these 60 books: {}", names.join(", ")), names.iter().map(create).collect()),
        (names.iter().map(|name| format!("{name}: 1.29\n")).collect(), sql(&prices)),
        ("Bill Oskar for one of each dear book".to_owned(), sql(invoice)),
    ] {
        let (reply, told) = turn(&app, &owner, &session, saying("data_editing", &message), calls).await;
        assert!(told.iter().all(|own| own["error"].is_null() && own["check"].is_null()), "{told:?}");
        assert_eq!(reply["content"], "Here.\n\nNothing is applied until you confirm.");
        owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    }
    assert_eq!(owner.rows("SELECT count(*) FROM book WHERE price = 1.29").await, json!([[60]]));
}

#[tokio::test]
async fn a_common_word_is_no_hint_of_an_entity() {
    let app = App::start().await;
    app.owner().apply([book("Remember"), book("Today")]).await;
    let has_hint = async |message: &str| {
        asked(&app, "data_query", message, Vec::new()).await;
        app.model.requests()[0].to_string().contains("Found in the database")
    };
    assert!(!has_hint("Thanks. Remember that we close early today. Today is a holiday.").await);
    assert!(has_hint("Who wrote Remember?").await);
}

#[tokio::test]
async fn a_formula_is_looked_up_added_and_changed_with_its_effects_and_a_dead_one_is_refused() {
    let app = App::start().await;
    let (owner, session) = (app.owner(), app.owner().converse().await);
    let add =
        "ALTER TABLE invoice_row ADD billed NUMERIC AS ((SELECT total FROM invoice WHERE _id = invoice_row._parent))";
    let calls = vec![Call("get_formula_reference", json!({})), Call("propose_sql", json!({"sql": add}))];
    let (_, told) = turn(&app, &owner, &session, saying("schema_design", "Show the total on each row"), calls).await;
    let source = std::fs::read_to_string(project("core/engine/src/formula/mod.rs")).unwrap();
    let operators = source.split_once("\noperators! {").unwrap().1.split('"').skip(1).step_by(2);
    assert!(operators.clone().count() > 30 && operators.into_iter().all(|own| told[0].as_str().unwrap().contains(own)));
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    let differing = |factor: u8| {
        format!(
            "SELECT count(*) FROM invoice_row r JOIN invoice i ON i._id = r._parent WHERE r.billed IS NOT {factor} * i.total"
        )
    };
    assert_eq!(owner.rows(&differing(1)).await, json!([[0]]));

    let change =
        |formula| Call("change_property", json!({"type": "invoice_row", "property": "billed", "formula": formula}));
    let calls = vec![change("price 0 GT price 2 MULTIPLY 0 IF"), change("_parent.invoice.total 2 MULTIPLY")];
    let (_, told) = turn(&app, &owner, &session, saying("schema_design", "Double it"), calls).await;
    assert!(told[0]["error"].is_string() && told[1]["effects"][0]["property"] == "billed", "{told:?}");
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    assert_eq!(owner.rows(&differing(2)).await, json!([[0]]));
}

#[tokio::test]
async fn a_reply_that_is_cut_off_is_asked_for_again_with_more_room() {
    let app = App::start().await;
    let call = json!({"function": {"name": "propose_sql", "arguments": "{\"sql\": \"INSERT INTO bo"}});
    let cut =
        Raw(200, json!({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "length"}]}).to_string());
    let (reply, told) = asked(&app, "data_editing", "Add many", vec![cut.clone(), cut]).await;
    let requests = app.model.requests();
    assert_eq!(json!([requests[0]["max_tokens"], requests[1]["max_tokens"]]), json!([4000, 8000]));
    assert!(requests[1].to_string().contains("more room") && told[0]["error"].as_str().unwrap().contains("cut off"));
    assert_eq!(reply["content"], "Here.\n\nThis reply changes nothing.");
}

#[tokio::test]
async fn a_prompt_begins_alike_in_every_turn_and_an_editing_one_stays_small() {
    let app = App::start().await;
    let (owner, session, mut starts) = (app.owner(), app.owner().converse().await, Vec::new());
    for message in ["Small Tides costs 5", "Delete Invoice 1002"] {
        turn(&app, &owner, &session, saying("data_editing", message), Vec::new()).await;
        let request = app.model.requests().remove(0);
        starts.push(format!("{}{}", request["tools"], request["messages"][0]));
    }
    assert!(starts[0] == starts[1] && starts[0].len() < 14_400, "{}", starts[0].len());
}
