//! Choices in `UserData`, with a key for each setting.
//!
//! | Key | Holds |
//! | --- | --- |
//! | `input.speed` | a choice in version 1 of its module |
//! | `$v3/input.speed` | one in version 3 |
//! | `$version/input/3` | the mark that version 3 has choices of its own, even if none is left |
//! | `$imported` | the mark that an old file has been imported |
//! | `@bob/` and any of those | the same for `bob` |
//!
//! A version reads the choices of the one before until its first write, which copies them. It never
//! changes them, so the older game still finds its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::player::{NAME_KEY, Player};
use super::store::{ChoiceEdit, ChoiceStore, Home, IMPORTED, remark};
use super::table::{Upgraded, choice_in, upgraded};
use crate::declare::{Module, Registry, VERSION};
use crate::error::Error;
use crate::stack::StoredChoice;
use crate::stack::finding::Finding;
use crate::userdata::{self, UserData};
use crate::value::{Number, ProblemKind, Value, ValueError, path};

/// Gives the store. It is told whether that is for a write.
type Access = Arc<dyn Fn(bool) -> Result<UserData, userdata::Error> + Send + Sync>;

pub(crate) struct UserDataHome(pub Access);

struct KeyedChoices {
    access: Access,
    player: Player,
    /// What its keys start with.
    prefix: String,
}

impl Home for UserDataHome {
    fn open(&self, player: &Player) -> Arc<dyn ChoiceStore> {
        let prefix = if player.id.is_empty() { String::new() } else { format!("@{}/", player.id) };
        Arc::new(KeyedChoices { access: self.0.clone(), player: player.clone(), prefix })
    }

    fn players(&self) -> Result<Vec<String>, Error> {
        let data = (self.0)(false)?;
        let keys = data.choice_keys("@");
        let mut ids: Vec<_> = keys.iter().filter_map(|key| Some(key.split_once('/')?.0)).collect();
        ids.dedup();
        let player = |id| Player::of_id(id, || data.choice(&format!("@{id}/{NAME_KEY}")).ok()?);
        Ok(ids.into_iter().filter_map(player).map(|player| player.name).collect())
    }
}

impl ChoiceStore for KeyedChoices {
    fn get(&self, module: &Arc<Module>, field: usize) -> Result<Option<StoredChoice>, Error> {
        let data = (self.access)(false)?;
        if let Some(table) = self.older_table(&data, module) {
            return Ok(choice_in(module, field, &table.root).cloned().map(Ok));
        }
        for key in self.keys(module, field) {
            match data.choice(&key) {
                // A value that JSON cannot hold is a bad choice, and no failure of the store.
                Err(userdata::Error::WrongType { message, .. }) => {
                    return Ok(Some(Err(ValueError::new(ProblemKind::RefusedByType, message))));
                }
                Ok(None) => {}
                found => return Ok(found?.map(Ok)),
            }
        }
        Ok(None)
    }

    fn check(&self, _: &[ChoiceEdit]) -> Result<(), Error> {
        let is_read_only = (self.access)(true)?.is_read_only();
        if is_read_only { Err(userdata::Error::ReadOnly.into()) } else { Ok(()) }
    }

    fn edit(&self, edits: &[ChoiceEdit], record: Option<Value>) -> Result<(), Error> {
        let (data, mut changes) = ((self.access)(true)?, Vec::new());
        for of_module in edits.chunk_by(|a, b| Arc::ptr_eq(&a.module, &b.module)) {
            changes.extend(self.copies_for(&data, &of_module[0].module));
            for edit in of_module {
                // The choice goes under the setting's key, and stays under no former one.
                let mut choice = edit.choice.clone();
                changes.extend(self.keys(&edit.module, edit.field).map(|key| (key, choice.take())));
            }
        }
        if let Some(name) = self.player.name_to_store().filter(|_| !edits.is_empty()) {
            changes.push((format!("{}{NAME_KEY}", self.prefix), Some(name.into())));
        }
        let record = record.map(|it| (&*self.player.id, Some(it).filter(|it| !it.is_null())));
        Ok(data.set_choices(&changes, record)?)
    }

    fn may_import(&self) -> bool {
        (self.access)(false)
            .is_ok_and(|data| data.choice_keys(&(self.prefix.clone() + IMPORTED)).is_empty())
    }

    fn mark_imported(&self) -> Result<(), Error> {
        Ok((self.access)(true)?
            .set_choices(&[(self.prefix.clone() + IMPORTED, Some(true))], None)?)
    }

    fn record(&self) -> Option<Value> {
        (self.access)(false).ok()?.start_record(&self.player.id)
    }

    fn flush(&self) -> Result<(), Error> {
        Ok((self.access)(false)?.flush()?)
    }

    fn flush_or_begin(&self) -> Result<(), Error> {
        Ok((self.access)(false)?.flush_or_begin()?)
    }

    fn delete(&self) -> Result<bool, Error> {
        let keys = self.own_keys(&(self.access)(false)?);
        if keys.is_empty() && self.record().is_none() {
            return Ok(false);
        }
        let data = (self.access)(true)?;
        let removals: Vec<_> =
            keys.iter().map(|key| (self.prefix.clone() + key, None::<Value>)).collect();
        data.set_choices(&removals, Some((&self.player.id, None)))?;
        Ok(data.flush_or_begin().map(|()| !keys.is_empty())?)
    }

    fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let Ok(data) = (self.access)(false) else { return Vec::new() };
        let mut findings = Vec::new();
        for module in &registry.versioned {
            let Some(Upgraded { root, failures }) = self.older_table(&data, module) else {
                continue;
            };
            let failures = failures.into_iter();
            findings
                .extend(failures.map(|(key, error)| remark(Some(&path::join("", &key)), error)));
            let table = root.at(&module.section()).and_then(Value::as_table);
            for name in table.iter().flat_map(|it| it.keys()).filter(|name| *name != VERSION) {
                let key = path::join(&module.mount.path, std::slice::from_ref(name));
                if registry.locate(&key).is_none() && registry.sections.entry(&key).is_none() {
                    let message = "is no setting, so this choice has no effect after the migration";
                    let error = ValueError::unknown_key(None).with_message(message.to_owned());
                    findings.push(remark(Some(&key), error));
                }
            }
        }
        findings
    }

    fn others(&self, modules: &[Arc<Module>]) -> Value {
        let Ok(data) = (self.access)(false) else { return Value::Null };
        let mut versions = BTreeMap::new();
        for key in self.own_keys(&data) {
            let mark =
                key.strip_prefix(VERSION).and_then(|rest| rest.strip_prefix('/')?.rsplit_once('/'));
            let (section, version) = match mark {
                Some((section, version)) => (section, version.parse().unwrap_or(1)),
                None if key.starts_with('$') => continue,
                None => (key.rsplit_once('.').unwrap_or_default().0, 1),
            };
            let newest = versions.entry(section.to_owned()).or_insert(version);
            *newest = version.max(*newest);
        }
        let mut root = Value::Null;
        for module in modules {
            versions.remove(&module.mount.path);
        }
        for (section, version) in versions {
            self.read_table(&data, &section, version, &mut root);
        }
        for module in modules {
            module
                .all_former_keys()
                .iter()
                .for_each(|(_, key)| drop(root.take(&path::split(key), 0)));
        }
        root
    }
}

impl KeyedChoices {
    /// A setting's key in the present version, and then its former ones.
    fn keys(&self, module: &Module, field: usize) -> impl Iterator<Item = String> {
        let (setting, start) = (&module.settings[field], self.start_of(module.version()));
        let keys = [setting.key().to_owned()].into_iter().chain(module.former_keys(setting));
        keys.map(move |key| [&*start, &key].concat())
    }

    fn start_of(&self, version: u32) -> String {
        if version == 1 { self.prefix.clone() } else { format!("{}$v{version}/", self.prefix) }
    }

    /// What the marks of a module's versions start with.
    fn marks_of(&self, module: &Module) -> String {
        format!("{}{VERSION}/{}/", self.prefix, module.mount.path)
    }

    /// Without the prefix.
    fn own_keys(&self, data: &UserData) -> Vec<String> {
        let mut keys = data.choice_keys(&self.prefix);
        keys.retain(|key| !key.starts_with('@'));
        keys
    }

    /// The migrated choices of the latest older version, while this one has none of its own.
    fn older_table(&self, data: &UserData, module: &Arc<Module>) -> Option<Upgraded> {
        if module.version() == 1 {
            return None;
        }
        let marked = data.choice_keys(&self.marks_of(module));
        let marked = marked.iter().filter_map(|version| version.parse::<u32>().ok());
        let from = marked.filter(|version| *version <= module.version()).max().unwrap_or(1);
        if from == module.version() {
            return None;
        }
        let mut root = Value::Null;
        self.read_table(data, &module.mount.path, from, &mut root);
        for (_, former) in module.all_former_keys() {
            if let Ok(Some(choice)) = data.choice(&(self.start_of(from) + &former)) {
                root.put(&path::split(&former), Some(choice));
            }
        }
        upgraded(module, &root)
    }

    /// Puts one version of a section's table into `root`, as a file would have it.
    fn read_table(&self, data: &UserData, section: &str, version: u32, root: &mut Value) {
        let dot = if section.is_empty() { "" } else { "." };
        let start = [&self.start_of(version), section, dot].concat();
        let place = |name: &str| [&path::split(section)[..], &[name.into()]].concat();
        let is_name = |rest: &&String| !rest.contains('.') && !rest.starts_with(['@', '$']);
        for name in data.choice_keys(&start).iter().filter(is_name) {
            if let Ok(Some(choice)) = data.choice(&[&*start, name].concat()) {
                root.put(&place(name), Some(choice));
            }
        }
        if version > 1 {
            root.put(&place(VERSION), Some(Value::Number(Number::Unsigned(version.into()))));
        }
    }

    /// What the first write of a version stores besides its own choice.
    fn copies_for(&self, data: &UserData, module: &Arc<Module>) -> Vec<(String, Option<Value>)> {
        let Some(Upgraded { root, .. }) = self.older_table(data, module) else {
            return Vec::new();
        };
        let mark = format!("{}{}", self.marks_of(module), module.version());
        let mut copies = vec![(mark, Some(Value::Bool(true)))];
        for field in 0..module.settings.len() {
            let key = self.keys(module, field).next();
            copies.extend(key.zip(choice_in(module, field, &root).cloned().map(Some)));
        }
        copies
    }
}
