//! Export and import: a whole store as one JSON file.

use std::collections::BTreeMap;
use std::path::Path;

use ciborium::Value;
use config_core_declare::value::Text;
use serde::{Serialize, Serializer};

use super::batch::Batch;
use super::entries::{Changes, Listing};
use super::error::{Error, FORMAT, refuse_newer};
use super::handle::UserData;
use super::json::{self, Json, Mistake, Node};
use super::record::{OUTSIDE_SLOTS, Record, Records};
use super::stored::{LargeName, Stored};
use super::{key, system, value};
use crate::atomic_file;
use crate::platform::{Platform, System};

const FORMAT_KEY: &str = "userdata_format";
/// In the place of a large value: the name of its files, or that both of them were damaged.
const FILE: &str = "$file";
const LOST: &str = "$lost";

#[derive(Default, Serialize)]
struct Export<'a> {
    userdata_format: u32,
    version: u32,
    data: Area<'a>,
    slots: BTreeMap<&'a str, Area<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    slot_info: BTreeMap<&'a str, ExportedRecord>,
    settings: Area<'a>,
}

#[derive(Serialize)]
struct ExportedRecord {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_at: Option<u64>,
}

type Area<'a> = BTreeMap<&'a str, Exported<'a>>;

/// Read and decoded only while it is written, so that one value at a time is in memory.
struct Exported<'a>(&'a str, &'a Stored, LargeValuesAs);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LargeValuesAs {
    Json,
    /// Of their files, for an export in the store's own folder.
    Names,
}

/// What an export holds.
struct Imported {
    changes: Changes,
    records: Records,
}

impl UserData {
    /// Writes everything in the store to a readable JSON file: the game's keys, the slots and the
    /// player's settings, secret ones too.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let (entries, file) = (self.open.store.listing(""), file.as_ref());
        let text = text_of(&entries, self.open.store.known_version, LargeValuesAs::Json);
        // A `secret` is among the local choices.
        let has_secrets = entries.keys().any(|key| key::is_local_choice(key));
        let replace =
            if has_secrets { atomic_file::replace_privately } else { atomic_file::replace };
        replace(file, text.map_err(Error::at(file))?.as_bytes()).map_err(Error::at(file))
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
        text_of(&self.open.store.listing(""), self.open.store.known_version, LargeValuesAs::Json)
            .map_err(|error| Error::Refused(format!("cannot export: {error}")))
    }

    /// Replaces everything in the store with an export, migrating it if it is older, and flushes.
    /// On disk, what was there is first exported to `before-import.json` in the store's folder, or to the first
    /// free name such as `before-import-2.json`.
    ///
    /// A `Config` that is already loaded does not see imported settings.
    ///
    /// # Errors
    /// If the file has any mistake, or a migration fails outside slots, nothing changes. A slot that fails
    /// its migration comes in with a [`problem`](crate::SlotInfo::problem).
    pub fn import(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let file = file.as_ref();
        let bytes = std::fs::read(file).map_err(Error::at(file))?;
        self.import_named(&file.display().to_string(), &bytes, &file.with_file_name(""))
    }

    /// As [`import`](Self::import), from the content of such a file. In a web page the flush may only
    /// have begun, and [`flush_async`](Self::flush_async) gives its outcome.
    pub fn import_json(&self, export: impl AsRef<[u8]>) -> Result<(), Error> {
        self.import_named("the export", export.as_ref(), self.path())
    }

    /// `folder` is the store's whose large values the export may name.
    fn import_named(&self, name: &str, bytes: &[u8], folder: &Path) -> Result<(), Error> {
        let migrations = &self.open.migrations;
        let refuse = |why| Error::Refused(format!("cannot import {name}:{why}"));
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            return Err(refuse(" it is not UTF-8 text".into()));
        }
        let Imported { changes, records } =
            json::parse(&text, |root| read(root, folder)).map_err(refuse)??;
        refuse_newer(records.get(OUTSIDE_SLOTS).map_or(0, |it| it.written), migrations.version())?;
        self.check_writable()?;
        self.whole_store().batch(|batch| {
            key::CONTENT.iter().for_each(|area| _ = batch.clear(area));
            batch.changes.extend(changes);
            batch.set_records(&records);
            migrations.run(batch)?;
            self.export_before_import(batch)
        })?;
        self.flush_or_begin()
    }

    /// Has the store exported into its own folder before `batch` replaces its data.
    pub(crate) fn export_before_import(&self, batch: &mut Batch) -> Result<(), Error> {
        let Some(request) = export_first(self.path(), "before-import") else { return Ok(()) };
        // The export is of what has been committed, and must have the latest writes too.
        self.flush()?;
        batch.changes.extend([request]);
        Ok(())
    }
}

/// A store that is not on disk has an empty path, and nowhere to keep an export.
fn is_on_disk(folder: &Path) -> bool {
    System::HAS_FILES && !folder.as_os_str().is_empty()
}

/// The change that asks for an export before its commit, to the first free name of `STEM.json`, `STEM-2.json` and so on.
/// An earlier export may be the only copy of what was replaced then. See [`key::EXPORT_FIRST`].
pub(crate) fn export_first(folder: &Path, stem: &str) -> Option<(Text, Option<Stored>)> {
    let later = (2..).map(|number| format!("{stem}-{number}.json"));
    let mut names = [format!("{stem}.json")].into_iter().chain(later);
    let name = is_on_disk(folder).then(|| names.find(|name| !folder.join(name).exists()))??;
    Some((key::joined(key::EXPORT_FIRST, &name), None))
}

