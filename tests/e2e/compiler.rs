//! Changes in SQL, compiled to operations with no model.

use fastrand::Rng;
use rusqlite::types::Value as Cell;

use crate::harness::*;

async fn plan(client: &Client, sql: &str) -> Reply {
    client.post("ai/plan", json!({"sql": sql})).await
}

/// Executes what the statements come to, and returns the names of the operations.
async fn run(client: &Client, sql: &str) -> Vec<String> {
    let planned = plan(client, sql).await;
    assert_eq!(planned.status, 200, "{sql}: {}", planned.body);
    let operations = planned.ok()["operations"].as_array().unwrap().clone();
    if !operations.is_empty() {
        client.apply(operations.clone()).await;
    }
    operations.iter().map(|each| each["op"].as_str().unwrap().to_owned()).collect()
}

const TABLES: &str = "
    CREATE TABLE bin (name TEXT, floor REAL);
    CREATE TABLE part (name TEXT, stock REAL, price REAL, sold BOOLEAN, due DATE, bin TEXT REFERENCES bin)";

fn statement(random: &mut Rng, number: usize) -> String {
    let mut one = |choices: &[&str]| (*random.choice(choices).unwrap()).replace('#', &random.u8(0..9).to_string());
    let condition = one(&[
        "stock > #",
        "price IS NULL OR sold",
        "NOT sold",
        "name LIKE '%#%'",
        "stock <> # AND due < '2027-06-01'",
        "bin IN (SELECT _id FROM bin WHERE floor < #)",
        "EXISTS (SELECT 1 FROM bin b WHERE b._id = part.bin AND b.floor = part.stock)",
        "name = (SELECT max(name) FROM part)",
    ]);
    let value = one(&[
        "stock = stock + #, price = stock",
        "price = price * 1.25",
        "price = NULL, sold = TRUE",
        "sold = stock > #",
        "due = date(due, '+# months')",
        "stock = CASE WHEN sold THEN 0 ELSE coalesce(stock, #) END",
        "name = name || 'x'",
        "bin = (SELECT _id FROM bin ORDER BY floor DESC, name LIMIT 1)",
        "stock = (SELECT floor FROM bin WHERE _id = part.bin)",
    ]);
    let rows = [
        format!("UPDATE part SET {value} WHERE {condition}"),
        format!("UPDATE part SET {value}"),
        "UPDATE part SET stock = b.floor FROM bin b WHERE b._id = part.bin AND b.floor > 1".to_owned(),
        format!("DELETE FROM part WHERE ({condition}) AND name > 'c'"),
        format!("INSERT INTO bin (name, floor) VALUES ('b{number}', #)"),
        format!(
            "INSERT INTO part (name, stock, price, due) VALUES ('p{number}', #, #.5, '2027-01-31'), ('q{number}', NULL, -#, NULL)"
        ),
        format!(
            "INSERT INTO part (name, stock, sold, bin) SELECT 'r{number}' || name, floor * #, floor > 3, _id FROM bin"
        ),
    ];
    one(&rows.each_ref().map(String::as_str))
}

#[tokio::test]
async fn the_operations_leave_the_tables_as_sqlite_leaves_a_copy() {
    let (app, copy) = (App::start().await, rusqlite::Connection::open_in_memory().unwrap());
    let owner = app.owner();
    run(&owner, TABLES).await;
    copy.execute_batch(
        &TABLES
            .replace("(name TEXT", "(_id TEXT UNIQUE DEFAULT (hex(randomblob(12))), name TEXT")
            .replace(" REFERENCES bin", ""),
    )
    .unwrap();
    let everything = "SELECT p.name, stock, round(price, 6), sold, due, b.name, floor FROM part p LEFT JOIN bin b ON b._id = p.bin ORDER BY 1";
    let (mut random, mut most) = (Rng::with_seed(31), 0);
    for round in 0..40 {
        let statements: Vec<String> = (0..4).map(|place| statement(&mut random, 4 * round + place)).collect();
        let sql = statements.join(";\n");
        copy.execute_batch(&sql).unwrap();
        run(&owner, &sql).await;
        let cell = |cell: Cell| match cell {
            Cell::Integer(number) => json!(number),
            Cell::Real(number) if number.fract() == 0.0 => json!(number as i64),
            Cell::Real(number) => json!(number),
            Cell::Text(text) => json!(text),
            _ => Json::Null,
        };
        let mut query = copy.prepare(everything).unwrap();
        let rows = query.query_map([], |row| Ok((0..7).map(|at| cell(row.get_unwrap(at))).collect::<Json>())).unwrap();
        let rows: Vec<Json> = rows.map(Result::unwrap).collect();
        most = most.max(rows.len());
        assert_eq!(owner.rows(everything).await, json!(rows), "{sql}");
    }
    assert!(most > 25, "{most}");
}

