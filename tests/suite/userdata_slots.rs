//! Slots as a load screen sees them, and their versions across builds. Each test runs on the disk and in another storage.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use config_core::UserData;
use config_core::userdata::{Batch, CloudImport, Error, MemoryStorage, Options};

use crate::fixture::*;

type Open<'a> = &'a dyn Fn(Options) -> Result<UserData, Error>;
type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// The store starts with a slot `good`, and a slot `odd` whose gold is text.
fn in_each_storage(test: impl Fn(Open)) {
    let (folder, memory) = (tempfile::tempdir().unwrap(), MemoryStorage::new());
    let on_disk = |options: Options| options.open(&folder);
    let in_memory = |options: Options| options.open_in(memory.clone());
    for open in [&on_disk as Open, &in_memory] {
        let data = open(release()).unwrap();
        data.slot("good").unwrap().set("gold", &1).unwrap();
        data.slot("odd").unwrap().set("gold", "plenty").unwrap();
        drop(data);
        test(open);
    }
}

fn release() -> Options {
    UserData::options()
}

/// Fails on a slot whose gold is no number.
fn tenfold(data: &mut Batch) -> Outcome {
    for name in data.slots()? {
        let mut slot = data.slot(&name)?;
        if let Some(gold) = slot.get::<u32>("gold")? {
            slot.set("gold", &(gold * 10))?;
        }
    }
    Ok(())
}

fn gold(data: &UserData, slot: &str) -> Result<u32, Error> {
    data.slot(slot)?.get("gold").map(Option::unwrap)
}

fn problems(data: &UserData) -> Vec<String> {
    let slots = data.slot_list().unwrap().into_iter();
    slots.filter_map(|slot| Some(format!("{}: {}", slot.name, slot.problem?))).collect()
}

#[test]
fn a_slot_has_a_size_and_a_date_that_only_a_write_moves() {
    in_each_storage(|open| {
        let data = open(release()).unwrap();
        let good = data.slot_list().unwrap().remove(0);
        assert_eq!((&*good.name, good.size, &good.problem), ("good", 5, &None));
        assert!(
            SystemTime::now().duration_since(good.saved_at.unwrap()).unwrap()
                < Duration::from_secs(600)
        );

        wait_for(|| good.saved_at.unwrap().elapsed().ok().filter(|it| it.as_millis() > 1));
        data.copy_slot("good", "copy").and(data.rename_slot("copy", "Before the boss")).unwrap();
        assert_has(data.rename_slot("good", "odd").unwrap_err(), "already");
        assert_has(data.rename_slot("copy", "new").unwrap_err(), "no slot `copy`");
        data.slot("good").unwrap().set("gold", &2).unwrap();
        drop(data);

        let data = open(release().migration(1, tenfold)).unwrap();
        let [renamed, written, _] = &data.slot_list().unwrap()[..] else {
            panic!("{:?}", data.slots())
        };
        assert_eq!((&*renamed.name, renamed.saved_at), ("Before the boss", good.saved_at));
        assert!(written.saved_at > good.saved_at);
        assert_eq!(gold(&data, "Before the boss").unwrap(), 10);
    });
}

#[test]
fn a_slot_that_fails_its_migration_blocks_nothing_and_is_tried_again() {
    in_each_storage(|open| {
        let runs = Arc::new(AtomicU32::new(0));
        let counting = |runs: Arc<AtomicU32>| {
            release().migration(1, tenfold).migration(2, move |_| {
                runs.fetch_add(1, Ordering::Relaxed);
                Ok(())
            })
        };
        for _ in 0..2 {
            let data = open(counting(runs.clone())).unwrap();
            assert_eq!(gold(&data, "good").unwrap(), 10);
            assert!(matches!(gold(&data, "odd"), Err(Error::Migration { version: 1, .. })));
            assert!(data.slot("odd").unwrap().set("gold", &0).is_err());
            assert_has(data.copy_slot("good", "odd").unwrap_err(), "not replaced");
            assert_has(
                problems(&data).concat(),
                "odd: it cannot be brought to data version 1: `gold` holds",
            );
            data.set("played", &true).unwrap();
        }
        assert_eq!(runs.load(Ordering::Relaxed), 1);

        let meddling =
            release().migration(1, |data| Ok(data.set("count", &1)?)).migration(2, |_| Ok(()));
        let data = open(meddling).unwrap();
        assert_has(problems(&data).concat(), "writes a key outside slots");
        assert!(!data.contains("count").unwrap());
        drop(data);

        let mended = release().migration(2, |_| Ok(())).migration(1, |data| {
            assert_eq!((data.slots()?, data.keys("")?), (vec!["odd".to_owned()], vec![]));
            Ok(data.slot("odd")?.set("gold", &999)?)
        });
        let data = open(mended).unwrap();
        assert_eq!(
            (gold(&data, "good").unwrap(), gold(&data, "odd").unwrap(), problems(&data)),
            (10, 999, vec![])
        );
    });
}

