//! From files to what the game uses. This can run on any thread.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Assets;
use crate::animation::{Atlas, Looks, Sheet};
use crate::audio::Sound;
use crate::level::{Level, LevelSettings};

const ATLAS: &str = "sprites/atlas.xml";
/// How the name of a level's declaration ends, in place of `.rhai`.
const SETTINGS: &str = ".settings.toml";

/// An asset that is ready for use. `None` stands for one that is gone.
pub enum Asset {
    /// `audio/FILE`, in WAV or Ogg.
    Sound(String, Option<Sound>),
    /// `levels/N.rhai`, with its `levels/N.settings.toml`.
    Level(u32, Option<Arc<Level>>),
    /// `sprites/atlas.xml`, with its image.
    Looks(Looks),
}

/// Assets that were decoded together.
#[derive(Default)]
pub struct Media {
    /// Those that are good, by name.
    pub ready: Vec<(String, Asset)>,
    /// The name of each that is not, and why.
    pub failed: Vec<(String, anyhow::Error)>,
}

impl Media {
    /// Decodes what depends on the files called `names`. Files that the game has no use for are
    /// skipped.
    pub fn decode(assets: &dyn Assets, names: BTreeSet<String>) -> Self {
        let owner = |name: String| match name.strip_suffix(SETTINGS) {
            _ if name.starts_with("sprites/") => ATLAS.into(),
            Some(level) => format!("{level}.rhai"),
            None => name,
        };
        let (mut media, present) = (Self::default(), assets.names());
        for name in names.into_iter().map(owner).collect::<BTreeSet<_>>() {
            match decode(assets, &name, present.contains(&name)) {
                Ok(asset) => media.ready.extend(asset.map(|asset| (name, asset))),
                Err(error) => media.failed.push((name, error)),
            }
        }
        media
    }
}

fn decode(assets: &dyn Assets, name: &str, is_present: bool) -> Result<Option<Asset>> {
    let read = || {
        if is_present {
            assets.read(name).map(Some)
        } else {
            Ok(assets.read(&name.to_lowercase()).ok())
        }
    };
    let undecodable = || format!("cannot decode {name}");
    // Windows tools save `Coin.WAV` as readily as `coin.wav`.
    let plain_name = name.to_lowercase();
    let (folder, file) = plain_name.split_once('/').unwrap_or_default();
    Ok(match (folder, file.rsplit_once('.').unwrap_or_default()) {
        ("audio", (_, "wav" | "ogg")) => {
            let sound = read()?.map(Sound::decode).transpose().with_context(undecodable)?;
            Some(Asset::Sound(file.into(), sound))
        }
        ("levels", (stem, "rhai")) => {
            let number = stem.parse().ok().filter(|number: &u32| number.to_string() == stem);
            let number =
                number.with_context(|| format!("{name} is not named like levels/4.rhai"))?;
            let declaration = format!("levels/{number}{SETTINGS}");
            let text = assets.read(&declaration).ok();
            let settings =
                text.map(|text| LevelSettings::read(number, &declaration, text)).transpose()?;
            let level = read()?.map(|bytes| Level::load(name, &bytes, settings)).transpose()?;
            Some(Asset::Level(number, level.map(Arc::new)))
        }
        ("sprites", _) => Some(Asset::Looks(looks(assets).with_context(undecodable)?)),
        _ => None,
    })
}

fn looks(assets: &dyn Assets) -> Result<Looks> {
    let atlas = Atlas::parse(&assets.read(ATLAS)?)?;
    Looks::new(&Sheet::load(atlas, ATLAS, |image| assets.read(&format!("sprites/{image}")).ok())?)
}
