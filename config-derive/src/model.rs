//! A declaration with its names and keys worked out.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, Lit, LitStr, Meta, Path, Result, UnOp,
};

use crate::attributes::{FieldAttributes, StructAttributes, Tier};
use crate::built::Built;

/// A struct that derives `Settings`.
pub struct Module<'a> {
    pub input: &'a DeriveInput,
    pub path: LitStr,
    pub options: StructAttributes,
    pub settings: Vec<Setting<'a>>,
}

/// One field of a [`Module`].
pub struct Setting<'a> {
    pub field: &'a syn::Field,
    pub ident: &'a Ident,
    pub key: LitStr,
    pub tier: Tier,
    pub options: FieldAttributes,
    /// For a `constant` or a `freeze` setting.
    pub built: Option<Built>,
}

type Spelling = fn(&str) -> String;

pub const SPELLINGS: [(&str, Spelling); 5] = [
    ("snake_case", str::to_snake_case),
    ("camelCase", str::to_lower_camel_case),
    ("PascalCase", str::to_upper_camel_case),
    ("kebab-case", str::to_kebab_case),
    ("SCREAMING_SNAKE_CASE", str::to_shouty_snake_case),
];

impl<'a> Module<'a> {
    pub fn new(input: &'a DeriveInput) -> Result<Self> {
        let fields = named_fields(input).ok_or_else(|| {
            Error::new_spanned(&input.ident, "derive `Settings` on a struct with named fields")
        })?;
        let mut options = StructAttributes::parse(&input.attrs)?;
        let path = options.module.take().ok_or_else(|| {
            let guess =
                input.ident.unraw().to_string().trim_end_matches("Settings").to_snake_case();
            let advice = format!("name the module: add `#[settings(module = \"{guess}\")]`");
            Error::new_spanned(&input.ident, advice)
        })?;
        let spelling = options.rename_all.as_ref().map_or(Ok(str::to_owned as _), spelling)?;
        let settings = fields
            .map(|(ident, field)| Setting::new(ident, field, spelling, &path, &options))
            .collect::<Result<_>>()?;
        Ok(Self { input, path, options, settings })
    }

    /// Whether it names any Cargo feature of its crate.
    pub fn names_features(&self) -> bool {
        let names_one = |it: &Setting| it.is_feature() || it.options.requires.is_some();
        self.options.requires.is_some() || self.settings.iter().any(names_one)
    }
}

impl<'a> Setting<'a> {
    fn new(
        ident: &'a Ident,
        field: &'a syn::Field,
        spelling: Spelling,
        module: &LitStr,
        of_struct: &StructAttributes,
    ) -> Result<Self> {
        let mut options = FieldAttributes::parse(&field.attrs)?;
        let tier = options.tier.take().or(of_struct.tier.clone()).ok_or_else(|| {
            Error::new_spanned(
                ident,
                "say when this setting may change: add `#[setting(read_write)]`, \
                 `#[setting(readonly)]` or `#[setting(feature = \"…\")]`",
            )
        })?;
        let can_persist = matches!(tier, Tier::ReadOnly | Tier::ReadWrite);
        if options.opts_out_of_persist {
            options.persist = None;
        } else if can_persist && options.persist.is_none() {
            (options.persist, options.is_of_device) = (of_struct.persist, of_struct.is_of_device);
        }
        let spelled = || LitStr::new(&spelling(&ident.unraw().to_string()), ident.span());
        let key = options.rename.take().unwrap_or_else(spelled);
        let is_built = matches!(tier, Tier::Constant) || options.freeze.is_some();
        let built = is_built.then(|| Built::new(module, &key, &field.ty, &options));
        Ok(Self { field, ident, key, tier, options, built })
    }

    pub fn is_feature(&self) -> bool {
        matches!(self.tier, Tier::Switch(_) | Tier::Backend(_))
    }
}

pub fn named_fields(input: &DeriveInput) -> Option<impl Iterator<Item = (&Ident, &syn::Field)>> {
    let Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) = &input.data else {
        return None;
    };
    Some(fields.named.iter().filter_map(|field| Some((field.ident.as_ref()?, field))))
}

/// The name of the mirror struct of handles.
pub fn api_name(input: &DeriveInput) -> Ident {
    format_ident!("{}Api", input.ident)
}

/// The name of the constant that holds a compile-time setting.
pub fn constant_name(field: &Ident) -> Ident {
    Ident::new(&field.unraw().to_string().to_uppercase(), field.span())
}

/// The path by which generated code reaches config-core.
pub fn crate_path(options: &StructAttributes, library: &Path) -> Path {
    options.krate.clone().unwrap_or_else(|| library.clone())
}

/// The expressions of the `#[doc = …]` attributes, which need not be literals.
pub fn docs(attributes: &[Attribute]) -> impl Iterator<Item = &Expr> {
    attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
        _ => None,
    })
}

fn spelling(name: &LitStr) -> Result<Spelling> {
    let known = SPELLINGS.iter().find(|(known, _)| *known == name.value());
    known.map(|(_, spelling)| *spelling).ok_or_else(|| {
        let names = SPELLINGS.map(|(name, _)| format!("\"{name}\"")).join(", ");
        Error::new_spanned(name, format!("unknown spelling: write one of {names}"))
    })
}

/// A bare integer would be an `i32`, which is too small for the range of a `u64`.
pub fn widened(end: &Expr) -> TokenStream {
    match end {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
            int.base10_parse().map_or(quote!(#end), |n| Literal::i128_suffixed(n).to_token_stream())
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            let magnitude = widened(&unary.expr);
            quote!(-#magnitude)
        }
        _ => quote!(#end),
    }
}
