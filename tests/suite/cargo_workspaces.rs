//! Cargo flags and the audit, on generated manifests for the crates under `engine`. Nothing is compiled.

use std::fs;
use std::path::Path;
use std::process::Command;

use config_core::Config;
use fastrand::Rng;
use tempfile::TempDir;

use crate::command_line::run_on;
use crate::fixture::assert_has;

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const PHYSICS: &str = "[features]\nswept = []\ngpu = []\njoints = []\n";

fn package(root: &Path, folder: &str, name_and_version: (&str, &str), rest: &str) {
    let (folder, (name, version)) = (root.join(folder), name_and_version);
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("src/lib.rs"), "").unwrap();
    let start = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n");
    fs::write(folder.join("Cargo.toml"), start + rest).unwrap();
}

fn run(root: &TempDir, command: &str) -> (bool, String, String) {
    let line = format!("settings {command} --manifest-path @game/Cargo.toml");
    run_on(Config::builder().modules(test_game::modules()), root.path(), &line)
}

/// Each line is there by chance.
fn random_workspace(random: &mut Rng) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let resolver = random.u8(1..=2);
    let mut some = |lines: &[&str]| {
        lines.iter().filter(|_| random.u8(..3) == 0).map(|it| format!("{it}\n")).collect::<String>()
    };
    let asking = |feature: &str| {
        format!("test-physics = {{ path = '../physics', features = ['{feature}'] }}")
    };
    let workspace =
        format!("[workspace]\nresolver = '{resolver}'\nmembers = ['game']\nexclude = ['old']\n");
    fs::write(root.path().join("Cargo.toml"), workspace).unwrap();
    package(root.path(), "physics", ("test-physics", "0.1.0"), PHYSICS);
    package(root.path(), "old", ("test-physics", "0.0.9"), PHYSICS);
    let macros = format!("[lib]\nproc-macro = true\n[dependencies]\n{}", asking("joints"));
    package(root.path(), "macros", ("macros", "0.1.0"), &macros);
    let engine = format!(
        "[features]\nshadows = []\ntracing = []\n{}[dependencies]\ntest-physics.path = '../physics'\n{}",
        some(&[
            "default = ['shadows']",
            "ragdolls = ['test-physics/joints']",
            "fast = ['test-physics/swept']",
            "all = ['tracing', 'test-physics/joints']"
        ]),
        some(&[
            "macros.path = '../macros'",
            &format!("[target.'cfg(windows)'.dependencies]\n{}", asking("swept"))
        ]),
    );
    package(root.path(), "engine", ("test-engine", "0.1.0"), &engine);
    let game = format!(
        "[features]\nhard-mode = []\n{}[dependencies]\ntest-engine = {{ path = '../engine', {}{}",
        some(&["default = ['hard-mode', 'test-engine/shadows']"]),
        format_args!("default-features = {} }}\n", !some(&["x"]).is_empty()),
        some(&[
            "a-old = { package = 'test-physics', path = '../old', features = ['swept'] }",
            "macros.path = '../macros'",
            &format!("[build-dependencies]\n{}", asking("joints")),
            &format!("[target.'cfg(windows)'.dependencies]\n{}", asking("joints")),
        ]),
    );
    package(root.path(), "game", ("test-game", "0.1.0"), &game);
    root
}

#[test]
fn the_flags_give_the_profile_according_to_cargo_or_the_command_says_why_not() {
    let switches = [
        ("game.hard_mode", "test-game", "hard-mode", ["false", "true"]),
        ("engine.render.shadows", "test-engine", "shadows", ["false", "true"]),
        ("engine.render.tracing", "test-engine", "tracing", ["false", "true"]),
        ("engine.physics.joints", "test-physics", "joints", ["false", "true"]),
        ("engine.physics.solver", "test-physics", "swept", ["'Simple'", "'Swept'"]),
    ];
    let mut successes = 0;
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let root = random_workspace(random);
        let chosen = switches.map(|switch| (random.u8(..5) < 2).then(|| (switch, random.bool())));
        let chosen = chosen.iter().flatten();
        let lines = chosen
            .clone()
            .map(|((key, .., values), on)| format!("{key} = {}\n", values[usize::from(*on)]));
        fs::write(root.path().join("p.toml"), lines.collect::<String>()).unwrap();
        let target = if random.bool() { format!(" --target {WINDOWS}") } else { String::new() };
        let (succeeded, flags, errors) = run(&root, &format!("features @p.toml{target}"));
        if !succeeded {
            assert!(errors.starts_with("error: cannot build with `"), "seed {seed}: {errors}");
            assert_has(errors, "Cargo.toml");
            continue;
        }
        successes += 1;
        let mut tree = Command::new(env!("CARGO"));
        tree.args([
            "tree",
            "-e",
            "normal,no-proc-macro",
            "--prefix",
            "none",
            "--format",
            "{p} ,{f},",
        ]);
        tree.current_dir(root.path().join("game")).args(flags.split_whitespace());
        let tree = String::from_utf8(tree.output().unwrap().stdout).unwrap();
        for ((_, package, feature, _), on) in chosen {
            let line =
                tree.lines().find(|line| line.starts_with(&format!("{package} v0.1.0"))).unwrap();
            assert_eq!(line.contains(&format!(",{feature},")), *on, "seed {seed}: {flags}{line}");
        }
    }
    assert!((25..55).contains(&successes), "{successes} of 60 could be built");
}

