//! What the keys do to a row of each kind.

use std::ops::Bound;

use config_core::menu::{Control, Row};
use serde_json::{Value, json};

/// The range of a number without a `step` is crossed in this many presses.
const NOTCHES: f64 = 20.0;

/// The row's next value, or with a `way` of -1 the one before. `None` if it has none, as text has not.
pub(super) fn turned(row: &Row, way: i8) -> Option<Value> {
    Some(match &row.control {
        Control::Choice { names, chosen, .. } => {
            // An optional choice has `null` after its last name.
            let count = names.len() + usize::from(row.is_optional);
            let now = chosen.unwrap_or(if way > 0 { count.checked_sub(1)? } else { names.len() });
            json!(names.get((now + count).wrapping_add_signed(way.into()).checked_rem(count)?))
        }
        _ if row.value.is_null() => row.new_value.clone()?,
        Control::Switch => json!(row.value != true),
        Control::Number { min, max, step, is_integer, .. } => {
            let (min, max) = (end(*min).unwrap_or(f64::MIN), end(*max).unwrap_or(f64::MAX));
            let notch = step.unwrap_or(if max - min < 1e4 { (max - min) / NOTCHES } else { 1.0 });
            let notch = if *is_integer { notch.ceil() } else { notch };
            let moved = (row.value.as_f64()? + notch * f64::from(way)).max(min).min(max);
            json!((moved * 1e4).round() / 1e4)
        }
        Control::List { new_item, .. } if way > 0 => {
            row.value.as_array()?.iter().chain(new_item).cloned().collect()
        }
        _ => return None,
    })
}

/// The key and the value that remove `row`: an item from its list, an entry from its map, or an optional value.
pub(super) fn removal(rows: &[Row], row: &Row) -> Option<(String, Value)> {
    let Some((list, index, mut items)) = list_of(rows, row) else {
        return row.is_optional.then(|| (row.key.clone(), Value::Null));
    };
    items.remove(index);
    Some((list.key.clone(), items.into()))
}

/// Likewise for moving an item up.
pub(super) fn raising(rows: &[Row], row: &Row) -> Option<(String, Value)> {
    let (list, index, mut items) = list_of(rows, row)?;
    items.swap(index, index.checked_sub(1)?);
    Some((list.key.clone(), items.into()))
}

fn list_of<'a>(rows: &'a [Row], item: &Row) -> Option<(&'a Row, usize, Vec<Value>)> {
    let list = rows.get(item.parent?).filter(|it| matches!(it.control, Control::List { .. }))?;
    let (index, items) = (item.path.last()?.parse().ok()?, list.value.as_array()?);
    (index < items.len()).then(|| (list, index, items.clone()))
}

fn end(bound: Bound<f64>) -> Option<f64> {
    match bound {
        Bound::Included(end) | Bound::Excluded(end) => Some(end),
        Bound::Unbounded => None,
    }
}
