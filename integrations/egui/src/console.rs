//! A console as a widget.

use config_core::console::{Console, Prompt};
use egui::text::{CCursor, CCursorRange};
use egui::{Key, Label, Modifiers, Response, RichText, ScrollArea, TextEdit, TextStyle, Ui};

use crate::controls::name;

/// The output and the input line of a [`Console`]. Keep it from frame to frame.
///
/// Tab completes, Up and Down go through the history, and PgUp and PgDn scroll.
///
/// ```
/// # use config_core::console::Console;
/// # let config = config_core::Config::builder().load()?;
/// let (mut console, mut panel) = (Console::for_player(config), config_core_egui::ConsolePanel::default());
/// # egui::__run_test_ui(|ui| {
/// panel.show(ui, &mut console, &mut ()); // each frame, with the game's state
/// # });
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct ConsolePanel {
    /// The line and the output, to which the game can add its log.
    pub prompt: Prompt,
}

impl ConsolePanel {
    /// Draws it, and runs a line on Enter. The response is the input line's: call its `request_focus` on opening.
    pub fn show<S: 'static>(
        &mut self,
        ui: &mut Ui,
        console: &mut Console<S>,
        state: &mut S,
    ) -> Response {
        console.notices().iter().for_each(|notice| self.prompt.print(notice, false));
        let field = ui.make_persistent_id("console line");
        let has_focus = ui.memory(|memory| memory.has_focus(field));
        let keys = [Key::Enter, Key::Tab, Key::ArrowUp, Key::ArrowDown, Key::PageUp, Key::PageDown];
        let is_pressed =
            |key: &Key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key));
        let key = keys.into_iter().find(is_pressed);
        match key {
            Some(Key::Enter) => self.prompt.submit(console, state),
            Some(Key::Tab) => self.prompt.complete(console),
            Some(Key::ArrowUp) => self.prompt.earlier(),
            Some(Key::ArrowDown) => self.prompt.later(),
            _ => {}
        }
        self.show_output(ui, key);

        if let Some(mut text) = TextEdit::load_state(ui.ctx(), field).filter(|_| key.is_some()) {
            text.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(
                self.prompt.line.chars().count(),
            ))));
            text.store(ui.ctx(), field);
        }
        let line = TextEdit::singleline(&mut self.prompt.line).id(field).code_editor();
        let response = ui.add(line.desired_width(f32::INFINITY));
        name(&response, "Console", "");
        response
    }

    fn show_output(&self, ui: &mut Ui, key: Option<Key>) {
        let line_height = ui.spacing().interact_size.y + 2.0 * ui.spacing().item_spacing.y;
        let height = (ui.available_height() - line_height)
            .clamp(line_height, ui.ctx().content_rect().height().max(line_height));
        let row_height = ui.text_style_height(&TextStyle::Monospace);
        let area = ScrollArea::both()
            .max_height(height)
            .auto_shrink(false)
            .stick_to_bottom(true)
            .animated(false);
        area.show_rows(ui, row_height, self.prompt.output().len(), |ui, rows| {
            let scroll = match key {
                Some(Key::PageUp) => height / 2.0,
                Some(Key::PageDown) => -height / 2.0,
                Some(Key::Enter | Key::Tab) => -1e6,
                _ => 0.0,
            };
            ui.scroll_with_delta(egui::vec2(0.0, scroll));
            for (line, is_error) in self.prompt.output().skip(rows.start).take(rows.len()) {
                let color =
                    if is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
                ui.add(Label::new(RichText::new(line).monospace().color(color)).extend());
            }
        });
    }
}