#[test]
fn a_step_that_reads_every_slot_before_it_fails_blocks_only_the_one_at_fault() {
    in_each_storage(|open| {
        let data = open(release()).unwrap();
        ["plain", "quick"]
            .into_iter()
            .for_each(|name| data.slot(name).unwrap().set("gold", &2).unwrap());
        drop(data);
        let data = open(release().migration(1, |data| {
            let names = data.slots()?;
            let all = Vec::from_iter(names.iter().map(|name| data.slot(name)?.get::<u32>("gold")));
            all.into_iter().try_for_each(|gold| gold.map(drop))?;
            tenfold(data)
        }));
        let data = data.unwrap();
        assert_eq!(["good", "plain", "quick"].map(|name| gold(&data, name).unwrap()), [10, 20, 20]);
        assert!(matches!(&problems(&data)[..], [only] if only.starts_with("odd: ")));
    });
}

#[test]
fn a_step_over_fixed_names_cannot_overwrite_the_slot_that_it_failed_on() {
    in_each_storage(|open| {
        let fixed = |data: &mut Batch| -> Outcome {
            for name in ["good", "odd"] {
                let mut slot = data.slot(name)?;
                let gold: u32 = slot.get("gold")?.unwrap_or(0);
                slot.set("gold", &(gold + 1))?;
            }
            Ok(())
        };
        let data = open(release().migration(1, fixed)).unwrap();
        assert_eq!((gold(&data, "good").unwrap(), problems(&data).len()), (2, 1));
        assert_has(data.export_json().unwrap(), "plenty");
        drop(data);

        // Dropping this write would lose the slot that it moves.
        let moving = release().migration(1, |data| {
            data.slot("odd")?.get::<u32>("gold")?;
            Ok(data.rename_slot("good", "odd")?)
        });
        assert_has(open(moving).unwrap_err(), "writes to the slot `odd`");
    });
}

/// Adds each slot's `stash` to the `gold` of the slot `to`, or of the keys outside slots.
fn gathering(to: Option<&'static str>) -> Options {
    release().migration(1, move |data| {
        for name in data.slots()? {
            let Some(stash) = data.slot(&name)?.get::<u32>("stash")? else { continue };
            data.slot(&name)?.remove("stash")?;
            let add = |target: &mut Batch| {
                let gold = target.get::<u32>("gold")?.unwrap_or(0);
                target.set("gold", &(gold + stash))
            };
            match to {
                Some(to) => add(&mut data.slot(to)?)?,
                None => add(data)?,
            }
        }
        Ok(())
    })
}

fn add_stash(data: &UserData, slot: &str, stash: u32) {
    let slot = data.slot(slot).unwrap();
    slot.set("stash", &stash).and(slot.set("health", &1)).unwrap();
}

