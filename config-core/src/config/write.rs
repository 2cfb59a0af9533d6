//! The one write path: candidate, validate, publish, notify.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::published::Published;
use super::state::{Shared, State};
use crate::declare::codec::Erased;
use crate::declare::flaw::Flaw;
use crate::declare::registry::SettingId;
use crate::declare::shape::{Form, part};
use crate::load::patch::Patch;
use crate::load::resolve::{self, Resolved, Values};
use crate::load::{Level, Rank, Source};
use crate::{Error, Origin, SettingInfo, Tier};

pub(crate) struct Write {
    pub id: SettingId,
    /// The part of the value that is written; empty for all of it.
    pub path: Vec<String>,
    pub action: Action,
}

pub(crate) enum Action {
    Set(Input),
    SetTemporary(Input),
    SetOnRestart(Input),
    Reset,
    ClearTemporary,
}

pub(crate) enum Input {
    Typed(Erased),
    Json(Value),
}

/// One setting's patches with some writes applied. Nobody sees it until all drafts are valid.
struct Draft<'a> {
    setting: &'a SettingInfo,
    patches: Vec<Patch>,
    /// The lowest level that was given a value. A flaw from there up refuses the write.
    written: Level,
}

impl Shared {
    pub fn write(&self, writes: Vec<Write>) -> Result<(), Error> {
        let mut state = self.lock();
        let published = self.published.load();
        let mut drafts = BTreeMap::new();
        for Write { id, path, action } in writes {
            let draft = drafts.entry(id).or_insert_with(|| Draft {
                setting: published.registry.setting(id),
                patches: state.modules[id.module].patches[id.field].clone(),
                written: Level::Runtime,
            });
            draft.take(path, action)?;
        }
        let modules = self.validate(&state, &published, &drafts)?;
        for (id, draft) in drafts {
            state.modules[id.module].patches[id.field] = draft.patches;
        }
        self.publish(&mut state, modules);
        Ok(())
    }

    fn validate(
        &self,
        _state: &State,
        published: &Published,
        drafts: &BTreeMap<SettingId, Draft>,
    ) -> Result<Vec<(usize, Values)>, Error> {
        let mut modules = BTreeMap::<usize, Values>::new();
        for (id, draft) in drafts {
            let values = modules
                .entry(id.module)
                .or_insert_with(|| published.modules[id.module].load().values.clone());
            values[id.field] = Arc::new(draft.resolve(resolve::TOP)?);
        }
        for (index, values) in &modules {
            let module = &published.registry.modules[*index];
            module.validate(values.iter().map(|resolved| &*resolved.value.typed)).map_err(
                |message| Error::Invalid { key: module.mount.path.clone(), message, help: None },
            )?;
        }
        Ok(modules.into_iter().collect())
    }
}

