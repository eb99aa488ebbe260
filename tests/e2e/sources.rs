//! PostgreSQL, MySQL and SQLite as sources. Each kind has one test, since a server takes long to make.

use std::time::Duration;

use crate::harness::Script::{Call, Change, Write};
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
const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) \
                       SELECT count(*) FROM n a, n b, n c, n d WHERE a.i + b.i + c.i + d.i > 0";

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
    the_models_sqlite_is_translated(&app).await;
    terms_and_published_apis_run_there(&app).await;
    a_slow_statement_is_stopped(&app, &server).await;
    (app, server)
}

async fn only_granted_columns_are_read(app: &App, server: &SqlServer, own: &[&str]) {
    let owner = app.owner();
    // With an account that could do all of it.
    let (_, said) = app.run(&["source", "change", "library", "shop", "--url", &server.owners_url()]).await;
    assert_eq!(said.contains("can write"), server.engine != Engine::Sqlite, "{said}");
    let everywhere = [
        "DELETE FROM tag",
        "SELECT 1; DELETE FROM tag",
        "WITH gone AS (DELETE FROM tag RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM tag",
        "SELECT * INTO copy FROM tag",
        "SELECT * FROM (SELECT * FROM tag FOR UPDATE) t",
        "SELECT * FROM information_schema.columns",
        "SELECT * FROM salary",
        "SELECT (SELECT amount FROM salary)",
        "SELECT 1 FROM tag ORDER BY (SELECT amount FROM salary)",
        "SELECT 4711 IN salary",
        "SELECT * FROM (TABLE salary) s",
        "SELECT * FROM (WITH salary AS (SELECT 1) SELECT * FROM salary) a, salary",
        "WITH salary AS (SELECT * FROM salary) SELECT * FROM salary",
        "SELECT pin FROM customer",
        "SELECT name FROM customer WHERE pin = 'p-4711'",
        "SELECT - -1, '\n, (SELECT amount FROM salary) --' FROM salary",
        "SELECT current_user",
        "SELECT (true, 4711, 1) IN (SELECT * FROM LIKE ('a', 'a'), salary, CAST(1 AS DOUBLE PRECISION))",
        "SELECT 4711 IN (SELECT * FROM.salary)",
    ];
    for sql in everywhere.iter().chain(own) {
        let refusal = run(&owner, sql).await;
        assert!(refusal.status == 400 && refusal.body["problems"][0]["code"] != "sql_limit", "{sql}: {}", refusal.body);
    }
    assert_eq!(rows(&owner, "SELECT count(*) FROM tag;").await, json!([[3]]));
    assert_eq!(run(&owner, "SELECT * FROM customer").await.ok()["columns"], json!(["id", "name", "city", "vip"]));
    let joined = "SELECT count(*) FROM customer NATURAL JOIN (SELECT 'p-4711' AS pin) guess";
    assert_eq!(rows(&owner, joined).await, json!([[3]]));
    assert_eq!(rows(&owner, "SELECT '''''', 'a -- b' /* ; */ -- ;").await, json!([["''", "a -- b"]]));
    let many =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT a.i FROM n a, n b, n c";
    let cut = run(&owner, many).await.ok();
    assert_eq!((cut["rows"].as_array().unwrap().len(), &cut["truncated"]), (10_000, &json!(true)));
    assert_eq!(run(&owner, &format!("SELECT 1{}", "+1".repeat(1_990))).await.status / 100 % 2, 0);
    assert!(app.run(&["source", "change", "library", "shop", "--url", &server.url()]).await.0);
}

