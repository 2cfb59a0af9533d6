//! One line of the list: its label, its control, and the buttons and remarks after that.

use config_core::Tier;
use config_core::menu::{Control, Row};
use config_core::serde_json::Value;
use egui::{
    Align, Button, Label, Layout, Rect, Response, RichText, Sense, Shape, Stroke, Ui, UiBuilder,
    vec2,
};

use crate::controls::{Request, button, name};
use crate::index::array_key;
use crate::list::List;

const LABEL_SHARE: f32 = 0.3;
/// Of what the label leaves.
const CONTROL_SHARE: f32 = 0.56;
const INDENT: f32 = 14.0;

impl List<'_> {
    /// `rows` are one row, the numbers of a vector, or the bindings of one action with their details.
    pub(crate) fn line(&mut self, ui: &mut Ui, rows: &[Row]) {
        let (row, shown) = (&rows[0], || rows.iter().filter(|row| !row.is_detail));
        let key = array_key(row).filter(|_| rows.len() > 1).unwrap_or(&row.key);
        self.label(ui, row, key, shown().any(|row| row.is_changed));

        let (controls, rest) =
            ui.available_rect_before_wrap().split_left_right_at_fraction(CONTROL_SHARE);
        let width = controls.width() / shown().count() as f32;
        for (place, row) in shown().enumerate() {
            let corner = controls.min + vec2(place as f32 * width, 0.0);
            let area = Rect::from_min_size(corner, vec2(width - 4.0, controls.height()));
            let mut ui = part(ui, area, &row.key);
            if row.lock.is_some() {
                ui.disable();
            }
            self.input.control(&mut ui, row, self.words);
        }

        let ui = &mut part(ui, rest.shrink2(vec2(4.0, 0.0)), "");
        if let Some((_, error)) = self.error.filter(|(of, _)| shown().any(|row| row.key == *of)) {
            let reason = error.split_once(": ").map_or(error, |(_, reason)| reason);
            return remark(ui, RichText::new(reason).color(ui.visuals().error_fg_color));
        }
        if row.lock.is_none() {
            let label = self.words.label_of(row, key);
            self.item_buttons(ui, row, &label);
            let can_be_reset = |row: &Row| row.default.as_ref().is_some_and(|it| *it != row.value);
            if shown().any(can_be_reset) && button(ui, &self.words.own("reset", "Reset"), &label) {
                self.input.requests.push(Request::Reset(key.into()));
            }
        }
        match shown().find_map(|row| self.words.remark(row)) {
            Some(text) => remark(ui, RichText::new(text).color(ui.visuals().warn_fg_color)),
            None if row.setting.tier() == Tier::ReadOnly => {
                remark(
                    ui,
                    RichText::new(self.words.own("needs-restart", "Needs a restart")).weak(),
                );
            }
            None => {}
        }
    }

    /// Under its parent's line, a part is indented and has only its own name.
    fn label(&self, ui: &mut Ui, row: &Row, key: &str, is_changed: bool) {
        let holders = std::iter::successors(row.parent, |index| self.rows[*index].parent);
        let holders =
            holders.map(|index| &self.rows[index]).filter(|it| it.key != key && !self.is_search);
        let text = match holders.clone().next() {
            Some(holder) => self.words.label_within(holder, row, key),
            None => self.words.label_of(row, key),
        };
        let text = if is_changed { RichText::new(text).strong() } else { RichText::new(text) };
        // A locked row has no control that takes the focus, and its reason must be readable by keyboard too.
        let sense =
            if row.lock.is_some() { Sense::focusable_noninteractive() } else { Sense::hover() };
        let size = ui.available_size() * vec2(LABEL_SHARE, 1.0);
        ui.allocate_ui(size, |ui| {
            ui.set_min_width(size.x);
            ui.add_space(ui.spacing().item_spacing.x + INDENT * holders.count() as f32);
            ui.add(Label::new(text).truncate().selectable(false).sense(sense));
        });
    }

    /// Moves and removes an item of a list, and removes an entry or an optional value.
    fn item_buttons(&mut self, ui: &mut Ui, row: &Row, label: &str) {
        let (words, remove) = (self.words, self.words.own("remove", "Remove"));
        let place = row.path.last().and_then(|place| place.parse::<usize>().ok());
        let list = row
            .parent
            .map(|parent| &self.rows[parent])
            .filter(|it| Some(&*it.key) == array_key(row));
        let Some((
            Row {
                control: Control::List { can_remove, .. }, key, value: Value::Array(items), ..
            },
            place,
        )) = list.zip(place)
        else {
            // A binding has such a button of its own.
            if row.is_optional
                && !row.value.is_null()
                && !row.is_binding
                && button(ui, &remove, label)
            {
                self.input.requests.push(Request::Set(row.key.clone(), Value::Null));
            }
            return;
        };
        let mut change = |change: &dyn Fn(&mut Vec<Value>)| {
            let mut items = items.clone();
            change(&mut items);
            self.input.requests.push(Request::Set(key.clone(), items.into()));
        };
        let moves = [
            (-1.0, words.own("up", "Move up"), place.wrapping_sub(1)),
            (1.0, words.own("down", "Move down"), place + 1),
        ];
        for (way, text, other) in moves {
            let response = ui.add_enabled_ui(other < items.len(), |ui| arrow(ui, way)).inner;
            name(&response, &text, label);
            if response.clicked() {
                change(&|items| items.swap(place, other));
            }
        }
        if *can_remove && button(ui, &remove, label) {
            change(&|items| drop(items.remove(place)));
        }
    }
}

fn part(ui: &mut Ui, area: Rect, salt: &str) -> Ui {
    let layout = Layout::left_to_right(Align::Center);
    ui.new_child(UiBuilder::new().id_salt(salt).max_rect(area).layout(layout))
}

fn remark(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text.size(11.0)).truncate().selectable(false));
}

/// A button that points up for a `way` of -1, and down for 1. It is painted, since a game's font may have no arrows.
fn arrow(ui: &mut Ui, way: f32) -> Response {
    let response = ui.add(Button::new("").min_size(vec2(20.0, ui.spacing().interact_size.y)));
    let corners = [vec2(-4.0, -2.5), vec2(4.0, -2.5), vec2(0.0, 3.5)];
    let corners = corners.map(|corner| response.rect.center() + corner * way).into();
    let color = ui.style().interact(&response).text_color();
    ui.painter().add(Shape::convex_polygon(corners, color, Stroke::NONE));
    response
}
