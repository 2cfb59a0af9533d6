//! Four builds of one game. The first two declare version 1 in different ways.

use std::collections::{BTreeMap, BTreeSet};

use config_core::{Builder, Config, Error, Migration, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the model knows of a build. Its leaves have the names and units of the second one.
#[derive(Debug)]
pub struct Build {
    pub version: usize,
    pub builder: fn() -> Builder,
    pub moves: &'static [&'static str],
    pub widest_fov: u64,
    /// Whether it has `extra`, `pad.y` and the default entries `t`, and keeps `rate` for the device.
    pub is_extended: bool,
}

pub const BUILDS: [Build; 4] = [
    Build {
        version: 1,
        builder: || Config::builder().module::<Launch>(),
        moves: &["Crouch", "Jump"],
        widest_fov: 3,
        is_extended: false,
    },
    Build {
        version: 1,
        builder: || Config::builder().module::<Update>(),
        moves: &["Crouch", "Grapple", "Jump"],
        widest_fov: 5,
        is_extended: true,
    },
    Build {
        version: 2,
        builder: || Config::builder().module::<Beta>(),
        moves: &["Crouch", "Grapple", "Jump"],
        widest_fov: 4,
        is_extended: true,
    },
    Build {
        version: 3,
        builder: || Config::builder().module::<Sequel>(),
        moves: &["Grapple", "Jump"],
        widest_fov: 5,
        is_extended: true,
    },
];

impl Build {
    /// A leaf's key in this build, and by how much its number is multiplied there.
    pub fn spelling(&self, leaf: &str) -> (String, u64) {
        match leaf {
            "fov" if self.version > 1 => ("k.angle".into(), 10),
            "extra" if self.version > 2 => ("k.bonus".into(), 1),
            _ => (format!("k.{leaf}"), 1),
        }
    }
}

macro_rules! value_types {
    ($($item:item)*) => { $(#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)] $item)* };
}

value_types! {
    enum FirstMove { Crouch, Jump }
    enum Move { Crouch, Grapple, Jump }
    enum LastMove { Grapple, Jump }
    struct FirstPad { x: u32 }
    struct Pad { x: u32, y: u32 }
}

#[derive(Settings)]
#[settings(module = "k", read_write, persist)]
struct Launch {
    #[setting(default = 1, range = 1..=3)]
    fov: u32,
    #[setting(default = 1)]
    rate: u32,
    #[setting(default = FirstPad { x: 1 })]
    pad: FirstPad,
    moves: Vec<FirstMove>,
    #[setting(merge, default = [("a".into(), FirstMove::Jump)].into())]
    keys: BTreeMap<String, FirstMove>,
    #[setting(merge, validate = none_twice, default = [("a".into(), 1)].into())]
    slots: BTreeMap<String, u32>,
}

macro_rules! extended_build {
    ($name:ident, $move:ident, [$($version:tt)*], $fov:ident [$($range:tt)*], $extra:ident [$($alias:tt)*]) => {
        #[derive(Settings)]
        #[settings(module = "k", read_write, persist, $($version)*)]
        struct $name {
            #[setting($($range)*)]
            $fov: u32,
            #[setting(persist(device), default = 1)]
            rate: u32,
            #[setting(default = 1, $($alias)*)]
            $extra: u32,
            #[setting(default = Pad { x: 1, y: 1 })]
            pad: Pad,
            moves: Vec<$move>,
            #[setting(merge, default = [("a".into(), $move::Jump), ("t".into(), $move::Jump)].into())]
            keys: BTreeMap<String, $move>,
            #[setting(merge, validate = none_twice, default = [("a".into(), 1), ("t".into(), 2)].into())]
            slots: BTreeMap<String, u32>,
        }
    };
}

extended_build!(Update, Move, [], fov [default = 1, range = 1..=5], extra []);
extended_build!(Beta, Move, [version = 2, migrate = upgrade], angle [default = 10, range = 10..=40], extra []);
extended_build!(Sequel, LastMove, [version = 3, migrate = upgrade], angle [default = 10, range = 10..=50], bonus [alias = "extra"]);

fn upgrade(from: u32, values: &mut Migration) -> Result<(), Error> {
    if from < 2 {
        values.map("fov", |fov: u32| fov * 10)?;
        values.rename("fov", "angle")?;
    }
    Ok(())
}

fn none_twice(slots: &BTreeMap<String, u32>) -> Result<(), &'static str> {
    (BTreeSet::from_iter(slots.values()).len() == slots.len())
        .then_some(())
        .ok_or("a slot is used twice")
}
