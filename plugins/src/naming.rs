//! Naming many entities in one line of a description.

const NAMED: usize = 3;

pub(crate) fn first_names(names: &[String]) -> String {
    let quoted = names.iter().take(NAMED).map(|name| format!("\"{name:.60}\""));
    quoted.chain((names.len() > NAMED).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}
