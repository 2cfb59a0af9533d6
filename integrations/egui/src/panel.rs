//! The widget: the tabs, a search field, Apply and Cancel, and the list.

use std::fmt;
use std::time::Duration;

use config_core::menu::{Menu, Row};
use config_core::serde::Serialize;
use config_core::{Config, Edit, Error, serde_json};
use egui::{Button, Key, Label, Response, RichText, ScrollArea, TextEdit, TextStyle, Ui, Widget};

use crate::controls::{Input, Request, name};
use crate::countdown::Countdown;
use crate::index::Index;
use crate::list::List;
use crate::rebinding::Outcome;
use crate::words::Words;

const LINES_OF_HELP: f32 = 3.0;

/// An options screen, with a tab for each group. Keep it from frame to frame, and draw it with `ui.add(&mut panel)`.
///
/// A change shows in the game at once, and is stored by Apply. Cancel takes it back, and so does dropping the
/// panel. A change to a `confirm` setting, and any made after it, shows only after Apply, and reverts unless the
/// player keeps it.
///
/// Tab and the arrow keys reach every control, and Left and Right change a slider or a choice.
pub struct SettingsPanel {
    config: Config,
    menu: Menu,
    /// A copy of the menu's rows, which stays as it is for a whole frame even if another thread changes a setting.
    rows: Vec<Row>,
    generation: Option<u64>,
    edit: Edit,
    countdown: Option<Countdown>,
    trial_time: Duration,
    words: Words,
    search: String,
    index: Index,
    input: Input,
    /// The key of the row that it is about, which may be empty, and its text.
    error: Option<(String, String)>,
    decision: Option<Decision>,
}

/// What the user has done with the changes, for a game that then closes the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// They were applied, after any countdown.
    Applied,
    /// They were cancelled, or the countdown has reverted them.
    Cancelled,
}

impl SettingsPanel {
    /// A player's menu, of the `persist` settings.
    pub fn for_player(config: &Config) -> Self {
        Self {
            config: config.clone(),
            menu: Menu::new(),
            rows: Vec::new(),
            generation: None,
            edit: config.edit(),
            countdown: None,
            trial_time: Duration::from_secs(15),
            words: Words { translate: Box::new(|_| None), shows_keys: false },
            search: String::new(),
            index: Index::default(),
            input: Input::default(),
            error: None,
            decision: None,
        }
    }

    /// A developer's tool. It has every setting that is not hidden or secret, with its key and its origin, in one list.
    pub fn for_developer(config: &Config) -> Self {
        let mut panel = Self::for_player(config);
        panel.set_menu(Menu::of(|_| true));
        panel.words.shows_keys = true;
        panel
    }

    /// Shows these rows in the place of the usual ones, as for one page of a menu. The changes so far stay.
    pub fn set_menu(&mut self, menu: Menu) {
        (self.menu, self.generation) = (menu, None);
    }

    /// How long the player has to keep a `confirm` setting. It is 15 seconds otherwise.
    pub fn set_countdown(&mut self, time: Duration) {
        self.trial_time = time;
    }

    /// What the user decided in the frame that was last drawn, if anything.
    pub fn decision(&self) -> Option<Decision> {
        self.decision
    }

    /// The key of the binding for which the player is asked to press something. Give the next input to
    /// [`bind`](Self::bind) then, and keep it from the game.
    pub fn listens_for(&self) -> Option<&str> {
        self.input.rebinding.as_ref().filter(|it| it.input.is_none()).map(|it| &*it.key)
    }

    /// Takes what the player has pressed, as a value of the binding's type. The panel does the rest: it cancels on
    /// Esc, and offers to swap if another action has that input. It does nothing unless the panel
    /// [listens](Self::listens_for).
    pub fn bind(&mut self, input: impl Serialize) {
        if let Some(rebinding) = self.input.rebinding.as_mut().filter(|it| it.input.is_none()) {
            match serde_json::to_value(input) {
                Ok(input) => rebinding.input = Some(input),
                Err(error) => self.error = Some((rebinding.key.clone(), error.to_string())),
            }
        }
    }

