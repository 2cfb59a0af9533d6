//! The constant tables that the derive emits. Ordinary code walks them.

use super::bounds::Ends;
use super::codec::{AnyValue, Codec, Erased};

pub type Validator = fn(&AnyValue) -> Result<(), String>;
pub type Maker = fn() -> Erased;

/// One struct that derives `Settings`.
pub struct Declaration {
    pub module: &'static str,
    pub doc: &'static [&'static str],
    pub requires: Option<Gate>,
    pub validate: Option<Validator>,
    pub fields: &'static [Field],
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
    pub merge: bool,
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
        merge: false,
        hidden: false,
        secret: false,
        cheat: false,
    };
}

/// Joins the lines of a doc comment, without the space that follows each `///`.
pub(crate) fn doc_text(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
