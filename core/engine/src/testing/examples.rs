use std::collections::HashMap;

use serde_json::Value as Json;

use super::sandbox::Sandbox;
use crate::plugin::{Example, Expectation, Registry};

/// Runs the examples of every plugin that is linked into the test, and panics with a list of those that fail.
///
/// Those that belong to a [`Plugin`](crate::Plugin) run on its own sample, and the others on the sample library.
pub async fn run_examples() {
    let registry = Registry::get().unwrap_or_else(|error| panic!("{error}"));
    let operations = registry.operations.iter().map(|own| (own.name, own.plugin, (own.examples)()));
    let tools = registry.read_tools.iter().map(|own| (own.name, own.plugin, (own.examples)()));
    let rules = registry.rules.iter().map(|own| (own.name, own.rule.plugin(), own.rule.examples()));
    let all: Vec<_> = operations.chain(tools).chain(rules).collect();
    assert!(!all.is_empty(), "no plugin is linked: mention your crate in the test, as in `use my_plugins as _;`");

    let (mut sandboxes, mut failures) = (HashMap::from([(None, Sandbox::new().await)]), Vec::new());
    for plugin in &registry.plugins {
        let sandbox = Sandbox::of_plugin(plugin.name).await;
        sandboxes.insert(
            Some(plugin.name),
            sandbox.unwrap_or_else(|error| panic!("{} cannot be installed: {error}", plugin.name)),
        );
    }
    for (name, plugin, examples) in all {
        if examples.is_empty() {
            failures.push(format!("{name} has no examples"));
        }
        for example in examples {
            if let Err(fault) = run(&example, name, sandboxes[&plugin].clone()).await {
                failures.push(format!("{name}, \"{}\": {fault}", example.request));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n"));
}

/// Whether it has all the fields that are wanted.
fn has(found: &Json, wanted: &Json) -> bool {
    match (found, wanted) {
        (Json::Object(_), Json::Object(fields)) => fields.iter().all(|(name, field)| has(&found[name], field)),
        (Json::Array(found), Json::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| has(a, b))
        }
        (Json::Number(found), Json::Number(wanted)) => found.as_f64() == wanted.as_f64(),
        _ => found == wanted,
    }
}

async fn run(example: &Example, plugin: &str, mut sandbox: Sandbox) -> Result<(), String> {
    if example.expectations.is_empty() {
        return Err("it expects nothing".into());
    }
    example.today.into_iter().for_each(|day| sandbox.set_clock(&day.to_string()));
    if let Some(settings) = example.settings.clone() {
        sandbox.configure(settings).await.map_err(|error| format!("its settings are refused: {error}"))?;
    }
    for operation in &example.setup {
        let outcome = sandbox.execute(operation["op"].as_str().unwrap_or_default(), operation["params"].clone()).await;
        outcome.map_err(|error| format!("its setup failed: {error}"))?;
    }
    if let Some(person) = example.person {
        sandbox.act_as(person);
    }
    let before = sandbox.memory.clone();
    let (name, params) = (example.op.unwrap_or(plugin), example.params.clone());
    let outcome = match Registry::get().is_ok_and(|registry| registry.read_tool(name).is_some()) {
        true => sandbox.call(name, params).await.map(|rows| (rows, Vec::new())),
        false => sandbox.apply(name, params).await.map(|own| (own.receipt.result().unwrap_or_default(), own.warnings)),
    };
    for expectation in &example.expectations {
        match (expectation, &outcome) {
            (Expectation::Refusal(status, text), Err(error))
                if error.status() == *status && error.to_string().contains(text) =>
            {
                (before.rows == sandbox.memory.rows).then_some(()).ok_or("it was refused, yet changed the data")?;
            }
            (_, Err(error)) => return Err(format!("it was refused with {}: {error}", error.status())),
            (Expectation::Refusal(..), Ok(_)) => return Err("it was not refused".into()),
            (Expectation::Result(wanted), Ok((result, _))) if !has(result, wanted) => {
                return Err(format!("it returned {result}"));
            }
            (Expectation::Warning(text), Ok((_, warnings)))
                if !warnings.iter().any(|w| w.to_string().contains(text)) =>
            {
                return Err(format!("its warnings were {warnings:?}"));
            }
            (Expectation::Gone(name), _) if sandbox.entity(name).is_some() => {
                return Err(format!("{name} still exists"));
            }
            (Expectation::Values { entity, property, values }, _) => {
                let found = sandbox.entity(entity).ok_or_else(|| format!("no entity is named {entity}"))?;
                let found: Vec<String> = found.values(property).iter().map(ToString::to_string).collect();
                if found != *values {
                    return Err(format!("`{property}` of {entity} is {found:?}"));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
