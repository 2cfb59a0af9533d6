//! What a publish refuses, and the way back to an earlier one.

use config_core::remote::history;

use super::*;

#[test]
fn tuning_that_would_fail_is_not_published() {
    let world = World::new();
    world.publish("tuning.json", &price(7));
    let before = crate::fixture::files(&world.path("site"));
    let cases = [
        ("{\n\"shop\": {", "tuning.json:2"),
        (r#"{"shop": {"price": 9000}}"#, "1000"),
        (r#"{"shop": {"prize": 9}}"#, "did you mean `price`"),
        (r#"{"shop": {"till": "x"}}"#, "`shop.till`"),
        (r#"{"when": {"android": {"shop": {"price": 0}}}}"#, "`shop.price`"),
        (r#"{"when": {"android": {"shop": {"refund": 500}}}}"#, "must not exceed"),
        (r#"{"conditions": {"a": {"id": {"percent": [0, 200]}}}, "when": {"a": {}}}"#, "percent"),
    ];
    for (text, words) in cases {
        let error = world.publish_with(&world.publisher(), "tuning.json", text).unwrap_err();
        assert!(matches!(error, Error::BadTuning(_)), "{error}");
        assert_has(error, words);
    }
    assert_eq!(crate::fixture::files(&world.path("site")), before);
}

#[test]
fn tuning_is_checked_against_each_release_that_it_reaches() {
    #[derive(Settings)]
    #[settings(module = "shop")]
    #[allow(dead_code)]
    struct Released {
        #[setting(read_write, remote, default = 10, range = 1..=200)]
        price: u32,
    }
    let release = Config::builder().module::<Released>().schemas().unwrap().release();
    let world = World::new();
    let publisher = world.publisher().release("1.0", release);
    let publish = |text: &str| world.publish_with(&publisher, "tuning.json", text);
    assert_eq!(publish(&price(200)).unwrap(), [""; 0]);
    assert_has(publish(&price(201)).unwrap_err(), "the release 1.0 refuses the value 201");
    assert_has(publish(r#"{"shop": {"refund": 2}}"#).unwrap().concat(), "the release 1.0 skips it");
    let targeted = |versions: &str| {
        let conditions = format!(r#"{{"new": {{"version": {{"version": "{versions}"}}}}}}"#);
        publish(&format!(r#"{{"conditions": {conditions}, "when": {{"new": {}}}}}"#, price(500)))
    };
    assert_eq!(targeted(">=1.1").unwrap(), [""; 0]);
    assert_has(targeted(">=1.0").unwrap_err(), "refuses the value 500");
}

#[test]
fn a_rollback_is_old_content_under_a_new_serial() {
    let (world, site) = (World::new(), "site");
    world.publish("news", "first");
    world.publish("other", "");
    world.deliver("news", "second");
    world.publish("news", "second");
    let serial = world.cache().downloads().serial().unwrap();

    assert_eq!(world.publisher().rollback(world.path(site), 1).unwrap().number, 4);
    world.sync().unwrap();
    assert_eq!(
        (world.downloaded("news").unwrap(), world.downloaded("other")),
        ("first".into(), None)
    );
    assert!(world.cache().downloads().serial().unwrap() > serial);
    let changes: Vec<_> =
        history(world.path(site)).unwrap().iter().map(|it| it.changed.join(" ")).collect();
    assert_eq!(changes, ["news", "other", "news", "news other"]);

    let refusal =
        |publisher: Publisher, number| publisher.rollback(world.path(site), number).unwrap_err();
    assert_has(refusal(world.publisher(), 9), "no such publish");
    assert_has(refusal(Publisher::new("game", shop()), 2), "needs the key");
    assert_has(refusal(world.publisher().sign_with(new_key()), 2), "another key signed it");
}

#[test]
fn blobs_stay_for_a_week_and_for_twenty_publishes() {
    let world = World::new();
    let blobs = || fs::read_dir(world.path("site/blobs")).unwrap().count();
    (0..25).for_each(|number| world.publish("news", &number.to_string()));
    assert_eq!(blobs(), 25);
    for it in history(world.path("site")).unwrap() {
        let seconds = it.time.duration_since(std::time::UNIX_EPOCH).unwrap().as_secs();
        let path = |seconds| world.path(&format!("site/.history/{}-{seconds}.json", it.number));
        fs::rename(path(seconds), path(seconds - 8 * 24 * 60 * 60)).unwrap();
    }
    world.publish("news", "last");
    assert_eq!((blobs(), history(world.path("site")).unwrap()[0].number), (20, 7));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_windows_or_macos_cannot_hold_are_refused() {
    for name in ["NUL", "con.wav", "a.wav.", "JUMP.WAV", "a?b", "lpt1/a", "cafe\u{301}"] {
        let world = World::new();
        world.write("studio/café", "");
        world.publish("jump.wav", "");
        assert_has(world.publish_with(&world.publisher(), name, "").unwrap_err(), "cannot hold");
    }
}

#[test]
fn a_secret_key_and_another_games_tree_are_refused() {
    let world = World::new();
    world.publish("news", "");
    let other = Publisher::new("other", shop()).sign_with(world.key.clone());
    assert_has(world.publish_with(&other, "news", "").unwrap_err(), "another game");
    let pair = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
    let key = pair.sk.to_box(None).unwrap().into_string();
    assert_has(world.publish_with(&world.publisher(), "a.txt", &key).unwrap_err(), "secret key");
}

#[test]
fn what_would_reach_nobody_is_warned_of() {
    let world = World::new();
    let warnings =
        |name, text| world.publish_with(&world.publisher(), name, text).unwrap().concat();
    let misspelt = r#"{"conditions": {"a": {"instal_id": 1, "gpu": "x"}}, "when": {"a": {}}}"#;
    let said = warnings("tuning.json", misspelt);
    assert!(said.contains("did you mean `install_id`") && !said.contains("gpu"), "{said}");
    assert_has(warnings("tuning.toml", ""), "only tuning.json");
}
