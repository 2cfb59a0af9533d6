//! Choices in `UserData`, with a key for each setting.
//!
//! | Key | Holds |
//! | --- | --- |
//! | `input.speed` | a choice in version 1 of its module |
//! | `$v3/input.speed` | one in version 3 |
//! | `$version/input/3` | the mark that version 3 has a table of its own, even if no choice is left in it |
//! | `$imported` | the mark that an old file has been imported |
//! | `@bob/` and any of those | the same for `bob` |
//! | `$local/` and any of those | the same for the device's and `secret` settings. No cloud save has these. |

use std::sync::{Arc, Mutex, MutexGuard};

use super::contents::Contents;
use super::lock;
use super::player::{NAME_KEY, Player};
use super::store::{ChoiceEdit, Claim, Home, Note, Store, migration_remarks, remark};
use super::versions::{BASE, FINGERPRINT, UNKNOWN_BASE, version_held_by};
use crate::Error;
use crate::declare::Module;
use crate::declare::VERSION;
use crate::registry::Registry;
use crate::stack::finding::Finding;
use crate::userdata::{self, LOCAL_CHOICES, UserData};
use crate::value::{Number, Path, ProblemKind, Text, Value, ValueError};

/// Gives the store. It is told whether that is for a write.
type Access = Arc<dyn Fn(bool) -> Result<UserData, userdata::Error> + Send + Sync>;

pub(crate) struct UserDataHome(pub Access);

struct KeyedChoices {
    access: Access,
    player: Player,
    /// What its keys start with.
    prefix: String,
    contents: Mutex<Contents>,
    /// The revision of the choices that `contents` has. Another `Config` or an import may have changed them since.
    revision: Mutex<Option<(usize, u64)>>,
    record: KeyedNote,
}

struct KeyedNote {
    access: Access,
    name: String,
}

impl Home for UserDataHome {
    fn open(&self, player: &Player, is_local: bool) -> Box<dyn Store> {
        let local = if is_local { LOCAL_CHOICES } else { "" };
        let prefix =
            if player.id.is_empty() { local.to_owned() } else { format!("{local}@{}/", player.id) };
        Box::new(KeyedChoices {
            access: self.0.clone(),
            player: player.clone(),
            prefix,
            contents: Mutex::new(Contents::new(Value::Null, None, false, Vec::new())),
            revision: Mutex::default(),
            record: KeyedNote { access: self.0.clone(), name: format!("{local}{}", player.id) },
        })
    }

    fn players(&self) -> Result<Vec<String>, Error> {
        let (data, mut names) = ((self.0)(false)?, Vec::new());
        for local in ["", LOCAL_CHOICES] {
            let keys = data.choice_keys(&format!("{local}@"));
            let mut ids: Vec<_> =
                keys.iter().filter_map(|key| Some(key.split_once('/')?.0)).collect();
            ids.dedup();
            let player =
                |id| Player::of_id(id, || data.choice(&format!("{local}@{id}/{NAME_KEY}")).ok()?);
            names.extend(ids.into_iter().filter_map(player).map(|player| player.name));
        }
        Ok(names)
    }

    fn facts(&self) -> Box<dyn Note> {
        Box::new(KeyedNote { access: self.0.clone(), name: "$facts".into() })
    }

    fn protect_secrets(&self, modules: &[Arc<Module>]) -> Result<(), Error> {
        let mut secret_keys = Vec::new();
        for module in modules {
            for setting in module.settings.iter().filter(|it| it.is_secret() && it.is_persistent())
            {
                secret_keys.extend(module.spellings(setting));
            }
        }
        if secret_keys.is_empty() {
            return Ok(());
        }
        let data = (self.0)(true)?;
        data.close_to_other_users();
        let mut changes = Vec::new();
        for key in data.choice_keys("").into_iter().filter(|key| !key.starts_with(LOCAL_CHOICES)) {
            let player_end =
                if key.starts_with('@') { key.find('/').map_or(0, |at| at + 1) } else { 0 };
            let (mut path, local) = (path_of(&key[player_end..]), format!("{LOCAL_CHOICES}{key}"));
            let holder = path
                .first()
                .is_some_and(|it| version_held_by(it).is_some())
                .then(|| path.remove(0));
            if !secret_keys.contains(&path) {
                continue;
            }
            if data.choice::<Value>(&local)?.is_none() {
                changes.push((local, data.choice::<Value>(&key)?));
            }
            if let (Some(holder), Some((_, section))) = (holder, path.split_last()) {
                let mark = key_of(&[&[holder], section, &[VERSION.into()]].concat());
                changes.push((
                    format!("{LOCAL_CHOICES}{}{mark}", &key[..player_end]),
                    Some(Value::Bool(true)),
                ));
            }
            changes.push((key, None));
        }
        if !changes.is_empty() {
            data.set_choices(&changes)?;
        }
        Ok(())
    }
}

