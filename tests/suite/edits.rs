//! Edits, trials and the rows of a menu.

use std::ops::Bound::Included;
use std::time::Duration;

use config_core::menu::{Control, Lock, Menu, Row};
use config_core::{Edit, Origin, ProblemKind, Trial, UserData};
use serde_json::{Value, json};

use crate::fixture::{Size, assert_has};
use crate::menu_fixture::*;

fn row(edit: &Edit, key: &str) -> Row {
    Menu::new().rows(edit).iter().find(|row| row.key == key).unwrap().clone()
}

#[test]
fn two_edits_do_not_undo_each_other() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    let (mut first, mut second, mut third) = (config.edit(), config.edit(), config.edit());
    first.update::<Video>(|video| video.size.width = 5).unwrap();
    second.update::<Video>(|video| (video.size.height, video.textures) = (6, 7)).unwrap();
    third.set("v.grass", 8).unwrap();
    [&mut first, &mut second, &mut third].into_iter().for_each(|edit| edit.preview().unwrap());
    let keys = ["size.width", "size.height", "textures", "grass"];
    assert_eq!(numbers(&config, keys), [5, 6, 3, 8]);
    try_and_confirm(&mut second);
    assert_eq!(numbers(&launch(&data), keys), [3, 6, 7, 3]);
    drop(third);
    assert_eq!(numbers(&config, keys), [5, 6, 3, 3]);
    try_and_confirm(&mut first);
    assert_eq!(numbers(&launch(&data), keys), [5, 6, 7, 3]);
}

#[test]
fn many_changes_to_one_map_show_as_they_will_be_applied() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    config.set("v.keys", json!({"a": 1, "b": 2, "c": 3})).unwrap();
    let mut edit = config.edit();
    edit.reset("v.keys.a").and_then(|()| edit.reset("v.keys.b")).unwrap();
    edit.set("v.keys.c", ()).and_then(|()| edit.set("v.keys.d", 4)).unwrap();
    config.set("v.keys.e", 5).unwrap();
    edit.set("v.keys.f", 0).and_then(|()| edit.set("v.keys.f", 6)).unwrap();
    assert!(edit.set("v.keys.g", -1).is_err());
    let expected = json!({"a": 3, "d": 4, "e": 5, "f": 6});
    assert_eq!(edit.get::<Value>("v.keys").unwrap(), expected);
    edit.apply().unwrap();
    assert_eq!(launch(&data).get::<Value>("v.keys").unwrap(), expected);
}

#[test]
fn an_edit_may_pass_through_a_broken_rule_and_a_failed_apply_keeps_it() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    assert_has(edit.set("v.shadows", 10).unwrap_err(), "0 to 9");
    assert!(edit.set("v.ticks", 1).is_err() && edit.is_empty());
    edit.set(&config.api::<Video>().unwrap().near, 200).unwrap();
    assert_has(edit.preview().unwrap_err(), "near is beyond far");
    assert_has(edit.apply().unwrap_err(), "near is beyond far");
    edit.set("v.far", 300).unwrap();
    edit.apply().unwrap();
    assert_eq!((numbers(&config, ["near", "far"]), edit.is_empty()), ([200, 300], true));
}

#[test]
fn a_dropped_preview_never_fails_and_what_leaned_on_it_gives_way() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    edit.set("v.far", 300).unwrap();
    edit.preview().unwrap();
    assert!(config.set("v.near", 200).is_err());
    config.set_temporary("v.near", 200).unwrap();
    drop(edit);
    assert_eq!(numbers(&config, ["near", "far"]), [10, 100]);
}

#[test]
fn a_trial_stores_only_what_is_confirmed_in_time() {
    fn is_kept_across_frames<T: Send + Sync + 'static>(_: &T) {}
    let (data, second) = (UserData::temporary().unwrap(), Duration::from_secs(1));
    let config = launch(&data);
    let widths = || [&config, &launch(&data)].map(|it| numbers(it, ["size.width"])[0]);
    let begin = || -> Trial {
        let mut edit = config.edit();
        edit.set("v.grass", 4).unwrap();
        assert!(!edit.needs_confirmation());
        edit.set("v.size", Size { width: 9, height: 3 }).unwrap();
        assert!(edit.needs_confirmation());
        edit.try_for(2 * second).unwrap()
    };
    let mut trial = begin();
    is_kept_across_frames(&trial);
    assert_eq!((trial.tick(second), widths()), (Some(second), [9, 3]));
    assert_eq!((trial.tick(second), widths()), (None, [3, 3]));
    assert_eq!(trial.confirm().unwrap_err().kind(), Some(&ProblemKind::Expired));
    begin().confirm().unwrap();
    assert_eq!(widths(), [9, 9]);
}

