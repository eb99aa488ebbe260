//! The built-in operations and rules. Each is one file that registers itself.
//!
//! They use the public plugin API and nothing else, so a plugin from outside can do all that they do.

mod condition_kinds;
mod conditions;
mod conversion;
mod naming;
mod sentences;

mod operations {
    mod add_condition;
    mod add_property_definition;
    mod change_property;
    mod configure_plugin;
    mod create_each;
    mod create_entity;
    mod create_entity_type;
    mod delete_each;
    mod delete_entity;
    mod delete_property;
    mod install_plugin;
    mod merge_entities;
    mod move_entity;
    mod remove_condition;
    mod remove_property;
    mod rename_property;
    mod rename_type;
    mod set_access;
    mod set_type_access;
    mod uninstall_plugin;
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
