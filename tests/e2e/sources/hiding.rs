//! A hidden column stays so, whatever reads it and whatever becomes of its table.

use super::{rows, run};
use crate::harness::*;

const PATH: &str = "admin/sources/shop";

/// Those of `views` that are granted, with the tables that they need.
async fn grant(owner: &Client, views: &[&str]) -> Json {
    owner.put(PATH, json!({"tables": ([&["customer", "Order", "tag"], views].concat())})).await.ok()
}

pub async fn what_reads_a_hidden_column_is_withheld(app: &App, server: &SqlServer) {
    let owner = app.owner();
    let kept = if server.engine == Engine::Postgres { "STORED" } else { "VIRTUAL" };
    server
        .execute(&format!(
            "ALTER TABLE customer ADD COLUMN tail VARCHAR(9) GENERATED ALWAYS AS (replace(pin, 'p-', '')) {kept};
        ALTER TABLE customer ADD COLUMN town VARCHAR(50) GENERATED ALWAYS AS (replace(city, 'pin', '')) {kept};
        CREATE TABLE board (id INTEGER, pin VARCHAR(9)); INSERT INTO board VALUES (1, 'A3');
        CREATE VIEW renamed AS SELECT id, pin AS code FROM customer;
        CREATE VIEW starred AS SELECT * FROM customer;
        CREATE VIEW filtered AS SELECT c.id FROM tag, customer c WHERE c.pin LIKE '%1';
        CREATE VIEW joined AS SELECT city FROM customer JOIN (SELECT pin FROM board) b USING (pin);
        CREATE VIEW of_tail AS SELECT tail FROM customer;
        CREATE VIEW unshared AS SELECT pin AS code FROM customer;
        CREATE VIEW on_view AS SELECT code FROM unshared;
        CREATE VIEW towns AS SELECT town, count(*) AS people FROM customer GROUP BY town;
        CREATE VIEW on_towns AS SELECT * FROM towns;
        CREATE VIEW boards AS SELECT c.city, b.pin FROM customer c JOIN board AS b ON b.id = c.id"
        ))
        .await;
    let (definitions, own): (&str, &[&str]) = match server.engine {
        Engine::Postgres => (
            "CREATE VIEW whole AS SELECT id, to_jsonb(c) FROM customer c;
            CREATE MATERIALIZED VIEW kept AS SELECT pin FROM customer;
            CREATE FUNCTION inner_pin() RETURNS text LANGUAGE SQL RETURN (SELECT max(pin) FROM customer);
            CREATE FUNCTION outer_pin() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN inner_pin(); END';
            CREATE VIEW called AS SELECT outer_pin();
            CREATE VIEW quoted AS SELECT query_to_xml('SELECT * FROM customer', true, true, '');
            CREATE TABLE heir () INHERITS (customer); CREATE VIEW of_heir AS SELECT pin FROM heir",
            &["whole", "kept", "called", "quoted", "of_heir"],
        ),
        Engine::MySql => (
            "CREATE FUNCTION top_pin() RETURNS TEXT READS SQL DATA RETURN (SELECT max(pin) FROM customer);
            CREATE VIEW called AS SELECT top_pin() AS code;
            CREATE DATABASE other; CREATE VIEW other.unseen AS SELECT pin FROM shop.customer;
            CREATE VIEW far AS SELECT * FROM other.unseen",
            &["called", "far"],
        ),
        Engine::Sqlite => (
            "CREATE VIEW quoted AS SELECT x.[PIN] FROM main.'Customer' x;
            CREATE VIEW alike AS SELECT city FROM customer NATURAL JOIN board",
            &["quoted", "alike"],
        ),
    };
    server.execute(definitions).await;
    let withheld = [&["renamed", "starred", "filtered", "joined", "of_tail", "on_view"], own].concat();
    let all = [&withheld[..], &["towns", "on_towns", "boards"]].concat();
    let saved = grant(&owner, &all).await;
    if server.engine == Engine::MySql {
        run(&owner, "SELECT * FROM towns").await.refused(400, "SHOW VIEW");
        server.execute("GRANT SHOW VIEW ON shop.* TO reader").await;
    }
    let (offered, details) = (owner.get("sources/shop").await.ok(), owner.get(PATH).await.ok());
    for view in &withheld {
        run(&owner, &format!("SELECT * FROM {view}")).await.refused(400, "a hidden column");
        assert!(saved["warnings"].to_string().contains(&format!("table {view} is withheld")), "{saved}");
        assert!(!offered.to_string().contains(&format!("\"{view}\"")), "{offered}");
    }
    assert_eq!(details["withheld"].as_array().unwrap().len(), withheld.len(), "{details}");
    assert_eq!(rows(&owner, "SELECT * FROM on_towns ORDER BY 1").await, json!([["Oslo", 1], ["Tartu", 2]]));
    assert_eq!(rows(&owner, "SELECT * FROM boards").await, json!([["Tartu", "A3"]]));
    let columns = run(&owner, "SELECT * FROM customer").await.ok()["columns"].take();
    assert_eq!(columns, json!(["id", "name", "city", "vip", "town"]));

    owner.put(PATH, json!({"hiddenColumns": []})).await.ok();
    assert_eq!(rows(&owner, "SELECT max(code) FROM on_view").await, json!([["p-4713"]]));
    owner.put(PATH, json!({"hiddenColumns": ["customer.pin"]})).await.ok();
}