#[tokio::test]
async fn many_rows_become_few_operations_and_later_statements_see_earlier_ones() {
    let app = App::start().await;
    let owner = app.owner();
    let rows: Vec<String> = (0..213).map(|n| format!("(last_insert_rowid(), 'Volume {n}', 1)")).collect();
    let sql = format!(
        "BEGIN; INSERT INTO folder (name) VALUES ('Series'); INSERT INTO book (_parent, name, price) VALUES {};
         INSERT INTO lending (book, borrower) VALUES ('Volume 7', 'Oskar Võõras'); COMMIT",
        rows.join(", ")
    );
    assert_eq!(plan(&owner, &sql).await.ok()["changed"], json!([0, 1, 213, 1, 0]));
    assert_eq!(run(&owner, &sql).await, ["create_entity", "create_each", "create_entity"]);
    assert_eq!(
        owner.rows("SELECT count(*) FROM lending l JOIN book b ON b._id = l.book WHERE b.name = 'Volume 7'").await,
        json!([[1]])
    );

    let prices: Vec<String> =
        (0..60).map(|n| format!("UPDATE book SET price = {n}.5 WHERE name = 'Volume {n}'")).collect();
    assert_eq!(run(&owner, &prices.join(";\r\n")).await, ["update_each"]);
    assert_eq!(app.data.values("Volume 59", "price").await, ["59.5"]);

    let invoice = "INSERT INTO invoice (issued) VALUES ('2027-03-01');
        INSERT INTO invoice_row (_parent, name, quantity, price) SELECT last_insert_rowid(), name, 1, price FROM book WHERE name IN ('Volume 1', 'Volume 2', 'Volume 3')";
    run(&owner, invoice).await;
    assert_eq!(owner.rows("SELECT total FROM invoice WHERE issued = '2027-03-01'").await, json!([[7.5]]));

    let series = "(SELECT _id FROM folder WHERE name = 'Series')";
    assert_eq!(
        run(&owner, &format!("UPDATE book SET _parent = 'Fiction' WHERE _parent = {series} AND price > 50")).await,
        ["update_each"]
    );
    let deletion = format!("DELETE FROM book WHERE _parent = {series}; DELETE FROM folder WHERE name = 'Series'");
    assert_eq!(run(&owner, &deletion).await, ["delete_each"]);
    assert_eq!(owner.rows("SELECT count(*) FROM book WHERE name LIKE 'Volume%'").await, json!([[10]]));
    app.data.assert_equals_a_rebuild("after the statements").await;
}

#[tokio::test]
async fn lists_amounts_and_times_are_stored_as_they_are_meant() {
    let app = App::start().await;
    let owner = app.owner();
    run(&owner, "ALTER TABLE book ADD rent DECIMAL(8, 2), ADD seen DATETIME").await;
    for (set, property, values) in [
        ("author = array_append(author, 'Ann')", "author", &["Ivo Rand", "Ann"][..]),
        ("author = json_insert(author, '$[#]', 'Bo')", "author", &["Ivo Rand", "Ann", "Bo"]),
        ("author = array_replace(array_remove(author, 'Ann'), 'Bo', 'Cy')", "author", &["Ivo Rand", "Cy"]),
        ("author = ARRAY['Di', 'Di']", "author", &["Di"]),
        ("rent = 0.67 * 1.5", "rent", &["1.01"]),
        ("rent = 0.125", "rent", &["0.125"]),
        ("seen = '2027-07-01 12:00'", "seen", &["2027-07-01T09:00:00Z"]),
        ("rent = julianday(seen, '+2 Weeks') - julianday(seen)", "rent", &["14"]),
    ] {
        let body =
            json!({"sql": format!("UPDATE book SET {set} WHERE name = 'Small Tides'"), "timeZone": "Europe/Tallinn"});
        owner.apply(owner.post("ai/plan", body).await.ok()["operations"].as_array().unwrap().clone()).await;
        assert_eq!(app.data.values("Small Tides", property).await, values, "{set}");
    }
}

