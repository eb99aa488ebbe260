//! Files as people save them.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::harness::import::*;
use crate::harness::*;

#[tokio::test]
async fn the_forms_of_one_table_give_the_same_rows() {
    let app = App::start().await;
    let wanted = ["string|number|date|boolean", "Öö, ja|1234.5|2027-03-04|true", "007|-0.25|2027-03-15|false"];
    let utf16: Vec<u8> = "\u{FEFF}Name\tPrice\tDue\tPaid\r\nÖö, ja\t1234,5\t4.3.2027\tjah\r\n007\t-0,25\t15.3.2027\tei"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [&[u8]; 7] = [
        "Name,Price,Due,Paid\n\"Öö, ja\",1234.5,2027-03-04,true\n007,-0.25,2027-03-15,false\n".as_bytes(),
        "\u{FEFF}Name;Price;Due;Paid\r\nÖö, ja;1.234,50 €;04.03.2027;Yes\r\n007;−0,25 €;15.03.2027;No\r\n".as_bytes(),
        "Stock list;;;\n\nName;Price;Due;Paid;;\n;;;\n Öö, ja ;1 234,5;04/03/2027;TRUE\n\n007;-0,25;15/03/2027;FALSE\n;;;\n".as_bytes(),
        "Name,Price,Due,Paid\r\"Öö, ja\",\"$1,234.50\",3/4/2027,yes\r\"=\"\"007\"\"\",($0.25),3/15/2027,no".as_bytes(),
        "sep=;\nName;Price;Due;Paid\nÖö, ja;1234.5;4 March 2027;yes\n007;-.25;Mar 15, 2027;no\n".as_bytes(),
        "Report,2027-01-01\nName,Price,Due,Paid\n\"Öö, ja\",1234.5,2027/03/04 00:00:00,true\n007,-0.25,2027/03/15 00:00:00,false".as_bytes(),
        &utf16,
    ];
    for file in files {
        let checked = app.owner().check_file("type=thing", file).await;
        assert_eq!(
            (reading(&checked), &checked["questions"]),
            (wanted.map(String::from).into(), &json!([])),
            "{}",
            String::from_utf8_lossy(file)
        );
    }
    let latin = b"Name;Price;Due;Paid\n\xD6\xF6, ja;1234,5;4.3.2027;ja\n007;-0,25;15.3.2027;nein\n";
    app.owner().send_file("type=thing", latin).await.refused(400, "name its `encoding`");
    assert_eq!(reading(&app.owner().check_file("type=thing&encoding=windows-1252", latin).await), wanted);

    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read this first").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "Stock list").unwrap().write_row(2, 0, ["Name", "Price", "Due", "Paid"]).unwrap();
    let (day, as_date) = (ExcelDateTime::from_ymd(2027, 3, 4).unwrap(), Format::new().set_num_format("dd/mm/yy"));
    sheet
        .write(3, 0, "Öö, ja")
        .unwrap()
        .write(3, 1, 1234.5)
        .unwrap()
        .write_with_format(3, 2, &day, &as_date)
        .unwrap()
        .write(3, 3, true)
        .unwrap();
    sheet.write_row(5, 0, ["007", "-0,25", "15.03.2027", "no"]).unwrap();
    assert_eq!(reading(&app.owner().check_file("type=thing", workbook.save_to_buffer().unwrap()).await), wanted);
}

