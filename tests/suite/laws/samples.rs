//! For each of many types: modules with one setting of it, `g.v`, and a source of random values.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use config_core::{Config, Live, Settings};
use fastrand::Rng;
use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Verdict;
use super::types::*;

pub trait Sample {
    type Value: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// Has no default, so that nothing merges into what a layer gives.
    type Required: Settings;
    /// Has `persist`, and a default.
    type Persistent: Settings;
    const JSON: Json;
    /// Texts that the type may accept, and that it never writes.
    const SPELLINGS: &[&str];

    fn random(random: &mut Rng) -> Self::Value;
    fn required(config: &Config) -> Self::Value;
    fn handle(config: &Config) -> Live<Self::Value>;
}

/// How well a type's values survive as plain JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Json {
    /// Plain serde writes every value and reads it back.
    Exact,
    /// Likewise, but it leaves parts out, and a write by name keeps the parts that it lacks.
    LeavesPartsOut,
    /// The library's own spelling is exact: JSON text for a key, `null` to remove an entry.
    Extended,
    /// A handle can write every value, and a text cannot.
    HandleOnly,
    /// Some values may not survive, so a write may be refused.
    Lossy,
}

/// A property of one type.
pub trait Law {
    fn check<S: Sample>(random: &mut Rng) -> Verdict;
}

macro_rules! samples {
    ($($name:ident: $type:ty $([$option:ident])?, $json:ident, $random:expr $(, $text:literal)*;)*) => {
        $(mod $name {
            use super::*;

            #[derive(Settings)]
            #[settings(module = "g")]
            pub struct Required {
                #[setting(readonly, required)]
                v: $type,
            }

            #[derive(Settings)]
            #[settings(module = "g")]
            pub struct Persistent {
                #[setting(read_write, persist, default = fullest::<Persistent>() $(, $option)?)]
                v: $type,
            }

            impl Sample for Persistent {
                type Value = $type;
                type Required = Required;
                type Persistent = Self;
                const JSON: Json = Json::$json;
                const SPELLINGS: &[&str] = &[$($text),*];

                fn random(random: &mut Rng) -> $type {
                    let make: fn(&mut Rng) -> $type = $random;
                    make(random)
                }

                fn required(config: &Config) -> $type {
                    config.snapshot::<Required>().unwrap().v
                }

                fn handle(config: &Config) -> Live<$type> {
                    config.api::<Self>().unwrap().v
                }
            }
        })*

        /// Checks every type, and reports the first failure of each.
        #[track_caller]
        pub fn check_types<L: Law>() {
            let mut failures = Vec::new();
            $(if let Err(error) = L::check::<$name::Persistent>(&mut Rng::with_seed(1)) {
                failures.push(format!("{}: {error:#}", stringify!($name)));
            })*
            assert!(failures.is_empty(), "{} types fail:\n{}", failures.len(), failures.join("\n"));
        }
    };
}

