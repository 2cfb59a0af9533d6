//! One setting's patches with some writes applied. Nobody sees a draft until all are valid.

use serde_json::{Map, Value};

use super::player::{self, Choices};
use super::write::{Action, Input};
use crate::declare::flaw::Flaw;
use crate::declare::shape::{Form, part};
use crate::load::patch::{Patch, Patches, merges};
use crate::load::resolve::{self, Resolved};
use crate::load::{Level, Rank, Source};
use crate::{Error, Origin, SettingInfo, Tier};

/// What the next start will not have: this launch's variables, overrides and writes.
pub(super) const THIS_LAUNCH: Rank = Rank(Level::Environment, 0);

pub(super) struct Draft<'a> {
    pub setting: &'a SettingInfo,
    pub patches: Patches,
    /// What to store for the player, if that changes.
    pub choice: Option<Option<Value>>,
    /// Whether it was given a value for the next start.
    pub staged: bool,
    /// Whether it was given a value for a settings file.
    pub proposed: bool,
    store: Option<&'a dyn Choices>,
}

impl<'a> Draft<'a> {
    pub fn new(setting: &'a SettingInfo, patches: Patches, store: Option<&'a dyn Choices>) -> Self {
        let store = store.filter(|_| setting.is_persistent());
        Self { setting, patches, choice: None, staged: false, proposed: false, store }
    }

    pub fn take(&mut self, path: Vec<String>, action: Action) -> Result<(), Error> {
        self.permit(&action)?;
        match action {
            Action::Set(input) => {
                let patch = self.patch(Level::Runtime, path, input)?;
                self.choose(&patch, &[resolve::TOP, Rank(Level::Temporary, 0)])?;
                self.clear(Level::Temporary, &patch.path, Some(&patch.value));
                self.put(patch);
            }
            Action::SetTemporary(input) => self.put(self.patch(Level::Temporary, path, input)?),
            Action::SetOnRestart(input) => {
                self.choose(&self.patch(Level::Player, path, input)?, &[THIS_LAUNCH])?;
                self.staged = true;
            }
            Action::Reset => {
                self.forget(&path)?;
                self.clear(Level::Runtime, &path, None);
                self.clear(Level::Temporary, &path, None);
            }
            Action::Propose(value) => {
                self.put(self.patch(Level::Temporary, path, Input::Json(value))?);
                self.proposed = true;
            }
            Action::ClearTemporary | Action::Withdraw => self.clear(Level::Temporary, &path, None),
        }
        Ok(())
    }

