//! Using a tool that is about the server itself, such as the report on its calls.

use serde_json::{Map, Value as Json};

use super::{Guide, Step};
use crate::grounding::Literal;
use crate::grounding::lexicon::{Class, NAMING};
use crate::tools::{Service, Toolbox};

impl Guide<'_, '_> {
    /// The services whose things are named by a word that is not the database's own.
    pub(super) fn named_services(&self, toolbox: &Toolbox<'_>) -> Vec<Service> {
        let (facts, mut services) = (&self.facts, toolbox.services());
        let leftovers = self.leftovers(None);
        let named = |service: &Service| {
            leftovers.iter().cloned().flatten().filter(|&i| facts.words[i].is(Class(service.words, ""))).count()
        };
        let most = services.iter().map(named).max().unwrap_or(0);
        services.retain(|service| {
            named(service) == most && !service.words.is_empty() && (most > 0 || toolbox.scenario.is_some())
        });
        services
    }

    /// Its parameters `from` and `to` take the days that are named, and `name` takes a name.
    pub(super) async fn serve(&mut self, service: &Service, toolbox: &mut Toolbox<'_>) -> Step<String> {
        let facts = &self.facts;
        let days = facts.literals.iter().find_map(|literal| match literal.what {
            Literal::Day(day, _) => Some((day, day)),
            Literal::Period(from, to) => Some((from, to.yesterday().ok()?)),
            _ => None,
        });
        let phrases = facts.phrases(&[], false);
        let name =
            phrases.iter().find(|span| facts.words[span.start].quote.is_some() || facts.follows(span.start, 1, NAMING));
        let found = [
            ("from", days.map(|days| days.0.to_string())),
            ("to", days.map(|days| days.1.to_string())),
            ("name", name.map(|span| facts.text_of(span))),
        ];
        let taken = found.into_iter().filter(|(key, _)| service.schema["properties"].get(key).is_some());
        let arguments: Map<String, Json> =
            taken.filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect();
        let result = toolbox.call(service.name, arguments.into()).await??;
        Ok(result["text"].as_str().unwrap_or_default().to_owned())
    }
}