    /// Gives the game's text for a key, or `None` for the English. Call it again when the language changes.
    ///
    /// | Key | Is |
    /// | --- | --- |
    /// | a row's `label` or `group` | its name or its heading |
    /// | `LABEL-help`, `LABEL.CHOICE`, `LABEL.CHOICE-help` | its help, one of its choices, or the help of that |
    /// | the reason from an `enabled` function | that reason |
    /// | `settings-input-Key-KeyW` | a binding's value, here `{"Key": "KeyW"}` |
    /// | `settings-` and `search`, `apply`, `cancel`, `reset`, `remove`, `add`, `up`, `down`, `name`, `none`, `custom`, `restart`, `needs-restart`, `restart-game`, `fixed`, `unavailable`, `conflict`, `unbind`, `press`, `swap`, `back`, `keep`, `revert` or `nothing` | the panel's own words |
    /// | `settings-forced`, `settings-limited` | likewise, with `{layer}` in them |
    /// | `settings-countdown`, `settings-clash` | likewise, with `{seconds}`, and with `{input}` and `{other}` |
    pub fn set_translations(
        &mut self,
        translate: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) {
        self.words.translate = Box::new(translate);
        self.index.forget();
    }

    /// Whether there are changes that have been neither kept nor taken back.
    pub fn has_changes(&self) -> bool {
        !self.edit.is_empty() || self.countdown.is_some() || self.input.typing.is_some()
    }

    /// Takes them back. Call it when the panel is closed. A countdown also runs out while the panel is not drawn.
    pub fn cancel(&mut self) {
        self.edit.cancel();
        (self.countdown, self.input, self.error) = Default::default();
    }

    fn show(&mut self, ui: &mut Ui) {
        self.decision = None;
        if let Some(countdown) = &mut self.countdown {
            if let Some(outcome) = countdown.show(ui, &self.words) {
                self.error = outcome.as_ref().err().map(|error| (String::new(), plain(error)));
                (self.decision, self.countdown) = (outcome.ok(), None);
                ui.ctx().request_repaint();
            }
            return;
        }
        self.menu.rows(&self.edit);
        if self.generation != Some(self.menu.generation()) {
            self.generation = Some(self.menu.generation());
            self.rows = self.menu.rows(&self.edit).to_vec();
            self.index.forget();
        }
        self.index.refresh(&self.rows, &self.search, &self.words);
        let was_rebinding = self.input.rebinding.is_some();
        self.show_tabs(ui);
        let (applies, cancels) = ui.horizontal(|ui| self.show_bar(ui)).inner;
        ui.separator();
        let help = self.show_list(ui);
        ui.separator();
        let footer = match &self.error {
            Some((_, error)) => RichText::new(error).color(ui.visuals().error_fg_color),
            None => RichText::new(help),
        };
        // Of one height, or a window would change its size with each row's help.
        let height = LINES_OF_HELP * ui.text_style_height(&TextStyle::Body);
        let area =
            ScrollArea::vertical().id_salt("help").min_scrolled_height(height).max_height(height);
        area.auto_shrink(false).show(ui, |ui| ui.add(Label::new(footer).selectable(false)));

        if let Some(rebinding) = self.input.rebinding.as_mut().filter(|_| was_rebinding)
            && let Outcome::Ended(request) =
                rebinding.show(ui, &mut self.menu, &self.edit, &self.words)
        {
            self.input.requests.extend(request);
            self.input.rebinding = None;
            ui.ctx().request_repaint();
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.input.typing = None;
        }
        if applies
            || self
                .input
                .typing
                .as_ref()
                .is_some_and(|it| !it.is_sent && !ui.memory(|memory| memory.has_focus(it.field)))
        {
            self.input.finish_typing();
        }
        let requests = std::mem::take(&mut self.input.requests);
        if cancels {
            self.cancel();
            self.decision = Some(Decision::Cancelled);
        } else if applies || !requests.is_empty() {
            self.error = requests.into_iter().find_map(|request| self.carry_out(request).err());
            if self.error.is_none() {
                self.error =
                    self.put_in_force(ui, applies).err().map(|it| (String::new(), plain(&it)));
            }
            ui.ctx().request_repaint();
        }
    }