async fn the_models_sqlite_is_translated(app: &App) {
    for (written, right) in [
        ("SELECT city FROM customers WHERE name = 'bo \\ lind'", json!([["Oslo"]])),
        ("SELECT substr(city, -2), substr(city, 0, 3) FROM customer WHERE name = 'Cy Ray'", json!([["tu", "Ta"]])),
        (
            "SELECT city, name, ROUND(MAX(id + 0)), COUNT(*) FROM customer WHERE city = 'tartu' GROUP BY city",
            json!([["Tartu", "Cy Ray", 3, 2]]),
        ),
        ("SELECT COUNT(*) FROM customer WHERE vip = 0", json!([[2]])),
        ("SELECT COUNT(*) FROM customer WHERE name LIKE '%RAY'", json!([[1]])),
        ("SELECT SUM(vip), SUM(city = 'Oslo') / COUNT(*) > 0.3 FROM customer", json!([[1, 1]])),
        (
            "SELECT c.name, COUNT(*) FROM customer c JOIN \"order\" o GROUP BY c.id ORDER BY 2 DESC LIMIT 1",
            json!([["Ann O'Neil", 2]]),
        ),
        ("SELECT city, MAX(total) FROM customer JOIN \"order\" ON customer.id = customer_id", json!([["Tartu", 20.2]])),
        ("SELECT total FROM \"order\" ORDER BY total DESC LIMIT 2", json!([[20.2], [10.1]])),
        ("SELECT total FROM \"order\" ORDER BY total LIMIT 2", json!([[5], [10.1]])),
        ("SELECT ROUND(AVG(total), 1) FROM \"order\"", json!([[11.8]])),
        (
            "SELECT strftime('%Y-%m', placed_at), COUNT(*) FROM \"order\" WHERE YEAR(placed_at) = 2025 GROUP BY 1 ORDER BY 1",
            json!([["2025-01", 1], ["2025-03", 2]]),
        ),
        ("SELECT COUNT(*) FROM \"order\" WHERE placed_at BETWEEN '2025-01-31' AND '2025-03-31'", json!([[3]])),
        ("SELECT COUNT(*) FROM \"order\" WHERE placed_at >= '2025-03-05 08:00:00' AND due >= '2025'", json!([[2]])),
        (
            "SELECT COUNT(*) FROM \"order\" WHERE due < DATE('now', 'start of month', '-1 days') AND due LIKE '2025%'",
            json!([[3]]),
        ),
        ("SELECT MAX(julianday(due) - julianday(date(placed_at))) FROM \"order\"", json!([[10]])),
        (
            "SELECT date('2025-03-05', 'weekday 0', '+1 month'), strftime('%w', '2025-03-05')",
            json!([["2025-04-09", "3"]]),
        ),
        ("SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM \"order\")", json!([["Cy Ray"]])),
        (
            "SELECT name FROM customer WHERE id IN (SELECT customer_id FROM \"order\" ORDER BY total LIMIT 1)",
            json!([["Bo \\ Lind"]]),
        ),
        ("SELECT DISTINCT city FROM customer ORDER BY id DESC", json!([["Tartu"], ["Oslo"]])),
        (
            "SELECT customer_id, COUNT(id) FROM tag GROUP BY customer_id ORDER BY 1",
            json!([[1, "Ann O'Neil", 2], [2, "Bo \\ Lind", 1]]),
        ),
        (
            "SELECT city || '!', LENGTH(GROUP_CONCAT(name)) FROM customer WHERE city = 'tartu' GROUP BY city",
            json!([["Tartu!", 17]]),
        ),
        (
            "SELECT c.name FROM customer c JOIN tag t ON t.customer_id = c.id WHERE word = 'NEW' AND word = 'big'",
            json!([["Ann O'Neil"]]),
        ),
    ] {
        app.model.will([Write(written)]);
        let answer = question(&app.owner(), "Tell me of tartu").await;
        assert_eq!(
            answer["rows"],
            right,
            "{written}\n{answer}\n{}",
            app.model.requests().pop().unwrap()["messages"].as_array().unwrap().last().unwrap()
        );
    }
    let prompt = json!(app.model.requests()).to_string();
    assert!(
        prompt.contains("REFERENCES customer(id)") && !prompt.contains("4711") && !prompt.contains("salary"),
        "{prompt}"
    );

    app.model.will([Write("SELECT name FROM pragma_table_info('customer')")]);
    let columns = question(&app.owner(), "What is kept?").await["message"].to_string();
    assert!(columns.contains("- city") && !columns.contains("pin"), "{columns}");
    for script in [Change("UPDATE customer SET city = 'Riga'"), Write("SELECT COUNT(*) FROM tag; DELETE FROM tag")] {
        app.model.will([script]);
        let asked = json!({"source": "shop", "messages": [{"role": "user", "content": "They have all moved to Riga"}]});
        let reply = app.owner().post("ai/chat", asked).await.ok();
        assert!(
            reply["message"].as_str().unwrap().contains("I cannot change this source") && reply["proposal"].is_null(),
            "{reply}"
        );
    }
}

