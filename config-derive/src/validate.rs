//! Checks how the options of a declaration fit together. What depends on a field's real type, which
//! a macro cannot see behind an alias, is checked again when the module is registered.

use std::collections::HashSet;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprRange, Lit, LitStr, RangeLimits, Result, Type, UnOp};

use crate::attributes::{StructAttributes, Tier};
use crate::built::{Built, Form, NUMBERS};
use crate::model::{Module, Setting};
use crate::serde_names;

/// Below this, an `f64` tells all whole numbers apart.
const EXACT_IN_F64: f64 = 9e15;

const NAME_RULE: &str = "a name has no `.` or `=`, only plain spaces and none at its ends, and does \
                         not start with `$`, `@` or a quote";

pub fn module(module: Module) -> Result<Module> {
    let generics = &module.input.generics;
    if !generics.params.is_empty() {
        let advice = "settings cannot be generic: give each field a concrete type";
        return Err(Error::new_spanned(generics, advice));
    }
    let is_top_level = module.path.value().is_empty();
    if !is_top_level {
        dotted_key(&module.path)?;
        not_when(&module.path)?;
    }
    version(&module.options)?;
    let mut keys = HashSet::new();
    for setting in &module.settings {
        self::setting(setting)?;
        if let (Some(_), Some(required)) = (module.options.default, setting.options.required) {
            let advice =
                "a `required` setting has no default: remove it, or the struct's `default`";
            return Err(Error::new(required, advice));
        }
        for key in std::iter::once(&setting.key).chain(&setting.options.aliases) {
            if is_top_level {
                not_when(key)?;
            }
            if !keys.insert(key.value()) {
                let advice = format!("the key `{}` is used twice: rename one", key.value());
                return Err(Error::new_spanned(key, advice));
            }
        }
    }
    serde_names::check(&module)?;
    Ok(module)
}

fn version(options: &StructAttributes) -> Result<()> {
    let number = options.version.as_ref().map_or(Ok(1), |version| version.base10_parse::<u32>())?;
    match (&options.version, &options.migrate) {
        (Some(version), _) if number == 0 => {
            Err(Error::new_spanned(version, "versions count from 1"))
        }
        (_, Some(migrate)) if number == 1 => Err(Error::new_spanned(
            migrate,
            "at version 1 there is nothing to migrate from: add `version = 2`",
        )),
        _ => Ok(()),
    }
}

/// Refuses a top-level name that would hide a file's `when` table.
fn not_when(key: &LitStr) -> Result<()> {
    if key.value().split('.').next() == Some("when") {
        let advice = "`when` holds a file's tagged sections: choose another name";
        return Err(Error::new_spanned(key, advice));
    }
    Ok(())
}

fn setting(setting: &Setting) -> Result<()> {
    let options = &setting.options;
    if !is_name(&setting.key.value()) {
        let advice = format!("{NAME_RULE}; dots belong in `module`");
        return Err(Error::new_spanned(&setting.key, advice));
    }
    options.aliases.iter().try_for_each(dotted_key)?;
    if let Some(freeze) = options.freeze.filter(|_| !matches!(setting.tier, Tier::ReadWrite)) {
        let advice = "`freeze` is for a `read_write` setting: write that as the tier, or remove it";
        return Err(Error::new(freeze, advice));
    }
    if setting.is_feature() {
        return feature(setting);
    }
    if let Some(built) = &setting.built {
        built_options(setting)?;
        built_type(setting, built)?;
    }
    if let (Some(required), Some(_)) = (options.required, &options.default) {
        let advice = "a `required` setting has no `default`: remove one of the two";
        return Err(Error::new(required, advice));
    }
    if let (Some(whole), Some(_)) = (options.whole, options.merge) {
        return Err(Error::new(whole, "a `whole` setting does not `merge`: remove one of the two"));
    }
    for (name, mark) in [("replicated", options.replicated), ("remote", options.remote)] {
        if let (Some(mark), Some(_)) = (mark, options.secret) {
            return Err(Error::new(
                mark,
                format!("a `secret` is never `{name}`: remove one of the two"),
            ));
        }
    }
    if let Some(step) =
        options.step.as_ref().filter(|step| number(step).is_some_and(|it| it <= 0.0))
    {
        return Err(Error::new_spanned(step, "write a `step` above 0"));
    }
    let written = type_name(&setting.field.ty).filter(|_| options.with.is_none());
    let written = written.as_deref().unwrap_or_default();
    let no_number = matches!(written, "bool" | "String" | "Vec");
    if let Some(merge) = options.merge.filter(|_| no_number || NUMBERS.contains(&written)) {
        return Err(Error::new(merge, "`merge` is for maps: remove it, or use a `BTreeMap`"));
    }
    match &options.range {
        Some(range) if no_number => {
            Err(Error::new_spanned(range, "`range` is for numbers: use `validate = function`"))
        }
        Some(range) => self::range(range, options.default.as_ref()),
        None => Ok(()),
    }
}

fn feature(setting: &Setting) -> Result<()> {
    let options = &setting.options;
    let run_time_options = [
        ("required", options.required),
        ("range", options.range.as_ref().map(Spanned::span)),
        ("validate", options.validate.as_ref().map(Spanned::span)),
        ("persist", options.persist),
        ("merge", options.merge),
        ("whole", options.whole),
        ("confirm", options.confirm),
        ("preset", options.preset),
        ("secret", options.secret),
        ("cheat", options.cheat),
        ("remote", options.remote),
        ("alias", options.aliases.first().map(LitStr::span)),
    ];
    if let Some((name, span)) = run_time_options.iter().find_map(|(n, span)| Some((n, (*span)?))) {
        let advice = format!("`{name}` has no effect on a compile-time feature: remove it");
        return Err(Error::new(span, advice));
    }
    match (&setting.tier, &options.default) {
        (Tier::Switch(_), Some(default)) => Err(Error::new_spanned(
            default,
            "Cargo decides this value: remove `default`, and list the feature under `default` in \
             Cargo.toml",
        )),
        (Tier::Backend(_), None) => Err(Error::new_spanned(
            setting.ident,
            "say which backend serves when no feature is on: add `default = Type::Variant`",
        )),
        _ => Ok(()),
    }
}

