//! An edit on trial, such as a new resolution that reverts unless the player can see to confirm it.

use std::time::Duration;

use super::edit::Edit;
use crate::error::Error;
use crate::value::ProblemKind;

/// Previewed changes that revert unless they are confirmed in time, from [`Edit::try_for`].
///
/// Nothing is stored before [`confirm`](Self::confirm), so a crash reverts them too.
///
/// ```
/// # use config_core::{Config, Settings};
/// # use std::time::Duration;
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, confirm, default = 1280)] width: u32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let mut edit = config.edit();
/// edit.set("view.width", 3840)?;
/// assert!(edit.needs_confirmation());
///
/// let mut trial = edit.try_for(Duration::from_secs(15))?;
/// assert_eq!(config.get::<u32>("view.width")?, 3840);
/// assert_eq!(trial.tick(Duration::from_secs(10)), Some(Duration::from_secs(5)));
/// // The player sees nothing, so the game never calls `trial.confirm()`.
/// assert_eq!(trial.tick(Duration::from_secs(10)), None);
/// assert_eq!(config.get::<u32>("view.width")?, 1280);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping a trial reverts it"]
pub struct Trial {
    /// `None` once it has reverted.
    edit: Option<Edit>,
    left: Duration,
}

impl Edit {
    /// Previews the changes, and moves them into a trial. The edit is then empty.
    ///
    /// # Errors
    /// As [`preview`](Self::preview). The edit then keeps its changes.
    pub fn try_for(&mut self, time: Duration) -> Result<Trial, Error> {
        self.preview()?;
        let empty = self.config.edit();
        Ok(Trial { edit: Some(std::mem::replace(self, empty)), left: time })
    }
}

impl Trial {
    /// Lets time pass, and gives what is left of it. `None` once it has run out, and the whole edit
    /// has reverted.
    pub fn tick(&mut self, elapsed: Duration) -> Option<Duration> {
        self.left = self.left.saturating_sub(elapsed);
        if self.left.is_zero() {
            self.edit = None;
        }
        self.edit.as_ref().map(|_| self.left)
    }

    /// Applies the changes.
    ///
    /// # Errors
    /// If the time has run out, or as [`Edit::apply`]. The changes have then reverted.
    pub fn confirm(self) -> Result<(), Error> {
        let expired = || {
            Error::not_writable(
                "confirm",
                ProblemKind::Expired,
                "came too late: the trial has reverted",
            )
        };
        self.edit.ok_or_else(expired)?.apply()
    }
}
