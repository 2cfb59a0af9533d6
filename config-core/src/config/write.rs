//! The kinds of write, and which settings take them.

use crate::declare::{SettingId, SettingInfo, Tier};
use crate::error::Error;
use crate::stack::written::Input;
use crate::stack::{LayerId, Patch};
use crate::value::path::overlap;
use crate::value::{Path, ProblemKind};

#[derive(Clone)]
pub(super) struct Write {
    pub id: SettingId,
    /// The part of the value that is written; empty for all of it.
    pub path: Path,
    pub action: Action,
}

#[derive(Clone)]
pub(super) enum Action {
    Set(Input),
    SetTemporary(Input),
    SetOnRestart(Input),
    Reset,
    /// As `Reset`, for a key of a preset that is being chosen. Any setting takes it.
    ClearTweak,
    ClearTemporary,
    /// Writes to an edit's own layer.
    Preview(LayerId, Input),
    /// Changes a layer of unsaved changes.
    #[cfg(any(feature = "console", feature = "editor"))]
    Unsaved(LayerId, UnsavedAction),
}

#[cfg(any(feature = "console", feature = "editor"))]
#[derive(Clone)]
pub(super) enum UnsavedAction {
    #[cfg(feature = "console")]
    Set(Input),
    #[cfg(feature = "console")]
    Clear,
    /// As `Set`, but a readonly setting takes it too, as a value for the next start.
    #[cfg(feature = "editor")]
    Propose(Input),
    /// Takes the layer's patches away, with the previews that were written over them.
    #[cfg(feature = "editor")]
    Undo,
    /// Puts these in the place of all the layer's patches for the setting.
    Restore(Vec<Patch>),
}

/// What an action asks of a setting.
struct Needs {
    gives_value: bool,
    changes_it_now: bool,
    stores: bool,
}

impl Action {
    /// The write that a menu means, whatever the setting's tier.
    pub fn lasting(setting: &SettingInfo, input: Input) -> Self {
        if setting.tier() == Tier::ReadOnly { Self::SetOnRestart(input) } else { Self::Set(input) }
    }

    pub fn gives_value(&self) -> bool {
        self.needs().gives_value
    }

    /// Whether an earlier write to the same part counts for nothing after it.
    pub fn replaces_all_at_its_path(&self) -> bool {
        match self {
            Self::Set(Input::Tree(value)) | Self::SetOnRestart(Input::Tree(value)) => {
                value.is_scalar()
            }
            Self::Set(input) | Self::SetOnRestart(input) => !matches!(input, Input::Changes { .. }),
            _ => matches!(self, Self::Reset),
        }
    }

    /// Refuses a write to a part that a forced layer gives. A preset may be chosen beneath one.
    pub fn permit_beside(
        &self,
        setting: &SettingInfo,
        path: &Path,
        patches: &[Patch],
    ) -> Result<(), Error> {
        let is_write = self.gives_value() || matches!(self, Self::Reset);
        if !is_write || matches!(self, Self::Preview(..)) {
            return Ok(());
        }
        let mut forced = patches.iter().rev().take_while(|patch| patch.source.layer.is_forced());
        let gives_it = |patch: &&Patch| patch.parts(setting).iter().any(|part| overlap(part, path));
        let Some(patch) = forced.find(gives_it) else { return Ok(()) };
        let layer = patch.source.forcer();
        let reason = format!("is forced by `{layer}`, and cannot be changed until that ends");
        Err(Error::not_writable(setting.key(), ProblemKind::Forced { layer }, &reason))
    }

    /// Refuses a write that could never take effect. `is_kept` says whether the setting has
    /// `persist` and there is a store.
    pub fn permit(&self, setting: &SettingInfo, is_kept: bool) -> Result<(), Error> {
        let Needs { gives_value, changes_it_now, stores } = self.needs();
        let refuse = |kind, reason: &str| Err(Error::not_writable(setting.key(), kind, reason));
        if setting.is_fixed_by_build() {
            let reason = format!("{}: {}", setting.build_reason(), setting.rebuild_advice());
            return refuse(setting.compile_time_kind(), &reason);
        }
        if let Some(feature) = setting.missing_feature().filter(|_| gives_value) {
            let reason =
                format!("has no effect in this build: rebuild with the Cargo feature `{feature}`");
            return refuse(ProblemKind::MissingFeature { feature: feature.into() }, &reason);
        }
        if stores && !setting.is_persistent() {
            let reason =
                "is not kept for the player: change it in a settings file, or with `--set`";
            return refuse(ProblemKind::NotPersistent, reason);
        }
        if stores && !is_kept {
            return refuse(
                ProblemKind::NoStore,
                "cannot be kept: there is no UserData, and no player's file",
            );
        }
        let only_forgets_choice = matches!(self, Self::Reset) && is_kept;
        if setting.tier() != Tier::ReadOnly || !changes_it_now || only_forgets_choice {
            return Ok(());
        }
        let way_out = if is_kept {
            "choose a value for the next start with `settings set` or `set_on_restart`, or change it in a settings file"
        } else {
            "change it in a settings file or with `--set`, and restart"
        };
        refuse(ProblemKind::ReadOnly, &format!("is read once, at start-up: {way_out}"))
    }

    fn needs(&self) -> Needs {
        let needs =
            |gives_value, changes_it_now| Needs { gives_value, changes_it_now, stores: false };
        match self {
            Self::Set(_) | Self::SetTemporary(_) | Self::Preview(..) => needs(true, true),
            Self::ClearTweak => needs(false, false),
            Self::SetOnRestart(_) => Needs { stores: true, ..needs(true, false) },
            Self::Reset | Self::ClearTemporary => needs(false, true),
            #[cfg(feature = "console")]
            Self::Unsaved(_, UnsavedAction::Set(_)) => needs(true, true),
            #[cfg(feature = "console")]
            Self::Unsaved(_, UnsavedAction::Clear) => needs(false, true),
            #[cfg(feature = "editor")]
            Self::Unsaved(_, UnsavedAction::Propose(_)) => needs(true, false),
            #[cfg(feature = "editor")]
            Self::Unsaved(_, UnsavedAction::Undo) => needs(false, false),
            #[cfg(any(feature = "console", feature = "editor"))]
            Self::Unsaved(_, UnsavedAction::Restore(patches)) => needs(!patches.is_empty(), false),
        }
    }
}
