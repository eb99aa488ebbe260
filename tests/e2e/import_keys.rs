//! Updating by a key, what a type remembers, and an export that comes back.

use crate::harness::import::*;
use crate::harness::*;

#[tokio::test]
async fn a_key_in_another_letter_case_overwrites_nothing_unasked() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=lead&key=code", "Code,Name\na0B5XyZaB,Ann\nab-1,Bo\n").await;
    let checked = owner.check_file("type=lead", "Code,Name\na0B5XyZAb,Cy\n").await;
    owner.on_import(&checked, "confirm", json!({})).await.refused(409, "only in its letter case");
    assert_eq!(counts(&owner.take_step(&checked, "correct", json!({"keyCase": "same"})).await), [0, 1, 0, 0]);
    let typed = owner.check_file("type=lead", "Code,Name\n AB-1 ,Bob\n").await;
    assert_eq!((counts(&typed), &typed["questions"]), ([0, 1, 0, 0], &json!([])));
    assert_says(&typed, "sheets", "taken as the same");

    owner.take_step(&checked, "correct", json!({"keyCase": "different"})).await;
    owner.take_step(&checked, "confirm", json!({})).await;
    owner.import("type=lead", "Code,Name\na0B5XyZAb,Cyd\na0B5XyZAB,Di\n").await;
    assert_eq!(owner.rows("SELECT name FROM lead ORDER BY 1").await, json!([["Ann"], ["Bo"], ["Cyd"], ["Di"]]));

    owner.apply([and(define("book", "lead", "reference"), "referenceQuery", "_type.string=lead")]).await;
    let referring = owner.check_file("type=book", "name,lead\nA,a0B5XyZAb\nB,A0b5XyZab\n").await;
    assert_eq!(counts(&referring), [1, 0, 0, 1]);
}

#[tokio::test]
async fn a_row_changes_only_what_it_speaks_of() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part&key=code", "Code,Name,Margin €,Cost\nA1,Bolt,120,3\nA2,Nut,50,4\n").await;
    owner.import("type=part", "Code,Margin %\nA1,12\n").await;
    assert_says(
        &owner.check_file("type=part", "Code,Cost %\nA1,12\n").await,
        "questions",
        "only one of them is a percentage",
    );
    let short = owner.import("type=part", "Code,Name,Margin €,Cost\nA1,Screw\nA2,Nut,,\n").await;
    assert_eq!(short["counts"]["removed"], 2);
    let parts = owner.rows("SELECT name, margin, margin_percent, cost FROM part ORDER BY code").await;
    assert_eq!(parts, json!([["Screw", 120, 12, 3], ["Nut", null, null, null]]));
}

#[tokio::test]
async fn a_type_remembers_how_its_files_were_read_until_that_is_undone() {
    let app = App::start().await;
    let owner = app.owner();
    let file = |price: u32| format!("Heading,EUR,Seen,Internal\nSmall Tides,{price},03/04/2026,x\n");
    let columns = json!([
        {"name": "Heading", "property": "name"}, {"name": "EUR", "property": "price"},
        {"name": "Seen", "dateOrder": "mdy"}, {"name": "Internal", "property": null},
    ]);
    let first = owner.check_file("type=book", file(30)).await;
    owner.take_step(&first, "correct", json!({"key": "name", "columns": columns})).await;
    owner.take_step(&first, "confirm", json!({})).await;
    let rename =
        owner.apply([op("rename_property", json!({"type": "book", "property": "price", "name": "cost"}))]).await;
    let second = owner.check_file("type=book", file(31)).await;
    assert_eq!((counts(&second), &second["questions"]), ([0, 1, 0, 0], &json!([])));
    assert_eq!(second["diff"][0]["changes"], json!([{"property": "cost", "before": "30", "after": "31"}]));
    assert_says(&second, "columns", "left out, as in the type's earlier files");
    assert_eq!(counts(&owner.take_step(&second, "correct", json!({"key": null})).await), [1, 0, 0, 0]);

    owner.undo(&rename).await.ok();
    owner.take_step(&first, "undo", json!({})).await;
    assert_says(&owner.check_file("type=book", file(32)).await, "questions", "more than one day");
}

