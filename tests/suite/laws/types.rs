//! Types that use serde in the ways that games do.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Gives each item the traits that a setting's type needs.
macro_rules! setting_types {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)] $item)*
    };
}

setting_types! {
    #[derive(Eq, Hash, PartialOrd, Ord)]
    pub enum Quality {
        Low,
        #[serde(alias = "Ultra")]
        Epic,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Backend {
        OpenGl,
        #[serde(other)]
        Unknown,
    }

    pub enum External {
        Off,
        Level(u8),
        Pair(i32, String),
        Window { width: u32, title: Option<String> },
    }

    #[serde(tag = "type")]
    pub enum Internal {
        Off,
        #[serde(alias = "Window")]
        Windowed { size: u32 },
        Full { size: String, scale: f32 },
    }

    #[serde(tag = "kind", content = "data")]
    pub enum Adjacent {
        Off,
        Level(u8),
        Window { width: u32, height: u32 },
    }

    #[serde(untagged)]
    pub enum Untagged {
        Number(i64),
        Text(String),
        List(Vec<u8>),
        Server { host: String, port: u16 },
        Room { room: u32 },
    }

    #[serde(rename_all = "camelCase")]
    pub struct Renamed {
        pub frame_cap: u32,
        #[serde(alias = "colour")]
        pub tint_color: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct Closed {
        pub count: u8,
        pub note: Option<String>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Defaulted {
        pub count: u8,
        pub name: String,
    }

    pub struct Sparse {
        pub count: u8,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub mods: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cap: Option<u32>,
    }

    pub struct FlatStruct {
        pub on: bool,
        #[serde(flatten)]
        pub rest: Renamed,
    }

    pub struct FlatTagged {
        pub on: bool,
        #[serde(flatten)]
        pub mode: Internal,
    }

    pub enum Shape {
        Circle { radius: u32 },
        Square { side: u32 },
    }

    pub struct FlatEnum {
        pub on: bool,
        #[serde(flatten)]
        pub shape: Shape,
    }

    pub struct FlatMap {
        pub on: bool,
        #[serde(flatten)]
        pub rest: BTreeMap<String, u32>,
    }

    pub struct Meters(pub f32);

    pub struct Point(pub i16, pub i16);

    pub struct Größe {
        pub höhe: u32,
        pub breite: u32,
    }

    pub struct Nested {
        pub size: Größe,
        pub wait: Duration,
        pub mode: External,
        pub spare: Option<Größe>,
        pub scores: BTreeMap<String, u32>,
    }

    pub struct Tree {
        pub leaf: u8,
        pub branches: Vec<Tree>,
        pub next: Option<Box<Tree>>,
    }

    #[serde(try_from = "u32", into = "u32")]
    pub struct Even(pub u32);

    /// Its schema describes the fields, and its serde code reads and writes `"3x4"`.
    #[serde(try_from = "String", into = "String")]
    #[schemars(!try_from, !into)]
    pub struct Grid {
        pub columns: u8,
        pub rows: u8,
    }

    #[serde(tag = "type")]
    pub enum Link {
        Offline,
        Direct { address: SocketAddr },
    }

    #[derive(Eq, Hash, PartialOrd, Ord)]
    pub enum Axis {
        Wheel,
        Code(u8),
    }

    /// Plain serde writes this as JSON, and cannot read it back.
    #[serde(tag = "type")]
    pub enum Pad {
        Absent,
        Mapped { buttons: BTreeMap<u32, String> },
    }

    /// Both variants are written alike.
    #[serde(untagged)]
    pub enum Ambiguous {
        First(u8),
        Second(u8),
    }

    pub struct Skipped {
        pub count: u8,
        #[serde(skip)]
        pub cache: u8,
    }
}

impl TryFrom<u32> for Even {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("it must be even") }
    }
}

impl From<Even> for u32 {
    fn from(even: Even) -> Self {
        even.0
    }
}

impl TryFrom<String> for Grid {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (columns, rows) = text.split_once('x').ok_or("write it as 3x4")?;
        let number = |text: &str| text.parse().map_err(|_| "that is not a number");
        Ok(Self { columns: number(columns)?, rows: number(rows)? })
    }
}

impl From<Grid> for String {
    fn from(grid: Grid) -> Self {
        format!("{}x{}", grid.columns, grid.rows)
    }
}
