//! What readers see: the published values, by name, by module and as changes.

mod access;
pub(super) mod build_settings;
pub(super) mod changes;
mod live;
pub(super) mod mirror;
pub(super) mod published;
pub(super) mod watch;
