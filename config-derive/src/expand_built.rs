//! Writes the constants that hold what the build's variables give.
//!
//! The macro reads the variable, since no `const fn` parses a float. Whether the value suits the type
//! and its range is left to the compiler, which sees behind aliases and knows the range's ends.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprRange, Ident, RangeLimits};

use crate::built::{Built, Form};
use crate::model::{Setting, widened};

/// The constant with the given value, if there is one, and for `freeze` what its handle reads.
pub fn items(owner: &Ident, index: usize, setting: &Setting) -> Option<TokenStream> {
    let built = setting.built.as_ref()?;
    let (name, ty, variable) =
        (given_name(setting), constant_type(setting, built), &built.variable);
    let given = built.given.as_ref().map(|text| {
        let value = given_value(setting, built, text);
        quote!(const #name: #ty = #value;)
    });
    let frozen = setting.options.freeze.map(|_| {
        let value = if given.is_some() { quote!(Some(#name)) } else { quote!(None) };
        quote! {
            impl __glue::Frozen<#ty, #index> for #owner {
                const VALUE: ::core::option::Option<#ty> = ::core::option::Option::#value;
            }
        }
    });
    // `option_env!` is what makes Cargo rebuild the crate when a variable changes. Without it, a
    // misspelt one would be remembered after it is gone.
    let variables = std::iter::once(variable).chain(&built.lookalikes);
    Some(quote! {
        #(const _: ::core::option::Option<&str> = ::core::option_env!(#variables);)*
        #given
        #frozen
    })
}

/// The type and the value of a `constant`.
pub fn constant(setting: &Setting, built: &Built) -> (TokenStream, TokenStream) {
    let ty = &setting.field.ty;
    let value = match (&setting.options.default, &built.form) {
        _ if built.given.is_some() => given_name(setting).to_token_stream(),
        (Some(default), _) => default.to_token_stream(),
        (None, Form::Text) => quote!(""),
        (None, _) => quote_spanned!(ty.span()=> <#ty as __glue::Scalar>::ZERO),
    };
    (constant_type(setting, built), value)
}

/// For the field's row in the table.
pub fn variable(setting: &Setting, built: &Built) -> TokenStream {
    let (ty, name, given) = (&setting.field.ty, &built.variable, given_name(setting));
    let value = match built.given {
        Some(_) => quote!(Some(|| __glue::erase::<#ty>(::core::convert::Into::into(#given)))),
        None => quote!(None),
    };
    let text = match &built.form {
        Form::Text => quote!(__glue::plain_text),
        Form::Choice(variants) if variants.is_empty() => {
            quote_spanned!(ty.span()=> __glue::variant_text::<#ty>)
        }
        Form::Choice(variants) => {
            let names = variants.iter().map(|variant| variant.unraw().to_string());
            quote!(|__value| __glue::listed_text::<#ty>(__value, &[#((<#ty>::#variants, #names)),*]))
        }
        Form::Scalar | Form::Compound => quote_spanned!(ty.span()=> __glue::scalar_text::<#ty>),
    };
    let lookalikes = &built.lookalikes;
    quote!(__glue::BuildVariable {
        name: #name,
        lookalikes: &[#(#lookalikes),*],
        value: ::core::option::Option::#value,
        text: #text
    })
}

fn given_name(setting: &Setting) -> Ident {
    format_ident!("__GIVEN_{}", setting.ident.unraw().to_string().to_uppercase())
}

fn constant_type(setting: &Setting, built: &Built) -> TokenStream {
    match built.form {
        Form::Text => quote!(&'static str),
        _ => setting.field.ty.to_token_stream(),
    }
}

fn given_value(setting: &Setting, built: &Built, text: &str) -> TokenStream {
    let ty = &setting.field.ty;
    let refuse = |reason: String| {
        let message = built.refusal(&reason);
        quote_spanned!(setting.ident.span()=> ::core::panic!("{}", #message))
    };
    let not_of_type =
        refuse(format!("which is no `{}`", ty.to_token_stream().to_string().replace(' ', "")));
    match &built.form {
        Form::Text => quote!(#text),
        Form::Choice(_) => {
            let Some(variant) = variant(text) else { return not_of_type };
            // A variant of that name is found before a trait's constant is.
            quote!({
                #[allow(warnings)]
                trait Unknown: Sized { const #variant: Self = #not_of_type; }
                impl<T> Unknown for T {}
                <#ty>::#variant
            })
        }
        Form::Scalar | Form::Compound => {
            let (readings, number) = readings(text.trim());
            let range_check = setting.options.range.as_ref().map(|range| {
                let (ends, written) = (ends(range), range.to_token_stream().to_string().replace(' ', ""));
                let outside = refuse(format!("which is outside its range `{written}`"));
                quote!(::core::option::Option::Some(_) if !__glue::is_within::<#ty>(#number, #ends) => #outside,)
            });
            quote!({
                struct __Given;
                impl __glue::Given for __Given { #readings }
                #[allow(clippy::unnecessary_cast)]
                match <#ty as __glue::Reads<__Given>>::VALUE {
                    #range_check
                    ::core::option::Option::Some(__value) => __value,
                    ::core::option::Option::None => #not_of_type,
                }
            })
        }
    }
}

/// `None` unless the text could be a variant's name.
fn variant(text: &str) -> Option<Ident> {
    syn::parse_str(&format!("r#{}", text.trim())).ok()
}

/// The text as each type would read it, and as a number for the range.
fn readings(text: &str) -> (TokenStream, Literal) {
    let double = text.parse::<f64>().ok().filter(|number| number.is_finite());
    let single = text.parse::<f32>().ok().filter(|number| number.is_finite());
    let integer = text.strip_suffix(".0").unwrap_or(text).parse::<i128>().ok();
    let switch = match &*text.to_ascii_lowercase() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    };
    let readings = [
        (quote!(DOUBLE), quote!(f64), double.map(|it| it.to_token_stream())),
        (quote!(SINGLE), quote!(f32), single.map(|it| it.to_token_stream())),
        (quote!(INTEGER), quote!(i128), integer.map(|it| it.to_token_stream())),
        (quote!(SWITCH), quote!(bool), switch.map(|it| it.to_token_stream())),
    ];
    let constants = readings.into_iter().filter_map(|(name, ty, value)| {
        let value = value?;
        Some(quote! {
            #[allow(clippy::approx_constant)]
            const #name: ::core::option::Option<#ty> = ::core::option::Option::Some(#value);
        })
    });
    (constants.collect(), Literal::f64_suffixed(double.unwrap_or(0.0)))
}

fn ends(range: &ExprRange) -> TokenStream {
    let end = |end: Option<&Expr>, is_included: bool| match end.map(widened) {
        Some(end) if is_included => quote!(::core::ops::Bound::Included((#end) as f64)),
        Some(end) => quote!(::core::ops::Bound::Excluded((#end) as f64)),
        None => quote!(::core::ops::Bound::Unbounded),
    };
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    let (min, max) = (end(range.start.as_deref(), true), end(range.end.as_deref(), is_closed));
    quote!(#min, #max)
}
