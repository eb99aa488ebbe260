//! Formulas from words: a count or a total of related entities, or arithmetic on an entity's own numbers.

use abiline_engine::host::{Language, number_text};
use abiline_engine::{Definition, EntityType, Kind};

use super::define::NewProperty;
use super::subject::target_type;
use super::values::called;
use super::{Guide, Step};
use crate::grounding::lexicon::{ARITHMETIC, AVERAGE, COUNT, SUM};
use crate::grounding::{Literal, Span, overlap};

impl<'a> Guide<'a, '_> {
    /// The formula that the message describes, if any, under a name made from it. Its words leave `names`.
    pub(super) async fn formula(
        &mut self,
        entity_type: &'a EntityType,
        other: Option<(Span, &'a EntityType)>,
        names: &mut Vec<Span>,
    ) -> Step<Option<NewProperty>> {
        let found = match other {
            Some((span, related)) => self.aggregate(entity_type, span, related).await?,
            None => self.arithmetic(entity_type),
        };
        let Some((label, formula, used)) = found else { return Ok(None) };
        names.retain(|name| {
            !name
                .clone()
                .all(|index| self.facts.words[index].is_grammatical || used.iter().any(|span| span.contains(&index)))
        });
        Ok(Some(NewProperty { label, kind: Kind::Number, target: None, formula: Some(formula) }))
    }

    async fn aggregate(
        &mut self,
        owner: &EntityType,
        span: Span,
        related: &'a EntityType,
    ) -> Step<Option<(String, String, Vec<Span>)>> {
        let facts = self.facts.clone();
        let refers = related.definitions.iter().any(|definition| target_type(definition).as_ref() == Some(&owner.name));
        let source = format!("{}.{}", if refers { "_referrer" } else { "_child" }, related.name);
        let is_number_of = |index: usize| {
            facts.words[index].folded == "number" && facts.words.get(index + 1).is_some_and(|next| next.folded == "of")
        };
        let operator = (0..facts.words.len()).find_map(|index| match &facts.words[index] {
            word if word.is(COUNT) || is_number_of(index) => Some((index, "COUNT")),
            word if word.is(AVERAGE) => Some((index, "AVERAGE")),
            word if word.is(SUM) => Some((index, "SUM")),
            _ => None,
        });
        let Some((at, operator)) = operator else { return Ok(None) };
        let mut used = vec![span, at..at + 1];
        if operator == "COUNT" {
            return Ok(Some((
                format!("{} count", related.name.replace('_', " ")),
                format!("{source}._id COUNT"),
                used,
            )));
        }
        let named: Vec<_> =
            facts.properties(related).into_iter().filter(|mention| mention.what.kind == Kind::Number).collect();
        let mut options: Vec<&Definition> =
            named.iter().filter(|mention| mention.span.start != at).map(|mention| mention.what).collect();
        if options.is_empty() {
            options.extend(related.definitions.iter().filter(|definition| definition.kind == Kind::Number));
        }
        let input = self
            .dialogue
            .choose("Which field is added up?", &options, |definition| called(definition, Language::English))
            .await?;
        used.extend(named.into_iter().map(|mention| mention.span));
        let label = format!("{} {}", if operator == "SUM" { "total" } else { "average" }, input.name.replace('_', " "));
        Ok(Some((label, format!("{source}.{} {operator}", input.name), used)))
    }

    /// Operands are taken from left to right, with no precedence.
    fn arithmetic(&self, entity_type: &'a EntityType) -> Option<(String, String, Vec<Span>)> {
        let facts = &self.facts;
        let properties = facts.properties(entity_type).into_iter().filter(|mention| mention.what.kind == Kind::Number);
        let mut operands: Vec<(Span, String)> =
            properties.map(|mention| (mention.span, mention.what.name.clone())).collect();
        operands.extend(facts.literals.iter().filter_map(|mention| match mention.what {
            Literal::Number(number) => Some((mention.span.clone(), number_text(number))),
            _ => None,
        }));
        operands.sort_by_key(|(span, _)| span.start);
        let operator = |left: &Span, right: &Span| {
            let sign = facts.text[facts.words[left.end - 1].bytes.end..facts.words[right.start].bytes.start].trim();
            let by_sign = ["*", "/", "-", "+"].iter().position(|known| *known == sign).map(|place| ARITHMETIC[place].0);
            let between = facts.words.get(left.end..right.start).unwrap_or_default();
            by_sign.or(ARITHMETIC
                .iter()
                .find(|(_, class)| between.iter().any(|word| word.is(*class)))
                .map(|(operator, _)| *operator))
        };
        let (mut formula, mut used): (Vec<&str>, Vec<Span>) = (Vec::new(), Vec::new());
        for [(left, first), (right, second)] in
            operands.array_windows().filter(|[(left, _), (right, _)]| !overlap(left, right))
        {
            if let Some(operator) = operator(left, right) {
                formula.extend(
                    formula.is_empty().then_some(first.as_str()).into_iter().chain([second.as_str(), operator]),
                );
                used.push(left.start..right.end);
            }
        }
        Some((format!("calculated {}", formula.first()?.replace('_', " ")), formula.join(" "), used))
    }
}