impl Store for KeyedChoices {
    fn add_modules(&self, modules: &[Arc<Module>]) {
        lock(&self.contents).add_modules(modules);
    }

    fn contents(&self) -> Result<MutexGuard<'_, Contents>, Error> {
        Ok(self.contents_in(&(self.access)(false)?))
    }

    fn check(&self, _: &[ChoiceEdit]) -> Result<(), Error> {
        let is_read_only = (self.access)(true)?.is_read_only();
        if is_read_only { Err(userdata::Error::ReadOnly.into()) } else { Ok(()) }
    }

    fn edit(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        self.change(|contents| {
            edits
                .iter()
                .for_each(|edit| contents.set(&edit.module, &edit.name, edit.choice.clone()));
            for edit in edits.iter().filter(|edit| edit.choice.is_none()) {
                contents.changed.extend(self.unreadable(edit));
            }
            if let Some(name) = self.player.name_to_store() {
                contents.put(vec![NAME_KEY.into()], Some(name.into()));
            }
        })
    }

    fn settle(&self, module: &Arc<Module>) -> Result<(), Error> {
        self.change(|contents| drop(contents.settle(module)))
    }

    fn mark(&self, name: &'static str, value: Option<Value>) -> Result<(), Error> {
        self.change(|contents| contents.put(vec![name.into()], value))
    }

    fn record(&self) -> &dyn Note {
        &self.record
    }

    fn flush(&self) -> Result<(), Error> {
        Ok((self.access)(false)?.flush()?)
    }

    fn flush_or_begin(&self) -> Result<(), Error> {
        self.record.flush()
    }

    fn delete(&self) -> Result<bool, Error> {
        let keys = self.own_keys(&(self.access)(false)?);
        if keys.is_empty() && self.record.get().is_null() {
            return Ok(false);
        }
        let removals: Vec<_> =
            keys.iter().map(|key| (self.prefix.clone() + key, None::<Value>)).collect();
        (self.access)(true)?.set_choices(&removals)?;
        self.record.set(Value::Null)?;
        self.flush_or_begin().map(|()| !keys.is_empty())
    }

    fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let Ok(data) = (self.access)(false) else { return Vec::new() };
        let contents = &mut *self.contents_in(&data);
        let mut findings = migration_remarks(contents, registry);
        // A value that JSON cannot hold, as an import may bring, is a bad choice and no failure of the store.
        for key in
            self.own_keys(&data).iter().filter(|key| contents.root.at(&path_of(key)).is_none())
        {
            if let Err(userdata::Error::WrongType { message, .. }) =
                data.choice::<Value>(&(self.prefix.clone() + key))
            {
                findings
                    .push(remark(Some(key), ValueError::new(ProblemKind::RefusedByType, message)));
            }
        }
        findings
    }
}

