//! The `Settings` derive of config-core. Depend on `config-core` or `config-core-declare`, which re-export and document it.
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
use syn::{DeriveInput, Path, parse_macro_input, parse_quote};

/// Declares the settings of one module. The attributes are listed on the `Settings` trait.
#[proc_macro_derive(Settings, attributes(settings, setting))]
pub fn derive_settings(input: TokenStream) -> TokenStream {
    derive(input, &parse_quote!(::config_core))
}

/// Declares the settings of one module. The attributes are listed on the `Settings` trait.
// The same, for a crate that depends on config-core-declare alone. That has it as `Settings`.
#[proc_macro_derive(SettingsOfDeclare, attributes(settings, setting))]
pub fn derive_settings_of_declare(input: TokenStream) -> TokenStream {
    derive(input, &parse_quote!(::config_core_declare))
}

/// `library` is where the output finds its glue, unless the struct names another crate.
fn derive(input: TokenStream, library: &Path) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let checked = model::Module::new(&input).and_then(validate::module);
    match checked {
        Ok(module) => expand::module(&module, library),
        Err(error) => stub::with_error(&input, &error, library),
    }
    .into()
}
