//! A program that was written against a release keeps working. `tests/fixtures/release-1` is what the first one
//! offered, and never changes.

use std::collections::HashSet;

use crate::harness::*;

#[tokio::test]
async fn every_command_flag_and_setting_is_still_there() {
    for line in fixture("release-1/commands.txt").lines() {
        let (name, offered) = line.split_once(": ").unwrap();
        let help = command("abiline").args(name.split(' ')).arg("--help").output().await.unwrap();
        let help = String::from_utf8(help.stdout).unwrap();
        let words: HashSet<&str> = help.split([' ', '=', ']', '\n']).collect();
        let gone: Vec<&str> = offered.split(' ').filter(|word| !words.contains(word)).collect();
        assert!(gone.is_empty(), "`abiline {name}` has lost {gone:?}");
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    Request,
    Response,
}

struct Comparison<'a> {
    documents: [&'a Json; 2],
    /// A schema may refer to itself.
    open: HashSet<(&'a str, Direction)>,
    compared: usize,
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().filter(|item| !item.is_null())
}

fn fields(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

impl<'a> Comparison<'a> {
    fn resolve(&self, side: usize, schema: &'a Json) -> &'a Json {
        schema["$ref"]
            .as_str()
            .map_or(schema, |path| self.resolve(side, self.documents[side].pointer(&path[1..]).unwrap()))
    }

    /// What a client of `old` would miss in `new`.
    fn losses(&mut self, at: &str, old: &'a Json, new: &'a Json, way: Direction) -> Vec<String> {
        let name = old["$ref"].as_str();
        if old.is_null() || name.is_some_and(|name| !self.open.insert((name, way))) {
            return Vec::new();
        }
        self.compared += 1;
        let losses = self.differences(at, self.resolve(0, old), self.resolve(1, new), way);
        self.open.retain(|open| Some(*open) != name.map(|name| (name, way)));
        losses
    }

    fn differences(&mut self, at: &str, old: &'a Json, new: &'a Json, way: Direction) -> Vec<String> {
        if new.is_null() {
            return vec![format!("{at} is gone")];
        }
        let mut losses = Vec::new();
        // A request may allow more and need less. A response may promise more.
        let (less, more) = if way == Direction::Request { (new, old) } else { (old, new) };
        for (keyword, part, whole) in
            [("required", less, more), ("type", more, less), ("enum", old, new), ("const", old, new)]
        {
            let is_open = keyword != "required" && whole[keyword].is_null() && way == Direction::Request;
            let missing =
                items(&part[keyword]).filter(|item| !is_open && items(&whole[keyword]).all(|other| other != *item));
            losses.extend(missing.map(|item| format!("{at}: {keyword} differs in {item}")));
        }
        for (name, field) in fields(&old["properties"]) {
            losses.extend(self.losses(&format!("{at}/{name}"), field, &new["properties"][name], way));
        }
        losses.extend(self.losses(&format!("{at}/*"), &old["items"], &new["items"], way));
        for keyword in ["oneOf", "anyOf", "allOf"] {
            for choice in items(&old[keyword]) {
                // An alternative may repeat what all of them have always needed.
                let repeats = |loss: &String| {
                    items(&old["required"]).any(|own| *loss == format!("{at}: required differs in {own}"))
                };
                let matches = items(&new[keyword]).map(|other| {
                    Vec::from_iter(
                        self.losses(at, choice, other, way)
                            .into_iter()
                            .filter(|loss| way != Direction::Request || !repeats(loss)),
                    )
                });
                losses.extend(matches.min_by_key(Vec::len).unwrap_or_else(|| vec![format!("{at} has no {keyword}")]));
            }
        }
        losses
    }

    fn of_route(&mut self, at: &str, old: &'a Json, new: &'a Json) -> Vec<String> {
        let mut losses = Vec::new();
        for parameter in items(&old["parameters"]) {
            let same =
                items(&new["parameters"]).find(|other| other["name"] == parameter["name"]).unwrap_or(&Json::Null);
            losses.extend(self.losses(
                &format!("{at} {}", parameter["name"]),
                &parameter["schema"],
                &same["schema"],
                Direction::Request,
            ));
        }
        let responses =
            fields(&old["responses"]).map(|(status, body)| (body, &new["responses"][status], Direction::Response));
        for (old, new, way) in responses.chain([(&old["requestBody"], &new["requestBody"], Direction::Request)]) {
            for (media, content) in fields(&old["content"]) {
                losses.extend(self.losses(at, &content["schema"], &new["content"][media]["schema"], way));
            }
        }
        losses
    }
}

fn losses(old: &Json, new: &Json) -> Vec<String> {
    let (mut comparison, mut losses) =
        (Comparison { documents: [old, new], open: HashSet::new(), compared: 0 }, Vec::new());
    for (path, methods) in fields(&old["paths"]) {
        for (method, route) in fields(methods) {
            losses.extend(comparison.of_route(&format!("{method} {path}"), route, &new["paths"][path][method]));
        }
    }
    assert!(comparison.compared > 1_000);
    losses
}

/// `the_committed_schemas_are_current` holds the file against the server.
#[test]
fn every_route_and_field_is_still_there() {
    let old: Json = fixture("release-1/openapi.json").parse().unwrap();
    let text = std::fs::read_to_string(project("schemas/openapi.json")).unwrap();
    assert_eq!(losses(&old, &text.parse().unwrap()), [""; 0]);
    for name in ["\"executionId\"", "\"valueId\"", "\"/api/{db}/me\"", "\"skip\""] {
        assert!(
            !losses(&old, &text.replace(name, "\"renamed\"").parse().unwrap()).is_empty(),
            "{name} is not compared"
        );
    }
}
