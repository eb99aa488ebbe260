//! Making room in a full proposal, for a model that makes a call for each of many entities.

use abiline_engine::internal::OperationPlugin;
use abiline_sql::Verb;
use serde_json::{Value as Json, json};

/// Puts one operation for many in place of the last ones, if those are alike. Returns what the model is told of that.
pub(super) fn fold(requests: &mut Vec<Json>, offered: &[&'static OperationPlugin]) -> Option<String> {
    let last = requests.last()?.clone();
    let verb = match Verb::of(offered.iter().find(|plugin| last["op"] == plugin.name)?)? {
        Verb::Insert => Verb::InsertMany,
        Verb::Update => Verb::UpdateMany,
        Verb::Delete => Verb::DeleteMany,
        _ => return None,
    };
    let many = offered.iter().find(|plugin| Verb::of(plugin) == Some(verb))?;
    let is_alike = |own: &&Json| own["op"] == last["op"] && own["params"]["type"] == last["params"]["type"];
    let run = requests.split_off(requests.len() - requests.iter().rev().take_while(is_alike).count());
    let item = |request: &Json| {
        let mut params = request["params"].clone();
        params.as_object_mut().map(|fields| fields.shift_remove("type"));
        if verb == Verb::DeleteMany { params["_id"].take() } else { params }
    };
    let mut params = json!({"entities": Json::from_iter(run.iter().map(item))});
    if verb == Verb::InsertMany {
        params["type"] = last["params"]["type"].clone();
    }
    requests.push(json!({"op": many.name, "tempId": last["tempId"], "params": params}));
    let [first, last] = [&run[0], &last].map(|own| own["tempId"].as_str().unwrap_or_default());
    Some(format!("{first} to {last} are now one operation, {last}. Its new entities are {last}_1, {last}_2 and so on."))
}
