//! The numbers, dates and kinds of a file, and of a property that changes its kind.

use crate::harness::import::*;
use crate::harness::*;

fn column(name: &str, field: &str, value: &str) -> Json {
    json!({"columns": [{"name": name, field: value}]})
}

#[tokio::test]
async fn a_column_is_read_as_its_person_means_it() {
    let app = App::start().await;
    let codes: Vec<String> =
        (0..75).map(|n| if n % 9 < 5 { format!("{}", 1000 + n) } else { format!("K{n}") }).collect();
    let codes: Vec<&str> = codes.iter().map(String::as_str).collect();
    let cases: [(&[&str], &[&str]); 12] = [
        (&["1.1", "1.2", "1.10"], &["string", "1.1", "1.2", "1.10"]),
        (&["1.10", "2.50", "3.00"], &["number", "1.1", "2.5", "3"]),
        (&["6/13/2026 7:55:59 AM GMT+3"], &["datetime", "2026-06-13 07:55:59"]),
        (&["6/13/2026 7:55\u{202F}PM"], &["datetime", "2026-06-13 19:55:00"]),
        (&["3. März 2026", "1 août 2026"], &["date", "2026-03-03", "2026-08-01"]),
        (&["5", "n/a", "-", "N/A"], &["number", "5", "", "", ""]),
        (&["checked", ""], &["boolean", "true", ""]),
        (&["15%", "7.5%"], &["string", "15%", "7.5%"]),
        (&["12,50 EUR", "3 €"], &["number", "12.5", "3"]),
        (&["n/a", ""], &["-", "", ""]),
        (&codes, &["string", "1000"]),
        (
            &["2026-10-25 02:00", "2026-10-25 03:00", "2026-10-25 03:00", "2026-10-25 04:00"],
            &["datetime", "2026-10-25 02:00:00", "2026-10-25 03:00:00+03:00", "2026-10-25 03:00:00+02:00"],
        ),
    ];
    for (cells, wanted) in cases {
        let file: String = ["Value"].iter().chain(cells).map(|cell| format!("A;{cell}\n")).collect();
        let checked = app.owner().check_file("type=thing&timeZone=Europe/Tallinn", file).await;
        let read: Vec<String> =
            reading(&checked).iter().map(|row| row.split('|').nth(1).unwrap_or("").into()).collect();
        assert_eq!(read[..wanted.len()], *wanted);
        assert_eq!((&checked["questions"], &checked["problems"]), (&json!([]), &json!([])), "{cells:?}");
    }
}

#[tokio::test]
async fn what_could_be_misread_is_asked_or_told() {
    let app = App::start().await;
    let owner = app.owner();
    let check = async |file: &str| owner.check_file("type=thing&timeZone=Europe/Tallinn", file).await;
    assert_says(&check("Name,Qty\nA,5\nB,n/a\n").await, "columns", "n/a are taken as empty (1)");
    assert_says(&check("Name,Part\nA,2.10\nB,2.3\n").await, "questions", "would lose its zero");
    assert_says(&check("Name,At\nA,2026-03-29 03:30\n").await, "problems", "the clocks skip");
    let twice = check("Name,At\nA,2026-10-25 03:00\nB,2026-10-25 03:00\n").await;
    assert_says(&twice, "questions", "comes twice in Europe/Tallinn");
    let second = owner.take_step(&twice, "correct", column("At", "repeatedHour", "second")).await;
    assert_eq!(reading(&second)[1], "A|2026-10-25 03:00:00+02:00");

    let shares =
        owner.take_step(&check("Name,Share\nA,15%\n").await, "correct", column("Share", "kind", "number")).await;
    assert_eq!(reading(&shares)[1], "A|0.15");
    assert_eq!(reading(&owner.take_step(&shares, "correct", column("Share", "percent", "whole")).await)[1], "A|15");
    assert_says(&owner.check_file("type=book", "name,price\nA,15%\n").await, "questions", "0.15 or as 15");
    assert_says(&owner.check_file("type=book", "name,year\nA,02035\n").await, "columns", "does not stay as it is");

    owner.import("type=thing", "Name,Cost,Later\nA,€5,\n").await;
    let dollars = check("Name,Cost\nB,$5\nC,6 EUR\n").await;
    assert_says(&dollars, "questions", "has an amount in $, and came in as €");
    assert_eq!(counts(&owner.take_step(&dollars, "correct", column("Cost", "unit", "€")).await), [1, 0, 0, 1]);
    owner.import("type=thing", "Name,Later\nB,\"1,250.00\"\nC,90.00\n").await;
    assert_eq!(owner.rows("SELECT sum(later) FROM thing").await, json!([[1340]]));
}

