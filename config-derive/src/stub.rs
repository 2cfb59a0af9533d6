//! What stands in for the expansion after a mistake, so that the uses of the struct add no errors.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error};

use crate::attributes::StructAttributes;
use crate::model;

pub fn with_error(input: &DeriveInput, error: &Error, library: &syn::Path) -> TokenStream {
    let error = error.to_compile_error();
    let (name, visibility, api) = (&input.ident, &input.vis, model::api_name(input));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let krate =
        model::crate_path(&StructAttributes::parse(&input.attrs).unwrap_or_default(), library);
    let plain = input.generics.params.is_empty();
    let fields: Vec<_> =
        model::named_fields(input).into_iter().flatten().filter(|_| plain).collect();
    let handles = fields
        .iter()
        .map(|(ident, syn::Field { vis, ty, .. })| quote!(#vis #ident: #krate::Live<#ty>));
    let constants = fields.iter().map(|(ident, syn::Field { vis, ty, .. })| {
        let name = model::constant_name(ident);
        quote!(#vis const #name: #ty = ::core::unreachable!();)
    });
    let bounds = bounds.map(|clause| &clause.predicates);
    quote! {
        #error

        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[allow(warnings)]
        #visibility struct #api { #(#handles,)* }

        #[allow(warnings)]
        impl #parameters #name #arguments where #bounds { #(#constants)* }

        impl #parameters #krate::Settings for #name #arguments
        where
            Self: ::core::marker::Send + ::core::marker::Sync + 'static,
            #bounds
        {
            type Api = #api;
            const __DECLARATION: &'static #krate::__glue::Declaration = ::core::unreachable!();
            fn __from_values(_: &[&#krate::__glue::AnyValue]) -> Self { ::core::unreachable!() }
            fn __values(&self) -> ::std::vec::Vec<&#krate::__glue::AnyValue> { ::core::unreachable!() }
            fn __api(_: &#krate::__glue::AnyValue) -> #api { ::core::unreachable!() }
        }
    }
}
