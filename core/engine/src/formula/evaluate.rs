use std::cmp::Ordering;
use std::collections::HashSet;

use super::replace::{self, NotUnderstood};
use super::{Field, Formula, Operator, Scalar, Token, convert};
use crate::model::{Value, day_of};

/// A formula that reads its own result through other entities could otherwise double it without end.
const MAX_RESULT_BYTES: usize = 400_000;

type Slot = Vec<Scalar>;

impl Formula {
    /// The result, which is empty when an operator has no usable input.
    pub(crate) fn evaluate(&self, mut read: impl FnMut(&Field) -> Slot) -> Result<Vec<Value>, NotUnderstood> {
        if self.starved.is_some() {
            return Ok(Vec::new());
        }
        let mut stack: Vec<Slot> = Vec::new();
        for token in &self.tokens {
            let slot = match token {
                Token::Literal(literal) => vec![literal.clone()],
                Token::Field(field) => read(field),
                Token::Operator(operator) => {
                    let operands = stack.split_off(operator.arity().map_or(0, |arity| stack.len() - arity));
                    let result = match operator {
                        Operator::Regex => replace::apply(&operands)?,
                        _ => apply(*operator, operands),
                    };
                    let Some(slot) = result.filter(is_usable) else { return Ok(Vec::new()) };
                    slot
                }
            };
            stack.push(slot);
        }
        let to_value = |scalar| match scalar {
            Scalar::String(text) => Value::from(text),
            Scalar::Number(number) => Value::from(number + 0.0),
            Scalar::Boolean(boolean) => Value::from(boolean),
            Scalar::Date(instant) => Value::from(day_of(instant)),
            Scalar::Datetime(instant) => Value::from(instant),
        };
        Ok(stack.into_iter().flatten().map(to_value).collect())
    }
}

fn is_usable(slot: &Slot) -> bool {
    !slot.is_empty()
        && slot.iter().filter_map(Scalar::number).all(f64::is_finite)
        && slot.iter().map(Scalar::size).sum::<usize>() <= MAX_RESULT_BYTES
}

