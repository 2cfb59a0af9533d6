//! The widget: a search field, Apply and Cancel, the list, and the countdown.

use std::fmt;
use std::time::Duration;

use config_core::menu::Menu;
use config_core::{Config, Edit, Error, Trial};
use egui::{Button, Key, Label, Response, RichText, ScrollArea, TextEdit, TextStyle, Ui, Widget};

use crate::controls::{Input, Request, name};
use crate::index::Index;
use crate::list::List;
use crate::words::Words;

const LINES_OF_HELP: f32 = 3.0;

/// A searchable list of settings. Keep it from frame to frame, and draw it with `ui.add(&mut panel)`.
///
/// A change shows in the game at once, and is stored by Apply. Cancel takes it back, and so does dropping the
/// panel. A change to a `confirm` setting, and any made after it, shows only after Apply, and reverts unless the
/// player keeps it.
///
/// Tab and the arrow keys reach every control, and Left and Right change a slider or a choice.
pub struct SettingsPanel {
    config: Config,
    menu: Menu,
    edit: Edit,
    countdown: Option<Countdown>,
    trial_time: Duration,
    words: Words,
    search: String,
    index: Index,
    input: Input,
    error: Option<Error>,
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

struct Countdown {
    trial: Trial,
    /// By egui's clock. There is none before the first frame.
    last_tick: Option<f64>,
}

impl SettingsPanel {
    /// A player's menu, of the `persist` settings.
    pub fn for_player(config: &Config) -> Self {
        Self {
            config: config.clone(),
            menu: Menu::new(),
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

    /// A developer's tool. It has every setting that is not hidden or secret, with its key and its origin.
    pub fn for_developer(config: &Config) -> Self {
        let mut panel = Self::for_player(config);
        panel.set_menu(Menu::of(|_| true));
        panel.words.shows_keys = true;
        panel
    }

    /// Shows these rows in the place of the usual ones, as for one page of a menu. The changes so far stay.
    pub fn set_menu(&mut self, menu: Menu) {
        (self.menu, self.index) = (menu, Index::default());
    }

    /// How long the player has to keep a `confirm` setting. It is 15 seconds otherwise.
    pub fn set_countdown(&mut self, time: Duration) {
        self.trial_time = time;
    }

    /// What the user decided in the frame that was last drawn, if anything.
    pub fn decision(&self) -> Option<Decision> {
        self.decision
    }

    /// Gives the game's text for a key, or `None` for the English. Call it again when the language changes.
    ///
    /// | Key | Is |
    /// | --- | --- |
    /// | a row's `label` or `group` | its name or its heading |
    /// | `LABEL-help`, `LABEL.CHOICE` | its help, or one of its choices |
    /// | the reason from an `enabled` function | that reason |
    /// | `settings-` and `search`, `apply`, `cancel`, `reset`, `remove`, `add`, `name`, `value`, `none`, `custom`, `restart`, `fixed`, `keep`, `revert` or `nothing` | the panel's own words |
    /// | `settings-forced`, `settings-countdown` | likewise, with `{layer}` and `{seconds}` in them |
    pub fn set_translations(
        &mut self,
        translate: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) {
        (self.words.translate, self.index) = (Box::new(translate), Index::default());
    }

    /// Whether there are changes that have been neither kept nor taken back.
    pub fn has_changes(&self) -> bool {
        !self.edit.is_empty() || self.countdown.is_some() || self.input.typing.is_some()
    }

    /// Takes them back. Call it when the panel is closed, since a countdown runs only while it is drawn.
    pub fn cancel(&mut self) {
        self.edit.cancel();
        (self.countdown, self.input, self.error) = Default::default();
    }

    fn show(&mut self, ui: &mut Ui) {
        self.decision = None;
        if self.countdown.is_some() {
            return self.show_countdown(ui);
        }
        let (applies, cancels) = ui.horizontal(|ui| self.show_bar(ui)).inner;
        ui.separator();
        let help = self.show_list(ui);
        ui.separator();
        let footer = match &self.error {
            Some(error) => RichText::new(format!("{error:#}").replace('`', ""))
                .color(ui.visuals().error_fg_color),
            None => RichText::new(help),
        };
        // Of one height, or a window would change its size with each row's help.
        let height = LINES_OF_HELP * ui.text_style_height(&TextStyle::Body);
        let area =
            ScrollArea::vertical().id_salt("help").min_scrolled_height(height).max_height(height);
        area.auto_shrink(false).show(ui, |ui| ui.add(Label::new(footer).selectable(false)));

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
            self.error = self.carry_out(requests, applies).err();
            ui.ctx().request_repaint();
        }
    }

    /// Says if Apply and if Cancel was pressed.
    fn show_bar(&mut self, ui: &mut Ui) -> (bool, bool) {
        let hint = self.words.own("search", "Search");
        let search = TextEdit::singleline(&mut self.search)
            .hint_text(&hint)
            .desired_width(ui.available_width() / 2.0);
        name(&ui.add(search), &hint, "");
        let mut press = |name, english| {
            ui.add_enabled(self.has_changes(), Button::new(self.words.own(name, english))).clicked()
        };
        (press("apply", "Apply"), press("cancel", "Cancel"))
    }

    /// Gives the help for the row that the user is at.
    fn show_list(&mut self, ui: &mut Ui) -> String {
        // Only after this is the generation that of the present rows.
        self.menu.rows(&self.edit);
        let generation = self.menu.generation();
        let (rows, words) = (self.menu.rows(&self.edit), &self.words);
        self.index.refresh(rows, generation, &self.search, words);
        let below = LINES_OF_HELP * ui.text_style_height(&TextStyle::Body)
            + 4.0 * ui.spacing().item_spacing.y;
        let height = (ui.available_height() - below)
            .clamp(below, ui.ctx().content_rect().height().max(below));
        let Some(row) = (List { rows, lines: &self.index.lines, words, input: &mut self.input })
            .show(ui, height)
        else {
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

    fn carry_out(&mut self, requests: Vec<Request>, applies: bool) -> Result<(), Error> {
        for request in requests {
            match &request {
                Request::Set(key, value) => self.edit.set(key, value)?,
                Request::Parse(key, text) => self.edit.set(key, self.config.parse(key, text)?)?,
                Request::Reset(key) => self.edit.reset(key)?,
            }
            let (Request::Set(key, _) | Request::Parse(key, _) | Request::Reset(key)) = request;
            self.input.clear_accepted(&key);
        }
        match (applies, self.edit.needs_confirmation()) {
            (true, true) => {
                self.countdown =
                    Some(Countdown { trial: self.edit.try_for(self.trial_time)?, last_tick: None })
            }
            (true, false) => self.decision = self.edit.apply().map(|()| Some(Decision::Applied))?,
            (false, false) => self.edit.preview()?,
            // It could leave the player without a picture, and with no countdown to bring that back.
            (false, true) => {}
        }
        Ok(())
    }

    fn show_countdown(&mut self, ui: &mut Ui) {
        let Some(Countdown { mut trial, last_tick }) = self.countdown.take() else { return };
        let now = ui.input(|input| input.time);
        ui.ctx().request_repaint_after(Duration::from_millis(100));
        let elapsed =
            Duration::try_from_secs_f64(now - last_tick.unwrap_or(now)).unwrap_or_default();
        self.decision = Some(Decision::Cancelled);
        let Some(left) = trial.tick(elapsed) else { return };
        let question =
            self.words.own("countdown", "Keep these settings? They revert in {seconds} s.");
        ui.label(
            RichText::new(question.replace("{seconds}", &left.as_secs_f32().ceil().to_string()))
                .size(15.0),
        );
        let buttons = ui.horizontal(|ui| {
            [
                ui.button(self.words.own("revert", "Revert")),
                ui.button(self.words.own("keep", "Keep")),
            ]
        });
        let [revert, keep] = buttons.inner;
        // A second Enter, from a player who sees nothing, must not keep it.
        if last_tick.is_none() {
            revert.request_focus();
        }
        if keep.clicked() {
            self.error = trial.confirm().err();
            self.decision = self.error.is_none().then_some(Decision::Applied);
        } else if !revert.clicked() && !ui.input(|input| input.key_pressed(Key::Escape)) {
            self.countdown = Some(Countdown { trial, last_tick: Some(now) });
            self.decision = None;
        }
    }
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