#[test]
fn a_feature_that_only_the_host_or_another_target_has_is_no_obstacle_and_no_help() {
    let root = random_workspace(&mut Rng::with_seed(0));
    let asking = "test-physics = { path = '../physics', features = ['joints'] }";
    let engine =
        "[features]\nshadows = []\ntracing = []\n[dependencies]\ntest-physics.path = '../physics'";
    package(root.path(), "engine", ("test-engine", "0.1.0"), engine);
    for (resolver, extra, target, is_on) in [
        (2, "macros.path = '../macros'".into(), "", false),
        (2, format!("[build-dependencies]\n{asking}"), "", false),
        (1, format!("[build-dependencies]\n{asking}"), "", true),
        (
            2,
            format!("[target.'cfg(windows)'.dependencies]\n{asking}"),
            " --target x86_64-unknown-linux-gnu",
            false,
        ),
        (
            2,
            format!("[target.'cfg(windows)'.dependencies]\n{asking}"),
            " --target x86_64-pc-windows-msvc",
            true,
        ),
        (
            2,
            "a-old = { package = 'test-physics', path = '../old', features = ['joints'] }".into(),
            "",
            false,
        ),
    ] {
        let workspace =
            format!("[workspace]\nresolver = '{resolver}'\nmembers = ['game']\nexclude = ['old']");
        fs::write(root.path().join("Cargo.toml"), workspace).unwrap();
        let game = format!("[dependencies]\ntest-engine.path = '../engine'\n{extra}");
        package(root.path(), "game", ("test-game", "0.1.0"), &game);
        for wanted in [false, true] {
            fs::write(root.path().join("p.toml"), format!("engine.physics.joints = {wanted}"))
                .unwrap();
            let (succeeded, _, errors) = run(&root, &format!("features @p.toml{target}"));
            assert_eq!(succeeded, wanted == is_on, "{extra}{target}: {errors}");
        }
    }
}

#[test]
fn the_audit_lists_what_is_undeclared_missing_or_out_of_reach_unless_it_is_waived() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("Cargo.toml"), "[workspace]\nresolver = '2'\nmembers = ['game']")
        .unwrap();
    package(root.path(), "physics", ("test-physics", "0.1.0"), PHYSICS);
    let engine = "[features]\ndefault = []\nshadows = []\nfast = ['test-physics/swept', 'test-physics/gpu']\n\
                  [dependencies]\ntest-physics.path = '../physics'";
    package(root.path(), "engine", ("test-engine", "0.1.0"), engine);
    let audit = |waivers: &str| {
        let rest = "[features]\nhard-mode = []\neasy-mode = []\n[dependencies]\ntest-engine.path = '../engine'";
        let game = format!("[package.metadata.config-core.waived]\n{waivers}\n{rest}");
        package(root.path(), "game", ("test-game", "0.1.0"), &game);
        run(&root, "audit")
    };
    let (succeeded, findings, errors) = audit("");
    assert!(!succeeded);
    assert_has(&findings, "`test-game/easy-mode`: no setting declares it");
    assert_has(&findings, "`test-engine/tracing`: `engine.render.tracing` names it, and ");
    assert_has(
        &findings,
        "`test-physics/joints`: `engine.physics.joints` names it, and Cargo cannot reach",
    );
    assert_has(errors, "Findings: 3.");

    let waivers = "'test-game/easy-mode' = 'a'\n'test-engine/*' = 'b'\n'test-physics/joints' = 'c'\n'x/y' = 'd'";
    let expected = (
        "Cargo features and settings agree. Waived: 3.\n",
        "warning: the waiver of `x/y` meets no finding\n",
    );
    assert_eq!(audit(waivers), (true, expected.0.into(), expected.1.into()));
    assert_has(audit("'test-game/easy-mode' = ''").2, "the reason");
}
