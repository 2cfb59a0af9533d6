//! Where a value came from.

use std::fmt;
use std::sync::Arc;

use super::policy::LayerId;
use super::provided::ProvidedFiles;
use crate::declare::WHEN;
use crate::format::Document;
use crate::value::{Path, Text};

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
    #[non_exhaustive]
    File {
        /// Its path or name, as it was given.
        name: Arc<str>,
        /// The `when` section, if the value is in one.
        tag: Option<Arc<str>>,
    },
    /// A layer added as a provider or while running.
    #[non_exhaustive]
    Layer {
        /// The layer's name. For a provider that read a file, the file's path.
        name: Arc<str>,
        /// The `when` section, if the value is in one.
        tag: Option<Arc<str>>,
    },
    /// The player's stored choice.
    Player,
    /// An environment variable.
    #[non_exhaustive]
    Environment {
        /// Its whole name.
        variable: Arc<str>,
    },
    /// An override, as from `--set`.
    Override,
    /// A `set` while running.
    Runtime,
    /// A `set_temporary`, as from the console.
    Temporary,
}

/// What the patches of one layer, `when` section or variable share.
#[derive(Clone)]
pub(crate) struct Source {
    pub layer: LayerId,
    pub origin: Origin,
    pub text: SourceText,
    /// False in a `when` section whose tag is off: its values are checked, and not used.
    pub is_active: bool,
    /// The setting's former key, if that is what was written.
    pub former_key: Option<Arc<str>>,
}

/// Where a message can point.
#[derive(Clone)]
pub(crate) enum SourceText {
    None,
    Document(Arc<Document>),
    Provided(Arc<ProvidedFiles>),
}

impl Source {
    pub fn new(layer: LayerId, origin: Origin) -> Arc<Self> {
        Arc::new(Self { layer, origin, text: SourceText::None, is_active: true, former_key: None })
    }

    /// The key of a setting as this source wrote it.
    pub fn spelling<'a>(&'a self, key: &'a str) -> &'a str {
        self.former_key.as_deref().unwrap_or(key)
    }

    /// The path from the top of the file to `path` under the dotted `key`.
    pub fn path_in_file(&self, key: &str, path: &[Text]) -> Path {
        let when = self.origin.tag().into_iter().flat_map(|tag| [WHEN, tag]);
        let key = key.split('.').filter(|name| !name.is_empty());
        when.chain(key).map(Text::from).chain(path.iter().cloned()).collect()
    }
}

impl Origin {
    pub(crate) fn tag(&self) -> Option<&str> {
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
            Self::Default => f.write_str("default"),
            Self::File { name, .. } | Self::Layer { name, .. } => f.write_str(name),
            Self::Player => f.write_str("player"),
            Self::Environment { variable } => f.write_str(variable),
            Self::Override => f.write_str("--set"),
            Self::Runtime => f.write_str("runtime"),
            Self::Temporary => f.write_str("temporary"),
        }?;
        self.tag().map_or(Ok(()), |tag| write!(f, " (when {tag})"))
    }
}
