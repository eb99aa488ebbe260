//! Entu stores a file's bytes under its row's id, so a file must keep that id.

use bson::doc;
use bson::oid::ObjectId;

use crate::harness::*;

/// Each of these parts gets a `scan`. Returns the rows' ids.
async fn with_scans(app: &App, count: usize) -> Vec<String> {
    app.owner().import("type=part", parts(count)).await;
    app.owner().apply([define("part", "scan", "file")]).await;
    let mut ids = Vec::new();
    for number in 1..=count {
        let (id, entity) = (ObjectId::new(), app.data.oid(&format!("p{number}")).await);
        let file = doc! {"_id": id, "entity": entity, "type": "scan", "filename": "a.pdf", "filesize": 9};
        app.data.collection("property").insert_one(file).await.unwrap();
        ids.push(id.to_hex());
    }
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    ids
}

async fn live(app: &App, property: &str) -> Vec<String> {
    app.data.assert_equals_a_rebuild(property).await;
    let rows = app.data.find("property", doc! {"type": property, "deleted": {"$exists": false}}).await;
    rows.iter().map(|row| row["_id"]["$oid"].as_str().unwrap().to_owned()).collect()
}

fn rename(old: &str, new: &str) -> Json {
    and(on("rename_property", "part", old), "name", new)
}

#[tokio::test]
async fn a_file_keeps_its_id_through_renames_removals_and_their_undoing() {
    // With the larger count they are long changes.
    for count in [2, 12] {
        let app = App::with(&[("BATCH_SIZE", "1")]).await;
        let (owner, ids) = (app.owner(), with_scans(&app, count).await);
        let first = owner.apply([rename("scan", "tiff")]).await;
        assert_eq!(live(&app, "tiff").await, ids);
        let second = owner.apply([rename("tiff", "copy"), rename("copy", "attachment")]).await;
        assert_eq!(live(&app, "attachment").await, ids);
        let one_removed = owner.apply([op("delete_property", json!({"_id": ids[0]}))]).await;
        let all_removed = owner.apply([on("remove_property", "part", "attachment")]).await;
        for (execution, property, expected) in [
            (all_removed, "attachment", &ids[1..]),
            (one_removed, "attachment", &ids),
            (second, "tiff", &ids),
            (first, "scan", &ids),
        ] {
            owner.undo(&execution).await.ok();
            assert_eq!(live(&app, property).await, expected);
        }
        let history = owner.get(&format!("entity/{}/history", app.data.id("p1").await)).await.ok();
        let of_tiff = history["changes"].as_array().unwrap().iter().filter(|change| change["type"] == "tiff");
        assert_eq!(of_tiff.map(|change| change.get("new").is_some()).collect::<Vec<_>>(), [true, false, true, false]);
    }
}

#[tokio::test]
async fn a_file_keeps_its_id_when_a_long_rename_is_taken_back() {
    let app = App::with(&[("BATCH_SIZE", "1")]).await;
    let ids = with_scans(&app, 12).await;
    let is_refused = doc! {"private.name.string": "p12", "private.tiff": {"$exists": true}};
    app.data.validate("entity", doc! {"$nor": [is_refused]}).await;
    assert!(app.owner().execute([rename("scan", "tiff")]).await.body.to_string().contains("taken back"));
    assert_eq!(live(&app, "scan").await, ids);
}
