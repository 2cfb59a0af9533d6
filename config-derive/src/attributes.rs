//! Reads `#[settings(…)]` and `#[setting(…)]` as written, without judging how they combine.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, ExprRange, Ident, LitBool, LitInt, LitStr, Path, Result, Token, Type,
};

/// What `#[settings(…)]` says about a struct.
#[derive(Default)]
pub struct StructAttributes {
    pub module: Option<LitStr>,
    pub rename_all: Option<LitStr>,
    pub requires: Option<LitStr>,
    pub validate: Option<Path>,
    pub krate: Option<Path>,
    /// The tier of the fields that name none.
    pub tier: Option<Tier>,
    pub persist: Option<Span>,
    pub is_of_device: bool,
    pub default: Option<Span>,
    pub version: Option<LitInt>,
    pub migrate: Option<Path>,
}

/// What `#[setting(…)]` says about a field. A flag is kept as the place where it was written.
#[derive(Default)]
pub struct FieldAttributes {
    pub tier: Option<Tier>,
    pub default: Option<Expr>,
    pub required: Option<Span>,
    pub range: Option<ExprRange>,
    pub validate: Option<Path>,
    pub persist: Option<Span>,
    /// Whether it says `persist = false`.
    pub opts_out_of_persist: bool,
    /// Whether it says `persist(device)`.
    pub is_of_device: bool,
    pub merge: Option<Span>,
    pub merges_deep: bool,
    pub whole: Option<Span>,
    pub with: Option<Path>,
    pub schema: Option<Type>,
    pub hidden: Option<Span>,
    pub secret: Option<Span>,
    pub cheat: Option<Span>,
    pub requires: Option<LitStr>,
    pub rename: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub unit: Option<LitStr>,
    pub confirm: Option<Span>,
    pub preset: Option<Span>,
    pub replicated: Option<Span>,
    pub remote: Option<Span>,
    pub label: Option<LitStr>,
    pub group: Option<LitStr>,
    pub control: Option<LitStr>,
    pub step: Option<Expr>,
    pub enabled: Option<Path>,
    pub freeze: Option<Span>,
    /// An enum's variants, as `constant(Low, High)` or `freeze(Low, High)` lists them.
    pub variants: Vec<Ident>,
}

/// When a setting may change.
#[derive(Clone)]
pub enum Tier {
    Switch(LitStr),
    Backend(Vec<(Ident, LitStr)>),
    Constant,
    ReadOnly,
    ReadWrite,
}

const STRUCT_OPTIONS: &str = "module, rename_all, requires, validate, crate, readonly, \
    read_write, persist, default, version, migrate";
const FIELD_OPTIONS: &str = "feature, constant, readonly, read_write, freeze, default, required, \
    range, validate, persist, merge, whole, with, schema, hidden, secret, cheat, requires, \
    rename, alias, unit, confirm, preset, replicated, remote, label, group, control, step, enabled";

impl StructAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut this = Self::default();
        forbid(attributes, "setting", "on the struct, write `#[settings(…)]`")?;
        for attribute in attributes.iter().filter(|a| a.path().is_ident("settings")) {
            attribute.parse_nested_meta(|meta| match name(&meta).as_str() {
                "module" => value(&meta, &mut this.module, "\"view\""),
                "rename_all" => value(&meta, &mut this.rename_all, "\"camelCase\""),
                "requires" => value(&meta, &mut this.requires, "\"cargo-feature\""),
                "validate" => value(&meta, &mut this.validate, "path::to::function"),
                "crate" => once(&meta, &mut this.krate, crate_path(&meta)?),
                "readonly" => {
                    bare(&meta).and_then(|()| set_tier(&meta, &mut this.tier, Tier::ReadOnly))
                }
                "read_write" => {
                    bare(&meta).and_then(|()| set_tier(&meta, &mut this.tier, Tier::ReadWrite))
                }
                "persist" => persist(&meta, &mut this.persist, &mut this.is_of_device),
                "version" => value(&meta, &mut this.version, "2"),
                "migrate" => value(&meta, &mut this.migrate, "path::to::function"),
                "default" => flag(&meta, &mut this.default),
                _ => Err(unknown(&meta, STRUCT_OPTIONS)),
            })?;
        }
        Ok(this)
    }
}