#[tokio::test]
async fn an_export_that_comes_back_applies_only_its_edits() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", "Name,Price,Stock,Since\nBolt,1.25,10,2026-03-15\nNut,2.25,20,2026-03-16\n").await;
    owner.apply([and(define("part", "tags", "string"), "list", true)]).await;
    owner.apply([add("Bolt", "tags", "red; dark"), add("Bolt", "tags", "plain")]).await;
    let export = String::from_utf8(owner.download("export/part").await).unwrap();
    let later = [replace("Bolt", "stock", 9), replace("Nut", "price", 3)];
    owner.apply(later).await;
    owner.import("type=part&key=name", "Name,Since\nBolt,2026-05-01\n").await;

    let edited = export.replace(",1.25,", ",1.5,").replace(",2.25,", ",2.5,").replace("plain", "matt");
    let checked = owner.check_file("name=parts (1).csv", edited.replace("2026-03-15", "3/15/2026")).await;
    assert_eq!((&checked["type"], counts(&checked)), (&json!("part"), [0, 1, 0, 1]));
    assert_says(&checked, "problems", "The file has 2.5, and the database has got 3 since the export");
    assert_eq!(counts(&owner.take_step(&checked, "correct", json!({"clashes": "database"})).await), [0, 1, 1, 0]);
    owner.take_step(&checked, "correct", json!({"clashes": "file"})).await;
    owner.take_step(&checked, "confirm", json!({})).await;
    let parts = owner.rows("SELECT price, stock, since FROM part ORDER BY name").await;
    assert_eq!(parts, json!([[1.5, 9, "2026-05-01"], [2.5, 20, "2026-03-16"]]));
    assert_eq!(app.data.values("Bolt", "tags").await, ["red; dark", "matt"]);

    let whole = json!({"columns": [{"name": "_version", "property": null}]});
    let restoring = owner.take_step(&owner.check_file("name=old.csv", export).await, "correct", whole).await;
    assert_eq!(counts(&restoring), [0, 2, 0, 0]);
}

#[tokio::test]
async fn an_export_keeps_the_order_of_its_table() {
    let app = App::start().await;
    app.owner().import("type=part", "Name,Stock\nPart 10,1\npart 9,2\nPart 11,3\n").await;
    let file =
        app.owner().download("export/part?props=stock,name&filter=sort%3D-name.string%26collation%3Dnatural").await;
    let starts: Vec<String> =
        String::from_utf8(file).unwrap().lines().map(|line| line.split(',').next().unwrap().into()).collect();
    assert_eq!(starts, ["\u{FEFF}\"Stock\"", "3", "1", "2"]);
}

#[tokio::test]
async fn what_a_spreadsheet_or_a_colleague_has_taken_from_an_export_is_noticed() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part&key=code", "Code,Name,Note\n00123,Bolt,old\n").await;
    assert_says(&owner.check_file("type=part", "Code,Name\n123,Bolt\n").await, "problems", "only in the zeros");
    let export = String::from_utf8(owner.download("export/part").await).unwrap();
    let resaved = owner.check_file("name=part.csv", export.replace("00123", "123")).await;
    assert_eq!(counts(&resaved), [0, 0, 1, 0]);
    assert_says(&resaved, "sheets", "The first is 123 in row 2, Code");
    let (cut, _) = export.rsplit_once(',').unwrap();
    assert_says(&owner.check_file("type=part", cut).await, "problems", "ends before its key");
    owner.import("type=part", "Code,Note\n00123,\n").await;
    assert_says(&owner.check_file("name=part.csv", export.replace("old", "new")).await, "problems", "since the export");
}
