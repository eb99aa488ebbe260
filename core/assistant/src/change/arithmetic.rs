//! New values that are computed. Numbers are decimals here, since in SQLite 0.99 × 1.1 is 1.0890000000000002.

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value as Json;

use crate::sql::{Expr, Op};

/// The operands of an operation that is computed here.
fn operands(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::Apply(Op::Compute("+" | "-" | "*" | "/"), sides) => Some(sides),
        _ => expr.as_call().filter(|(name, own)| *name == "round" && (1..=2).contains(&own.len())).map(|(_, own)| own),
    }
}

/// The parts of a calculation that the database has to give, in the order in which [`compute`] takes them.
pub(super) fn inputs(expr: &Expr) -> Vec<Expr> {
    match operands(expr) {
        Some(operands) => operands.iter().flat_map(inputs).collect(),
        None if matches!(expr, Expr::Number(_)) => Vec::new(),
        None => vec![expr.clone()],
    }
}

/// Nothing if an input is empty, or for a division by zero.
pub(super) fn compute(expr: &Expr, inputs: &[Json]) -> Option<f64> {
    exact(expr, &mut inputs.iter())?.to_string().parse().ok()
}

fn exact(expr: &Expr, inputs: &mut std::slice::Iter<'_, Json>) -> Option<Decimal> {
    let Some(operands) = operands(expr) else {
        let number = if let Expr::Number(number) = expr { *number } else { inputs.next()?.as_f64()? };
        return number.to_string().parse().ok();
    };
    let numbers: Vec<Decimal> = operands.iter().map(|operand| exact(operand, inputs)).collect::<Option<_>>()?;
    let (one, other) = (numbers[0], numbers.get(1).copied().unwrap_or_default());
    match expr {
        Expr::Apply(Op::Compute("+"), _) => one.checked_add(other),
        Expr::Apply(Op::Compute("-"), _) => one.checked_sub(other),
        Expr::Apply(Op::Compute("*"), _) => one.checked_mul(other),
        Expr::Apply(Op::Compute(_), _) => one.checked_div(other),
        _ => Some(one.round_dp_with_strategy(other.try_into().ok()?, RoundingStrategy::MidpointAwayFromZero)),
    }
}

/// Writes steps of days and weeks as SQLite takes them. It would give a number for one, and nothing for the other.
pub(super) fn mend_steps(expr: &mut Expr) {
    match expr {
        Expr::Apply(Op::Compute(sign @ ("+" | "-")), sides) if let Expr::Number(days) = sides[1] => {
            *expr = Expr::call("datetime", vec![sides[0].clone(), Expr::Text(format!("{sign}{days} days"))]);
        }
        Expr::Text(step) if let Some(Ok(weeks)) = step.split_once(" week").map(|(count, _)| count.parse::<i16>()) => {
            *step = format!("{:+} days", i32::from(weeks) * 7);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn decimals_come_out_as_on_paper() {
        for (formula, price, result) in [
            ("price * 1.1", json!(0.99), Some(1.089)),
            ("price + price * 10 / 100", json!(19.9), Some(21.89)),
            ("price - 1000000", json!(1_000_000.1), Some(0.1)),
            ("round(price * 1.5, 2)", json!(0.67), Some(1.01)),
            ("price / 0", json!(1), None),
            ("price + 1", Json::Null, None),
        ] {
            let Ok(crate::sql::Statement::Update(_, mut assignments)) =
                crate::sql::Statement::parse(&format!("UPDATE t SET a = {formula}"))
            else {
                panic!("{formula}")
            };
            let (_, expr) = assignments.remove(0);
            assert_eq!(compute(&expr, &vec![price; inputs(&expr).len()]), result, "{formula}");
        }
    }
}