impl Draft<'_> {
    fn take(&mut self, path: Vec<String>, action: Action) -> Result<(), Error> {
        self.permit(&action)?;
        match action {
            Action::Set(input) => {
                let patch = self.patch(Level::Runtime, path, input)?;
                self.clear(Level::Temporary, &patch.path, Some(&patch.value));
                self.put(patch);
            }
            Action::SetTemporary(input) => self.put(self.patch(Level::Temporary, path, input)?),
            Action::SetOnRestart(_) => {}
            Action::Reset => {
                self.clear(Level::Runtime, &path, None);
                self.clear(Level::Temporary, &path, None);
            }
            Action::ClearTemporary => self.clear(Level::Temporary, &path, None),
        }
        Ok(())
    }

    fn permit(&self, action: &Action) -> Result<(), Error> {
        let setting = self.setting;
        let gives_value = !matches!(action, Action::Reset | Action::ClearTemporary);
        let reason = match (setting.tier(), setting.missing_feature(), action) {
            (Tier::Feature, ..) => {
                format!("is decided when the game is compiled: {}", setting.rebuild_advice())
            }
            (_, Some(feature), _) if gives_value => {
                format!("has no effect in this build: rebuild with the Cargo feature `{feature}`")
            }
            (_, _, Action::SetOnRestart(_)) => "cannot be kept: there is no UserData".into(),
            (Tier::ReadOnly, ..) => "is read once, at start-up: change it in a settings file or \
                                     with `--set`, and restart"
                .into(),
            _ => return Ok(()),
        };
        Err(Error::NotWritable { key: setting.key().into(), reason })
    }

    /// Checks a written value as far as it can be checked alone.
    fn patch(&self, level: Level, path: Vec<String>, input: Input) -> Result<Patch, Error> {
        let setting = self.setting;
        let flawed = |flaw| Error::flawed(setting, flaw);
        let (value, typed) = match input {
            Input::Typed(typed) => {
                (setting.accept_typed(typed.clone()).map_err(flawed)?.json, Some(typed))
            }
            Input::Json(mut value) => {
                let mut flaws = Vec::new();
                setting.admit(&path, &mut value, &mut flaws);
                flaws.into_iter().next().map_or(Ok((value, None)), |flaw| Err(flawed(flaw)))?
            }
        };
        let origin = if level == Level::Temporary { Origin::Temporary } else { Origin::Runtime };
        let mut patch =
            Patch { typed, ..Patch::new(Source::new(Rank(level, 0), origin), path, value) };
        let is_struct =
            setting.shape.at(&patch.path).is_some_and(|s| matches!(s.bare(), Form::Struct { .. }));
        if patch.typed.is_none() && (is_struct || setting.field.merge && patch.path.is_empty()) {
            // A struct keeps the fields that are not given; a map is exactly what is given.
            let mut whole = if is_struct { self.value_below(Rank(level, 1)) } else { Value::Null };
            patch.apply(setting, &mut whole).map_err(flawed)?;
            patch.value = part(&whole, &patch.path).cloned().unwrap_or_default();
        }
        Ok(Patch { replaces: true, ..patch })
    }

    /// Adds a patch at the top of its layer, in place of those that it covers.
    fn put(&mut self, patch: Patch) {
        let rank = patch.source.rank;
        self.patches.retain(|old| old.source.rank != rank || !old.path.starts_with(&patch.path));
        self.patches.insert(self.patches.partition_point(|old| old.source.rank <= rank), patch);
    }

    /// Takes the say of `level` about `path` away. A write that covers more than `path` has that
    /// part changed to `instead`, or else to what lies beneath.
    fn clear(&mut self, level: Level, path: &[String], instead: Option<&Value>) {
        let rank = Rank(level, 0);
        self.patches.retain(|old| old.source.rank != rank || !old.path.starts_with(path));
        let wider =
            self.patches.iter().find(|old| old.source.rank == rank && path.starts_with(&old.path));
        if let Some(source) = wider.map(|old| old.source.clone()) {
            let beneath = self.value_below(rank);
            let value = instead.or(part(&beneath, path)).cloned().unwrap_or_default();
            self.put(Patch { replaces: true, ..Patch::new(source, path.to_vec(), value) });
        }
    }

    /// The value that the layers under `limit` give. Halfway through a transaction, the writes need
    /// not be valid yet.
    fn value_below(&self, limit: Rank) -> Value {
        let writes = Rank(self.written, 0);
        let loaded = resolve::below(self.setting, &self.patches, limit.min(writes));
        let mut value = loaded.map_or(Value::Null, |resolved| resolved.value.json);
        let written =
            self.patches.iter().filter(|p| p.is_used() && (writes..limit).contains(&p.source.rank));
        // A patch that does not apply is reported when the draft is resolved.
        written.for_each(|patch| drop(patch.apply(self.setting, &mut value)));
        value
    }

    fn resolve(&self, limit: Rank) -> Result<Resolved, Error> {
        let mut refusal: Option<Flaw> = None;
        let used = self.patches.iter().filter(|patch| patch.is_used() && patch.source.rank < limit);
        let resolved = resolve::setting(self.setting, used, |patch, flaw| {
            if patch.source.rank.0 >= Level::Runtime || patch.source.rank.0 == self.written {
                refusal = Some(flaw);
            }
        });
        match (refusal, resolved) {
            (Some(flaw), _) => Err(Error::flawed(self.setting, flaw)),
            (None, Some(resolved)) => Ok(resolved),
            (None, None) => Err(Error::NotWritable {
                key: self.setting.key().into(),
                reason: "is required, and no other layer gives it".into(),
            }),
        }
    }
}
