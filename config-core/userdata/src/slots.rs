//! Slots: listing, copying, renaming and deleting them.

use std::time::SystemTime;

use config_core_declare::value::Text;

use crate::batch::Batch;
use crate::cloud::follow_rename;
use crate::entries::Listing;
use crate::error::Error;
use crate::handle::UserData;
use crate::key;
use crate::stored::WHY_LOST;

/// What a load screen shows of a slot, from [`UserData::slot_list`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlotInfo {
    /// The name that [`UserData::slot`] takes.
    pub name: String,
    /// The bytes of its keys and values.
    pub size: u64,
    /// When the game last wrote to it. A copy, a rename, a migration, an export and a cloud save keep this.
    /// It is `None` for a slot from before dates were kept, and on wasm without the feature `web`.
    pub saved_at: Option<SystemTime>,
    /// Why it cannot be loaded: a newer game has changed it, a migration fails on it, or a value is lost.
    pub problem: Option<String>,
}

impl UserData {
    /// The same store, turned to the keys of a save game or profile. A slot exists while it has a
    /// key. Slots do not nest, and `flush`, `export` and `import` are always of the whole store.
    ///
    /// If a newer game has changed the slot, or a migration fails on it, every read or write of its keys
    /// is [`Error::NewerData`] or [`Error::Migration`]. It can still be copied, renamed and deleted.
    pub fn slot(&self, name: &str) -> Result<Self, Error> {
        Ok(Self { open: self.open.clone(), area: key::slot_area(name)?.into() })
    }

    /// The names of the slots, sorted.
    pub fn slots(&self) -> Result<Vec<String>, Error> {
        self.view(|view| view.slots())
    }

    /// The slots, sorted by name, each with what a load screen shows. It reads no large value.
    ///
    /// ```
    /// # let data = config_core::UserData::temporary()?;
    /// data.slot("save 1")?.set("level", &3)?;
    /// for save in data.slot_list()? {
    ///     match &save.problem {
    ///         Some(problem) => println!("{}: {problem}", save.name),
    ///         None => assert_eq!(data.slot(&save.name)?.get("level")?, Some(3)),
    ///     }
    /// }
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn slot_list(&self) -> Result<Vec<SlotInfo>, Error> {
        Ok(self.view(|view| view.slot_names().iter().map(|name| view.slot_info(name)).collect()))
    }

    /// Makes `to` an exact copy of `from`, which must exist, in one step. The two share their large values.
    ///
    /// # Errors
    /// If `to` is a slot that this game cannot read. Delete that first, if the player wants it gone.
    pub fn copy_slot(&self, from: &str, to: &str) -> Result<(), Error> {
        self.batch(|batch| batch.copy_slot(from, to))
    }

    /// Gives a slot another name, in one step.
    ///
    /// ```
    /// # let data = config_core::UserData::temporary()?;
    /// # data.slot("save 1")?.set("level", &3)?;
    /// data.rename_slot("save 1", "Before the boss")?;
    /// assert_eq!(data.slots()?, ["Before the boss"]);
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no slot `from`, or there is another slot `to` already.
    pub fn rename_slot(&self, from: &str, to: &str) -> Result<(), Error> {
        self.batch(|batch| batch.rename_slot(from, to))
    }

    /// Deletes a slot in one step, and says if it was there. A cloud save of it that this machine has had does
    /// not bring it back.
    pub fn delete_slot(&self, name: &str) -> Result<bool, Error> {
        self.batch(|batch| batch.delete_slot(name))
    }
}

impl Batch<'_> {
    /// The same batch, turned to the keys of a slot.
    pub fn slot(&mut self, name: &str) -> Result<Batch<'_>, Error> {
        let area = key::slot_area(name)?.into();
        self.note_slot(name);
        Ok(Batch { store: self.store, changes: self.changes, log: self.log, area })
    }

    /// As [`UserData::slots`].
    pub fn slots(&self) -> Result<Vec<String>, Error> {
        Ok(self.slot_names().into_iter().map(String::from).collect())
    }

    /// As [`UserData::copy_slot`].
    pub fn copy_slot(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let (entries, record) = (self.existing_slot(from)?, self.record(from));
        let target = key::slot_area(to)?;
        self.check_slot(to).map_err(|problem| {
            Error::Refused(format!("the slot `{to}` is not replaced, since {problem}"))
        })?;
        self.clear(&target);
        let moved = |(key, value): (Text, _)| (key::joined(&target, &key), Some(value));
        self.changes.extend(entries.into_iter().map(moved));
        self.set_record(to, Some(&record));
        Ok(())
    }

    /// As [`UserData::rename_slot`].
    pub fn rename_slot(&mut self, from: &str, to: &str) -> Result<(), Error> {
        if from == to {
            return self.existing_slot(from).map(drop);
        }
        if !self.listing(&key::slot_area(to)?).is_empty() {
            return Err(Error::Refused(format!("there is a slot `{to}` already")));
        }
        self.copy_slot(from, to)?;
        self.delete_slot(from)?;
        follow_rename(self, from, to);
        Ok(())
    }

    /// As [`UserData::delete_slot`].
    pub fn delete_slot(&mut self, name: &str) -> Result<bool, Error> {
        self.note_slot(name);
        let existed = self.clear(&key::slot_area(name)?);
        if existed {
            self.set_record(name, None);
        }
        Ok(existed)
    }

    pub(crate) fn slot_names(&self) -> Vec<Text> {
        let entries = self.listing(key::SLOTS);
        let mut names: Vec<_> = entries.keys().filter_map(|k| Some(key::in_slot(k)?.0)).collect();
        names.dedup();
        names.into_iter().map(Text::from).collect()
    }

    /// By the game's own keys. The empty name gives those outside slots.
    pub(crate) fn slot_entries(&self, name: &str) -> Listing {
        let area = key::area_of(name);
        let entries = self.listing(&area).into_iter();
        entries.map(|(key, value)| (key[area.len()..].into(), value)).collect()
    }

    fn existing_slot(&self, name: &str) -> Result<Listing, Error> {
        key::slot_area(name)?;
        self.note_slot(name);
        let entries = Some(self.slot_entries(name)).filter(|entries| !entries.is_empty());
        entries.ok_or_else(|| Error::Refused(format!("there is no slot `{name}`")))
    }

    fn slot_info(&self, name: &str) -> SlotInfo {
        let (entries, record) = (self.slot_entries(name), self.record(name));
        let problem = match record.check(self.store.known_version) {
            Err(Error::NewerData { found, known }) => Some(format!(
                "a newer version of the game has saved it (data version {found}, and this one reads up to {known})"
            )),
            Err(Error::Migration { version, reason }) => {
                Some(format!("it cannot be brought to data version {version}: {reason}"))
            }
            _ => (entries.iter().find(|(_, value)| value.is_lost()))
                .map(|(key, _)| format!("`{key}` is lost: {WHY_LOST}")),
        };
        let size = entries.iter().map(|(key, value)| (key.len() + value.size()) as u64).sum();
        SlotInfo { name: name.into(), size, saved_at: record.time(), problem }
    }
}
