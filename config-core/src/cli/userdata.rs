//! The `userdata` commands.

use std::path::PathBuf;

use super::Game;
use super::streams::{Outcome, Streams};
use crate::UserData;
use crate::userdata::json::{self, Json};
use crate::userdata::{CloudImport, Error, SlotInfo};
use crate::value::suggest::{did_you_mean, nearest};

#[derive(clap::Args, Clone, Debug)]
pub struct UserDataArguments {
    #[command(subcommand)]
    verb: Verb,
    /// Changes nothing in the store, and works while a game is running
    #[arg(long, global = true)]
    read_only: bool,
}

#[derive(clap::Subcommand, Clone, Debug)]
enum Verb {
    /// Prints one value, as JSON
    Get {
        /// One of the game's keys
        key: String,
        #[command(flatten)]
        slot: Slot,
    },
    /// Stores one value
    Set {
        /// One of the game's keys
        key: String,
        /// The value; text needs double quotes, and a float a decimal point
        #[arg(allow_hyphen_values = true)]
        json: String,
        #[command(flatten)]
        slot: Slot,
    },
    /// Removes one value
    Remove {
        /// One of the game's keys
        key: String,
        #[command(flatten)]
        slot: Slot,
    },
    /// Lists the keys
    List {
        #[command(flatten)]
        slot: Slot,
    },
    /// Lists the slots, each with its size in bytes, its date and any problem
    Slots,
    /// Writes everything to one JSON file
    Export {
        /// The file to write
        file: PathBuf,
    },
    /// Replaces everything with an export
    Import {
        /// The file to read
        file: PathBuf,
    },
    /// Writes a cloud save: one checksummed file of a slot, or of everything
    ExportCloud {
        /// The file to write
        file: PathBuf,
        #[command(flatten)]
        slot: Slot,
    },
    /// Takes a cloud save if it is newer, and prints `same`, `older` or `newer`
    ImportCloud {
        /// The file to read
        file: PathBuf,
        /// Which to keep if both have changed
        #[arg(long, value_name = "SIDE")]
        keep: Option<Side>,
        #[command(flatten)]
        slot: Slot,
    },
    /// Prints the store's folder
    Path,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Side {
    /// This store's
    Ours,
    /// The file's
    Theirs,
}

#[derive(clap::Args, Clone, Debug)]
struct Slot {
    /// Uses the keys of this save game or profile
    #[arg(long, value_name = "NAME")]
    slot: Option<String>,
}

impl UserDataArguments {
    pub(super) fn run(self, game: &Game, streams: &mut Streams) -> Outcome {
        let mut open = |slot: Option<Slot>| -> Result<UserData, Box<dyn std::error::Error>> {
            let data = if self.read_only { game.user_data_to_read() } else { game.user_data() };
            let data = match data {
                Err(error @ Error::InUse { .. }) => {
                    return Err(format!("{error} (`--read-only` reads it even so)").into());
                }
                data => data?,
            };
            if let Some(problem) = data.save_problem() {
                writeln!(streams.err, "warning: nothing can be saved for now: {problem}")?;
            }
            if let Some(recovery) = data.recovery() {
                writeln!(streams.err, "warning: {recovery}")?;
            }
            Ok(slot.and_then(|slot| slot.slot).map_or(Ok(data.clone()), |name| data.slot(&name))?)
        };
        let lines = match self.verb {
            Verb::Get { key, slot } => {
                let data = open(Some(slot))?;
                let value = data.get(&key)?.ok_or_else(|| missing(&data, &key))?;
                vec![serde_json::to_string(&Json(&value))?]
            }
            Verb::Set { key, json, slot } => {
                let value = json::from_text(&json).map_err(|why| {
                    format!("the value is not JSON: {why} (text needs double quotes: '\"text\"')")
                })?;
                let data = open(Some(slot))?;
                data.set(key, &value)?;
                return Ok(data.flush()?);
            }
            Verb::Remove { key, slot } => {
                let data = open(Some(slot))?;
                return if data.remove(&key)? {
                    Ok(data.flush()?)
                } else {
                    Err(missing(&data, &key).into())
                };
            }
            Verb::List { slot } => open(Some(slot))?.keys("")?,
            Verb::Slots => {
                let slots = open(None)?.slot_list()?;
                return Ok(write_slots(&slots, streams)?);
            }
            Verb::Export { file } => return Ok(open(None)?.export(file)?),
            Verb::Import { file } => return Ok(open(None)?.import(file)?),
            Verb::ExportCloud { file, slot } => {
                let data = open(Some(slot))?;
                data.export_cloud_file(file)?;
                return Ok(data.flush()?);
            }
            Verb::ImportCloud { file, keep, slot } => {
                vec![settle(open(Some(slot))?.import_cloud_file(file)?, keep)?.into()]
            }
            Verb::Path => vec![game.store_folder()?.display().to_string()],
        };
        Ok(lines.iter().try_for_each(|line| writeln!(streams.out, "{}", printable(line)))?)
    }
}

/// A key or name is anyone's text: it stays on its line, and cannot steer the terminal.
fn printable(text: &str) -> String {
    let has_controls = text.contains(|c: char| c.is_ascii_control() && c != '\x7f');
    if has_controls { serde_json::Value::from(text).to_string() } else { text.into() }
}

fn write_slots(slots: &[SlotInfo], streams: &mut Streams) -> std::io::Result<()> {
    let names: Vec<_> = slots.iter().map(|slot| printable(&slot.name)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for (slot, name) in slots.iter().zip(names) {
        let date = slot.saved_at.map(|time| humantime::format_rfc3339_seconds(time).to_string());
        let (date, problem) =
            (date.as_deref().unwrap_or("no date"), slot.problem.as_deref().map(printable));
        let line = format!(
            "{name:width$}  {:>10} B  {date:20}  {}",
            slot.size,
            problem.unwrap_or_default()
        );
        writeln!(streams.out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn settle(found: CloudImport, keep: Option<Side>) -> Result<&'static str, Error> {
    match (found, keep) {
        (CloudImport::Same, _) => Ok("same"),
        (CloudImport::Older, _) => Ok("older"),
        (CloudImport::Newer, _) => Ok("newer"),
        (CloudImport::Diverged(both), Some(Side::Ours)) => both.keep_ours().map(|()| "kept ours"),
        (CloudImport::Diverged(both), Some(Side::Theirs)) => both.take_theirs().map(|()| "kept theirs"),
        _ => Err(Error::Refused(
            "the save and the store have diverged, and both are kept: choose with `--keep ours` or \
             `--keep theirs`"
                .into(),
        )),
    }
}

fn missing(data: &UserData, key: &str) -> String {
    let keys = data.keys("").unwrap_or_default();
    let help = nearest(key, keys.iter().map(String::as_str)).map(did_you_mean);
    format!("there is no key `{key}`{}", help.map(|help| format!(" ({help})")).unwrap_or_default())
}
