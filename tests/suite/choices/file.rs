//! The player's file.

use serde_json::json;

use super::*;

#[test]
fn it_has_only_what_was_chosen_and_is_made_by_the_first_choice() {
    let machine = Machine::new();
    let builder =
        game().player_file(machine.path("new/player.toml")).overrides(["view.size.height=1"]);
    let config = builder.load().unwrap();
    config.set("physics.gravity", 1).unwrap();
    config.flush().unwrap();
    assert!(!machine.path("new").exists());

    config.set("view.size.width", 800).unwrap();
    config.set("audio.master_volume", 0.5).unwrap();
    drop(config);
    let expected = "[view.size]\nwidth = 800\n\n[audio]\nmaster_volume = 0.5\n";
    assert_eq!(machine.read("new/player.toml"), expected);
    assert_eq!(machine.names().len(), 1);
}

#[test]
fn a_slider_is_written_without_a_flush_and_in_few_writes() {
    let machine = Machine::new();
    let (config, mut texts, mut sets) = (machine.start(), Vec::new(), 0);
    wait_for(|| {
        sets += 1;
        config.set("screen.fov", sets).unwrap();
        texts.extend(fs::read_to_string(machine.path("player.toml")));
        texts.dedup();
        (texts.len() == 2).then_some(())
    });
    assert!(sets > 10, "{sets}");
    wait_for(|| machine.read("player.toml").contains(&format!("= {sets}\n")).then_some(()));
}

#[test]
fn hand_edits_and_comments_stay_also_beside_a_change_to_the_same_map() {
    let machine = Machine::with("player.toml", "# mine\n[input.bindings]\nA = 'left' # west\n");
    let config = machine.start();
    let edited = "# mine\n[input.bindings]\nA = 'jump' # west\nB = 'left'\n\n[screen]\nfov = 70\n";
    machine.write("player.toml", edited);
    let bindings = config.api::<Input>().unwrap().bindings;
    let mut all = bindings.get();
    all.insert("C".into(), Action::Jump);
    bindings.set(all).unwrap();
    config.flush().unwrap();
    assert_eq!(machine.read("player.toml"), edited.replace("\n\n", "\nC = \"jump\"\n\n"));

    // The game has this value already, and the file no longer has.
    config.set("input.bindings.A", "left").unwrap();
    config.reset("input.bindings.C").unwrap();
    config.flush().unwrap();
    let expected = json!({"A": "left", "B": "left", "Space": "jump"});
    assert_eq!(value(&machine.start(), "input.bindings"), expected);
}

#[test]
fn two_games_at_once_lose_none_of_each_others_choices() {
    let machine = Machine::new();
    std::thread::scope(|scope| {
        for (name, config) in ["a", "b"].map(|name| (name, machine.start())) {
            scope.spawn(move || {
                for index in 0..20 {
                    config.set(&format!("input.bindings.{name}{index}"), "left").unwrap();
                    config.flush().unwrap();
                }
            });
        }
    });
    assert_eq!(value(&machine.start(), "input.bindings").as_object().unwrap().len(), 41);
}

#[test]
fn a_broken_file_is_never_written_and_the_new_choices_wait_beside_it() {
    let broken = "[screen]\nfov = 70\nrate = 30\n[audio\n";
    let machine = Machine::with("player.toml", broken);
    let config = screen_game().strict().player_file(machine.path("player.toml")).load().unwrap();
    assert_has(&lines(&config.warnings())[0], "player.toml:4:");
    config.set("screen.rate", 144).unwrap();
    config.flush().unwrap();
    assert_eq!(machine.read("player.toml"), broken);
    assert_eq!(value(&machine.start(), "screen.rate"), 144);

    machine.write("player.toml", "[screen]\nfov = 70\nrate = 30\n");
    let config = machine.start();
    assert_eq!(
        (value(&config, "screen.fov"), value(&config, "screen.rate")),
        (70.into(), 144.into())
    );
    assert_has(&lines(&config.warnings())[0], "player.waiting.toml has choices");
    config.set("audio.master_volume", 0.5).unwrap();
    drop(config);
    assert_eq!(machine.names(), ["player.toml"]);
    assert_has(machine.read("player.toml"), "fov = 70\nrate = 144\n");
}

#[test]
fn a_file_that_breaks_while_the_game_runs_loses_neither_a_choice_nor_a_reset() {
    let good = "[screen]\nfov = 70\nrate = 30\n";
    let machine = Machine::with("player.toml", good);
    let config = machine.start();
    fs::write(machine.path("player.toml"), b"[screen]\nfov = \xff").unwrap();
    config.reset("screen.fov").unwrap();
    config.set("audio.master_volume", 0.5).unwrap();
    config.flush().unwrap();
    assert_has(lines(&config.warnings()).concat(), "new choices are kept in");

    machine.write("player.toml", good);
    let next = machine.start();
    let found = ["screen.fov", "screen.rate", "audio.master_volume"].map(|key| value(&next, key));
    assert_eq!(found, [json!(90), json!(30), json!(0.5)]);
}

