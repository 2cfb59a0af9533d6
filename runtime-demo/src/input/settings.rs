use std::borrow::Borrow;
use std::collections::BTreeMap;

use config_core::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use winit::keyboard::KeyCode;

/// The keyboard.
#[derive(Settings)]
#[settings(module = "input")]
pub struct InputSettings {
    /// What each key does. Keys are named by their place, as in `KeyW`, `Space` and `ArrowLeft`.
    #[setting(read_write, remote, persist, merge)]
    pub bindings: BTreeMap<KeyName, Action>,
    /// Lets the game play itself, which leaves both hands free for tuning.
    #[setting(read_write, remote)]
    pub autopilot: bool,
}

/// What a key can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Runs to the left.
    Left,
    /// Runs to the right.
    Right,
    /// Jumps.
    Jump,
}

/// The name of a key that can be bound.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct KeyName(String);

impl Borrow<String> for KeyName {
    fn borrow(&self) -> &String {
        &self.0
    }
}

impl TryFrom<String> for KeyName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match serde_json::from_value(name.as_str().into()) {
            Ok(KeyCode::Escape | KeyCode::Tab) => {
                Err(format!("{name} opens a screen, and cannot be bound"))
            }
            Ok(_) => Ok(Self(name)),
            Err(_) => Err(format!(
                "no key is called {name:?}; names are like KeyW, Digit1, Space and ArrowLeft"
            )),
        }
    }
}
