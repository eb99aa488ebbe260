//! An import from its check to its undo. `import_files.rs` has the forms of files.

use bson::doc;

use crate::harness::import::*;
use crate::harness::*;

fn staff(count: usize) -> String {
    let row =
        |n: usize| format!("Worker {n},{},{n}\n", if n == count { String::new() } else { format!("Worker {count}") });
    ["Name,Boss,Desk\n".to_owned()].into_iter().chain((1..=count).map(row)).collect()
}

#[tokio::test]
async fn a_file_becomes_a_type_is_updated_by_its_key_and_is_undone() {
    let app = App::start().await;
    let (owner, before, values) = (app.owner(), app.data.state().await, app.data.live_values().await);
    let file = "Code,Name,Unit Price,In stock,Since,Billing City\n007,Bolt,2.5,yes,2026-03-15,Tartu\n012,Nut,1,no,2026-04-01,\n";
    let checked = owner.check_file("name=Parts.csv&type=part", file).await;
    let column = |own: &Json| format!("{} {}", own["property"], own["kind"]).replace('"', "");
    assert_eq!(
        checked["columns"].as_array().unwrap().iter().map(column).collect::<Vec<_>>(),
        [
            "code string",
            "name string",
            "unit_price number",
            "in_stock boolean",
            "since date",
            "part_billing_city string"
        ]
    );
    assert_eq!((counts(&checked), app.data.state().await), ([2, 0, 0, 0], before));
    app.client("editor").on_import(&checked, "confirm", json!({})).await.refused(404, "not found");
    let first = owner.take_step(&checked, "confirm", json!({})).await;
    owner.on_import(&first, "confirm", json!({})).await.ok();
    let parts = async || {
        owner.rows("SELECT code, name, unit_price, in_stock, since, part_billing_city FROM part ORDER BY 1").await
    };
    let as_first = json!([["007", "Bolt", 2.5, 1, "2026-03-15", "Tartu"], ["012", "Nut", 1, 0, "2026-04-01", null]]);
    assert_eq!(
        (parts().await, app.data.values("part/unit_price", "label").await),
        (as_first.clone(), vec!["Unit Price".into()])
    );

    let second =
        owner.import("type=Part&key=code", "CODE;unit price;Billing City\n007;2,75;\n012;1;\n013;9;Riga\n").await;
    assert_eq!(counts(&second), [1, 1, 1, 0]);
    assert_eq!(second["diff"][0]["changes"][0], json!({"property": "unit_price", "before": "2.5", "after": "2.75"}));
    assert_eq!(parts().await[0], json!(["007", "Bolt", 2.75, 1, "2026-03-15", null]));

    owner.on_import(&first, "undo", json!({})).await.refused(409, "changed since");
    assert_eq!(owner.take_step(&second, "undo", json!({})).await["status"], "undone");
    assert_eq!(parts().await, as_first);
    assert_eq!(owner.take_step(&first, "undo", json!({})).await["status"], "undone");
    assert!(app.data.live_values().await == values);
}

