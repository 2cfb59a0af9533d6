//! Drives a panel by the names that a screen reader gives its controls.

use config_core::Config;
use config_core::serde_json::Value;
use config_core_egui::SettingsPanel;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

pub struct User {
    pub screen: Harness<'static, SettingsPanel>,
    pub config: Config,
    folder: tempfile::TempDir,
}

impl User {
    pub fn with(builder: config_core::Builder, panel: fn(&Config) -> SettingsPanel) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let config = builder.player_file(folder.path().join("p.json")).load().unwrap();
        let screen = Harness::builder()
            .build_ui_state(|ui, panel: &mut SettingsPanel| _ = ui.add(panel), panel(&config));
        Self { screen, config, folder }
    }

    pub fn control<'a>(&'a self, label: &'a str) -> Node<'a> {
        let mut all = self.screen.query_all_by_label(label);
        all.find(|node| node.accesskit_node().role() != Role::Label).expect(label)
    }

    pub fn click(&mut self, label: &str) {
        self.control(label).click();
        self.screen.run_steps(3);
    }

    pub fn press(&mut self, keys: &[Key]) {
        for key in keys {
            self.screen.key_press(*key);
            self.screen.run_steps(3);
        }
    }

    pub fn focus(&mut self, label: &str) {
        self.control(label).focus();
        self.screen.run_steps(2);
    }

    pub fn write(&mut self, label: &str, text: &str) {
        self.focus(label);
        self.screen.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.screen.event(egui::Event::Text(text.into()));
        self.screen.run_steps(2);
    }

    pub fn enter(&mut self, label: &str, text: &str) {
        self.write(label, text);
        self.press(&[Key::Enter]);
    }

    pub fn sees(&self, text: &str) -> bool {
        self.screen.query_all_by_label_contains(text).next().is_some()
    }

    pub fn live(&self, key: &str) -> Value {
        self.config.get(key).unwrap()
    }

    pub fn file(&self) -> Value {
        self.config.flush().unwrap();
        let text =
            std::fs::read_to_string(self.folder.path().join("p.json")).unwrap_or("{}".into());
        text.parse::<Value>().unwrap()
    }
}
