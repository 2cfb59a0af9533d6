//! Writes choices and saves out before the system can end the process.

use bevy_app::AppExit;
use bevy_ecs::prelude::*;

use crate::messages::SettingsError;
use crate::resources::GameConfig;

pub(crate) fn flush(
    config: Res<GameConfig>,
    #[cfg(feature = "userdata")] data: Option<Res<crate::GameData>>,
    mut errors: MessageWriter<SettingsError>,
) {
    SettingsError::report(config.flush(), &mut errors);
    #[cfg(feature = "userdata")]
    if let Some(data) = data {
        SettingsError::report(data.flush().map_err(Into::into), &mut errors);
    }
}

pub(crate) fn is_exiting(mut exits: MessageReader<AppExit>) -> bool {
    exits.read().count() > 0
}

#[cfg(feature = "suspend")]
pub(crate) fn is_suspending(mut states: MessageReader<bevy_window::AppLifecycle>) -> bool {
    use bevy_window::AppLifecycle::{Suspended, WillSuspend};
    states.read().filter(|state| matches!(state, WillSuspend | Suspended)).count() > 0
}