#[tokio::test]
async fn every_row_meets_the_rules_and_none_is_skipped_unasked() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([book("Small Tides")]).await;
    let file = "Book,Borrower,Due\nlantern street,Viivi Vaataja,15.03.2027\n\nSmall Tides,Viivi Vaataja,16.03.2027\n\
                Walden,,30.02.2027\nLantern Street,,17.03.2027\n";
    let checked = owner.check_file("type=lending", file).await;
    assert_eq!(
        problems(&checked),
        [
            "4 Book: Small Tides is the name of more than one book; give its id, or choose another `targetKey`",
            "5 Book: Walden is the name of no book that you can see; correct the cell, or add that first",
            "5 Due: 30.02.2027 is not a real date, such as 2027-03-15; correct the cell",
            "6 Borrower: `borrower` is mandatory; give it a value",
        ]
    );
    owner.on_import(&checked, "confirm", json!({})).await.refused(409, "skipRefused");
    let refused = owner.download(&format!("imports/{}/refused", checked["_id"].as_str().unwrap())).await;
    assert_eq!(counts(&owner.check_file("type=lending", refused).await), [1, 0, 0, 3]);
    owner.take_step(&checked, "confirm", json!({"skipRefused": true})).await;
    assert_eq!(owner.names("_type.string=lending&due.date=2027-03-15").await, ["Lantern Street / Viivi Vaataja"]);

    // With the caller's rights: this one may read the books, and neither change them nor define a property.
    let viewer = app.client("viewer");
    let checked = viewer
        .check_file("type=book&key=name", "Title,Year,Colour\nLantern Street,1,red\nLantern Street,2,\n,9,\n")
        .await;
    assert!(checked["questions"][0].as_str().unwrap().contains("you may not add one"));
    let checked =
        viewer.take_step(&checked, "correct", json!({"columns": [{"name": "colour", "property": null}]})).await;
    let found = problems(&checked).join("\n");
    assert!(
        ["editor right", "Row 2 has the same key", "The key is empty"].iter().all(|text| found.contains(text)),
        "{found}"
    );
    viewer.on_import(&checked, "correct", json!({"columns": [{"name": "Color"}]})).await.refused(400, "no column");
    assert_eq!(viewer.take_step(&checked, "reject", json!({})).await["status"], "rejected");
    viewer.on_import(&checked, "confirm", json!({})).await.refused(409, "rejected");
}

#[tokio::test]
async fn what_has_changed_since_the_check_is_not_overwritten() {
    let app = App::start().await;
    let owner = app.owner();
    let checked = owner.check_file("type=book&key=name", "name,price\nSmall Tides,30\n").await;
    owner.apply([replace("Small Tides", "price", 25)]).await;
    let failed = owner.take_step(&checked, "confirm", json!({})).await;
    assert!(
        failed["status"] == "failed" && failed["failure"].as_str().unwrap().contains("changed since the check"),
        "{failed}"
    );
    let again = owner.take_step(&failed, "correct", json!({})).await;
    assert_eq!(again["diff"][0]["changes"][0]["before"], "25");
    owner.take_step(&again, "confirm", json!({})).await;
    assert_eq!(app.data.values("Small Tides", "price").await, ["30"]);
}

#[tokio::test]
async fn a_large_import_lets_others_write_survives_a_kill_and_is_undone_whole() {
    let mut app = App::start().await;
    let (owner, rows) = (app.owner(), 6_000);
    let boss = json!({"columns": [{"name": "Boss", "target": "worker"}]});
    let checked = owner.take_step(&owner.check_file("type=worker", staff(rows)).await, "correct", boss).await;
    assert_eq!(counts(&checked), [rows as u64, 0, 0, 0]);
    let confirming = tokio::spawn(
        owner.posting(&format!("imports/{}/confirm", checked["_id"].as_str().unwrap()), json!({})).await.send(),
    );
    let batches = async || app.data.count("abiline_import_batches", doc! {}).await;
    eventually("a batch is applied", async || batches().await > 0).await;
    owner.apply([book("In between")]).await;
    app.server.process.kill().await.unwrap();
    confirming.abort();
    assert!(batches().await < 12);

    let server = app.another_server().await;
    let owner = owner.at(&server.url);
    assert_eq!(owner.settled(&checked).await["status"], "applied");
    let figures = "SELECT count(*), count(DISTINCT desk), count(boss), count(DISTINCT boss) FROM worker";
    assert_eq!(owner.rows(figures).await, json!([[rows, rows, rows - 1, 1]]));

    assert_eq!(String::from_utf8(owner.download("export/worker").await).unwrap().lines().count(), rows + 1);

    let edit = owner.apply([replace("Worker 1", "desk", 0)]).await;
    owner.on_import(&checked, "undo", json!({})).await.refused(409, "`desk` of \"Worker 1\"");
    owner.undo(&edit).await.ok();
    let later = owner.apply([create("worker", None, json!({"name": "Newcomer"}))]).await;
    owner.on_import(&checked, "undo", json!({})).await.refused(409, "\"Newcomer\" has come to refer");
    assert_eq!(owner.count("_type.string=worker").await, rows as u64 + 1);
    owner.undo(&later).await.ok();
    let undone = owner.take_step(&checked, "undo", json!({})).await;
    assert_eq!(undone["status"], "undone", "{}", undone["failure"]);
    assert_eq!(
        app.data.count("entity", doc! {"private._type.string": "worker"}).await + app.data.named("worker").await,
        0
    );
}