impl KeyedChoices {
    fn contents_in(&self, data: &UserData) -> MutexGuard<'_, Contents> {
        let mut contents = lock(&self.contents);
        let revision = Some(data.choices_revision(&self.prefix));
        if std::mem::replace(&mut *lock(&self.revision), revision) != revision {
            *contents = Contents::new(self.read(data), None, false, contents.modules().to_vec());
        }
        contents
    }

    /// Makes a change in the tree, and then stores each key that it has touched.
    fn change(&self, change: impl FnOnce(&mut Contents)) -> Result<(), Error> {
        let data = (self.access)(true)?;
        let contents = &mut *self.contents_in(&data);
        change(contents);
        let stored = |path: Path| {
            let is_mark = path.last().is_some_and(|name| name == VERSION);
            let value = if is_mark { Some(&Value::Bool(true)) } else { contents.root.at(&path) };
            (self.prefix.clone() + &key_of(&path), value)
        };
        let changes: Vec<_> = contents.changed.drain(..).map(stored).collect();
        if changes.is_empty() {
            return Ok(());
        }
        let outcome = data.set_choices(&changes);
        // After a failure, or if somebody else has written too, the tree is read again.
        let mut revision = lock(&self.revision);
        *revision = revision.filter(|_| outcome.is_ok()).map(|(store, count)| (store, count + 1));
        Ok(outcome?)
    }

    /// The path of the edit's setting, if its key holds what is no choice at all, and so is not in the tree.
    fn unreadable(&self, edit: &ChoiceEdit) -> Option<Path> {
        let version = edit.module.version();
        let holder = (version > 1).then(|| format!("$v{version}").into());
        let path: Path =
            holder.into_iter().chain(edit.module.section()).chain([edit.name.clone()]).collect();
        let stored =
            (self.access)(false).ok()?.choice::<Value>(&(self.prefix.clone() + &key_of(&path)));
        stored.is_err().then_some(path)
    }

    /// Its keys as one tree, as a file would hold them.
    fn read(&self, data: &UserData) -> Value {
        let (mut root, mut tables) = (Value::Null, Vec::new());
        for key in self.own_keys(data) {
            let mut path = path_of(&key);
            let version = path.first().and_then(|holder| version_held_by(holder));
            match version.filter(|_| key.starts_with(VERSION)) {
                Some(version) => {
                    root.put(&path, Some(Value::Number(Number::Unsigned(version.into()))));
                    path.pop();
                    tables.push(path);
                }
                None => root.put(&path, data.choice(&(self.prefix.clone() + &key)).ok().flatten()),
            }
        }
        for table in tables {
            let fingerprint = [&table[..], &[BASE.into(), FINGERPRINT.into()]].concat();
            if root.at(&fingerprint).is_none() {
                root.put(&fingerprint, Some(UNKNOWN_BASE.into()));
            }
        }
        root
    }

    /// Without the prefix.
    fn own_keys(&self, data: &UserData) -> Vec<String> {
        let mut keys = data.choice_keys(&self.prefix);
        keys.retain(|key| !key.starts_with('@') && !key.starts_with(LOCAL_CHOICES));
        keys
    }
}

impl Note for KeyedNote {
    fn get(&self) -> Value {
        (self.access)(false).ok().and_then(|data| data.note(&self.name)).unwrap_or_default()
    }

    fn set(&self, value: Value) -> Result<(), Error> {
        Ok((self.access)(true)?.set_note(&self.name, Some(&value).filter(|it| !it.is_null()))?)
    }

    fn flush(&self) -> Result<(), Error> {
        Ok((self.access)(false)?.flush_or_begin()?)
    }

    /// Only one process has the store, so another game is another `Config` in this one.
    fn claim(&self) -> Option<Claim> {
        match (self.access)(false) {
            Ok(data) => data.claim_note(&self.name).map(|claim| Box::new(claim) as Claim),
            Err(_) => Some(Box::new(())),
        }
    }
}

/// Where a key's value stands in the tree. A version's mark stands for the `$version` of its table.
fn path_of(key: &str) -> Path {
    let names = |dotted: &str| dotted.split_terminator('.').map(Text::from).collect::<Path>();
    let mark = key.strip_prefix(VERSION).and_then(|rest| rest.strip_prefix('/')?.rsplit_once('/'));
    if let Some((section, version)) = mark {
        return [vec![format!("$v{version}").into()], names(section), vec![VERSION.into()]]
            .concat();
    }
    match key.split_once('/').filter(|(holder, _)| version_held_by(holder).is_some()) {
        Some((holder, rest)) => [vec![holder.into()], names(rest)].concat(),
        None => names(key),
    }
}

/// The other way round.
fn key_of(path: &[Text]) -> String {
    let Some(version) = path.first().and_then(|holder| version_held_by(holder)) else {
        return path.join(".");
    };
    match &path[1..] {
        [section @ .., last] if last == VERSION => {
            format!("{VERSION}/{}/{version}", section.join("."))
        }
        rest => format!("$v{version}/{}", rest.join(".")),
    }
}