#[tokio::test]
async fn what_a_column_leaves_open_is_asked_and_what_is_no_data_is_refused() {
    let app = App::start().await;
    let owner = app.owner();
    let checked = owner.check_file("type=thing", "Name;Price;Due\nA;1,234;03/04/2027\nB;2,500;05/06/2027\n").await;
    assert_eq!(checked["questions"].as_array().unwrap().len(), 2);
    owner.on_import(&checked, "confirm", json!({"skipRefused": true})).await.refused(409, "could be thousands");
    let answers = json!({"columns": [{"name": "Price", "decimal": "point"}, {"name": "Due", "dateOrder": "mdy"}]});
    assert_eq!(reading(&owner.take_step(&checked, "correct", answers).await)[1], "A|1234|2027-03-04");

    for (file, said) in [
        ("Name,Born\nA,15.03.45\n", "1900s"),
        ("Name,Price\nA,1\nB,lots\nC,2\n", "is not a number"),
        ("A,1.5\nB,2.5\n", "the header"),
        ("Name,Colour,Price\nA,red,1\nB,blue,2\nTotal,,3\n", "totals"),
        ("Item,Amount\nA,10\nB,20\nTotal,30\n", "totals"),
        ("Item,Amount\nA,10\nSubtotal,10\nB,20\n", "totals"),
        ("Name,Barcode\nA,4.00638E+12\n", "cut its last digits off"),
        ("Name\nSmith, John\nDoe, Jane\n", "the header"),
        ("Name,City\nA,#N/A\nB,Tartu\n", "a formula that has failed"),
        ("Name,Price\nA,1\nB,1,5\nC,2\n", "more cells than the header"),
        ("Name,Note\nA,x\nName,Note\n", "repeats the header"),
    ] {
        let checked = owner.check_file("type=thing", file).await;
        assert!(json!([checked["questions"], checked["problems"]]).to_string().contains(said), "{checked}");
    }
    let checked = owner.check_file("type=thing", "Name,Due\nA,46450\n").await;
    assert!(checked["columns"][1]["note"].as_str().unwrap().contains("dates"));
    let as_dates = owner.take_step(&checked, "correct", json!({"columns": [{"name": "Due", "kind": "date"}]})).await;
    assert_eq!(reading(&as_dates)[1], "A|2027-03-04");

    let checked =
        owner.check_file("name=billing.csv", "Billing City,Fee,Part,Lot\nTartu,$10,01.10,12E3\nElva,€10,1.5,7\n").await;
    assert_eq!(reading(&checked)[..2], ["string|string|string|string", "Tartu|$10|01.10|12E3"]);
    assert_eq!(checked["columns"][0]["property"], "imported_billing_city");
    let checked = owner.check_file("type=thing", "Country,Folder\nNO,Fiction\n").await;
    assert_eq!(reading(&checked)[1], "NO|Fiction");
    assert!(checked["columns"][1]["note"].as_str().unwrap().contains("`target` folder"));
    owner.apply([and(define("book", "shown", "date"), "list", true)]).await;
    let checked = owner.check_file("type=book", "name,shown\nA,03/04/2027; 05/16/2027\n").await;
    assert_eq!(reading(&checked)[1], "A|2027-03-04; 2027-05-16");

    let wide = "x,".repeat(201);
    for (file, said) in [
        ("", "empty"),
        ("a,b\n1,\"2\n3,4\n", "row 2 is never closed"),
        ("a,b,c\n1,\"Big Joe,x\n2,Ann,y\n3,\"Bob\",z\n", "In row 2, a cell begins with a quote"),
        (&wide, "200 columns"),
        ("PK\u{3}\u{4}", "workbook"),
    ] {
        owner.send_file("type=thing", file).await.refused(400, said);
    }
    owner.send_file("", "a\n1\n").await.refused(400, "which `type`");
}

#[tokio::test]
async fn a_workbook_and_a_database_bring_their_references() {
    let app = App::start().await;
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .set_name("Orders")
        .unwrap()
        .write_row_matrix(0, 0, [["No", "Client ID"], ["A1", "2"], ["A2", "1"]])
        .unwrap();
    workbook
        .add_worksheet()
        .set_name("Clients")
        .unwrap()
        .write_row_matrix(0, 0, [["ID", "Name"], ["1", "Acme"], ["2", "Birch"]])
        .unwrap();
    app.owner().import("", workbook.save_to_buffer().unwrap()).await;
    assert_eq!(app.data.values("A1", "client").await, ["Birch"]);

    let path = app.mongo.folder.path().join("music.sqlite");
    rusqlite::Connection::open(&path).unwrap().execute_batch(
        "CREATE TABLE Song (SongId INTEGER PRIMARY KEY, Title TEXT, BandId INTEGER REFERENCES Band, Zip TEXT, Made DATETIME);
         CREATE TABLE Band (BandId INTEGER PRIMARY KEY, Name TEXT, Follows INTEGER REFERENCES Band (BandId));
         CREATE TABLE Likes (BandId REFERENCES Band, SongId REFERENCES Song, PRIMARY KEY (BandId, SongId));
         INSERT INTO Band VALUES (1, 'Early', 2), (2, 'Late', NULL);
         INSERT INTO Song VALUES (7, 'Hum', 2, '10115', '2020-05-01 00:00:00');
         INSERT INTO Likes VALUES (1, 7), (2, 7);",
    ).unwrap();
    let import = async |flags: &[&str]| {
        app.run(&[&["import", "library", "Olivia Omanik", path.to_str().unwrap()], flags].concat()).await
    };
    let (is_done, said) = import(&[]).await;
    assert!(
        !is_done && said.contains("BandId → band (reference to band by band_id, new)") && said.contains("--yes"),
        "{said}"
    );
    assert_eq!(app.data.named("Hum").await, 0);
    let (is_done, said) = import(&["--yes"]).await;
    assert!(is_done && said.contains("5 new"), "{said}");
    let joined = "SELECT s.name, s.zip, s.made, b.name, f.name FROM song s JOIN band b ON b._id = s.band JOIN band f ON f.follows = b._id";
    assert_eq!(app.owner().rows(joined).await, json!([["Hum", "10115", "2020-05-01T00:00:00", "Late", "Early"]]));
    assert!(import(&["--yes"]).await.1.contains("0 new, 0 changed, 5 unchanged"));
    let (_, id) = said.trim().rsplit_once(' ').unwrap();
    assert!(app.run(&["undo-import", "library", "Olivia Omanik", id]).await.0);
    assert_eq!(app.data.named("Hum").await + app.data.named("band").await, 0);
}
