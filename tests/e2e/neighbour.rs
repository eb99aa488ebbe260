//! Sharing a database, and its clients, with an Entu that is newer than the fixtures.

use bson::oid::ObjectId;
use bson::{Document, doc};
use reqwest::Method;

use crate::harness::*;

async fn queue(data: &Data, id: ObjectId) {
    data.collection("entity").update_one(doc! {"_id": id}, doc! {"$currentDate": {"queued": true}}).await.unwrap();
}

async fn stored(data: &Data, id: ObjectId) -> Option<Document> {
    data.collection("entity").find_one(doc! {"_id": id}).await.unwrap()
}

#[tokio::test]
async fn a_mirror_is_read_and_never_written_and_a_document_with_no_rows_stays() {
    let app = App::start().await;
    let (owner, data) = (app.owner(), &app.data);
    let [mirror, rowless, by] = [ObjectId::new(), ObjectId::new(), person("owner").parse().unwrap()];
    let private = doc! {
        "name": [{"_id": ObjectId::new(), "string": "Borrowed"}], "_type": [{"reference": data.oid("book").await, "string": "book"}],
        "_parent": [{"reference": data.oid("Finance").await}], "_owner": [{"reference": by}],
    };
    let documents = [
        doc! {"_id": mirror, "_origin_db": "elsewhere", "private": private, "access": [by]},
        doc! {"_id": rowless, "private": {"name": [{"string": "Stray"}], "_owner": [{"reference": by}]}, "access": [by]},
    ];
    data.collection("entity").insert_many(&documents).await.unwrap();
    assert_eq!(owner.rows("SELECT name FROM book WHERE name = 'Borrowed'").await, json!([["Borrowed"]]));
    for change in [
        add("Borrowed", "author", "Ann"),
        delete("Borrowed"),
        grant("Borrowed", "viewer", "viewer"),
        create("book", Some("Borrowed"), json!({"name": "Part"})),
    ] {
        owner.execute([change]).await.failed(403, "read-only copy");
    }
    owner.apply([create("lending", None, json!({"book": "@Borrowed", "borrower": "@Viivi Vaataja"}))]).await;
    owner.execute([add("Stray", "author", "Ann")]).await.failed(403, "no rows");
    owner.plan([op("change_property", json!({"type": "book", "property": "name", "list": false}))]).await;
    assert_eq!(stored(data, mirror).await.as_ref(), Some(&documents[0]));

    // Only Entu can work out who sees it now.
    owner.apply([grant("Finance", "viewer", "viewer")]).await;
    queue(data, rowless).await;
    eventually("the worker has passed", async || stored(data, rowless).await.as_ref() == Some(&documents[1])).await;
    let (is_ok, said) = app.run(&["check", "library", "--repair"]).await;
    assert!(
        is_ok && said.contains(&format!("{mirror} is a mirror")) && said.contains(&format!("{rowless} has no rows")),
        "{said}"
    );
    let mut marked = stored(data, mirror).await.unwrap();
    assert!(marked.remove("queued").is_some());
    assert_eq!([marked, stored(data, rowless).await.unwrap()], documents);
    assert_eq!(data.count("property", doc! {"entity": {"$in": [mirror, rowless]}}).await, 0);
}

#[tokio::test]
async fn the_newer_operators_give_what_entu_s_do() {
    let app = App::start().await;
    let [strings, numbers] = ["string", "number"].map(|kind| {
        move |values: Json| values.as_array().unwrap().iter().map(|own| json!({kind: own})).collect::<Json>()
    });
    let truth = |truth: bool| json!([{"boolean": truth}]);
    let cases = [
        ("12.7 FLOOR", numbers(json!([12]))),
        ("-12.7 CEIL", numbers(json!([-12]))),
        ("'1' FLOOR", Json::Null),
        ("'Straße' UPPER", strings(json!(["STRASSE"]))),
        ("tag LOWER", strings(json!(["öö", "b", "öö"]))),
        ("tag UNIQUE", strings(json!(["ÖÖ", "b"]))),
        ("tag SORT", strings(json!(["b", "ÖÖ", "ÖÖ"]))),
        ("' -1.50 ' NUMBER", numbers(json!([-1.5]))),
        ("'1e3' NUMBER", Json::Null),
        ("'2026-03-04T23:30-02:00' DATE", json!([{"date": "2026-03-05T00:00:00.000Z"}])),
        ("'2026-03-04T10:00' DATETIME", json!([{"datetime": "2026-03-04T10:00:00.000Z"}])),
        ("1500 DATETIME", json!([{"datetime": "1970-01-01T00:00:01.500Z"}])),
        ("'4.3.2026' DATE", Json::Null),
        ("true false AND", truth(false)),
        ("true false OR", truth(true)),
        ("true 1 OR", Json::Null),
        ("tag EXISTS NOT", truth(false)),
        ("tag '^(.)(.)$' '$2-$1' REGEX", strings(json!(["Ö-Ö", "b", "Ö-Ö"]))),
        ("'a' tag 'x' REGEX", Json::Null),
    ];
    let formulas = cases.iter().enumerate().map(|(place, (source, _))| formula("sample", &format!("f{place}"), source));
    let owner = app.owner();
    owner
        .apply(
            [define_type("sample"), and(define("sample", "tag", "string"), "list", true)]
                .into_iter()
                .chain(formulas)
                .collect::<Vec<_>>(),
        )
        .await;
    let tags = ["ÖÖ", "b", "ÖÖ"].map(|tag| json!({"type": "tag", "string": tag}));
    owner.apply([op("create_entity", json!({"type": "sample", "properties": tags}))]).await;
    let sample = owner.get("entity?_type.string=sample").await.ok()["entities"][0].take();
    for (place, (source, expected)) in cases.iter().enumerate() {
        assert_eq!(&sample[format!("f{place}")], expected, "{source}");
    }
    assert_eq!(owner.rows("SELECT f9, f10 FROM sample").await, json!([["2026-03-05", "2026-03-04T10:00:00"]]));
}

