//! What an import's reply says, in a form to compare.

use serde_json::Value as Json;

pub fn counts(import: &Json) -> [u64; 4] {
    ["new", "changed", "unchanged", "refused"].map(|name| import["counts"][name].as_u64().unwrap())
}

pub fn problems(import: &Json) -> Vec<String> {
    let line = |own: &Json| {
        format!("{} {}: {}; {}", own["row"], own["column"], own["message"], own["hint"]).replace(['"', '\\'], "")
    };
    import["problems"].as_array().unwrap().iter().map(line).collect()
}

/// The kinds of the columns, and then what each row would write.
pub fn reading(import: &Json) -> Vec<String> {
    let joined = |list: &Json, field: &str| {
        list.as_array().unwrap().iter().map(|own| own[field].as_str().unwrap_or("-")).collect::<Vec<_>>().join("|")
    };
    let rows = import["diff"].as_array().unwrap().iter().map(|row| joined(&row["changes"], "after"));
    [joined(&import["columns"], "kind")].into_iter().chain(rows).collect()
}

/// Fails unless this field of the import has the text somewhere in it.
#[track_caller]
pub fn assert_says(import: &Json, field: &str, text: &str) {
    let said = import[field].to_string().replace(['"', '\\'], "");
    assert!(said.contains(text), "{text} is not in {said}");
}
