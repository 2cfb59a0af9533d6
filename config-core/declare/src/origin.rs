//! Where a value came from.

use std::fmt;
use std::sync::Arc;

/// The source of a value.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let builder = Config::builder().module::<View>().env_from("GAME", [("GAME_VIEW_ZOOM", "3")]);
/// let origin = builder.load()?.origin("view.zoom")?;
/// assert!(matches!(origin, config_core::Origin::Environment { .. }));
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The Cargo features of this build.
    Feature,
    /// The declaration.
    Default,
    /// A settings file, on disk or embedded.
    File {
        /// Its path or name, as it was given.
        name: Arc<str>,
        /// The `when` section, if the value is in one.
        tag: Option<Arc<str>>,
    },
    /// A layer added as a provider or while running.
    Layer {
        /// The layer's name. For a provider that read a file, the file's path.
        name: Arc<str>,
        /// The `when` section, if the value is in one.
        tag: Option<Arc<str>>,
    },
    /// The player's stored choice.
    Player,
    /// An environment variable.
    Environment {
        /// Its whole name.
        variable: Arc<str>,
    },
    /// An override, as from `--set`.
    Override,
    /// A `set` while running.
    Runtime,
    /// A `set_temporary`, an edit's preview, or a change in the console or the editor.
    Temporary,
    /// The table of a preset.
    Preset {
        /// The setting that chooses it.
        key: Arc<str>,
        /// Its variant.
        name: Arc<str>,
    },
    /// A layer of `force` or `follow`.
    Forced {
        /// The layer's name.
        name: Arc<str>,
    },
    /// The query of a URL.
    UrlQuery,
    /// A variable of this build, which gave a `constant` its value or froze the setting.
    Build {
        /// Its whole name.
        variable: Arc<str>,
    },
}

impl Origin {
    #[doc(hidden)]
    pub fn tag(&self) -> Option<&str> {
        match self {
            Self::File { tag, .. } | Self::Layer { tag, .. } => tag.as_deref(),
            _ => None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Feature => f.write_str("Cargo features"),
            Self::Build { variable } => write!(f, "build ({variable})"),
            Self::Default => f.write_str("default"),
            Self::File { name, .. } | Self::Layer { name, .. } => f.write_str(name),
            Self::Player => f.write_str("player"),
            Self::Environment { variable } => f.write_str(variable),
            Self::UrlQuery => f.write_str("URL"),
            Self::Override => f.write_str("--set"),
            Self::Runtime => f.write_str("runtime"),
            Self::Temporary => f.write_str("temporary"),
            Self::Preset { key, name } => write!(f, "preset {key} = {name}"),
            Self::Forced { name } => write!(f, "forced by {name}"),
        }?;
        self.tag().map_or(Ok(()), |tag| write!(f, " (when {tag})"))
    }
}
