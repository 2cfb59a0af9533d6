//! One module's resource, in both directions.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use config_core::{Config, Error, Mirror, Settings};

use crate::messages::SettingsError;

#[derive(Resource)]
pub(crate) struct Link<T: Settings>(Mirror<T>);

pub(crate) fn insert<T: Settings + Resource>(
    config: &Config,
    world: &mut World,
) -> Result<(), Error> {
    if world.contains_resource::<Link<T>>() {
        return Ok(());
    }
    config.register::<T>()?;
    let (mirror, settings) = config.mirror::<T>()?;
    world.insert_resource(settings);
    world.insert_resource(Link(mirror));
    Ok(())
}

pub(crate) fn write_back<T: Settings + Resource<Mutability = Mutable>>(
    settings: ResMut<T>,
    mut link: ResMut<Link<T>>,
    mut errors: MessageWriter<SettingsError>,
) {
    if settings.is_changed()
        && let Err(error) = link.0.push(&settings)
    {
        SettingsError::report(Err(error), &mut errors);
        refresh(settings, link);
    }
}

pub(crate) fn refresh<T: Settings + Resource<Mutability = Mutable>>(
    mut settings: ResMut<T>,
    mut link: ResMut<Link<T>>,
) {
    if link.0.pull(settings.bypass_change_detection()) {
        settings.set_changed();
    }
}
