//! Presets in a running game: which one is in force, and what a commit does about them.

use std::sync::Arc;

use super::Commit;
use super::write::{Action, Write};
use crate::Error;
use crate::config::state::Config;
use crate::declare::{SettingId, Tier};
use crate::problem::Problem;
use crate::stack::finding::list_problems;
use crate::stack::presets::{Presets, choices};
use crate::stack::{LayerId, ModuleStack, Patch, Patches, View};
use crate::value::{Order, ProblemKind, ValueError};

impl Config {
    /// The name of the preset that the setting `key` has chosen. It is `None`, for "custom", if the
    /// player or a higher layer gives one of its keys another value, now or for the next start.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    /// # #[serde(rename_all = "lowercase")]
    /// # enum Quality { Low, High }
    /// #[derive(Settings)]
    /// #[settings(module = "view", read_write)]
    /// struct View {
    ///     #[setting(preset, default = Quality::High)]
    ///     quality: Quality,
    ///     #[setting(default = true)]
    ///     shadows: bool,
    /// }
    ///
    /// let file = r#"presets."view.quality".low = { view.shadows = false }"#;
    /// let config = Config::builder().module::<View>().embedded("presets.toml", file).load()?;
    /// config.set("view.quality", "low")?;
    /// assert!(!config.get::<bool>("view.shadows")?);
    /// assert_eq!(config.preset("view.quality")?.as_deref(), Some("low"));
    ///
    /// config.set("view.shadows", true)?;
    /// assert_eq!(config.preset("view.quality")?, None);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `key` is no `preset`.
    pub fn preset(&self, key: &str) -> Result<Option<String>, Error> {
        let choice = self.preset_id(key)?;
        Ok(self.preset_name(choice, &self.presets(), |id| self.patches(id)))
    }

    /// Whether `key` is a preset, and one of its values has been changed.
    pub(crate) fn is_custom(&self, key: &str) -> bool {
        matches!(self.preset(key), Ok(None))
    }

    pub(in crate::config) fn preset_id(&self, key: &str) -> Result<SettingId, Error> {
        let id = self.address(key)?.id;
        let error = || ValueError::new(ProblemKind::BadPreset, "this setting is no `preset`");
        if self.published().setting(id).is_preset() {
            Ok(id)
        } else {
            Err(Error::refused_write(key, error()))
        }
    }

    pub(in crate::config) fn presets(&self) -> Arc<Presets> {
        self.state().stack.presets()
    }

    /// A warning for each readonly setting that cannot follow its preset, for the presets among `changed`.
    pub(in crate::config) fn left_behind_by_presets(&self, changed: &[SettingId]) -> Vec<Problem> {
        let (presets, mut findings) = (self.presets(), Vec::new());
        for (id, choice) in presets.members().filter(|(_, choice)| changed.contains(choice)) {
            let (stack, _) = self.module_state(id.module);
            let (member, patches) = (&stack.module.settings[id.field], &stack.fields[id.field]);
            if member.tier() == Tier::ReadOnly {
                let choices = self.module_state(choice.module).0.choices(choice.field);
                findings.extend(presets.too_late_for(id, member, &choices, patches));
            }
        }
        list_problems(findings, self.inner.mode)
    }

    /// The writes that clear the *tweaks* of the preset `choice`: the values that were set or chosen for
    /// parts that its tables give. Empty if `choice` is not a preset.
    pub(in crate::config) fn tweak_resets(&self, choice: SettingId) -> Vec<Write> {
        let presets = self.presets();
        let resets = |id| {
            let parts = presets.parts(id, self.published().setting(id)).into_iter();
            parts.map(move |path| Write { id, path, action: Action::ClearTweak })
        };
        presets.members_of(choice).flat_map(resets).collect()
    }

