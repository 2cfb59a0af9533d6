//! The game's own part of the console.

use std::path::PathBuf;

use anyhow::Result;
use config_core::Config;
use config_core::console::Console;

use crate::player::Progress;
use crate::{Game, view};

const MAX_STEPS: u32 = 3600;

/// A developer's console, with all of the game's variables and commands.
pub fn console(config: &Config) -> Result<Console<Game>> {
    let mut console = with_harmless_commands(Console::new(config.clone()))?;
    console.variable("gold", "The player's gold.", |game: &mut Game| &mut game.progress.gold)?;
    console.command("ResetGame", "Forgets gold, level and best times.", |game, _| {
        game.progress = Progress::default();
        game.start_level(game.progress.level)?;
        Ok("a new game has started".into())
    })?;
    console.command(
        "level [N]",
        "Starts a level, or says which is running.",
        |game, arguments| {
            if let Some(number) = arguments.optional(0)? {
                game.start_level(number)?;
            }
            Ok(format!("level {}: {}", game.progress.level, game.stage.level.title))
        },
    )?;
    let help = "Runs Rhai in the level's script, with `x`, `y`, `time`, `coins` and `gold`.";
    console.command("eval CODE...", help, |game, arguments| {
        Ok(eval(game, &arguments.get::<String>(0)?)?)
    })?;
    console.command("step [COUNT]", "Pauses, and moves on by some steps.", |game, arguments| {
        let count = arguments.optional(0)?.unwrap_or(1);
        if count > MAX_STEPS {
            Err(format!("COUNT may be {MAX_STEPS} at most"))?;
        }
        game.is_paused = true;
        (0..count).for_each(|_| game.advance());
        Ok(format!("paused at step {}", game.stage.steps))
    })?;
    console.command("screenshot [PNG]", "Writes the picture to a file.", |game, arguments| {
        let path: PathBuf = arguments.optional(0)?.unwrap_or_else(|| "screenshot.png".into());
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            Err("the file's name must end in .png")?;
        }
        view::save(game.draw(), &path).map_err(|error| format!("{error:#}"))?;
        Ok(format!("wrote {}", path.display()))
    })?;
    #[cfg(feature = "remote-assets")]
    console.command("sync", "Fetches what has changed on `assets.server`.", |game, _| {
        let last = game.remote.as_mut().ok_or("this game takes no remote assets")?.request()?;
        Ok(format!("syncing; before this: {last}"))
    })?;
    Ok(console)
}

pub(super) fn for_player(config: &Config) -> Result<Console<Game>> {
    with_harmless_commands(Console::for_player(config.clone()))
}

fn with_harmless_commands(mut console: Console<Game>) -> Result<Console<Game>> {
    console.command("pause", "Stops the level, or lets it go on.", |game, _| {
        game.is_paused ^= true;
        Ok(if game.is_paused { "paused" } else { "running" }.into())
    })?;
    let play =
        console.command("play SOUND", "Plays a sound, such as `jump`.", |game, arguments| {
            let name: String = arguments.get(0)?;
            game.audio.play(&name)?;
            Ok(format!("playing {name}"))
        })?;
    play.completions(|_| ["coin", "flag", "hurt", "jump"].map(String::from).into());
    Ok(console)
}

#[cfg(feature = "console")]
pub(super) fn serve(config: &Config, address: &str) -> Result<Console<Game>> {
    let mut console = console(config)?;
    let bound = match &config.build_settings().module::<super::ToolSettings>()?.console_token {
        Some(token) => console.listen_with_token(address, token),
        None => console.listen(address),
    };
    let context = || format!("cannot serve the console on {address} (see `tools.console_token`)");
    println!("console on {}", anyhow::Context::with_context(bound, context)?);
    Ok(console)
}

fn eval(game: &mut Game, code: &str) -> Result<String> {
    let (stage, mut variables) = (&game.stage, rhai::Scope::new());
    let feet = stage.runner.body.area.feet();
    for (name, value) in [("x", feet.x), ("y", feet.y), ("time", stage.seconds())] {
        variables.push_constant(name, (f64::from(value) * 1e3).round() / 1e3);
    }
    variables.push_constant("coins", stage.coins.len() as i64);
    variables.push_constant("gold", game.progress.gold);
    let (value, cues) = stage.level.script.eval(code, variables)?;
    cues.into_iter().for_each(|cue| game.obey(cue));
    Ok(value.to_string())
}
