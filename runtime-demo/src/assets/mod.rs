//! Sounds, sprites and levels, by name.

mod media;
mod settings;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

pub use media::{Asset, Media};
pub use settings::*;

static BUNDLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// Files by names such as `audio/jump.wav`.
pub trait Assets {
    /// Every name.
    fn names(&self) -> BTreeSet<String>;

    /// The content of one.
    fn read(&self, name: &str) -> Result<Vec<u8>>;
}

/// The assets that are compiled in.
pub struct Bundle;

impl Bundle {
    /// Each name and content. They are all one folder deep.
    pub fn files() -> impl Iterator<Item = (String, &'static [u8])> {
        let name = |file: &File| file.path().to_string_lossy().replace('\\', "/");
        BUNDLE.dirs().flat_map(Dir::files).map(move |file| (name(file), file.contents()))
    }
}

impl Assets for Bundle {
    fn names(&self) -> BTreeSet<String> {
        Self::files().map(|(name, _)| name).collect()
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        let file = BUNDLE.get_file(name).with_context(|| format!("there is no asset {name:?}"))?;
        Ok(file.contents().into())
    }
}
