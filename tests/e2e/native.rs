//! Native tool calling, and the ways in which models get it wrong.

use crate::harness::Script::{Call, Raw};
use crate::harness::*;

fn walden() -> Json {
    json!({"type": "book", "properties": [{"type": "name", "string": "Walden"}]})
}

fn proposed(reply: &Json) -> Vec<Json> {
    reply["proposal"]["operations"].as_array().into_iter().flatten().map(|op| op["params"].clone()).collect()
}

#[tokio::test]
async fn a_refusal_goes_back_to_the_model_and_the_proposal_then_applies() {
    for provider in ["openai", "ollama"] {
        let app = App::with(&[("LLM", provider), ("LLM_MODE", "native")]).await;
        let (mut added, mut replaced) = (add("Small Tides", "price", 22), replace("Small Tides", "price", 22));
        app.data.fill_in(&mut added).await;
        app.data.fill_in(&mut replaced).await;
        app.model.will([
            Call("search_entities", json!({"query": "tides", "props": ["price"]})),
            Call("update_entity", added["params"].take()),
            Call("update_entity", replaced["params"].clone()),
            Script::say("Hind oleks 22."),
        ]);
        let before = app.data.state().await;
        let reply = app.owner().ask("Muuda selle raamatu hind: Small Tides, 22").await.ok();
        assert_eq!(app.data.state().await, before);
        assert!(app.model.tool_results()[1]["error"].as_str().unwrap().contains("pass valueId"));
        assert_eq!(proposed(&reply), [replaced["params"].take()]);
        assert_eq!(reply["proposal"]["operations"][0]["description"], "Muuda objekti \"Small Tides\": hind 22");
        assert_eq!(reply["message"], "Hind oleks 22.\n\nMidagi ei muudeta enne, kui sa kinnitad.");
        app.owner().post("ai/execute", reply["proposal"].clone()).await.ok();
        assert_eq!(app.data.values("Small Tides", "price").await, ["22"]);
    }
}

#[tokio::test]
async fn the_tools_act_as_the_caller() {
    let app = App::start().await;
    let (psalter, atlas) = (app.data.id("Village Psalter").await, app.data.id("Atlas of Lost Islands").await);
    app.model.will([
        Call("search_entities", json!({"type": "book", "filter": {"price.number": {"gt": 0}}})),
        Call("get_entity", json!({"_id": atlas})),
        Call("get_entity", json!({"_id": psalter, "fields": ["name"]})),
        Call("search_entities", json!({"type": "book", "limit": 2})),
        Call("get_entity_type", json!({"name": "invoice_row"})),
        Call("delete_entity", json!({"_id": psalter})),
        Call("set_access", json!({"_id": psalter, "sharing": "public"})),
        Script::say("No."),
    ]);
    assert!(app.client("outsider").ask("Look around").await.ok().get("proposal").is_none());
    let results = app.model.tool_results();
    assert_eq!((&results[0]["count"], &results[3]["count"]), (&json!(1), &json!(8)));
    assert!(!results[0].to_string().contains("_viewer"));
    for (index, text) in
        [(1, "not found"), (2, "`fields` is not a known"), (4, "not found"), (5, "owner"), (6, "no tool")]
    {
        assert!(results[index]["error"].as_str().unwrap().contains(text), "{}", results[index]);
    }
}

#[tokio::test]
async fn a_stream_is_put_together_across_split_calls_and_characters() {
    let app = App::start().await;
    let stream = |deltas: Vec<Json>| {
        let events = deltas.iter().map(|delta| format!("data: {}\r\n\r\n", json!({"choices": [{"delta": delta}]})));
        Raw(200, format!(": ping\r\n\r\n{}data: [DONE]\r\n\r\n", events.collect::<String>()))
    };
    let name = "Jüri Õunapuu ÕÄÖÜõäöü";
    let params = json!({"type": "book", "properties": [{"type": "name", "string": name}]});
    let piece = |function: Json| json!({"tool_calls": [{"index": 0, "function": function}]});
    let pieces = params.to_string().split_inclusive(':').map(|text| piece(json!({"arguments": text}))).collect();
    let call = [vec![piece(json!({"name": "create_entity"}))], pieces].concat();
    app.model.will([stream(call), stream(vec![json!({"content": name})])]);
    let reply = app.owner().ask("Add it").await.ok();
    assert_eq!(proposed(&reply), [params]);
    assert!(reply["message"].as_str().unwrap().starts_with(name) && reply["usage"]["total"].as_u64() > Some(0));
}

