//! Roles on a type.

use std::collections::{BTreeMap, BTreeSet};

use bson::doc;

use crate::harness::*;

fn customer(name: &str) -> Json {
    create("customer", None, json!({"name": name}))
}

async fn with_customers() -> App {
    let app = App::start().await;
    app.owner().apply([define_type("customer"), define("customer", "name", "string"), customer("Acme")]).await;
    app
}

/// Each entity's readers as Entu works them out: from the live rows alone, with no knowledge of roles.
async fn readers_by_entu(data: &Data) -> BTreeMap<String, BTreeSet<String>> {
    let mut rows: BTreeMap<String, Vec<Json>> = BTreeMap::new();
    for row in data.find("property", doc! {"deleted": {"$exists": false}}).await {
        rows.entry(row["entity"]["$oid"].as_str().unwrap().to_owned()).or_default().push(row);
    }
    rows.retain(|_, rows| rows.iter().all(|row| row["type"] != "_deleted"));
    fn readers(id: &str, all: &BTreeMap<String, Vec<Json>>) -> BTreeSet<String> {
        let Some(rows) = all.get(id) else { return BTreeSet::new() };
        let targets = |types: &[&str]| -> BTreeSet<String> {
            let rows = rows.iter().filter(|row| types.contains(&row["type"].as_str().unwrap()));
            rows.map(|row| row["reference"]["$oid"].as_str().unwrap().to_owned()).collect()
        };
        let mut found = targets(&["_owner", "_editor", "_expander", "_viewer"]);
        if rows.iter().find(|row| row["type"] == "_inheritrights").is_some_and(|row| row["boolean"] == true) {
            found.extend(targets(&["_parent"]).iter().flat_map(|parent| readers(parent, all)));
        }
        &found - &targets(&["_noaccess"])
    }
    rows.keys().map(|id| (id.clone(), readers(id, &rows))).collect()
}

async fn stored_readers(data: &Data) -> BTreeMap<String, BTreeSet<String>> {
    data.drained().await;
    let people = |entity: &Json| -> BTreeSet<String> {
        entity["access"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|id| Some(id["$oid"].as_str()?.to_owned()))
            .collect()
    };
    data.documents().await.iter().map(|(id, entity)| (id.clone(), people(entity))).collect()
}

#[tokio::test]
async fn a_role_covers_the_definitions_and_all_entities_of_today_and_of_later() {
    let app = with_customers().await;
    let [owner, editor, viewer, outsider] = ROLES.map(|who| app.client(who));
    let planned = owner.plan([role("customer", "editor", "editor"), role("customer", "viewer", "viewer")]).await;
    assert!(planned[0]["description"].as_str().unwrap().contains("that you own (1)"), "{}", planned[0]);
    assert_eq!(editor.count("_type.string=customer").await, 0);
    owner.apply(planned).await;

    editor.apply([replace("Acme", "name", "Acme Ltd"), customer("Birch")]).await;
    owner.apply([define("customer", "city", "string")]).await;
    for client in [&owner, &editor, &viewer] {
        let rows = client.rows("SELECT name, city, _parent FROM customer ORDER BY 1").await;
        assert_eq!(rows, json!([["Acme Ltd", null, null], ["Birch", null, null]]));
    }
    assert_eq!(outsider.count("_type.string=customer").await, 0);
    viewer.execute([customer("Cedar")]).await.failed(403, "editor role");
    viewer.execute([replace("Birch", "name", "Beech")]).await.failed(403, "editor");
    editor.execute([delete("Acme Ltd")]).await.failed(403, "owner");
    editor.execute([define("customer", "rank", "number")]).await.failed(403, "right");
    editor.execute([role("customer", "outsider", "viewer")]).await.failed(403, "owner");
    for change in [delete("Roles on customer"), grant("Roles on customer", "outsider", "viewer")] {
        owner.execute([change]).await.failed(403, "set_type_access");
    }
    // A type that nobody has managed takes anybody's entities, as before.
    outsider.apply([create("folder", None, json!({"name": "Mine"}))]).await;
    assert_eq!(owner.count("name.string=Mine").await, 0);

    owner.apply([role("customer", "viewer", "none"), role("customer", "outsider", "owner")]).await;
    assert_eq!(viewer.count("_type.string=customer").await, 0);
    viewer.sql("SELECT name FROM customer").await.refused(400, "customer");
    outsider.apply([delete("Birch"), define("customer", "rank", "number"), role("customer", "viewer", "viewer")]).await;
    assert_eq!(stored_readers(&app.data).await, readers_by_entu(&app.data).await);
}

