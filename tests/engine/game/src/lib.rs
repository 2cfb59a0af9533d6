//! A game: it declares through its engine, and is the only one of the three crates to have a loader.

use test_engine::config_core_declare::{Modules, Settings};

/// The rules.
#[derive(Settings)]
#[settings(module = "game", crate = "test_engine::config_core_declare")]
pub struct Rules {
    /// Whether the hard mode is built in.
    #[setting(feature = "hard-mode")]
    pub hard_mode: bool,
    /// How often the player may fall.
    #[setting(read_write, default = 3, range = 1..=9)]
    pub lives: u8,
}

/// The settings of the game and its engine.
pub fn modules() -> Modules {
    test_engine::modules().with::<Rules>()
}

#[cfg(test)]
mod tests {
    use config_core::Config;
    use test_engine::Render;
    use test_engine::physics::{Physics, Solver, Vec3};

    use super::*;

    #[test]
    fn each_crate_sees_its_own_features() {
        assert_eq!((Rules::HARD_MODE, Render::SHADOWS, Render::TRACING), (true, true, false));
        assert_eq!(Physics::SOLVER, Solver::Swept);
    }

    #[test]
    fn one_file_sets_the_modules_of_three_crates() {
        let file =
            "game.lives = 5\n[engine]\nrender.shadow_size = 512\nphysics.gravity = [0, -1.6, 0]";
        let builder = Config::builder().modules(modules()).embedded("moon.toml", file);
        let config = builder.overrides(["engine.physics.gravity.0=2"]).strict().load().unwrap();
        assert_eq!(config.api::<Rules>().unwrap().lives.get(), 5);
        assert_eq!(config.api::<Render>().unwrap().shadow_size.get(), 512);
        let gravity = config.api::<Physics>().unwrap().gravity;
        assert_eq!(gravity.get(), Vec3::new(2.0, -1.6, 0.0));
        assert!(gravity.set(Vec3::NAN).is_err());
    }
}
