//! Compares the keys with the names that `#[serde(…)]` gives to the same fields.
//!
//! A struct that was read with serde often keeps its attributes. The derive does not follow them, so
//! with `#[serde(rename = "FOV")] fov: u32` the `FOV` in a player's file would no longer be read.

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token};

use crate::model::{Module, SPELLINGS, Setting};

/// Fails if serde reads a field under a name that is neither its key nor one of its aliases.
pub fn check(module: &Module) -> Result<()> {
    let rename_all = names(&options(&module.input.attrs), "rename_all").pop();
    module.settings.iter().try_for_each(|setting| check_field(setting, rename_all.as_ref()))
}

fn check_field(setting: &Setting, rename_all: Option<&LitStr>) -> Result<()> {
    let options = options(&setting.field.attrs);
    let has = |word: &str| options.iter().any(|option| option.path().is_ident(word));
    // Then serde reads no name for it.
    if has("skip") || has("skip_deserializing") || has("flatten") {
        return Ok(());
    }
    let key = setting.key.value();
    if let Some(rename) = names(&options, "rename").pop() {
        let name = rename.value();
        if name != key {
            let advice = format!(
                "serde's `rename` does not change the key, which is `{key}`: write \
                 `#[setting(rename = {name:?})]` too"
            );
            return Err(Error::new_spanned(rename, advice));
        }
    } else if let Some(rule) = rename_all {
        check_rename_all(setting, rule)?;
    }
    for alias in names(&options, "alias") {
        let name = alias.value();
        if name != key && !setting.options.aliases.iter().any(|own| own.value() == name) {
            let advice = format!(
                "serde's `alias` gives the setting no former key: write \
                 `#[setting(alias = {name:?})]` too"
            );
            return Err(Error::new_spanned(alias, advice));
        }
    }
    Ok(())
}

fn check_rename_all(setting: &Setting, rule: &LitStr) -> Result<()> {
    let (field, key) = (setting.ident.unraw().to_string(), setting.key.value());
    let Some(name) = spelled_by_serde(&field, &rule.value()).filter(|name| *name != key) else {
        return Ok(());
    };
    let mut advice = format!(
        "serde's `rename_all` does not change the key `{key}`: write \
         `#[setting(rename = {name:?})]` on that field"
    );
    if SPELLINGS.iter().any(|(own, spell)| *own == rule.value() && spell(&field) == name) {
        advice += &format!(", or `#[settings(rename_all = {:?})]` on the struct", rule.value());
    }
    Err(Error::new_spanned(rule, advice))
}

/// `None` for a rule that serde does not know, and so reports itself.
fn spelled_by_serde(field: &str, rule: &str) -> Option<String> {
    let pascal_case = || -> String {
        field.split('_').map(|word| with_first(word, char::to_ascii_uppercase)).collect()
    };
    Some(match rule {
        "lowercase" | "snake_case" => field.to_owned(),
        "UPPERCASE" | "SCREAMING_SNAKE_CASE" => field.to_ascii_uppercase(),
        "PascalCase" => pascal_case(),
        "camelCase" => with_first(&pascal_case(), char::to_ascii_lowercase),
        "kebab-case" => field.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => field.to_ascii_uppercase().replace('_', "-"),
        _ => return None,
    })
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().iter().map(change).chain(letters).collect()
}

/// All that stands in the `#[serde(…)]` attributes. Their mistakes are for serde to report.
fn options(attributes: &[Attribute]) -> Vec<Meta> {
    let of_serde = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    of_serde.flat_map(|attribute| inside(&attribute.meta)).collect()
}

fn inside(meta: &Meta) -> Vec<Meta> {
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    meta.require_list()
        .and_then(|list| list.parse_args_with(parser))
        .into_iter()
        .flatten()
        .collect()
}

/// The text of each `option = "…"` and `option(deserialize = "…")`.
fn names(options: &[Meta], option: &str) -> Vec<LitStr> {
    let mut found = Vec::new();
    for meta in options.iter().filter(|meta| meta.path().is_ident(option)) {
        match meta {
            Meta::NameValue(pair) => found.extend(text(&pair.value)),
            _ => found.extend(names(&inside(meta), "deserialize")),
        }
    }
    found
}

fn text(expression: &Expr) -> Option<LitStr> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.clone()),
        // As a `macro_rules!` passes it.
        Expr::Group(group) => text(&group.expr),
        _ => None,
    }
}
