//! Changes that are in force and not kept yet: an edit's preview, or what was tuned in a console or an editor.
//!
//! Each owner has a temporary layer of its own, so none lists, saves or takes back another's
//! changes. Where two change the same part, the later change is in force.

#[cfg(any(feature = "console", feature = "editor"))]
pub(super) mod record;
#[cfg(feature = "console")]
pub(super) mod save;

#[cfg(any(feature = "console", feature = "editor"))]
mod tuning;

use super::commit::Commit;
use super::commit::write::{Action, Write};
use super::state::Config;
use crate::Error;
use crate::declare::SettingId;
use crate::stack::LayerId;
use crate::stack::written::Input;
use crate::value::Path;
#[cfg(feature = "console")]
pub(crate) use tuning::OverlayState;
#[cfg(any(feature = "console", feature = "editor"))]
pub(super) use tuning::TunedSetting;

/// Dropping it leaves its changes in force.
pub(crate) struct Overlay {
    pub(super) config: Config,
    pub(super) layer: LayerId,
}

impl Overlay {
    pub fn new(config: &Config) -> Self {
        Self {
            config: config.clone(),
            layer: LayerId { owner: config.new_owner(), ..LayerId::TEMPORARY },
        }
    }

    /// A commit that takes all of its changes away, for writes that take their place.
    pub(super) fn begin_without_it(&self) -> Result<Commit<'_>, Error> {
        let mut commit = self.config.begin()?;
        let modules = self.config.state().stack.modules_with(self.layer);
        modules.into_iter().for_each(|module| commit.module(module).remove_patches(self.layer));
        Ok(commit)
    }

    /// Puts these values in force, in the place of all its changes.
    pub(super) fn show_only(&self, values: Vec<(SettingId, Input)>) -> Result<(), Error> {
        let mut commit = self.begin_without_it()?;
        for (id, input) in values {
            commit.write(Write {
                id,
                path: Path::new(),
                action: Action::Show(self.layer, input),
            })?;
        }
        commit.finish().map(drop)
    }

    /// Takes all of its changes away. That cannot fail.
    pub fn release(&self) {
        self.config.release(self.layer);
    }
}