#[tokio::test]
async fn a_role_shares_only_what_its_giver_owns_and_opens_no_other_way_in() {
    let app = App::start().await;
    let [owner, editor, _, outsider] = ROLES.map(|who| app.client(who));
    editor.apply([create("book", None, json!({"name": "Private notes"}))]).await;
    let planned = owner.plan([role("book", "outsider", "editor")]).await;
    assert!(!json!(planned).to_string().contains("Private notes"));
    owner.apply(planned).await;
    for client in [&owner, &outsider] {
        assert_eq!(client.count("name.string=Private notes").await, 0);
    }
    // Nor does it come under the roles by passing to their giver, until that person gives another.
    owner.apply([grant("Olivia Omanik", "editor", "viewer")]).await;
    editor.apply([grant("Private notes", "owner", "owner")]).await;
    assert_eq!(outsider.count("name.string=Private notes").await, 0);
    let again = owner.apply([role("book", "viewer", "viewer")]).await;
    assert_eq!(outsider.count("name.string=Private notes").await, 1);
    owner.undo(&again).await.ok();
    assert_eq!(outsider.count("name.string=Private notes").await, 0);

    // This one does not inherit from its folder, and must not begin to.
    let diary = "name.string=A Keeper’s Diary";
    assert_eq!([outsider.count(diary).await, editor.count(diary).await], [1, 0]);
    outsider.apply([add("A Keeper’s Diary", "author", "Oskar")]).await;
    assert_eq!(outsider.rows("SELECT count(*) FROM book WHERE _parent IS NULL").await, json!([[0]]));

    // A role on a parent's type does not reach a child that does not inherit, nor one that is made later.
    owner.apply([define_type("customer"), define("customer", "name", "string"), customer("Acme")]).await;
    owner.apply([role("customer", "editor", "editor"), role("invoice_row", "outsider", "viewer")]).await;
    owner.apply([create("invoice_row", Some("Acme"), json!({"name": "Hidden fee"}))]).await;
    assert_eq!([outsider.count("name.string=Hidden fee").await, editor.count("name.string=Hidden fee").await], [1, 0]);

    // Moving an entity takes it neither out of the roles nor into its new parent's rights.
    owner.apply([op("move_entity", json!({"_id": "@Acme", "parent": "@Lending desk"}))]).await;
    assert_eq!([editor.count("name.string=Acme").await, app.client("viewer").count("name.string=Acme").await], [1, 0]);
    assert_eq!(stored_readers(&app.data).await, readers_by_entu(&app.data).await);
}

#[tokio::test]
async fn more_entities_than_a_transaction_holds_are_covered_hidden_and_undone() {
    let app = App::start().await;
    let (owner, outsider) = (app.owner(), app.client("outsider"));
    app.data.shelve(700, "Rare books").await;
    let before = app.data.live_values().await;
    let with_right = format!("_type.string=book&_viewer.reference={}", person("outsider"));
    let given = owner.apply([role("book", "outsider", "viewer")]).await;
    app.data.drained().await;
    assert_eq!(outsider.count(&with_right).await, 710);

    let taken = owner.apply([role("book", "outsider", "none")]).await;
    assert_eq!(outsider.count(&with_right).await, 1);
    owner.undo(&given).await.refused(409, "changed since");
    owner.undo(&taken).await.ok();
    app.data.drained().await;
    assert_eq!(outsider.count(&with_right).await, 710);

    owner.undo(&given).await.ok();
    assert_eq!(outsider.count(&with_right).await, 1);
    app.data.drained().await;
    let (mut after, holder_type) = (app.data.live_values().await, app.data.id("abiline_roles").await);
    after.retain(|(entity, _), _| !entity.contains(&holder_type));
    assert!(before == after, "{:?}", after.iter().find(|(key, values)| before.get(key) != Some(values)));
    app.client("editor").apply([book("Unmanaged again")]).await;
}

