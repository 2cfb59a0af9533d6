//! A number's slider and field.

use std::ops::Bound;

use config_core::menu::Row;
use config_core::serde_json::Value;
use egui::{DragValue, Response, Slider, SliderClamping, Ui};

use crate::controls::name;

/// A wider range gets only a field, since a slider could not hit its values.
const MAX_SLIDER_SPAN: f64 = 20_000.0;
/// Past this, an `f64` does not hold every whole number.
pub(crate) const MAX_EXACT: f64 = 9e15;

fn ends([min, max]: [Bound<f64>; 2]) -> [f64; 2] {
    [(min, f64::NEG_INFINITY), (max, f64::INFINITY)].map(|(bound, endless)| match bound {
        Bound::Included(end) | Bound::Excluded(end) => end,
        Bound::Unbounded => endless,
    })
}

fn as_json(number: f64, is_integer: bool) -> Value {
    if is_integer && number.abs() < MAX_EXACT {
        (number.round() as i64).into()
    } else {
        number.into()
    }
}

pub(crate) fn number(
    ui: &mut Ui,
    row: &Row,
    is_integer: bool,
    bounds: [Bound<f64>; 2],
    step: Option<f64>,
) -> (Response, Option<Value>) {
    let (before, [min, max]) = (row.value.as_f64().unwrap_or_default(), ends(bounds));
    let (mut value, step) = (before, step.or(is_integer.then_some(1.0)));
    let has_slider = max - min <= MAX_SLIDER_SPAN && ui.available_width() >= 120.0;
    let slider = has_slider.then(|| {
        ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(40.0);
        let slider =
            Slider::new(&mut value, min..=max).clamping(SliderClamping::Edits).show_value(false);
        ui.add(slider.step_by(step.unwrap_or(0.0)))
    });
    // It has no range, so that a typed value is refused with the reason and not clamped.
    let field = DragValue::new(&mut value).speed(step.unwrap_or(if has_slider {
        (max - min) / 200.0
    } else {
        0.1
    }));
    let field = field.suffix(row.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}")));
    // A field reads its own text back when it loses the focus, so that text must not be rounded.
    let field =
        ui.add(field.custom_formatter(|number, _| number.to_string()).update_while_editing(false));
    if field.dragged() {
        value = value.max(min).min(max);
    }
    let response = match slider {
        Some(slider) => {
            name(&field, &row.key, "");
            slider
        }
        None => field,
    };
    (response, (value != before).then(|| as_json(value, is_integer)))
}
