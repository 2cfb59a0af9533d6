//! Large inputs whose cost must stay in proportion. Each function prepares its input, measures one
//! piece of work, checks the values that it gave, and returns the measure.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use config_core::console::Console;
use config_core::{Config, Settings};
use serde_json::{Value, json};

use crate::declared::Module0;
use crate::files;
use crate::workload::{FIELDS, fields, modules, section};

/// Runs the work once, and gives what it cost: seconds, or bytes at the peak.
pub type Meter = fn(&mut dyn FnMut()) -> f64;

/// How many modules [`register`] is given, beside a tenth of them.
pub const LATE_MODULES: usize = 500;

#[derive(Settings)]
#[settings(module = "level")]
struct Level {
    #[setting(read_write)]
    tiles: Vec<u32>,
    #[setting(read_write)]
    width: u32,
}

/// Loads a file with a list of 2 MiB. The key after the list may be misspelt.
pub fn long_list(meter: Meter, is_misspelt: bool) -> Result<f64> {
    // Three digits and a comma each.
    let tiles: Vec<u32> = (0..(2 << 20) / 4).map(|index| 100 + index % 900).collect();
    let key = if is_misspelt { "widht" } else { "width" };
    let folder = files::scratch()?;
    let file = folder.path().join("level.json");
    fs::write(&file, format!("{{\"level\": {{\n\"tiles\": {},\n\"{key}\": 7\n}}}}", json!(tiles)))?;

    // A game prints its warnings, so finding their lines is a part of the work.
    let (cost, (config, warnings)) = measure(meter, || {
        let config = Config::builder().module::<Level>().file(&file).load()?;
        let warnings: String = config.warnings().iter().map(ToString::to_string).collect();
        Ok((config, warnings))
    })?;

    let level = config.snapshot::<Level>()?;
    ensure!(level.tiles == tiles, "the list changed");
    if is_misspelt {
        let is_helpful = warnings.contains("level.json:3") && warnings.contains("`width`");
        ensure!(level.width == 0 && is_helpful, "a wrong report: {warnings}");
    } else {
        ensure!(level.width == 7 && warnings.is_empty(), "a wrong load: {warnings}");
    }
    Ok(cost)
}

/// Loads a file that has a `when` section for each of `count` tags. One of them is on.
pub fn tags(meter: Meter, count: usize) -> Result<f64> {
    let mut root = Value::Null;
    for tag in 0..count {
        root["when"][format!("tag{tag}")] = json!({"level": {"width": tag}});
    }
    let (text, active) = (format!("{root:#}"), count / 2);
    let (cost, config) = measure(meter, || {
        let builder = Config::builder().module::<Level>().embedded("tags.json", &text);
        Ok(builder.tag(format!("tag{active}")).strict().load()?)
    })?;
    ensure!(config.get::<usize>("level.width")? == active, "the wrong section was applied");
    Ok(cost)
}

/// Loads a file with 1,000 typos among `keys` settings: half in a key, half in a module's name.
pub fn typos(meter: Meter, keys: usize) -> Result<f64> {
    let (mut root, mut misspelt) = (Value::Null, BTreeSet::new());
    for module in 0..500 {
        root[plugin(module)] = json!({"gian0": 1, "count1": module});
        root[format!("plguin{module}")] = json!({"gain0": 1});
        misspelt.extend([format!("{}.gian0", plugin(module)), format!("plguin{module}")]);
    }
    let text = format!("{root:#}");
    let (cost, (config, warnings)) = measure(meter, || {
        let builder = modules(keys)
            .map(plugin)
            .fold(Config::builder(), |builder, name| builder.module_at::<Module0>(name));
        let config = builder.embedded("typos.json", &text).load()?;
        let warnings = config.warnings();
        Ok((config, warnings))
    })?;

    let reported = warnings.iter().filter_map(|warning| warning.key()).map(str::to_owned);
    ensure!(reported.collect::<BTreeSet<_>>() == misspelt, "a typo was not reported");
    for module in 0..500 {
        let count: usize = config.get(&format!("{}.count1", plugin(module)))?;
        ensure!(count == module, "a value beside a typo was lost");
    }
    Ok(cost)
}