fn built_options(setting: &Setting) -> Result<()> {
    let options = &setting.options;
    let never =
        [("persist", options.persist), ("secret", options.secret), ("preset", options.preset)];
    let (more, what) = if options.freeze.is_some() {
        (
            vec![("replicated", options.replicated), ("remote", options.remote)],
            "does not go with `freeze`: remove one of the two",
        )
    } else {
        let run_time = vec![
            ("required", options.required),
            ("confirm", options.confirm),
            ("cheat", options.cheat),
            ("remote", options.remote),
            ("alias", options.aliases.first().map(LitStr::span)),
        ];
        (run_time, "has no effect on a `constant`: remove it")
    };
    match never.into_iter().chain(more).find_map(|(name, span)| Some((name, span?))) {
        Some(("persist", _)) if let Some(freeze) = options.freeze => {
            let advice = "a frozen build could not keep a player's choice: remove `freeze`, or \
                          write `persist = false`";
            Err(Error::new(freeze, advice))
        }
        Some((name, span)) => Err(Error::new(span, format!("`{name}` {what}"))),
        None => Ok(()),
    }
}

fn built_type(setting: &Setting, built: &Built) -> Result<()> {
    let (options, ty) = (&setting.options, &setting.field.ty);
    let is_constant = options.freeze.is_none();
    match &built.form {
        Form::Compound if is_constant => Err(Error::new_spanned(
            ty,
            "a `constant` is a number, a `bool`, a `String` or a plain enum: give each part a \
             field, or write `readonly`",
        )),
        Form::Compound | Form::Text if !is_constant => Err(Error::new_spanned(
            ty,
            "`freeze` is for a number, a `bool` or a plain enum: give each part a field, or remove it",
        )),
        Form::Choice(_) if is_constant && options.default.is_none() => Err(Error::new_spanned(
            setting.ident,
            "a constant enum needs its default spelled out: add `default = Type::Variant`",
        )),
        Form::Choice(listed) if !listed.is_empty() => {
            if built.given.iter().all(|text| listed.iter().any(|it| it.unraw() == text.trim())) {
                return Ok(());
            }
            let names: Vec<_> = listed.iter().map(|name| format!("`{name}`")).collect();
            let reason = format!("which is none of {}", names.join(", "));
            Err(Error::new_spanned(setting.ident, built.refusal(&reason)))
        }
        _ => match options.variants.first() {
            Some(variant) => {
                Err(Error::new_spanned(variant, "only an enum has variants: remove the list"))
            }
            None => Ok(()),
        },
    }
}

fn range(range: &ExprRange, default: Option<&Expr>) -> Result<()> {
    let start = range.start.as_deref().and_then(number).unwrap_or(f64::NEG_INFINITY);
    let end = range.end.as_deref().and_then(number).unwrap_or(f64::INFINITY);
    let closed = matches!(range.limits, RangeLimits::Closed(_));
    let holds = |value| start <= value && (value < end || closed && value == end);
    if !holds(start) {
        return Err(Error::new_spanned(range, "this range is empty: put the lower end first"));
    }
    match default.filter(|default| number(default).is_some_and(|value| !holds(value))) {
        Some(default) => {
            Err(Error::new_spanned(default, "the default is outside `range`: change one of them"))
        }
        None => Ok(()),
    }
}

/// Whether the checks here leave nothing about the default to check when the game starts. They do
/// not with an excluded end, since an `f32` may round onto it.
pub fn has_literal_default(setting: &Setting) -> bool {
    let options = &setting.options;
    let is_number = |end: &Expr| number(end).is_some_and(|end| end.abs() < EXACT_IN_F64);
    match (&options.default, &options.range) {
        (Some(default), None) => matches!(default, Expr::Lit(_)) || is_number(default),
        (Some(default), Some(range)) => {
            let is_closed = matches!(range.limits, RangeLimits::Closed(_)) || range.end.is_none();
            let mut ends = [&range.start, &range.end].into_iter().flatten();
            is_closed && is_number(default) && ends.all(|end| is_number(end))
        }
        (None, range) => range.is_none(),
    }
}

fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) => int.base10_parse().ok(),
            Lit::Float(float) => float.base10_parse().ok(),
            _ => None,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => number(&unary.expr).map(|n| -n),
        _ => None,
    }
}

fn type_name(ty: &Type) -> Option<String> {
    let Type::Path(ty) = ty else { return None };
    Some(ty.path.segments.last()?.ident.to_string())
}

fn dotted_key(key: &LitStr) -> Result<()> {
    if key.value().split('.').all(is_name) {
        return Ok(());
    }
    Err(Error::new_spanned(key, format!("write names joined by dots: {NAME_RULE}")))
}

/// The library has the same rule for the sections that a running game names, and gives the reasons.
fn is_name(name: &str) -> bool {
    let is_forbidden =
        |c: char| matches!(c, '.' | '=') || c.is_control() || c.is_whitespace() && c != ' ';
    !name.is_empty()
        && !name.starts_with(['$', '@', '"', '\'', ' '])
        && !name.ends_with(' ')
        && !name.contains(is_forbidden)
}
