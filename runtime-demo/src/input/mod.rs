//! From keys, or the autopilot, to what the character should do.

mod autopilot;
mod search;
mod settings;

use std::collections::BTreeSet;

use config_core::{Config, Error};
use winit::keyboard::KeyCode;

use crate::player::{Controls, Rules};
use crate::stage::Stage;
use autopilot::Autopilot;
pub use settings::*;

/// The source of [`Controls`].
pub struct Input {
    settings: InputSettingsApi,
    down: BTreeSet<String>,
    /// Pressed since the last step, so that a tap shorter than a step still counts.
    tapped: BTreeSet<String>,
    autopilot: Autopilot,
}

/// A key's name in `input.bindings`.
pub fn key_name(key: KeyCode) -> String {
    format!("{key:?}")
}

impl Input {
    /// With no key down.
    pub fn new(config: &Config) -> Result<Self, Error> {
        let settings = config.api::<InputSettings>()?;
        let (down, tapped, autopilot) = Default::default();
        Ok(Self { settings, down, tapped, autopilot })
    }

    /// Whether `key` has an action.
    pub fn is_bound(&self, key: KeyCode) -> bool {
        self.settings.bindings.read().contains_key(&key_name(key))
    }

    /// Notes that a key went down.
    pub fn press(&mut self, key: KeyCode) {
        self.down.insert(key_name(key));
        self.tapped.insert(key_name(key));
    }

    /// Notes that a key came up.
    pub fn release(&mut self, key: KeyCode) {
        self.down.remove(&key_name(key));
    }

    /// The controls for the next step of `stage`.
    pub fn controls(&mut self, stage: &Stage, rules: &Rules) -> Controls {
        let (bindings, tapped) = (self.settings.bindings.read(), std::mem::take(&mut self.tapped));
        if self.settings.autopilot.get() {
            return self.autopilot.controls(stage, rules);
        }
        let on = |action| self.down.union(&tapped).any(|key| bindings.get(key) == Some(&action));
        let run = i8::from(on(Action::Right)) - i8::from(on(Action::Left));
        Controls { run, jump: on(Action::Jump) }
    }
}