    fn permit(&self, action: &Action) -> Result<(), Error> {
        let setting = self.setting;
        let gives_value =
            !matches!(action, Action::Reset | Action::ClearTemporary | Action::Withdraw);
        let reason = match (setting.tier(), setting.missing_feature(), action) {
            (Tier::Feature, ..) => {
                format!("is decided when the game is compiled: {}", setting.rebuild_advice())
            }
            (_, Some(feature), _) if gives_value => {
                format!("has no effect in this build: rebuild with the Cargo feature `{feature}`")
            }
            (_, _, Action::Propose(_) | Action::Withdraw) => return Ok(()),
(_, _, Action::SetOnRestart(_)) if !setting.is_persistent() => {
                "is not kept for the player: change it in a settings file, or with `--set`".into()
            }
            (_, _, Action::SetOnRestart(_)) if self.store.is_none() => {
                "cannot be kept: there is no UserData".into()
            }
            (_, _, Action::SetOnRestart(_) | Action::Reset) if self.store.is_some() => return Ok(()),
            (Tier::ReadOnly, ..) if self.store.is_some() => {
                "is read once, at start-up: choose a value for the next start with `settings set` or \
                 `set_on_restart`, or change it in a settings file"
                    .into()
            }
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
                let checked = setting.accept_typed(typed).map_err(flawed)?;
                (setting.json(&checked).into_owned(), Some(checked.typed.into()))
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

    /// Records a write as the player's choice. It is compared with the value under each of `limits`
    /// until it differs, so that what the player merely saw, such as a `--set`, is not kept.
    fn choose(&mut self, write: &Patch, limits: &[Rank]) -> Result<(), Error> {
        if self.store.is_none() {
            return Ok(());
        }
        let (setting, old) = (self.setting, self.stored()?);
        let (shape, fit) = (&*setting.shape, setting.fit(&[]));
        let befores: Vec<_> = limits.iter().map(|limit| self.value_below(*limit)).collect();
        let mut after = befores[0].clone();
        write.apply(setting, &mut after).map_err(|flaw| Error::flawed(setting, flaw))?;
        let mut choices =
            befores.iter().map(|b| player::chosen(shape, fit, b, &after, &write.path));
        let is_empty =
            |choice: &Value| merges(shape, fit) && choice.as_object().is_some_and(Map::is_empty);
        let choice = match choices.find(|choice| !is_empty(choice)) {
            Some(choice) => choice,
            None if setting.field.merge => return Ok(()),
            None => after.clone(),
        };
        let mut stored = old.unwrap_or_default();
        player::remember(shape, fit, &mut stored, choice);
        self.keep(Some(stored));
        // Parts that are valid only with this launch's values would be dropped at the next start.
        if self.resolve_strictly(THIS_LAUNCH, Level::Player).is_err() {
            let mut whole =
                player::chosen(shape, fit, &self.value_below(player::RANK), &after, &[]);
            player::remember(shape, fit, &mut whole, after);
            self.keep(Some(whole));
        }
        Ok(())
    }

    fn forget(&mut self, path: &[String]) -> Result<(), Error> {
        if self.store.is_some() {
            let (setting, beneath) = (self.setting, self.value_below(player::RANK));
            let forget =
                |stored| player::forget(&setting.shape, setting.fit(&[]), stored, path, &beneath);
            self.keep(self.stored()?.and_then(forget));
        }
        Ok(())
    }

    fn stored(&self) -> Result<Option<Value>, Error> {
        match (&self.choice, self.store) {
            (None, Some(store)) => store.get(self.setting.key()),
            (choice, _) => Ok(choice.clone().flatten()),
        }
    }

    /// Sets what is stored. Its parts that no longer fit stay stored, but are left out of the patch.
    fn keep(&mut self, stored: Option<Value>) {
        self.patches.retain(|old| old.source.rank != player::RANK);
        if let Some(mut value) = stored.clone()
            && self.setting.admit(&[], &mut value, &mut Vec::new())
        {
            self.put(Patch::new(Source::new(player::RANK, Origin::Player), Vec::new(), value));
        }
        self.choice = Some(stored);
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
        let writes = Rank(if self.choice.is_some() { Level::Player } else { Level::Runtime }, 0);
        let loaded = resolve::below(self.setting, &self.patches, limit.min(writes));
        let mut value = self.setting.json_or_null(loaded.as_ref().map(|resolved| &resolved.value));
        let written =
            self.patches.iter().filter(|p| p.is_used() && (writes..limit).contains(&p.source.rank));
        // A patch that does not apply is reported when the draft is resolved.
        written.for_each(|patch| drop(patch.apply(self.setting, &mut value)));
        value
    }

    pub fn resolve(&self, limit: Rank) -> Result<Resolved, Error> {
        self.resolve_strictly(limit, if self.staged { Level::Player } else { Level::Runtime })
    }

    /// A flaw at the level `written`, or in any write while running, refuses the value.
    fn resolve_strictly(&self, limit: Rank, written: Level) -> Result<Resolved, Error> {
        let mut refusal: Option<Flaw> = None;
        let used = self.patches.iter().filter(|patch| patch.is_used() && patch.source.rank < limit);
        let resolved = resolve::setting(self.setting, used, |patch, flaw| {
            if patch.source.rank.0 >= Level::Runtime || patch.source.rank.0 == written {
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
