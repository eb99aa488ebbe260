//! Renaming a property of 500,000 entities, against MongoDB's own update of the same documents.

use bson::doc;

use crate::harness::*;
use crate::{memory, timed};

pub async fn rename(mut app: App, rows: usize) {
    app.owner().import("type=part", parts(rows)).await;
    // A new server, whose memory has not held the file.
    app.server = app.another_server().await;
    let (owner, mut planned, mut execution) = (app.owner(), Vec::new(), String::new());
    let operation = and(on("rename_property", "part", "cost"), "name", "price");
    let preview = timed(async { planned = owner.plan([operation]).await }).await;
    let execute = timed(async { execution = owner.apply(planned).await }).await;
    let undo = timed(async { drop(owner.undo(&execution).await.ok()) }).await;
    let bare = timed(async {
        let (entities, rows) = (app.data.collection("entity"), app.data.collection("property"));
        let moved = doc! {"$rename": {"private.cost": "private.bare"}};
        entities.update_many(doc! {"private._type.string": "part"}, moved).await.unwrap();
        let live = doc! {"type": "cost", "deleted": {"$exists": false}};
        rows.update_many(live, doc! {"$set": {"type": "bare"}}).await.unwrap();
    });
    let [preview, execute, undo, bare] = [preview, execute, undo, bare.await].map(|time| time / 1e3);
    println!(
        "renaming on {rows}: preview {preview:.1} s, execute {execute:.1} s, MongoDB's update {bare:.1} s, ratio {:.2}; undo {undo:.1} s; {:.0} MB",
        execute / bare,
        memory(&app, "VmHWM")
    );
}
