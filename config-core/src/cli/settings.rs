//! The `settings` commands.

use std::path::PathBuf;

use serde_json::Value;

use super::describe::Describe;
use super::migrate::Migrate;
use super::profile::ForBuild;
use super::streams::{Outcome, Streams};
use super::{Game, listing, stray_variables};
use crate::declare::REDACTED;
use crate::value::path;
use crate::{Config, Error, Origin, userdata};

#[derive(clap::Args, Clone, Debug)]
pub struct SettingsArguments {
    #[command(subcommand)]
    verb: AnyVerb,
    /// Uses the choices of this player
    #[arg(long, value_name = "NAME", global = true)]
    player: Option<String>,
}

#[derive(clap::Subcommand, Clone, Debug)]
enum AnyVerb {
    #[command(flatten)]
    Values(Verb),
    #[command(flatten)]
    Describe(Describe),
    #[command(flatten)]
    ForBuild(ForBuild),
    /// Rewrites a settings file for the present versions and keys, with its comments kept
    Migrate(Migrate),
    /// Serves a page that edits the last --settings file, and a build profile
    #[cfg(feature = "editor")]
    Edit(super::edit::Edit),
}

#[derive(clap::Subcommand, Clone)]
enum Verb {
    /// Prints one value, as JSON
    Get {
        /// A setting, a part of one, or a section
        key: String,
    },
    /// Lists every setting with its value, tier and origin
    List {
        /// Prints JSON, with each setting's metadata
        #[arg(long)]
        json: bool,
    },
    /// Shows what each layer says about one setting, and which won
    Explain {
        /// A setting
        key: String,
    },
    /// Stores the player's choice, for the next start
    Set {
        /// A `persist` setting, or a part of one
        key: String,
        /// The value, as `--set` takes it
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Deletes the player's choice
    Reset {
        /// A `persist` setting, a part of one, or a section
        key: String,
    },
    /// Lists the players that have choices, as JSON texts
    Players,
    /// Deletes all the choices of a player
    DeletePlayer {
        /// The player's name
        name: String,
    },
    /// Reports every problem in the settings; an unknown key is an error here
    Check {
        /// Also fails if this program was not built as that build profile asks
        #[arg(long, value_name = "FILE")]
        profile: Option<PathBuf>,
    },
}

/// Without the arguments, since the value of a `set` may be a secret.
impl std::fmt::Debug for Verb {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Verb").finish_non_exhaustive()
    }
}

impl SettingsArguments {
    pub(super) fn run(self, mut game: Game, streams: &mut Streams) -> Outcome {
        game.builder = self.player.into_iter().fold(game.builder, crate::Builder::player);
        match self.verb {
            AnyVerb::Values(verb) => verb.run(game, streams),
            AnyVerb::Describe(verb) => verb.run(&game, streams),
            AnyVerb::ForBuild(verb) => verb.run(&game, streams),
            AnyVerb::Migrate(migrate) => migrate.run(game, streams),
            #[cfg(feature = "editor")]
            AnyVerb::Edit(edit) => edit.run(game, streams),
        }
    }
}

impl Verb {
    fn run(self, mut game: Game, streams: &mut Streams) -> Outcome {
        if let Verb::Check { profile } = &self {
            if let Some(profile) = profile {
                game.builder.schemas()?.check_build(profile)?;
            }
            game.builder = game.builder.strict();
        }
        let writes =
            matches!(self, Verb::Set { .. } | Verb::Reset { .. } | Verb::DeletePlayer { .. });
        // Beside a running game only a write to UserData fails, and one to a file goes ahead.
        let opens_store = writes && !game.store_folder().is_ok_and(|it| userdata::is_in_use(&it));
        let config = if opens_store { game.load() } else { game.load_for_reading() }?;
        let mut warnings = config.warnings();
        if let Verb::Check { .. } = self {
            warnings.extend(stray_variables::warnings(&config.registry()));
        }
        warnings.iter().try_for_each(|warning| writeln!(streams.err, "{warning}\n"))?;
        let text = match self {
            Verb::Get { key } => get(&config, &key)?.to_string(),
            Verb::List { json: false } => listing::table(&config)?,
            Verb::List { json: true } => format!("{:#}", listing::json(&config)?),
            Verb::Explain { key } => config.explain(&key)?.to_string(),
            Verb::Set { key, value } => {
                config.set_on_restart(&key, config.parse(&key, &value)?)?;
                if let origin @ (Origin::Environment { .. } | Origin::Override) =
                    config.origin(&key)?
                {
                    writeln!(streams.err, "warning: {origin} wins over the player's choice")?;
                }
                return Ok(config.flush()?);
            }
            Verb::Reset { key } => {
                if config.setting(&key).is_ok_and(|setting| !setting.is_persistent()) {
                    Err(format!(
                        "`{key}` is not kept for the player, so there is nothing to reset"
                    ))?;
                }
                config.reset(&key)?;
                return Ok(config.flush()?);
            }
            Verb::Players => {
                for name in config.players()? {
                    writeln!(streams.out, "{}", Value::from(name))?;
                }
                return Ok(());
            }
            Verb::DeletePlayer { name } if config.delete_player(&name)? => return Ok(()),
            Verb::DeletePlayer { name } => {
                Err(format!("there is no player {}", Value::from(name)))?
            }
            Verb::Check { .. } => match warnings.len() {
                0 => format!("The settings of {} are valid.", game.name),
                count => format!("The settings of {} are valid. Warnings: {count}.", game.name),
            },
        };
        Ok(writeln!(streams.out, "{text}")?)
    }
}

fn get(config: &Config, key: &str) -> Result<Value, Error> {
    let unknown = match config.setting(key) {
        Ok(setting) => return Ok(setting.shown(&config.get(key)?)),
        Err(unknown) => unknown,
    };
    let mut section = config.build_settings().query(key).ok_or(unknown)?;
    let section_path = path::split(key);
    for secret in config.registry().settings().filter(|s| s.is_secret()) {
        let secret_path = path::split(secret.key());
        let Some(inside) = secret_path.strip_prefix(&section_path[..]) else { continue };
        let value = inside.iter().try_fold(&mut section, |table, name| table.get_mut(&**name));
        if let Some(value) = value {
            *value = REDACTED.into();
        }
    }
    Ok(section)
}
