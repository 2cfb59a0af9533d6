//! Guards are released whatever happens, and a game's closures cannot deadlock the library.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use config_core::{Config, Settings, UserData};
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_guard_that_is_dropped_inside_an_update_that_fails_is_released() {
    let config = game().load().unwrap();
    let volume = config.api::<Audio>().unwrap().master_volume;
    for panics in [false, true] {
        let guard = config.force("event", json!({"physics": {"gravity": 1.0}})).unwrap();
        let update = || {
            volume.update(|volume| {
                drop(guard);
                *volume = if panics { resume_unwind(Box::new(())) } else { 7.0 };
            })
        };
        assert!(!matches!(catch_unwind(AssertUnwindSafe(update)), Ok(Ok(()))));
        assert_eq!(config.get::<f32>("physics.gravity").unwrap(), -9.8);
    }
}

#[test]
fn a_guard_is_released_though_a_rule_panics() {
    static PANICS: AtomicBool = AtomicBool::new(false);
    #[derive(Settings)]
    #[settings(module = "g", read_write, validate = touchy)]
    struct Touchy {
        speed: u32,
    }
    fn touchy(_: &Touchy) -> Result<(), String> {
        if PANICS.load(Ordering::SeqCst) { resume_unwind(Box::new(())) } else { Ok(()) }
    }
    let config = Config::builder().module::<Touchy>().load().unwrap();
    config.set("g.speed", 1).unwrap();
    for is_unwinding in [false, true] {
        let guard = config.force("event", json!({"g": {"speed": 9}})).unwrap();
        let _ = catch_unwind(AssertUnwindSafe(move || {
            let _guard = guard;
            PANICS.store(true, Ordering::SeqCst);
            is_unwinding.then(|| resume_unwind(Box::new(())));
        }));
        PANICS.store(false, Ordering::SeqCst);
        assert_eq!(value(&config, "g.speed"), 1);
    }
}

#[test]
fn a_choice_inside_a_batch_and_a_save_inside_an_update_both_finish() {
    let data = UserData::temporary().unwrap();
    let config = game().user_data(data.clone()).load().unwrap();
    let both_inside = Barrier::new(2);
    thread::scope(|threads| {
        threads.spawn(|| {
            let batch = data.batch(|batch| {
                both_inside.wait();
                config.set("player.name", "Ann").unwrap();
                batch.set("gold", &1)
            });
            batch.unwrap();
        });
        let update = config.api::<Audio>().unwrap().master_volume.update(|volume| {
            both_inside.wait();
            data.set("level", &2).unwrap();
            *volume = 0.5;
        });
        update.unwrap();
    });
    let next = game().user_data(data.clone()).load().unwrap();
    assert_eq!(
        (value(&next, "player.name"), value(&next, "audio.master_volume")),
        (json!("Ann"), json!(0.5))
    );
    assert_eq!(["gold", "level"].map(|key| data.get::<u32>(key).unwrap()), [Some(1), Some(2)]);
}
