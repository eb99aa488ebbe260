//! What particular model services demand or do, each imitated by a script.

use crate::harness::Script::{Imitate, Raw};
use crate::harness::*;

const CHANGE: &str = "UPDATE book SET price = 22 WHERE name = 'Small Tides'";

fn stream(deltas: &[Json]) -> Script {
    let events = deltas.iter().map(|delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]})));
    Raw(200, format!("{}data: [DONE]\n\n", events.collect::<String>()))
}

fn refusal(param: Option<&str>, message: &str) -> Script {
    Raw(400, json!({"error": {"message": message, "param": param}}).to_string())
}

async fn reply_to(app: &App, text: &str) -> String {
    let reply = app.owner().ask(text).await.ok();
    reply["message"].as_str().unwrap().split("\n\n").next().unwrap().to_owned()
}

#[tokio::test]
async fn a_reasoning_model_s_refusals_are_learnt_once_and_it_gets_room_to_reason() {
    let app = App::start().await;
    app.model.will([Imitate(|request| match request {
        _ if request["max_tokens"].is_number() => refusal(Some("max_tokens"), "Not supported with this model"),
        _ if request["temperature"].is_number() => refusal(None, "'temperature' does not support 0"),
        _ if request["max_completion_tokens"].as_u64() < Some(5_000) => {
            Raw(200, json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}).to_string())
        }
        _ => Script::say("Hello"),
    })]);
    for requests in [4, 5] {
        assert_eq!((reply_to(&app, "Hi").await.as_str(), app.model.requests().len()), ("Hello", requests));
    }
}

#[tokio::test]
async fn signatures_and_reasoning_go_back_with_their_calls() {
    let app = App::start().await;
    let signature = json!({"google": {"thought_signature": "c2ln"}});
    let function = json!({"name": "get_entity_type", "arguments": "{\"name\": \"book\"}"});
    let call = json!({"tool_calls": [{"id": "a", "function": function, "extra_content": signature}]});
    app.model.will([
        stream(&[json!({"reasoning_content": "Let "}), json!({"reasoning_content": "me see"}), call]),
        Script::say("Here"),
    ]);
    assert_eq!(reply_to(&app, "Hi").await, "Here");
    let sent = &app.model.requests()[1]["messages"][2];
    assert_eq!(
        (&sent["reasoning_content"], &sent["tool_calls"][0]["extra_content"]),
        (&json!("Let me see"), &signature)
    );
}

#[tokio::test]
async fn parallel_calls_stay_apart_whatever_their_index() {
    let app = App::start().await;
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: &str| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (tool, start, book, folder) = ("get_entity_type", "{\"name\": ", "\"book\"}", "\"folder\"}");
    let (same, other) = (Some(0), Some(1));
    for pieces in [
        [
            piece(same, "a", tool, start),
            piece(same, "", "", book),
            piece(same, "b", tool, start),
            piece(same, "", "", folder),
        ],
        [
            piece(same, "a", tool, start),
            piece(same, "b", tool, start),
            piece(same, "a", "", book),
            piece(same, "b", "", folder),
        ],
        [
            piece(same, "a", tool, start),
            piece(other, "b", tool, start),
            piece(same, "", "", book),
            piece(other, "", tool, folder),
        ],
        [
            piece(None, "", tool, start),
            piece(None, "", "", book),
            piece(None, "", tool, start),
            piece(None, "", "", folder),
        ],
    ] {
        app.model.will([stream(&pieces), Script::say("Here")]);
        reply_to(&app, "Hi").await;
        let names: Json = app.model.tool_results().iter().map(|result| result["name"].clone()).collect();
        assert_eq!(names, json!(["book", "folder"]), "{pieces:?}");
    }
}

#[tokio::test]
async fn content_may_be_a_list_of_parts() {
    let app = App::start().await;
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "No book "}]);
    app.model.will([stream(&[json!({"content": parts}), json!({"content": "is overdue."})])]);
    assert_eq!(reply_to(&app, "Hi").await, "No book is overdue.");
}

#[tokio::test]
async fn roles_alternate_from_the_user_on() {
    let app = App::start().await;
    app.model.will([Script::say("Hello")]);
    let said = [
        ("assistant", "Welcome"),
        ("user", "a"),
        ("assistant", "b"),
        ("assistant", "c"),
        ("user", "[d]"),
        ("user", "e"),
    ];
    let messages = said.map(|(role, content)| json!({"role": role, "content": content}));
    app.owner().post("ai/chat", json!({"messages": messages})).await.ok();
    let expected = [("user", "a"), ("assistant", "b\n\nc"), ("user", "[d]\n\ne")];
    let sent = app.model.requests().remove(0);
    assert_eq!(
        sent["messages"].as_array().unwrap()[1..],
        expected.map(|(role, content)| json!({"role": role, "content": content}))
    );
}