#[tokio::test]
async fn what_is_not_understood_stays_and_is_left_in_entu_s_queue() {
    let app = App::with(&[("LEAVE_ENTU_QUEUE", "true")]).await;
    let (owner, data) = (app.owner(), &app.data);
    let unknown = [
        ("newer", "price SQRT"),
        ("unparsed", "price ^ 2"),
        ("lookahead", "name 'a(?=l)' '' REGEX"),
        ("circular", "circular 1 SUM"),
    ];
    owner.apply(unknown.map(|(name, _)| formula("book", name, "0 ABS"))).await;
    owner.apply([formula("book", "follower", "newer 1 SUM")]).await;
    let (id, mut entus) = (data.oid("Small Tides").await, doc! {"private._rank": [{"number": 7}]});
    for (name, source) in unknown {
        let definition = data.oid(&format!("book/{name}")).await;
        data.collection("entity")
            .update_one(doc! {"_id": definition}, doc! {"$set": {"private.formula.0.string": source}})
            .await
            .unwrap();
        data.collection("property")
            .update_one(doc! {"entity": definition, "type": "formula"}, doc! {"$set": {"string": source}})
            .await
            .unwrap();
        entus.insert(format!("private.{name}"), vec![doc! {"number": 7}]);
    }
    data.collection("entity").update_one(doc! {"_id": id}, doc! {"$set": entus}).await.unwrap();

    owner.apply([replace("Small Tides", "price", 49)]).await;
    let (_, said) = app.run(&["check", "library", "--repair"]).await;
    assert!(
        said.contains(&format!("{id} has newer, unparsed, lookahead, circular, _rank, which Abiline cannot compute")),
        "{said}"
    );
    for name in ["newer", "unparsed", "lookahead", "circular", "_rank"] {
        assert_eq!(data.values("Small Tides", name).await, ["7"], "{name}");
    }
    assert_eq!(data.values("Small Tides", "follower").await, ["8"]);
    // The worker does this job, and takes nothing else.
    let job = doc! {"_id": id.to_hex(), "target": id, "urgent": false, "generation": 0};
    data.collection("abiline_jobs").insert_one(job).await.unwrap();
    let _restarted = app.another_server().await;
    eventually("the job is done", async || data.count("abiline_jobs", doc! {}).await == 0).await;
    assert!(stored(data, id).await.unwrap().contains_key("queued"));
}

#[tokio::test]
async fn entu_s_web_app_reaches_both_endpoints_and_each_accepts_the_other_s_tokens() {
    let app = App::with(&[("CORS_ORIGINS", "https://entu.example.org"), ("TRUSTED_PROXIES", "127.0.0.1")]).await;
    app.model.will([Script::say("Hello")]);
    let token = |usage: &str| {
        sign(
            json!({"accounts": {"library": person("owner")}, "use": usage, "aud": "203.0.113.7", "exp": 9_999_999_999_u64}),
        )
    };
    let post = async |usage: &str, path: &str, body: Json| {
        Reply::of(app.owner().holding(&token(usage)).posting(path, body).await.header("x-forwarded-for", "203.0.113.7"))
            .await
    };
    post("access", "/library/ai/chat", json!({"messages": [{"role": "user", "content": "Hi"}]})).await.ok();
    post("access", "/library/ai/execute", json!({"operations": [book("Walden")]})).await.ok();
    post("invite", "/library/ai/execute", json!({"operations": [book("Walden")]})).await.refused(403, "not valid");
    assert_eq!(app.data.named("Walden").await, 1);

    for (path, headers) in
        [("/library/ai/chat", "authorization,content-type"), ("/mcp/shop", "mcp-session-id,mcp-method,mcp-name")]
    {
        let asking = app.owner().request(Method::OPTIONS, path).header("origin", "https://entu.example.org");
        let asking =
            asking.header("access-control-request-method", "POST").header("access-control-request-headers", headers);
        let allowed = asking.send().await.unwrap().headers().clone();
        assert_eq!(
            [&allowed["access-control-allow-origin"], &allowed["access-control-allow-headers"]],
            ["https://entu.example.org", headers]
        );
    }
    let (_, own) = app.run(&["token", "library", "Olivia Omanik"]).await;
    let claims =
        base64::Engine::decode(&base64::prelude::BASE64_URL_SAFE_NO_PAD, own.split('.').nth(1).unwrap()).unwrap();
    assert_eq!(serde_json::from_slice::<Json>(&claims).unwrap()["use"], "access");
}
