//! What the patches of one source share.

use std::sync::Arc;

use super::policy::LayerId;
use super::read::provided::ProvidedFiles;
use crate::declare::{PRESETS, SettingId, WHEN};
use crate::format::Document;
use crate::value::{Path, Text};
pub use config_core_declare::Origin;

/// What the patches of one layer, `when` section or variable share.
#[derive(Clone)]
pub struct Source {
    pub layer: LayerId,
    pub origin: Origin,
    pub text: SourceText,
    /// False in a `when` section whose tag is off, and in a preset's table before it is copied to a layer
    /// that chose it. Such values are checked, but not used.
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
pub enum PresetRole {
    /// A variant's table, as its file has it.
    Table { choice: SettingId },
    /// A copy of a variant's table, made for a layer that chose the variant. It does not count in a view that
    /// includes any of `outranked_by`, the higher layers that also choose a variant.
    Chosen { by: Origin, outranked_by: Arc<[LayerId]> },
}

/// Where a message can point.
#[derive(Clone)]
pub enum SourceText {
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
