//! Seeded property tests over random operations and queries.

use abiline_engine::internal::{Caller, ServerDraft};
use abiline_engine::{Id, Query};
use abiline_store::Store;
use bson::doc;
use fastrand::Rng;

use crate::harness::*;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// An operation on the data as it is now. Many are refused, as a model's are.
async fn random_operation(rng: &mut Rng, data: &Data) -> Json {
    let entities = data.find("entity", doc! {}).await;
    let mut any = |types: &[&str]| {
        let of_type = entities.iter().filter(|e| types.iter().any(|name| e["private"]["_type"][0]["string"] == *name));
        let of_type: Vec<_> = of_type.collect();
        rng.choice(of_type).unwrap_or(&entities[0])["_id"]["$oid"].as_str().unwrap().to_owned()
    };
    let [a_book, folder, someone, invoice, row, definition] =
        ["book", "folder", "person", "invoice", "invoice_row", "property"].map(|name| any(&[name]));
    let thing = any(&["book", "folder", "lending", "invoice", "invoice_row"]);
    let (number, word) = (rng.u32(1..40), pick(rng, &["Ash", "Öö kuu", "Pine, Fir", "Yew"]));
    let set = |entity: &str, property: &str, value: Json| {
        let stored = entities.iter().find(|e| e["_id"]["$oid"] == entity).unwrap();
        if stored["private"][property][0]["_id"].is_null() {
            add(entity, property, value)
        } else {
            replace(entity, property, value)
        }
    };
    let formulas = [
        ("folder", "_child.book.price SUM"),
        ("person", "_referrer.invoice.total SUM"),
        ("lending", "book.book.price_class"),
        ("book", "lending_count year SUM"),
    ];
    match rng.u8(..16) {
        0 => create("book", Some(&folder), json!({"name": word, "price": number})),
        1 => create("invoice_row", Some(&invoice), json!({"name": word, "price": number})),
        2 => create("lending", Some(&folder), json!({"book": format!("@{a_book}"), "borrower": format!("@{someone}")})),
        3 => create("invoice", Some(&folder), json!({"customer": format!("@{someone}")})),
        4 => set(&a_book, "price", number.into()),
        5 => set(&a_book, "name", word.into()),
        6 => set(&row, "quantity", number.into()),
        7 => set(&someone, "surname", word.into()),
        8 => add(&a_book, "author", word),
        9 => delete(&thing),
        10 => op("move_entity", json!({"_id": thing, "parent": folder})),
        11 => grant(&folder, pick(rng, &ROLES[1..]), pick(rng, &["owner", "editor", "viewer", "none", "noaccess"])),
        12 => {
            let (id, sharing) = (pick(rng, &[thing, definition]), pick(rng, &["private", "domain", "public"]));
            op("set_access", json!({"_id": id, "sharing": sharing, "inheritRights": rng.bool()}))
        }
        13 => {
            let (entity_type, source) = pick(rng, &formulas);
            formula(entity_type, &format!("f{number}"), source)
        }
        14 => {
            let values = json!([{"type": "status", "string": pick(rng, &["lost", "lent"])}]);
            op(
                "update_entities",
                json!({"type": "book", "filter": {"price.number": {"lt": number}}, "properties": values}),
            )
        }
        _ => match entities.iter().find(|e| e["_id"]["$oid"] == row).unwrap()["private"]["price"][0]["_id"].get("$oid")
        {
            Some(price) => op("delete_property", json!({"_id": price})),
            None => add(&row, "price", number),
        },
    }
}

/// A server whose every entity has been rebuilt, so that Entu's one wrong result is gone.
async fn corrected() -> App {
    corrected_with(&[]).await
}

async fn corrected_with(settings: &[(&str, &str)]) -> App {
    let app = App::with(settings).await;
    app.data.collection("entity").update_many(doc! {}, doc! {"$currentDate": {"queued": true}}).await.unwrap();
    app.data.drained().await;
    app
}

#[tokio::test]
async fn after_any_operations_every_entity_equals_a_rebuild() {
    let (app, mut applied) = (corrected().await, 0);
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        for _ in 0..15 {
            let mut operations = Vec::new();
            for _ in 0..rng.u8(1..4) {
                operations.push(random_operation(&mut rng, &app.data).await);
            }
            let reply = app.client(pick(&mut rng, &["owner", "owner", "editor"])).execute(operations).await;
            assert!(reply.status == 200 && reply.body["error"]["statusCode"] != 500, "seed {seed}: {reply:?}");
            applied += reply.body["results"].as_array().unwrap().len();
        }
        app.data.assert_equals_a_rebuild(&format!("seed {seed}")).await;
    }
    assert!(applied > 50, "only {applied} operations were applied");
}

