//! Export and import: a whole store as one JSON file.

use std::collections::BTreeMap;
use std::path::Path;

use ciborium::Value;
use serde::{Serialize, Serializer};

use super::batch::Batch;
use super::entries::{Changes, Listing};
use super::error::{Error, FORMAT, refuse_newer};
use super::handle::UserData;
use super::json::{self, Json, Mistake, Node};
use super::{key, value};
use crate::atomic_file;
use crate::platform::{Platform, System};

const FORMAT_KEY: &str = "userdata_format";

#[derive(Default, Serialize)]
struct Export<'a> {
    userdata_format: u32,
    version: u32,
    data: Area<'a>,
    slots: BTreeMap<&'a str, Area<'a>>,
    settings: Area<'a>,
}

type Area<'a> = BTreeMap<&'a str, Stored<'a>>;

/// Decoded only while it is written, so that one value at a time is in memory.
struct Stored<'a>(&'a [u8]);

impl UserData {
    /// Writes everything in the store to a readable JSON file: the game's keys, the slots and the
    /// player's settings, secret ones too.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        write(&self.open.store.listing("")?, file.as_ref())
    }

    /// As [`export`](Self::export), and gives the text. A web page can offer that as a download.
    ///
    /// ```
    /// # use config_core::UserData;
    /// let (old, new) = (UserData::temporary()?, UserData::temporary()?);
    /// old.set("gold", &120)?;
    /// new.import_json(old.export_json()?)?;
    /// assert_eq!(new.get("gold")?, Some(120));
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn export_json(&self) -> Result<String, Error> {
        text_of(&self.open.store.listing("")?)
            .map_err(|error| Error::Refused(format!("cannot export: {error}")))
    }

    /// Replaces everything in the store with an export, migrating it if it is older, and flushes.
    /// On disk, what was there is first exported to `before-import.json` in the store's folder.
    ///
    /// A `Config` that is already loaded does not see imported settings.
    ///
    /// # Errors
    /// If the file has any mistake, or a migration fails, nothing changes.
    pub fn import(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let file = file.as_ref();
        let bytes = std::fs::read(file).map_err(Error::at(file))?;
        self.import_named(&file.display().to_string(), &bytes)
    }

    /// As [`import`](Self::import), from the content of such a file. In a web page the flush may only
    /// have begun, and [`flush_async`](Self::flush_async) gives its outcome.
    pub fn import_json(&self, export: impl AsRef<[u8]>) -> Result<(), Error> {
        self.import_named("the export", export.as_ref())
    }

    fn import_named(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let migrations = &self.open.migrations;
        let refuse = |why| Error::Refused(format!("cannot import {name}:{why}"));
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            return Err(refuse(" it is not UTF-8 text".into()));
        }
        let (version, changes) = json::parse(&text, read).map_err(refuse)??;
        refuse_newer(version, migrations.version())?;
        if self.is_read_only() {
            return Err(Error::ReadOnly);
        }
        self.whole_store().batch(|batch| {
            let before = batch.listing("")?;
            batch.clear_content()?;
            batch.changes.extend(changes);
            migrations.run_all(batch, version)?;
            keep(&before, self.path(), "before-import.json")
        })?;
        self.flush_or_begin()
    }
}

/// Exports the store into its own folder, before its data is replaced.
pub(crate) fn keep_export(batch: &Batch, folder: &Path, name: &str) -> Result<(), Error> {
    keep(&batch.listing("")?, folder, name)
}

/// A store that is not on disk has an empty path, and nowhere to keep one.
fn keep(entries: &Listing, folder: &Path, name: &str) -> Result<(), Error> {
    let is_on_disk = System::HAS_FILES && !folder.as_os_str().is_empty();
    if is_on_disk { write(entries, &folder.join(name)) } else { Ok(()) }
}

fn write(entries: &Listing, file: &Path) -> Result<(), Error> {
    let text = text_of(entries).map_err(Error::at(file))?;
    // A `secret` is among the local choices.
    let has_secrets = entries.keys().any(|key| key::is_local_choice(key));
    let replace = if has_secrets { atomic_file::replace_privately } else { atomic_file::replace };
    replace(file, text.as_bytes()).map_err(Error::at(file))
}

fn text_of(entries: &Listing) -> serde_json::Result<String> {
    let version = value::version_in(entries.get(key::VERSION));
    let mut export = Export { userdata_format: FORMAT, version, ..Export::default() };
    for (stored, bytes) in entries {
        if let Some(key) = stored.strip_prefix(key::GAME) {
            export.data.insert(key, Stored(bytes));
        } else if let Some(key) = stored.strip_prefix(key::CHOICES) {
            export.settings.insert(key, Stored(bytes));
        } else if let Some((slot, key)) = key::in_slot(stored) {
            export.slots.entry(slot).or_default().insert(key, Stored(bytes));
        }
    }
    Ok(serde_json::to_string_pretty(&export)? + "\n")
}

/// The data version and the entries. The inner error is of a file that is not ours to judge.
fn read(root: Node) -> Result<Result<(u32, Changes), Error>, Mistake> {
    let members = root.members()?;
    let number = |name: &str| {
        let Some((_, node)) = members.iter().find(|(found, _)| *found == name) else {
            return Err(root.mistake(format!("this is not an export: it has no `{name}`")));
        };
        let number = node.spelling().parse::<u32>();
        number.map_err(|_| node.mistake(format!("`{name}` must be a whole number")))
    };
    let found = number(FORMAT_KEY)?;
    if found > FORMAT {
        return Ok(Err(Error::NewerFormat { found }));
    }
    let mut changes = Changes::new();
    for &(name, node) in &members {
        match name {
            FORMAT_KEY | "version" => {}
            "data" => read_area(key::GAME, node, &mut changes)?,
            "settings" => read_area(key::CHOICES, node, &mut changes)?,
            "slots" => {
                for (slot, node) in node.members()? {
                    let area = key::slot_area(slot).map_err(|error| node.mistake(error))?;
                    read_area(&area, node, &mut changes)?;
                }
            }
            _ => return Err(node.mistake("expected only `data`, `slots` and `settings`")),
        }
    }
    Ok(Ok((number("version")?, changes)))
}

fn read_area(area: &str, node: Node, changes: &mut Changes) -> Result<(), Mistake> {
    for (key, node) in node.members()? {
        let bytes = value::encode(key, &node.to_stored()?).map_err(|error| node.mistake(error))?;
        let stored = key::stored(area, key).map_err(|error| node.mistake(error))?;
        changes.insert(stored, Some(bytes));
    }
    Ok(())
}

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value: Value = ciborium::from_reader(self.0).map_err(serde::ser::Error::custom)?;
        Json(&value).serialize(serializer)
    }
}
