//! The scrolling list. Only the lines in view are drawn, so a frame costs the same for any number of settings.

use config_core::menu::Row;
use egui::{Align, Label, Layout, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2};

use crate::controls::Input;
use crate::index::Line;
use crate::words::Words;

/// So many lines beyond each edge are drawn too, which lets Tab reach them, also past a heading.
const BEYOND_VIEW: usize = 3;

pub(crate) struct List<'a> {
    pub rows: &'a [Row],
    pub lines: &'a [Line],
    pub words: &'a Words,
    pub input: &'a mut Input,
    /// The key of the row whose value was refused, and the reason.
    pub error: Option<(&'a str, &'a str)>,
    pub is_search: bool,
}

impl<'a> List<'a> {
    /// Gives the row that has the focus, or else the pointer.
    pub fn show(&mut self, ui: &mut Ui, tab: &str, height: f32) -> Option<&'a Row> {
        let (line_height, id) = (
            ui.spacing().interact_size.y + 2.0 * ui.spacing().item_spacing.y,
            ui.make_persistent_id("list"),
        );
        let (mut focused, mut hovered) = (None, None);
        let focus = ui.memory(|memory| memory.focused());
        let area = ScrollArea::vertical()
            .id_salt(tab)
            .max_height(height)
            .auto_shrink(false)
            .animated(false);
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
                match line {
                    Line::Heading(index) => {
                        let row = &self.rows[*index];
                        let heading =
                            Label::new(RichText::new(self.words.group(row)).strong().size(15.0))
                                .selectable(false);
                        ui.new_child(builder.scope_id(id.with(("heading", &row.group))))
                            .add(heading);
                    }
                    Line::Rows(range) => {
                        let rows = &self.rows[range.clone()];
                        let row = &rows[0];
                        if place % 2 == 1 {
                            ui.painter().rect_filled(rect, 2.0, ui.visuals().faint_bg_color);
                        }
                        // Its widgets keep their identity, and so the focus, as the list scrolls or is searched.
                        self.line(&mut ui.new_child(builder.scope_id(id.with(&row.key))), rows);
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
}
