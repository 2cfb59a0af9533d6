use std::collections::BTreeMap;

use config_core::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The keyboard.
#[derive(Settings)]
#[settings(module = "input")]
pub struct InputSettings {
    /// What each key does. Keys are named by their place, as in `KeyW`, `Space` and `ArrowLeft`.
    #[setting(read_write, remote, persist, merge)]
    pub bindings: BTreeMap<String, Action>,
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
