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
async fn a_claim_of_a_change_never_reaches_the_person() {
    let app = App::start().await;
    let claim = || Script::say("I've added the book.");
    app.model.thinks(&["yes"]);
    app.model.will([claim()]);
    let message = app.owner().ask("Add Walden").await.ok()["message"].take();
    assert!(message.as_str().unwrap().contains("nothing has been changed"), "{message}");

    app.model.will([claim(), Call("create_entity", walden()), claim()]);
    let message = app.owner().ask("Add Walden").await.ok()["message"].take();
    assert_eq!(message, "I propose this:\n- Create book: title \"Walden\"\n\nNothing is applied until you confirm.");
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
    let app = App::with(&[("LLM", "ollama"), ("LLM_MODE", "native"), ("LLM_CONTEXT", "6000")]).await;
    app.model.will([Script::say("Hello")]);
    let long = "word ".repeat(1600);
    app.owner().talk(&[&long, "Yes", "Kept", "Yes", "Newest"]).await.ok();
    let request = app.model.requests().remove(0);
    let roles: Json = request["messages"].as_array().unwrap().iter().map(|message| message["role"].clone()).collect();
    assert_eq!(roles, json!(["system", "assistant", "user", "assistant", "user"]));
    assert_eq!(
        json!([request["truncate"], request["shift"], request["options"]["num_ctx"]]),
        json!([false, false, 6000])
    );
    assert!(app.owner().ask(&long).await.ok()["message"].as_str().unwrap().contains("too long"));
    assert_eq!(app.model.requests().len(), 1);
}
