//! The `Settings` derive of config-core. Depend on `config-core`, which re-exports and documents it.
//!
//! The macro is a pipeline: `attributes` reads what the user wrote, `model` gives it meaning,
//! `validate` checks how the pieces fit, and `expand` writes the code. Checking ends before
//! generating begins. `built` and `expand_built` do the same for the values that a build gives.

mod attributes;
mod built;
mod expand;
mod expand_built;
mod keys;
mod model;
mod serde_names;
mod stub;
mod validate;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Declares the settings of one module. The attributes are listed on the `Settings` trait.
#[proc_macro_derive(Settings, attributes(settings, setting))]
pub fn derive_settings(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let checked = model::Module::new(&input).and_then(validate::module);
    match checked {
        Ok(module) => expand::module(&module),
        Err(error) => stub::with_error(&input, &error),
    }
    .into()
}
