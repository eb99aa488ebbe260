//! A source's numbers, times and letters are the right ones.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{grant, rows, run};
use crate::harness::*;

async fn in_zone(app: &App, zone: &str, sql: &str) -> Json {
    app.owner().post("ai/query", json!({"source": "shop", "sql": sql, "timeZone": zone})).await.ok()
}

pub async fn numbers_are_numbers(app: &App, engine: Engine) {
    let owner = app.owner();
    let mean = rows(&owner, "SELECT avg(CASE id WHEN 1 THEN 1 ELSE 2 END) FROM customer").await;
    // MySQL itself keeps four decimals.
    assert_eq!(mean, json!([[if engine == Engine::MySql { 1.6667 } else { 5.0 / 3.0 }]]));
    let long = rows(&owner, "SELECT 123456789012.345678, -0.12345678901234567890, 1234567890123456.000, '1.5'").await;
    assert_eq!(long, json!([[123_456_789_012.345_67, -0.123_456_789_012_345_68, 1_234_567_890_123_456_u64, "1.5"]]));
}

pub async fn postgresqls_own_types_are_numbers(app: &App, server: &SqlServer) {
    server
        .execute(
            "CREATE DOMAIN share AS NUMERIC NOT NULL; CREATE TABLE fee (price MONEY, part share);
        INSERT INTO fee VALUES (-1234.5, 0.25), (0.05, 1)",
        )
        .await;
    grant(app, &["fee"]).await;
    let fees = run(&app.owner(), "SELECT *, part FROM fee ORDER BY price").await.ok();
    assert_eq!(fees["rows"], json!([[-1234.5, 0.25, 0.25], [0.05, 1, 1]]));
    assert_eq!(fees["columns"], json!(["price", "part", "part"]));
}

pub async fn now_is_local(app: &App, engine: Engine) {
    let sql = match engine {
        Engine::Postgres => "SELECT localtimestamp(0), extract(epoch FROM now())",
        Engine::MySql => "SELECT now(), unix_timestamp(now())",
        Engine::Sqlite => "SELECT datetime('now'), unixepoch('now')",
    };
    for zone in ["Pacific/Kiritimati", "America/Sao_Paulo"] {
        let row = in_zone(app, zone, sql).await["rows"][0].take();
        let shown = TimeZone::get(zone).unwrap().to_timestamp(row[0].as_str().unwrap().parse().unwrap()).unwrap();
        for second in [shown.as_second(), row[1].as_f64().unwrap() as i64] {
            assert!((Timestamp::now().as_second() - second).abs() < 600, "{zone}: {row}");
        }
    }
}

/// The server has no tables of time zones, as after a plain installation.
pub async fn mysql_has_summer_and_winter_time(app: &App, server: &SqlServer) {
    server.execute("CREATE TABLE visit (id INTEGER, at TIMESTAMP(3) NULL, noted DATETIME); INSERT INTO visit VALUES
        (1, '2025-01-31 21:30:00.5', '2025-01-31 23:30'), (2, '2025-06-30 21:30', '2025-07-01 00:30'),
        (3, '2025-03-30 00:59:59', NULL), (4, '2025-03-30 01:00', NULL), (5, '2025-10-26 01:00', NULL), (6, NULL, NULL)").await;
    assert_eq!(server.execute("SELECT count(*) FROM mysql.time_zone_name").await, "0");
    grant(app, &["visit"]).await;
    let ask = async |sql: &str| in_zone(app, "Europe/Tallinn", sql).await;
    assert_eq!(
        ask("SELECT * FROM visit ORDER BY id").await["rows"],
        json!([
            [1, "2025-01-31 23:30:00.500", "2025-01-31 23:30:00"],
            [2, "2025-07-01 00:30:00.000", "2025-07-01 00:30:00"],
            [3, "2025-03-30 02:59:59.000", null],
            [4, "2025-03-30 04:00:00.000", null],
            [5, "2025-10-26 03:00:00.000", null],
            [6, null, null]
        ])
    );
    server.execute("SET sql_mode = ''; UPDATE visit SET at = '0000-00-00' WHERE id = 6").await;
    assert_eq!(ask("SELECT id FROM visit WHERE at = 0").await["rows"], json!([[6]]));
    assert_eq!(ask("SELECT count(at) FROM visit").await["rows"], json!([[6]]));
    let by_day = "SELECT id FROM visit v WHERE date(v.at) IN ('2025-01-31', '2025-07-01') ORDER BY id";
    assert_eq!(ask(by_day).await["rows"], json!([[1], [2]]));
    let converted = ask("SELECT from_unixtime(1738359000, '%d %H:%i'), from_unixtime(1751319000), unix_timestamp(noted),
        convert_tz('2025-03-20 12:00:00', 'America/New_York', 'Europe/Tallinn'), convert_tz(noted, 'Europe/Tallinn', '+00:00')
        FROM visit WHERE id < 3 ORDER BY id").await;
    let row = |seconds, utc| json!(["31 23:30", "2025-07-01 00:30:00", seconds, "2025-03-20 18:00:00", utc]);
    assert_eq!(
        converted["rows"],
        json!([row(1_738_359_000, "2025-01-31 21:30:00"), row(1_751_319_000, "2025-06-30 21:30:00")])
    );
    assert_eq!(converted["columns"][0], "from_unixtime(1738359000, '%d %H:%i')");
    let nested = format!("SELECT {}0{}", "unix_timestamp(from_unixtime(".repeat(8), "))".repeat(8));
    let asked = json!({"source": "shop", "sql": nested, "timeZone": "Europe/Tallinn"});
    app.owner().post("ai/query", asked).await.refused(400, "too many times");
}

pub async fn a_files_views_and_indexes_know_the_zone_and_every_letter(app: &App, server: &SqlServer) {
    server
        .execute(
            "CREATE TABLE visit (who TEXT, at INTEGER); CREATE INDEX by_day ON visit (date(at, 'unixepoch'));
        INSERT INTO visit VALUES ('ÕIE', 1751319000);
        CREATE VIEW shown AS SELECT datetime(at, 'unixepoch', 'localtime') FROM visit WHERE who LIKE 'õi%'",
        )
        .await;
    grant(app, &["visit", "shown"]).await;
    let sql = "SELECT * FROM shown, visit WHERE date(at, 'unixepoch') = '2025-06-30'";
    assert_eq!(
        in_zone(app, "Europe/Tallinn", sql).await["rows"],
        json!([["2025-07-01 00:30:00", "ÕIE", 1_751_319_000]])
    );
}
