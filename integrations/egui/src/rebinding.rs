//! "Press a key", and the question whether to swap two bindings.

use config_core::Edit;
use config_core::menu::Menu;
use config_core::serde_json::Value;
use egui::{Id, Key, Modal, RichText, Ui};

use crate::controls::Request;
use crate::words::Words;

pub(crate) struct Rebinding {
    pub key: String,
    label: String,
    /// The button that started it, which gets the focus back.
    button: Id,
    /// What the game has heard, and the label of the row that has it already.
    pub input: Option<Value>,
    rival: Option<String>,
}

pub(crate) enum Outcome {
    Waiting,
    Ended(Option<Request>),
}

impl Rebinding {
    pub fn new(key: String, label: String, button: Id) -> Self {
        Self { key, label, button, input: None, rival: None }
    }

    pub fn show(&mut self, ui: &Ui, menu: &mut Menu, edit: &Edit, words: &Words) -> Outcome {
        let answer =
            Modal::new(ui.make_persistent_id("rebinding")).show(ui.ctx(), |ui| self.ask(ui, words));
        let is_escaped = ui.input(|input| input.key_pressed(Key::Escape));
        // The input is taken up only after this frame is drawn. egui gets the same key press, which must not
        // reach a button.
        let binds = match (answer.inner, &self.input) {
            _ if is_escaped => false,
            (Some(swaps), _) => swaps,
            (None, Some(input)) if self.rival.is_none() => match menu.clash(edit, &self.key, input)
            {
                Some(rival) => {
                    self.rival = Some(words.action(rival));
                    ui.ctx().request_repaint();
                    return Outcome::Waiting;
                }
                None => true,
            },
            (None, _) => return Outcome::Waiting,
        };
        ui.memory_mut(|memory| memory.request_focus(self.button));
        let input = self.input.take().filter(|_| binds);
        Outcome::Ended(input.map(|input| Request::Bind(self.key.clone(), input)))
    }

    /// Whether to swap, once the player has said.
    fn ask(&self, ui: &mut Ui, words: &Words) -> Option<bool> {
        ui.label(RichText::new(&self.label).strong().size(15.0));
        let (Some(input), Some(rival)) = (&self.input, &self.rival) else {
            ui.label(words.own("press", "Press a key or a button. Esc cancels."));
            return None;
        };
        let clash = words.own("clash", "{input} is used for {other}.");
        ui.label(clash.replace("{input}", &words.input(input)).replace("{other}", rival));
        let buttons = [("swap", "Swap"), ("back", "Back")];
        let [swap, back] = ui
            .horizontal(|ui| buttons.map(|(name, english)| ui.button(words.own(name, english))))
            .inner;
        if ui.memory(|memory| memory.focused().is_none_or(|it| it != back.id)) && !swap.has_focus()
        {
            swap.request_focus();
        }
        (swap.clicked() || back.clicked()).then(|| swap.clicked())
    }
}
