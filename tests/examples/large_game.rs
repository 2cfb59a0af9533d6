//! A game with every kind of setting, and 900 more in nested sections, for the browser tests.

use std::collections::BTreeMap;
use std::io::{stderr, stdout};
use std::process::ExitCode;

use clap::Parser;
use config_core::{Config, Settings, cli};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: cli::Options,
    #[command(subcommand)]
    command: Option<cli::Command>,
}

/// One of each.
#[derive(Settings)]
#[settings(module = "kinds")]
struct Kinds {
    /// Shown in `<i>` as <i>typed</i>.
    #[setting(read_write)]
    greeting: String,
    #[setting(read_write)]
    limit: Option<u8>,
    #[setting(readonly)]
    waves: Vec<Wave>,
    #[setting(read_write, control = "color")]
    tint: [u8; 3],
    #[setting(read_write)]
    wait: std::time::Duration,
    #[setting(read_write)]
    prices: BTreeMap<String, f32>,
    #[setting(read_write, default = Light::Off)]
    light: Light,
    #[setting(readonly, secret, default = "default-password")]
    password: String,
    #[setting(read_write, hidden)]
    unlisted: bool,
    #[setting(read_write, requires = "absent")]
    optional_part: bool,
    #[setting(read_write, preset, default = Mood::Calm)]
    mood: Mood,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Mood {
    Calm,
    Wild,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Wave {
    /// Any whole number.
    seed: u64,
    boss: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Light {
    Off,
    Spot { angle: f32 },
}

#[derive(Settings)]
#[settings(module = "group")]
struct Group {
    #[setting(read_write)]
    enabled: bool,
    #[setting(read_write, default = 0.5, range = 0.0..=1.0)]
    strength: f32,
    #[setting(readonly)]
    count: u32,
    #[setting(readonly)]
    path: String,
    #[setting(read_write)]
    offset: [f32; 2],
}

fn main() -> ExitCode {
    let Arguments { options, command } = Arguments::parse();
    let sections = (0..180).map(|n| format!("area{}.topic{}.group{n}", n / 6, n / 2));
    let builder =
        sections.fold(Config::builder().module::<Kinds>(), |b, at| b.module_at::<Group>(at));
    let game = options.for_game("large-game", builder);
    match command {
        Some(command) => command.run(game, &mut stdout(), &mut stderr()),
        None => play(&game.load().unwrap()),
    }
}

/// With a forced value, and without watching its files.
fn play(config: &Config) -> ! {
    let _forced = config.force("the event", serde_json::json!({"kinds": {"limit": 3}})).unwrap();
    let server = config_core::editor::Editor::new(config).listen("127.0.0.1:0").unwrap();
    println!("editor on {}", server.url());
    loop {
        std::thread::park();
    }
}
