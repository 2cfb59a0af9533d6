//! Prints what its build has given it.

use std::io::{stderr, stdout};
use std::process::ExitCode;

use clap::Parser;
use config_core::{Config, Error, Settings, cli};
use engine::Rig;

#[derive(Settings)]
#[settings(module = "")]
struct Rules {
    #[setting(constant, default = 3, validate = lucky)]
    lives: u8,
}

fn lucky(lives: &u8) -> Result<(), &'static str> {
    if *lives == 13 { Err("unlucky") } else { Ok(()) }
}

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: cli::Options,
    #[command(subcommand)]
    command: Option<cli::Command>,
}

fn main() -> Result<ExitCode, Error> {
    let Arguments { options, command } = Arguments::parse();
    let game = options.for_game("game", Config::builder().module::<Rig>().module::<Rules>().strict());
    if let Some(command) = command {
        return Ok(command.run(game, &mut stdout(), &mut stderr()));
    }
    let config = game.load_for_reading()?;
    let (rig, all) = (config.api::<Rig>()?, config.snapshot::<Rig>()?);
    config.reset("rig")?;
    if std::env::var_os("WRITE").is_some() {
        println!("{}", rig.jump.set(1.0).unwrap_err());
        if rig.outlines.get() {
            println!("only with outlines");
        }
    }
    assert_eq!((all.max_bones, all.jump, *rig.jump.read()), (Rig::MAX_BONES, rig.jump.get(), rig.jump.get()));
    let (bones, jump, outlines) = ([0; Rig::MAX_BONES].len(), rig.jump.get(), rig.outlines.get());
    println!("{bones} {} {:?} {jump} {outlines} {:?} {}", Rig::TITLE, Rig::DETAIL, rig.shadows.get(), Rules::LIVES);
    Ok(ExitCode::SUCCESS)
}