#[tokio::test]
async fn refused_rows_are_read_as_their_file_was() {
    let app = App::start().await;
    let owner = app.owner();
    let file = "Code;Price;Qty\nA1;2,50;1.200\nA2;1,25;7\nA3;oops;1.500\n";
    let mended = async |import: &Json| {
        let file = owner.download(&format!("imports/{}/refused", import["_id"].as_str().unwrap())).await;
        String::from_utf8(file).unwrap().replace(";\"oops\";", ";3;")
    };
    let waiting = owner.check_file("type=part", file).await;
    let merged = owner.check_file("name=refused.csv", mended(&waiting).await).await;
    assert_eq!((&merged["_id"], &reading(&merged)[3][..]), (&waiting["_id"], "A3|3|1500"));

    let checked = owner.check_file("type=part", file).await;
    assert_eq!(checked["problems"][0]["cell"], "oops");
    let cell = |row: u32, value: &str| json!({"cells": [{"row": row, "column": "price", "value": value}]});
    owner.on_import(&checked, "correct", cell(9, "1")).await.refused(400, "no cell in row 9");
    assert_eq!(reading(&owner.take_step(&checked, "correct", cell(4, "3,5")).await)[3], "A3|3.5|1500");
    owner.take_step(&checked, "correct", cell(4, "oops")).await;
    owner.take_step(&checked, "confirm", json!({"skipRefused": true})).await;
    owner.import("name=refused.csv", mended(&checked).await).await;
    assert_eq!(owner.rows("SELECT qty FROM part WHERE code = 'A3'").await, json!([[1500]]));

    assert_eq!(reading(&owner.check_file("type=part", "Code;Qty\nA4;2.500\n").await)[1], "A4|2500");
    assert_says(&owner.check_file("type=part", "Code,Qty\nA4,2.500\n").await, "questions", "could be thousands");
}

#[tokio::test]
async fn a_change_of_kind_reads_values_as_an_import_does() {
    let app = App::start().await;
    let owner = app.owner();
    let change =
        |property: &str, kind: &str| op("change_property", json!({"type": "book", "property": property, "kind": kind}));
    owner.apply(["weight", "cost", "share"].map(|name| define("book", name, "string"))).await;
    owner.apply([define("book", "seen", "date")]).await;
    owner.import("type=book", "name;weight;cost;share;seen\nA;1.200;$1,323.25;15%;2026-03-01\nB;12,5;€5;;\n").await;
    owner.execute([change("weight", "number")]).await.failed(400, "could be 1200 or 1.2");
    owner.execute([change("cost", "number")]).await.failed(400, "another value is in");
    owner.put("admin/settings", json!({"timeZone": "America/New_York"})).await.ok();
    owner.apply([replace("B", "cost", "5")]).await;
    let weight = and(change("weight", "number"), "decimal", "comma");
    owner.apply([weight, change("cost", "number"), change("share", "number"), change("seen", "datetime")]).await;
    let first = "SELECT weight, cost, share, seen FROM book WHERE name = 'A'";
    assert_eq!(owner.rows(first).await, json!([[1200, 1323.25, 0.15, "2026-03-01T00:00:00"]]));
    owner.apply([change("seen", "date")]).await;
    assert_eq!(owner.rows(first).await[0][3], "2026-03-01");

    assert_eq!(owner.get("number?text=1%20250,5").await.ok()["number"], 1250.5);
    owner.get("number?text=1.250&decimal=comma").await.refused(400, "1250 or 1,25");
}
