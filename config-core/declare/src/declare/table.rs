//! The constant tables that the derive emits. Ordinary code walks them.

use std::any::Any;

use super::built::BuildVariable;
use super::codec::Codec;
use super::erased::{AnyValue, Erased, erase};
use crate::value::bounds::Bounds;
use crate::value::merge::Merging;

pub type Validator = fn(&AnyValue) -> Result<(), String>;
pub type Maker = fn() -> Erased;
/// It is given the old version, and a `Migration`.
pub type Migrator = fn(u32, &mut dyn Any) -> Result<(), String>;

/// One struct that derives `Settings`.
pub struct Declaration {
    pub module: &'static str,
    pub doc: &'static [&'static str],
    /// The crate that declares it, if it names any of that crate's Cargo features.
    pub package: Option<&'static Package>,
    pub requires: Option<&'static Gate>,
    pub rule: Option<Rule>,
    pub version: u32,
    pub migrate: Option<Migrator>,
    pub fields: &'static [Field],
    pub key_index: KeyIndex,
    /// Whether two keys differ only in case or punctuation, and so may share a variable.
    pub has_similar_keys: bool,
}

/// A struct's `validate` function.
pub struct Rule {
    pub validate: Validator,
    /// One field of such a struct.
    pub field_mut: fn(&mut AnyValue, usize) -> &mut dyn Any,
}

pub struct Package {
    pub name: &'static str,
    pub version: &'static str,
}

/// A hash table of a struct's keys, so that a load builds none. It is apart from the fields, since
/// a search through those would wait for memory at every key.
pub struct KeyIndex {
    /// All the keys, one after the other.
    pub text: &'static str,
    /// Where a key starts and ends in `text`, and its field. A free place has an end of 0. The
    /// length is a power of two.
    pub places: &'static [[u32; 3]],
}

/// A field's `range`.
#[derive(Clone)]
pub enum Range {
    /// Its ends are literals.
    Known(&'static Bounds),
    Computed(fn() -> Bounds),
}

/// One field, with its options as written. Its larger parts are references, which fields share.
#[derive(Clone)]
pub struct Field {
    pub key: &'static str,
    pub doc: &'static [&'static str],
    pub kind: &'static Kind,
    pub codec: &'static Codec,
    /// `None` for a `required` setting. For a feature, the value when none is on.
    pub default: Option<Maker>,
    /// Whether the default is a literal that the derive has found to be within the `range`.
    pub has_literal_default: bool,
    pub range: Option<Range>,
    pub validate: Option<Validator>,
    pub requires: Option<&'static Gate>,
    pub unit: Option<&'static str>,
    pub aliases: &'static [&'static str],
    pub persist: bool,
    pub device: bool,
    pub merging: Merging,
    pub hidden: bool,
    pub secret: bool,
    pub cheat: bool,
    pub preset: bool,
    pub replicated: bool,
    pub remote: bool,
    pub menu: &'static ForMenus,
}

/// The options that only a menu reads.
pub struct ForMenus {
    pub label: Option<&'static str>,
    pub group: Option<&'static str>,
    pub control: Option<&'static str>,
    pub step: Option<f64>,
    /// It is given the whole struct.
    pub enabled: Option<Validator>,
    pub confirm: bool,
}

/// A field's tier.
pub enum Kind {
    Switch(Gate),
    Backend(&'static [(Gate, Maker)]),
    Constant(BuildVariable),
    ReadOnly,
    ReadWrite,
    Freezable(BuildVariable),
}

/// A Cargo feature of the declaring crate, and whether this build has it.
#[derive(Clone, Copy)]
pub struct Gate {
    pub feature: &'static str,
    pub on: bool,
}

impl KeyIndex {
    /// The index of the field that has this key.
    #[inline]
    pub fn field(&self, key: &str) -> Option<usize> {
        // The derive's `key_index` fills the table with the same hash.
        let hash = key.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(33) ^ u32::from(byte));
        let mut place = (hash.wrapping_mul(0x9e37_79b9) >> 12) as usize;
        loop {
            let [start, end, field] = self.places[place & (self.places.len() - 1)];
            if end == 0 {
                return None;
            }
            if &self.text.as_bytes()[start as usize..end as usize] == key.as_bytes() {
                return Some(field as usize);
            }
            place += 1;
        }
    }
}

impl Field {
    /// A readonly field with no options. The derive writes what differs from this or the next.
    pub const READONLY: Self = Self {
        key: "",
        doc: &[],
        kind: &Kind::ReadOnly,
        codec: Codec::primitive::<()>(),
        default: None,
        has_literal_default: false,
        range: None,
        validate: None,
        requires: None,
        unit: None,
        aliases: &[],
        persist: false,
        device: false,
        merging: Merging::Fields,
        hidden: false,
        secret: false,
        cheat: false,
        preset: false,
        replicated: false,
        remote: false,
        menu: &ForMenus {
            label: None,
            group: None,
            control: None,
            step: None,
            enabled: None,
            confirm: false,
        },
    };

    pub const READ_WRITE: Self = Self { kind: &Kind::ReadWrite, ..Self::READONLY };

    /// The value that the build gives it, through Cargo features or its variable.
    pub fn built_in(&self) -> Option<Erased> {
        match self.kind {
            Kind::Switch(gate) if gate.on => Some(erase(true)),
            Kind::Backend(backends) => {
                backends.iter().find(|(gate, _)| gate.on).map(|(_, make)| make())
            }
            Kind::Constant(variable) | Kind::Freezable(variable) => {
                variable.value.map(|make| make())
            }
            _ => None,
        }
    }
}

/// Joins the lines of a doc comment, without the space that follows each `///`.
pub fn doc_text(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