#[tokio::test]
async fn a_reference_is_compared_with_a_name() {
    let app = App::start().await;
    let owner = app.owner();
    let rows = "INSERT INTO bin (name) VALUES ('A'), ('B'); INSERT INTO part (name, bin) VALUES ('A', 'B'), ('B', 'A')";
    let changes = "UPDATE part p SET stock = 1 WHERE p.bin IN ('A') AND name = 'B'; DELETE FROM part WHERE 'A' <> bin";
    run(&owner, &format!("{TABLES}; {rows}; {changes}")).await;
    assert_eq!(owner.rows("SELECT name, stock FROM part").await, json!([["B", 1]]));
}

#[tokio::test]
async fn a_computed_column_gives_what_sql_gives() {
    let app = App::start().await;
    let owner = app.owner();
    let tables = "CREATE TABLE job (name TEXT, rate REAL, off REAL, bonus REAL, hours REAL AS ((SELECT coalesce(sum(hours), 0) FROM shift WHERE job = job._id)));
        CREATE TABLE shift (job TEXT REFERENCES job, hours REAL, size TEXT AS (CASE WHEN hours > 8 THEN 'long' ELSE 'short' END));
        INSERT INTO job (name, rate, off, bonus) VALUES ('Roof', 40, 25, 3), ('Door', 12.5, 0, NULL);
        INSERT INTO shift (name, job, hours) VALUES ('One', 'Roof', 9), ('Two', 'Roof', 2)";
    run(&owner, tables).await;
    assert_eq!(owner.rows("SELECT size FROM shift ORDER BY name").await, json!([["long"], ["short"]]));
    for (place, (table, expression)) in [
        ("job", "rate"),
        ("job", "rate * (1 - off / 100)"),
        ("job", "round(hours * rate / 7, 2)"),
        ("job", "100 < hours * rate AND NOT off BETWEEN 1 AND 5"),
        ("job", "CASE name WHEN 'Roof' THEN 1 WHEN 'Door' THEN 2 END"),
        ("job", "CASE WHEN rate > 99 THEN 'a' WHEN rate > 20 THEN 'b' END"),
        ("job", "upper(name) || '-' || name"),
        ("job", "max(rate, off, 20) * iif(name IS NULL, 1, -1)"),
        ("job", "CASE WHEN bonus IS NULL THEN 'none' WHEN bonus > 2 THEN 'high' ELSE 'low' END"),
        ("job", "bonus IS NULL OR bonus > 5"),
        ("job", "name NOT IN ('Roof', 'Wall')"),
        ("job", "(SELECT count(*) FROM shift s WHERE s.job = job._id)"),
        ("shift", "hours * (SELECT rate FROM job WHERE _id = shift.job)"),
    ]
    .into_iter()
    .enumerate()
    {
        run(&owner, &format!("ALTER TABLE {table} ADD c{place} AS ({expression})")).await;
        let rows = async |column: &str| owner.rows(&format!("SELECT {column} FROM {table} ORDER BY name")).await;
        assert_eq!(rows(&format!("c{place}")).await, rows(expression).await, "{expression}");
    }
}

