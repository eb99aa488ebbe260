//! Importing a CSV file of ten columns, against MongoDB's own insert of the documents that this makes.

use bson::{RawDocumentBuf, doc};
use futures_util::TryStreamExt;

use crate::harness::*;
use crate::{memory, timed};

fn file(rows: usize) -> String {
    let row = |n: usize| {
        let (day, paid) = (1 + n % 28, ["yes", "no"][n % 2]);
        format!(
            "Item {n},C{n:07},{}.5,{},2026-03-{day:02},{paid},City {},a{n}@example.org,Note on item {n},{n}\n",
            n % 900,
            n % 40,
            n % 50
        )
    };
    ["Name,Code,Price,Stock,Since,Paid,City,Contact,Note,Rank\n".to_owned()]
        .into_iter()
        .chain((0..rows).map(row))
        .collect()
}

/// Into collections with the same indexes, with the documents already in memory.
async fn baseline(data: &Data) -> f64 {
    let mut time = 0.0;
    for name in ["property", "entity"] {
        let (source, copy) = (
            data.database.collection::<RawDocumentBuf>(name),
            data.database.client().database("_copy").collection::<RawDocumentBuf>(name),
        );
        let indexes: Vec<_> = source.list_indexes().await.unwrap().try_collect().await.unwrap();
        copy.create_indexes(indexes).await.unwrap();
        let documents: Vec<RawDocumentBuf> = source.find(doc! {}).await.unwrap().try_collect().await.unwrap();
        time += timed(async {
            for part in documents.chunks(5_000) {
                copy.insert_many(part).await.unwrap();
            }
        })
        .await;
    }
    time
}

pub async fn compare(app: App, rows: usize) {
    let (owner, mut import) = (app.owner(), Json::Null);
    let check = timed(async { import = owner.check_file("type=item", file(rows)).await }).await;
    let apply = timed(async { import = owner.take_step(&import, "confirm", json!({})).await }).await;
    assert_eq!(owner.count("_type.string=item").await, rows as u64);
    let (highest, bare) = (memory(&app, "VmHWM"), baseline(&app.data).await);
    let export = timed(async { drop(owner.download("export/item?format=xlsx").await) }).await;
    let undo = timed(async { import = owner.take_step(&import, "undo", json!({})).await }).await;
    assert_eq!(import["status"], "undone");
    let [check, apply, bare, export, undo] = [check, apply, bare, export, undo].map(|time| time / 1e3);
    println!(
        "{rows} rows: check {check:.1} s, apply {apply:.1} s, MongoDB's insert {bare:.1} s, ratio {:.2}, {highest:.0} MB; export {export:.1} s, undo {undo:.1} s",
        (check + apply) / bare
    );
}
