//! The widgets of one row. None judges a value: each asks for a change, and the edit decides.

use std::ops::Bound;

use config_core::menu::{Control, Row};
use config_core::serde_json::Value;
use egui::{
    ComboBox, DragValue, EventFilter, Id, Key, Response, Slider, SliderClamping, TextEdit, Ui,
};

use crate::words::Words;

/// A wider range gets a field, since a slider could not hit its values.
const MAX_SLIDER_SPAN: f64 = 20_000.0;
/// Past this, an `f64` does not hold every whole number.
const MAX_EXACT: f64 = 9e15;

/// Each has a key.
pub(crate) enum Request {
    Set(String, Value),
    /// Text that the setting's type is to read.
    Parse(String, String),
    Reset(String),
}

/// Text that is being typed. It becomes a request when its field loses the focus.
pub(crate) struct Typing {
    pub field: Id,
    key: String,
    text: String,
    is_text: bool,
    pub is_sent: bool,
}

/// What the widgets keep from frame to frame, and what they ask for.
#[derive(Default)]
pub(crate) struct Input {
    pub typing: Option<Typing>,
    pub requests: Vec<Request>,
    /// The list scrolls to the focus only when that moves.
    pub last_focus: Option<Id>,
    /// The map that is getting an entry, with that entry's name and value.
    new_entry: (String, [String; 2]),
}

impl Input {
    /// The text stays until [`clear_accepted`](Self::clear_accepted), so that a refused one can be corrected.
    pub fn finish_typing(&mut self) {
        let Some(Typing { key, text, is_text, is_sent, .. }) = &mut self.typing else { return };
        *is_sent = true;
        self.requests.push(if *is_text {
            Request::Set(key.clone(), text.as_str().into())
        } else {
            Request::Parse(key.clone(), text.clone())
        });
    }

    /// Empties the field that a request for `key` came from.
    pub fn clear_accepted(&mut self, key: &str) {
        self.typing.take_if(|typing| typing.is_sent && typing.key == key);
        if key.starts_with(&self.new_entry.0) {
            self.new_entry = Default::default();
        }
    }

    /// `label` is the widget that names the row.
    pub fn control(&mut self, ui: &mut Ui, row: &Row, label: Id, words: &Words) {
        let is_exact = row.value.as_f64().is_some_and(|it| it.abs() < MAX_EXACT);
        let (response, value) = match &row.control {
            Control::Map if !row.value.is_null() => return self.new_entry(ui, row, words),
            Control::Switch
            | Control::Number { .. }
            | Control::Choice { .. }
            | Control::Text
            | Control::Map
                if row.value.is_null() =>
            {
                let response = ui.button(words.own("none", "None"));
                let value = response.clicked().then(|| first_value(row));
                (response, value)
            }
            Control::Switch => {
                let mut is_on = row.value == true;
                let response = ui.checkbox(&mut is_on, "");
                let value = response.changed().then(|| is_on.into());
                (response, value)
            }
            &Control::Number { is_integer, min, max, step, .. } if is_exact => {
                number(ui, row, is_integer, [min, max], step)
            }
            Control::Choice { names, .. } => choice(ui, row, names, words),
            _ => (self.text(ui, row), None),
        };
        response.labelled_by(label);
        self.requests.extend(value.map(|value| Request::Set(row.key.clone(), value)));
    }

    /// Text as it is, and anything else as JSON.
    fn text(&mut self, ui: &mut Ui, row: &Row) -> Response {
        let (field, is_text) = (ui.make_persistent_id("text"), row.control == Control::Text);
        let mut text = match (&self.typing, &row.value) {
            (Some(typing), _) if typing.field == field => typing.text.clone(),
            (_, Value::String(text)) if is_text => text.clone(),
            (_, value) => value.to_string(),
        };
        let response =
            ui.add(TextEdit::singleline(&mut text).id(field).desired_width(f32::INFINITY));
        if response.changed() {
            if self.typing.as_ref().is_some_and(|typing| typing.field != field && !typing.is_sent) {
                self.finish_typing();
            }
            self.typing =
                Some(Typing { field, key: row.key.clone(), text, is_text, is_sent: false });
        }
        response
    }

