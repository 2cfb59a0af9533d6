//! Assets that change under a running game.

use config_core::remote::Trust;
use runtime_demo::remote::Service;
use winit::keyboard::KeyCode;

use super::*;

fn play(world: &World, server: &Mock) -> Running {
    let options =
        "--headless --console 127.0.0.1:0 --set assets.poll_interval=0 --set assets.timeout=600";
    Running::start(&mut demo(
        world.0.path(),
        &format!("{options} --set assets.server={}", server.url),
    ))
}

#[test]
fn tuning_and_levels_come_and_go_and_a_broken_one_leaves_the_old() {
    let tuning = r#"{"physics": {"gravity": -3}, "view": {"anti_alias": false}}"#;
    let world = World::new(&[]);
    world.publish_unchecked(&[("tuning.json", tuning), ("levels/1.rhai", LEVEL)]);
    let game = play(&world, &world.serve());
    let state = || game.ask("level\nphysics.gravity\nview.anti_alias");
    game.after("assets: 2 downloaded");
    let first = state();
    ["Flat", "gravity = -3", "anti_alias = true"]
        .iter()
        .for_each(|words| assert_has(&first, words));
    assert_has(game.log(), "`view.anti_alias`: is skipped");

    world.publish_unchecked(&[
        ("tuning.json", "{"),
        ("levels/1.rhai", "\nfn ("),
        ("audio/jump.wav", "RIFF"),
        ("sprites/atlas.xml", ""),
    ]);
    game.ask("sync");
    game.after("assets: 4 downloaded");
    assert_eq!(state(), first);
    for words in ["tuning.json:1", "(line 2", "cannot decode audio/jump.wav", "no `TextureAtlas`"] {
        assert_has(game.log(), words);
    }

    drop(game);
    let game = play(&world, &world.serve());
    let state = || game.ask("level\nphysics.gravity\nview.anti_alias");
    assert_eq!(state(), first, "after a restart");

    fs::remove_dir_all(world.path("studio"))
        .and_then(|()| fs::create_dir(world.path("studio")))
        .unwrap();
    world.publish(&[]);
    game.ask("sync");
    game.after("4 removed");
    ["Meadow", "gravity = -9.8"].iter().for_each(|words| assert_has(state(), words));
}

#[test]
fn with_a_stalled_server_the_game_runs_on_what_it_has() {
    let world = World::new(&[("levels/4.rhai", LEVEL)]);
    let server = world.serve();
    world.sync(&server.url, PATIENT);
    world.run("userdata set --slot autosave level 4");
    server
        .misbehave(|answer| (answer.status, answer.declared, answer.stalls) = (200, Some(9), true));
    let game = play(&world, &server);
    assert_eq!(game.ask("level"), "level 4: Flat");
    wait_until(|| game.ask("eval time > 0.2") == "true");
}

#[test]
fn the_service_screen_shows_origins_and_progress_and_a_new_atlas_shows() {
    let atlas = include_str!("../../../assets/sprites/atlas.xml");
    let swapped = atlas
        .replace("\"coin", "\"was")
        .replace("\"pip_run", "\"coin")
        .replace("\"was", "\"pip_run");
    let world = World::new(&[
        ("audio/coin.wav", "noise"),
        ("audio/flag.txt", ""),
        ("sprites/atlas.xml", &swapped),
    ]);
    let server = world.serve();
    world.sync(&server.url, PATIENT);
    world.publish(&[("audio/hurt.wav", "half")]);
    server.misbehave(|answer| {
        if answer.body == b"half" {
            (answer.body, answer.declared, answer.stalls) = (b"ha".into(), Some(4), true);
        }
    });
    let mut game = game(&[&format!("assets.server={}", server.url)]);
    let bundled = game.draw().clone();
    let cache = runtime_demo::remote::cache_in(&world.path("assets"), Trust::unsigned());
    let mut service = Service::start(&mut game, cache).unwrap();
    game.cast.banner.take();
    assert!(*game.draw() != bundled);
    assert!(service.press(KeyCode::Tab));
    wait_until(|| {
        service.poll(&mut game);
        let lines = service.screen().unwrap().lines;
        lines[..4].iter().map(|line| &line.value).eq(["refused", "downloaded", "bundled", "50%"])
    });
    assert_has(service.screen().unwrap().remark, "cannot decode audio/coin.wav");
}