#[tokio::test]
async fn a_passing_failure_is_retried_with_the_key_and_the_operator_s_fields() {
    let app =
        App::with(&[("LLM_KEY", "sesame"), ("LLM_EXTRA", r#"{"temperature": null, "stream_options": {"a": 1}}"#)])
            .await;
    let failures = [429, 500, 503, 529].map(|status| Raw(status, String::new()));
    app.model.will([&failures[..], &[Script::say("Hello")]].concat());
    assert_eq!(reply_to(&app, "Hi").await, "Hello");
    let sent = app.model.requests().remove(4);
    assert_eq!((&sent["authorization"], sent.get("temperature")), (&json!("Bearer sesame"), None));
    assert_eq!(sent["stream_options"], json!({"include_usage": true, "a": 1}));
}

#[tokio::test]
async fn guided_mode_wraps_its_schemas_for_a_service_that_wants_a_strict_object() {
    let app = App::of("custom-operation", &[("LLM_MODE", "guided")]).await;
    fn is_strict(schema: &Json) -> bool {
        let fields = schema["properties"].as_object().cloned().unwrap_or_default();
        let is_closed =
            schema["additionalProperties"] == false && schema["required"] == json!(Vec::from_iter(fields.keys()));
        let is_typed =
            schema["type"].is_string() || schema["anyOf"].as_array().is_some_and(|all| all.iter().all(is_strict));
        is_typed
            && schema["maxLength"].is_null()
            && (schema["type"] != "object" || is_closed)
            && fields.values().all(is_strict)
    }
    app.model.will([Imitate(|request| {
        let format = &request["response_format"]["json_schema"];
        if format["strict"] != true || format["schema"]["type"] != "object" || !is_strict(&format["schema"]) {
            return refusal(Some("response_format"), "Invalid schema");
        }
        let asks_kind = format["schema"]["properties"]["answer"]["enum"].is_array();
        Script::Say(json!({"answer": if asks_kind { "UPDATE" } else { CHANGE }}).to_string())
    })]);
    let reply = reply_to(&app, "Small Tides costs 22 now").await;
    assert_eq!((reply.starts_with("I propose"), app.model.requests().len()), (true, 3), "{reply}");
}

#[tokio::test]
async fn a_thinking_model_in_ollama_is_left_to_think_where_it_must() {
    fn answer(request: &Json) -> Script {
        let content = json!(if request["format"]["enum"].is_array() { "UPDATE" } else { CHANGE });
        Raw(200, json!({"message": {"thinking": "Hm.\nSo.", "content": content.to_string()}, "done": true}).to_string())
    }
    let drops_format: fn(&Json) -> Script =
        |request| if request["think"] == false { Script::say("Sure! Use SELECT.") } else { answer(request) };
    let thinks_anyway: fn(&Json) -> Script = |request| match &request["options"] {
        options if options["num_predict"].as_u64() > Some(1_000) && options["stop"].is_null() => answer(request),
        _ => Raw(200, json!({"message": {"thinking": "Hm."}, "done": true, "done_reason": "stop"}).to_string()),
    };
    for service in [drops_format, thinks_anyway] {
        let app = App::with(&[("LLM", "ollama"), ("MODEL", "thinking"), ("LLM_KEY", "sesame")]).await;
        app.model.will([Imitate(service)]);
        let reply = reply_to(&app, "Small Tides costs 22 now").await;
        assert_eq!((reply.starts_with("I propose"), app.model.requests().len()), (true, 3), "{reply}");
        eventually("the listing has the key", async || {
            app.model.listing_key().is_some_and(|key| key == "Bearer sesame")
        })
        .await;
    }
}

#[tokio::test]
async fn an_empty_reply_does_not_turn_thinking_on() {
    let app = App::with(&[("LLM", "ollama"), ("MODEL", "thinking")]).await;
    app.model.will([Script::say("")]);
    app.owner().ask("Small Tides costs 22 now").await;
    app.model.will([Script::Write("SELECT COUNT(*) FROM book")]);
    assert_eq!(reply_to(&app, "How many books?").await, "Count: 10");
    assert!(
        app.model
            .requests()
            .iter()
            .all(|request| request["think"] == false && request["options"]["num_predict"].as_u64() < Some(1_000))
    );
}

#[tokio::test]
async fn with_no_probabilities_an_answer_is_sure_once_two_statements_agree() {
    let app = App::with(&[("LLM_MODE", "guided")]).await;
    app.model.will([Imitate(|request| match &request["logprobs"] {
        Json::Null => Script::say("SELECT COUNT(*) FROM book"),
        _ => refusal(Some("logprobs"), "Not supported with this model"),
    })]);
    let answer =
        app.owner().post("ai/query", json!({"messages": [{"role": "user", "content": "How many books?"}]})).await.ok();
    assert_eq!(
        (&answer["rows"], &answer["confidence"], app.model.requests().len()),
        (&json!([[10]]), &json!("high"), 3)
    );
}

#[tokio::test]
async fn a_wrong_url_is_told_from_a_missing_model() {
    let app = App::start().await;
    for (body, told) in
        [("404 page not found", "/v1"), (r#"{"error": {"code": "model_not_found"}}"#, "configured model")]
    {
        app.model.will([Raw(404, body.into())]);
        app.owner().ask("Hi").await.refused(502, told);
    }
}

#[tokio::test]
async fn mistral_gets_no_zero_temperature_and_no_user_message_after_a_tool_s() {
    let app = App::start().await;
    app.model.will([Imitate(|request| {
        let messages = request["messages"].as_array().unwrap();
        match messages.last().unwrap() {
            _ if request["temperature"] == 0 => refusal(None, "top_p must be 1 when using greedy sampling."),
            _ if messages.len() == 2 => Script::Call("get_entity_type", json!({"name": "book"})),
            last if last["role"] == "user" => refusal(None, "Unexpected role 'user' after role 'tool'"),
            last if last["content"].as_str().unwrap().ends_with('}') => Script::say(""),
            _ => Script::say("Here"),
        }
    })]);
    assert_eq!(reply_to(&app, "Hi").await, "Here");
}

#[tokio::test]
async fn gemini_s_reasoning_is_counted_and_its_errors_are_understood() {
    let app = App::start().await;
    let usage = json!({"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 600});
    app.model.will([Raw(200, json!({"choices": [{"message": {"content": "Hello"}}], "usage": usage}).to_string())]);
    assert_eq!(app.owner().ask("Hi").await.ok()["usage"]["total"], 600);

    app.model.will([refusal(None, "Please pass a valid API key")]);
    app.owner().ask("Hi").await.refused(502, "refused the key");
    app.model.will([refusal(None, "The input token count (9) exceeds the maximum number of tokens allowed")]);
    assert!(reply_to(&app, "Hi").await.contains("too long"));
}

#[tokio::test]
async fn qwen_s_calls_may_lack_a_closing_tag_and_have_python_s_booleans() {
    let app = App::start().await;
    let call = |name: &str| {
        let parameters = [("entityType", "book"), ("name", name), ("type", "string"), ("list", "True")];
        let parameters = parameters.map(|(key, value)| format!("<parameter={key}>\n{value}\n</parameter>\n")).concat();
        format!("<tool_call>\n<function=add_property_definition>\n{parameters}</tool_call>\n")
    };
    app.model.will([Script::Say(call("tags") + &call("topics")), Script::say("Here")]);
    let reply = app.owner().ask("Give books tags and topics").await.ok();
    let operations = reply["proposal"]["operations"].as_array().unwrap();
    let defined: Json = operations.iter().map(|op| json!([op["params"]["name"], op["params"]["list"]])).collect();
    assert_eq!(defined, json!([["tags", true], ["topics", true]]));
}

#[tokio::test]
async fn the_tools_have_no_bound_that_llama_cpp_s_grammar_refuses() {
    let app = App::start().await;
    app.model.will([Script::say("Hello")]);
    reply_to(&app, "Hi").await;
    let tools = app.model.requests()[0]["tools"].to_string();
    assert!(tools.contains("\"maxLength\":100,") && !tools.contains(":1000") && !tools.contains(":5000"), "{tools}");
}

#[tokio::test]
async fn a_service_that_closes_a_used_connection_fails_no_request() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let app = App::start().await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, model) = (format!("http://{}/v1", listener.local_addr().unwrap()), app.model.url.replace("http://", ""));
    // It passes on a connection's first request, and hangs up on the second.
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut from_client, mut to_client) = client.into_split();
            let (mut from_model, mut to_model) = tokio::net::TcpStream::connect(&model).await.unwrap().into_split();
            tokio::spawn(async move { tokio::io::copy(&mut from_model, &mut to_client).await });
            tokio::spawn(async move {
                let (mut chunk, mut requests) = (vec![0; 1 << 16], 0);
                while let Ok(length @ 1..) = from_client.read(&mut chunk).await {
                    requests += usize::from(chunk[..length].starts_with(b"POST "));
                    if requests > 1 || to_model.write_all(&chunk[..length]).await.is_err() {
                        break;
                    }
                }
            });
        }
    });
    let server = Server::start(app.command().env("ABILINE_LLM_URL", url).arg("serve")).await;
    app.model.will([Script::say("Hello.")]);
    for _ in 0..3 {
        app.owner().at(&server.url).ask("Hello").await.ok();
    }
}
