//! What one member does tells them nothing of the others' data, and takes nothing from the others.

use std::collections::BTreeSet;

use bson::doc;
use futures_util::future::join_all;

use crate::harness::*;

/// The counter that a new entity of the type gets.
async fn next(client: &Client, entity_type: &str, counter: &str) -> String {
    let made = client.execute([create(entity_type, None, json!({}))]).await.ok();
    let entity = client.get(&format!("entity/{}", made["results"][0]["_id"].as_str().unwrap())).await.ok();
    entity["entity"][counter][0]["string"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_counter_neither_reads_nor_moves_another_member_s_numbers() {
    let app = App::start().await;
    let (owner, outsider) = (app.owner(), app.client("outsider"));
    outsider.apply([define_type("probe"), define("probe", "price", "counter")]).await;
    assert_eq!(next(&outsider, "probe", "price").await, "1");

    outsider.apply([define_type("decoy"), define("decoy", "invoice_no", "number")]).await;
    outsider.apply([2_026_000.0, 1e16].map(|number| create("decoy", None, json!({"invoice_no": number})))).await;
    assert_eq!(next(&owner, "invoice", "invoice_no").await, "INV-1004");

    // Nor does a counter of theirs that is far ahead, even once they are gone.
    outsider.apply([replace("decoy/invoice_no", "type", "counter")]).await;
    outsider.execute([create("decoy", None, json!({}))]).await.failed(409, "cannot count on");
    let largest = app.data.find("entity", doc! {"private.invoice_no.number": 1e16}).await;
    outsider.apply([delete(largest[0]["_id"]["$oid"].as_str().unwrap())]).await;
    for _ in 0..5 {
        outsider.apply(vec![create("decoy", None, json!({})); 25]).await;
    }
    assert_eq!(next(&outsider, "decoy", "invoice_no").await, "2026126");
    app.data
        .collection("property")
        .delete_many(doc! {"type": "_created", "reference": app.data.oid("Oskar Võõras").await})
        .await
        .unwrap();
    assert!(app.command().args(["check", "library", "--repair"]).output().await.unwrap().status.success());

    // One person's counters of one name share a sequence, and a deleted entity's number is not given again.
    owner.apply([define_type("credit_note"), define("credit_note", "invoice_no", "counter")]).await;
    assert_eq!(next(&owner, "credit_note", "invoice_no").await, "INV-1005");
    let newest = app.data.find("entity", doc! {"private.invoice_no.string": "INV-1005"}).await;
    owner.apply([delete(newest[0]["_id"]["$oid"].as_str().unwrap())]).await;
    assert_eq!(next(&owner, "invoice", "invoice_no").await, "INV-1006");

    let last = doc! {"$set": {"number": 1e16}};
    app.data.collection("property").update_one(doc! {"string": "INV-1006", "type": "invoice_no"}, last).await.unwrap();
    owner.execute([create("invoice", None, json!({}))]).await.failed(409, "cannot count on");
}

#[tokio::test]
async fn sql_names_no_property_that_rest_does_not_show_the_caller() {
    let app = App::start().await;
    let owner = app.owner();
    let hide = |name: &str| {
        op("set_access", json!({"_id": format!("@book/{name}"), "sharing": "private", "inheritRights": false}))
    };
    owner
        .apply([
            define("book", "secret_plan", "string"),
            define("book", "secret_sum", "number"),
            formula("book", "secret_age", "year 1 SUM"),
        ])
        .await;
    owner
        .apply([hide("secret_plan"), hide("secret_sum"), hide("secret_age"), add("Small Tides", "secret_sum", 1)])
        .await;
    for role in ["viewer", "outsider"] {
        let client = app.client(role);
        let shown = client.get("entity?limit=10000").await.ok().to_string();
        let mut said = client.get("types").await.body.to_string();
        for sql in [
            "SELECT * FROM book",
            "SELECT secret FROM book",
            "SELECT secret_su FROM book",
            "SELECT x FROM book",
            "SELECT * FROM property",
            "SELECT * FROM entity",
        ] {
            said += &client.sql(sql).await.body.to_string();
        }
        let named = |text: &str| {
            BTreeSet::from_iter(
                ["secret_plan", "secret_sum", "secret_age"].into_iter().filter(|name| text.contains(name)),
            )
        };
        assert!(named(&said).is_subset(&named(&shown)), "{role}: {:?} and {:?}", named(&said), named(&shown));
        assert_eq!((said.contains("secret_plan"), said.contains("secret_sum")), (false, role == "viewer"));
    }
}

#[tokio::test]
async fn a_semantic_entry_on_a_hidden_property_does_not_reach_the_asker() {
    let app = App::start().await;
    let owner = app.owner();
    let hide = op("set_access", json!({"_id": "$1", "sharing": "private", "inheritRights": false}));
    owner.apply([define("book", "secret_plan", "string"), hide]).await;
    let term = json!({"kind": "term", "name": "risky", "type": "book", "condition": "Secret_Plan IS NOT NULL"});
    let example =
        json!({"kind": "example", "question": "Which books are risky?", "sql": "SELECT secret_plan FROM book"});
    for entry in [term, example] {
        owner.post("admin/semantics", entry).await.ok();
    }
    for role in ["owner", "outsider"] {
        app.model.will([Script::say("None.")]);
        app.client(role).ask("Which books are risky?").await.ok();
        let prompt = app.model.requests()[0].to_string().to_lowercase();
        assert_eq!(prompt.contains("secret_plan"), role == "owner");
    }
}

/// One call of a function, inside which SQLite cannot be interrupted.
const ENDLESS: &str = "SELECT instr(printf('%.*c',8000000,'a'),printf('%.*c',4000000,'a')||'b')";

#[tokio::test]
async fn endless_statements_are_stopped_and_keep_nobody_else_waiting() {
    let app = App::with(&[("SQL_TIMEOUT", "4")]).await;
    let (outsider, other) = (app.client("outsider"), app.other_database().await);
    let heavy = join_all((0..4).map(|_| outsider.sql(ENDLESS)));
    let light = async {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        assert_eq!(app.owner().rows("SELECT 1").await, json!([[1]]));
        other.post("/api/other/ai/query", json!({"sql": "SELECT 1"})).await.ok();
    };
    let mut heavy = std::pin::pin!(heavy);
    tokio::select! {
        _ = &mut heavy => panic!("the others have waited for the outsider"),
        () = light => {}
    }
    let refusals: Vec<u16> = heavy.await.iter().map(|reply| reply.status).collect();
    assert!(refusals.contains(&400) && refusals.iter().all(|status| [400, 503].contains(status)), "{refusals:?}");
    assert_eq!(outsider.rows("SELECT 1").await, json!([[1]]));
}

#[tokio::test]
async fn each_statement_has_the_whole_memory_limit() {
    let app = App::with(&[("SQL_TIMEOUT", "100")]).await;
    let holding = |megabytes: u32| {
        format!(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {megabytes}), \
             big AS MATERIALIZED (SELECT zeroblob(1000000) || i AS b FROM n) SELECT count(b) FROM big"
        )
    };
    let (owner, viewer, within) = (app.owner(), app.client("viewer"), holding(300));
    assert_eq!(tokio::join!(owner.rows(&within), viewer.rows(&within)), (json!([[300]]), json!([[300]])));
    owner.sql(&holding(600)).await.refused(400, "512 MiB");
}

#[tokio::test]
async fn a_join_reads_every_table_at_one_moment() {
    let app = App::start().await;
    let owner = app.owner();
    let difference = "SELECT (SELECT count(*) FROM book) - (SELECT count(*) FROM folder)";
    let (before, is_writing) = (owner.rows(difference).await, std::cell::Cell::new(true));
    let write = async {
        for _ in 0..30 {
            owner.apply([book("Twin"), create("folder", None, json!({"name": "Twin"}))]).await;
        }
        is_writing.set(false);
    };
    let read = async || {
        while is_writing.get() {
            assert_eq!(owner.rows(difference).await, before);
        }
    };
    tokio::join!(write, read(), read());
}