impl FieldAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut this = Self::default();
        forbid(attributes, "settings", "on a field, write `#[setting(…)]`")?;
        for attribute in attributes.iter().filter(|a| a.path().is_ident("setting")) {
            attribute.parse_nested_meta(|meta| this.option(&meta))?;
        }
        Ok(this)
    }

    fn option(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        match name(meta).as_str() {
            "feature" => set_tier(meta, &mut self.tier, feature(meta)?),
            "constant" => {
                self.variants(meta).and_then(|()| set_tier(meta, &mut self.tier, Tier::Constant))
            }
            "freeze" => {
                self.variants(meta).and_then(|()| once(meta, &mut self.freeze, meta.path.span()))
            }
            "readonly" => bare(meta).and_then(|()| set_tier(meta, &mut self.tier, Tier::ReadOnly)),
            "read_write" => {
                bare(meta).and_then(|()| set_tier(meta, &mut self.tier, Tier::ReadWrite))
            }
            "default" => value(meta, &mut self.default, "1.0"),
            "required" => flag(meta, &mut self.required),
            "range" => value(meta, &mut self.range, "0.0..=1.0"),
            "validate" => value(meta, &mut self.validate, "path::to::function"),
            "persist" => self.persist(meta),
            "merge" => self.merge(meta),
            "whole" => flag(meta, &mut self.whole),
            "with" => value(meta, &mut self.with, "path::to::module"),
            "schema" => value(meta, &mut self.schema, "[f32; 3]"),
            "hidden" => flag(meta, &mut self.hidden),
            "secret" => flag(meta, &mut self.secret),
            "cheat" => flag(meta, &mut self.cheat),
            "requires" => value(meta, &mut self.requires, "\"cargo-feature\""),
            "rename" => value(meta, &mut self.rename, "\"key\""),
            "alias" => operand(meta, "\"former_key\"").map(|alias| self.aliases.push(alias)),
            "unit" => value(meta, &mut self.unit, "\"m/s\""),
            "confirm" => flag(meta, &mut self.confirm),
            "preset" => flag(meta, &mut self.preset),
            "replicated" => flag(meta, &mut self.replicated),
            "remote" => flag(meta, &mut self.remote),
            "label" => value(meta, &mut self.label, "\"hud-fov\""),
            "control" => value(meta, &mut self.control, "\"color\""),
            "group" => value(meta, &mut self.group, "\"display\""),
            "step" => value(meta, &mut self.step, "0.05"),
            "enabled" => value(meta, &mut self.enabled, "path::to::function"),
            _ => Err(unknown(meta, FIELD_OPTIONS)),
        }
    }

    fn persist(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        if !meta.input.peek(Token![=]) {
            return persist(meta, &mut self.persist, &mut self.is_of_device);
        }
        let written: LitBool = operand(meta, "false")?;
        self.opts_out_of_persist = !written.value;
        once(meta, &mut self.persist, meta.path.span())
    }

    fn variants(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        if !meta.input.peek(syn::token::Paren) {
            return bare(meta);
        }
        meta.parse_nested_meta(|variant| {
            let advice =
                || variant.error(format!("name the variant alone: `{}(Low, High)`", name(meta)));
            self.variants.push(variant.path.get_ident().ok_or_else(advice)?.clone());
            bare(&variant)
        })
    }

    fn merge(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        self.merges_deep = flag_with_word(meta, &mut self.merge, "deep")?;
        Ok(())
    }
}

fn persist(meta: &ParseNestedMeta, slot: &mut Option<Span>, is_of_device: &mut bool) -> Result<()> {
    *is_of_device = flag_with_word(meta, slot, "device")?;
    Ok(())
}

