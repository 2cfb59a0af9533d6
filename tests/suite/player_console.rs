//! The console that a game can ship, and completion.

use std::collections::BTreeMap;

use config_core::console::Console;
use config_core::{Config, Settings, UserData};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fixture::{Size, assert_has, files, value};
use crate::laws::{check_seeds, same};

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Quality {
    Low,
    High,
}

#[derive(Settings)]
#[settings(module = "p", read_write)]
struct Player {
    #[setting(persist, default = 5, range = 0..=9)]
    volume: u8,
    #[setting(persist, default = Size { width: 3, height: 4 })]
    size: Size,
    #[setting(persist)]
    device: String,
    #[setting(readonly, persist)]
    smooth: bool,
    #[setting(persist, preset, default = Quality::High)]
    quality: Quality,
    #[setting(persist, confirm)]
    fullscreen: bool,
    #[setting(cheat)]
    god: bool,
    gravity: i8,
    #[setting(persist, hidden, default = BTreeMap::from([("Xanadu".into(), 1)]))]
    unlisted: BTreeMap<String, u8>,
    #[setting(persist, secret, default = "Xyzzy", alias = "old_token")]
    token: String,
}

fn launch(data: &UserData) -> Config {
    let presets = "presets.'p.quality'.Low.p.fullscreen = true";
    Config::builder()
        .module::<Player>()
        .embedded("Xfile.toml", presets)
        .user_data(data.clone())
        .load()
        .unwrap()
}

#[test]
fn it_stores_choices_and_cheats_only_while_the_game_allows() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    let mut console = Console::for_player(config.clone());
    for (line, answer) in [
        ("p.volume += 2; p.size.width = 8", "p.size.width = 8"),
        ("toggle p.smooth", "after a restart"),
        ("p.gravity = 1", "no option"),
        ("toggle p.fullscreen", "change it in the options"),
        ("p.quality = Low", "change it in the options"),
        ("p.god = on", "cheats are off"),
        ("cheats on", "unknown name"),
        ("p.token", "unknown name"),
        ("help p.volume", "from 0 to 9"),
        ("reset p.size", r#""width":3"#),
    ] {
        assert_has(console.run(&mut (), line).text, answer);
    }
    console.allow_cheats(true);
    console.run(&mut (), "p.god = on");
    assert_eq!([value(&config, "p.god"), value(&launch(&data), "p.god")], [true, false]);
    console.allow_cheats(false);
    assert_eq!(value(&config, "p.god"), false);
    assert_eq!(
        ["p.volume", "p.smooth"].map(|key| value(&launch(&data), key)),
        [Value::from(7), true.into()]
    );
}

#[test]
fn random_lines_touch_no_file_show_no_secret_and_change_only_options() {
    let (folder, data) = (tempfile::tempdir().unwrap(), UserData::temporary().unwrap());
    let [script, new] =
        ["script.cfg", "new.json"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&script, "p.gravity = 9\nXscript").unwrap();
    let before = files(folder.path());
    let commands = "help list find explain toggle reset undo diff save watch exec cheats quit";
    let names = "p p. p.volume p.size p.size.width p.device p.smooth p.quality p.fullscreen p.god p.gravity \
        p.unlisted p.unlisted. p.unlisted.x p.unliste p.token p.old_token p.toke token p.\"token\"";
    let values = "on off 1 9 Low High {} {\"width\":1} null \"\" ' \" # ;";
    let words = |all: &'static str| all.split_whitespace().collect::<Vec<_>>();
    let (commands, names, values) =
        (words(commands), words(names), [words(values), vec![&script, &new]].concat());
    let fixed = |config: &Config| {
        ["fullscreen", "god", "gravity", "unlisted", "token"]
            .map(|it| value(config, &format!("p.{it}")))
    };
    let original = fixed(&launch(&data));
    check_seeds(60, |random, story| {
        let config = launch(&data);
        let mut console = Console::for_player(config.clone());
        for _ in 0..60 {
            let [command, name, value] =
                [&commands, &names, &values].map(|all| *random.choice(all).unwrap());
            let lines = [
                format!("{name} {} {value}", random.choice(["=", "=", "+=", ""]).unwrap()),
                format!("{command} {}", random.choice([name, value, ""]).unwrap()),
                format!("{name}; {command} {value}"),
            ];
            let line = random.choice(lines).unwrap();
            story.push(line.clone());
            let told = console.run(&mut (), &line).text + &console.complete(&line).concat();
            // Each text that it must not show has an X, and it may only echo the names of the two.
            let names_them =
                ["token", "unlisted"].iter().any(|it| told.contains(it) && !line.contains(it));
            same(
                &told,
                told.replace(&script, "").replace(&new, "").contains('X')
                    && !told.contains("PREFIX")
                    && !told.contains("TEXT")
                    || names_them,
                false,
            )?;
        }
        same(
            "the others",
            [fixed(&config), fixed(&launch(&data))],
            [original.clone(), original.clone()],
        )?;
        same("the files", files(folder.path()), before.clone())
    });
}

#[test]
fn a_line_is_completed_at_its_end() {
    let config = launch(&UserData::temporary().unwrap());
    config.set_options("p.device", [("hw:0", "Speakers"), ("USB set", "Headset")]).unwrap();
    let mut console = Console::<()>::new(config);
    let give = console.command("give ITEM COLOR", "", |_, _| Ok(String::new())).unwrap();
    give.completions(
        |before| if before.is_empty() { vec!["sword".into()] } else { vec!["red".into()] },
    );
    for (line, completions) in [
        ("un", &["undo", "unwatch"][..]),
        ("p.g", &["p.god", "p.gravity"]),
        ("p.un", &[]),
        ("undo; reset p.size.", &["undo; reset p.size.width", "undo; reset p.size.height"]),
        ("p.quality = l", &["p.quality = Low"]),
        ("p.god=", &["p.god=true", "p.god=false"]),
        ("p.device = ", &["p.device = hw:0", "p.device = \"USB set\""]),
        ("give s", &["give sword"]),
        ("give sword ", &["give sword red"]),
        ("# p.", &[]),
    ] {
        assert_eq!(console.complete(line), completions, "{line}");
    }
}

#[test]
fn a_built_in_command_can_be_removed_and_replaced() {
    let mut console = Console::<()>::new(launch(&UserData::temporary().unwrap()));
    assert!(console.command("save", "", |_, _| Ok(String::new())).is_err());
    assert!(console.remove("save") && console.remove("exec") && !console.remove("exec"));
    console.command("save", "Saves the game.", |_, _| Ok("game saved".into())).unwrap();
    assert_eq!(console.run(&mut (), "save").text, "game saved");
    assert!(
        console.run(&mut (), "exec x").text.contains("unknown name")
            && !console.run(&mut (), "help").text.contains("exec")
    );
}
