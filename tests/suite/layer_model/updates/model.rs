//! Law 6 on flat leaves: what is stored, and what each build makes of it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::builds::Build;

/// `null` is a removed entry.
pub type Leaves = BTreeMap<&'static str, Value>;

pub const LEAVES: [&str; 12] = [
    "fov", "rate", "extra", "pad.x", "pad.y", "moves", "keys.a", "keys.n", "keys.t", "slots.a",
    "slots.n", "slots.t",
];
/// Among a device's leaves: `rate` was reset there, so the choice that all machines share does not count.
const IGNORES_SHARED: &str = "ignores shared";

/// The leaves of each version, and those that the one before had when it last ran.
#[derive(Clone, Debug, Default)]
pub struct Store([(Leaves, Leaves); 3]);

#[derive(Clone, Debug, Default)]
pub struct Model {
    shared: Store,
    devices: [Store; 2],
    pub machine: usize,
    has_device_file: bool,
}

impl Store {
    fn read(&self, version: usize) -> Leaves {
        let (mut own, seen) = self.0[version - 1].clone();
        if version > 1 {
            let older = self.read(version - 1);
            for leaf in seen.keys().chain(older.keys()).filter(|it| seen.get(*it) != older.get(*it))
            {
                own.remove(leaf);
                own.extend(older.get(leaf).map(|value| (*leaf, value.clone())));
            }
        }
        own
    }

    fn catch_up(&mut self, version: usize) -> &mut Leaves {
        let older = if version > 1 { self.read(version - 1) } else { Leaves::new() };
        self.0[version - 1] = (self.read(version), older);
        &mut self.0[version - 1].0
    }
}

impl Model {
    pub fn new(has_device_file: bool) -> Self {
        Self { has_device_file, ..Self::default() }
    }

    /// In UserData, a build that shares `rate` still finds the choice that another has kept for the device.
    fn has_local_rate(&self, build: &Build) -> bool {
        let device = self.devices[self.machine].read(build.version);
        build.is_extended || !self.has_device_file && device.contains_key("rate")
    }

    pub fn start(&mut self, build: &Build) {
        self.shared.catch_up(build.version);
        self.devices[self.machine].catch_up(build.version);
    }

    pub fn set(&mut self, build: &Build, leaf: &'static str, value: Value) {
        let is_local = leaf == "rate" && self.has_local_rate(build);
        let store = if is_local { &mut self.devices[self.machine] } else { &mut self.shared };
        let leaves = store.catch_up(build.version);
        if value.is_null() && default(build, leaf).is_null() {
            leaves.remove(leaf);
        } else {
            leaves.insert(leaf, value);
        }
    }

    /// Takes a move out of the stored list, or puts it at the end. The others stay, known or not.
    pub fn toggle(&mut self, build: &Build, name: &str) {
        let stored = self.shared.read(build.version).remove("moves");
        let mut moves = stored.and_then(|it| it.as_array().cloned()).unwrap_or_default();
        match moves.iter().position(|it| it == name) {
            Some(index) => drop(moves.remove(index)),
            None => moves.push(name.into()),
        }
        self.set(build, "moves", moves.into());
    }

    /// `key` is a leaf, a setting, or empty for all the settings of this build.
    pub fn reset(&mut self, build: &Build, key: &str) {
        let is_named = |leaf: &str| leaf.starts_with(key) && (leaf != "extra" || build.is_extended);
        let is_local = |leaf: &str| leaf == "rate" && build.is_extended;
        let shared = self.shared.catch_up(build.version);
        shared.retain(|leaf, _| !is_named(leaf) || is_local(leaf));
        if is_named("rate") && (build.is_extended || !self.has_device_file) {
            let device = self.devices[self.machine].catch_up(build.version);
            device.remove("rate");
            device.extend(shared.get("rate").map(|_| (IGNORES_SHARED, json!(true))));
        }
    }

    /// What a build shows. It lacks the slots if the player's own clash, since either may then give way.
    pub fn values(&self, build: &Build) -> Leaves {
        let mut stored = self.shared.read(build.version);
        if self.has_local_rate(build) {
            let device = self.devices[self.machine].read(build.version);
            stored.retain(|leaf, _| *leaf != "rate" || !device.contains_key(IGNORES_SHARED));
            stored.extend(device);
        }
        let is_slot = |leaf: &str, value: &Value| leaf.starts_with("slots") && !value.is_null();
        let taken: Vec<_> =
            stored.iter().filter(|(leaf, value)| is_slot(leaf, value)).map(|it| it.1).collect();
        let is_known = |name: &Value| build.moves.iter().any(|known| name == known);
        let value = |leaf: &'static str| match (stored.get(leaf), default(build, leaf)) {
            (Some(Value::Array(moves)), _) => {
                moves.iter().filter(|it| is_known(it)).cloned().collect()
            }
            (Some(name), default) if name.is_string() && !is_known(name) => default,
            (Some(fov), default) if leaf == "fov" && fov.as_u64() > Some(build.widest_fov) => {
                default
            }
            (Some(value), _) => value.clone(),
            (None, default) if is_slot(leaf, &default) && taken.contains(&&default) => Value::Null,
            (None, default) => default,
        };
        let has_clash = (0..taken.len()).any(|index| taken[..index].contains(&taken[index]));
        let leaves = LEAVES
            .into_iter()
            .filter(|leaf| has(build, leaf) && !(has_clash && leaf.starts_with("slots")));
        leaves.map(|leaf| (leaf, value(leaf))).collect()
    }
}

pub fn has(build: &Build, leaf: &str) -> bool {
    build.is_extended || !["extra", "pad.y"].contains(&leaf)
}

fn default(build: &Build, leaf: &str) -> Value {
    match leaf {
        "moves" => json!([]),
        "keys.n" | "slots.n" => Value::Null,
        "keys.t" | "slots.t" if !build.is_extended => Value::Null,
        "keys.a" | "keys.t" => json!("Jump"),
        "slots.t" => json!(2),
        _ => json!(1),
    }
}
