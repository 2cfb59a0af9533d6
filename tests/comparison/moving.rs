//! Runs the code on the manual's page about moving in. Each module is one of its blocks.

use std::fs;

mod with_serde {
    #[derive(serde::Deserialize)]
    pub struct Options {
        #[serde(default = "default_fov")]
        pub fov: u32,
        #[serde(default)]
        pub vsync: bool,
    }

    fn default_fov() -> u32 {
        70
    }

    pub fn load(file: &std::path::Path) -> anyhow::Result<Options> {
        Ok(toml::from_str(&std::fs::read_to_string(file)?)?)
    }
}

mod with_figment {
    use figment::Figment;
    use figment::providers::{Env, Format, Toml};

    use crate::with_serde::Options;

    pub fn load(file: &std::path::Path) -> anyhow::Result<Options> {
        Ok(Figment::from(Toml::file(file)).merge(Env::prefixed("GAME_")).extract()?)
    }
}

mod with_confique {
    use confique::Config;

    #[derive(Config)]
    pub struct Options {
        #[config(default = 70, env = "GAME_FOV")]
        pub fov: u32,
        #[config(default = false)]
        pub vsync: bool,
    }

    pub fn load(file: &std::path::Path) -> anyhow::Result<Options> {
        Ok(Options::builder().env().file(file).load()?)
    }
}

mod after {
    use config_core::{Config, Settings};

    #[derive(Settings)]
    #[settings(module = "", read_write, persist)]
    pub struct Options {
        #[setting(default = 70, range = 50..=120)]
        pub fov: u32,
        pub vsync: bool,
    }

    pub fn load(file: &std::path::Path) -> anyhow::Result<Options> {
        let config = Config::builder().module::<Options>().file(file).env("GAME").load()?;
        Ok(config.snapshot()?)
    }

    pub fn take_over(old: &std::path::Path) -> anyhow::Result<Config> {
        let builder = Config::builder().module::<Options>();
        Ok(builder.player_file(old.with_file_name("player.toml")).import_choices(old).load()?)
    }
}

/// Stands for a type of another crate, which has serde and no schema.
#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
struct Vec2(f32, f32);

mod foreign {
    use crate::Vec2;

    #[derive(config_core::Settings)]
    #[settings(module = "player")]
    pub struct Player {
        #[setting(read_write, schema = [f32; 2])]
        pub spawn: Vec2,
    }
}

#[test]
fn before_and_after_read_a_file_alike() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("options.toml");
    for (text, expected) in [("vsync = true", (70, true)), ("fov = 90", (90, false))] {
        fs::write(&file, text)?;
        assert_eq!(with_serde::load(&file).map(|it| (it.fov, it.vsync))?, expected);
        assert_eq!(with_figment::load(&file).map(|it| (it.fov, it.vsync))?, expected);
        assert_eq!(with_confique::load(&file).map(|it| (it.fov, it.vsync))?, expected);
        assert_eq!(after::load(&file).map(|it| (it.fov, it.vsync))?, expected);
    }
    assert_eq!(after::take_over(&file)?.get::<u32>("fov")?, 90);
    let builder = config_core::Config::builder().module::<foreign::Player>();
    let player: foreign::Player = builder.overrides(["player.spawn.1=2"]).load()?.snapshot()?;
    assert!(player.spawn == Vec2(0.0, 2.0));
    Ok(())
}

#[test]
fn the_page_shows_this_code() {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let blocks: Vec<_> = include_str!("../../docs/moving.md").split("```rust\n").skip(1).collect();
    assert_eq!(blocks.len(), 5);
    for code in blocks.iter().filter_map(|block| block.split("```").next()) {
        assert!(squeezed(include_str!("moving.rs")).contains(&squeezed(code)), "{code}");
    }
}