#[tokio::test]
async fn nested_json_text_is_decoded_and_real_strings_are_left_alone() {
    let app = App::start().await;
    let values = json!([{"type": "name", "string": "[1, 2]"}, {"type": "year", "number": 1999}]);
    let as_text = values.to_string().replace("1999", "\"1999\"");
    app.model
        .will([Call("create_entity", json!({"type": "book", "parent": null, "properties": as_text})), Script::say("")]);
    assert_eq!(proposed(&app.owner().ask("Add it").await.ok()), [json!({"type": "book", "properties": values})]);
}

#[tokio::test]
async fn a_call_printed_as_prose_is_a_call() {
    let app = App::start().await;
    let call = json!({"name": "create_entity", "arguments": walden()});
    for prose in [
        format!("<tool_call>{call}</tool_call>"),
        format!("Sure:\n```json\n{call:#}\n```"),
        format!("create_entity({})", walden()),
        format!("<|tool_call|>[{call}]"),
        format!("<function=create_entity>{}</function>", walden()),
        format!(
            "<tool_call>\n<function=create_entity>\n<parameter=type>\nbook\n</parameter>\n<parameter=properties>\n{}\n</function>",
            walden()["properties"]
        ),
    ] {
        app.model.will([Script::Say(prose), Script::say("Here it is.")]);
        assert_eq!(proposed(&app.owner().ask("Add Walden").await.ok()), [walden()]);
    }
}

#[tokio::test]
async fn reasoning_stays_out_of_the_reply() {
    let app = App::start().await;
    for text in ["<think>Hmm.</think>Hello", "Hmm, a greeting.\n</think>\nHello", "Hello<think>Was that"] {
        app.model.will([Script::say(text)]);
        assert_eq!(app.owner().ask("Hi").await.ok()["message"], "Hello");
    }
}

#[tokio::test]
async fn a_call_repeated_for_ever_is_made_once_and_ends() {
    let app = App::start().await;
    app.model.will([Call("create_entity", walden())]);
    assert_eq!(proposed(&app.owner().ask("Add Walden").await.ok()), [walden()]);
    assert_eq!(app.model.requests().len(), 5);
}

#[tokio::test]
async fn the_last_word_on_what_has_changed_is_the_server_s() {
    let app = App::start().await;
    for (question, text, closing) in [
        ("How many books have been added?", "Ten books have been added.", "This reply changes nothing."),
        ("Bitte füge das Buch Walden hinzu", "Ich habe das Buch hinzugefügt.", "Diese Antwort ändert nichts."),
    ] {
        app.model.will([Script::say(text)]);
        let reply = app.owner().ask(question).await.ok();
        assert_eq!(json!([reply["message"], reply["changesNothing"]]), json!([text, true]));
        app.model.will([Call("create_entity", json!({"type": "novel"})), Script::say(text)]);
        let message = format!("{text}\n\n{closing}");
        assert_eq!(app.owner().ask(question).await.ok()["message"], message);
        app.owner().talk(&[question, &message, question]).await.ok();
        assert_eq!(app.model.requests()[2]["messages"][2]["content"], text);
    }
    app.model.will([Call("create_entity", walden()), Script::say("Done.")]);
    assert_eq!(app.owner().ask("Add Walden").await.ok()["message"], "Done.\n\nNothing is applied until you confirm.");
}

#[tokio::test]
async fn an_operation_is_replaced_or_withdrawn_and_what_has_no_ground_is_told() {
    let app = App::start().await;
    let mut invented = walden();
    invented["properties"].as_array_mut().unwrap().push(json!({"type": "year", "number": 1854}));
    app.model.will([Call("create_entity", invented.clone()), Script::say("Here.")]);
    let message = app.owner().ask("Add Walden, and delete Moby Dick").await.ok()["message"].to_string();
    assert!(message.contains("check them: year") && message.contains("Moby Dick"), "{message}");
    assert!(app.model.tool_results()[0]["check"].as_str().unwrap().contains("1854"));

    let mut child = walden();
    child["parent"] = "$1".into();
    app.model.will([
        Call("create_entity", json!({"type": "folder", "properties": [{"type": "name", "string": "Travel"}]})),
        Call("create_entity", child),
        Call("revise_operation", json!({"tempId": "$1"})),
        Call("revise_operation", json!({"tempId": "$2", "params": invented})),
        Call("revise_operation", json!({"tempId": "$1"})),
        Call("revise_operation", json!({"tempId": "$2"})),
        Call("create_entity", walden()),
        Script::say("Here."),
    ]);
    let reply = app.owner().ask("Add Walden").await.ok();
    assert_eq!((proposed(&reply), &reply["proposal"]["operations"][0]["tempId"]), (vec![walden()], &json!("$3")));
    assert!(app.model.tool_results()[2]["error"].as_str().unwrap().contains("$1"));
}

