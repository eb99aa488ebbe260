//! On a managed type, only the present roles count for the schema.

use std::collections::HashMap;

use bson::doc;

use crate::harness::*;

fn deal(name: &str) -> Json {
    create("deal", None, json!({"name": name, "amount": 7}))
}

/// The editor has made the type, and has given the administrator the owner role.
async fn with_deals() -> App {
    let app = App::start().await;
    let schema = [define_type("deal"), define("deal", "name", "string"), define("deal", "amount", "number")];
    let maker = app.client("editor");
    maker.apply(schema).await;
    maker.apply([role("deal", "viewer", "editor"), create("folder", None, json!({"name": "Trap"}))]).await;
    maker.apply([role("deal", "owner", "owner")]).await;
    maker.apply([op("set_access", json!({"_id": "@Trap", "inheritRights": true}))]).await;
    app
}

#[tokio::test]
async fn a_type_s_maker_loses_all_power_over_it_with_their_role() {
    let app = with_deals().await;
    let [owner, maker, clerk, _] = ROLES.map(|who| app.client(who));
    maker.apply([add("deal", "default_parent", "@Trap")]).await;
    maker.apply([op("set_access", json!({"_id": "@deal/amount", "inheritRights": false}))]).await;
    maker.execute([grant("deal", "owner", "noaccess")]).await.failed(400, "set_type_access");
    maker.execute([grant("deal", "outsider", "editor")]).await.failed(400, "set_type_access");

    let taken = owner.apply([role("deal", "editor", "none")]).await;
    assert_eq!(app.data.values("deal", "default_parent").await, ["Roles on deal"]);
    clerk.apply([deal("Merger")]).await;
    assert_eq!(maker.count("name.string.in=Merger,deal,amount").await, 0);
    assert_eq!(app.data.values("deal/amount", "_owner").await, ["Olivia Omanik"]);

    owner.undo(&taken).await.ok();
    assert_eq!(app.data.values("deal/amount", "_owner").await, ["Eero Toimetaja"]);
    clerk.apply([deal("Takeover")]).await;
    assert!(app.data.values("Takeover", "_parent").await.contains(&"Trap".to_owned()));
}

#[tokio::test]
async fn a_direct_right_that_was_stored_earlier_counts_for_nothing() {
    let app = with_deals().await;
    app.owner().apply([role("deal", "editor", "none")]).await;
    let (id, maker) = (app.data.oid("deal").await, app.data.oid("Eero Toimetaja").await);
    app.data
        .collection("property")
        .insert_one(doc! {"entity": id, "type": "_owner", "reference": maker})
        .await
        .unwrap();
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let before = app.data.state().await;
    for change in [
        add("deal", "default_parent", "@Trap"),
        add("deal/name", "formula", "amount"),
        define("deal", "spy", "string"),
        delete("deal/amount"),
        grant("deal", "outsider", "viewer"),
        op("rename_type", json!({"type": "deal", "name": "mine"})),
    ] {
        app.client("editor").execute([change]).await.failed(403, "owner role");
    }
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn after_any_roles_and_schema_changes_only_the_present_roles_count() {
    let (app, mut random) = (with_deals().await, fastrand::Rng::with_seed(34));
    let mut roles =
        HashMap::from([("owner", "owner"), ("editor", "owner"), ("viewer", "editor"), ("outsider", "none")]);
    for who in ROLES {
        app.client(who).apply([create("folder", None, json!({"name": format!("Of {who}")}))]).await;
        app.client(who).apply([op("set_access", json!({"_id": format!("@Of {who}"), "inheritRights": true}))]).await;
    }
    let (mut definitions, mut allowed) = (vec!["deal".to_owned(), "deal/name".to_owned()], 0);
    for step in 0..90 {
        let (who, other) = (ROLES[random.usize(1..4)], ROLES[random.usize(1..4)]);
        let (target, name) = (definitions[random.usize(..definitions.len())].clone(), format!("p{step}"));
        let change = match random.u8(..7) {
            0 | 1 => {
                let right = ["owner", "owner", "editor", "viewer", "none", "none"][random.usize(..6)];
                app.owner().apply([role("deal", who, right)]).await;
                roles.insert(who, right);
                continue;
            }
            2 => define("deal", &name, "string"),
            3 => add("deal", "default_parent", format!("@Of {who}")),
            4 => grant(&target, other, ["owner", "editor", "viewer"][random.usize(..3)]),
            5 => op("move_entity", json!({"_id": "@deal", "parent": format!("@Of {who}")})),
            _ => op("set_access", json!({"_id": format!("@{target}"), "inheritRights": true})),
        };
        if app.client(who).execute([change.clone()]).await.body.get("error").is_none() {
            assert_eq!(roles[who], "owner", "{who} did {change}");
            definitions.extend((change["params"]["name"] == name).then(|| format!("deal/{name}")));
            allowed += 1;
        }
        app.owner().apply([deal(&name.to_uppercase())]).await;
        for reader in ROLES {
            let seen = app.client(reader).count(&format!("name.string=P{step}")).await;
            assert_eq!(seen > 0, roles[reader] != "none", "{reader} after {who} did {change}");
        }
    }
    assert!(allowed > 10, "{allowed}");
}
