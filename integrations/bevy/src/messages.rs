//! What the plugin tells a game's systems.

use bevy_ecs::prelude::*;
use config_core::{Change, Changes, Error, Problem};

/// A setting got another value, from whatever source. Its resource has that value, or a later one.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SettingChanged(pub Change);

/// Something that the load did not use, such as a misspelt key. These come once, at start-up, and are logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SettingsWarning(pub Problem);

/// A change to a resource was refused and is undone, or a flush failed. It is logged too.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct SettingsError(pub Error);

/// The [`SettingsTrial`](crate::SettingsTrial) was not confirmed in time, and has reverted.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct TrialExpired;

#[derive(Resource)]
pub(crate) struct ChangeStream(pub Changes);

impl SettingsError {
    pub(crate) fn report(outcome: Result<(), Error>, errors: &mut MessageWriter<Self>) {
        if let Err(error) = outcome {
            log::error!("{error}");
            errors.write(Self(error));
        }
    }
}

pub(crate) fn announce_changes(
    mut stream: ResMut<ChangeStream>,
    mut changed: MessageWriter<SettingChanged>,
) {
    changed.write_batch(stream.0.by_ref().map(SettingChanged));
}
