//! The built-in operations and rules. Each is one file that registers itself.
//!
//! They use the plugin API, and beyond it only two things: the catalogues of sentences, and the schema keyword
//! `x-abiline-sql`, which tells the assistant what an operation does for a statement.

mod operations {
    mod add_property_definition;
    mod create_entity;
    mod create_entity_type;
    mod delete_entity;
    mod delete_property;
    mod move_entity;
    mod set_access;
    mod update_each;
    mod update_entities;
    mod update_entity;
}

mod rules {
    mod allowed_values;
    mod defined_property;
    mod formula_reach;
    mod language;
    mod mandatory;
    mod readonly;
    mod reference_target;
    mod single_value;
    mod valid_definition;
    mod valid_formula;
    mod valid_type;
    mod value_kind;
}

#[cfg(test)]
#[tokio::test]
async fn every_example_holds() {
    abiline_engine::testing::run_examples().await;
}
