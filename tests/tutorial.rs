//! Follows `docs/tutorial.md` in a new crate outside the checkout, block by block.
//!
//! `TUTORIAL_SOURCE` says where that crate takes the library from, as in `git = 'file:///…'`.
//! `TUTORIAL_PAGE` names another page to follow, such as that of an earlier release.

// Elsewhere no variable keeps the game out of the user's own data folder.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const PAGE: &str = include_str!("../docs/tutorial.md");

#[test]
fn the_tutorial_works_as_it_is_written() {
    let (folder, tests) = (tempfile::tempdir().unwrap(), env!("CARGO_MANIFEST_DIR"));
    let folder = folder.path();
    let source = env::var("TUTORIAL_SOURCE").unwrap_or(format!("path = '{tests}/../config-core'"));
    let page =
        env::var("TUTORIAL_PAGE").map_or(PAGE.into(), |path| fs::read_to_string(path).unwrap());
    let page = page.replace(r#"git = "<this repository's URL>""#, &source);
    fs::create_dir(folder.join("src")).unwrap();
    fs::copy(format!("{tests}/../Cargo.lock"), folder.join("Cargo.lock")).unwrap();

    let (mut said, mut printed) = (String::new(), String::new());
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "console" {
            said += text;
            for command in text.lines().filter_map(|line| line.strip_prefix("$ ")) {
                printed += &format!("$ {command}\n{}", run(folder, command));
            }
            continue;
        }
        let (comment, text) = text.split_once('\n').unwrap();
        let file = folder.join(comment.trim_start_matches(['/', '#', ' ']));
        let content = if language == "diff" { patched(&file, text) } else { text.to_owned() };
        fs::write(file, content).unwrap();
    }
    assert!(folder.join("releases/1.0.json").is_file());
    assert!(said == printed, "the commands printed:\n{printed}");
}

fn patched(file: &Path, diff: &str) -> String {
    let without = |mark| -> String {
        diff.split_inclusive('\n')
            .filter(|line| !line.starts_with(mark))
            .map(|it| &it[1..])
            .collect()
    };
    let (content, old) = (fs::read_to_string(file).unwrap(), without('+'));
    assert_eq!(content.matches(&old).count(), 1, "{diff}");
    content.replace(&old, &without('-'))
}

fn run(folder: &Path, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", &format!("{command} 2>&1")])
        .current_dir(folder)
        .env("XDG_DATA_HOME", folder.join("data"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"))
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        // Building this test has fetched all that the library in the checkout needs.
        .env("CARGO_NET_OFFLINE", env::var_os("TUTORIAL_SOURCE").is_none().to_string())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}