/// It comes after the one above, and has its views.
pub async fn a_hidden_column_does_not_come_back(app: &App, server: &SqlServer) {
    let owner = app.owner();
    let is_hidden =
        async |table: &str| !rows(&owner, &format!("SELECT * FROM {table}")).await.to_string().contains("471");
    let opened = owner.get(PATH).await.ok();
    owner.put(PATH, json!({"hiddenColumns": ["customer.pin", "customer.name"]})).await.ok();
    owner.put(PATH, opened).await.refused(409, "changed since it was read");
    run(&owner, "SELECT name FROM customer").await.refused(400, "name");

    server.execute("ALTER TABLE customer RENAME TO client").await;
    // The views of PostgreSQL and SQLite follow the table, and those of MySQL break.
    assert_eq!(run(&owner, "SELECT * FROM on_view").await.status, 400);
    let saved = owner.put(PATH, json!({"tables": ["client", "tag"], "hiddenColumns": []})).await.ok();
    assert_eq!(saved["hiddenColumns"], json!(["client.name", "client.pin", "customer.name", "customer.pin"]));
    assert!(is_hidden("client").await);
    server.execute("ALTER TABLE client RENAME TO customer").await;
    owner.put(PATH, json!({"tables": ["customer"], "unhide": ["client.name", "client.pin"]})).await.ok();
    assert!(is_hidden("customer").await);

    if server.engine == Engine::Postgres {
        server.execute("REVOKE pg_read_all_data FROM reader; GRANT SELECT ON tag, on_view TO reader").await;
        owner.put(PATH, json!({"tables": ["tag", "on_view"], "hiddenColumns": []})).await.ok();
        run(&owner, "SELECT * FROM on_view").await.refused(400, "a hidden column");
        server.execute("GRANT SELECT (id, city) ON customer TO reader").await;
        owner.put(PATH, json!({"tables": ["customer"], "hiddenColumns": []})).await.ok();
        assert_eq!(run(&owner, "SELECT * FROM customer").await.ok()["columns"], json!(["id", "city"]));
        server.execute("GRANT pg_read_all_data TO reader").await;
        assert!(is_hidden("customer").await);
    }

    // A save that still lists the old name has not reviewed the table.
    server.execute("ALTER TABLE tag ADD COLUMN note TEXT").await;
    owner.put(PATH, json!({"tables": ["customer", "tag"], "hiddenColumns": ["customer.pin", "tag.note"]})).await.ok();
    server.execute("ALTER TABLE tag RENAME COLUMN note TO remark").await;
    assert!(app.run(&["source", "change", "library", "shop", "--hide", "customer.city"]).await.0);
    run(&owner, "SELECT * FROM tag").await.refused(400, "has changed");

    // A review holds only for the columns that it has seen.
    server.execute("ALTER TABLE tag DROP COLUMN remark").await;
    owner.put(PATH, json!({"hiddenColumns": ["customer.pin"]})).await.ok();
    run(&owner, "SELECT * FROM tag").await.ok();
    server.execute("ALTER TABLE tag ADD COLUMN comment TEXT").await;
    run(&owner, "SELECT * FROM tag").await.refused(400, "has changed");

    // The table's old name is taken by a view of it.
    owner.put(PATH, json!({"tables": ["customer", "renamed"], "unhide": ["tag.note"]})).await.ok();
    server.execute("ALTER TABLE customer RENAME TO client; CREATE VIEW customer AS SELECT * FROM client").await;
    assert_eq!(run(&owner, "SELECT * FROM renamed").await.status, 400);
    owner.put(PATH, json!({"tables": ["client"]})).await.ok();
    assert!(is_hidden("client").await);
    server.execute("DROP VIEW customer; ALTER TABLE client RENAME TO customer").await;
    owner.put(PATH, json!({"tables": ["customer", "tag"], "unhide": ["client.pin"]})).await.ok();
}
