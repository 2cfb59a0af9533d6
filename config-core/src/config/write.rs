//! The kinds of write, and which settings take them.

use crate::declare::{SettingId, SettingInfo, Tier};
use crate::error::Error;
use crate::stack::written::Input;
#[cfg(any(feature = "console", feature = "editor"))]
use crate::stack::{LayerId, Patch};
use crate::value::{Path, ProblemKind};

pub(super) struct Write {
    pub id: SettingId,
    /// The part of the value that is written; empty for all of it.
    pub path: Path,
    pub action: Action,
}

pub(super) enum Action {
    Set(Input),
    SetTemporary(Input),
    SetOnRestart(Input),
    Reset,
    ClearTemporary,
    /// Changes a layer of unsaved changes.
    #[cfg(any(feature = "console", feature = "editor"))]
    Unsaved(LayerId, UnsavedAction),
}

#[cfg(any(feature = "console", feature = "editor"))]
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
    pub fn gives_value(&self) -> bool {
        self.needs().gives_value
    }

    /// Refuses a write that could never take effect. `is_kept` says whether the setting has
    /// `persist` and there is a store.
    pub fn permit(&self, setting: &SettingInfo, is_kept: bool) -> Result<(), Error> {
        let Needs { gives_value, changes_it_now, stores } = self.needs();
        let refuse = |kind, reason: &str| Err(Error::not_writable(setting.key(), kind, reason));
        if setting.tier() == Tier::Feature {
            let reason =
                format!("is decided when the game is compiled: {}", setting.rebuild_advice());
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
            return refuse(ProblemKind::NoStore, "cannot be kept: there is no UserData");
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
            Self::Set(_) | Self::SetTemporary(_) => needs(true, true),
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
