//! Where a value came from, and how its source ranks.

use std::fmt;
use std::sync::Arc;

use super::document::Document;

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
        /// The layer's name.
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

/// The kinds of layer, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    File,
    Added,
    Player,
    Environment,
    Override,
    Runtime,
    Temporary,
}

/// A layer's place in the stack, which also identifies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub Level, pub usize);

/// What the patches of one layer, `when` section or variable share.
pub(crate) struct Source {
    pub rank: Rank,
    pub origin: Origin,
    pub document: Option<Arc<Document>>,
    /// False in a `when` section whose tag is off: its values are checked, and not used.
    pub active: bool,
}

impl Source {
    pub fn new(rank: Rank, origin: Origin) -> Arc<Self> {
        Arc::new(Self { rank, origin, document: None, active: true })
    }

    /// The path from the top of the document to `path` in the setting spelled `key`.
    pub fn document_path(&self, key: &str, path: &[String]) -> Vec<String> {
        let when = self.origin.tag().into_iter().flat_map(|tag| ["when", tag]);
        let key = key.split('.').filter(|name| !name.is_empty());
        when.chain(key).map(str::to_owned).chain(path.iter().cloned()).collect()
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