#[test]
fn a_choice_that_no_file_can_take_is_refused() {
    let machine = Machine::with("player.toml", "[");
    machine.write("player.waiting.toml", "[");
    let error = machine.start().set("screen.fov", 70).unwrap_err();
    assert_eq!(error.kind(), Some(&ProblemKind::WouldBeLost));

    let error = game().player_file(machine.path("player.cfg")).load().unwrap_err();
    assert_eq!(error.kind(), Some(&ProblemKind::UnknownFormat));
}

#[test]
fn mistakes_in_it_are_warnings_with_their_lines_and_stay_in_it() {
    let text =
        "[screen]\nfov = 'wide'\nrat = 1\n[physics]\ngravity = 1\n[when.linux.screen]\nrate = 1\n";
    let machine = Machine::with("player.toml", text);
    let config = machine.start();
    let places: Vec<_> = config.warnings().iter().map(|it| it.position().unwrap().0).collect();
    assert_eq!(places, [2, 3, 5, 6]);
    assert_eq!(value(&config, "physics.gravity"), json!(-9.8));
    config.set("audio.master_volume", 0.5).unwrap();
    drop(config);
    assert!(machine.read("player.toml").starts_with(text));
}

#[test]
fn a_choice_under_a_former_key_stays_there_with_its_comment() {
    let machine = Machine::with("player.toml", "[audio]\nvolume = 0.3 # quiet\n");
    let config = machine.start();
    assert_eq!(value(&config, "audio.master_volume"), json!(0.3));
    config.set("audio.master_volume", 0.4).unwrap();
    drop(config);
    assert_eq!(machine.read("player.toml"), "[audio]\nvolume = 0.4 # quiet\n");
}

#[test]
fn choices_in_user_data_serve_until_the_first_write_copies_them_all() {
    let machine = Machine::new();
    let old = screen_game().user_data(machine.data.clone()).load().unwrap();
    old.set("audio.master_volume", 0.5).unwrap();
    old.set("player.name", "Zoë").unwrap();
    old.set("screen.fov", 70).unwrap();

    // This build lacks the module `screen`.
    let with_file = |builder: Builder| {
        builder
            .user_data(machine.data.clone())
            .player_file(machine.path("player.toml"))
            .load()
            .unwrap()
    };
    let config = with_file(game());
    assert_eq!(value(&config, "player.name"), "Zoë");
    assert!(machine.names().is_empty());
    config.reset("audio.master_volume").unwrap();
    drop(config);

    let next = with_file(screen_game());
    let found = ["audio.master_volume", "player.name", "screen.fov"].map(|key| value(&next, key));
    assert_eq!(found, [json!(0.8), json!("Zoë"), json!(70)]);
    assert_quiet(&next);
}

#[test]
fn a_late_module_has_its_choices() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = || keep(&machine, game().passthrough("screen")).load().unwrap();
        start().register::<Screen>().unwrap().rate.set(30).unwrap();
        start().set("audio.master_volume", 0.5).unwrap();
        let config = start();
        assert_eq!(config.register::<Screen>().unwrap().rate.get(), 30);
        assert_quiet(&config);
    }
}

#[test]
fn a_reset_reaches_a_choice_that_this_game_never_read() {
    let machine = Machine::new();
    let config = machine.start();
    config.reset("screen").unwrap();
    config.flush().unwrap();
    assert_eq!(machine.names(), [""; 0]);

    machine.write("player.toml", "[screen]\nfov = 100\nrate = 30\n");
    config.reset("screen.fov").unwrap();
    drop(config);
    assert_eq!(machine.read("player.toml"), "[screen]\nrate = 30\n");

    machine.write("player.toml", "[screen]\nfov = 80\nrate = 0,3\n");
    machine.start().reset("screen.fov").unwrap();
    machine.write("player.toml", "[screen]\nfov = 80\nrate = 30\n");
    let config = machine.start();
    assert_eq!([value(&config, "screen.fov"), value(&config, "screen.rate")], [90, 30]);
}

#[test]
fn a_command_writes_a_file_beside_a_running_game() {
    let machine = Machine::new();
    let _running = UserData::open(machine.path("userdata")).unwrap();
    let game = || screen_game().device_file(machine.path("device.toml"));
    let run = |line| crate::command_line::run_on(game(), &machine.path(""), line);
    assert!(run("settings set screen.rate 30").0);
    assert_eq!(machine.read("device.toml"), "[screen]\nrate = 30\n");
    let (succeeded, _, errors) = run("settings set screen.fov 70");
    assert!(!succeeded);
    assert_has(errors, "error: the user data");
}
