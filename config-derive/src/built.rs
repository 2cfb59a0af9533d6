//! A setting whose value a variable of the build may give: a `constant`, or one with `freeze`.

use syn::ext::IdentExt;
use syn::{Expr, Ident, LitStr, Type};

use crate::attributes::FieldAttributes;

pub const NUMBERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];

const PREFIX: &str = "CONFIG_CORE_";

pub struct Built {
    /// The whole key, under the declared module.
    pub key: String,
    pub variable: String,
    pub form: Form,
    /// The variable's text in this build.
    pub given: Option<String>,
    /// The variables of this build that may be misspellings of it, for `settings check`.
    pub lookalikes: Vec<String>,
}

/// What the declaration shows of the type. A macro cannot see behind an alias.
pub enum Form {
    /// A number or a `bool`, as the compiler then has to confirm.
    Scalar,
    Text,
    /// With its variants, if they are listed.
    Choice(Vec<Ident>),
    /// Such as a `Vec` or a tuple.
    Compound,
}

impl Built {
    pub fn new(module: &LitStr, key: &LitStr, ty: &Type, options: &FieldAttributes) -> Self {
        let key = format!("{}.{}", module.value(), key.value()).trim_start_matches('.').to_owned();
        let (variable, form) = (format!("{PREFIX}{}", variable_name(&key)), Form::of(ty, options));
        let given = std::env::var_os(&variable).map(|text| text.to_string_lossy().into_owned());
        // Shells make empty variables by accident.
        let given = given.filter(|text| !text.is_empty() || matches!(form, Form::Text));
        Self { lookalikes: lookalikes(&variable), key, variable, form, given }
    }

    /// The compile error for a value that will not do.
    pub fn refusal(&self, reason: &str) -> String {
        let Self { key, variable, given, .. } = self;
        format!("{variable} gives `{key}` the value `{}`, {reason}", given.as_deref().unwrap_or(""))
    }
}

impl Form {
    fn of(ty: &Type, options: &FieldAttributes) -> Self {
        let last = match ty {
            Type::Path(path) => path.path.segments.last(),
            // As a `macro_rules!` passes it.
            Type::Group(group) => return Self::of(&group.elem, options),
            _ => None,
        };
        let Some(last) = last.filter(|last| last.arguments.is_none()) else {
            return Self::Compound;
        };
        let default = options.default.as_ref().and_then(last_name);
        match &*last.ident.to_string() {
            "String" => Self::Text,
            name if name == "bool" || NUMBERS.contains(&name) => Self::Scalar,
            _ if !options.variants.is_empty() => {
                let mut variants = options.variants.clone();
                variants
                    .extend(default.filter(|it| is_variant(it) && !variants.contains(it)).cloned());
                Self::Choice(variants)
            }
            _ if default.is_some_and(is_variant) => Self::Choice(Vec::new()),
            _ => Self::Scalar,
        }
    }
}

/// One of them may well belong to another setting. Only the running game knows them all, and can tell.
fn lookalikes(variable: &str) -> Vec<String> {
    let own = &variable[PREFIX.len()..];
    let is_near = |name: &String| {
        let name = name.to_ascii_uppercase();
        let Some(name) = name.strip_prefix(PREFIX) else { return false };
        // Mistyped, or without its module.
        strsim::osa_distance(name, own) <= own.len().div_ceil(4).min(3)
            || own.ends_with(&format!("_{name}"))
    };
    let given = std::env::vars_os().filter(|(_, text)| !text.is_empty());
    let names = given.filter_map(|(name, _)| name.into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name != variable && is_near(name)).collect();
    names.sort();
    names
}

/// `High` in `Quality::High`.
fn last_name(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::Path(path) => {
            Some(&path.path.segments.last().filter(|_| path.path.segments.len() > 1)?.ident)
        }
        Expr::Group(group) => last_name(&group.expr),
        _ => None,
    }
}

/// Tells `Quality::High` and `Axis::X` from `Real::MAX`.
fn is_variant(name: &Ident) -> bool {
    let name = name.unraw().to_string();
    name.len() == 1 || name.contains(char::is_lowercase)
}

/// As the library spells a key for the variables of a running game.
fn variable_name(key: &str) -> String {
    let (mut name, mut after_lower) = (String::new(), false);
    for letter in key.chars() {
        if letter.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = letter.is_lowercase() || letter.is_ascii_digit();
        name.push(if letter.is_alphanumeric() { letter.to_ascii_uppercase() } else { '_' });
    }
    name
}
