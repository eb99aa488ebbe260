use crate::harness::*;

#[tokio::test]
async fn filters_sorting_paging_and_props() {
    let app = App::start().await;
    let owner = app.owner();
    for (query, names) in [
        ("price.number.gte=640", &["Atlas of Lost Islands", "Village Psalter"][..]),
        ("price.number=12,5", &["The Salt Orchard"]),
        ("year.number.in=1987,2022", &["Mosses of the Baltic", "Small Tides"]),
        ("_type.string=book&price.number.exists=FALSE", &["A Keeper’s Diary"]),
        ("_type.string=book&status.string.ne=available", &["The Salt Orchard"]),
        ("_type.string=book&name.string.regex=/^the/i", &["The Last Ferry North", "The Salt Orchard"]),
        ("_type.string=book&isbn|name.string.regex=/tides/i", &["Small Tides"]),
        ("issued.date=2.10.2026", &["Invoice 1002"]),
        ("issued.date.gt=2026-10-02", &["Invoice 1003"]),
        ("returned.boolean=true", &["The Salt Orchard / Eero Toimetaja"]),
        ("q=ŠOKOL+öö", &["Öö ja šokolaad"]),
        ("_type.string=book&sort=-price.number&skip=1&limit=2", &["Village Psalter", "Mosses of the Baltic"]),
    ] {
        assert_eq!(owner.names(query).await, names, "{query}");
    }
    let page = owner.get("entity?_type.string=book&sort=year.number&limit=1&props=year.number").await.ok();
    let atlas = json!({"_id": app.data.id("Atlas of Lost Islands").await, "year": [{"number": 1790}]});
    assert_eq!(page, json!({"entities": [atlas], "count": 10, "limit": 1, "skip": 0}));

    for (query, text) in [
        ("price.number=cheap", "not a number"),
        ("price.number=1,200", "could be"),
        ("price.number.near=1", "not a comparison"),
        ("$where.string=1", "not a property name"),
        ("entu_api_key.string.regex=^c", "credential"),
        ("name.string.regex=(a%2B)%2B$", "regular expression"),
        ("name|entu_api_key.string.regex=^c", "credential"),
        ("limit=10001", "at most"),
    ] {
        owner.get(&format!("entity?{query}")).await.refused(400, text);
    }
}

#[tokio::test]
async fn a_hidden_entity_answers_as_a_missing_one_and_a_hidden_value_matches_nothing() {
    let app = App::start().await;
    let (outsider, hidden, missing) = (app.client("outsider"), app.data.id("Invoice 1001").await, "0".repeat(24));
    for route in ["", "/history"] {
        let [hidden, missing] = [&hidden, &missing].map(async |id| {
            outsider.get(&format!("entity/{id}{route}")).await.refused(404, "not found").to_string().replace(id, "")
        });
        assert_eq!(hidden.await, missing.await);
    }
    assert_eq!(outsider.names("price.number.gt=0").await, ["Village Psalter"]);
    assert_eq!((outsider.count("q=signed").await, app.owner().count("q=signed").await), (0, 1));
}

#[tokio::test]
async fn history_pairs_the_old_value_with_the_new() {
    let app = App::start().await;
    app.client("editor").apply([replace("Small Tides", "price", 22)]).await;
    let route = format!("entity/{}/history", app.data.id("Small Tides").await);
    let last = app.client("viewer").get(&route).await.ok()["changes"].as_array_mut().unwrap().pop().unwrap();
    let seen = json!([last["type"], last["by"], last["old"]["number"], last["new"]["number"]]);
    assert_eq!(seen, json!(["price", person("editor"), 20, 22]));
    app.owner().apply([delete("Eero Toimetaja")]).await;
    let newest = app.owner().get(&format!("{route}?newestFirst=true")).await.ok()["changes"].take();
    let change = newest.as_array().unwrap().iter().find(|change| change["type"] == "price").unwrap();
    assert_eq!((&change["new"]["number"], &change["byName"]), (&json!(22), &json!("Eero Toimetaja")));
    app.client("outsider").get(&route).await.refused(403, "viewer");

    let own = app.owner().get(&format!("entity/{}/history", person("owner"))).await.ok().to_string();
    assert!(own.contains("entu_api_key") && !own.contains(&app.data.values("Olivia Omanik", "entu_api_key").await[0]));
}
