//! A module of small numbers, and random operations on it, for the property tests.

use std::collections::BTreeMap;

use config_core::figment::providers::Serialized;
use config_core::{Config, Error, Settings};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::fixture::Size;

#[derive(Settings, Debug, PartialEq)]
#[settings(module = "g", validate = ordered)]
pub struct World {
    #[setting(read_write, persist, default = 5, range = 0..=99)]
    pub volume: u32,
    #[setting(read_write, remote, default = 5, range = 0..=99)]
    pub speed: u32,
    #[setting(readonly, persist, remote, default = 5, range = 0..=99)]
    pub quality: u32,
    #[setting(read_write, persist(device), remote, default = Size { width: 5, height: 5 })]
    pub size: Size,
    #[setting(read_write, persist, merge, remote, default = BTreeMap::from([("a".into(), 5)]))]
    pub keys: BTreeMap<String, u32>,
    #[setting(read_write, persist, remote, default = 2)]
    pub near: u32,
    #[setting(read_write, persist(device), remote, default = 5)]
    pub far: u32,
    #[setting(read_write, remote, default = 8)]
    pub horizon: u32,
}

pub fn ordered(world: &World) -> Result<(), &'static str> {
    let is_ordered = [world.near, world.far, world.horizon].is_sorted();
    if is_ordered { Ok(()) } else { Err("`near`, `far` and `horizon` must be in that order") }
}

/// The key of one number: a setting, a struct's field or a map's entry.
pub type Leaf = &'static str;

/// What one layer says. `None` removes a map's entry.
pub type Leaves = BTreeMap<Leaf, Option<u32>>;

pub const READONLY: Leaf = "g.quality";
pub const NOT_REMOTE: Leaf = "g.volume";
pub const SIZE: [Leaf; 2] = ["g.size.width", "g.size.height"];
pub const RULED: [Leaf; 3] = ["g.near", "g.far", "g.horizon"];
pub const UNRULED: [Leaf; 7] =
    ["g.volume", "g.speed", READONLY, SIZE[0], SIZE[1], "g.keys.a", "g.keys.b"];
pub const OUT_OF_RANGE: Option<u32> = Some(100);

pub fn all_leaves() -> Vec<Leaf> {
    [&UNRULED[..], &RULED].concat()
}

#[derive(Clone, Debug)]
pub enum Operation {
    Set(Leaf, Option<u32>),
    SetTemporary(Leaf, Option<u32>),
    SetOnRestart(Leaf, Option<u32>),
    /// The width and the height, through the handle.
    SetSize([u32; 2]),
    SetSizeTemporary([u32; 2]),
    /// Of a leaf, or of the whole setting that holds it.
    ClearTemporary(&'static str),
    Reset(&'static str),
    SetLayer(&'static str, Leaves),
    SetRemoteLayer(&'static str, Leaves),
    RemoveLayer(&'static str),
}

impl Operation {
    pub fn random(random: &mut Rng, leaves: &[Leaf]) -> Self {
        if random.u8(..4) == 0 {
            Self::random_layer_change(random, leaves)
        } else {
            Self::random_write(random, leaves)
        }
    }

    pub fn random_write(random: &mut Rng, leaves: &[Leaf]) -> Self {
        let leaf = leaves[random.usize(..leaves.len())];
        let has_range = ["g.volume", "g.speed", READONLY].contains(&leaf);
        let number =
            if has_range && random.u8(..6) == 0 { OUT_OF_RANGE } else { number(random, leaf) };
        let size = [random.u32(4..=6), random.u32(4..=6)];
        let key = if random.bool() { leaf } else { setting_of(leaf) };
        match random.u8(..12) {
            0..3 => Self::Set(leaf, number),
            3..5 => Self::SetTemporary(leaf, number),
            5 => Self::SetOnRestart(leaf, number),
            6 => Self::SetSize(size),
            7 if random.bool() => Self::SetSize(size),
            7 => Self::SetSizeTemporary(size),
            8 | 9 if leaf == READONLY => Self::SetOnRestart(leaf, number),
            8 | 9 => Self::ClearTemporary(key),
            _ => Self::Reset(key),
        }
    }

    pub fn random_layer_change(random: &mut Rng, leaves: &[Leaf]) -> Self {
        let name = if random.bool() { "event.json" } else { "mod.json" };
        if random.u8(..3) == 0 {
            Self::RemoveLayer(name)
        } else if random.u8(..3) == 0 {
            Self::SetRemoteLayer(name, random_layer(random, leaves))
        } else {
            Self::SetLayer(name, random_layer(random, leaves))
        }
    }

    pub fn run(&self, config: &Config) -> Result<(), Error> {
        let size = || config.api::<World>().unwrap().size;
        match *self {
            Self::Set(leaf, number) => config.set(leaf, number),
            Self::SetTemporary(leaf, number) => config.set_temporary(leaf, number),
            Self::SetOnRestart(leaf, number) => config.set_on_restart(leaf, number),
            Self::SetSize([width, height]) => size().set(Size { width, height }),
            Self::SetSizeTemporary([width, height]) => size().set_temporary(Size { width, height }),
            Self::ClearTemporary(key) => config.clear_temporary(key),
            Self::Reset(key) => config.reset(key),
            Self::SetLayer(name, ref leaves) => {
                config.set_layer(name, provider(leaves))?;
                Ok(())
            }
            Self::SetRemoteLayer(name, ref leaves) => {
                config.set_remote_layer(name, document(leaves).to_string()).map(drop)
            }
            Self::RemoveLayer(name) => config.remove_layer(name).map(drop),
        }
    }
}

/// `g.size` for `g.size.width`.
fn setting_of(leaf: Leaf) -> &'static str {
    leaf.match_indices('.').nth(1).map_or(leaf, |(end, _)| &leaf[..end])
}

/// Few numbers, so that layers often agree by chance.
fn number(random: &mut Rng, leaf: Leaf) -> Option<u32> {
    if leaf.starts_with("g.keys") && random.u8(..3) == 0 {
        None
    } else if RULED.contains(&leaf) {
        Some(random.u32(1..=9))
    } else {
        Some(random.u32(4..=6))
    }
}

/// Up to three of `leaves`. Each is valid alone, but they may break the rule.
pub fn random_layer(random: &mut Rng, leaves: &[Leaf]) -> Leaves {
    let count = random.usize(..4);
    let chosen = random.choose_multiple(leaves.iter().copied(), count);
    chosen.into_iter().map(|leaf| (leaf, number(random, leaf))).collect()
}

pub fn document(leaves: &Leaves) -> Value {
    let mut tree = json!({});
    for (leaf, number) in leaves {
        *leaf.split('.').fold(&mut tree, |node, name| &mut node[name]) = json!(number);
    }
    tree
}

/// Of plain numbers, since a `serde_json` number may not serialize as one.
pub fn provider(leaves: &Leaves) -> Serialized<config_core::figment::value::Dict> {
    use config_core::figment::Figment;
    let merge = |all: Figment, (leaf, number)| all.merge(Serialized::default(leaf, number));
    let all = leaves.clone().into_iter().fold(Figment::new(), merge);
    Serialized::defaults(all.extract().unwrap())
}

/// The variable that sets `key`, with the prefix `X`.
pub fn variable(key: &str) -> String {
    format!("X_{}", key.replace('.', "_").to_uppercase())
}

/// The value of every leaf.
pub fn read(config: &Config) -> Leaves {
    all_leaves().into_iter().map(|leaf| (leaf, config.get(leaf).ok())).collect()
}