#[tokio::test]
async fn statements_are_planned_as_the_caller_and_wholly_or_not_at_all() {
    let app = App::start().await;
    let (owner, state) = (app.owner(), app.data.state().await);
    let first = "UPDATE book SET price = 1 WHERE name = 'Small Tides'";
    for (sql, told) in [
        ("UPDATE book SET prize = 1", "did you mean `price`?"),
        ("UPDATE book SET year = 'soon'", "takes a number"),
        ("UPDATE book SET status = 'soggy'", "soggy"),
        ("UPDATE invoice SET total = 1", "filled in by the server"),
        ("UPDATE book SET _owner = NULL", "filled in by the server"),
        ("UPDATE book SET _parent = NULL", "not to none"),
        ("UPDATE lending SET borrower = 'Nobody'", "There is no"),
        ("UPDATE book SET year = f.book_count FROM folder f", "several different values"),
        ("UPDATE property SET name = 'x'", "property"),
        ("DELETE FROM other.book", "no table other.book"),
        ("DELETE FROM book WHERE", "cannot be read"),
        ("INSERT INTO book VALUES ('a')", "Name the columns"),
        ("INSERT INTO book (name, year) VALUES ('a', 9007199254740993)", "9007199254740993"),
        ("INSERT OR REPLACE INTO book (name) VALUES ('a')", "not supported"),
        (
            "INSERT INTO book (name) WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1001) SELECT i FROM n",
            "over 1000",
        ),
        ("ALTER TABLE book ADD x AS (price * year + year * price)", "two separate calculations"),
        ("ALTER TABLE book ADD x AS ((SELECT count(*) FROM lending WHERE book = book._id AND 0))", "cannot express"),
        (
            "ALTER TABLE person ADD x AS ((SELECT sum(total) FROM invoice WHERE customer = person.email))",
            "cannot express",
        ),
        (
            "ALTER TABLE book ADD x AS ((SELECT count(*) FROM lending WHERE book = book._id GROUP BY borrower))",
            "cannot express",
        ),
        (&format!("ALTER TABLE book ADD x AS ({}price{})", "coalesce(".repeat(35), ", 1)".repeat(35)), "too long"),
        ("UPDATE book SET price = avg(price)", "needs a subquery"),
        ("UPDATE book SET year = 1 + row_number() OVER ()", "needs a subquery"),
        (
            &format!("INSERT INTO book (name, author) VALUES ('a', '{}')", json!(Vec::from_iter(0..6_000))),
            "at most 100",
        ),
        ("UPDATE lending SET due = 2027-03-01", "in quotes"),
        ("DELETE FROM lending WHERE due > 2027-03-01", "in quotes"),
        ("DELETE FROM lending WHERE borrower <> 'Nobody'", "There is no"),
        ("ALTER TABLE lending ADD late DATE AS (due + 7)", "numbers only"),
        ("DROP TABLE book", "Only INSERT"),
        ("SELECT 1", "changes nothing"),
    ] {
        let error = plan(&owner, &format!("{first}; {sql}")).await.refused(400, told);
        assert!(error.to_string().contains("Statement 2"), "{error}");
    }
    plan(&app.client("viewer"), first).await.refused(403, "editor");
    let outsider = app.client("outsider");
    let seen = outsider.rows("SELECT count(*) FROM invoice").await;
    assert_eq!(
        (seen, plan(&outsider, "DELETE FROM invoice").await.ok()),
        (json!([[0]]), json!({"operations": [], "changed": [0]}))
    );
    owner.post("ai/plan", json!({"sql": first, "operations": []})).await.refused(400, "not both");
    assert_eq!(app.data.state().await, state);
}

#[tokio::test]
async fn a_model_and_an_agent_propose_statements_with_a_tool() {
    let app = App::start().await;
    let (owner, sql) = (app.owner(), "UPDATE book SET price = price * 2 WHERE name = 'Small Tides'");
    let call = |sql: &str| Script::Call("propose_sql", json!({"sql": sql}));
    app.model.will([
        call("UPDATE book SET prize = 1"),
        call(sql),
        call("UPDATE book SET year = price WHERE price = 40"),
        Script::say("Done."),
    ]);
    let reply = owner.ask("Double the price of Small Tides, and make that its year").await.ok();
    assert!(app.model.tool_results()[0]["error"].as_str().unwrap().contains("price"));
    owner.apply(reply["proposal"]["operations"].as_array().unwrap().clone()).await;
    assert_eq!(app.data.values("Small Tides", "year").await, ["40"]);

    let agent = json!({"code": "helper", "tools": ["propose_sql"]});
    let agent = owner.post("admin/agents", agent).await.ok();
    owner.call_as_agent(&agent, op("propose_sql", json!({"sql": sql}))).await.ok();
    assert_eq!(app.data.values("Small Tides", "price").await, ["40"]);
    let card = owner.get("ai/cards?pending=true").await.ok()["cards"][0]["_id"].take();
    owner.post(&format!("ai/cards/{}/confirm", card.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(app.data.values("Small Tides", "price").await, ["80"]);
}
