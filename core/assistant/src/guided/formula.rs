//! Formulas from words: a count or a total of related entities, or arithmetic on an entity's own numbers.

use abiline_engine::host::{Language, number_text};
use abiline_engine::{Definition, EntityType, Kind};

use super::values::called;
use super::{Guide, Step};
use crate::grounding::lexicon::{ARITHMETIC, AVERAGE, COUNT, SUM};
use crate::grounding::{Literal, Mention, Span, overlap};

impl<'a> Guide<'a, '_> {
    /// The formula that the message describes, if any, and a name made from it.
    pub(super) async fn formula(
        &mut self,
        owner: &'a EntityType,
        other: Option<&Mention<&'a EntityType>>,
    ) -> Step<Option<(String, String)>> {
        let aggregate = match other {
            Some(related) => self.aggregate(owner, related.what).await?,
            None => None,
        };
        let operand =
            other.zip(aggregate.as_ref()).map(|(related, (formula, _))| (related.span.clone(), formula.clone()));
        Ok(self.arithmetic(owner, operand).or(aggregate))
    }

    async fn aggregate(&mut self, owner: &EntityType, related: &'a EntityType) -> Step<Option<(String, String)>> {
        let facts = &self.facts;
        let number = facts.properties(related).iter().find(|mention| mention.what.kind == Kind::Number);
        let reference = owner.definitions.iter().find(|d| !d.list && d.target_type().as_ref() == Some(&related.name));
        if let (Some(reference), Some(Mention { what: number, .. })) = (reference, number) {
            return Ok(Some((
                format!("{}.{}.{}", reference.name, related.name, number.name),
                format!("{} {}", reference.name, number.name),
            )));
        }
        let refers =
            related.definitions.iter().any(|definition| definition.target_type().as_ref() == Some(&owner.name));
        let list = owner.definitions.iter().find(|d| d.list && d.target_type().as_ref() == Some(&related.name));
        let road = list.map_or(if refers { "_referrer" } else { "_child" }, |list| &list.name);
        let source = format!("{road}.{}", related.name);
        let is_number_of = |index: usize| {
            facts.words[index].folded == "number" && facts.words.get(index + 1).is_some_and(|next| next.folded == "of")
        };
        let operator = (0..facts.words.len()).find_map(|index| match &facts.words[index] {
            word if word.is(COUNT) || is_number_of(index) => Some((index, "COUNT")),
            word if word.is(AVERAGE) => Some((index, "AVERAGE")),
            word if word.is(SUM) && !is_number_of((index + 1).min(facts.words.len() - 1)) => Some((index, "SUM")),
            word if word.folded.starts_with("add")
                && facts.words.get(index + 1).is_some_and(|next| next.folded == "up") =>
            {
                Some((index, "SUM"))
            }
            _ => None,
        });
        let Some((at, operator)) = operator else { return Ok(None) };
        if operator == "COUNT" {
            return Ok(Some((format!("{source}._id COUNT"), format!("{} count", related.name.replace('_', " ")))));
        }
        let mut options: Vec<&Definition> = related.definitions.iter().filter(|d| d.kind == Kind::Number).collect();
        let named = facts.properties(related);
        super::values::prefer(&mut options, |d| named.iter().any(|m| m.what.name == d.name && m.span.start != at));
        let sum = |definition: &&Definition| format!("SELECT SUM({})", definition.name);
        let input = self.dialogue.choose(&facts.for_model(), &options, sum).await?;
        let name =
            format!("{} {}", if operator == "SUM" { "total" } else { "average" }, called(input, Language::English));
        Ok(Some((format!("{source}.{} {operator}", input.name), name)))
    }

    /// Operands are taken from left to right, with no precedence.
    fn arithmetic(&self, entity_type: &'a EntityType, aggregate: Option<(Span, String)>) -> Option<(String, String)> {
        let facts = &self.facts;
        let properties = facts.properties(entity_type).iter().filter(|mention| mention.what.kind == Kind::Number);
        let properties = properties
            .filter(|m| !ARITHMETIC.iter().any(|(_, class)| m.span.len() == 1 && facts.words[m.span.start].is(*class)));
        let mut operands: Vec<(Span, String)> =
            properties.map(|mention| (mention.span.clone(), mention.what.name.clone())).chain(aggregate).collect();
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
        let mut formula: Vec<&str> = Vec::new();
        for [(left, first), (right, second)] in
            operands.array_windows().filter(|[(left, _), (right, _)]| !overlap(left, right))
        {
            if let Some(operator) = operator(left, right) {
                formula.extend(
                    formula.is_empty().then_some(first.as_str()).into_iter().chain([second.as_str(), operator]),
                );
            }
        }
        Some((formula.join(" "), format!("{} result", formula.first()?.replace('_', " "))))
    }
}
