//! `+=`, `-=`, `*=` and `/=`. Whole numbers are exact, and never round or wrap.

use super::reply::Failure;
use crate::value::Number;

const OVERFLOW: &str = "the result overflows";

pub(super) fn apply(
    current: Number,
    is_integer: bool,
    operator: char,
    operand: &str,
) -> Result<Number, Failure> {
    let float = operand.parse::<f64>().ok().filter(|number| number.is_finite());
    let float = float.ok_or_else(|| format!("`{operator}=` takes one number, such as 2 or 0.5"))?;
    if operator == '/' && float == 0.0 {
        return Err("division by zero".into());
    }
    if let Some(current) = current.as_integer().filter(|_| is_integer) {
        let decimal = if operand.contains(['e', 'E']) { float.to_string() } else { operand.into() };
        let (top, bottom) = exact(current, operator, &decimal).ok_or(OVERFLOW)?;
        if top.checked_rem(bottom).ok_or(OVERFLOW)? != 0 {
            return Err("the result is not a whole number".into());
        }
        return match Number::from_integer(top / bottom) {
            Number::Float(_) => Err(OVERFLOW.into()),
            whole => Ok(whole),
        };
    }
    let current = current.as_f64();
    let result = match operator {
        '+' => current + float,
        '-' => current - float,
        '*' => current * float,
        _ => current / float,
    };
    if result.is_finite() { Ok(Number::Float(result)) } else { Err(OVERFLOW.into()) }
}

/// The result as a fraction, so that 10 × 1.1 is 11.
fn exact(current: i128, operator: char, decimal: &str) -> Option<(i128, i128)> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let top: i128 = [whole, fraction].concat().parse().ok()?;
    let bottom = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    Some(match operator {
        '+' => (current.checked_mul(bottom)?.checked_add(top)?, bottom),
        '-' => (current.checked_mul(bottom)?.checked_sub(top)?, bottom),
        '*' => (current.checked_mul(top)?, bottom),
        _ => (current.checked_mul(bottom)?, top),
    })
}
