//! Writes an owner's unsaved changes into a settings file, changing only their text.

use std::sync::Arc;

use super::record::{add_tuned, record};
use super::{Overlay, TunedSetting};
use crate::Error;
use crate::config::commit::Commit;
use crate::config::commit::write::{Action, Write};
use crate::config::state::Config;
use crate::files::{SettingsFile, TextFile, read_if_there};
use crate::platform::{Platform, System};
use crate::stack::{Layer, LayerId, LayerKind, Origin, Patch, Source, View};
use crate::value::{Path, Value};

/// A save that is ready to be written.
pub(crate) struct Save {
    pub file: TextFile,
    pub bytes: Vec<u8>,
    pub settings: Vec<TunedSetting>,
    /// The file's layer, if the game loaded it.
    layer: Option<LayerId>,
}

impl Save {
    /// Reads the file as it is now, and works out its new content.
    pub fn plan(owner: &Overlay, file: &SettingsFile) -> Result<Self, Error> {
        let real = |file: &SettingsFile| System::real_path(&file.path);
        let loaded =
            owner.config.inner.files.iter().rfind(|(_, loaded)| real(loaded) == real(file));
        let file = loaded.map_or(file, |(_, file)| file);
        let mut file =
            TextFile::of_settings(file, read_if_there(file)?, &owner.config.registry().modules)?;
        let (layer, settings) = (loaded.map(|(layer, _)| *layer), owner.settings());
        // A file that was not loaded is taken to go on top of those that were.
        let place = layer.unwrap_or(LayerId::new(LayerKind::File, u32::MAX));
        let source = Source::new(place, Origin::File { name: file.file.name.clone(), tag: None });
        for of_module in settings.chunk_by(|a, b| a.id.module == b.id.module) {
            file.make_current(&of_module[0].stack.module, &owner.config.registry())?;
        }
        for changed in &settings {
            let (setting, Some(after)) = (changed.setting(), changed.after()?) else { continue };
            let keys: Vec<_> = changed.stack.module.spellings(setting).collect();
            let patches = &changed.stack.fields[changed.id.field];
            let beneath = patches.only(|patch| View::NEXT_START.below(place).sees(patch));
            record(&mut file, &keys, setting, beneath, source.clone(), |it| {
                add_tuned(it, changed, &after)
            })?;
        }
        Ok(Self { bytes: file.new_bytes()?, file, settings, layer })
    }

    /// Writes the file, and replaces the overlay's saved changes with the file's new content. Returns a
    /// warning for each saved setting that a higher layer or a `when` section overrides, or one warning if
    /// the game did not load this file.
    ///
    /// The commit is rehearsed first, so that no bad file is written, and made last, so that nobody
    /// who sets a value waits for the disk.
    pub fn write(&self, owner: &Overlay) -> Result<Vec<String>, Error> {
        let (config, file) = (&owner.config, &self.file.file);
        let _disk = config.lock_disk();
        let Some(id) = self.layer else {
            self.file.write(&self.bytes)?;
            let name = &file.name;
            return Ok(vec![format!(
                "this game did not load {name}, so here the values stay temporary"
            )]);
        };
        let layer = file.layer(id, Ok(&self.bytes));
        self.commit(owner, &layer)?.rehearse()?;
        self.file.write(&self.bytes)?;
        self.commit(owner, &layer)?.finish()?;
        Ok(self.settings.iter().filter_map(|saved| outranked(config, id, saved)).collect())
    }

    fn commit<'a>(&self, owner: &'a Overlay, layer: &Layer) -> Result<Commit<'a>, Error> {
        let mut commit = owner.config.begin()?;
        commit.remove_layer(layer.id);
        commit.add_layer(layer.clone())?;
        for TunedSetting { id, patches: saved, .. } in &self.settings {
            // What was changed again since the plan is not in the file, and stays unsaved.
            let mut left = owner.own_patches(&owner.config.module_state(id.module).0, id.field);
            left.retain(|patch| {
                !saved.iter().any(|saved| Arc::ptr_eq(&saved.source, &patch.source))
            });
            commit.write(Write {
                id: *id,
                path: Path::new(),
                action: Action::Restore(owner.layer, left),
            })?;
        }
        Ok(commit)
    }
}

/// Says so if a higher layer, or a `when` section of the file, decides a part that was saved.
fn outranked(config: &Config, file: LayerId, saved: &TunedSetting) -> Option<String> {
    let (setting, field) = (saved.setting(), saved.id.field);
    let (stack, running) = config.module_state(saved.id.module);
    let now = stack.fields[field].tree(setting, View::WITHOUT_PREVIEWS);
    let wanted = setting.tree_or_null(saved.after().ok()?.as_ref());
    let is_higher = |giver: &&Patch| {
        giver.source.layer.rank() > file.rank()
            || giver.source.layer == file && giver.source.origin.tag().is_some()
    };
    let winner = saved.patches.iter().find_map(|Patch { path, .. }| {
        let matters =
            now.at(path) != wanted.at(path) || wanted.at(path).is_some_and(Value::is_scalar);
        matters
            .then(|| stack.giver_of(field, path, View::WITHOUT_PREVIEWS, &running.values))?
            .filter(is_higher)
    })?;
    Some(format!(
        "{} still wins, so `{}` is {}",
        winner.source.origin,
        setting.key(),
        setting.shown(&now)
    ))
}
