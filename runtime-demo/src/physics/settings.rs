use config_core::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How bodies move and collide.
#[derive(Settings)]
#[settings(module = "physics")]
pub struct PhysicsSettings {
    /// The acceleration of a falling body. Negative is down.
    #[setting(read_write, remote, default = -9.8, range = -100.0..=100.0, unit = "m/s²")]
    pub gravity: f32,
    /// The speed at which a falling body stops gaining any.
    #[setting(read_write, remote, hidden, default = 12.0, range = 0.1..=100.0, unit = "m/s")]
    pub terminal_speed: f32,
    /// How collisions are found.
    #[setting(feature(Swept = "physics-swept"), default = Backend::Simple)]
    pub backend: Backend,
}

/// A way to find collisions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// Moves, then pushes out of whatever overlaps. A very fast body can pass through a platform.
    Simple,
    /// Stops at the first thing along the path, at any speed.
    Swept,
}
