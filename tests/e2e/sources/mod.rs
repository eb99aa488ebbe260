//! PostgreSQL, MySQL and SQLite as sources. Each kind has two long tests, since a server takes long to make.

mod admin;
mod asking;
mod connection;
mod guard;
mod hiding;
mod pooler;
mod values;

use asking::{terms_and_published_apis_run_there, the_models_own_dialect_runs_with_its_names_mapped};
use connection::{a_change_or_an_outage_is_told, a_slow_statement_is_stopped, tls_is_held_to_its_mode};
use guard::only_granted_columns_are_read;

use crate::differential;
use crate::harness::Script::Write;
use crate::harness::*;

const SHOP: &str = r#"
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), vip BOOLEAN, pin VARCHAR(9));
    CREATE TABLE "Order" (id INTEGER PRIMARY KEY, customer_id INTEGER, "Placed At" TIMESTAMP, due DATE,
        total DECIMAL(10, 2), FOREIGN KEY (customer_id) REFERENCES customer (id));
    CREATE TABLE tag (customer_id INTEGER, word VARCHAR(20), FOREIGN KEY (customer_id) REFERENCES customer (id));
    CREATE TABLE salary (amount INTEGER);
    INSERT INTO customer VALUES (1, 'Ann O''Neil', 'Tartu', TRUE, 'p-4711'), (2, 'Bo \ Lind', 'Oslo', FALSE, 'p-4712'),
        (3, 'Cy Ray', 'Tartu', NULL, 'p-4713');
    INSERT INTO "Order" VALUES (1, 1, '2025-01-31 12:00:00', '2025-02-10', 10.10), (2, 1, '2025-03-05 08:00:00', '2025-03-06', 20.20),
        (3, 2, '2024-12-24 18:00:00', NULL, 5.00), (4, NULL, '2025-03-31 23:00:00', '2025-04-01', NULL);
    INSERT INTO tag VALUES (1, 'new'), (1, 'big'), (2, 'new');
    INSERT INTO salary VALUES (4711)"#;

async fn run(client: &Client, sql: &str) -> Reply {
    client.post("ai/query", json!({"source": "shop", "sql": sql})).await
}

async fn rows(client: &Client, sql: &str) -> Json {
    run(client, sql).await.ok()["rows"].take()
}

async fn question(client: &Client, text: &str) -> Json {
    client.post("ai/query", json!({"source": "shop", "messages": [{"role": "user", "content": text}]})).await.ok()
}

async fn shop(engine: Engine, settings: &[(&str, &str)]) -> (App, SqlServer) {
    let (app, server) = tokio::join!(App::with(settings), SqlServer::start(engine));
    server.execute(SHOP).await;
    let (is_added, said) = app
        .run(&[
            "source",
            "add",
            "library",
            "Shop",
            &server.url(),
            "--tables",
            "customer,order,tag",
            "--hide",
            "customer.PIN",
        ])
        .await;
    assert!(is_added && !said.contains("can write"), "{said}");
    (app, server)
}

async fn check_all(engine: Engine, refused: &[&str]) -> (App, SqlServer) {
    let (app, server) = shop(engine, &[("LLM", "ollama"), ("SQL_TIMEOUT", "3")]).await;
    only_granted_columns_are_read(&app, &server, refused).await;
    the_models_own_dialect_runs_with_its_names_mapped(&app, engine).await;
    terms_and_published_apis_run_there(&app, engine).await;
    a_slow_statement_is_stopped(&app, &server).await;
    server.execute(differential::TABLES).await;
    grant(&app, &["store", "sale"]).await;
    differential::compare(&app, engine, Some("shop")).await;
    grant(&app, &[]).await;
    (app, server)
}

async fn grant(app: &App, tables: &[&str]) {
    let all = [&["customer", "Order", "tag"], tables].concat();
    app.owner().put("admin/sources/shop", json!({"tables": all})).await.ok();
}