samples! {
    switch: bool, Exact, |r| r.bool();
    unsigned: u64, Exact, |r| pick(r, [0, (1 << 53) + 1, 1 << 63, u64::MAX]);
    signed: i64, Exact, |r| pick(r, [i64::MIN, -1, (1 << 53) + 1, i64::MAX]);
    single: f32, Exact, |r| pick(r, [0.1, -2.0, f32::MAX, f32::MIN_POSITIVE]), "3";
    double: f64, Exact, |r| pick(r, [0.1 + 0.2, 1e21, f64::MIN, 5e-324]), "18446744073709551615";
    string: String, Exact, text;
    character: char, Exact, |r| pick(r, ['a', '7', '"', 'ß', '🎮']), r#""ab""#, r#""""#;
    optional: Option<u32>, Exact, |r| maybe(r, number);
    optional_text: Option<String>, Exact, |r| maybe(r, text);
    optional_struct: Option<Größe>, Exact, |r| maybe(r, size);
    optional_items: Vec<Option<u32>>, Exact, |r| some(r, |r| maybe(r, number));
    tuple: (u32, String, bool), Exact, |r| (number(r), text(r), r.bool());
    array: [u32; 2], Exact, |r| [number(r), number(r)], "[1]", "[1, 2, 3]";
    newtype: Meters, Exact, |r| Meters(pick(r, [0.1, 2.0, -7.5]));
    tuple_struct: Point, Exact, |r| Point(r.i16(..), r.i16(..));
    duration: Duration, Exact, duration, "[1, 5]", r#"{"secs": 1, "nanos": 2000000000}"#;
    address: SocketAddr, Exact, socket, r#""nowhere""#;
    path: PathBuf, Exact, |r| pick(r, [r"C:\Users\Jo B\new", "../a b", ""]).into();
    sorted_set: BTreeSet<u32>, Exact, |r| some(r, number), "[2, 1, 2]";
    hash_set: HashSet<String>, Exact, |r| some(r, text);

    variant_alias: Quality, Exact, quality, r#""Ultra""#, r#"{"Low": null}"#;
    other_variant: Backend, Exact, |r| pick(r, [Backend::OpenGl, Backend::Unknown]), r#""metal""#;
    externally_tagged: External, Exact, external, r#"{"Window": {"width": 1}}"#;
    internally_tagged: Internal, Exact, internal, r#"{"size": 1, "type": "Window"}"#;
    adjacently_tagged: Adjacent, Exact, adjacent, r#"{"data": 1, "kind": "Level"}"#;
    untagged: Untagged, Exact, untagged;
    address_in_enum: Link, Exact,
        |r| maybe(r, socket).map_or(Link::Offline, |address| Link::Direct { address });

    renamed_fields: Renamed, Exact, renamed, r#"{"frameCap": 1, "colour": "red"}"#, r#"[1, "a"]"#;
    closed_struct: Closed, Exact, |r| Closed { count: r.u8(..3), note: maybe(r, text) };
    default_fields: Defaulted, Exact, |r| Defaulted { count: r.u8(..3), name: text(r) }, "{}";
    skipped_if_empty: Sparse, LeavesPartsOut,
        |r| Sparse { count: r.u8(..3), mods: some(r, text), cap: maybe(r, number) };
    flattened_struct: FlatStruct, Exact, |r| FlatStruct { on: r.bool(), rest: renamed(r) },
        r#"{"on": true, "frameCap": 1, "colour": "red"}"#;
    flattened_tagged_enum: FlatTagged, Exact, |r| FlatTagged { on: r.bool(), mode: internal(r) };
    flattened_enum: FlatEnum, Exact, |r| FlatEnum { on: r.bool(), shape: shape(r) };
    flattened_map: FlatMap, Lossy, |r| FlatMap { on: r.bool(), rest: scores(r) };
    non_ascii_names: Größe, Exact, size;
    nested_structs: Nested, Exact, nested;
    recursive: Tree, Exact, |r| tree(r, 2);
    converted_number: Even, Exact, |r| Even(2 * number(r)), "3";
    converted_text: Grid, Exact, |r| Grid { columns: r.u8(..), rows: r.u8(..) };

    text_keys: BTreeMap<String, u32>, Exact, scores;
    integer_keys: BTreeMap<i64, u32>, Exact,
        |r| some(r, |r| (pick(r, [i64::MIN, -1, 0, 10]), number(r))), r#"{"x": 1}"#;
    bool_keys: BTreeMap<bool, u32>, Exact, |r| some(r, |r| (r.bool(), number(r)));
    enum_keys: HashMap<Quality, u32>, Exact,
        |r| some(r, |r| (quality(r), number(r))), r#"{"Ultra": 1}"#;
    ordered_keys: IndexMap<String, u32>, Exact, |r| some(r, |r| (text(r), number(r)));
    optional_entries: BTreeMap<String, Option<u32>>, Exact, optional_scores;
    keys_with_data: HashMap<Axis, f32>, Extended,
        |r| some(r, |r| (pick(r, [Axis::Wheel, Axis::Code(3), Axis::Code(4)]), r.u8(..).into()));
    tuple_keys: BTreeMap<(u32, u32), String>, Extended,
        |r| some(r, |r| ((number(r), number(r)), text(r)));
    merged_entries: BTreeMap<String, u32> [merge], Extended, scores;
    merged_structs: BTreeMap<u32, Größe> [merge], Extended, |r| some(r, |r| (number(r), size(r)));
    merged_options: BTreeMap<String, Option<u32>> [merge], HandleOnly, optional_scores;

    integer_keys_in_enum: Pad, Lossy, |r| Pad::Mapped { buttons: some(r, |r| (number(r), text(r))) };
    nested_options: Option<Option<u32>>, Lossy, |r| maybe(r, |r| maybe(r, number));
    ambiguous: Ambiguous, Lossy, |r| pick(r, [Ambiguous::First, Ambiguous::Second])(r.u8(..));
    skipped_field: Skipped, Lossy, |r| Skipped { count: r.u8(..), cache: r.u8(..2) };
    key_like_toml_null: BTreeMap<String, bool>, Lossy,
        |r| [(pick(r, ["$null", "a"]).into(), true)].into();
}