    fn show_tabs(&mut self, ui: &mut Ui) {
        if self.index.tabs.is_empty() {
            return;
        }
        let rows = &self.rows;
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(12.0, 5.0);
            for row in self.index.tabs.iter().map(|first| &rows[*first]) {
                let is_open = row.group == self.index.tab && self.search.is_empty();
                if ui
                    .selectable_label(is_open, RichText::new(self.words.group(row)).size(15.0))
                    .clicked()
                {
                    (self.index.tab, self.search) = (row.group.clone(), String::new());
                    ui.ctx().request_repaint();
                }
            }
        });
        ui.add_space(ui.spacing().item_spacing.y);
    }

    /// Says if Apply and if Cancel was pressed.
    fn show_bar(&mut self, ui: &mut Ui) -> (bool, bool) {
        let hint = self.words.own("search", "Search");
        let search = TextEdit::singleline(&mut self.search)
            .hint_text(&hint)
            .desired_width(ui.available_width() / 3.0);
        let search = ui.add(search);
        name(&search, &hint, "");
        if search.changed() {
            ui.ctx().request_repaint();
        }
        let mut press = |name, english| {
            ui.add_enabled(self.has_changes(), Button::new(self.words.own(name, english))).clicked()
        };
        let pressed = (press("apply", "Apply"), press("cancel", "Cancel"));
        if self.index.waits_for_restart {
            let text = self.words.own("restart-game", "Some changes need a restart.");
            ui.add(Label::new(RichText::new(text).color(ui.visuals().warn_fg_color)).truncate());
        }
        pressed
    }

    /// Gives the help for the row that the user is at.
    fn show_list(&mut self, ui: &mut Ui) -> String {
        let (rows, words) = (&self.rows, &self.words);
        let below = LINES_OF_HELP * ui.text_style_height(&TextStyle::Body)
            + 4.0 * ui.spacing().item_spacing.y;
        let height = (ui.available_height() - below)
            .clamp(below, ui.ctx().content_rect().height().max(below));
        let error = self.error.as_ref().map(|(key, text)| (&**key, &**text));
        let (lines, is_search) = (&self.index.lines, !self.search.is_empty());
        let mut list = List { rows, lines, words, input: &mut self.input, error, is_search };
        let Some(row) = list.show(ui, &self.index.tab, height) else {
            return if self.index.lines.is_empty() {
                words.own("nothing", "No setting matches.")
            } else {
                String::new()
            };
        };
        let about = if words.shows_keys {
            format!("{}, from {}", row.key, row.origin)
        } else {
            words.label(row)
        };
        let remark = words.remark(row).map_or(String::new(), |remark| format!(" ({remark})"));
        format!("{about}{remark}\n{}", words.help(row))
    }

    /// An error comes with the key of its row.
    fn carry_out(&mut self, request: Request) -> Result<(), (String, String)> {
        let (edit, config) = (&mut self.edit, &self.config);
        let (outcome, key) = match request {
            Request::Set(key, value) => (edit.set(&key, value), key),
            Request::Parse(key, text) => {
                (config.parse(&key, &text).and_then(|it| edit.set(&key, it)), key)
            }
            Request::Reset(key) => (edit.reset(&key), key),
            Request::Bind(key, input) => (self.menu.bind(edit, &key, input), key),
        };
        outcome.map(|()| self.input.clear_accepted(&key)).map_err(|error| (key, plain(&error)))
    }

    fn put_in_force(&mut self, ui: &Ui, applies: bool) -> Result<(), Error> {
        match (applies, self.edit.needs_confirmation()) {
            (true, true) => {
                let trial = self.edit.try_for(self.trial_time)?;
                self.countdown = Some(Countdown::start(ui.ctx(), trial, self.trial_time));
            }
            (true, false) => self.decision = self.edit.apply().map(|()| Some(Decision::Applied))?,
            (false, false) => self.edit.preview()?,
            // It could leave the player without a picture, and with no countdown to bring that back.
            (false, true) => {}
        }
        Ok(())
    }
}

fn plain(error: &Error) -> String {
    format!("{error:#}").replace('`', "")
}

impl Widget for &mut SettingsPanel {
    fn ui(self, ui: &mut Ui) -> Response {
        ui.vertical(|ui| self.show(ui)).response
    }
}

impl fmt::Debug for SettingsPanel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SettingsPanel").field("edit", &self.edit).finish_non_exhaustive()
    }
}