#[tokio::test]
async fn what_entu_creates_is_covered_and_a_rebuild_from_the_rows_keeps_every_role() {
    let app = with_customers().await;
    app.owner().apply([role("customer", "editor", "editor"), role("customer", "viewer", "viewer")]).await;
    app.client("editor").apply([customer("Birch")]).await;
    // Entu gives a new entity its type's default parent, and has it inherit if that does.
    let customer_type = app.data.entity("Birch").await["private"]["_type"][0]["reference"]["$oid"].take();
    let customer_type = customer_type.as_str().unwrap();
    let default = app.data.entity(customer_type).await["private"]["default_parent"][0]["reference"]["$oid"].take();
    assert_eq!(app.data.values(default.as_str().unwrap(), "_inheritrights").await, ["true"]);
    let id = bson::oid::ObjectId::new();
    let rows = [
        doc! {"entity": id, "type": "_type", "reference": app.data.oid(customer_type).await},
        doc! {"entity": id, "type": "_parent", "reference": app.data.oid(default.as_str().unwrap()).await},
        doc! {"entity": id, "type": "_inheritrights", "boolean": true},
        doc! {"entity": id, "type": "_owner", "reference": app.data.oid("Oskar Võõras").await},
        doc! {"entity": id, "type": "name", "string": "Cedar"},
    ];
    app.data.collection("property").insert_many(rows).await.unwrap();
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    assert_eq!(app.client("viewer").names("_type.string=customer").await, ["Acme", "Birch", "Cedar"]);

    let before = stored_readers(&app.data).await;
    app.data.collection("entity").delete_many(doc! {}).await.unwrap();
    // The entity is rebuilt before its type and the role holder are.
    let birch = app.data.collection("property").find_one(doc! {"string": "Birch"}).await.unwrap().unwrap();
    let stub = doc! {"_id": birch.get_object_id("entity").unwrap(), "queued": bson::DateTime::now()};
    app.data.collection("entity").insert_one(stub).await.unwrap();
    app.data.drained().await;
    let (is_mended, said) = app.run(&["check", "library", "--repair"]).await;
    assert!(is_mended, "{said}");
    assert_eq!(stored_readers(&app.data).await, before);
}

#[tokio::test]
async fn after_any_changes_entu_finds_the_same_readers_and_undoing_them_restores_the_first() {
    let (app, mut random) = (App::start().await, fastrand::Rng::with_seed(19));
    let (owner, first) = (app.owner(), stored_readers(&app.data).await);
    let books = ["Small Tides", "A Keeper’s Diary", "Village Psalter", "Atlas of Lost Islands"];
    let mut executions = Vec::new();
    for step in 0..60 {
        let (title, who) = (books[random.usize(..4)], ROLES[random.usize(1..4)]);
        let (right, folder) =
            (["viewer", "editor", "owner", "none"][random.usize(..4)], ["Finance", "Science"][random.usize(..2)]);
        let operation = match random.u8(..7) {
            0 => op("set_access", json!({"_id": format!("@{title}"), "inheritRights": random.bool()})),
            1 => op("move_entity", json!({"_id": format!("@{title}"), "parent": format!("@{folder}")})),
            2 => grant(title, who, if random.bool() { right } else { "noaccess" }),
            3 => create("book", random.bool().then_some(folder), json!({"name": format!("New {step}")})),
            _ => role(["book", "book", "folder"][random.usize(..3)], who, right),
        };
        executions.extend(owner.execute([operation.clone()]).await.body["executionId"].as_str().map(str::to_owned));
        assert_eq!(stored_readers(&app.data).await, readers_by_entu(&app.data).await, "after {operation}");
    }
    assert!(executions.len() > 40);
    for execution in executions.iter().rev() {
        owner.undo(execution).await.ok();
    }
    let mut last = stored_readers(&app.data).await;
    last.remove(&app.data.id("abiline_roles").await);
    assert_eq!(last, first);
}

