//! The built-in operations and rules. Each is one file that registers itself.
//!
//! They use the plugin API, and beyond it only the catalogues of sentences, the draft's roles and reshaping, and two schema keywords
//! for the assistant: `x-abiline-sql` says which statement an operation serves, and `x-abiline-administrators` that it
//! is offered only to those.

mod condition_kinds;
mod conditions;
mod conversion;
mod naming;

mod operations {
    mod add_condition;
    mod add_property_definition;
    mod change_property;
    mod create_each;
    mod create_entity;
    mod create_entity_type;
    mod delete_each;
    mod delete_entity;
    mod delete_property;
    mod merge_entities;
    mod move_entity;
    mod remove_condition;
    mod remove_property;
    mod rename_property;
    mod rename_type;
    mod set_access;
    mod set_type_access;
    mod update_each;
    mod update_entities;
    mod update_entity;
}

mod rules {
    mod allowed_values;
    mod condition;
    mod defined_property;
    mod formula_reach;
    mod language;
    mod mandatory;
    mod name_in_use;
    mod readonly;
    mod reference_target;
    mod single_value;
    mod stored_values;
    mod unique;
    mod valid_condition;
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
