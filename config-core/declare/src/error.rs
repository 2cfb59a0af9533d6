use std::fmt;

use crate::SettingInfo;
use crate::problem::Problems;
use crate::value::{ProblemKind, ValueError, shorten};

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
#[non_exhaustive]
pub enum Error {
    /// The layers have errors. The list has all of them, and the warnings too.
    Load(Problems),
    /// The declarations contradict themselves or each other, which is the programmer's mistake.
    Declaration(String),
    /// The type was not added to the builder, or not at that section.
    UnknownModule(String),
    /// No module declares the key.
    #[non_exhaustive]
    UnknownKey {
        /// The key as it was written.
        key: String,
        /// The nearest key, or other advice.
        help: Option<String>,
        /// See [`Error::kind`].
        kind: Box<ProblemKind>,
    },
    /// The setting cannot be changed in this way.
    #[non_exhaustive]
    NotWritable {
        /// The setting.
        key: String,
        /// Why not, and what to do instead.
        reason: String,
        /// See [`Error::kind`].
        kind: Box<ProblemKind>,
    },
    /// The value does not suit the setting. Nothing was changed.
    #[non_exhaustive]
    Invalid {
        /// The setting, the part of it that is wrong, or the module whose rule is broken.
        key: String,
        /// What was found and what is expected.
        message: String,
        /// The way out, if there is a particular one.
        help: Option<String>,
        /// See [`Error::kind`].
        kind: Box<ProblemKind>,
    },
    /// A settings file could not be saved or reloaded. It and the values are as they were.
    #[non_exhaustive]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// Why not.
        reason: String,
        /// See [`Error::kind`].
        kind: Box<ProblemKind>,
    },
    /// Cargo cannot build what a profile asks for. The text says what to change.
    Cargo(String),
    /// The player's choices could not be read or kept. Nothing was changed.
    #[cfg(feature = "userdata")]
    UserData(crate::userdata::Error),
}

impl Error {
    /// What is wrong, as data that a game can translate. For [`Load`](Self::Load), that is the kind
    /// of the first error in the list. The programmer's own mistakes, and failures of Cargo and of
    /// the store, have none.
    pub fn kind(&self) -> Option<&ProblemKind> {
        match self {
            Self::Load(problems) => {
                problems.iter().find(|problem| problem.is_error()).map(|p| p.kind())
            }
            Self::UnknownKey { kind, .. }
            | Self::NotWritable { kind, .. }
            | Self::Invalid { kind, .. }
            | Self::File { kind, .. } => Some(kind),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn invalid(setting: &SettingInfo, error: ValueError) -> Self {
        let error = setting.publishable(error);
        Self::refused_write(&setting.key_at(&error.path), error)
    }

    /// `error` must hold no secret.
    #[doc(hidden)]
    pub fn refused_write(key: &str, error: ValueError) -> Self {
        if error.kind == ProblemKind::MissingValue {
            let reason = "is required, and no other layer gives it";
            return Self::not_writable(key, ProblemKind::MissingValue, reason);
        }
        let (message, help, kind) =
            (error.message(), error.help.clone(), Box::new(error.kind.clone()));
        Self::Invalid { key: key.into(), message, help, kind }
    }

    #[doc(hidden)]
    pub fn unknown_key(key: &str, error: ValueError) -> Self {
        let (help, kind) = (error.help.clone(), Box::new(error.kind.clone()));
        Self::UnknownKey { key: shorten(key, 120), help, kind }
    }

    #[doc(hidden)]
    pub fn not_writable(key: &str, kind: ProblemKind, reason: &str) -> Self {
        Self::NotWritable { key: key.into(), reason: reason.into(), kind: Box::new(kind) }
    }

    #[doc(hidden)]
    pub fn file(
        path: impl Into<std::path::PathBuf>,
        kind: ProblemKind,
        reason: impl Into<String>,
    ) -> Self {
        Self::File { path: path.into(), reason: reason.into(), kind: Box::new(kind) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Load(problems) => problems.fmt(f),
            Self::Declaration(text) | Self::UnknownModule(text) | Self::Cargo(text) => {
                f.write_str(text)
            }
            Self::UnknownKey { key, help, .. } => write!(f, "unknown key `{key}`{}", aside(help)),
            Self::NotWritable { key, reason, .. } => write!(f, "`{key}` {reason}"),
            Self::Invalid { key, message, help, .. } => {
                write!(f, "`{key}`: {message}{}", aside(help))
            }
            Self::File { path, reason, .. } => write!(f, "{}: {reason}", path.display()),
            #[cfg(feature = "userdata")]
            Self::UserData(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

#[cfg(feature = "userdata")]
impl From<crate::userdata::Error> for Error {
    fn from(error: crate::userdata::Error) -> Self {
        Self::UserData(error)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}

fn aside(help: &Option<String>) -> String {
    help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default()
}