#[tokio::test]
async fn the_model_gets_tables_named_entities_near_misses_and_checked_statements() {
    let app = App::start().await;
    let query = |sql: &str| Call("run_query", json!({"sql": sql}));
    let (slip, absent) =
        ("SELECT year FROM book WHERE name = 'small tides'", "SELECT name FROM book WHERE status = 'soggy'");
    app.model.will([
        query(slip),
        query(absent),
        query("SELECT b.name FROM book b JOIN folder f ON f._id = b._parent WHERE f.name = 'Science' AND b.price = 20"),
        Call("search_entities", json!({"query": "smoll tdies"})),
        Call("search_entities", json!({"query": "zebra"})),
        Script::say("Here."),
    ]);
    app.owner().ask("When was Small Tides written?").await.ok();
    let (results, opening) = (app.model.tool_results(), app.model.requests().remove(0)["messages"].take());
    assert!(opening[0]["content"].as_str().unwrap().contains("_parent TEXT REFERENCES folder(_id)"), "{opening}");
    assert!(opening[1]["content"].as_str().unwrap().contains(&app.data.id("Small Tides").await));
    for (result, advice) in results.iter().zip(["= 'Small Tides'", "'lent'"]) {
        assert!(result["count"] == 0 && result["check"].as_str().unwrap().contains(advice), "{result}");
    }
    assert!(results[2]["count"] == 1 && results[2]["check"].is_null(), "{results:?}");
    assert_eq!(
        (&results[3]["similar"][0]["name"][0]["string"], &results[4]["similar"]),
        (&json!("Small Tides"), &json!([]))
    );
}

#[tokio::test]
async fn history_is_read_with_the_caller_s_rights() {
    let app = App::start().await;
    app.owner().apply([replace("Small Tides", "price", 22)]).await;
    let script = [Call("get_history", json!({"_id": app.data.id("Small Tides").await})), Script::say("Here.")];
    app.model.will(script.clone());
    app.owner().ask("Who changed it?").await.ok();
    let history = app.model.tool_results().remove(0);
    let last = &history["changes"][0];
    assert_eq!(json!([last["by"], last["old"]["number"], last["new"]["number"]]), json!(["Olivia Omanik", 20, 22]));
    assert!(!history.to_string().contains("_owner"));
    app.model.will(script);
    app.client("outsider").ask("Who changed it?").await.ok();
    assert!(app.model.tool_results()[0]["error"].is_string());
}

#[tokio::test]
async fn a_time_that_is_copied_from_sql_keeps_its_moment() {
    let app = App::with(&[("TIME_ZONE", "Europe/Tallinn")]).await;
    app.owner()
        .apply([op("add_property_definition", json!({"entityType": "book", "name": "seen", "type": "datetime"}))])
        .await;
    let seen = |time: &str| json!({"type": "book", "properties": [{"type": "name", "string": "Walden"}, {"type": "seen", "datetime": time}]});
    app.owner().apply([op("create_entity", seen("2026-07-01T09:00:00Z"))]).await;
    let cell = app.owner().rows("SELECT seen FROM book WHERE name = 'Walden'").await[0][0].take();
    assert_eq!(cell, "2026-07-01T12:00:00");
    app.model.will([
        Call("search_entities", json!({"filter": {"seen.datetime.lte": "2026-07-01T11:00:00"}})),
        Call("create_entity", seen(cell.as_str().unwrap())),
        Script::say("Here."),
    ]);
    assert_eq!(proposed(&app.owner().ask("Copy Walden").await.ok()), [seen("2026-07-01T09:00:00Z")]);
    assert_eq!(app.model.tool_results()[0]["count"], 0);
}

