//! Taking the player's choices from their stores again, after something other than a write has changed those.

use std::collections::BTreeMap;

use super::LayerUpdate;
use crate::Error;
use crate::config::commit::Commit;
use crate::config::state::Config;
use crate::declare::SettingId;
use crate::stack::written::take_back;
use crate::stack::{LayerId, LayerReader, Patch};
use crate::value::path::PathSet;

impl Config {
    /// Gives the player back what the [safe start](crate::Builder::safe_start) has taken, in this launch
    /// or an earlier one. What they have chosen anew since then stays.
    ///
    /// If the choices stop the game again, the safe start takes them back again.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, persist, confirm, default = 1280)] width: u32 }
    /// # let folder = tempfile::tempdir()?;
    /// let game = Config::builder().module::<View>().player_file(folder.path().join("player.toml"));
    /// let start = || game.clone().safe_start().load();
    /// start()?.set("view.width", 3840)?;
    /// drop(start()?); // a second start that never reaches its mark
    ///
    /// let config = start()?;
    /// assert_eq!(config.get::<u32>("view.width")?, 1280);
    /// assert_eq!(config.restore_taken_back()?.changed, ["view.width"]); // "It was not that."
    /// assert_eq!(config.get::<u32>("view.width")?, 3840);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the choices cannot be stored.
    pub fn restore_taken_back(&self) -> Result<LayerUpdate, Error> {
        let commit = self.begin()?;
        self.choices().restore_taken_back(&self.registry().modules)?;
        commit.finish_with_stored_choices()
    }
}

impl Commit<'_> {
    /// Reads the choices from the stores, applies those that differ from the running game's, and finishes the commit.
    pub(in crate::config) fn finish_with_stored_choices(mut self) -> Result<LayerUpdate, Error> {
        let (config, mut stored) = (self.config, BTreeMap::<SettingId, Vec<Patch>>::new());
        let (registry, tags, modules) = {
            let stack = &config.state().stack;
            (stack.registry.clone(), stack.tags.clone(), stack.modules.clone())
        };
        for layer in config.choices().layers(&config.choices().current(), &registry.modules, 0)? {
            LayerReader::new(&registry, &tags, &mut |id, patch| {
                stored.entry(id).or_default().push(patch)
            })
            .read(&layer);
        }
        for (module, stack) in modules.iter().enumerate() {
            for (setting, old) in stack.module.settings.iter().zip(&stack.fields) {
                let new = stored
                    .remove(&SettingId { module, field: setting.index() })
                    .unwrap_or_default();
                let mut changed = Vec::new();
                for layer in
                    old.iter().filter(|it| it.is_stored()).chain(&new).map(|it| it.source.layer)
                {
                    let [old, new] = [&old[..], &new]
                        .map(|all| Some(all.iter().find(|it| it.is_of(layer))?.given(setting)));
                    changed.extend(setting.merge_rule().changed_leaves(old.as_ref(), new.as_ref()));
                }
                if changed.is_empty() {
                    continue;
                }
                let draft = self.module(module);
                (draft.outlasts_previews, draft.changes_lasting_layer) = (true, true);
                let patches = &mut draft.setting(setting.index()).patches;
                patches.retain(|patch| !patch.is_stored());
                new.into_iter().for_each(|patch| patches.add(patch));
                // An earlier `set` of that part would hide the new choice.
                take_back(patches, &PathSet::new(changed.iter()), |layer| {
                    layer == LayerId::RUNTIME
                });
            }
        }
        drop(modules);
        self.lets_others_give_way = true;
        self.finish().map(|committed| config.layer_update(committed))
    }
}
