//! The constant tables that the derive emits. Ordinary code walks them.

use std::cmp::Ordering;

use super::codec::Codec;
use super::erased::{AnyValue, Erased, erase};
use crate::value::bounds::Ends;
use crate::value::merge::Merging;

pub type Validator = fn(&AnyValue) -> Result<(), String>;
pub type Maker = fn() -> Erased;

/// One struct that derives `Settings`.
pub struct Declaration {
    pub module: &'static str,
    pub doc: &'static [&'static str],
    pub requires: Option<Gate>,
    pub validate: Option<Validator>,
    pub fields: &'static [Field],
    /// The index of each field, by the length of its key and then by the key. It is searched as it
    /// is, so a load builds no table of keys.
    pub key_index: &'static [u32],
}

/// One field, with its options as written.
pub struct Field {
    pub key: &'static str,
    pub doc: &'static [&'static str],
    pub kind: Kind,
    pub codec: Codec,
    /// `None` for a `required` setting. For a feature, the value when none is on.
    pub default: Option<Maker>,
    pub range: Option<fn() -> Ends>,
    pub validate: Option<Validator>,
    pub requires: Option<Gate>,
    pub unit: Option<&'static str>,
    pub aliases: &'static [&'static str],
    pub persist: bool,
    pub merging: Merging,
    pub hidden: bool,
    pub secret: bool,
    pub cheat: bool,
}

/// A field's tier. The compile-time ones end with the name of the declaring package.
pub enum Kind {
    Switch(Gate, &'static str),
    Backend(&'static [(Gate, Maker)], &'static str),
    ReadOnly,
    ReadWrite,
}

/// A Cargo feature of the declaring crate, and whether this build has it.
#[derive(Clone, Copy)]
pub struct Gate {
    pub feature: &'static str,
    pub on: bool,
}

impl Declaration {
    /// The index of the field that has this key.
    #[inline]
    pub(crate) fn field_with_key(&self, key: &str) -> Option<usize> {
        let (mut first, mut end) = (0, self.key_index.len());
        while first < end {
            let middle = first.midpoint(end);
            let field = self.key_index[middle] as usize;
            let other = self.fields[field].key;
            // Keys are short, and most differ early: a call to `memcmp` would cost more.
            match other.len().cmp(&key.len()).then_with(|| other.bytes().cmp(key.bytes())) {
                Ordering::Less => first = middle + 1,
                Ordering::Greater => end = middle,
                Ordering::Equal => return Some(field),
            }
        }
        None
    }
}

impl Field {
    pub const BLANK: Self = Self {
        key: "",
        doc: &[],
        kind: Kind::ReadOnly,
        codec: Codec::of::<(), ()>(),
        default: None,
        range: None,
        validate: None,
        requires: None,
        unit: None,
        aliases: &[],
        persist: false,
        merging: Merging::Fields,
        hidden: false,
        secret: false,
        cheat: false,
    };

    /// The value that Cargo features give it, if any of them is on.
    pub(crate) fn built_in(&self) -> Option<Erased> {
        match self.kind {
            Kind::Switch(gate, _) if gate.on => Some(erase(true)),
            Kind::Backend(backends, _) => {
                backends.iter().find(|(gate, _)| gate.on).map(|(_, make)| make())
            }
            _ => None,
        }
    }
}

/// Joins the lines of a doc comment, without the space that follows each `///`.
pub(crate) fn doc_text(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