    pub(in crate::config) fn preset_name(
        &self,
        choice: SettingId,
        presets: &Presets,
        patches_of: impl Fn(SettingId) -> Patches,
    ) -> Option<String> {
        let value = |id, patches: &Patches| {
            let setting = self.published().setting(id);
            patches.tree(setting, menu_view(setting.tier(), patches))
        };
        for member in presets.members_of(choice) {
            let (setting, all) = (self.published().setting(member), patches_of(member));
            let is_tweak = |patch: &Patch| {
                patch.source.preset.is_none() && patch.source.layer.rank() >= LayerId::PLAYER.rank()
            };
            let untweaked =
                all.only(|patch| !is_tweak(patch)).tree(setting, menu_view(setting.tier(), &all));
            let (tweaked, parts) = (value(member, &all), presets.parts(member, setting));
            if parts.iter().any(|part| tweaked.at(part) != untweaked.at(part)) {
                return None;
            }
        }
        value(choice, &patches_of(choice)).as_text().map(str::to_owned)
    }
}

/// The layers whose value a menu shows: for a readonly setting, those of a restart.
pub(in crate::config) fn menu_view(tier: Tier, patches: &[Patch]) -> View {
    if tier == Tier::ReadOnly { View::of_restart(patches) } else { View::NOW }
}

impl Commit<'_> {
    /// Applies `writes`, those to presets first. Setting a preset clears the earlier writes and choices for
    /// the parts that its tables give, so this order keeps the commit's other writes to those parts.
    pub fn write_all(&mut self, writes: impl IntoIterator<Item = Write>) -> Result<(), Error> {
        let config = self.config;
        let mut others = smallvec::SmallVec::<[Write; 1]>::new();
        for write in writes {
            if !config.published().setting(write.id).is_preset() {
                others.push(write);
                continue;
            }
            if matches!(write.action, Action::Set(_) | Action::SetOnRestart(_)) {
                config.tweak_resets(write.id).into_iter().try_for_each(|it| self.write(it))?;
            }
            self.write(write)?;
        }
        others.into_iter().try_for_each(|write| self.write(write))
    }

    /// Gives the settings of each affected preset the patches of the variants that are chosen after this
    /// commit. It must run before the choices of those settings are recorded, because a choice is stored as a
    /// difference from the value beneath it, which includes the preset's table.
    pub(in crate::config) fn apply_presets(&mut self) -> Result<(), Error> {
        let published = self.config.published();
        // In ascending order, as the drafts are.
        let mut chosen = Vec::new();
        for (module, draft) in &mut self.modules {
            for (field, draft) in &mut draft.settings {
                let id = SettingId { module: *module, field: *field };
                let setting = published.setting(id);
                if setting.is_preset() {
                    draft.finish_writes(setting, self.config.storing())?;
                    chosen.push(id);
                }
            }
        }
        if chosen.is_empty() && !self.changes_layers() {
            return Ok(());
        }
        let (registry, stacks) = {
            let stack = &self.config.state().stack;
            (stack.registry.clone(), stack.modules.clone())
        };
        if registry.presets.is_empty() {
            return Ok(());
        }
        let inactive = (0..stacks.len()).map(|module| self.inactive(&stacks, module));
        let (before, after) = (self.config.presets(), Presets::gather(&registry, inactive));
        let mut members: Vec<_> = before.members().chain(after.members()).collect();
        members.order();
        members.dedup();
        let changes_layers = self.changes_layers();
        for (member, choice) in members {
            if changes_layers || chosen.binary_search(&choice).is_ok() {
                // A key that has moved to another preset is given that one's tables.
                let choice = after.choice_of(member).unwrap_or(choice);
                let setting = (choice.field, published.setting(choice));
                let choices =
                    choices(setting, &self.patches(choice), self.inactive(&stacks, choice.module));
                let draft = self.module(member.module);
                draft.outlasts_previews = true;
                draft.setting(member.field).change_presets(|patches| {
                    after.apply(member, published.setting(member), &choices, patches);
                });
            }
        }
        if changes_layers {
            self.preset_findings = after.findings;
        }
        Ok(())
    }

    fn inactive<'a>(
        &'a self,
        stacks: &'a [Arc<ModuleStack>],
        module: usize,
    ) -> &'a [(usize, Patch)] {
        let drafted = self.modules.get(&module).and_then(|draft| draft.inactive.as_deref());
        drafted.unwrap_or(&stacks[module].inactive)
    }
}
