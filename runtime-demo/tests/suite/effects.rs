//! What each setting does to the game.

use std::collections::HashSet;
use std::fs;

use config_core::UserData;
use runtime_demo::Game;
use runtime_demo::animation::Pose;
use runtime_demo::saves::latest_progress;
use serde_json::json;
use winit::keyboard::KeyCode;

use crate::fixture::*;

/// How far up and to the right the character gets in a second, with `key` held.
fn reach(setting: &str, value: serde_json::Value, key: KeyCode) -> (f32, f32) {
    let mut game = game(&[]);
    steps(&mut game, 5);
    game.config.set(setting, value).unwrap();
    game.stage.runner.body.area.x = 0.1;
    let (start, mut height) = (game.stage.runner.body.area, 0.0_f32);
    game.press(key, "");
    for _ in 0..60 {
        game.step();
        height = height.max(start.y - game.stage.runner.body.area.y);
    }
    (height, game.stage.runner.body.area.x - start.x)
}

#[track_caller]
fn assert_near(found: impl Into<f64>, expected: f64) {
    let found = found.into();
    assert!((found / expected - 1.0).abs() < 0.08, "{found} is not near {expected}");
}

#[test]
fn gravity_jump_speed_and_bindings_decide_how_the_character_moves() {
    let tiles = |speed: f64, gravity: f64| 4.0 * speed * speed / (2.0 * gravity);
    assert_near(reach("physics.gravity", json!(-9.8), KeyCode::Space).0, tiles(4.2, 9.8));
    assert_near(reach("physics.gravity", json!(-15), KeyCode::Space).0, tiles(4.2, 15.0));
    assert_near(reach("player.jump", json!(5), KeyCode::Space).0, tiles(5.0, 9.8));
    assert_near(reach("player.speed", json!(1), KeyCode::KeyD).1, 4.0);
    assert_near(reach("input.bindings.KeyL", json!("right"), KeyCode::KeyL).1, 7.6);
    assert_eq!(reach("player.speed", json!(1), KeyCode::KeyL).1, 0.0);
}

#[test]
fn volumes_apply_to_what_is_already_playing() {
    let folder = tempfile::tempdir().unwrap();
    let heard = |start: &str, setting: &str, volume: f32| {
        let (mut game, path) = (game(&[start]), folder.path().join("heard.wav"));
        game.audio.record(&path).unwrap();
        game.audio.play("flag").unwrap();
        steps(&mut game, 5);
        game.config.set(setting, volume).unwrap();
        steps(&mut game, 25);
        game.finish().unwrap();
        level(&samples(&path)[10_000..])
    };
    for (start, setting) in [
        ("audio.music_volume=0.6", "audio.master_volume"),
        ("audio.effect_volume=0", "audio.music_volume"),
        ("audio.music_volume=0", "audio.effect_volume"),
    ] {
        assert_near(heard(start, setting, 0.25) / heard(start, setting, 1.0), 0.25);
        assert_eq!(heard(start, setting, 0.0), 0.0);
    }
}

#[test]
fn fps_and_time_scale_decide_the_frame_shown() {
    let coin = |setting: &str, value: u32, count| {
        let mut game = game(&[]);
        game.config.set(setting, value).unwrap();
        steps(&mut game, count);
        game.cast.clip(Pose::Coin).borrow().picture().pixels.clone()
    };
    let third = coin("animation.fps", 12, 10);
    assert!(third == coin("animation.fps", 24, 5));
    assert!(third == coin("animation.time_scale", 2, 5));
    assert!(third != coin("animation.fps", 12, 5));
}

#[test]
fn resolution_anti_aliasing_and_name_change_the_picture() {
    let colours = |game: &mut Game| game.draw().data().chunks(4).collect::<HashSet<_>>().len();
    let mut smooth = game(&[]);
    assert!(colours(&mut smooth) > 2 * colours(&mut game(&["view.anti_alias=false"])));
    let before = smooth.draw().clone();
    smooth.config.set("player.name", "Ada").unwrap();
    assert!(*smooth.draw() != before);
    smooth.config.set("view.design_resolution.width", 400).unwrap();
    assert_eq!((before.width(), smooth.draw().width(), smooth.draw().height()), (960, 400, 540));
}

#[test]
fn each_fit_policy_fills_its_own_part_of_a_window() {
    let mut game = game(&[]);
    game.draw();
    let mut pictures = HashSet::new();
    // The lit pixels of a window that is too tall for the picture, and of one that is too wide.
    for (fit, lit) in [
        ("show_all", [160 * 90, 160 * 90]),
        ("no_border", [160 * 180, 320 * 90]),
        ("fixed_width", [160 * 90, 320 * 90]),
        ("fixed_height", [160 * 180, 160 * 90]),
        ("exact_fit", [160 * 180, 320 * 90]),
    ] {
        game.config.set("view.fit", fit).unwrap();
        let windows = [160, 320].map(|width| {
            let mut window = vec![0; 160 * 180];
            game.view.present(&mut window, width);
            window
        });
        assert_eq!(windows.each_ref().map(|w| w.iter().filter(|p| **p != 0).count()), lit, "{fit}");
        assert!(pictures.insert(windows));
    }
}