    fn new_entry(&mut self, ui: &mut Ui, row: &Row, words: &Words) {
        let mut texts =
            if self.new_entry.0 == row.key { self.new_entry.1.clone() } else { Default::default() };
        let (width, mut is_done) = (ui.available_width() * 0.3, false);
        for (text, hint) in
            texts.iter_mut().zip([words.own("name", "Name"), words.own("value", "Value")])
        {
            let response = ui.add(TextEdit::singleline(text).hint_text(&hint).desired_width(width));
            name(&response, &hint, &words.label(row));
            is_done = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if response.changed() {
                self.new_entry.0 = row.key.clone();
            }
        }
        if (button(ui, &words.own("add", "Add"), &words.label(row)) || is_done)
            && !texts[0].is_empty()
        {
            let [name, value] = texts.clone();
            self.requests.push(Request::Parse(row.entry_key(&name), value));
        }
        if self.new_entry.0 == row.key {
            self.new_entry.1 = texts;
        }
    }
}

/// A screen reader also says which row it is of.
pub(crate) fn button(ui: &mut Ui, text: &str, of: &str) -> bool {
    let response = ui.button(text);
    name(&response, text, of);
    response.clicked()
}

pub(crate) fn name(response: &Response, text: &str, of: &str) {
    response
        .ctx
        .accesskit_node_builder(response.id, |node| node.set_label(format!("{text} {of}").trim()));
}

/// What an `Option` gets when it is switched on.
fn first_value(row: &Row) -> Value {
    row.default.clone().filter(|default| !default.is_null()).unwrap_or_else(|| match &row.control {
        Control::Switch => false.into(),
        &Control::Number { is_integer, min, max, .. } => {
            let [min, max] = ends([min, max]);
            as_json(0f64.max(min).min(max), is_integer)
        }
        Control::Choice { names, .. } => names.first().cloned().into(),
        Control::Map => Value::Object(Default::default()),
        _ => "".into(),
    })
}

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

fn number(
    ui: &mut Ui,
    row: &Row,
    is_integer: bool,
    bounds: [Bound<f64>; 2],
    step: Option<f64>,
) -> (Response, Option<Value>) {
    let (before, [min, max]) = (row.value.as_f64().unwrap_or_default(), ends(bounds));
    let (mut value, step) = (before, step.or(is_integer.then_some(1.0)));
    let has_slider = max - min <= MAX_SLIDER_SPAN;
    let slider = has_slider.then(|| {
        ui.spacing_mut().slider_width = (ui.available_width() - 90.0).max(40.0);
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
    let field = field.suffix(row.setting.unit().map_or(String::new(), |unit| format!(" {unit}")));
    let field =
        ui.add(field.max_decimals(if is_integer { 0 } else { 6 }).update_while_editing(false));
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

/// The arrow keys step through the choices without opening the list.
fn choice(ui: &mut Ui, row: &Row, names: &[String], words: &Words) -> (Response, Option<Value>) {
    let current = names.iter().position(|name| row.value == *name);
    let shown = match row.value.as_str() {
        Some(name) if !row.is_custom => words.choice(row, name),
        _ => words.own("custom", "Custom"),
    };
    let mut picked = None;
    let list = ComboBox::from_id_salt("choice").selected_text(shown).show_ui(ui, |ui| {
        for (index, name) in names.iter().enumerate() {
            if ui
                .selectable_label(current == Some(index) && !row.is_custom, words.choice(row, name))
                .clicked()
            {
                picked = Some(index);
            }
        }
    });
    let response = list.response;
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        for (key, step) in [(Key::ArrowRight, 1), (Key::ArrowLeft, names.len().saturating_sub(1))] {
            if ui.input(|input| input.key_pressed(key)) {
                picked = (current.unwrap_or(0) + step).checked_rem(names.len());
            }
        }
    }
    (response, picked.map(|index| names[index].as_str().into()))
}
