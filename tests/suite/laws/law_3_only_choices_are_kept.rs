//! What came from a variable, an override or another editor never reaches a store or file because
//! its neighbour was written.

use std::collections::BTreeMap;
use std::fs;

use config_core::console::Console;
use config_core::{Builder, Config, Error, Settings, UserData};
use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Verdict, check_seeds, same};
use crate::fixture::Size;
use crate::operations::variable;

#[derive(Settings)]
#[settings(module = "g")]
struct Parts {
    #[setting(read_write, persist, default = SIZE)]
    size: Size,
    #[setting(read_write, persist, default = Window { inner: SIZE, border: 1 })]
    window: Window,
    #[setting(read_write, persist, default = Light::Spot { angle: 1, reach: 1 })]
    light: Light,
    #[setting(read_write, persist, default = vec![1, 1])]
    list: Vec<u32>,
    #[setting(read_write, persist, default = BTreeMap::from([("a".into(), 1)]))]
    plain: BTreeMap<String, u32>,
    #[setting(read_write, persist, merge, default = BTreeMap::from([("a".into(), 1)]))]
    merged: BTreeMap<String, u32>,
}

const SIZE: Size = Size { width: 1, height: 1 };

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Window {
    inner: Size,
    border: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Light {
    Off,
    Spot { angle: u32, reach: u32 },
}

/// Each setting with its leaves, and whether a variable can name them.
const SETTINGS: [(&str, &[&str], bool); 6] = [
    ("g.size", &["width", "height"], true),
    ("g.window", &["inner.width", "inner.height", "border"], true),
    ("g.light", &["Spot.angle", "Spot.reach"], false),
    ("g.list", &["0", "1"], false),
    ("g.plain", &["a", "b", "c"], false),
    ("g.merged", &["a", "b", "c"], false),
];

/// The value that nobody chose.
const PASSING: u32 = 900;

#[test]
fn a_variable_or_override_never_reaches_the_store() {
    let data = UserData::temporary().unwrap();
    let launch = || Config::builder().module::<Parts>().user_data(data.clone());
    check_seeds(150, |random, story| {
        let case = Case::random(random);
        launch().load()?.reset(case.setting)?;
        let config = case.with_passing_value(launch(), random, story).load()?;
        let mut chosen = BTreeMap::new();
        for _ in 0..random.u8(1..4) {
            let (leaf, number) = case.choice(random);
            let key = format!("{}.{leaf}", case.setting);
            let mut whole: Value = config.get(case.setting)?;
            *part(&mut whole, leaf) = json!(number);
            let way = random.choice(["by path", "for a restart", "by name", "by handle"]).unwrap();
            story.push(format!("set {key} to {number}, {way}"));
            match way {
                "by path" => config.set(&key, number)?,
                "for a restart" => config.set_on_restart(&key, number)?,
                "by name" => config.set(case.setting, &whole)?,
                _ => set_by_handle(&config, case.setting, whole)?,
            }
            same("the passing value", config.get(&case.passing_key)?, PASSING)?;
            chosen.insert(leaf, number);
            case.compare(&launch().load()?, &chosen)?;
            if way == "for a restart" {
                // An earlier `set` may still hide it, and a whole write would then undo it.
                break;
            }
        }
        launch().load()?.reset(case.setting)?;
        Ok(())
    });
}

#[test]
fn a_variable_an_override_or_another_editors_change_never_reaches_a_file() {
    let folder = tempfile::tempdir().unwrap();
    check_seeds(80, |random, story| {
        let case = Case::random(random);
        let path = folder.path().join(if random.bool() { "s.json" } else { "s.toml" });
        fs::write(&path, "")?;
        let launch = || Config::builder().module::<Parts>().file(&path);
        let config = if random.bool() {
            case.with_passing_value(launch(), random, story).load()?
        } else {
            story.push(format!("the game sets {} temporarily", case.passing_key));
            let config = launch().load()?;
            config.set_temporary(&case.passing_key, PASSING)?;
            config
        };
        let mut console = Console::new(config.clone());
        let choices: Vec<_> = (0..random.u8(1..3)).map(|_| case.choice(random)).collect();
        let lines = choices.iter().map(|(leaf, n)| format!("{}.{leaf} = {n}", case.setting));
        for line in lines.chain(["save".into()]) {
            let reply = console.run(&mut (), &line);
            story.push(format!("{line} gave {}", reply.text));
            same("an error", reply.is_error, false)?;
        }
        case.compare(&launch().load()?, &choices.into_iter().collect())?;
        same("the passing value", config.get(&case.passing_key)?, PASSING)
    });
}

/// One setting, of which one leaf has the passing value, and whose other leaves are written.
struct Case {
    setting: &'static str,
    passing_key: String,
    neighbours: Vec<&'static str>,
    has_variables: bool,
}

impl Case {
    fn random(random: &mut Rng) -> Self {
        let (setting, leaves, has_variables) = random.choice(SETTINGS).unwrap();
        let mut neighbours = leaves.to_vec();
        let passing = neighbours.remove(random.usize(..leaves.len()));
        Self { setting, passing_key: format!("{setting}.{passing}"), neighbours, has_variables }
    }

    fn with_passing_value(
        &self,
        game: Builder,
        random: &mut Rng,
        story: &mut Vec<String>,
    ) -> Builder {
        if self.has_variables && random.bool() {
            story.push(format!("{}={PASSING}", variable(&self.passing_key)));
            game.env_from("X", [(variable(&self.passing_key), PASSING.to_string())])
        } else {
            story.push(format!("--set {}={PASSING}", self.passing_key));
            game.overrides([format!("{}={PASSING}", self.passing_key)])
        }
    }

    fn choice(&self, random: &mut Rng) -> (&'static str, u32) {
        (random.choice(&self.neighbours).unwrap(), random.u32(1..5))
    }

    /// The next start has the default with the chosen leaves, and nothing else.
    fn compare(&self, next_start: &Config, chosen: &BTreeMap<&str, u32>) -> Verdict {
        let mut expected = next_start.setting(self.setting)?.default_value().unwrap();
        for (leaf, number) in chosen {
            *part(&mut expected, leaf) = json!(number);
        }
        let found: Value = next_start.get(self.setting)?;
        if found == expected {
            return Ok(());
        }
        Err(format!("the next start has {found}, expected {expected}").into())
    }
}

fn part<'a>(whole: &'a mut Value, leaf: &str) -> &'a mut Value {
    leaf.split('.').fold(whole, |node, name| match name.parse::<usize>() {
        Ok(index) => &mut node[index],
        Err(_) => &mut node[name],
    })
}

fn set_by_handle(config: &Config, setting: &str, whole: Value) -> Result<(), Error> {
    let parts = config.api::<Parts>()?;
    match setting {
        "g.size" => parts.size.set(serde_json::from_value(whole).unwrap()),
        "g.window" => parts.window.set(serde_json::from_value(whole).unwrap()),
        "g.light" => parts.light.set(serde_json::from_value(whole).unwrap()),
        "g.list" => parts.list.set(serde_json::from_value(whole).unwrap()),
        "g.plain" => parts.plain.set(serde_json::from_value(whole).unwrap()),
        _ => parts.merged.set(serde_json::from_value(whole).unwrap()),
    }
}
