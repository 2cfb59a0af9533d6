//! `+=`, `-=`, `*=` and `/=`. Whole numbers are exact, and never round or wrap.

use serde_json::{Number, Value};

use super::Failure;

const OVERFLOW: &str = "the result overflows";

pub(super) fn apply(
    current: &Number,
    is_integer: bool,
    operator: char,
    operand: &str,
) -> Result<Value, Failure> {
    let float = operand.parse::<f64>().ok().filter(|number| number.is_finite());
    let float = float.ok_or_else(|| format!("`{operator}=` takes one number, such as 2 or 0.5"))?;
    if operator == '/' && float == 0.0 {
        return Err("division by zero".into());
    }
    if let Some(current) = current.as_i128().filter(|_| is_integer) {
        let decimal = if operand.contains(['e', 'E']) { float.to_string() } else { operand.into() };
        let (top, bottom) = exact(current, operator, &decimal).ok_or(OVERFLOW)?;
        if top.checked_rem(bottom).ok_or(OVERFLOW)? != 0 {
            return Err("the result is not a whole number".into());
        }
        return Ok(Number::from_i128(top / bottom).ok_or(OVERFLOW)?.into());
    }
    let current = current.as_f64().unwrap_or_default();
    let result = match operator {
        '+' => current + float,
        '-' => current - float,
        '*' => current * float,
        _ => current / float,
    };
    Ok(Number::from_f64(result).ok_or(OVERFLOW)?.into())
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
