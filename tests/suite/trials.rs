//! What needs confirming is stored only by a trial that is confirmed.

use std::time::Duration;

use config_core::{Config, ProblemKind, UserData};

use crate::fixture::Size;
use crate::menu_fixture::*;

const TIME: Duration = Duration::from_secs(15);
const KEYS: [&str; 3] = ["size.width", "size.height", "grass"];

fn start() -> (UserData, Config) {
    let data = UserData::temporary().unwrap();
    (data.clone(), launch(&data))
}

#[test]
fn a_write_of_the_whole_struct_does_not_store_the_field_that_is_on_trial() {
    let (data, config) = start();
    let mut edit = config.edit();
    edit.set("v.size.width", 9).unwrap();
    let mut trial = edit.try_for(TIME).unwrap();
    let size = config.api::<Video>().unwrap().size;
    size.set(Size { height: 7, ..size.get() }).unwrap();
    assert_eq!(numbers(&config, KEYS), [9, 7, 3]);
    assert_eq!(trial.tick(TIME), None);
    assert_eq!([numbers(&config, KEYS), numbers(&launch(&data), KEYS)], [[3, 7, 3]; 2]);
}

#[test]
fn an_edit_must_be_tried_and_gets_its_other_changes_back_when_the_trial_expires() {
    let (data, config) = start();
    let mut edit = config.edit();
    edit.set("v.size.width", 9).and_then(|()| edit.set("v.grass", 5)).unwrap();
    assert_eq!(edit.apply().unwrap_err().kind(), Some(&ProblemKind::NeedsConfirmation));
    assert_eq!(edit.try_for(TIME).unwrap().tick(TIME), None);
    assert_eq!(numbers(&config, KEYS), [3, 3, 3]);
    assert_eq!(["v.size.width", "v.grass"].map(|key| edit.get::<u32>(key).unwrap()), [3, 5]);
    edit.apply().unwrap();
    assert_eq!(numbers(&launch(&data), KEYS), [3, 3, 5]);
}