/// With so small a batch, nearly everything that follows from a change is a job.
#[tokio::test]
async fn operations_do_the_same_whether_or_not_jobs_are_waiting() {
    let (usual, small) = tokio::join!(corrected(), corrected_with(&[("BATCH_SIZE", "1")]));
    let (mut rng, mut with_jobs, mut filtered) = (Rng::with_seed(5), 0, 0);
    let stored = usual.data.documents().await;
    let is_known = |operation: &Json| {
        operation
            .to_string()
            .split(|c: char| !c.is_ascii_hexdigit())
            .all(|word| word.len() != 24 || stored.contains_key(word))
    };
    for round in 0..50 {
        let mut operations = Vec::new();
        while operations.len() < 2 {
            // New entities and values have other ids in the two databases.
            operations.extend(Some(random_operation(&mut rng, &usual.data).await).filter(is_known));
        }
        let (entity_type, filter) = pick(
            &mut rng,
            &[
                ("invoice", json!({"total.number": {"gt": 12}})),
                ("book", json!({"lending_count.number": 0})),
                ("lending", json!({"borrower.string": {"regex": "/Ash|Yew|Fir/"}})),
                ("folder", json!({"book_count.number": {"gt": 2}})),
            ],
        );
        let mark = define(entity_type, &format!("mark{round}"), "boolean");
        let marking = json!({"type": entity_type, "filter": filter, "properties": [{"type": mark["params"]["name"], "boolean": true}]});
        let requests = [vec![mark, operations.remove(0)], operations, vec![op("update_entities", marking)]];
        for request in if rng.bool() { requests.to_vec() } else { vec![requests.concat()] } {
            with_jobs += usize::from(small.data.count("abiline_jobs", doc! {}).await > 0);
            let outcome = async |app: &App| {
                let owner = app.owner();
                let reply = patiently(|| owner.execute(request.clone())).await;
                (
                    reply.status,
                    reply.body["results"].as_array().map(Vec::len),
                    reply.body["error"]["statusCode"].clone(),
                )
            };
            assert_eq!(outcome(&small).await, outcome(&usual).await, "round {round}: {request:?}");
        }
        let marked = doc! {format!("private.mark{round}"): {"$exists": true}};
        let count = usual.data.count("entity", marked.clone()).await;
        assert_eq!(small.data.count("entity", marked).await, count, "round {round}");
        filtered += count;
    }
    assert!(with_jobs > 10 && filtered > 30, "{with_jobs} requests met jobs, and {filtered} entities were marked");
    small.data.assert_equals_a_rebuild("with jobs").await;
}

#[tokio::test]
async fn requests_that_share_a_transaction_each_have_their_own_outcome_record_and_undo() {
    let (app, mut rng) = (corrected().await, Rng::with_seed(11));
    let (data, start) = (&app.data, app.data.live_values().await);
    let commits = async || data.find("abiline_guard", doc! {}).await[0]["turn"].as_i64().unwrap();
    let (commits_before, mut applied) = (commits().await, 0);
    for round in 0..4 {
        let mut requests = Vec::new();
        for _ in 0..16 {
            let operations = [random_operation(&mut rng, data).await, random_operation(&mut rng, data).await];
            let client = app.client(pick(&mut rng, &["owner", "owner", "editor"]));
            requests.push(Reply::of(
                client.posting("ai/execute", json!({"operations": operations, "atomic": rng.bool()})).await,
            ));
        }
        for reply in futures_util::future::join_all(requests).await {
            assert!(reply.status == 200 && reply.body["error"]["statusCode"] != 500, "round {round}: {reply:?}");
            applied += i64::from(reply.body["executionId"].is_string());
        }
        if round == 0 {
            assert!(commits().await - commits_before < applied, "no two of {applied} requests shared a transaction");
        }
        data.assert_equals_a_rebuild(&format!("round {round}")).await;
    }
    let records = data.find("abiline_executions", doc! {}).await;
    assert_eq!(records.len() as i64, applied);
    let rows = data.find("property", doc! {}).await;
    for record in records.iter().rev() {
        for touch in record["footprint"].as_array().unwrap() {
            let [before, after] = [&touch["before"], &touch["after"]].map(|ids| ids.as_array().unwrap());
            for row in rows.iter().filter(|row| before.contains(&row["_id"]) != after.contains(&row["_id"])) {
                let stamp = &row[if after.contains(&row["_id"]) { "created" } else { "deleted" }];
                assert_eq!((&stamp["by"], &stamp["at"]), (&record["user"], &record["at"]), "{row}");
            }
        }
        let role = ROLES.into_iter().find(|role| record["user"]["$oid"] == person(role)).unwrap();
        app.client(role).undo(record["_id"]["$oid"].as_str().unwrap()).await.ok();
    }
    assert_eq!(data.live_values().await, start);
}

