//! A struct's `validate` function, over time and over layers.

use std::fs;

use config_core::watch::FileWatcher;
use config_core::{Builder, Config, Settings, UserData};

use crate::fixture::*;

#[derive(Settings)]
#[settings(module = "g", validate = within_terrain)]
struct Distances {
    #[setting(read_write, persist, default = 10)]
    entity: u32,
    #[setting(read_write, default = 20)]
    terrain: u32,
    #[setting(readonly, default = 50)]
    limit: u32,
}

fn within_terrain(distances: &Distances) -> Result<(), &'static str> {
    let Distances { entity, terrain, limit } = distances;
    if [entity, terrain, limit].is_sorted() {
        Ok(())
    } else {
        Err("the distances are out of order")
    }
}

fn distances() -> Builder {
    Config::builder().module::<Distances>()
}

#[test]
fn a_write_may_not_lean_on_a_temporary_value() {
    let api = distances().load().unwrap().api::<Distances>().unwrap();
    api.terrain.set_temporary(40).unwrap();
    assert_has(api.entity.set(30).unwrap_err(), "out of order");
    api.terrain.clear_temporary().unwrap();
    assert_eq!((api.entity.get(), api.terrain.get()), (10, 20));
}

#[test]
fn a_choice_may_not_lean_on_a_value_that_ends_with_this_launch() {
    let config = distances().user_data(UserData::temporary().unwrap()).load().unwrap();
    config.set("g.terrain", 40).unwrap();
    assert_has(config.set("g.entity", 30).unwrap_err(), "would be lost at the next start");
}

#[test]
fn a_value_that_was_set_aside_returns_as_soon_as_there_is_room() {
    let config = json_file(r#"{"camera": {"near": 50}}"#).lenient().load().unwrap();
    let camera = config.api::<Camera>().unwrap();
    assert_eq!((camera.near.get(), config.warnings().len()), (1, 1));
    camera.far.set(100).unwrap();
    assert_eq!((camera.near.get(), config.warnings().len()), (50, 0));
}

#[test]
fn a_reload_that_would_stop_the_next_start_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    fs::write(&path, "g.limit = 60").unwrap();
    let config = distances().file(&path).load().unwrap();
    let mut watcher = FileWatcher::start(&config).unwrap();
    fs::write(&path, "g.limit = 5").unwrap();
    assert_has(wait_for(|| watcher.next()).outcome.unwrap_err(), "out of order");
    assert_eq!(config.api::<Distances>().unwrap().limit.pending(), None);
}