#[tokio::test]
async fn a_row_that_refers_to_a_refused_one_is_refused_too() {
    let app = App::start().await;
    let owner = app.owner();
    let checked =
        owner.check_file("type=worker", "Name,Boss,Desk\nAnn,Bo,1\nBo,Cy,2\nCy,,none\nDi,,4\nEd,Di,5\n").await;
    let checked =
        owner.take_step(&checked, "correct", json!({"columns": [{"name": "Boss", "target": "worker"}]})).await;
    assert_eq!(counts(&checked), [2, 0, 0, 3]);
    assert_eq!(owner.take_step(&checked, "confirm", json!({"skipRefused": true})).await["status"], "applied");
    assert_eq!(app.data.values("Ed", "boss").await, ["Di"]);
}

#[tokio::test]
async fn an_undo_that_its_first_batch_would_refuse_takes_back_none() {
    let app = App::start().await;
    let owner = app.owner();
    let rows: String = (1..=600).map(|n| format!("Vol {n},S{n}\n")).collect();
    let import = owner.import("type=book", format!("name,sku\n{rows}")).await;
    let later = owner.apply([add("Small Tides", "sku", "S0")]).await;
    owner.on_import(&import, "undo", json!({})).await.refused(409, "have values for `sku`");
    assert_eq!(app.data.named("Vol 600").await, 1);
    owner.undo(&later).await.ok();
    assert_eq!(owner.take_step(&import, "undo", json!({})).await["status"], "undone");
}

#[tokio::test]
async fn a_key_keeps_to_its_language_and_a_name_in_both_file_and_database_is_ambiguous() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([and(define("book", "motto", "string"), "multilingual", true)]).await;
    owner.import("type=book", "name,motto (et),motto (en)\nA,Tere,Hello\n").await;
    let again = owner.check_file("type=book&key=motto", "motto (en),motto (et)\nHello,Tere\n").await;
    assert_eq!(counts(&again), [0, 0, 1, 0]);

    owner.apply([and(define("book", "sequel", "reference"), "referenceQuery", "_type.string=book")]).await;
    let checked = owner.check_file("type=book", "name,sequel,year\nSmall Tides,,1\nB,Small Tides,2\n").await;
    assert!(problems(&checked)[0].contains("more than one book"), "{checked}");
}

#[tokio::test]
async fn an_edit_during_an_undo_waits_and_the_undo_ends_whole() {
    let app = App::start().await;
    let owner = app.owner();
    let import = owner.import("type=worker", staff(3_000)).await;
    let edit = op(
        "update_entity",
        json!({"_id": app.data.id("Worker 1").await, "properties": [{"type": "boss", "string": "X"}]}),
    );
    let editing = async {
        let batches = async || app.data.count("abiline_import_batches", doc! {}).await;
        eventually("a batch is undone", async || batches().await < 6).await;
        owner.execute([edit]).await.body
    };
    let (undone, edited) = tokio::join!(owner.take_step(&import, "undo", json!({})), editing);
    assert_eq!(undone["status"], "undone", "{}", undone["failure"]);
    assert!(["not found", "being undone"].iter().any(|text| edited.to_string().contains(text)), "{edited}");
    assert_eq!(app.data.count("entity", doc! {"private._type.string": "worker"}).await, 0);
    owner.apply([book("Afterwards")]).await;
}

#[tokio::test]
async fn an_undo_that_a_newer_rule_forbids_takes_back_none() {
    let app = App::start().await;
    let owner = app.owner();
    let rows = |desk: &dyn Fn(usize) -> String| {
        format!("Name,Desk\n{}", (1..=600).map(|n| format!("W{n},{}\n", desk(n))).collect::<String>())
    };
    owner.import("type=worker", rows(&|n| if n == 1 { String::new() } else { n.to_string() })).await;
    let import = owner.import("type=worker&key=name", rows(&|n| (n + 1).to_string())).await;
    owner.apply([op("change_property", json!({"type": "worker", "property": "desk", "mandatory": true}))]).await;
    owner.on_import(&import, "undo", json!({})).await.refused(409, "mandatory");
    assert_eq!(app.data.values("W600", "desk").await, ["601"]);
}