#[tokio::test]
async fn an_entity_says_who_can_see_it_and_why() {
    let app = App::start().await;
    app.owner().apply([role("book", "outsider", "editor"), grant("Village Psalter", "viewer", "noaccess")]).await;
    let path = format!("entity/{}/access", app.data.id("Village Psalter").await);
    let access = app.client("outsider").get(&path).await.ok();
    let line = |holder: &Json| {
        let reason = |reason: &Json| format!(" {} {}", reason["kind"], reason["through"]["name"]);
        let reasons: String = holder["reasons"].as_array().unwrap().iter().map(reason).collect();
        format!("{} {}:{reasons}", holder["name"], holder["right"]).replace(" null", "").replace('"', "")
    };
    assert_eq!(
        access["people"].as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
        [
            "Olivia Omanik owner: direct parent Rare books administrator",
            "Eero Toimetaja editor: parent Rare books",
            "Oskar Võõras editor: direct role book"
        ]
    );
    assert_eq!((&access["sharing"], &access["denied"][0]["name"]), (&json!("private"), &json!("Viivi Vaataja")));
    app.client("viewer").get(&path).await.refused(404, "not found");
    app.client("outsider").get(&format!("entity/{}/access", app.data.id("Science").await)).await.refused(403, "viewer");
}

#[tokio::test]
async fn only_an_administrator_is_offered_it_in_chat_and_the_card_warns() {
    let app = App::start().await;
    let call = Script::Call("set_type_access", role("invoice", "outsider", "viewer")["params"].take());
    app.owner().apply([role("invoice", "editor", "owner")]).await;
    for (who, is_offered) in [("owner", true), ("editor", false)] {
        app.model.will([call.clone(), Script::say("Here.")]);
        let client = app.client(who);
        let session = client.converse().await;
        client.say(&session, json!({"content": "Let Oskar read invoices", "scenario": "data_editing"})).await;
        let risk = client.get(&session).await.ok()["cards"][0]["risk"].clone();
        assert_eq!(risk, if is_offered { json!("high") } else { Json::Null });
    }
}

#[tokio::test]
async fn undoing_the_first_role_loses_no_entity_and_takes_a_new_type_with_it() {
    let app = with_customers().await;
    let owner = app.owner();
    let with_type = owner.apply([define_type("supplier"), role("$1", "editor", "editor")]).await;
    owner.undo(&with_type).await.ok();
    assert_eq!(app.data.named("supplier").await + app.data.named("Roles on supplier").await, 0);

    let first = owner.apply([role("customer", "editor", "editor")]).await;
    app.client("editor").apply([customer("Birch")]).await;
    owner.post(&format!("admin/people/{}/disable", person("editor")), json!({})).await.ok();
    owner.undo(&first).await.ok();
    assert_eq!(owner.names("_type.string=customer").await, ["Acme", "Birch"]);
}

#[tokio::test]
async fn a_small_model_names_the_person_and_cannot_widen_one_entity_to_its_type() {
    let app = App::with(&[("LLM", "ollama")]).await;
    // Lendings have this name in theirs too.
    let script =
        [Script::Choose("set_type_access"), Script::say(r#"{"type": "book", "person": "Oskar", "right": "viewer"}"#)];
    app.model.will(script.clone());
    let reply = app.owner().ask("Let Oskar read the books").await.ok();
    assert_eq!(reply["proposal"]["operations"][0]["params"], role("book", "outsider", "viewer")["params"]);
    assert_eq!(app.model.requests()[1]["format"]["properties"]["person"], json!({"enum": ["Oskar", "me"]}));
    for message in ["Let Oskar read Small Tides", "Let Oskar read book 1007"] {
        app.model.will(script.clone());
        let reply = app.owner().ask(message).await.ok();
        assert!(
            reply.get("proposal").is_none() && reply["message"].to_string().contains("every entity of its type"),
            "{reply}"
        );
    }
}