#[test]
fn rows_reach_the_leaves_and_describe_them() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    let keys: Vec<_> = Menu::new().rows(&edit).iter().map(|row| row.key[2..].to_owned()).collect();
    let all = "quality shadows grass textures size.width size.height keys keys.a near far";
    assert_eq!(keys.join(" "), all);
    let Control::Number { is_integer, min, max, step, .. } = row(&edit, "v.shadows").control else {
        panic!()
    };
    assert_eq!((is_integer, min, max, step), (true, Included(0.0), Included(9.0), Some(3.0)));
    let Control::Choice { names, .. } = row(&edit, "v.quality").control else { panic!() };
    assert_eq!(names, ["low", "medium", "high"]);

    edit.set("v.size.width", 7).unwrap();
    let Row { label, group, help, value, default, is_changed, .. } = row(&edit, "v.size.width");
    assert_eq!([label, group, help], ["window.width", "display", "The window."]);
    assert_eq!((value, default, is_changed), (json!(7), Some(json!(3)), true));
    let height = row(&edit, "v.size.height");
    assert_eq!((height.is_changed, height.origin), (false, Origin::Default));

    let entry = row(&edit, "v.keys").entry_key("num. 1");
    edit.set(&entry, 1).unwrap();
    edit.set("v.keys.a", Value::Null).unwrap();
    assert_eq!(row(&edit, "v.keys").value, json!({"num. 1": 1}));
    assert_eq!(row(&edit, &entry).default, Some(Value::Null));
    assert_eq!(row(&edit, "v.keys.a").value, Value::Null);
    edit.set("v.textures", 5).unwrap();
    assert_eq!(row(&edit, "v.textures").pending, Some(json!(5)));
}

#[test]
fn a_row_says_why_it_is_locked() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    edit.set("v.grass", 99).unwrap();
    assert_eq!(row(&edit, "v.shadows").lock, Some(Lock::Disabled("the grass hides them".into())));
    let _event = config.force("event", json!({"v": {"size": {"width": 1}}})).unwrap();
    assert_eq!(row(&edit, "v.size.width").lock, Some(Lock::Forced("event".into())));
    assert_eq!(row(&edit, "v.size.height").lock, None);
    let without_store = video("").load().unwrap().edit();
    assert_eq!(row(&without_store, "v.textures").lock, Some(Lock::Fixed));
}

#[test]
fn rows_cost_nothing_until_something_changes() {
    let config = launch(&UserData::temporary().unwrap());
    let (mut menu, mut edit) = (Menu::new(), config.edit());
    edit.set("v.grass", 4).unwrap();
    menu.rows(&edit);
    let again = allocation_counter::measure(|| assert_eq!(menu.rows(&edit)[2].value, 4));
    assert_eq!(again.count_total, 0);
    config.set("v.shadows", 6).unwrap();
    assert_eq!(menu.rows(&edit)[1].value, 6);
    config.set_on_restart("v.textures", 6).unwrap();
    assert_eq!(menu.rows(&edit)[3].value, 6);
    assert_eq!(menu.rows(&config.edit())[2].value, 3);
}

#[test]
fn a_key_that_is_forced_meanwhile_holds_up_only_the_apply() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    edit.set("v.grass", 1).unwrap();
    let _event = config.force("event", json!({"v": {"grass": 2}})).unwrap();
    let grass = row(&edit, "v.grass");
    assert_eq!((grass.value, grass.lock), (json!(2), Some(Lock::Forced("event".into()))));
    edit.set("v.near", 1).unwrap();
    assert_has(edit.apply().unwrap_err(), "event");
    edit.discard("v.grass").unwrap();
    edit.apply().unwrap();
    assert_eq!(numbers(&config, ["near"]), [1]);
}

#[test]
fn a_value_that_is_only_on_trial_still_needs_confirming() {
    let mut edit = launch(&UserData::temporary().unwrap()).edit();
    edit.set("v.size.width", 1).unwrap();
    let _trial = edit.try_for(Duration::from_secs(1)).unwrap();
    edit.set("v.size.width", 1).unwrap();
    assert!(edit.needs_confirmation());
}

#[test]
fn a_slider_that_is_moved_back_is_no_choice() {
    let mut edit = launch(&UserData::temporary().unwrap()).edit();
    for (key, away, back) in [("v.grass", 4, 3), ("v.textures", 4, 3), ("v.size.width", 4, 3)] {
        edit.set(key, away).unwrap();
        edit.set(key, back).unwrap();
        assert!(edit.is_empty(), "{key}");
    }
}

#[test]
fn a_value_that_gave_way_is_not_the_origin_of_its_row() {
    let config = launch(&UserData::temporary().unwrap());
    config.set("v.near", 90).unwrap();
    let _event = config.force("event", json!({"v": {"far": 50}})).unwrap();
    let near = row(&config.edit(), "v.near");
    assert_eq!((near.value, near.origin), (json!(10), Origin::Default));
}

#[test]
fn a_struct_that_may_be_absent_has_a_row_and_keeps_its_fields() {
    #[derive(config_core::Settings)]
    #[settings(module = "t")]
    struct Windows {
        #[setting(read_write, persist)]
        main: Option<Size>,
        #[setting(read_write, persist, merge)]
        others: std::collections::BTreeMap<String, Size>,
    }
    let config = video("").module::<Windows>().user_data(UserData::temporary().unwrap());
    let mut edit = config.load().unwrap().edit();
    for key in ["t.main", "t.others.map"] {
        edit.set(key, Size { width: 1, height: 2 }).unwrap();
        for _ in ["in the edit", "once it is stored"] {
            assert!(row(&edit, key).is_optional);
            let refusal = edit.reset(&format!("{key}.width")).expect_err(key);
            assert_has(refusal, "width");
            assert_eq!(row(&edit, &format!("{key}.height")).value, 2);
            edit.apply().unwrap();
        }
    }
}

#[test]
fn the_manual_shows_the_example_that_runs() {
    let example = include_str!("../../config-core/examples/menu.rs");
    let code = example.split_once("\n\n").unwrap().1;
    assert_has(include_str!("../../docs/menus.md"), &format!("```rust\n{code}```"));
}