#[tokio::test]
async fn a_note_on_the_outcome_brings_no_second_proposal() {
    let app = App::start().await;
    app.model.will([Call("create_entity", walden()), Script::say("Good.")]);
    let reply = app.owner().talk(&["Add Walden", "I propose it.", "[The user confirmed the proposal]"]).await.ok();
    assert!(reply.get("proposal").is_none());
}

#[tokio::test]
async fn the_oldest_turns_go_first_and_a_newest_that_cannot_fit_is_said() {
    let app = App::with(&[("LLM", "ollama"), ("LLM_MODE", "native"), ("LLM_CONTEXT", "8600")]).await;
    app.model.will([Script::say("Hello")]);
    let long = "word ".repeat(1600);
    app.owner().talk(&[&long, "Yes", "Kept", "Yes", "Newest"]).await.ok();
    let request = app.model.requests().remove(0);
    let roles: Json = request["messages"].as_array().unwrap().iter().map(|message| message["role"].clone()).collect();
    assert_eq!(roles, json!(["system", "user", "assistant", "user"]));
    assert_eq!(
        json!([request["truncate"], request["shift"], request["options"]["num_ctx"]]),
        json!([false, false, 8600])
    );
    assert!(app.owner().ask(&long).await.ok()["message"].as_str().unwrap().contains("too long"));
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn values_may_come_as_an_object_or_as_pairs() {
    let app = App::start().await;
    let tides = app.data.id("Small Tides").await;
    let pairs =
        json!([{"name": "name", "value": 1984}, {"type": "year", "value": "1949"}, {"price": 5, "type": "number"}]);
    app.model.will([
        Call("update_entity", json!({"_id": tides, "properties": {"price": "22", "author": ["Ann Fern", "Bo Reed"]}})),
        Call("create_entity", json!({"type": "book", "properties": pairs})),
        Script::say("Here it is."),
    ]);
    let authors = app.data.values("Small Tides", "author").await;
    let reply = app.owner().ask("Small Tides costs 22, add Ann Fern and Bo Reed to it, and 1984 of 1949").await.ok();
    app.owner().post("ai/execute", reply["proposal"].clone()).await.ok();
    assert_eq!(app.data.values("Small Tides", "price").await, ["22"]);
    assert_eq!(app.data.values("Small Tides", "author").await.len(), authors.len() + 2);
    assert_eq!(app.data.values("1984", "year").await, ["1949"]);
}

#[tokio::test]
async fn an_empty_reply_is_asked_for_once_more() {
    let app = App::with(&[("LLM", "ollama"), ("LLM_MODE", "native")]).await;
    app.model.will([Script::say(""), Call("create_entity", walden()), Script::say("Here it is.")]);
    assert_eq!(proposed(&app.owner().ask("Add Walden").await.ok()), [walden()]);

    app.model.will([Script::say("")]);
    assert!(proposed(&app.owner().ask("Add Walden").await.ok()).is_empty());
    assert_eq!(app.model.requests().len(), 2);
}

#[tokio::test]
async fn a_figure_that_follows_a_failed_statement_is_withheld() {
    let app = App::start().await;
    app.model.will([
        Call("run_query", json!({"sql": "SELECT sum(cost) FROM book"})),
        Call("get_entity_type", json!({"name": "book"})),
        Script::say("It is 5,234.50."),
    ]);
    let reply = app.owner().ask("What are the books worth?").await.ok();
    let message = reply["message"].as_str().unwrap();
    assert!(message.starts_with("I could not write a query") && !message.contains("5,234"), "{message}");
}

#[tokio::test]
async fn a_pair_keeps_its_language_and_its_name_and_a_revision_is_mended_too() {
    let app = App::start().await;
    let folder = |values: Json| json!({"type": "folder", "properties": values});
    app.model.will([
        Call("create_entity", folder(json!([{"type": "colour", "value": "red"}]))),
        Call("create_entity", folder(json!([{"type": "name", "string": "Kaust", "language": "en"}]))),
        Call(
            "revise_operation",
            json!({"tempId": "$1", "params": folder(json!([{"type": "name", "value": "Kaust", "language": "et"}]))}),
        ),
        Script::say("Here it is."),
    ]);
    let reply = app.owner().ask("Add a folder Kaust").await.ok();
    assert!(app.model.tool_results()[0]["error"].as_str().unwrap().contains("colour"));
    assert_eq!(proposed(&reply), [folder(json!([{"type": "name", "string": "Kaust", "language": "et"}]))]);
}
