//! PostgreSQL behind PgBouncer in transaction mode, where clients take turns on one connection.

use super::{rows, run};
use crate::harness::*;

#[tokio::test]
async fn a_pooled_connection_is_left_as_it_was_found() {
    let (app, server) = tokio::join!(App::start(), SqlServer::start(Engine::Postgres));
    server
        .execute(
            "CREATE SCHEMA lab; CREATE TYPE mood AS ENUM ('calm', 'cross');
        CREATE TABLE lab.pet (mood mood, age INTEGER, chip TEXT); INSERT INTO lab.pet VALUES ('calm', 3, 'c-1')",
        )
        .await;
    let pooler = server.pooled().await;
    // Another program with the same driver has left these behind.
    pooler.execute(&(0..300).map(|number| format!("PREPARE s{number} AS SELECT 1;")).collect::<String>()).await;
    let state = "SELECT concat_ws(' ', count(*), current_setting('search_path'), current_setting('TimeZone'),
        current_setting('statement_timeout')) FROM pg_prepared_statements";
    let before = pooler.execute(state).await;

    let url = format!("{}?pgbouncer=true&schema=lab&connection_limit=1", pooler.url);
    let (is_added, said) = app.run(&["source", "add", "library", "shop", &url, "--hide", "pet.chip"]).await;
    assert!(is_added, "{said}");
    let other = app.another_server().await;
    let (first, second) = (app.owner(), app.owner().at(&other.url));
    for _ in 0..5 {
        let sql = "SELECT *, ARRAY[mood] FROM pet";
        let both = tokio::join!(rows(&first, sql), rows(&second, sql));
        assert_eq!(<[Json; 2]>::from(both), [(); 2].map(|()| json!([["calm", 3, "{calm}"]])));
    }
    assert_eq!(pooler.execute(state).await, before);
    run(&first, "SELECT mood, 1 / (age - 3) FROM pet").await.refused(400, "division by zero");
    assert_eq!(rows(&second, "SELECT mood FROM pet").await, json!([["calm"]]));

    let (is_saved, said) =
        app.run(&["source", "change", "library", "shop", "--url", &url.replace("lily", "rose")]).await;
    assert!(!is_saved && said.contains("refused the account"), "{said}");
    let (is_saved, said) =
        app.run(&["source", "change", "library", "shop", "--url", &(url + "&sslmode=require")]).await;
    assert!(!is_saved && said.contains("sslmode=disable"), "{said}");
}
