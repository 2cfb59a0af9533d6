//! The kinds of write, and which settings take them.

use crate::Error;
use crate::declare::{SettingId, SettingInfo, Tier};
use crate::stack::written::Input;
use crate::stack::{LayerId, Patch};
use crate::value::merge::replacement;
use crate::value::path::overlap;
use crate::value::{Path, ProblemKind, Value, ValueError};

#[derive(Clone)]
pub(in crate::config) struct Write {
    pub id: SettingId,
    /// The part of the value that is written; empty for all of it.
    pub path: Path,
    pub action: Action,
}

#[derive(Clone)]
pub(in crate::config) enum Action {
    Set(Input),
    SetOnRestart(Input),
    Reset,
    /// As `Reset`, for a setting in the tables of a preset that is being chosen. Unlike `Reset`, it is not
    /// refused because the setting is readonly or forced.
    ClearTweak,
    /// Writes to a temporary layer: the game's own, or an overlay.
    Show(LayerId, Input),
    /// Takes a part out of such a layer.
    Hide(LayerId),
    /// As `Show`, but it writes only the parts that differ from the current value, since the overlay will be saved to a
    /// file. With `takes_readonly` it accepts a readonly setting too, whose new value is meant for the next start.
    #[cfg(any(feature = "console", feature = "editor"))]
    Tune {
        layer: LayerId,
        input: Input,
        takes_readonly: bool,
    },
    /// Replaces all of the overlay's patches for the setting with the given ones.
    #[cfg(any(feature = "console", feature = "editor"))]
    Restore(LayerId, Vec<Patch>),
}

/// What an action asks of a setting.
struct Needs {
    gives_value: bool,
    changes_it_now: bool,
    stores: bool,
}

impl Action {
    /// The write that makes `input` last: `SetOnRestart` for a readonly setting, and `Set` for any other.
    pub fn lasting(setting: &SettingInfo, input: Input) -> Self {
        if setting.tier() == Tier::ReadOnly { Self::SetOnRestart(input) } else { Self::Set(input) }
    }

    pub fn gives_value(&self) -> bool {
        self.needs().gives_value
    }

    /// Whether this action completely replaces any earlier write to the same part.
    pub fn replaces_all_at_its_path(&self) -> bool {
        match self {
            Self::Set(Input::Tree(value)) | Self::SetOnRestart(Input::Tree(value)) => {
                value.as_table().is_none() || replacement(value).is_some()
            }
            Self::Set(input) | Self::SetOnRestart(input) => !matches!(input, Input::Changes { .. }),
            _ => matches!(self, Self::Reset),
        }
    }

    /// Refuses a write to a part that a forced layer gives, or of a number outside a limit. A preset can still be chosen while one of its
    /// settings is forced, and an edit's preview is not refused either.
    pub fn refuse_if_forced(
        &self,
        setting: &SettingInfo,
        path: &Path,
        patches: &[Patch],
    ) -> Result<(), Error> {
        let is_write = self.gives_value() || matches!(self, Self::Reset);
        if !is_write || matches!(self, Self::Show(layer, _) if layer.is_overlay()) {
            return Ok(());
        }
        let mut forced = patches.iter().rev().take_while(|patch| patch.source.layer.is_forced());
        let gives_it = |patch: &&Patch| patch.parts(setting).iter().any(|part| overlap(part, path));
        let Some(patch) = forced.find(gives_it) else {
            return self.refuse_outside_limits(setting, path, patches);
        };
        let layer = patch.source.forcer();
        let reason = format!("is forced by `{layer}`, and cannot be changed until that ends");
        Err(Error::not_writable(setting.key(), ProblemKind::Forced { layer }, &reason))
    }

    fn refuse_outside_limits(
        &self,
        setting: &SettingInfo,
        path: &Path,
        patches: &[Patch],
    ) -> Result<(), Error> {
        let input = match self {
            Self::Set(input) | Self::Show(_, input) => input,
            #[cfg(any(feature = "console", feature = "editor"))]
            Self::Tune { input, .. } => input,
            _ => return Ok(()),
        };
        for patch in patches.iter().rev().take_while(|patch| patch.source.layer.has_guard()) {
            if let Some(limit) = patch.limit()
                && let Some(Value::Number(found)) = input.value_at(setting, path, &patch.path)
                && !limit.contains(found)
            {
                let ((min, max), name) = (limit.as_f64(), patch.source.forcer());
                let kind = ProblemKind::OutOfRange { min, max, found: Some(found.as_f64()) };
                let message = format!("`{name}` limits it to a number{limit}, found {found}");
                return Err(Error::invalid(
                    setting,
                    ValueError::new(kind, message).under(&patch.path),
                ));
            }
        }
        Ok(())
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
            Self::Set(_) | Self::Show(..) => needs(true, true),
            Self::ClearTweak => needs(false, false),
            Self::SetOnRestart(_) => Needs { stores: true, ..needs(true, false) },
            Self::Reset | Self::Hide(_) => needs(false, true),
            #[cfg(any(feature = "console", feature = "editor"))]
            Self::Tune { takes_readonly, .. } => needs(true, !takes_readonly),
            #[cfg(any(feature = "console", feature = "editor"))]
            Self::Restore(_, patches) => needs(!patches.is_empty(), false),
        }
    }
}
