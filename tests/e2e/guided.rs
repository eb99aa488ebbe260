//! Guided mode with a scripted model: what code finds, decides and refuses.

use crate::harness::Script::Choose;
use crate::harness::*;

async fn guided() -> App {
    App::with(&[("LLM", "ollama")]).await
}

#[tokio::test]
async fn code_finds_the_entity_and_replaces_its_value() {
    let app = guided().await;
    app.model.will([Choose("change")]);
    let reply = app.owner().ask("set the price of smal tides to 19,90").await.ok();
    let mut expected = replace("Small Tides", "price", 19.9);
    app.data.fill_in(&mut expected).await;
    assert_eq!(reply["proposal"]["operations"][0]["params"], expected["params"]);
    assert!(reply["message"].as_str().unwrap().ends_with("Nothing is applied until you confirm."));
    assert!(!json!(app.model.requests()).to_string().contains(&app.data.id("Small Tides").await));
}
