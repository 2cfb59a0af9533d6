//! Writes the temporary values into a settings file, changing only their text.

mod json;
mod text_file;
mod toml;

use std::fs;

use serde_json::Value;

use crate::config::player;
use crate::declare::registry::{Registry, SettingId, aliases};
use crate::declare::shape::Shape;
use crate::declare::{Checked, Fit};
use crate::load::layer::FileSpec;
use crate::load::patch::{Patch, Patches, merges};
use crate::load::{Level, Rank, resolve};
use crate::{Config, Error, SettingInfo};
pub(crate) use text_file::TextFile;

pub(crate) const TEMPORARY: Rank = Rank(Level::Temporary, 0);

/// A setting that has a temporary value.
pub(crate) struct Tuned {
    id: SettingId,
    pub setting: SettingInfo,
    /// What it would be without.
    pub before: Value,
    pub after: Value,
    patches: Patches,
}

/// A save that is ready to be written.
pub(crate) struct Save {
    pub file: TextFile,
    pub tuned: Vec<Tuned>,
    /// The file's place among the layers, if it has one.
    rank: Option<Rank>,
}

impl Config {
    pub(crate) fn tuned(&self) -> Vec<Tuned> {
        let state = self.shared.lock();
        let modules = state.modules.iter().enumerate();
        let all = modules.flat_map(|(module, held)| {
            held.patches
                .iter()
                .enumerate()
                .map(move |(field, patches)| (SettingId { module, field }, patches))
        });
        let tuned = all
            .filter(|(_, patches)| patches.last().is_some_and(|top| top.source.rank == TEMPORARY));
        let describe = |(id, patches): (SettingId, &Patches)| {
            let setting = self.info(id);
            let [before, after] =
                [TEMPORARY, resolve::TOP].map(|limit| below(&setting, patches, limit));
            Tuned { id, setting, before, after, patches: patches.clone() }
        };
        tuned.map(describe).collect()
    }
}

impl Save {
    pub fn plan(config: &Config, file: &FileSpec, tuned: Vec<Tuned>) -> Result<Self, Error> {
        let real =
            |file: &FileSpec| fs::canonicalize(&file.path).unwrap_or_else(|_| file.path.clone());
        let layer = config.shared.files.iter().rfind(|(_, loaded)| real(loaded) == real(file));
        let rank = layer.map(|(rank, _)| *rank);
        let mut file = TextFile::open(layer.map_or(file, |(_, file)| file))?;
        let registry = config.shared.published.load().registry.clone();
        for tuned in &tuned {
            let (setting, mut key) = (&tuned.setting, spelling(&registry, tuned, &file));
            let parts = tuned.parts(rank.map_or(Rank(Level::File, 0), above));
            write_parts(&mut file, &setting.shape, setting.fit(&[]), &mut key, &parts)?;
        }
        Ok(Self { file, tuned, rank })
    }

    /// Writes the file, and lets it take over from the temporary values. Gives a warning for each
    /// value that it does not decide.
    pub fn commit(&self, config: &Config) -> Result<Vec<String>, Error> {
        let Some(rank) = self.rank else {
            self.file.write()?;
            let name = &self.file.spec.name;
            return Ok(vec![format!(
                "this game did not load {name}, so here the values stay temporary"
            )]);
        };
        let layer = self.file.spec.layer_of(rank, Ok(self.file.bytes()));
        config
            .shared
            .replace_layer_if(&mut config.shared.lock(), rank, Some(layer), || self.file.write())?;
        // What was tuned again in the meantime is not in the file.
        let is_saved = |now: &Tuned| {
            self.tuned.iter().any(|then| then.id == now.id && then.after == now.after)
        };
        let saved: Vec<_> = config.tuned().into_iter().filter(is_saved).collect();
        config.withdraw(saved.iter().map(|tuned| tuned.setting.key()))?;
        Ok(saved.iter().filter_map(|tuned| tuned.warning(config, rank)).collect())
    }
}

impl Tuned {
    /// Of a value that merges, only the parts that were tuned, so that no `--set` ends up saved.
    fn parts(&self, file_limit: Rank) -> Value {
        let (shape, fit) = (&*self.setting.shape, self.setting.fit(&[]));
        let mut parts = Value::Null;
        for patch in self.patches.iter().filter(|patch| patch.source.rank == TEMPORARY) {
            let since =
                |before: &Value| player::chosen(shape, fit, before, &self.after, &patch.path);
            let chosen =
                Some(since(&self.before)).filter(|chosen| *chosen != serde_json::json!({}));
            let chosen =
                chosen.unwrap_or_else(|| since(&below(&self.setting, &self.patches, file_limit)));
            player::remember(shape, fit, &mut parts, chosen);
        }
        parts
    }

    fn warning(&self, config: &Config, file: Rank) -> Option<String> {
        let patches = config.shared.lock().modules[self.id.module].patches[self.id.field].clone();
        let now = below(&self.setting, &patches, resolve::TOP);
        let wins = |patch: &&Patch| {
            let is_higher = patch.source.rank > file
                || patch.source.rank == file && patch.source.origin.tag().is_some();
            is_higher && patch.is_used() && (now != self.after || !self.setting.shape.has_parts())
        };
        let (key, origin) = (self.setting.key(), &patches.iter().rfind(wins)?.source.origin);
        Some(format!("{origin} still wins, so `{key}` is {}", self.setting.shown(&now)))
    }
}

fn above(Rank(level, index): Rank) -> Rank {
    Rank(level, index + 1)
}

pub(crate) fn below(setting: &SettingInfo, patches: &[Patch], limit: Rank) -> Value {
    let value: Option<Checked> =
        resolve::below(setting, patches, limit).map(|resolved| resolved.value);
    setting.json_or_null(value.as_ref())
}

/// The setting's key, or the former one if that is what the file has.
fn spelling(registry: &Registry, tuned: &Tuned, file: &TextFile) -> Vec<String> {
    let split = |key: &str| key.split('.').map(str::to_owned).collect::<Vec<_>>();
    let former =
        aliases(&registry.modules[tuned.id.module].mount, &tuned.setting).map(|key| split(&key));
    let current = split(tuned.setting.key());
    [current.clone()]
        .into_iter()
        .chain(former)
        .find(|key| file.had(key).is_some())
        .unwrap_or(current)
}

fn write_parts(
    file: &mut TextFile,
    shape: &Shape,
    fit: Fit,
    path: &mut Vec<String>,
    value: &Value,
) -> Result<(), Error> {
    let Some(parts) = value.as_object().filter(|_| merges(shape, fit)) else {
        return file.set(path, value);
    };
    for (name, part) in parts {
        path.push(name.clone());
        write_parts(file, shape.child(name).unwrap_or(shape), Fit::Part, path, part)?;
        path.pop();
    }
    Ok(())
}
