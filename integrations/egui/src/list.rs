//! The scrolling list. Only the lines in view are drawn, so a frame costs the same for any number of settings.

use config_core::Origin;
use config_core::menu::Row;
use config_core::serde_json::Value;
use egui::{Align, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::controls::{Input, Request, button};
use crate::index::Line;
use crate::words::Words;

/// So many lines beyond each edge are drawn too, which lets Tab reach them, also past a heading.
const BEYOND_VIEW: usize = 3;
const LABEL_SHARE: f32 = 0.34;

pub(crate) struct List<'a> {
    pub rows: &'a [Row],
    pub lines: &'a [Line],
    pub words: &'a Words,
    pub input: &'a mut Input,
}

impl<'a> List<'a> {
    /// Gives the row that has the focus, or else the pointer.
    pub fn show(&mut self, ui: &mut Ui, height: f32) -> Option<&'a Row> {
        let (line_height, id) = (
            ui.spacing().interact_size.y + 2.0 * ui.spacing().item_spacing.y,
            ui.make_persistent_id("list"),
        );
        let (mut focused, mut hovered) = (None, None);
        let focus = ui.memory(|memory| memory.focused());
        let area = ScrollArea::vertical().max_height(height).auto_shrink(false).animated(false);
        area.show_viewport(ui, |ui, view| {
            ui.set_height(line_height * self.lines.len() as f32);
            let first = ((view.top() / line_height) as usize).saturating_sub(BEYOND_VIEW);
            let count = (view.height() / line_height) as usize + 2 * BEYOND_VIEW + 2;
            let size = vec2(ui.available_width() - ui.spacing().scroll.bar_width, line_height);
            for (place, line) in self.lines.iter().enumerate().skip(first).take(count) {
                let rect = Rect::from_min_size(
                    ui.max_rect().min + vec2(0.0, place as f32 * line_height),
                    size,
                );
                let builder =
                    UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));
                match *line {
                    Line::Heading(index) => {
                        let row = &self.rows[index];
                        let heading =
                            Label::new(RichText::new(self.words.group(row)).strong().size(15.0))
                                .selectable(false);
                        ui.new_child(builder.scope_id(id.with(("heading", &row.group))))
                            .add(heading);
                    }
                    Line::Row(index) => {
                        let row = &self.rows[index];
                        if place % 2 == 1 {
                            ui.painter().rect_filled(rect, 2.0, ui.visuals().faint_bg_color);
                        }
                        // Its widgets keep their identity, and so the focus, as the list scrolls or is searched.
                        self.row(&mut ui.new_child(builder.scope_id(id.with(&row.key))), row);
                        let response = focus.and_then(|focus| ui.ctx().read_response(focus));
                        if let Some(response) = response.filter(|it| {
                            it.layer_id == ui.layer_id() && rect.contains(it.rect.center())
                        }) {
                            if response.id
                                != self.input.last_focus.replace(response.id).unwrap_or(id)
                            {
                                ui.scroll_to_rect(rect.expand2(vec2(0.0, line_height)), None);
                            }
                            focused = Some(row).filter(|_| ui.clip_rect().intersects(rect));
                        }
                        if ui.rect_contains_pointer(rect) {
                            hovered = Some(row);
                        }
                    }
                }
            }
        });
        focused.or(hovered)
    }

    fn row(&mut self, ui: &mut Ui, row: &Row) {
        let (name, size) = (self.words.label(row), ui.available_size());
        let text =
            if row.is_changed { RichText::new(&name).strong() } else { RichText::new(&name) };
        // A locked row has no control that takes the focus, and its reason must be readable by keyboard too.
        let sense =
            if row.lock.is_some() { Sense::focusable_noninteractive() } else { Sense::hover() };
        let label = ui.allocate_ui(vec2(size.x * LABEL_SHARE, size.y), |ui| {
            ui.set_min_width(size.x * LABEL_SHARE);
            ui.add_space(ui.spacing().item_spacing.x);
            ui.add(Label::new(text).truncate().selectable(false).sense(sense)).id
        });
        let (control, rest) = ui.available_rect_before_wrap().split_left_right_at_fraction(0.62);
        let part = |ui: &mut Ui, rect| {
            ui.new_child(
                UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)),
            )
        };
        let mut control = part(ui, control);
        if row.lock.is_some() {
            control.disable();
        }
        self.input.control(&mut control, row, label.inner, self.words);
        self.extras(&mut part(ui, rest.shrink2(vec2(4.0, 0.0))), row, &name);
    }

    fn extras(&mut self, ui: &mut Ui, row: &Row, name: &str) {
        if row.lock.is_none() {
            let is_default = row.default.as_ref().is_none_or(|default| *default == row.value);
            let is_own = row.is_changed
                || matches!(row.origin, Origin::Player | Origin::Runtime | Origin::Temporary);
            if is_own && !is_default && button(ui, &self.words.own("reset", "Reset"), name) {
                self.input.requests.push(Request::Reset(row.key.clone()));
            }
            if row.is_optional
                && !row.value.is_null()
                && button(ui, &self.words.own("remove", "Remove"), name)
            {
                self.input.requests.push(Request::Set(row.key.clone(), Value::Null));
            }
        }
        if let Some(remark) = self.words.remark(row) {
            ui.add(
                Label::new(RichText::new(remark).small().color(ui.visuals().warn_fg_color))
                    .truncate()
                    .selectable(false),
            );
        }
    }
}
