//! The countdown of a change that the player must confirm.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use config_core::{Edit, Error, Trial};

use crate::messages::TrialExpired;

/// Holds an [`Edit`] on trial. It counts in real time, so it also runs out in a paused game.
#[derive(Resource, Debug, Default)]
pub struct SettingsTrial(Option<Running>);

#[derive(Debug)]
struct Running {
    trial: Trial,
    last_tick: Instant,
    left: Duration,
}

impl SettingsTrial {
    /// As [`Edit::try_for`]. An earlier trial reverts.
    pub fn start(&mut self, edit: &mut Edit, time: Duration) -> Result<(), Error> {
        self.0 =
            Some(Running { trial: edit.try_for(time)?, last_tick: Instant::now(), left: time });
        Ok(())
    }

    /// `None` if there is no trial.
    pub fn time_left(&self) -> Option<Duration> {
        self.0.as_ref().map(|running| running.left)
    }

    /// Applies the changes, and says if there was a trial.
    pub fn confirm(&mut self) -> Result<bool, Error> {
        self.0.take().map_or(Ok(false), |running| running.trial.confirm().map(|()| true))
    }

    /// Takes the changes back at once.
    pub fn revert(&mut self) {
        self.0 = None;
    }
}

pub(crate) fn tick(mut trial: ResMut<SettingsTrial>, mut expired: MessageWriter<TrialExpired>) {
    // Borrowing it for writing would mark it as changed in every frame.
    if trial.0.is_none() {
        return;
    }
    let now = Instant::now();
    trial.0 = trial.0.take().and_then(|Running { mut trial, last_tick, .. }| {
        let left = trial.tick(now - last_tick)?;
        Some(Running { trial, last_tick: now, left })
    });
    if trial.0.is_none() {
        expired.write(TrialExpired);
    }
}