async fn terms_and_published_apis_run_there(app: &App) {
    let owner = app.owner();
    let term = json!({"kind": "term", "name": "local", "type": "Customer", "condition": "city = 'Tartu' AND id > 0", "source": "SHOP"});
    owner.post("admin/semantics", term).await.ok();
    let metric = |expression| json!({"kind": "metric", "name": "revenue", "type": "order", "expression": expression, "source": "shop"});
    owner.post("admin/semantics", metric("total")).await.refused(400, "one figure");
    owner.post("admin/semantics", metric("sum(total) * 10")).await.ok();
    app.model.will([Write(
        "SELECT SUM(revenue) FROM \"order\" o JOIN customer c ON c.id = o.customer_id WHERE c.local = 1",
    )]);
    let revenue = question(&owner, "What is the local revenue?").await;
    assert!((revenue["rows"][0][0].as_f64().unwrap() - 303.0).abs() < 1e-9, "{revenue}");

    let parameters = json!([{"name": "who", "type": "string"}, {"name": "least", "type": "integer"}]);
    let sql = "SELECT city FROM customer WHERE name = :who AND id -:least > 0";
    let api = json!({"path": "city", "sql": sql, "source": "shop", "parameters": parameters, "authentication": "jwt", "live": true, "cacheSeconds": 60});
    owner.post("admin/apis", api).await.ok();
    for (who, right) in [("Bo%20%5C%20Lind", json!([["Oslo"]])), ("%5C'%20OR%201=1%20--%20", json!([]))] {
        assert_eq!(owner.get(&format!("published/city?who={who}&least=-1")).await.ok()["rows"], right);
    }
    app.client("viewer").get("published/city?who=x&least=1").await.refused(404, "not found");
}

async fn a_slow_statement_is_stopped(app: &App, server: &SqlServer) {
    let owner = app.owner();
    let (first, second, entities) =
        tokio::join!(run(&owner, ENDLESS), run(&owner, ENDLESS), owner.rows("SELECT count(*) FROM folder"));
    assert!(entities[0][0].as_u64() > Some(0));
    for reply in [first, second] {
        reply.refused(400, "ran for over 3 s");
    }
    if server.engine == Engine::Sqlite {
        return;
    }
    // Only a cancellation can end this one while the test waits.
    let patient = Server::start(app.command().env("ABILINE_SQL_TIMEOUT", "3600").arg("serve")).await;
    let client = owner.at(&patient.url);
    let asking = tokio::spawn(async move { run(&client, ENDLESS).await });
    let stays = async |count: &str| {
        let before = server.running().await;
        tokio::time::sleep(Duration::from_millis(500)).await;
        before == count && server.running().await == count
    };
    eventually("the statement runs", async || stays("1").await).await;
    asking.abort();
    eventually("the statement is cancelled", async || stays("0").await).await;
}

async fn tls_is_held_to_its_mode(app: &App, server: &SqlServer) {
    let trusted = format!("sslrootcert={}", server.path("ca.pem").display());
    for (options, is_accepted) in
        [("sslmode=require", true), ("sslmode=verify-full", false), (&trusted, true), ("sslmode=disable", true)]
    {
        let (is_saved, said) =
            app.run(&["source", "change", "library", "shop", "--url", &format!("{}?{options}", server.url())]).await;
        assert!(is_saved == is_accepted && (is_saved || said.contains("TLS")), "{options}: {said}");
    }
    let (is_saved, said) =
        app.run(&["source", "change", "library", "shop", "--url", &server.url_of("reader:wrong")]).await;
    assert!(!is_saved && said.contains("refused the account") && !said.contains("reader"), "{said}");
}