/// Registers `count` modules one by one, and keeps their handles. A file gives a value to each.
pub fn register(meter: Meter, count: usize) -> Result<f64> {
    let mut root = Value::Null;
    for module in 0..count {
        root["plugins"][plugin(module)] = json!({"count1": module});
    }
    let builder = Config::builder().passthrough("plugins");
    let config = builder.embedded("plugins.json", root.to_string()).strict().load()?;
    let (cost, handles) = measure(meter, || {
        let names = (0..count).map(|module| format!("plugins.{}", plugin(module)));
        Ok(names.map(|name| config.register_at::<Module0>(&name)).collect::<Result<Vec<_>, _>>()?)
    })?;
    for (module, handles) in handles.iter().enumerate() {
        ensure!(handles.count1.get() as usize == module, "a late module missed its value");
    }
    Ok(cost)
}

/// Loads a game with `count` mods of 20 settings each. `is_late` declares them after the load.
pub fn mods(meter: Meter, count: usize, is_late: bool) -> Result<f64> {
    let option =
        |n| format!("[properties.count{n}]\ntype = 'integer'\nmaximum = 9999\nx-persist = true\n");
    let text: String = (0..FIELDS).map(option).collect();
    let names: Vec<_> = (0..count).map(|module| format!("mods.{}", plugin(module))).collect();
    let file: String =
        names.iter().enumerate().map(|(at, name)| format!("{name}.count1 = {at}\n")).collect();
    let (cost, config) = measure(meter, || {
        let (early, late) = names.split_at(if is_late { 0 } else { count });
        let builder = Config::builder().passthrough("mods").embedded("game.toml", &file);
        let config = early
            .iter()
            .fold(builder, |all, name| all.declare(name, "mod.toml", &text))
            .strict()
            .load()?;
        late.iter().try_for_each(|name| config.declare(name, "mod.toml", &text))?;
        Ok(config)
    })?;
    for (at, name) in names.iter().enumerate() {
        ensure!(config.get::<usize>(&format!("{name}.count1"))? == at, "a mod missed its value");
    }
    Ok(cost)
}

/// Tunes an eighth of the `keys` in a TOML file, and measures the console's `save`.
pub fn save(meter: Meter, keys: usize) -> Result<f64> {
    // The tuning goes all through the file: every sixth of the settings that can change.
    let live = (0..keys).filter(|key| fields(0).nth(key % FIELDS).is_some_and(|f| f.is_live()));
    let tuned: BTreeSet<usize> = live.step_by(6).take(keys / 8).collect();
    let (mut before, mut after, mut commands) = (String::new(), String::new(), Vec::new());
    for module in modules(keys) {
        let name = section(module);
        before += &format!("[{name}]\n");
        after += &format!("[{name}]\n");
        for (index, field) in fields(module).enumerate() {
            let mut line = format!("{} = {}", field.name, field.changed());
            before += &format!("{line}\n");
            if tuned.contains(&(module * FIELDS + index)) {
                line = format!("{} = {}", field.name, field.overridden());
                commands.push(format!("{name}.{line}"));
            }
            after += &format!("{line}\n");
        }
    }
    let folder = files::scratch()?;
    let file = folder.path().join("tuning.toml");
    fs::write(&file, before)?;
    let mut console = Console::new(files::builder(keys).file(&file).strict().load()?);
    let mut run = |line: &str| {
        let reply = console.run(&mut (), line);
        ensure!(!reply.is_error, "{line}: {}", reply.text);
        Ok(())
    };
    commands.iter().try_for_each(|line| run(line))?;

    let (cost, ()) = measure(meter, || run("save"))?;
    ensure!(fs::read_to_string(&file)? == after, "the saved text is wrong");
    Ok(cost)
}

/// The cost of `work`, and its result, which is dropped off the meter.
pub fn measure<T>(meter: Meter, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut result = None;
    let cost = meter(&mut || result = Some(work()));
    Ok((cost, result.expect("a meter runs its work")?))
}

fn plugin(module: usize) -> String {
    format!("plugin{module}")
}
