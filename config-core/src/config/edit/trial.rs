//! An edit on trial, such as a new resolution that reverts unless the player can see to confirm it.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use super::Edit;
use super::changes::EditChanges;
use crate::Error;
use crate::value::ProblemKind;

/// Previewed changes that revert unless they are confirmed in time, from [`Edit::try_for`].
///
/// Nothing is stored before [`confirm`](Self::confirm), so a crash reverts them too. When it reverts, the
/// edit gets back its other changes, so that the player need not make those again.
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
#[must_use = "dropping a trial reverts it"]
pub struct Trial {
    /// `None` once it has reverted.
    edit: Option<Edit>,
    left: Duration,
    /// The changes that need no confirming, and the edit that gets them back.
    others: Option<(EditChanges, Weak<Mutex<Vec<EditChanges>>>)>,
}

impl Edit {
    /// Previews the changes, and moves them into a trial. The edit is empty while that runs.
    ///
    /// # Errors
    /// As [`preview`](Self::preview). The edit then keeps its changes.
    pub fn try_for(&mut self, time: Duration) -> Result<Trial, Error> {
        self.preview()?;
        let others = self.changes().without_what_needs_confirming(self.config());
        let mut empty = self.config().edit();
        std::mem::swap(&mut empty.returned, &mut self.returned);
        let others = Some((others, Arc::downgrade(&empty.returned)));
        Ok(Trial { edit: Some(std::mem::replace(self, empty)), left: time, others })
    }
}

impl Trial {
    /// Lets time pass, and gives what is left of it. `None` once it has run out, and the changes
    /// have reverted.
    pub fn tick(&mut self, elapsed: Duration) -> Option<Duration> {
        self.left = self.left.saturating_sub(elapsed);
        if self.left.is_zero() {
            self.revert();
        }
        self.edit.as_ref().map(|_| self.left)
    }

    /// Applies the changes.
    ///
    /// # Errors
    /// If the time has run out, or as [`Edit::apply`]. The changes have then reverted.
    pub fn confirm(mut self) -> Result<(), Error> {
        let expired = || {
            Error::not_writable(
                "confirm",
                ProblemKind::Expired,
                "came too late: the trial has reverted",
            )
        };
        self.edit.as_mut().ok_or_else(expired)?.apply_confirmed()?;
        self.others = None;
        Ok(())
    }

    fn revert(&mut self) {
        self.edit = None;
        if let Some((others, edit)) = self.others.take()
            && let Some(returned) = edit.upgrade()
        {
            returned.lock().unwrap_or_else(PoisonError::into_inner).push(others);
        }
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.revert();
    }
}

impl fmt::Debug for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Trial").field("edit", &self.edit).field("left", &self.left).finish()
    }
}
