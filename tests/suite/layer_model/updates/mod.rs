//! Random writes in builds that declare different things, on two machines that sync, against law 6.

mod builds;
mod model;

use config_core::userdata::CloudImport;
use config_core::{Builder, Config};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::choices::Machine;
use crate::laws::{Verdict, check_seeds, same};
use builds::{BUILDS, Build};
use model::{LEAVES, Leaves, Model, has};

/// The player's file, or else UserData, and whether there is a file for the device.
#[derive(Clone, Copy, Debug)]
struct Keeping(Option<&'static str>, bool);

#[test]
fn choices_in_user_data_change_only_by_writes_that_name_them() {
    check(&[Keeping(None, false), Keeping(None, true)]);
}

#[test]
fn choices_in_files_change_only_by_writes_that_name_them() {
    check(&["player.toml", "player.json", "player.ron"].map(|name| Keeping(Some(name), true)));
}

fn check(keepings: &[Keeping]) {
    let seeds = std::env::var("SEEDS").map_or(120, |it| it.parse().unwrap());
    check_seeds(seeds, |random, story| {
        let (keeping, machines) =
            (*random.choice(keepings).unwrap(), [Machine::new(), Machine::new()]);
        story.push(format!("{keeping:?}"));
        let mut model = Model::new(keeping.1);
        for _ in 0..random.u8(2..12) {
            if random.u8(..4) == 0 {
                story.push("sync, and go to the other machine".into());
                keeping.sync(&machines[model.machine], &machines[1 - model.machine])?;
                model.machine = 1 - model.machine;
            }
            let index = random.usize(..BUILDS.len());
            story.push(format!("start build {index}"));
            let (build, machine) = (&BUILDS[index], &machines[model.machine]);
            let config = keeping.of(machine, (build.builder)()).load()?;
            model.start(build);
            compare(&config, build, &model)?;
            for _ in 0..random.u8(..5) {
                write(&config, build, &mut model, random, story)?;
                compare(&config, build, &model)?;
            }
            config.flush()?;
        }
        Ok(())
    });
}

impl Keeping {
    fn of(self, machine: &Machine, builder: Builder) -> Builder {
        let builder = match self.0 {
            Some(name) => builder.player_file(machine.path(name)),
            None => builder.user_data(machine.data.clone()),
        };
        if self.1 { builder.device_file(machine.path("device.toml")) } else { builder }
    }

    fn sync(self, from: &Machine, to: &Machine) -> Verdict {
        match self.0 {
            Some(name) if from.path(name).exists() => to.write(name, &from.read(name)),
            Some(_) => {}
            None => match to.data.import_cloud(&from.data.export_cloud()?)? {
                CloudImport::Newer | CloudImport::Same => {}
                other => return Err(format!("the import was {other:?}").into()),
            },
        }
        Ok(())
    }
}

fn write(
    config: &Config,
    build: &Build,
    model: &mut Model,
    random: &mut Rng,
    story: &mut Vec<String>,
) -> Verdict {
    let leaf =
        *random.choice(&Vec::from_iter(LEAVES.into_iter().filter(|it| has(build, it)))).unwrap();
    let ((key, factor), shown) = (build.spelling(leaf), read(config, build));
    let (setting, part) = leaf.split_once('.').unwrap_or((leaf, ""));
    if random.u8(..4) == 0 {
        let (named, key) = match random.u8(..8) {
            0 => ("", "k".into()),
            1 | 2 => (setting, build.spelling(setting).0),
            _ => (leaf, key),
        };
        story.push(format!("reset {key}"));
        match config.reset(&key) {
            Ok(()) => model.reset(build, named),
            // The default's slot may be taken.
            Err(_) if named.starts_with("slots.") => {}
            Err(error) => return Err(error.into()),
        }
        return Ok(());
    }
    let name = *random.choice(build.moves).unwrap();
    if leaf == "moves" {
        story.push(format!("toggle {name}"));
        let mut moves: Vec<String> = config.get(&key)?;
        match moves.iter().position(|it| it == name) {
            Some(index) => drop(moves.remove(index)),
            None => moves.push(name.into()),
        }
        model.toggle(build, name);
        return Ok(config.set(&key, moves)?);
    }
    let value = match setting {
        "keys" | "slots" if random.u8(..3) == 0 => Value::Null,
        "keys" => json!(name),
        _ => json!(random.u64(1..=build.widest_fov)),
    };
    let is_taken = |(other, slot): (&&str, &Value)| {
        other.starts_with("slots") && *other != leaf && *slot == value
    };
    let breaks_rule = setting == "slots" && !value.is_null() && shown.iter().any(is_taken);
    let is_by_whole = !part.is_empty() && shown[leaf] != value && random.bool();
    story.push(format!("set {key} = {value}, through the whole value: {is_by_whole}"));
    let outcome = if is_by_whole {
        let mut whole: Value = config.get(&build.spelling(setting).0)?;
        whole[part] = value.clone();
        config.set(&build.spelling(setting).0, whole)
    } else {
        config.set(&key, value.as_u64().map_or(value.clone(), |it| json!(it * factor)))
    };
    story.extend(outcome.as_ref().err().map(|error| error.to_string()));
    // Where the player's own entries clash, a write may be refused for one that is not shown.
    if model.values(build).contains_key(leaf) {
        same("refused", outcome.is_err(), breaks_rule)?;
    }
    if outcome.is_ok() {
        model.set(build, leaf, value);
        // A whole map comes back as it was written, so without a default entry that no longer clashes.
        for (other, now) in model.values(build).into_iter().filter(|_| is_by_whole) {
            if other != leaf && other.starts_with(setting) && now != shown[other] {
                model.set(build, other, shown[other].clone());
            }
        }
    }
    Ok(())
}

fn read(config: &Config, build: &Build) -> Leaves {
    let read = |leaf| {
        let (key, factor) = build.spelling(leaf);
        let value: Value = config.get(&key).unwrap_or_default();
        (leaf, value.as_u64().map_or(value, |it| json!(it / factor)))
    };
    LEAVES.into_iter().filter(|leaf| has(build, leaf)).map(read).collect()
}

fn compare(config: &Config, build: &Build, model: &Model) -> Verdict {
    let found = read(config, build);
    model.values(build).iter().try_for_each(|(leaf, expected)| same(leaf, &found[leaf], expected))
}
