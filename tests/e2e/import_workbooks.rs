//! What a workbook or a database holds besides plain cells, and the rows around a table.

use abiline_sheets::Cell;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::harness::import::*;
use crate::harness::*;

fn workbook(fill: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, rust_xlsxwriter::XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn shown_as(code: &str) -> Format {
    Format::new().set_num_format(code)
}

#[tokio::test]
async fn a_formula_with_no_result_erases_nothing() {
    let app = App::start().await;
    app.owner().import("type=part&key=code", "Code,Qty,Total\nA,2,20\n").await;
    let file = workbook(|sheet| {
        sheet.write_row_matrix(
            0,
            0,
            [["Code", "Qty", "Total"], ["A", "2", ""], ["B", "3", ""], ["C", "4", ""], ["D", "5", ""]],
        )?;
        sheet.write(1, 2, Formula::new("=B2*10"))?.write(2, 2, Formula::new("=B3*10").set_result("30"))?;
        sheet.write(3, 2, Formula::new("=A:A").set_result("#SPILL!"))?;
        sheet.set_formula_result_default("").write(4, 2, Formula::new("=B5*10"))
    });
    let checked = app.owner().check_file("type=part", file).await;
    assert_eq!((counts(&checked), &reading(&checked)[1][..]), ([1, 0, 0, 3], "B|3|30"));
    for said in ["the formula =B2*10 with no saved result", "=B5*10", "#SPILL!"] {
        assert_says(&checked, "problems", said);
    }
}

#[tokio::test]
async fn a_cell_is_imported_as_it_is_shown_and_the_rest_is_reported() {
    let app = App::start().await;
    let file = workbook(|sheet| {
        sheet.write_row(0, 0, ["Name", "Zip", "Built", "Share", "Weight", "Opens"])?;
        sheet.write_url_with_text(1, 0, "https://example.org", "Mill")?.write(2, 0, "Barn")?.set_row_hidden(2)?;
        for (at, (number, code)) in
            (1..).zip([(2035.0, "00000"), (-4591.0, "yyyy-mm-dd"), (0.15, "0%"), (2.0, r#"0 "kg""#), (0.375, "h:mm")])
        {
            sheet.write_with_format(1, at, number, &shown_as(code))?;
        }
        Ok(sheet)
    });
    let checked = app.owner().check_file("type=thing", file).await;
    assert_eq!(
        reading(&checked),
        ["string|string|date|number|number|string", "Mill|02035|1887-06-05|0.15|2|09:00:00", "Barn"]
    );
    for said in ["hidden, and are imported too: 3", "links, as in A2", "the kg that the numbers in Weight"] {
        assert_says(&checked, "sheets", said);
    }
    app.owner().import("type=thing", "Name,Cost\nA,€5\n").await;
    let dollars =
        workbook(|sheet| sheet.write(0, 0, "Cost")?.write_with_format(1, 0, 5, &shown_as("[$$-409]#,##0.00")));
    assert_says(&app.owner().check_file("type=thing", dollars).await, "questions", "came in as €");
}

#[tokio::test]
async fn merged_cells_reach_their_rows_and_head_their_columns() {
    let app = App::start().await;
    let file = workbook(|sheet| {
        let plain = Format::new();
        sheet.merge_range(0, 0, 0, 4, "Budget", &plain)?.merge_range(1, 0, 2, 0, "Region", &plain)?;
        sheet.merge_range(1, 1, 1, 2, "Plan", &plain)?.merge_range(1, 3, 1, 4, "Actual", &plain)?;
        sheet.write_row(2, 1, ["Units", "Cost", "Units", "Cost"])?.merge_range(3, 0, 4, 0, "North", &plain)?;
        sheet.write_row_matrix(3, 1, [[1, 2, 3, 4], [5, 6, 7, 8]])
    });
    let as_csv = "Budget,,,,\nRegion,Plan,,Actual,\n,Units,Cost,Units,Cost\nNorth,1,2,3,4\nNorth,5,6,7,8\n";
    for file in [file, as_csv.into()] {
        let checked = app.owner().check_file("type=thing", file).await;
        let properties: Vec<&Json> =
            checked["columns"].as_array().unwrap().iter().map(|own| &own["property"]).collect();
        assert_eq!(properties, ["region", "plan_units", "plan_cost", "actual_units", "actual_cost"]);
        assert_eq!(reading(&checked)[1..], ["North|1|2|3|4", "North|5|6|7|8"]);
    }
}

#[tokio::test]
async fn the_notes_under_a_table_are_no_records() {
    let app = App::start().await;
    let (owner, table) = (app.owner(), "Name,City,Qty\nA,Tartu,1\nB,Elva,2\n");
    for (above, below) in [
        ("", "* estimated,,\n"),
        ("", "\nSource: the office, 2026\nAll rights reserved\n"),
        ("", ",,\nThe figures are not final.,,\n"),
        ("```csv\n", "```\n"),
        ("", "(2 rows)\n"),
    ] {
        let checked = owner.check_file("type=thing", format!("{above}{table}{below}")).await;
        assert_eq!((counts(&checked), &checked["questions"]), ([2, 0, 0, 0], &json!([])), "{below}");
        assert_ne!(checked["sheets"][0]["leftOut"], json!([]));
    }
    assert_eq!(counts(&owner.check_file("type=thing", format!("{table}Cy,,\n")).await), [3, 0, 0, 0]);
    let checked = owner.check_file("type=thing", format!("{table}\nClosing balance,,7\n")).await;
    assert_says(&checked, "questions", "`lastRow` as 3 or 5");
    assert_eq!(counts(&owner.take_step(&checked, "correct", json!({"lastRow": 3})).await), [2, 0, 0, 0]);
}

#[tokio::test]
async fn a_database_keeps_its_kinds_and_the_changes_in_its_log() {
    let app = App::start().await;
    let path = app.mongo.folder.path().join("shop.sqlite");
    let open = rusqlite::Connection::open(&path).unwrap();
    open.execute_batch(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE item (name TEXT, answer TEXT, batch TEXT, price REAL, sold DATETIME, photo BLOB);
         CREATE VIEW cheap AS SELECT name FROM item;
         INSERT INTO item VALUES ('Lamp', 'yes', '03/04/2026', NULL, 1772366400, zeroblob(3000000));",
    )
    .unwrap();
    let (is_done, said) = app.run(&["import", "library", "Olivia Omanik", path.to_str().unwrap(), "--yes"]).await;
    let told = ["price (number, new)", "the view \"cheap\"", "the binary data in \"photo\""];
    assert!(is_done && told.iter().all(|text| said.contains(text)), "{said}");
    let item = app.owner().rows("SELECT answer, batch, sold FROM item").await;
    assert_eq!(item, json!([["yes", "03/04/2026", "2026-03-01T12:00:00"]]));
}

#[tokio::test]
async fn a_file_past_a_limit_is_refused_before_it_is_held() {
    let app = App::start().await;
    let long = "x".repeat(32_000);
    let repeated = workbook(|sheet| sheet.write_row_matrix(0, 0, vec![vec![long.as_str(); 100]; 50]));
    app.owner().send_file("type=thing", repeated).await.refused(400, "bytes of text");
    app.owner().send_file("type=thing", ",".repeat(5 << 20)).await.refused(400, "Row 1 has over 4 MiB");
}

#[tokio::test]
async fn a_result_has_date_cells() {
    let app = App::start().await;
    let request = app
        .owner()
        .posting("ai/query", json!({"sql": "SELECT '2026-03-01', '2026-03-01 12:30:00', '2026-13-01'"}))
        .await;
    let file = request
        .header("accept", abiline_sheets::Format::Xlsx.media_type())
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    let sheets = abiline_sheets::read(&file, &Default::default()).unwrap();
    assert!(matches!(sheets[0].rows[0].cells[..], [Cell::Date(_), Cell::Moment(_), Cell::Text(_)]));
}

#[tokio::test]
async fn rows_that_may_be_no_records_are_refused_or_asked_about() {
    let app = App::start().await;
    let plain = Format::new();
    let words_alone = workbook(|sheet| {
        sheet.merge_range(0, 0, 0, 1, "Name", &plain)?.merge_range(0, 2, 0, 3, "Address", &plain)?;
        sheet.write_row_matrix(1, 0, [["John", "Smith", "Main St", "Leeds"], ["Ann", "Lee", "High St", "York"]])
    });
    let array = workbook(|sheet| {
        sheet.write_row_matrix(0, 0, [["Name", "Sum"], ["A", ""], ["B", ""]])?.write_array_formula(1, 1, 2, 1, "=1")
    });
    for (file, field, said) in [
        (words_alone, "questions", "Is row 2 the header"),
        (array, "counts", "refused:2"),
        (
            "Region,Item,Qty\nNorth,a,2\nNorth,b,3\nNorth Total,,5\nSouth,a,1\nSum Ting,b,7\n".into(),
            "counts",
            "refused:1",
        ),
        ("Name,Qty\nA,2\nB,3\nAverage,2.5\n".into(), "counts", "refused:1"),
        ("Name,Qty\nA,2\n\nSupplier,Rating\nAcme,5\n".into(), "questions", "another table"),
        ("Name,Score,\nAnn,n/a,n/a\nBob,1,2\nCy,3,4\n".into(), "counts", "new:3"),
    ] {
        assert_says(&app.owner().check_file("type=thing", file).await, field, said);
    }
}

#[tokio::test]
async fn a_refused_row_of_a_workbook_keeps_its_numbers() {
    let app = App::start().await;
    let file = workbook(|sheet| {
        sheet.write_row_matrix(
            0,
            0,
            [["Price", "Qty", "Weight"], ["2,50", "1", ""], ["1,50", "2", ""], ["3,50", "oops", ""]],
        )?;
        sheet.write(3, 2, 1.234)
    });
    let import = app.owner().check_file("type=thing", file).await;
    app.owner().take_step(&import, "confirm", json!({"skipRefused": true})).await;
    let refused = app.owner().download(&format!("imports/{}/refused", import["_id"].as_str().unwrap())).await;
    let mended = String::from_utf8(refused).unwrap().replace(";\"oops\";", ";3;");
    assert_eq!(reading(&app.owner().check_file("name=refused.csv", mended).await)[1], "3.5|3|1.234");
}