/// `known_version` is the game's.
pub(crate) fn text_of(
    entries: &Listing,
    known_version: u32,
    large_values: LargeValuesAs,
) -> serde_json::Result<String> {
    let record = |slot| Record::read(slot, |key| entries.get(key).cloned());
    let version = record(OUTSIDE_SLOTS).version_for(known_version);
    let mut export = Export { version, ..Export::default() };
    for (stored, value) in entries {
        if let Some(key) = stored.strip_prefix(key::GAME) {
            export.data.insert(key, Exported(key, value, large_values));
        } else if let Some(key) = stored.strip_prefix(key::CHOICES) {
            export.settings.insert(key, Exported(key, value, large_values));
        } else if let Some((slot, key)) = key::in_slot(stored) {
            export.slots.entry(slot).or_default().insert(key, Exported(key, value, large_values));
        }
    }
    for (slot, record) in export.slots.keys().map(|slot| (*slot, record(slot))) {
        let info = ExportedRecord {
            version: record.version_for(known_version),
            saved_at: record.saved_at,
        };
        if info.version != version || info.saved_at.is_some() {
            export.slot_info.insert(slot, info);
        }
    }
    // An export that needs nothing of format 2 can go to an earlier release too.
    let has_names =
        large_values == LargeValuesAs::Names && entries.values().any(|it| it.large().is_some());
    export.userdata_format = if export.slot_info.is_empty() && !has_names { 1 } else { FORMAT };
    Ok(serde_json::to_string_pretty(&export)? + "\n")
}

/// The inner error is of a file that is not ours to judge.
fn read(root: Node, folder: &Path) -> Result<Result<Imported, Error>, Mistake> {
    let required = |name| {
        let lacking = || root.mistake(format!("this is not an export: it has no `{name}`"));
        number(root, name)?.ok_or_else(lacking)
    };
    let found = required(FORMAT_KEY)?;
    if found > FORMAT {
        return Ok(Err(Error::NewerFormat { found }));
    }
    let (mut changes, mut infos) = (Changes::new(), Vec::new());
    for (name, node) in root.members()? {
        match name {
            FORMAT_KEY | "version" => {}
            "data" => read_area(key::GAME, node, folder, &mut changes)?,
            "settings" => read_area(key::CHOICES, node, folder, &mut changes)?,
            "slot_info" => infos = node.members()?,
            "slots" => {
                for (slot, node) in node.members()? {
                    let area = key::slot_area(slot).map_err(|error| node.mistake(error))?;
                    read_area(&area, node, folder, &mut changes)?;
                }
            }
            _ => {
                return Err(
                    node.mistake("expected only `data`, `slots`, `slot_info` and `settings`")
                );
            }
        }
    }
    let version = required("version")?;
    let slots = changes.keys().filter_map(|stored| key::owner(stored)).chain([OUTSIDE_SLOTS]);
    let mut records: Records =
        slots.map(|slot| (slot.into(), Record::of_version(version, None))).collect();
    for (slot, node) in infos {
        // Somebody may have taken the slot itself out of the file.
        if let Some(record) = records.get_mut(slot).filter(|_| slot != OUTSIDE_SLOTS) {
            *record = Record::of_version(
                number(node, "version")?.unwrap_or(version),
                number(node, "saved_at")?,
            );
        }
    }
    Ok(Ok(Imported { changes, records }))
}

fn number<T: std::str::FromStr>(object: Node, name: &str) -> Result<Option<T>, Mistake> {
    let member = object.members()?.into_iter().find(|(found, _)| *found == name);
    let parse = |(_, node): (_, Node)| {
        node.spelling()
            .parse()
            .map_err(|_| node.mistake(format!("`{name}` must be a whole number")))
    };
    member.map(parse).transpose()
}

fn read_area(area: &str, node: Node, folder: &Path, changes: &mut Changes) -> Result<(), Mistake> {
    for (key, node) in node.members()? {
        let value = match node.members().unwrap_or_default()[..] {
            [(LOST, _)] => Stored::lost(),
            [(FILE, name)] => read_file(name, folder)?.into(),
            _ => {
                value::encode(key, &node.to_stored()?).map_err(|error| node.mistake(error))?.into()
            }
        };
        let stored = key::stored(area, key).map_err(|error| node.mistake(error))?;
        changes.insert(stored, Some(value));
    }
    Ok(())
}

fn read_file(name: Node, folder: &Path) -> Result<Vec<u8>, Mistake> {
    let parsed = LargeName::parse(name.spelling().trim_matches('"'));
    let parsed = parsed.ok_or_else(|| name.mistake("this is no name of a large value"))?;
    let bytes = system::read_exported(folder, parsed).map_err(|error| name.mistake(error))?;
    let why = "this value is kept in the folder `values`, which must lie beside the export; its files are not there, or are damaged";
    bytes.ok_or_else(|| name.mistake(why))
}

impl Serialize for Exported<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let Self(key, stored, large_values) = *self;
        let bytes = match stored.large().filter(|_| large_values == LargeValuesAs::Names) {
            Some(large) if !stored.is_lost() => {
                return serializer.collect_map([(FILE, large.name.to_string())]);
            }
            _ => stored.load(key),
        };
        if stored.is_lost() {
            return serializer.collect_map([(LOST, true)]);
        }
        let bytes = bytes.map_err(Error::custom)?;
        let value: Value = ciborium::from_reader(&*bytes).map_err(Error::custom)?;
        Json(&value).serialize(serializer)
    }
}
