//! Settings files on disk: reading one as a layer, and rewriting one in place.

mod settings_file;
mod text_file;

pub(crate) use settings_file::SettingsFile;
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) use text_file::read_if_there;
pub(crate) use text_file::{TextFile, io_failure};
