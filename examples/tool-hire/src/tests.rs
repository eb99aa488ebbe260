//! None of these needs MongoDB.

use abiline_engine::json;
use abiline_engine::testing::{Sandbox, run_examples};

use crate::receipt;
use crate::shop::ToolHire;

#[tokio::test]
async fn every_example_holds() {
    run_examples().await;
}

#[tokio::test]
async fn a_return_gets_one_receipt_and_its_undo_none() {
    let mut shop = Sandbox::with::<ToolHire>().await;
    shop.set_clock("2027-03-14");
    shop.configure(json!({"late_fee_per_day": "7,50"})).await.unwrap();
    assert_eq!(shop.call("return_hire", json!({"hire": "@H-1001"})).await.unwrap()["late_fee"], 15);
    shop.undo().await.unwrap();

    let events = shop.run_listeners().await.unwrap();
    assert_eq!(
        Vec::from_iter(events.iter().map(receipt::text_of)),
        [Some("Receipt for H-1001: late fee 15.00".into()), None]
    );
}

#[tokio::test]
async fn a_fee_cannot_be_set_by_hand() {
    let mut shop = Sandbox::with::<ToolHire>().await;
    let edit = json!({"_id": "@H-1001", "properties": [{"type": "late_fee", "number": -50}]});
    assert!(shop.execute("update_entity", edit).await.unwrap_err().to_string().contains("only by `return_hire`"));
}
