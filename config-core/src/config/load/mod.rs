//! From a `Builder` to a running `Config`, and modules that join it later.

pub(super) mod builder;
mod choices;
pub(super) mod import;
mod late_module;
