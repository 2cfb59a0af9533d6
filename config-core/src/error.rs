use std::fmt;

use crate::load::Problems;

/// What can go wrong in loading, reading or writing settings.
///
/// `Debug` shows the same text as `Display`, so an error returned from `main` reads well.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// use config_core::Error;
///
/// let loaded = Config::builder().module::<View>().overrides(["view.zoom=wide"]).load();
/// let Err(Error::Load(problems)) = loaded else { unreachable!() };
/// assert_eq!(problems[0].key(), Some("view.zoom"));
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The layers have errors. The list has all of them, and the warnings too.
    #[error(transparent)]
    Load(Problems),
    /// The declarations contradict themselves or each other, which is the programmer's mistake.
    #[error("{0}")]
    Declaration(String),
    /// The type was not added to the builder, or not at that section.
    #[error("{0}")]
    UnknownModule(String),
    /// No module declares the key.
    #[error("unknown key `{key}`{}", aside(.help))]
    #[non_exhaustive]
    UnknownKey {
        /// The key as it was written.
        key: String,
        /// The nearest key, or other advice.
        help: Option<String>,
    },
    /// The setting cannot be changed in this way.
    #[error("`{key}` {reason}")]
    #[non_exhaustive]
    NotWritable {
        /// The setting.
        key: String,
        /// Why not, and what to do instead.
        reason: String,
    },
    /// The value does not suit the setting. Nothing was changed.
    #[error("`{key}`: {message}{}", aside(.help))]
    #[non_exhaustive]
    Invalid {
        /// The setting, the part of it that is wrong, or the module whose rule is broken.
        key: String,
        /// What was found and what is expected.
        message: String,
        /// The way out, if there is a particular one.
        help: Option<String>,
    },
    /// A settings file could not be saved or reloaded. It and the values are as they were.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// Why not.
        reason: String,
    },
    /// Cargo cannot build what a profile asks for. The text says what to change.
    #[error("{0}")]
    Cargo(String),
    /// The player's choices could not be read or kept. Nothing was changed.
    #[cfg(feature = "userdata")]
    #[error(transparent)]
    UserData(#[from] crate::userdata::Error),
}

impl Error {
    pub(crate) fn flawed(setting: &crate::SettingInfo, flaw: crate::declare::flaw::Flaw) -> Self {
        let (key, message) = (setting.key_of(&flaw), setting.message(&flaw));
        Self::Invalid { key, message, help: flaw.help.filter(|_| !setting.is_secret()) }
    }

    pub(crate) fn unknown_key(key: &str, help: Option<String>) -> Self {
        Self::UnknownKey { key: crate::declare::flaw::shorten(key, 120), help }
    }
}

impl std::error::Error for Problems {}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}

fn aside(help: &Option<String>) -> String {
    help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default()
}
