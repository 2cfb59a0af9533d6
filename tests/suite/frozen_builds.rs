//! Real builds of `tests/frozen`: a game whose engine comes through a path or from git.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fixture::assert_has;

struct Workspace(PathBuf);

struct Build {
    /// The crates of the workspace that were compiled.
    compiled: Vec<&'static str>,
    log: String,
}

impl Workspace {
    /// The dependencies stay built from one run to the next.
    fn new(is_from_git: bool) -> Self {
        let (tests, scratch) =
            (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
        let this = Self(scratch.join("frozen"));
        let _ = fs::remove_dir_all(&this.0);
        let library = format!("config-core.path = '{}/../config-core'", tests.display());
        let start = |name| {
            format!(
                "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n[dependencies]\n"
            )
        };
        this.write("engine/Cargo.toml", &format!("{}config-core = '0.1'\n", start("engine")));
        this.write("engine/src/lib.rs", include_str!("../frozen/engine.rs"));
        let mut engine = "path = '../engine'".to_owned();
        if is_from_git {
            let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@a.test commit -qm a";
            assert!(
                Command::new("sh")
                    .args(["-c", commit])
                    .current_dir(this.0.join("engine"))
                    .status()
                    .unwrap()
                    .success()
            );
            engine = format!("git = 'file://{}/engine'", this.0.display());
        }
        // Only the game is optimised, to save time.
        let rest = "[workspace]\n[profile.release.package.'*']\nopt-level = 0\n[patch.crates-io]";
        let manifest = format!(
            "{}clap = '4'\nengine.{engine}\n{library}\nconfig-core.features = ['cli']\n{rest}\n{library}\n",
            start("game")
        );
        this.write("game/Cargo.toml", &manifest);
        this.write("game/src/main.rs", include_str!("../frozen/game.rs"));
        // Or the engine would be taken for a member of this repository's workspace.
        this.write("Cargo.toml", "[workspace]\nexclude = ['game']\nmembers = ['engine']");
        fs::copy(tests.join("../Cargo.lock"), this.0.join("game/Cargo.lock")).unwrap();
        this
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.0.join(name).with_file_name("")).unwrap();
        fs::write(self.0.join(name), text).unwrap();
    }

    fn program(&self) -> PathBuf {
        self.0.with_file_name("frozen-target/release/game")
    }

    /// Whether it succeeded, and all that it printed.
    fn shell(&self, line: &str) -> (bool, String) {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("exec 2>&1; game() {{ \"$GAME\" --data-dir data \"$@\"; }}; {line}"),
        ]);
        shell
            .current_dir(self.0.join("game"))
            .env("GAME", self.program())
            .env("CARGO", env!("CARGO"));
        let output =
            shell.env("CARGO_TARGET_DIR", self.0.with_file_name("frozen-target")).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        let (succeeded, printed) = self.shell(line);
        assert!(succeeded, "{line}:\n{printed}");
        printed
    }

    #[track_caller]
    fn build(&self, variables: &str, flags: &str) -> Build {
        let log =
            self.run(&format!("flags={flags} && {variables} \"$CARGO\" build --release $flags"));
        let compiled = ["engine", "game"]
            .into_iter()
            .filter(|name| log.contains(&format!("Compiling {name} ")));
        Build { compiled: compiled.collect(), log }
    }

    fn has_text(&self, text: &str) -> bool {
        fs::read(self.program()).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes())
    }
}

const UNCHANGED: &str = "64 Pip Low 4.2 true High 3\n";

/// One test, since its parts share a target folder.
#[test]
#[ignore = "builds a game several times; needs git"]
fn values_of_the_build() {
    for is_from_git in [true, false] {
        let workspace = Workspace::new(is_from_git);
        a_variable_rebuilds_only_what_it_concerns(&workspace);
        if !is_from_git {
            a_misspelt_variable_is_named_until_a_build_without_it(&workspace);
            a_profile_drives_the_build(&workspace);
            a_bad_value_is_a_compile_error(&workspace);
        }
    }
}

fn a_variable_rebuilds_only_what_it_concerns(workspace: &Workspace) {
    let log = workspace.build("", "").log;
    assert!(!log.contains("warning"), "{log}");
    for (variables, compiled, printed) in [
        ("CONFIG_CORE_OTHER=1", &[][..], UNCHANGED),
        ("CONFIG_CORE_RIG_MAX_BONES=8", &["engine", "game"], "8 Pip Low 4.2 true High 3\n"),
        ("CONFIG_CORE_RIG_MAX_BONES=8", &[], "8 Pip Low 4.2 true High 3\n"),
        ("CONFIG_CORE_RIG_MAX_BONES=9", &["engine", "game"], "9 Pip Low 4.2 true High 3\n"),
        ("", &["engine", "game"], UNCHANGED),
        ("CONFIG_CORE_LIVES=5", &["game"], "64 Pip Low 4.2 true High 5\n"),
    ] {
        assert_eq!(workspace.build(variables, "").compiled, compiled, "{variables}");
        assert_eq!(workspace.run("game"), printed);
    }
}