#[tokio::test]
async fn an_import_that_renames_what_it_refers_to_survives_a_kill() {
    let mut app = App::start().await;
    let owner = app.owner();
    owner.import("type=worker", "Name,Desk\nChief,1\n").await;
    owner.apply([and(define("worker", "boss", "reference"), "referenceQuery", "_type.string=worker")]).await;
    let rows: String = (2..=4_000).map(|n| format!("W{n},{n},Chief\n")).collect();
    let checked = owner.check_file("type=worker&key=desk", format!("Name,Desk,Boss\nHead,1,\n{rows}")).await;
    let path = format!("imports/{}/confirm", checked["_id"].as_str().unwrap());
    let confirming = tokio::spawn(owner.posting(&path, json!({})).await.send());
    eventually("the first batch is applied", async || app.data.named("Head").await == 1).await;
    app.server.process.kill().await.unwrap();
    confirming.abort();
    assert_eq!(app.data.named("W4000").await, 0);
    let server = app.another_server().await;
    let settled = owner.at(&server.url).settled(&checked).await;
    assert_eq!(settled["status"], "applied", "{}", settled["failure"]);
    assert_eq!(app.data.values("W4000", "boss").await, ["Head"]);
}

#[tokio::test]
async fn an_import_that_has_failed_midway_goes_on_and_is_undone_as_one() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=worker", "Name,Desk\nWorker 600,0\n").await;
    owner.apply([and(define("worker", "boss", "reference"), "referenceQuery", "_type.string=worker")]).await;
    let checked = owner.check_file("type=worker&key=name", staff(700)).await;
    owner.apply([replace("Worker 600", "desk", 1)]).await;
    let failed = owner.take_step(&checked, "confirm", json!({})).await;
    assert_eq!((&failed["status"], &failed["appliedRows"]), (&json!("failed"), &json!(500)));
    owner.on_import(&failed, "correct", json!({"key": null})).await.refused(409, "only as it is");
    let again = owner.take_step(&failed, "correct", json!({})).await;
    assert_eq!(counts(&again), [699, 1, 0, 0]);
    owner.on_import(&again, "reject", json!({})).await.refused(409, "A part of it is applied");
    assert_eq!(owner.take_step(&again, "confirm", json!({})).await["status"], "applied");
    assert_eq!(owner.rows("SELECT count(*), count(boss) FROM worker").await, json!([[700, 699]]));
    assert_eq!(owner.take_step(&again, "undo", json!({})).await["status"], "undone");
    assert_eq!(owner.rows("SELECT name, desk, boss FROM worker").await, json!([["Worker 600", 1, null]]));
}

#[tokio::test]
async fn the_roles_on_a_type_go_with_the_import_that_made_it() {
    let app = App::start().await;
    let owner = app.owner();
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    for roles in [&["editor", "none"][..], &["viewer"]] {
        let import = owner.import("type=worker", staff(600)).await;
        for role in roles {
            let params = json!({"type": "worker", "person": person("viewer"), "right": role});
            owner.apply([op("set_type_access", params)]).await;
        }
        let undone = owner.take_step(&import, "undo", json!({})).await;
        assert_eq!(undone["status"], "undone", "{}", undone["failure"]);
        assert_eq!(app.data.named("worker").await + app.data.named("Roles on worker").await, 0);
    }
    let (is_sound, said) = app.run(&["check", "library"]).await;
    assert!(is_sound, "{said}");
}

#[tokio::test]
async fn a_file_with_no_row_to_import_is_not_applied() {
    let app = App::start().await;
    for (file, said) in [("Name,Price\n", "no rows"), ("Name,Price\nA,#N/A\n", "Every row is refused")] {
        let checked = app.owner().check_file("type=thing", file).await;
        app.owner().on_import(&checked, "confirm", json!({"skipRefused": true})).await.refused(409, said);
    }
}