#[test]
fn what_a_step_moves_towards_a_slot_that_it_cannot_see_stays_where_it_was() {
    // The slot `odd` fails the step.
    in_each_storage(|open| {
        add_stash(&open(release()).unwrap(), "a", 500);
        open(gathering(Some("odd"))).unwrap().slot("new").unwrap().set("gold", &1).unwrap();
        let stash = open(release()).unwrap().slot("a").unwrap().get("stash").unwrap();
        assert_eq!(stash, Some(500));
    });
    // The slot `good` is of the new version already.
    in_each_storage(|open| {
        add_stash(&open(release()).unwrap(), "a", 5);
        open(gathering(Some("good"))).unwrap().slot("a").unwrap().set("health", &2).unwrap();
        let old = open(release()).unwrap();
        add_stash(&old, "b", 500);
        old.set("last", "b").unwrap();
        drop(old);
        let data = open(gathering(Some("good"))).unwrap();
        assert_eq!(gold(&data, "good").unwrap(), 6);
        assert_has(problems(&data).concat(), "b: it cannot be brought to data version 1");
        assert_has(data.export_json().unwrap(), r#""stash": 500"#);
    });
}

#[test]
fn a_key_that_an_older_build_adds_can_still_move_into_a_migrated_slot() {
    in_each_storage(|open| {
        let beta = || {
            release().migration(1, |data| {
                let Some(gems) = data.get::<u32>("gems")? else { return Ok(()) };
                data.remove("gems")?;
                Ok(data.slot("good")?.set("gems", &gems)?)
            })
        };
        open(beta()).unwrap().slot("new").unwrap().set("gold", &1).unwrap();
        open(release()).unwrap().set("gems", &9).unwrap();
        let data = open(beta()).unwrap();
        assert_eq!(data.slot("good").unwrap().get("gems").unwrap(), Some(9));
        assert_eq!(gold(&data, "good").unwrap(), 1);
        assert!(data.slot_list().unwrap()[0].saved_at.is_some());
    });
}

#[test]
fn a_step_on_one_slot_does_not_take_a_key_outside_slots_for_absent() {
    in_each_storage(|open| {
        let beta = || {
            release().migration(1, |data| {
                let rate = data.get::<u32>("rate")?.unwrap_or(1);
                for name in data.slots()? {
                    let mut slot = data.slot(&name)?;
                    if let Some(stash) = slot.get::<u32>("stash")? {
                        slot.set("gold", &(stash * rate)).and(slot.remove("stash"))?;
                    }
                }
                Ok(())
            })
        };
        open(release()).unwrap().set("rate", &10).unwrap();
        open(beta()).unwrap().slot("new").unwrap().set("gold", &1).unwrap();
        add_stash(&open(release()).unwrap(), "b", 7);
        let data = open(beta()).unwrap();
        assert_eq!(gold(&data, "b").unwrap(), 70);
    });
}

#[test]
fn an_older_slot_is_not_imported_if_its_migration_moves_data_outside_slots() {
    let in_memory = |options: Options| options.open_in(MemoryStorage::new()).unwrap();
    let old = in_memory(release());
    add_stash(&old, "a", 500);
    let save = old.slot("a").unwrap().export_cloud().unwrap();
    assert_has(in_memory(gathering(None)).import_cloud(&save).unwrap_err(), "moves data out");

    let marking = release().migration(1, |data| {
        data.slot("a")?.set("health", &10)?;
        Ok(data.set("has migrated", &true)?)
    });
    assert!(matches!(in_memory(marking).import_cloud(&save), Ok(CloudImport::Newer)));
}

#[test]
fn conflicts_stay_apart_in_their_exports_and_across_builds() {
    let folder = tempfile::tempdir().unwrap();
    let diverge = |here: Options, there: Options, slot: &str| {
        let (here, there) = (here.open(&folder).unwrap(), there.open_in(MemoryStorage::new()));
        let there = there.unwrap().slot(slot).unwrap();
        here.slot(slot).unwrap().set("from", "here").and(there.set("from", "there")).unwrap();
        let outcome = here.import_cloud(&there.export_cloud().unwrap());
        assert!(matches!(outcome, Ok(CloudImport::Diverged(_))));
    };
    diverge(release(), release(), "a");
    diverge(release(), release(), "b");
    diverge(gathering(None), gathering(None), "of the beta");

    let old = release().open(&folder).unwrap();
    let conflicts = old.cloud_conflicts().unwrap();
    assert_eq!(conflicts.len(), 2);
    conflicts.into_iter().for_each(|conflict| conflict.take_theirs().unwrap());
    let taken =
        |name| std::fs::read_to_string(folder.path().join(name)).unwrap().matches("there").count();
    assert_eq!(["before-import.json", "before-import-2.json"].map(taken), [0, 1]);
}

#[test]
fn a_value_that_was_lost_before_an_export_is_still_a_problem_after_the_import() {
    in_each_storage(|open| {
        let slots = r#"{"a": {"gold": 1, "world": {"$lost": true}}}"#;
        let export = format!(r#"{{"userdata_format": 2, "version": 0, "slots": {slots}}}"#);
        open(release()).unwrap().import_json(export).unwrap();
        let data = open(release()).unwrap();
        assert_has(problems(&data).concat(), "a: `world` is lost");
        assert_has(data.slot("a").unwrap().get::<String>("world").unwrap_err(), "`world` is lost");
        assert_has(data.export_cloud().unwrap_err(), "`a/world`");
        assert_has(data.export_json().unwrap(), "$lost");
        assert_eq!(gold(&data, "a").unwrap(), 1);
    });
}

#[test]
fn an_older_build_reads_what_a_beta_did_not_change() {
    in_each_storage(|open| {
        let beta = || {
            release().migration(1, |data| {
                for name in data.slots()? {
                    let mut slot = data.slot(&name)?;
                    match slot.get::<u32>("gold") {
                        Ok(gold) => slot.set("gold", &(gold.unwrap_or(0) * 10))?,
                        Err(_) => slot.set("gold", &slot.get::<String>("gold")?)?,
                    }
                }
                Ok(())
            })
        };
        // It was only opened, and a choice is no write of the game's.
        let config = game().user_data(open(beta()).unwrap()).safe_start().load().unwrap();
        config.set("audio.master_volume", 0.5).and(config.mark_started()).unwrap();
        drop(config);
        assert_eq!(gold(&open(release()).unwrap(), "good").unwrap(), 1);

        open(beta()).unwrap().slot("new").unwrap().set("gold", &7).unwrap();
        let old = open(release()).unwrap();
        assert_eq!(problems(&old).len(), 2);
        assert_has(&problems(&old)[0], "good: a newer version of the game");
        assert!(matches!(gold(&old, "good"), Err(Error::NewerData { found: 1, known: 0, .. })));
        assert!(old.slot("good").unwrap().remove("gold").is_err());
        assert_eq!(old.slot("odd").unwrap().get::<String>("gold").unwrap().unwrap(), "plenty");
        old.slot("odd")
            .unwrap()
            .set("gold", &3)
            .and(old.slot("more").unwrap().set("gold", &4))
            .unwrap();
        old.rename_slot("new", "renamed").unwrap();
        drop(old);

        let data = open(beta()).unwrap();
        assert_eq!(
            ["good", "odd", "more", "renamed"].map(|slot| gold(&data, slot).unwrap()),
            [10, 30, 40, 7]
        );
        data.set("outside", &true).unwrap();
        drop(data);
        assert!(matches!(open(release()), Err(Error::NewerData { found: 1, .. })));
    });
}

#[test]
fn a_slot_that_cannot_be_read_travels_whole_and_can_be_deleted() {
    in_each_storage(|open| {
        let beta = || release().migration(1, tenfold);
        let data = open(beta()).unwrap();
        let [imported, synced] = [(); 2].map(|()| beta().open_in(MemoryStorage::new()).unwrap());
        imported.import_json(data.export_json().unwrap()).unwrap();
        assert!(matches!(
            synced.import_cloud(&data.export_cloud().unwrap()),
            Ok(CloudImport::Newer)
        ));
        for other in [&imported, &synced] {
            assert_eq!(
                (other.slot_list().unwrap(), gold(other, "good").unwrap()),
                (data.slot_list().unwrap(), 10)
            );
        }
        let alone = data.slot("odd").unwrap().export_cloud().unwrap();
        assert!(matches!(synced.import_cloud(&alone), Err(Error::Migration { .. })));
        assert!(data.delete_slot("odd").unwrap());
        assert!(matches!(data.import_cloud(&alone), Ok(CloudImport::Older)));
        drop(data);

        let old = open(release()).unwrap();
        assert!(old.delete_slot("good").unwrap());
        old.slot("good").unwrap().set("gold", &5).unwrap();
        assert_eq!((gold(&old, "good").unwrap(), problems(&old)), (5, vec![]));
    });
}