fn apply(operator: Operator, mut slots: Vec<Slot>) -> Option<Slot> {
    use Operator::*;
    let all = || slots.iter().flatten();
    let numbers = || all().map(Scalar::number).collect::<Option<Vec<f64>>>();
    let fold = |step: fn(f64, f64) -> f64| numbers()?.into_iter().reduce(step).map(Scalar::Number);
    let join = |parts: &[&Scalar], separator: &str| {
        let fits = parts.len().saturating_mul(separator.len()) <= MAX_RESULT_BYTES;
        (fits && !parts.is_empty())
            .then(|| Scalar::String(parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)))
    };
    let converted = |convert: &dyn Fn(&Scalar) -> Option<Scalar>| slots[0].iter().map(convert).collect();
    let each = |change: &dyn Fn(f64) -> f64| converted(&|own| own.number().map(change).map(Scalar::Number));
    let truth = |place: usize| if let [Scalar::Boolean(truth)] = slots[place][..] { Some(truth) } else { None };
    let rest = || slots[1..].iter().flatten().collect::<HashSet<_>>();
    let single = match operator {
        Multiply | Divide | Eq | Ne if slots.iter().any(Vec::is_empty) => None,
        Subtract if slots[0].is_empty() => None,
        Concat => join(&all().collect::<Vec<_>>(), ""),
        ConcatWs => all().collect::<Vec<_>>().split_last().and_then(|(last, parts)| join(parts, &last.to_string())),
        Sum => fold(|a, b| a + b),
        Subtract => fold(|a, b| a - b),
        Multiply => fold(|a, b| a * b),
        Divide => fold(|a, b| a / b),
        Average => Some(Scalar::Number(fold(|a, b| a + b)?.number()? / all().count() as f64)),
        Count => Some(Scalar::Number(all().count() as f64)),
        Min => extreme(all(), Ordering::Less).cloned(),
        Max => extreme(all(), Ordering::Greater).cloned(),
        In | Nin | Eq => {
            let rest = rest();
            Some(Scalar::Boolean(slots[0].iter().any(|value| rest.contains(value)) != (operator == Nin)))
        }
        Ne => {
            let rest = rest();
            Some(Scalar::Boolean(slots[0].iter().any(|value| !rest.contains(value))))
        }
        Gt => any_greater(&slots[0], &slots[1], Ordering::is_gt),
        Gte => any_greater(&slots[0], &slots[1], Ordering::is_ge),
        Lt => any_greater(&slots[1], &slots[0], Ordering::is_gt),
        Lte => any_greater(&slots[1], &slots[0], Ordering::is_ge),
        Exists => Some(Scalar::Boolean(!slots[0].is_empty())),
        And => Some(Scalar::Boolean(truth(0)? & truth(1)?)),
        Or => Some(Scalar::Boolean(truth(0)? | truth(1)?)),
        Not => Some(Scalar::Boolean(!truth(0)?)),
        Abs => return each(&f64::abs),
        Floor => return each(&f64::floor),
        Ceil => return each(&f64::ceil),
        Upper => return converted(&|own| Some(Scalar::String(own.text()?.to_uppercase()))),
        Lower => return converted(&|own| Some(Scalar::String(own.text()?.to_lowercase()))),
        Number => return converted(&|own| convert::number(own).map(Scalar::Number)),
        Date => return converted(&|own| convert::instant(own).map(Scalar::Date)),
        Datetime => return converted(&|own| convert::instant(own).map(Scalar::Datetime)),
        // `evaluate` has done it.
        Regex => None,
        Unique => {
            let mut seen = HashSet::new();
            return Some(all().filter(|own| seen.insert(*own)).cloned().collect());
        }
        Sort => {
            extreme(all(), Ordering::Less)?;
            slots[0].sort_by(|a, b| a.compare(b).unwrap_or(Ordering::Equal));
            return slots.pop();
        }
        Round => {
            let [Scalar::Number(decimals)] = slots[1][..] else { return None };
            let whole = decimals.fract() == 0.0 && (0.0..=100.0).contains(&decimals);
            return whole.then(|| each(&|number| round(number, decimals as usize)))?;
        }
        If | When => {
            let chosen = if truth(0)? { 1 } else { 2 };
            return slots.get_mut(chosen).map(std::mem::take);
        }
    };
    single.map(|scalar| vec![scalar])
}

/// The least or greatest of values that are all numbers or all strings.
fn extreme<'a>(mut values: impl Iterator<Item = &'a Scalar>, wanted: Ordering) -> Option<&'a Scalar> {
    let first = values.next().filter(|first| first.compare(first).is_some())?;
    values.try_fold(first, |best, value| Some(if value.compare(best)? == wanted { value } else { best }))
}

/// Whether any pair of one kind passes `test`. Only the extremes can decide that, which keeps it linear.
fn any_greater(left: &Slot, right: &Slot, test: fn(Ordering) -> bool) -> Option<Scalar> {
    let verdicts = [Scalar::Number(0.0), Scalar::String(String::new())].into_iter().filter_map(|kind| {
        let of_kind = |value: &&Scalar| value.compare(&kind).is_some();
        let greatest = extreme(left.iter().filter(of_kind), Ordering::Greater)?;
        greatest.compare(extreme(right.iter().filter(of_kind), Ordering::Less)?).map(test)
    });
    verdicts.reduce(|a, b| a || b).map(Scalar::Boolean)
}

/// Rounds the exact binary value, and an exact half away from zero, as Entu's stored results were.
fn round(number: f64, decimals: usize) -> f64 {
    let is_half = (number.abs() * 2f64.powi(decimals as i32 + 1)) % 2.0 == 1.0;
    let size = if is_half { number.abs().next_up() } else { number.abs() };
    format!("{size:.decimals$}").parse().map_or(number, |rounded: f64| rounded.copysign(number))
}