#[tokio::test]
async fn postgresql_is_a_source() {
    let (app, mut server) = check_all(
        Engine::Postgres,
        &[
            "SELECT nextval('s')",
            "SELECT set_config('statement_timeout', '0', true)",
            "SELECT pg_sleep(1)",
            "SELECT pg_catalog.lower('a')",
            "SELECT \"pg_read_file\"('PG_VERSION')",
            "SELECT * FROM pg_read_file('PG_VERSION')",
            "SELECT f.pg_read_file FROM unnest(ARRAY['PG_VERSION']) f",
            "SELECT ('PG_VERSION'::text).pg_read_file",
            "SELECT query_to_xml('SELECT * FROM salary', true, true, '')",
            "SELECT * FROM pg_authid",
            "SELECT * FROM ONLY salary",
            "SELECT * FROM public.salary",
            "SELECT 'salary'::regclass",
            "SELECT ('reader'::text).regrole",
            "SELECT g.regtype FROM unnest(ARRAY['salary']) g",
            "SELECT row_to_json('(,,,,)'::customer)",
            "SELECT (c).pin FROM customer c",
            "SELECT 1 OPERATOR(pg_catalog.+) 1",
            "SELECT U&'\\0041'",
        ],
    )
    .await;
    let owner = app.owner();
    let whole =
        rows(&owner, "SELECT c::text, to_jsonb(c.*), '\\', $$'$$, E'\\'' FROM public.customer c ORDER BY id").await;
    assert!(
        whole[0][0] == "(1,\"Ann O'Neil\",Tartu,t)" && whole[0][2] == "\\" && !whole.to_string().contains("4711"),
        "{whole}"
    );
    run(&owner, "SELECT lpad('', 100000000)").await.refused(400, "A row is over");

    server.execute(r#"
        CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE SCHEMA lab; CREATE SEQUENCE s;
        CREATE TABLE lab."Odd ""one" (big BIGINT, fine NUMERIC, short NUMERIC, at TIMESTAMPTZ, id UUID PRIMARY KEY, mood mood,
            tags TEXT[], doc JSONB, raw BYTEA);
        COMMENT ON COLUMN lab."Odd ""one".big IS 'In cents';
        INSERT INTO lab."Odd ""one" VALUES (9007199254740993, -12345678901234567890.123456789, 0.10, '2025-07-01 22:30+00',
            'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'cross', '{a,"b c"}', '{"n": 1.50}', '\xff00');
        CREATE FUNCTION city(int) RETURNS int LANGUAGE SQL RETURN (SELECT amount FROM salary);
        CREATE FUNCTION pay(tag) RETURNS int LANGUAGE SQL RETURN (SELECT amount FROM salary);
        CREATE TABLE job (price MONEY, took INTERVAL); INSERT INTO job VALUES (9, '9 days'), (100, '10 days');
        CREATE VIEW counting AS SELECT nextval('s'); GRANT ALL ON s TO reader"#).await;
    grant(&app, &["lab.Odd \"one", "counting", "job"]).await;
    let exact = json!({"source": "shop", "sql": "SELECT * FROM lab.\"Odd \"\"one\" WHERE mood = 'cross'::mood", "timeZone": "Europe/Tallinn"});
    assert_eq!(
        owner.post("ai/query", exact).await.ok()["rows"][0],
        json!([
            "9007199254740993",
            "-12345678901234567890.123456789",
            0.1,
            "2025-07-02 01:30:00+03",
            "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
            "cross",
            "{a,\"b c\"}",
            "{\"n\": 1.50}",
            "\\xff00"
        ])
    );
    for sql in ["SELECT (7).city", "SELECT t.pay FROM tag t", "SELECT 1 AS pay, t.pay FROM (SELECT * FROM tag) t"] {
        run(&owner, sql).await.refused(400, "the function");
    }
    assert_eq!(rows(&owner, "SELECT c.city FROM (SELECT * FROM customer) c WHERE c.id = 2").await, json!([["Oslo"]]));
    app.model.will([Write("SELECT MAX(price::numeric), MAX(took) FROM job")]);
    assert_eq!(question(&owner, "Tell me").await["rows"], json!([[100, "10 days"]]));
    // The parser cannot see into a view, so this is the transaction's refusal.
    run(&owner, "SELECT * FROM counting").await.refused(400, "read-only");
    app.model
        .will([Write("SELECT mood, COUNT(id) FROM odd_one WHERE 'b c' = ANY(tags) AND mood = 'cross' GROUP BY mood")]);
    assert_eq!(question(&owner, "Tell me").await["rows"], json!([["cross", 1]]));
    assert!(json!(app.model.requests()).to_string().contains("big NUMERIC /* In cents */"));

    tls_is_held_to_its_mode(&app, &server).await;
    server.execute("DROP FUNCTION pay").await;
    a_change_or_an_outage_is_told(&app, &mut server).await;
}

#[tokio::test]
async fn mysql_is_a_source() {
    let (app, mut server) = check_all(
        Engine::MySql,
        &[
            "SELECT name FROM customer INTO OUTFILE 'names'",
            "SELECT name INTO @kept FROM customer",
            "SELECT LOAD_FILE('auto.cnf')",
            "SELECT SLEEP(1)",
            "SELECT GET_LOCK('a', 1)",
            "SELECT 1 /*!50000 , (SELECT amount FROM salary) */",
            "SELECT 1 /*! ; DELETE FROM tag */",
            "SELECT @@datadir",
            "SELECT id FROM customer WHERE BINARY city = 'oslo'",
            "SELECT @a := 1",
            "SELECT * FROM tag LOCK IN SHARE MODE",
            "SELECT * FROM mysql.user",
            "SELECT shop.customer.pin FROM customer",
            "SELECT `a\\` FROM salary -- `",
        ],
    )
    .await;
    let owner = app.owner();
    let texts = r#"SELECT /*+ MAX_EXECUTION_TIME(0) */ 'a\', 1 -- ', "b\\" /*M! , 2 */ # , 3"#;
    assert_eq!(rows(&owner, texts).await, json!([["a', 1 -- ", "b\\"]]));

    server.execute(r#"
        CREATE TABLE "Odd `one" (big BIGINT UNSIGNED, fine DECIMAL(40, 9), at TIMESTAMP, mood ENUM('calm', 'it''s'), doc JSON,
            raw BINARY(2), flag BIT(3));
        INSERT INTO "Odd `one" VALUES (18446744073709551615, -12345678901234567890.123456789, '2025-07-01 22:30:00', 'it''s',
            '{"n": [1]}', x'ff00', b'101');
        SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'"#).await;
    grant(&app, &["Odd `one"]).await;
    let exact = json!({"source": "shop", "sql": "SELECT *, '\\\\' FROM `Odd ``one`", "timeZone": "Asia/Kolkata"});
    assert_eq!(
        owner.post("ai/query", exact).await.ok()["rows"][0],
        json!([
            "18446744073709551615",
            "-12345678901234567890.123456789",
            "2025-07-02 04:00:00",
            "it's",
            "{\"n\": [1]}",
            "\\xff00",
            5,
            "\\"
        ])
    );
    tls_is_held_to_its_mode(&app, &server).await;
    a_change_or_an_outage_is_told(&app, &mut server).await;
}

#[tokio::test]
async fn sqlite_is_a_source() {
    let (app, mut server) = check_all(
        Engine::Sqlite,
        &[
            "SELECT * FROM sqlite_schema",
            "SELECT * FROM pragma_table_info('customer')",
            "SELECT * FROM main.salary",
            "SELECT * FROM 'salary'",
            "SELECT \"pin\" FROM [customer]",
            "SELECT load_extension('x')",
            "ATTACH 'other.db' AS other",
        ],
    )
    .await;
    assert_eq!(
        rows(&app.owner(), "SELECT 9007199254740993, x'ff00', 0x10 + 1 FROM main.tag LIMIT 1").await,
        json!([["9007199254740993", "\\xff00", 17]])
    );
    a_change_or_an_outage_is_told(&app, &mut server).await;
}

async fn check_defaults(engine: Engine) {
    let (app, server) = shop(engine, &[]).await;
    values::numbers_are_numbers(&app, engine).await;
    values::now_is_local(&app, engine).await;
    match engine {
        Engine::Postgres => values::postgresqls_own_types_are_numbers(&app, &server).await,
        Engine::MySql => values::mysql_has_summer_and_winter_time(&app, &server).await,
        Engine::Sqlite => values::a_files_views_and_indexes_know_the_zone_and_every_letter(&app, &server).await,
    }
    if engine != Engine::Sqlite {
        connection::a_certificate_is_checked_off_loopback(&app, &server).await;
        connection::a_right_to_write_is_found_through_a_role(&app, &server).await;
    }
    hiding::what_reads_a_hidden_column_is_withheld(&app, &server).await;
    hiding::a_hidden_column_does_not_come_back(&app, &server).await;
}

#[tokio::test]
async fn postgresql_is_right_and_safe_by_default() {
    check_defaults(Engine::Postgres).await;
}

#[tokio::test]
async fn mysql_is_right_and_safe_by_default() {
    check_defaults(Engine::MySql).await;
}

#[tokio::test]
async fn sqlite_is_right_and_safe_by_default() {
    check_defaults(Engine::Sqlite).await;
}
