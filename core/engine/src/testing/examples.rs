use super::Sandbox;
use crate::plugin::{Example, Expectation, Registry};

/// Runs the examples of every plugin that is linked into the test, and panics with a list of those that fail.
pub async fn run_examples() {
    let registry = Registry::get().unwrap_or_else(|error| panic!("{error}"));
    let operations = registry.operations.iter().map(|operation| (operation.name, (operation.examples)()));
    let plugins: Vec<_> =
        operations.chain(registry.rules.iter().map(|entry| (entry.name, entry.rule.examples()))).collect();
    assert!(!plugins.is_empty(), "no plugin is linked: mention your crate in the test, as in `use my_plugins as _;`");

    let sandbox = Sandbox::new().await;
    let mut failures = Vec::new();
    for (plugin, examples) in plugins {
        if examples.is_empty() {
            failures.push(format!("{plugin} has no examples"));
        }
        for example in examples {
            if let Err(fault) = run(&example, plugin, sandbox.clone()).await {
                failures.push(format!("{plugin}, \"{}\": {fault}", example.request));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n"));
}

async fn run(example: &Example, plugin: &str, mut sandbox: Sandbox) -> Result<(), String> {
    if example.expectations.is_empty() {
        return Err("it expects nothing".into());
    }
    for operation in &example.setup {
        let outcome = sandbox.execute(operation["op"].as_str().unwrap_or_default(), operation["params"].clone()).await;
        outcome.map_err(|error| format!("its setup failed: {error}"))?;
    }
    if let Some(person) = example.person {
        sandbox.act_as(person);
    }
    let before = sandbox.memory.clone();
    let outcome = sandbox.execute(example.op.unwrap_or(plugin), example.params.clone()).await;
    for expectation in &example.expectations {
        match (expectation, &outcome) {
            (Expectation::Refusal(status, text), Err(error))
                if error.status() == *status && error.to_string().contains(text) =>
            {
                (before.rows == sandbox.memory.rows).then_some(()).ok_or("it was refused, yet changed the data")?;
            }
            (_, Err(error)) => return Err(format!("it was refused with {}: {error}", error.status())),
            (Expectation::Refusal(..), Ok(_)) => return Err("it was not refused".into()),
            (Expectation::Warning(text), Ok(warnings)) if !warnings.iter().any(|w| w.to_string().contains(text)) => {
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
