//! The widgets of one row. None judges a value: each asks for a change, and the edit decides.

use config_core::menu::{Control, Row};
use config_core::serde_json::Value;
use egui::{Button, ComboBox, EventFilter, Id, Key, Response, TextEdit, Ui, vec2};

use crate::number::{MAX_EXACT, number};
use crate::rebinding::Rebinding;
use crate::words::Words;

/// Each has a key.
pub(crate) enum Request {
    Set(String, Value),
    /// Text that the setting's type is to read.
    Parse(String, String),
    Reset(String),
    Bind(String, Value),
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
    pub rebinding: Option<Rebinding>,
    /// The map that is getting an entry, and that entry's name.
    new_entry: (String, String),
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

    pub fn control(&mut self, ui: &mut Ui, row: &Row, words: &Words) {
        let is_exact = row.value.as_f64().is_some_and(|it| it.abs() < MAX_EXACT);
        let has_bindings = matches!(row.control, Control::List { .. } | Control::Map);
        let (response, value) = match &row.control {
            _ if row.is_binding && !has_bindings => return self.binding(ui, row, words),
            _ if row.is_binding => {
                let add = ui.button(words.own("add", "Add"));
                name(&add, &words.own("add", "Add"), &words.label(row));
                return self.listen_on_click(&add, row, words);
            }
            _ if let Some(hex) = &row.color => color(ui, hex),
            _ if let Some(choice) = choice(ui, row, words) => choice,
            _ if row.value.is_null() && row.new_value.is_some() => {
                let response = ui.button(words.own("none", "None"));
                let value = row.new_value.clone().filter(|_| response.clicked());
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
            Control::Map => return self.new_entry(ui, row, words),
            Control::List { new_item: Some(new), .. } => {
                if button(ui, &words.own("add", "Add"), &words.label(row)) {
                    let items = row.value.as_array().into_iter().flatten().chain([new]);
                    self.requests.push(Request::Set(row.key.clone(), items.cloned().collect()));
                }
                return;
            }
            Control::List { .. } | Control::Group => return,
            _ => (self.text(ui, row), None),
        };
        name(&response, &words.label(row), "");
        self.requests.extend(value.map(|value| Request::Set(row.key.clone(), value)));
    }

    fn binding(&mut self, ui: &mut Ui, row: &Row, words: &Words) {
        let (label, text) = (words.label(row), words.input(&row.value));
        let size = vec2(ui.available_width() - 22.0, ui.spacing().interact_size.y);
        let response = ui.add_sized(size, Button::new(&text).truncate());
        name(&response, &label, "");
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(text));
        self.listen_on_click(&response, row, words);
        if row.is_optional && !row.value.is_null() {
            ui.add_space(2.0 - ui.spacing().item_spacing.x);
            let (unbind, text) = (
                ui.add(Button::new("×").frame_when_inactive(false)),
                words.own("unbind", "Unbind"),
            );
            name(&unbind, &text, &label);
            if unbind.on_hover_text(text).clicked() {
                self.requests.push(Request::Bind(row.key.clone(), Value::Null));
            }
        }
    }

    fn listen_on_click(&mut self, button: &Response, row: &Row, words: &Words) {
        if button.clicked() {
            self.rebinding = Some(Rebinding::new(row.key.clone(), words.action(row), button.id));
            button.surrender_focus();
            button.ctx.request_repaint();
        }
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
        let Some(new_value) = &row.new_value else { return };
        let is_ours = self.new_entry.0 == row.key;
        let mut text = if is_ours { self.new_entry.1.clone() } else { String::new() };
        let (hint, width) = (words.own("name", "Name"), ui.available_width() * 0.6);
        let response =
            ui.add(TextEdit::singleline(&mut text).hint_text(&hint).desired_width(width));
        name(&response, &hint, &words.label(row));
        let is_done = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let is_new = !text.is_empty() && row.value.get(&text).is_none();
        if (button(ui, &words.own("add", "Add"), &words.label(row)) || is_done) && is_new {
            self.requests.push(Request::Set(row.entry_key(&text), new_value.clone()));
        }
        if response.changed() {
            self.new_entry = (row.key.clone(), text);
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
    let set_name = |node: &mut egui::accesskit::Node| node.set_label(format!("{text} {of}").trim());
    response.ctx.accesskit_node_builder(response.id, set_name);
}

/// The arrow keys step through the choices without opening the list.
fn choice(ui: &mut Ui, row: &Row, words: &Words) -> Option<(Response, Option<Value>)> {
    let Control::Choice { names, docs, chosen, .. } = &row.control else { return None };
    let shown = match (chosen, &row.value) {
        _ if row.is_custom => words.own("custom", "Custom"),
        (Some(chosen), _) => words.choice(row, *chosen),
        (None, Value::Null) => words.own("none", "None"),
        (None, value) => words.input(value),
    };
    let mut picked = None;
    let list = ComboBox::from_id_salt("choice")
        .selected_text(shown)
        .width(ui.available_width())
        .truncate();
    let list = list.show_ui(ui, |ui| {
        for index in 0..names.len() {
            let is_chosen = *chosen == Some(index) && !row.is_custom;
            let mut entry = ui.selectable_label(is_chosen, words.choice(row, index));
            if !docs[index].is_empty() {
                entry = entry.on_hover_text(words.choice_help(row, index));
            }
            picked = picked.or(entry.clicked().then_some(index));
        }
    });
    let response = list.response;
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        for (key, step) in [(Key::ArrowRight, 1), (Key::ArrowLeft, names.len().saturating_sub(1))] {
            if ui.input(|input| input.key_pressed(key)) {
                picked = chosen.map_or(0, |chosen| chosen + step).checked_rem(names.len());
            }
        }
    }
    Some((response, picked.map(|index| names[index].as_str().into())))
}

/// `hex` is `#rrggbb` or `#rrggbbaa`.
fn color(ui: &mut Ui, hex: &str) -> (Response, Option<Value>) {
    let channel =
        |index: usize| u8::from_str_radix(hex.get(1 + 2 * index..3 + 2 * index)?, 16).ok();
    let mut rgba = [0, 1, 2, 3].map(|index| channel(index).unwrap_or(u8::MAX));
    let response = match rgba.first_chunk_mut().filter(|_| channel(3).is_none()) {
        Some(rgb) => ui.color_edit_button_srgb(rgb),
        None => ui.color_edit_button_srgba_unmultiplied(&mut rgba),
    };
    ui.weak(hex);
    let picked = format!("#{:08x}", u32::from_be_bytes(rgba));
    let value = response.changed().then(|| picked[..hex.len()].into());
    (response, value)
}
