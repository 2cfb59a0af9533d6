//! Where a value came from.

use std::fmt;
use std::sync::Arc;

use super::policy::LayerId;
use super::provided::ProvidedFiles;
use crate::declare::{PRESETS, SettingId, WHEN};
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
    /// A `set_temporary`, an edit's preview, or a change in the console or the editor.
    Temporary,
    /// The table of a preset.
    #[non_exhaustive]
    Preset {
        /// The setting that chooses it.
        key: Arc<str>,
        /// Its variant.
        name: Arc<str>,
    },
    /// A layer of [`force`](crate::Config::force) or [`follow`](crate::Config::follow).
    #[non_exhaustive]
    Forced {
        /// The layer's name.
        name: Arc<str>,
    },
    /// The [query](crate::Builder::url_query) of a URL.
    UrlQuery,
    /// A variable of this build, which gave a `constant` its value or froze the setting.
    #[non_exhaustive]
    Build {
        /// Its whole name.
        variable: Arc<str>,
    },
}

/// What the patches of one layer, `when` section or variable share.
#[derive(Clone)]
pub(crate) struct Source {
    pub layer: LayerId,
    pub origin: Origin,
    pub text: SourceText,
    /// False in a `when` section whose tag is off: its values are checked, and not used.
    pub is_active: bool,
    /// The same with the facts of the next start, which is what counts for a readonly setting.
    pub is_active_at_start: bool,
    /// 0 for a layer's own values, and then its `when` sections in their order.
    pub section: u32,
    pub preset: Option<PresetRole>,
    /// The setting's former key, if that is what was written.
    pub former_key: Option<Arc<str>>,
    /// In a file of choices, the table of a module's version that the value is in, such as `$v2`.
    pub version_table: Option<Text>,
    /// Whether it is a choice that was made in this launch.
    pub is_new_choice: bool,
}

#[derive(Clone)]
pub(crate) enum PresetRole {
    /// A variant's table, as its file has it.
    Table { choice: SettingId },
    /// A copy of that, for a layer which chose it. It is out of force beside any of the higher
    /// layers that choose too.
    Chosen { by: Origin, outranked_by: Arc<[LayerId]> },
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
        Arc::new(Self::plain(layer, origin))
    }

    pub fn plain(layer: LayerId, origin: Origin) -> Self {
        let (text, former_key, preset) = (SourceText::None, None, None);
        Self {
            layer,
            origin,
            text,
            is_active: true,
            is_active_at_start: true,
            section: 0,
            preset,
            former_key,
            version_table: None,
            is_new_choice: false,
        }
    }

    /// What a message calls the forced layer that this belongs to.
    pub fn forcer(&self) -> String {
        let origin = match &self.preset {
            Some(PresetRole::Chosen { by, .. }) => by,
            _ => &self.origin,
        };
        match origin {
            Origin::Forced { name } => name.to_string(),
            origin => origin.to_string(),
        }
    }

    /// The key of a setting as this source wrote it.
    pub fn spelling<'a>(&'a self, key: &'a str) -> &'a str {
        self.former_key.as_deref().unwrap_or(key)
    }

    /// The path from the top of the file to `path` under the dotted `key`.
    pub fn path_in_file(&self, key: &str, path: &[Text]) -> Path {
        let start = match &self.origin {
            Origin::Preset { key, name } => vec![PRESETS, key, name],
            origin => origin
                .tag()
                .map_or(Vec::from_iter(self.version_table.as_deref()), |tag| vec![WHEN, tag]),
        };
        let key = key.split('.').filter(|name| !name.is_empty());
        start.into_iter().chain(key).map(Text::from).chain(path.iter().cloned()).collect()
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
