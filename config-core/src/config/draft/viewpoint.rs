//! Which table of the file is edited, and on which machine the result is loaded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::declare::{PRESETS, WHEN};
use crate::stack::{Content, Facts, Layer, LayerId, LayerKind, Tags};
use crate::value::{Path, ProblemKind};
use crate::{Config, Error};

/// The tags that name a system. A game has one of them.
pub(crate) const SYSTEMS: [&str; 6] = ["linux", "windows", "macos", "android", "ios", "web"];

/// The default is the file's own values, on this machine.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Viewpoint {
    pub table: Table,
    /// In the place of this machine's.
    system: Option<String>,
    /// These two go on top of the game's own.
    tags: Vec<String>,
    facts: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Table {
    #[default]
    Top,
    When(String),
    /// The preset's key, and one of its choices.
    Preset(String, String),
}

impl Table {
    pub fn path(&self) -> Path {
        match self {
            Self::Top => Path::new(),
            Self::When(tag) => vec![WHEN.into(), tag.as_str().into()],
            Self::Preset(key, choice) => {
                vec![PRESETS.into(), key.as_str().into(), choice.as_str().into()]
            }
        }
    }

    pub fn tag(&self) -> Option<&str> {
        if let Self::When(tag) = self { Some(tag) } else { None }
    }
}

impl Viewpoint {
    /// Whether the values that are shown are those that this machine would load.
    pub fn is_here(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_of_preset(&self) -> bool {
        matches!(self.table, Table::Preset(..))
    }

    pub(super) fn check(&self, game: &Config) -> Result<(), Error> {
        let Table::Preset(key, choice) = &self.table else { return Ok(()) };
        let setting = game.setting(key)?;
        if setting.is_preset() && setting.choices().contains(&choice.as_str()) {
            return Ok(());
        }
        Err(Error::not_writable(key, ProblemKind::BadPreset, "has no such table"))
    }

    /// The game's `tags` as they are on that machine, where the edited section is on.
    pub(super) fn tags(&self, tags: &Tags) -> Tags {
        let mut tags = tags.clone();
        let of_section = self.table.tag().filter(|tag| SYSTEMS.contains(tag));
        if let Some(system) = of_section.or(self.system.as_deref()) {
            tags.built_in.retain(|tag| !SYSTEMS.contains(&tag.as_str()));
            tags.built_in.insert(0, system.into());
        }
        for tag in self.tags.iter().map(String::as_str).chain(self.table.tag()) {
            // A build is one or the other.
            let opposite =
                [("debug", "release"), ("release", "debug")].into_iter().find(|it| it.0 == tag);
            tags.built_in
                .iter_mut()
                .filter(|it| opposite.is_some_and(|(_, other)| **it == other))
                .for_each(|it| *it = tag.into());
            if !tags.built_in.iter().chain(&tags.given).any(|it| it == tag) {
                tags.given.push(tag.into());
            }
        }
        let mut facts = tags.facts.clone();
        facts.extend(self.facts.iter().map(|(name, value)| (name.as_str().into(), value.clone())));
        tags.set_first_facts(facts, Facts::new());
        tags
    }

    /// Makes the choice whose table is edited, above every file, so that all of that table shows.
    pub(super) fn choice(&self) -> Option<Layer> {
        let Table::Preset(key, choice) = &self.table else { return None };
        let content = Content::Overrides(vec![format!("{key}={choice}")]).into();
        Some(Layer {
            id: LayerId::new(LayerKind::Override, u32::MAX),
            name: "--set".into(),
            content,
        })
    }
}