async fn a_change_or_an_outage_is_told(app: &App, server: &mut SqlServer) {
    let owner = app.owner();
    server.execute("ALTER TABLE customer RENAME COLUMN pin TO code; DROP TABLE tag").await;
    run(&owner, "SELECT * FROM customer").await.refused(400, "has changed");
    run(&owner, "SELECT * FROM tag").await.refused(400, "no longer in the source");
    owner.put("admin/sources/shop", json!({"hiddenColumns": ["customer.code"]})).await.ok();
    assert_eq!(rows(&owner, "SELECT count(*) FROM customer").await, json!([[3]]));
    server.go_away().await;
    let refusal = run(&owner, "SELECT 1").await.refused(503, "source_unavailable").to_string();
    assert!(!refusal.contains("127.0.0.1") && !refusal.contains("shop.db") && !app.server.log().contains("lily"));
    owner.put("admin/sources/shop", json!({"everyone": false})).await.ok();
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
    app.model.will([Write("SELECT MAX(price), MAX(took) FROM job")]);
    assert_eq!(question(&owner, "Tell me").await["rows"], json!([[100, "10 days"]]));
    // The parser cannot see into a view, so this is the transaction's refusal.
    run(&owner, "SELECT * FROM counting").await.refused(400, "read-only");
    app.model.will([Write(
        "SELECT mood, tags, COUNT(id) FROM lab_odd_one WHERE tags = 'B C' AND mood LIKE 'cr%' GROUP BY mood, tags",
    )]);
    assert_eq!(question(&owner, "Tell me").await["rows"], json!([["cross", "b c", 1]]));
    assert!(json!(app.model.requests()).to_string().contains("big NUMERIC, -- In cents"));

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

#[tokio::test]
async fn administrators_add_only_allowed_hosts_and_choose_who_may_ask() {
    let server = SqlServer::start(Engine::Postgres).await;
    let app = App::with(&[("SOURCE_HOSTS", &format!("db.example.org, 127.0.0.1:{}", server.port))]).await;
    let (owner, viewer) = (app.owner(), app.client("viewer"));
    server.execute(SHOP).await;
    let adding = |url: String| json!({"name": "shop", "url": url, "hiddenColumns": ["customer.pin"]});
    viewer.post("admin/sources", adding(server.url())).await.refused(403, "administrators");
    for (url, status, why) in [
        (server.url().replace("127.0.0.1", "localhost"), 403, "ABILINE_SOURCE_HOSTS"),
        (format!("sqlite:{}", server.path("shop.db").display()), 403, "operator"),
        (format!("{}?sslrootcert={}", server.url(), server.path("ca.pem").display()), 403, "operator"),
        (server.url() + "?host=localhost", 400, "only the options"),
        (server.url_of("reader:lily"), 400, "refused the account"),
    ] {
        assert!(!owner.post("admin/sources", adding(url)).await.refused(status, why).to_string().contains("lily"));
    }
    assert!(owner.post("admin/sources", adding(server.owners_url())).await.ok()["warnings"][0].is_string());
    owner.post("admin/sources", adding(server.url())).await.refused(409, "taken");
    owner.put("admin/sources/shop", json!({"tables": ["customers"]})).await.refused(400, "did you mean `customer`");
    assert_eq!(owner.put("admin/sources/shop", json!({"url": server.url()})).await.ok()["warnings"], json!([]));

    let unknown = viewer.post("ai/query", json!({"source": "shoe", "sql": "SELECT 1"})).await.refused(404, "not found");
    assert_eq!(run(&viewer, "SELECT 1").await.body.to_string().replace("shop", "shoe"), unknown.to_string());
    viewer.post("ai/sessions", json!({"source": "shop"})).await.refused(404, "not found");
    assert_eq!(viewer.get("sources").await.ok(), json!({"sources": []}));
    app.other_database().await.get("/api/other/sources/shop").await.refused(404, "not found");
    owner.put("admin/sources/shop", json!({"people": [person("viewer")]})).await.ok();
    assert_eq!(viewer.get("sources").await.ok()["sources"][0]["kind"], "postgresql");
    assert!(!viewer.get("sources/shop").await.ok().to_string().contains("pin"));

    // A model that calls tools gets the one, and writes the source's own dialect.
    let session = format!(
        "ai/sessions/{}",
        viewer.post("ai/sessions", json!({"source": "shop", "scenario": "data_query"})).await.ok()["_id"]
            .as_str()
            .unwrap()
    );
    app.model.will([Call("run_query", json!({"sql": "SELECT count(*)::int FROM \"Order\""})), Script::say("Four.")]);
    let events = viewer.say(&session, json!({"content": "How many orders?"})).await;
    assert!(events.iter().any(|(name, data)| name == "result" && data["rows"] == json!([[4]])), "{events:?}");
    let request = app.model.requests().remove(0);
    assert!(request["tools"].as_array().unwrap().len() == 1 && request["tools"].to_string().contains("PostgreSQL"));
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("\"Order\"(id integer key"), "{request}");

    let agent = owner.post("admin/agents", json!({"code": "clerk", "tools": ["run_query", "list_sources"]})).await.ok();
    for (call, told) in [
        (op("list_sources", json!({"source": "shop"})), "customer.id"),
        (op("run_query", json!({"sql": "SELECT max(city) FROM customer", "source": "shop"})), "Tartu"),
    ] {
        assert!(owner.call_as_agent(&agent, call).await.ok().to_string().contains(told));
    }
    let log = owner.get("admin/logs").await.ok().to_string();
    let stored = app.data.collection("abiline_sources").find_one(bson::doc! {}).await.unwrap().unwrap();
    let seen = [
        log.clone(),
        stored.to_string(),
        owner.get("admin/sources/shop").await.ok().to_string(),
        request.to_string(),
        app.server.log(),
    ];
    assert!(log.contains("\"dataSource\":\"shop\"") && !seen.concat().contains("lily"), "{seen:?}");

    for (setting, status) in [("ABILINE_SOURCE_HOSTS", 403), ("ABILINE_JWT_SECRET", 409)] {
        let other = Server::start(app.command().env(setting, "another.example.org").arg("serve")).await;
        let token = app
            .command()
            .env(setting, "another.example.org")
            .args(["token", "library", &person("owner")])
            .output()
            .await
            .unwrap();
        let client = owner.at(&other.url).holding(String::from_utf8(token.stdout).unwrap().trim());
        run(&client, "SELECT 1").await.refused(status, setting);
    }
    owner.delete("admin/sources/shop").await.ok();
    viewer.post(&format!("{session}/messages"), json!({"content": "And now?"})).await.refused(404, "not found");
}