#[tokio::test]
async fn a_preview_is_what_is_stored_and_an_undo_restores_every_value() {
    let (app, mut rng, mut done) = (corrected().await, Rng::with_seed(7), Vec::new());
    let (owner, data) = (app.owner(), &app.data);
    let says = |value: &Json| {
        let field = ["reference", "string", "number", "boolean", "date"].iter().find_map(|key| value.get(key)).unwrap();
        let field = field.get("$oid").or(field.get("$date")).unwrap_or(field);
        field.to_string().replace("T00:00:00Z", "")
    };
    for round in 0..50 {
        let operation = random_operation(&mut rng, data).await;
        let planned = owner.post("ai/plan", json!({"operations": [operation]})).await.body;
        let Some(changes) = planned["operations"][0]["changes"].as_array() else { continue };
        let (before, rows_before) = (data.live_values().await, data.find("property", doc! {}).await);
        let executed = owner.post("ai/execute", planned.clone()).await.ok();
        let id = |entity: &Json| if entity == "$1" { executed["results"][0]["_id"].clone() } else { entity.clone() };

        let rows = data.find("property", doc! {}).await;
        for change in changes.iter().filter(|change| change["action"] != "delete") {
            let is_here =
                |row: &&Json| row["entity"]["$oid"] == id(&change["entity"]) && row["type"] == change["property"];
            let stored: Vec<_> = rows.iter().filter(is_here).filter(|row| row["deleted"].is_null()).map(says).collect();
            let shown: Vec<_> = change["after"].as_array().unwrap().iter().map(says).collect();
            assert_eq!(stored, shown, "round {round}: {change}");
        }
        // An entity that was deleted earlier loses its references too, and nobody sees that.
        let is_gone = |row: &Json| rows_before.iter().any(|r| r["type"] == "_deleted" && r["entity"] == row["entity"]);
        let is_stamp = |row: &Json| row["type"] == "_created" || row["type"] == "_deleted";
        for row in rows.iter().filter(|row| !rows_before.contains(row) && !is_stamp(row) && !is_gone(row)) {
            let is_shown =
                |change: &Json| row["entity"]["$oid"] == id(&change["entity"]) && row["type"] == change["property"];
            assert!(changes.iter().any(is_shown), "round {round}: {row} was written and not shown");
        }
        done.push((executed["executionId"].as_str().unwrap().to_owned(), before));
    }
    assert!(done.len() > 30, "only {} operations were applied", done.len());
    for (execution, before) in done.into_iter().rev() {
        owner.undo(&execution).await.ok();
        assert_eq!(data.live_values().await, before);
    }
    data.assert_equals_a_rebuild("after undoing everything").await;
}

fn random_query(rng: &mut Rng) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for _ in 0..rng.u8(1..3) {
        let comparison = pick(rng, &["", ".gt", ".gte", ".lt", ".lte", ".ne", ".in"]);
        let (field, values): (_, &[&str]) = pick(
            rng,
            &[
                ("price.number", &["4.2", "20", "640"][..]),
                ("year.number", &["1790", "1998"]),
                ("note.string", &["signed copy", "m"]),
                ("name.string", &["Library", "Small Tides", "Öö"]),
                ("_type.string", &["book", "lending"]),
                ("due.date", &["2027-01-08", "2026-11-01"]),
                ("lent_at.datetime", &["2026-10-01T00:00:00Z"]),
            ],
        );
        match rng.u8(..6) {
            0 => query.append_pair(&format!("{field}.exists"), pick(rng, &["true", "false"])),
            1 => query.append_pair("q", pick(rng, &["sign", "vault", "example", "öö", "the s", "ash", "vooras", "oo"])),
            2 => query.append_pair(
                pick(rng, &["name.string.regex", "note.string.regex"]),
                pick(rng, &["/^\\w\\w /i", "a.*e"]),
            ),
            _ => query.append_pair(&format!("{field}{comparison}"), pick(rng, values)),
        };
    }
    query.append_pair(
        "sort",
        pick(rng, &["", "-price.number", "note.string", "-name.string", "author.string,year.number"]),
    );
    query.finish()
}