/// A flag that may have one word in brackets, as `merge(deep)` does. True if it has.
fn flag_with_word(meta: &ParseNestedMeta, slot: &mut Option<Span>, word: &str) -> Result<bool> {
    if !meta.input.peek(syn::token::Paren) {
        return flag(meta, slot).map(|()| false);
    }
    meta.parse_nested_meta(|inner| {
        if inner.path.is_ident(word) {
            bare(&inner)
        } else {
            Err(inner.error(format!("write `{0}` or `{0}({word})`", name(meta))))
        }
    })?;
    once(meta, slot, meta.path.span()).map(|()| true)
}

fn set_tier(meta: &ParseNestedMeta, slot: &mut Option<Tier>, tier: Tier) -> Result<()> {
    match slot.replace(tier) {
        None => Ok(()),
        Some(_) => Err(Error::new_spanned(
            &meta.path,
            "a setting has one tier: keep one of `feature`, `constant`, `readonly` and `read_write`",
        )),
    }
}

fn feature(meta: &ParseNestedMeta) -> Result<Tier> {
    if !meta.input.peek(syn::token::Paren) {
        return operand(meta, "\"cargo-feature\"").map(Tier::Switch);
    }
    let mut backends = Vec::new();
    meta.parse_nested_meta(|backend| {
        let variant = backend.path.get_ident().ok_or_else(|| {
            backend.error("name the variant alone: `feature(Swept = \"physics-swept\")`")
        })?;
        backends.push((variant.clone(), operand(&backend, "\"cargo-feature\"")?));
        Ok(())
    })?;
    Ok(Tier::Backend(backends))
}

/// Takes the path bare, or quoted as serde has taught people to write it.
fn crate_path(meta: &ParseNestedMeta) -> Result<Path> {
    if meta.input.peek2(LitStr) {
        meta.value()?.parse::<LitStr>()?.parse()
    } else {
        operand(meta, "engine::config_core")
    }
}

fn name(meta: &ParseNestedMeta) -> String {
    meta.path.get_ident().map(Ident::to_string).unwrap_or_default()
}

fn operand<T: Parse>(meta: &ParseNestedMeta, example: &str) -> Result<T> {
    let advice = |span| Error::new(span, format!("write it like `{} = {example}`", name(meta)));
    let input = meta.value().map_err(|_| advice(meta.path.span()))?;
    let span = input.span();
    input.parse().map_err(|_| advice(span))
}

fn value<T: Parse>(meta: &ParseNestedMeta, slot: &mut Option<T>, example: &str) -> Result<()> {
    once(meta, slot, operand(meta, example)?)
}

fn bare(meta: &ParseNestedMeta) -> Result<()> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        return Ok(());
    }
    Err(meta.error(format!("`{}` takes no value: write it alone, then a comma", name(meta))))
}

fn flag(meta: &ParseNestedMeta, slot: &mut Option<Span>) -> Result<()> {
    bare(meta)?;
    once(meta, slot, meta.path.span())
}

fn once<T>(meta: &ParseNestedMeta, slot: &mut Option<T>, value: T) -> Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(meta.error(format!("`{}` is given twice: remove one", name(meta)))),
    }
}

fn forbid(attributes: &[Attribute], name: &str, advice: &str) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident(name)) {
        Some(attribute) => Err(Error::new_spanned(attribute.path(), advice)),
        None => Ok(()),
    }
}

fn unknown(meta: &ParseNestedMeta, options: &str) -> Error {
    let written = name(meta);
    let nearest = options
        .split(", ")
        .map(|option| (strsim::damerau_levenshtein(option, &written), option))
        .min()
        .filter(|(distance, _)| *distance <= 2);
    meta.error(match nearest {
        Some((_, option)) => format!("unknown option: did you mean `{option}`?"),
        None => format!("unknown option: write one of {options}"),
    })
}