/// A default with many parts, which a later value then has to displace.
fn fullest<S: Sample>() -> S::Value {
    let candidates = (0..6).map(|seed| S::random(&mut Rng::with_seed(seed)));
    let survives = |value: &S::Value| {
        let back = serde_json::to_value(value).and_then(serde_json::from_value::<S::Value>);
        back.is_ok_and(|back| back == *value)
    };
    let rank =
        |value: &S::Value| (S::JSON == Json::Lossy && survives(value), format!("{value:?}").len());
    candidates.max_by_key(rank).unwrap()
}

fn pick<T, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    random.choice(choices).unwrap()
}

fn maybe<T>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Option<T> {
    random.bool().then(|| make(random))
}

fn some<T, C: FromIterator<T>>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> C {
    (0..random.u8(..4)).map(|_| make(random)).collect()
}

fn number(random: &mut Rng) -> u32 {
    random.u32(..4)
}

fn text(random: &mut Rng) -> String {
    pick(random, ["a", "", "007", "null", "eu.test", "Left Shift", "é \"\\\n"]).into()
}

fn duration(random: &mut Rng) -> Duration {
    Duration::from_millis(pick(random, [0, 500, 2000, 2500]))
}

fn socket(random: &mut Rng) -> SocketAddr {
    pick(random, ["127.0.0.1:80", "[::1]:7777"]).parse().unwrap()
}

fn size(random: &mut Rng) -> Größe {
    Größe { höhe: number(random), breite: number(random) }
}

fn scores(random: &mut Rng) -> BTreeMap<String, u32> {
    some(random, |random| (text(random), number(random)))
}

fn optional_scores(random: &mut Rng) -> BTreeMap<String, Option<u32>> {
    some(random, |random| (text(random), maybe(random, number)))
}

fn quality(random: &mut Rng) -> Quality {
    pick(random, [Quality::Low, Quality::Epic])
}

fn renamed(random: &mut Rng) -> Renamed {
    Renamed { frame_cap: number(random), tint_color: text(random) }
}

fn shape(random: &mut Rng) -> Shape {
    let length = number(random);
    pick(random, [Shape::Circle { radius: length }, Shape::Square { side: length }])
}

fn external(random: &mut Rng) -> External {
    match random.u8(..4) {
        0 => External::Off,
        1 => External::Level(random.u8(..)),
        2 => External::Pair(random.i32(..), text(random)),
        _ => External::Window { width: number(random), title: maybe(random, text) },
    }
}

fn internal(random: &mut Rng) -> Internal {
    match random.u8(..3) {
        0 => Internal::Off,
        1 => Internal::Windowed { size: number(random) },
        _ => Internal::Full { size: text(random), scale: pick(random, [0.5, 2.0]) },
    }
}

fn adjacent(random: &mut Rng) -> Adjacent {
    match random.u8(..3) {
        0 => Adjacent::Off,
        1 => Adjacent::Level(random.u8(..)),
        _ => Adjacent::Window { width: number(random), height: number(random) },
    }
}

fn untagged(random: &mut Rng) -> Untagged {
    match random.u8(..5) {
        0 => Untagged::Number(random.i64(..)),
        1 => Untagged::Text(text(random)),
        2 => Untagged::List(some(random, |random| random.u8(..))),
        3 => Untagged::Server { host: text(random), port: random.u16(..) },
        _ => Untagged::Room { room: number(random) },
    }
}

fn nested(random: &mut Rng) -> Nested {
    Nested {
        size: size(random),
        wait: duration(random),
        mode: external(random),
        spare: maybe(random, size),
        scores: scores(random),
    }
}

fn tree(random: &mut Rng, depth: u8) -> Tree {
    let mut node = Tree { leaf: random.u8(..3), branches: Vec::new(), next: None };
    if depth > 0 {
        node.branches = some(random, |random| tree(random, depth - 1));
        node.next = maybe(random, |random| tree(random, depth - 1).into());
    }
    node
}
