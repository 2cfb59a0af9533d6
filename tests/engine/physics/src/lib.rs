//! A module crate: it knows neither the engine nor the game, and has no serde or schemars of its own.

pub use glam::Vec3;
use settings::schemars::JsonSchema;
use settings::serde::{Deserialize, Serialize};

/// The simulation.
#[derive(settings::Settings)]
#[settings(module = "engine.physics", crate = settings)]
pub struct Physics {
    /// The acceleration of a falling body.
    #[setting(read_write, default = Vec3::NEG_Y * 9.8, schema = [f32; 3])]
    pub gravity: Vec3,
    /// How collisions are found.
    #[setting(feature(Gpu = "gpu", Swept = "swept"), default = Solver::Simple)]
    pub solver: Solver,
    /// Whether bodies can be joined.
    #[setting(feature = "joints", hidden)]
    pub joints: bool,
}

/// A way to find collisions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(crate = "settings::serde")]
#[schemars(crate = "settings::schemars")]
pub enum Solver {
    /// By overlap.
    Simple,
    /// Along the path.
    Swept,
    /// On the graphics card.
    Gpu,
}