#[test]
fn a_window_of_any_size_shows_the_picture_as_tiny_skia_would_scale_it() {
    use tiny_skia::{FilterQuality, Pixmap, PixmapPaint, Transform};
    let mut game =
        game(&["view.fit=exact_fit", r#"view.design_resolution={"width":320,"height":180}"#]);
    let picture = game.draw().clone();
    for (width, height, tolerance) in [(320, 180, 0), (777, 401, 3), (101, 53, 3), (1, 1, 3)] {
        let mut window = vec![u32::MAX; width * height];
        game.view.present(&mut window, width);
        let mut due = Pixmap::new(width as u32, height as u32).unwrap();
        let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        let scale = Transform::from_scale(width as f32 / 320.0, height as f32 / 180.0);
        due.draw_pixmap(0, 0, picture.as_ref(), &paint, scale, None);
        for (index, (shown, due)) in window.iter().zip(due.pixels()).enumerate() {
            let mut channels =
                shown.to_be_bytes().into_iter().zip([0, due.red(), due.green(), due.blue()]);
            assert!(
                channels.all(|(a, b)| a.abs_diff(b) <= tolerance),
                "pixel {index} of {width} × {height}"
            );
        }
    }
}

#[test]
fn spikes_send_only_the_vulnerable_back() {
    for invincible in [false, true] {
        let mut game = game(&[&format!("player.invincible={invincible}")]);
        game.start_level(3).unwrap();
        let map = &game.stage.level.map;
        let (start, spikes) = (map.start, map.spikes[1].feet());
        game.stage.runner = runtime_demo::player::Runner::new(spikes);
        game.step();
        assert_near(
            game.stage.runner.body.area.feet().x,
            if invincible { spikes.x } else { start.x }.into(),
        );
    }
}

#[test]
fn the_autopilot_finishes_every_level_and_the_next_launch_remembers() {
    let (mut game, data) = (game(&["input.autopilot=true"]), UserData::temporary().unwrap());
    game.save_to(data.clone()).unwrap();
    for _ in 0..180 * 60 {
        game.step();
        if game.progress.best_times.len() == 3 {
            break;
        }
    }
    assert_eq!(Vec::from_iter(game.progress.best_times.keys()), [&1, &2, &3]);
    assert!(game.progress.gold > 30);
    let next = Game::new(&game.config, latest_progress(&data).unwrap()).unwrap();
    assert_eq!((&next.progress, &*next.stage.level.title), (&game.progress, "Night wheel"));
}

#[test]
fn a_headless_run_gives_the_same_files_each_time() {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let line = "--headless --frames 90 --screenshot a.png --record-audio a.wav";
        assert_eq!(run_in(folder.path(), line), (0, String::new(), String::new()));
        ["a.png", "a.wav"].map(|name| fs::read(folder.path().join(name)).unwrap())
    };
    let ([picture, sound], [next_picture, next_sound]) = (run(), run());
    assert!(sound == next_sound);
    // The profiler draws how long the frames really took.
    assert!(picture == next_picture || cfg!(feature = "profiling"));
    assert_eq!(samples(&folder.path().join("a.wav")).len(), 2 * 44_100 * 90 / 60);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_plays_by_itself_and_says_where_the_results_are() {
    let folder = tempfile::tempdir().unwrap();
    let (code, printed, _) = run_in(folder.path(), "--frames 30");
    assert_eq!(code, 0);
    assert_has(&printed, "bundled/settings.json");
    for start in ["The picture is in ", "The sound is in "] {
        let path = printed.lines().find_map(|line| line.strip_prefix(start)).unwrap();
        assert!(fs::metadata(path).unwrap().len() > 10_000);
    }
}

#[test]
fn the_run_up_and_the_grace_decide_how_the_controls_feel() {
    let run = |steps| reach("player.run_up", json!(steps), KeyCode::KeyD).1;
    assert_near(run(60) / run(1), 0.5);

    // The key goes down while the character is still falling.
    let jumps_on_landing = |grace: u8| {
        let mut game = game(&[&format!("player.jump_grace={grace}")]);
        game.stage.runner.body.area.y -= 0.5;
        game.press(KeyCode::Space, "");
        (0..20).any(|_| {
            game.step();
            game.stage.runner.body.velocity.y < 0.0
        })
    };
    assert_eq!([1, 30].map(jumps_on_landing), [false, true]);
}

#[test]
fn no_more_effects_play_than_the_constant_allows() {
    let folder = tempfile::tempdir().unwrap();
    let heard = |count: usize| {
        let (mut game, path) = (
            game(&["audio.music_volume=0", "audio.master_volume=0.01"]),
            folder.path().join("heard.wav"),
        );
        game.audio.record(&path).unwrap();
        (0..count).for_each(|_| game.audio.play("flag").unwrap());
        steps(&mut game, 10);
        game.finish().unwrap();
        level(&samples(&path))
    };
    let most = runtime_demo::audio::AudioSettings::MAX_EFFECTS;
    assert!(heard(most - 1) < heard(most));
    assert_eq!(heard(most), heard(most + 1));
}

#[test]
fn a_window_that_is_kept_up_to_date_shows_what_a_new_one_would() {
    let mut game = game(&["input.autopilot=true"]);
    let shown = |game: &mut Game, width| {
        let mut window = vec![u32::MAX; width * 300];
        game.view.present(&mut window, width);
        window
    };
    for _ in 0..3 {
        game.draw();
        let before = shown(&mut game, 500);
        (0..20).for_each(|_| game.step());
        game.draw();
        let updated = shown(&mut game, 500);
        // Another size in between makes it start afresh.
        shown(&mut game, 10);
        assert!(updated == shown(&mut game, 500) && updated != before);
    }
}