fn a_misspelt_variable_is_named_until_a_build_without_it(workspace: &Workspace) {
    // The title makes Cargo compile the engine.
    workspace.build("CONFIG_CORE_RIG_TITLE=Zed CONFIG_CORE_RIG_MAX_BONE=8", "");
    let warnings = workspace.run("game settings check");
    assert_has(&warnings, "CONFIG_CORE_RIG_MAX_BONE has no effect");
    assert_has(&warnings, "did you mean `CONFIG_CORE_RIG_MAX_BONES`?");
    workspace.build("CONFIG_CORE_RIG_TITLE=Zed", "");
    assert!(!workspace.run("game settings check").contains("MAX_BONE"));
}

fn a_profile_drives_the_build(workspace: &Workspace) {
    const FROZEN: &str = "8 \"Zoë\" *{\\} VeryHigh 0.1 false VeryHigh 3\n";
    let check = || workspace.shell("game settings check --profile p.toml");
    let documents = || {
        workspace.run("game settings schema --out . && rm -f r.json && game settings release r.json && cat *.json")
    };
    workspace.build("", "");
    let thawed_documents = documents();
    assert!(workspace.has_text("only with outlines"));
    workspace.write(
        "game/p.toml",
        "[rig]\nmax_bones = 8\ntitle = '\"Zoë\" *{\\}'\ndetail = 'very-high'\n",
    );
    workspace.run("game --set rig.jump=0.1 --set rig.outlines=off --set rig.shadows=very-high settings freeze p.toml");
    assert!(!check().0);

    let flags = "$(game settings features p.toml)";
    workspace.build("CONFIG_CORE_RIG_MAX_BONES=99", flags);
    assert_eq!(workspace.run("game"), FROZEN);
    assert!(check().0 && !workspace.has_text("only with outlines"));
    assert!(workspace.build("", flags).compiled.is_empty());
    assert!(documents() == thawed_documents);
    let stale = "export CONFIG_CORE_LIVES=9; \"$CARGO\" build -q --release $(game settings features p.toml); game";
    assert_eq!(workspace.run(stale), FROZEN);
    workspace.build("", flags);

    workspace.write(
        "game/s.toml",
        "rig.jump = 9\nrig.quality = 'low'\npresets.'rig.quality'.low.rig.outlines = true",
    );
    let warnings = workspace.run("game --settings s.toml settings check");
    assert_has(&warnings, "warning: `rig.jump`: this is frozen in this build");
    assert_has(&warnings, "warning: `rig.outlines`: this is frozen in this build");
    assert_has(workspace.run("game --settings s.toml"), FROZEN);
    assert_has(
        workspace.run("WRITE=1 game"),
        "`rig.jump` is frozen in this build: change the build profile",
    );
    assert_has(workspace.run("game settings list"), "frozen by the build (CONFIG_CORE_RIG_JUMP)");
    assert_has(
        workspace.run("game settings explain rig.max_bones"),
        "* build (CONFIG_CORE_RIG_MAX_BONES)  8",
    );

    let own = "# Mine\n[env]\nOTHER = 'kept'\n";
    workspace.write("game/.cargo/config.toml", own);
    let write_config =
        || workspace.run("game settings features p.toml --cargo-config .cargo/config.toml");
    assert_eq!(write_config(), "\n");
    assert!(workspace.build("CONFIG_CORE_RIG_JUMP=9", "").compiled.is_empty());
    workspace.write("game/p.toml", "rig.max_bones = 7");
    assert_has(check().1, "has frozen it at 0.1, and the profile does not give it");
    write_config();
    workspace.build("", "");
    assert_eq!(workspace.run("game"), "7 Pip Low 4.2 true High 3\n");
    workspace.write("game/p.toml", "");
    assert_has(check().1, "this build has 7, and the profile leaves it at its default");
    write_config();
    assert_eq!(workspace.run("cat .cargo/config.toml").trim_end(), own.trim_end());
}

fn a_bad_value_is_a_compile_error(workspace: &Workspace) {
    for (key, text, reason) in [
        ("max_bones", "many", "which is no `usize`"),
        ("max_bones", "-1", "which is no `usize`"),
        ("max_bones", "1025", "which is outside its range `1..=1024`"),
        ("jump", "0.09", "which is outside its range `0.1..20.0`"),
        ("jump", "20", "which is outside its range"),
        ("jump", "1e300", "which is no `Real`"),
        ("outlines", "{}", "which is no `bool`"),
        ("detail", "High", "which is none of `VeryHigh`, `Low`"),
        ("shadows", "Ultra", "which is no `Detail`"),
        ("shadows", "very high", "which is no `Detail`"),
    ] {
        let variable = format!("CONFIG_CORE_RIG_{}", key.to_uppercase());
        let (succeeded, log) =
            workspace.shell(&format!("{variable}='{text}' \"$CARGO\" build --release"));
        assert!(!succeeded, "{variable}={text}");
        assert_has(log, &format!("{variable} gives `rig.{key}` the value `{text}`, {reason}"));
    }
    workspace.build("CONFIG_CORE_LIVES=13 CONFIG_CORE_RIG_JUMP=", "");
    assert_has(workspace.shell("game").1, "CONFIG_CORE_LIVES gave `lives` a bad value: unlucky");
}
