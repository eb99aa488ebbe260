//! Agreement with what Entu itself stored, returned and computed.

use bson::oid::ObjectId;
use bson::{Bson, doc};

use crate::harness::*;

#[tokio::test]
async fn each_user_lists_what_entu_shows_them() {
    let app = App::start().await;
    let views: Json = fixture("library/views.json").parse().unwrap();
    let by_id = |listed: &Json| {
        let entities = listed["entities"].as_array().unwrap().iter();
        entities.map(|entity| (entity["_id"].to_string(), entity.clone())).collect()
    };
    for role in ROLES {
        let listed = app.client(role).get("entity?limit=1000").await.ok();
        Data::assert_same(&by_id(&listed), &by_id(&views[role]), role);
        assert_eq!(listed, views[role], "{role}");
    }
}

#[tokio::test]
async fn a_rebuild_reproduces_entus_documents() {
    let app = App::start().await;
    let mut expected = app.data.documents().await;
    // Entu multiplied the VAT rate by nothing.
    let corrected = expected.get_mut(&app.data.id("Invoice 1003").await).unwrap();
    corrected["private"].as_object_mut().unwrap().remove("total_with_vat");
    Data::assert_same(&app.data.rebuilt().await, &expected, "a rebuild");
}

#[tokio::test]
async fn every_formula_of_the_fixture_gives_its_result() {
    let app = App::start().await;
    let mut waiting = Vec::new();
    for (number, case) in fixture("formulas.jsonl").lines().map(|line| line.parse::<Json>().unwrap()).enumerate() {
        let new_type = op("create_entity_type", json!({"name": format!("case_{number}"), "label": "Case"}));
        let alone = vec![json!({"name": "result", "formula": case["formula"]})];
        let define = |each: &Json| formula("$1", each["name"].as_str().unwrap(), each["formula"].as_str().unwrap());
        let definitions = case["definitions"].as_array().unwrap_or(&alone).iter().map(define);
        let reply = app.owner().execute([new_type].into_iter().chain(definitions).collect::<Vec<_>>()).await;
        if case["refused"] == true {
            reply.failed(400, "");
            continue;
        }
        if reply.body["error"]["problems"][0]["code"] == "no_result" {
            assert!(case["result"].is_null(), "{case}");
            continue;
        }
        // The inputs are of mixed kinds, as only Entu would store them.
        let type_id: ObjectId = reply.ok()["results"][0]["_id"].as_str().unwrap().parse().unwrap();
        let (id, mut rows) = (ObjectId::new(), vec![doc! {"type": "_type", "reference": type_id}]);
        for given in case["given"].as_array().unwrap() {
            let mut row = Bson::try_from(given.clone()).unwrap().as_document().unwrap().clone();
            for (field, suffix) in [("date", "T00:00:00Z"), ("datetime", "")] {
                if let Some(text) = given[field].as_str() {
                    row.insert(field, bson::DateTime::parse_rfc3339_str(format!("{text}{suffix}")).unwrap());
                }
            }
            rows.push(row);
        }
        rows.iter_mut().for_each(|row| _ = row.insert("entity", id));
        app.data.collection("property").insert_many(rows).await.unwrap();
        app.data.collection("entity").insert_one(doc! {"_id": id, "queued": bson::DateTime::now()}).await.unwrap();
        waiting.push((id, case));
    }
    app.data.drained().await;
    assert!(waiting.len() > 60);
    for (id, case) in waiting {
        let stored = app.data.entity(&id.to_hex()).await["private"]["result"].take();
        assert_eq!(
            abiline_engine::internal::digest(&stored),
            abiline_engine::internal::digest(&case["result"]),
            "{stored} {case}"
        );
    }
}

#[tokio::test]
async fn fields_that_abiline_does_not_know_are_kept() {
    let app = App::start().await;
    let id = app.data.oid("Small Tides").await;
    let cover = doc! {"entity": id, "type": "cover", "filename": "tides.jpg", "filesize": 2048, "s3": "key"};
    app.data.collection("property").insert_one(cover).await.unwrap();
    app.data.collection("entity").update_one(doc! {"_id": id}, doc! {"$set": {"origin": "import"}}).await.unwrap();
    app.owner().apply([replace("Small Tides", "price", 21)]).await;
    let stored = app.data.entity("Small Tides").await;
    assert_eq!((&stored["origin"], &stored["private"]["cover"][0]["filesize"]), (&json!("import"), &json!(2048)));
}

#[tokio::test]
async fn a_definition_that_another_program_changes_holds_from_the_next_request() {
    let app = App::start().await;
    let book = || [create("book", None, json!({"name": "Walden"}))];
    app.owner().apply(book()).await;
    let year = doc! {"_id": app.data.oid("book/year").await};
    let mandatory = doc! {"$set": {"private.mandatory": [{"boolean": true}]}};
    app.data.collection("entity").update_one(year, mandatory).await.unwrap();
    let refusal = app.owner().execute(book()).await.body["error"].to_string();
    assert!(refusal.contains("`year`"), "{refusal}");
}