#[tokio::test]
async fn a_query_in_memory_finds_what_mongodb_finds() {
    let (app, mut rng, mut found) = (App::start().await, Rng::with_seed(1), 0);
    let database = Store::connect(&app.mongo.url).await.unwrap().open(&"library".parse().unwrap()).await.unwrap();
    let ids: Vec<Id> = app.data.documents().await.keys().map(|id| id.parse().unwrap()).collect();
    for role in ROLES {
        let caller = Caller::Person(person(role).parse().unwrap());
        let draft = ServerDraft::open(database.latest(), caller).await.unwrap();
        for _ in 0..50 {
            let text = random_query(&mut rng);
            let query = Query::parse(&text).unwrap();
            let mut stored: Vec<Id> =
                database.latest().find(&query, caller, &[]).await.unwrap().entities.iter().map(|e| e.id).collect();
            let resorted: Vec<Id> = draft.find(&query).await.unwrap().entities.iter().map(|view| view.id()).collect();
            assert_eq!(resorted, stored, "the order of {text} for {role}");
            let mut in_memory = Vec::new();
            for &id in &ids {
                in_memory.extend(draft.matches(id, &query).await.unwrap().filter(|&matches| matches).map(|_| id));
            }
            stored.sort();
            assert_eq!(in_memory, stored, "{text} for {role}");
            found += usize::from(!stored.is_empty());
        }
    }
    assert!(found > 80, "only {found} queries found anything");
}

#[tokio::test]
async fn changing_hidden_values_changes_nothing_that_a_reader_gets() {
    let (app, mut rng) = (corrected().await, Rng::with_seed(3));
    const HIDDEN: [&str; 6] = ["price", "year", "quantity", "note", "email", "author"];
    let ids: Vec<String> = app.data.documents().await.into_keys().rev().take(36).collect();
    for role in ["viewer", "outsider"] {
        let (reader, queries) = (app.client(role), [(); 40].map(|()| random_query(&mut rng)));
        let read_everything = async || {
            let mut seen = vec![reader.get("entity?limit=1000").await];
            for query in &queries {
                seen.push(reader.get(&format!("entity?limit=3&{query}")).await);
            }
            for id in &ids {
                seen.push(reader.get(&format!("entity/{id}/history")).await);
                let probe = [add(id, "price", 1)];
                seen.push(reader.post("ai/plan", json!({"operations": probe})).await);
            }
            for filter in [json!({"price.number": {"gt": 30}}), json!({"note.string": "signed copy"})] {
                let bulk = json!({"type": "book", "filter": filter, "properties": [{"type": "year", "number": 1}]});
                seen.push(reader.post("ai/plan", json!({"operations": [op("update_entities", bulk)]})).await);
            }
            // Whatever the reader defines for themselves must not compute from what is hidden.
            for name in HIDDEN.into_iter().chain(["invoice_no"]) {
                let own = [define_type("probe"), define("probe", name, "counter"), create("probe", None, json!({}))];
                let mut planned = reader.plan(own).await;
                let shown =
                    planned[2]["changes"].as_array_mut().unwrap().drain(..).filter(|change| change["property"] == name);
                seen.push(Reply { status: 200, body: shown.collect() });
                let reach = [define_type("probe"), formula("probe", "reach", &format!("_referrer.book.{name} MAX"))];
                let refused = reader.post("ai/plan", json!({"operations": reach})).await.failed(403, "administrator");
                seen.push(Reply { status: 403, body: refused["error"].clone() });
                seen.push(reader.get(&format!("entity?sort=-{name}&collation=natural&limit=5")).await);
                for table in ["book", "person", "invoice_row"] {
                    seen.push(
                        reader.sql(&format!("SELECT count({name}), sum({name}), max({name}) FROM {table}")).await,
                    );
                }
            }
            seen.push(reader.get("types").await);
            seen
        };
        let (before, mut changed) = (read_everything().await, 0);
        for id in &ids {
            let (stored, visible) = (app.data.entity(id).await, reader.get(&format!("entity/{id}")).await.body);
            // Names, and the inputs of shared formulas, are the stated exceptions.
            for property in HIDDEN {
                let old = &stored["private"][property][0];
                if old.is_object() && visible["entity"][property].is_null() {
                    let new = if old["number"].is_null() {
                        json!(pick(&mut rng, &["ash", "vault"]))
                    } else {
                        json!(rng.u32(..2000))
                    };
                    app.owner().apply([replace(id, property, new)]).await;
                    changed += 1;
                }
            }
        }
        assert!(changed > 10, "only {changed} values are hidden from the {role}");
        for (now, then) in read_everything().await.iter().zip(&before) {
            assert_eq!(now, then, "{role}");
        }
    }
}
