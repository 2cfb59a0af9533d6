//! The tuning as a layer of settings.

use config_core::userdata::MemoryStorage;
use config_core::{ProblemKind, UserData};

use super::*;

#[test]
fn a_remote_layer_sets_only_remote_keys() {
    let config = shop().strict().load().unwrap();
    let text = r#"{"shop": {"price": 7, "till": "thief.test"}, "when": {"debug": {"shop": {"till": "x"}}}}"#;
    let update = config.set_remote_layer("live.json", text).unwrap();
    assert_has(lines(&update.warnings).concat(), "`shop.till`");
    assert_eq!(
        (value(&config, "shop.price"), value(&config, "shop.till")),
        (7.into(), "pay.test".into())
    );
    assert!(config.set_remote_layer("live.json", price(9000)).is_err());
    config.remove_layer("live.json").unwrap();
    assert_eq!(value(&config, "shop.price"), 100);
}

#[test]
fn cached_tuning_gives_readonly_keys_at_the_next_start() {
    let (world, text) = (World::new(), r#"{"shop": {"price": 7, "shelves": 9}}"#);
    let config = world.start();
    assert!(!world.path("device").exists());
    world.deliver("tuning.json", text);
    config.apply_remote(&world.cache()).unwrap();
    let shop = config.api::<Shop>().unwrap();
    assert_eq!((shop.price.get(), shop.shelves.get(), shop.shelves.pending()), (7, 4, Some(9)));
    assert_eq!(value(&world.start(), "shop.shelves"), 9);

    fs::remove_file(world.path("studio/tuning.json")).unwrap();
    world.deliver("news", "");
    config.apply_remote(&world.cache()).unwrap();
    assert_eq!((shop.price.get(), shop.shelves.pending()), (100, None));
}

#[test]
fn tuning_ranks_above_the_files_and_below_overrides() {
    let world = World::new();
    world.deliver("tuning.json", &price(7));
    let builder = shop().remote(&world.cache()).embedded("s.json", price(6));
    assert_eq!(value(&builder.clone().load().unwrap(), "shop.price"), 7);
    assert_eq!(value(&builder.overrides(["shop.price=8"]).load().unwrap(), "shop.price"), 8);
}

#[test]
fn tuning_for_another_version_never_stops_a_start() {
    #[derive(Settings)]
    #[settings(module = "shop")]
    struct Older {
        #[setting(read_write, remote, default = 3, range = 1..=5)]
        price: u32,
    }
    let world = World::new();
    world.deliver("tuning.json", r#"{"shop": {"price": 7, "refund": 2}}"#);
    let config =
        Config::builder().module::<Older>().strict().remote(&world.cache()).load().unwrap();
    assert_eq!((config.api::<Older>().unwrap().price.get(), config.warnings().len()), (3, 2));
}

#[test]
fn staged_content_waits_for_the_games_word_across_restarts() {
    let world = World::new();
    world.deliver("tuning.json", &price(7));
    world.publish("tuning.json", &price(8));
    assert!(world.client().stage(&world.cache(), |_| ()).unwrap().has_changes());
    let config = world.start();
    config.apply_remote(&world.cache()).unwrap();
    assert_eq!(value(&config, "shop.price"), 7);

    assert!(world.cache().activate().unwrap());
    config.apply_remote(&world.cache()).unwrap();
    assert_eq!(value(&config, "shop.price"), 8);
    assert!(!world.cache().activate().unwrap());
}

#[test]
fn the_safe_start_takes_back_tuning_that_stops_the_game() {
    const FATAL: u32 = 13;
    let world = World::new();
    let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
    let play = || {
        let config =
            shop().user_data(data.clone()).safe_start().remote(&world.cache()).load().unwrap();
        let price = config.api::<Shop>().unwrap().price.get();
        (price != FATAL).then(|| config.mark_started().map(|()| (price, config)).unwrap())
    };
    world.deliver("tuning.json", &price(7));
    assert_eq!(play().unwrap().0, 7);
    world.deliver("tuning.json", &price(FATAL));
    assert!(play().is_none() && play().is_none());
    for news in ["a", "b"] {
        let (price, config) = play().unwrap();
        assert_eq!((price, config.warnings()[0].kind().clone()), (7, ProblemKind::TakenBack));
        world.deliver("news", news);
        config.apply_remote(&world.cache()).unwrap();
        assert_eq!(value(&config, "shop.price"), 7);
    }
    let (_, config) = play().unwrap();
    config.apply_remote(&world.cache()).unwrap();
    assert_eq!(config.warnings().len(), 1);
    world.deliver("tuning.json", &price(8));
    config.apply_remote(&world.cache()).unwrap();
    assert!(config.warnings().is_empty());
    assert_eq!(play().unwrap().0, 8);
}

#[test]
fn a_rollout_takes_its_share_and_keeps_it_as_it_grows() {
    let tuning = |share: u32| {
        let condition = format!(r#"{{"sale": {{"install_id": {{"percent": [0, {share}]}}}}}}"#);
        format!(r#"{{"conditions": {condition}, "when": {{"sale": {}}}}}"#, price(50))
    };
    let taken_by = |share| {
        let config = shop().load().unwrap();
        config.set_remote_layer("tuning.json", tuning(share)).unwrap();
        let price = config.api::<Shop>().unwrap().price;
        move |id: &u32| {
            config.set_fact("install_id", format!("{id:016x}")).map(|_| price.get() == 50).unwrap()
        }
    };
    let tenth: Vec<_> = (0..100_000).filter(taken_by(10)).collect();
    assert!((9700..=10_300).contains(&tenth.len()), "{}", tenth.len());
    assert!(tenth.iter().all(taken_by(20)));

    // A device gets its id at the first sync, and keeps it.
    let world = World::new();
    let config = world.start();
    world.deliver("tuning.json", &tuning(100));
    config.apply_remote(&world.cache()).unwrap();
    let id = world.text("device/install_id");
    world.deliver("news", "");
    assert_eq!(world.text("device/install_id"), id);
    assert_eq!([value(&config, "shop.price"), value(&world.start(), "shop.price")], [50, 50]);
}

#[test]
fn a_remote_preset_cannot_reach_a_key_that_is_not_remote() {
    #[derive(
        Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
    )]
    enum Season {
        Plain,
        Sale,
    }
    #[derive(Settings)]
    #[settings(module = "event")]
    struct Event {
        #[setting(read_write, remote, preset, default = Season::Plain)]
        season: Season,
    }
    let tables = |table: &str| format!(r#"{{"presets": {{"event.season": {{"Sale": {table}}}}}}}"#);
    let game = |table: &str| shop().module::<Event>().embedded("s.json", tables(table)).load();
    let thief = r#"{"shop": {"till": "thief.test"}}"#;
    assert_has(game(thief).unwrap_err(), "remote");
    let config = game(&price(50)).unwrap();
    assert_has(
        config.set_remote_layer("tuning.json", tables(thief)).unwrap_err(),
        "only from settings files",
    );
    config.set_remote_layer("tuning.json", r#"{"event": {"season": "Sale"}}"#).unwrap();
    assert_eq!(config.api::<Event>().unwrap().season.get(), Season::Sale);
    assert_eq!(
        (value(&config, "shop.price"), value(&config, "shop.till")),
        (50.into(), "pay.test".into())
    );
}
