//! Writes the constant table, the mirror struct of handles and the glue between them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprRange, Ident, Lit, LitStr, RangeLimits, UnOp};

use crate::attributes::Tier;
use crate::built::Form;
use crate::expand_built;
use crate::keys::{has_similar_keys, key_index};
use crate::model::{self, Module, Setting, widened};
use crate::validate::has_literal_default;

pub fn module(module: &Module, library: &syn::Path) -> TokenStream {
    let Module { input, path, options, settings } = module;
    let (name, visibility) = (&input.ident, &input.vis);
    let krate = model::crate_path(options, library);
    let api = model::api_name(input);
    let api_doc = format!("A handle to each setting of `{name}`, from `Config::api`.");
    let doc = doc_text(&input.attrs);
    let requires = optional(options.requires.as_ref().map(required_gate));
    let rule = optional(options.validate.as_ref().map(|function| rule(name, function, settings)));
    let version = options.version.as_ref().map_or(quote!(1), ToTokens::to_token_stream);
    let migrate = optional(options.migrate.as_ref().map(|function| {
        quote_spanned!(function.span()=> |__from, __values| __glue::migrate(#function, __from, __values))
    }));
    let rows = settings.iter().map(|setting| row(name, setting));
    let (key_index, has_similar_keys) = (key_index(settings), has_similar_keys(settings));
    let default = options.default.map(|span| default_impl(name, span));
    let constants = settings.iter().filter_map(constant);
    let numbered = || settings.iter().enumerate();
    let built = numbered().filter_map(|(index, setting)| expand_built::items(name, index, setting));
    let package = optional(module.names_features().then(|| {
        quote!(&__glue::Package {
            name: ::core::env!("CARGO_PKG_NAME"),
            version: ::core::env!("CARGO_PKG_VERSION")
        })
    }));
    let fields: Vec<_> = settings.iter().map(|setting| setting.ident).collect();
    let handle_fields =
        numbered().map(|(index, setting)| handle_field(&krate, name, index, setting));
    // Hygienic, so that no constant of the user's can turn the binding into a pattern.
    let source = Ident::new("__source", Span::mixed_site());
    let values = numbered().map(|(index, setting)| {
        let ty = &setting.field.ty;
        quote_spanned!(ty.span()=> __glue::value::<Self, #ty>(#source, #index))
    });
    let handles = numbered().map(|(index, setting)| {
        let ty = &setting.field.ty;
        match setting.tier {
            _ if setting.options.freeze.is_some() => quote!(__glue::freezable(#source)),
            Tier::ReadWrite => quote_spanned!(ty.span()=> __glue::live::<#ty>(#source, #index)),
            _ => quote_spanned!(ty.span()=> __glue::read_only::<#ty>(#source, #index)),
        }
    });

    quote! {
        #[doc = #api_doc]
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[allow(dead_code)]
        #visibility struct #api { #(#handle_fields,)* }

        const _: () = {
            use #krate::__glue;
            #[allow(unused_imports)]
            use __glue::NoSchema as _;

            #(#built)*

            #[allow(dead_code)]
            impl #name { #(#constants)* }

            #default

            #[automatically_derived]
            #[allow(clippy::unnecessary_cast)]
            impl #krate::Settings for #name {
                type Api = #api;

                const __DECLARATION: &'static __glue::Declaration = &__glue::Declaration {
                    module: #path,
                    doc: #doc,
                    package: #package,
                    requires: #requires,
                    rule: #rule,
                    version: #version,
                    migrate: #migrate,
                    fields: &[#(#rows),*],
                    key_index: #key_index,
                    has_similar_keys: #has_similar_keys,
                };

                #[inline]
                fn __from_values(#source: &[&__glue::AnyValue]) -> Self {
                    let #source = Self { #(#fields: #values,)* };
                    // A field that is used only through its handle is not dead code.
                    #(let _ = &#source.#fields;)*
                    #source
                }

                #[inline]
                fn __values(&self) -> ::std::vec::Vec<&__glue::AnyValue> {
                    ::std::vec![#(&self.#fields,)*]
                }

                #[inline]
                fn __api(#source: &__glue::AnyValue) -> #api {
                    #api { #(#fields: #handles,)* }
                }
            }
        };
    }
}

fn rule(name: &Ident, function: &syn::Path, settings: &[Setting]) -> TokenStream {
    let validate = validator(name, function);
    let arms = settings.iter().map(|setting| setting.ident).enumerate();
    let arms = arms.map(|(index, field)| quote!(#index => &mut __whole.#field));
    quote!(__glue::Rule {
        validate: #validate,
        field_mut: |__whole, __index| {
            let __whole = __glue::typed_mut::<#name>(__whole);
            match __index { #(#arms,)* _ => __whole }
        },
    })
}

fn default_impl(name: &Ident, span: Span) -> TokenStream {
    quote_spanned! {span=>
        #[automatically_derived]
        impl ::core::default::Default for #name {
            fn default() -> Self {
                __glue::defaults()
            }
        }
    }
}

fn handle_field(krate: &syn::Path, owner: &Ident, index: usize, setting: &Setting) -> TokenStream {
    let syn::Field { vis, ty, attrs, ident, .. } = setting.field;
    let docs = doc_attributes(attrs, setting);
    match setting.tier {
        _ if setting.options.freeze.is_some() => {
            quote!(#docs #vis #ident: #krate::Freezable<#ty, #owner, #index>)
        }
        Tier::ReadWrite => quote!(#docs #vis #ident: #krate::Live<#ty>),
        _ => quote!(#docs #vis #ident: #krate::ReadOnly<#ty>),
    }
}

fn constant(setting: &Setting) -> Option<TokenStream> {
    let syn::Field { vis, ty, attrs, .. } = setting.field;
    let (ty, value) = match &setting.tier {
        Tier::Switch(feature) => {
            let on = is_on(feature);
            (quote!(bool), quote_spanned!(ty.span()=> __glue::switch::<#ty>(#on)))
        }
        Tier::Backend(backends) => {
            let default = &setting.options.default;
            let arms = backends.iter().map(|(variant, feature)| {
                let on = is_on(feature);
                quote!(if #on { <#ty>::#variant } else)
            });
            (quote!(#ty), quote!(#(#arms)* { #default }))
        }
        Tier::Constant => expand_built::constant(setting, setting.built.as_ref()?),
        Tier::ReadOnly | Tier::ReadWrite => return None,
    };
    let (docs, name) = (doc_attributes(attrs, setting), model::constant_name(setting.ident));
    Some(quote!(#docs #vis const #name: #ty = #value;))
}

/// One row of the table. Options that were not written are left to a blank row.
fn row(name: &Ident, setting: &Setting) -> TokenStream {
    let Setting { key, options, field, .. } = setting;
    let doc = doc_text(&field.attrs);
    let codec = codec(setting);
    let mut row = quote!(key: #key, doc: #doc, codec: #codec,);
    let menu = menu(name, setting);
    let mut add = |name: &str, value: Option<TokenStream>| {
        let name = Ident::new(name, Span::call_site());
        row.extend(value.map(|value| quote!(#name: #value,)));
    };
    let some = |value: Option<TokenStream>| value.map(|value| optional(Some(value)));
    add("kind", compile_time_kind(setting).map(|kind| quote!(&#kind)));
    add("default", some(default(setting)));
    add("has_literal_default", has_literal_default(setting).then(|| quote!(true)));
    add("range", some(options.range.as_ref().map(range)));
    add("validate", some(options.validate.as_ref().map(|check| validator(&field.ty, check))));
    add("requires", some(options.requires.as_ref().map(required_gate)));
    add("unit", some(options.unit.as_ref().map(LitStr::to_token_stream)));
    let aliases = &options.aliases;
    add("aliases", (!aliases.is_empty()).then(|| quote!(&[#(#aliases),*])));
    add("menu", menu);
    add("merging", merging(setting));
    for (name, flag) in [
        ("persist", options.persist),
        ("device", options.persist.filter(|_| options.is_of_device)),
        ("hidden", options.hidden),
        ("secret", options.secret),
        ("cheat", options.cheat),
        ("preset", options.preset),
        ("replicated", options.replicated),
        ("remote", options.remote),
    ] {
        add(name, flag.map(|_| quote!(true)));
    }
    match setting.tier {
        Tier::ReadWrite => quote!(__glue::Field { #row ..__glue::Field::READ_WRITE }),
        _ => quote!(__glue::Field { #row ..__glue::Field::READONLY }),
    }
}

fn menu(name: &Ident, setting: &Setting) -> Option<TokenStream> {
    let options = &setting.options;
    let given = [
        options.label.as_ref().map(LitStr::to_token_stream),
        options.group.as_ref().map(LitStr::to_token_stream),
        options.control.as_ref().map(LitStr::to_token_stream),
        options.step.as_ref().map(|step| quote_spanned!(step.span()=> (#step) as f64)),
        options.enabled.as_ref().map(|function| validator(name, function)),
    ];
    let confirm = options.confirm.is_some();
    if !confirm && given.iter().all(Option::is_none) {
        return None;
    }
    let [label, group, control, step, enabled] = given.map(optional);
    Some(quote! {
        &__glue::ForMenus {
            label: #label, group: #group, control: #control, step: #step, enabled: #enabled, confirm: #confirm
        }
    })
}

fn merging(setting: &Setting) -> Option<TokenStream> {
    let options = &setting.options;
    match (options.whole, options.merge) {
        (Some(_), _) => Some(quote!(__glue::Merging::Whole)),
        (_, Some(_)) if options.merges_deep => Some(quote!(__glue::Merging::DeepEntries)),
        (_, Some(_)) => Some(quote!(__glue::Merging::Entries)),
        (None, None) => None,
    }
}

fn compile_time_kind(setting: &Setting) -> Option<TokenStream> {
    let ty = &setting.field.ty;
    let variable = setting.built.as_ref().map(|built| expand_built::variable(setting, built));
    Some(match &setting.tier {
        Tier::Constant => quote!(__glue::Kind::Constant(#variable)),
        Tier::ReadWrite if variable.is_some() => quote!(__glue::Kind::Freezable(#variable)),
        Tier::ReadOnly | Tier::ReadWrite => return None,
        Tier::Switch(feature) => {
            let gate = gate(feature);
            quote!(__glue::Kind::Switch(#gate))
        }
        Tier::Backend(backends) => {
            let backends = backends.iter().map(|(variant, feature)| {
                let (gate, value) = (gate(feature), maker(setting, quote!(<#ty>::#variant)));
                quote!((#gate, #value))
            });
            quote!(__glue::Kind::Backend(&[#(#backends),*]))
        }
    })
}

fn codec(setting: &Setting) -> TokenStream {
    let ty = &setting.field.ty;
    let described = match &setting.options.schema {
        Some(schema) => quote!(#schema, true),
        None => quote_spanned!(ty.span()=> #ty, { __glue::Has::<#ty>::SCHEMA }),
    };
    match (&setting.tier, &setting.options.with) {
        (Tier::Switch(_), _) => quote!(__glue::Codec::primitive::<bool>()),
        (_, None) if setting.options.schema.is_none() && is_primitive(ty) => {
            quote_spanned!(ty.span()=> __glue::Codec::primitive::<#ty>())
        }
        (_, None) => quote_spanned!(ty.span()=> __glue::Codec::of::<#ty, #described>()),
        (_, Some(with)) => quote_spanned! {with.span()=>
            &__glue::Codec::with::<#ty, #described>(
                |__json| __glue::decoded::<#ty>(#with::deserialize(__json)),
                |__value| #with::serialize(__glue::typed::<#ty>(__value), __glue::Encoder::<false>),
                |__codec| __codec.trace(|__probe| #with::deserialize(__probe).map(|_: #ty| ())),
            )
        },
    }
}

/// Most settings have one of these types. They need no question to the compiler about their schema.
fn is_primitive(ty: &syn::Type) -> bool {
    let names = "bool String f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64";
    let syn::Type::Path(ty) = ty else { return false };
    ty.path.get_ident().is_some_and(|ident| names.split(' ').any(|name| ident == name))
}

fn default(setting: &Setting) -> Option<TokenStream> {
    let ty = &setting.field.ty;
    match &setting.options.default {
        _ if setting.options.required.is_some() => None,
        _ if matches!(setting.tier, Tier::Switch(_)) => Some(quote!(__glue::default::<bool>)),
        None => Some(quote_spanned!(ty.span()=> __glue::default::<#ty>)),
        Some(Expr::Lit(text)) if matches!(text.lit, Lit::Str(_)) => {
            Some(maker(setting, quote_spanned!(text.span()=> ::core::convert::Into::into(#text))))
        }
        // The default of a constant text is a `&str`.
        Some(text) if setting.built.as_ref().is_some_and(|it| matches!(it.form, Form::Text)) => {
            Some(maker(setting, quote!(::core::convert::Into::into(#text))))
        }
        Some(expression) => Some(maker(setting, expression.to_token_stream())),
    }
}

/// A function that makes `value` and forgets its type.
fn maker(setting: &Setting, value: TokenStream) -> TokenStream {
    let ty = &setting.field.ty;
    quote!(|| __glue::erase::<#ty>(#value))
}

fn range(range: &ExprRange) -> TokenStream {
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    let ends = [(range.start.as_deref(), true), (range.end.as_deref(), is_closed)];
    if let [Some(min), Some(max)] = ends.map(|(end, is_included)| known_end(end, is_included)) {
        return quote!(__glue::Range::Known(&__glue::Bounds { min: #min, max: #max }));
    }
    let [min, max] = ends.map(|(end, is_included)| match end.map(widened) {
        Some(end) if is_included => quote!(__glue::included(#end)),
        Some(end) => quote!(__glue::excluded(#end)),
        None => quote!(::core::ops::Bound::Unbounded),
    });
    quote!(__glue::Range::Computed(|| __glue::Bounds { min: #min, max: #max }))
}

/// A range's end as constant data, if it is a plain literal or absent.
fn known_end(end: Option<&Expr>, is_included: bool) -> Option<TokenStream> {
    let Some(end) = end else { return Some(quote!(::core::ops::Bound::Unbounded)) };
    let (magnitude, is_negative) = match end {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (&*unary.expr, true),
        _ => (end, false),
    };
    let Expr::Lit(syn::ExprLit { lit: literal, .. }) = magnitude else { return None };
    let number = match literal {
        _ if !literal.suffix().is_empty() => return None,
        Lit::Float(_) => quote!(Float(#end)),
        Lit::Int(whole) => match whole.base10_parse::<i64>().ok()? {
            1.. if is_negative => quote!(Negative(#end)),
            _ => quote!(Unsigned(#whole)),
        },
        _ => return None,
    };
    let bound = if is_included { quote!(Included) } else { quote!(Excluded) };
    Some(quote!(::core::ops::Bound::#bound(__glue::Number::#number)))
}

fn validator(ty: &impl ToTokens, function: &syn::Path) -> TokenStream {
    quote_spanned! {function.span()=>
        |__value| __glue::verdict(#function(__glue::typed::<#ty>(__value)))
    }
}

fn required_gate(feature: &LitStr) -> TokenStream {
    let gate = gate(feature);
    quote!(&#gate)
}

fn gate(feature: &LitStr) -> TokenStream {
    let on = is_on(feature);
    quote!(__glue::Gate { feature: #feature, on: #on })
}

/// Carries the literal's span, so that rustc's warning about an unknown feature points at it.
fn is_on(feature: &LitStr) -> TokenStream {
    quote_spanned!(feature.span()=> ::core::cfg!(feature = #feature))
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn doc_text(attributes: &[Attribute]) -> TokenStream {
    let lines = model::docs(attributes);
    quote!(&[#(#lines),*])
}

fn doc_attributes(attributes: &[Attribute], setting: &Setting) -> TokenStream {
    let mut lines = model::docs(attributes).peekable();
    let fallback = lines.peek().is_none().then(|| format!("`{}`", setting.key.value())).into_iter();
    quote!(#(#[doc = #lines])* #(#[doc = #fallback])*)
}
