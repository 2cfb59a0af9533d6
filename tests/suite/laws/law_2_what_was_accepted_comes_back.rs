//! After a write that stores, or a save, returns `Ok`, the next start has an equal value.

use std::fs;

use config_core::console::Console;
use config_core::{Config, UserData};
use fastrand::Rng;
use serde_json::Value;

use super::samples::{Json, Law, Sample, check_types};
use super::{Verdict, same};

#[test]
fn a_write_by_handle_or_by_name_is_there_after_a_restart() {
    struct Stored;
    impl Law for Stored {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            let data = UserData::temporary()?;
            let launch = || Config::builder().module::<S::Persistent>().user_data(data.clone());
            let mut config = launch().load()?;
            for _ in 0..24 {
                let (handle, value, by_handle) =
                    (S::handle(&config), S::random(random), random.bool());
                let before = handle.get();
                let (what, result) = if by_handle {
                    (format!("{value:?} by handle"), handle.set(value.clone()))
                } else {
                    (format!("{value:?} by name"), config.set("g.v", &value))
                };
                match result {
                    Ok(()) if by_handle || text_is_exact::<S>() => {
                        same(&what, handle.get(), value)?
                    }
                    Ok(()) => {}
                    Err(_) if S::JSON == Json::Lossy => same(&what, handle.get(), before)?,
                    Err(_) if S::JSON == Json::HandleOnly && !by_handle => {}
                    Err(error) => return Err(format!("{what}: {error}").into()),
                }
                let next = launch().load()?;
                same(&format!("{what}, after a restart"), S::handle(&next).get(), handle.get())?;
                same(&format!("the warnings after {what}"), next.warnings(), Vec::new())?;
                if random.bool() {
                    config = next;
                }
            }
            Ok(())
        }
    }
    check_types::<Stored>();
}

#[test]
fn a_save_to_json_is_there_at_the_next_load() {
    struct Saved;
    impl Law for Saved {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            check_saves::<S>(random, "s.json")
        }
    }
    check_types::<Saved>();
}

#[test]
fn a_save_to_toml_is_there_at_the_next_load() {
    struct Saved;
    impl Law for Saved {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            check_saves::<S>(random, "s.toml")
        }
    }
    check_types::<Saved>();
}

#[test]
fn a_save_to_ron_is_there_at_the_next_load() {
    struct Saved;
    impl Law for Saved {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            check_saves::<S>(random, "s.ron")
        }
    }
    check_types::<Saved>();
}

/// Saves one value after another, so that each meets the text of the last.
fn check_saves<S: Sample>(random: &mut Rng, name: &str) -> Verdict {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    fs::write(&path, "")?;
    let load = || Config::builder().module::<S::Persistent>().file(&path).strict().load();
    for _ in 0..6 {
        let (config, value) = (load()?, S::random(random));
        let before = fs::read_to_string(&path)?;
        let mut console = Console::new(config.clone());
        let line = format!("g.v = {}", spelling::<S>(&value)?);
        let mut reply = console.run(&mut (), &line);
        let tuned = S::handle(&config).get();
        if !reply.is_error {
            reply = console.run(&mut (), "save");
        }
        let after = fs::read_to_string(&path)?;
        if reply.is_error && matches!(S::JSON, Json::HandleOnly | Json::Lossy) {
            same("the file after a refusal", after, before)?;
            continue;
        } else if reply.is_error {
            return Err(format!("{line}: {}", reply.text).into());
        } else if text_is_exact::<S>() {
            same(&line, &tuned, &value)?;
        }
        let what = format!("{line}, saved as {after:?}");
        let next = load().map_err(|error| format!("{what}: {error:#}"))?;
        same(&what, &S::handle(&next).get(), &tuned)?;
        same(&format!("{what}, in the running game"), S::handle(&config).get(), tuned)?;
    }
    Ok(())
}

/// The value as JSON. Where plain serde has none, it is what the library shows.
pub fn spelling<S: Sample>(value: &S::Value) -> Result<String, config_core::Error> {
    serde_json::to_string(value).or_else(|_| {
        let config = Config::builder().module::<S::Persistent>().load()?;
        S::handle(&config).set(value.clone())?;
        Ok(config.get::<Value>("g.v")?.to_string())
    })
}

fn text_is_exact<S: Sample>() -> bool {
    matches!(S::JSON, Json::Exact | Json::Extended)
}
