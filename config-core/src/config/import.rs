//! Takes a game's old settings file over as the player's choices, once.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::builder::Builder;
use super::state::Config;
use super::write::{Action, Write};
use crate::choices::{Choices, not_kept, read_choices};
use crate::declare::{Checked, SettingId, SettingInfo};
use crate::error::Error;
use crate::files::SettingsFile;
use crate::stack::finding::{Finding, Gravity};
use crate::stack::written::Input;
use crate::stack::{LayerId, Patch, PatchContent, View, fold};
use crate::value::{Path, ProblemKind, Value, ValueError};

/// Each may find only one more bad entry, and reads all of the map.
const MAX_ATTEMPTS: usize = 100;

impl Builder {
    /// Takes the values in a game's old settings file as the player's choices, at the first load that finds the file.
    /// It may have any format, and is never changed.
    ///
    /// Only what differs from the layers beneath is kept, and a choice that the player has made already stays. What
    /// cannot be used is among that load's [warnings](Config::warnings). A file that does not parse is tried again at
    /// each load. A table without `$version` is migrated from version 1.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, persist, default = 70)] fov: u32 }
    /// # let folder = tempfile::tempdir()?;
    /// # let (old, new) = (folder.path().join("config.json"), folder.path().join("player.toml"));
    /// std::fs::write(&old, r#"{"view": {"fov": 90}}"#)?;
    /// let config = Config::builder().module::<View>().player_file(new).import_choices(old).load()?;
    /// assert_eq!(config.get::<u32>("view.fov")?, 90);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn import_choices(mut self, path: impl Into<PathBuf>) -> Self {
        self.choices.import = Some(SettingsFile::new(&path.into(), true));
        self.before_load = Some(import);
        self
    }
}

/// It has a load of its own, so that readonly settings have their imported values in the one that follows.
fn import(builder: &mut Builder) {
    let mut early = builder.clone().lenient();
    (early.before_load, early.choices.has_safe_start) = (None, false);
    let Some(file) = builder.choices.import.clone().filter(|file| file.path.exists()) else {
        return;
    };
    // Whatever stops either of these stops the real load too, which reports it.
    if Choices::open(early.choices.clone(), &[]).is_ok_and(|choices| choices.may_import())
        && let Ok(config) = early.load()
    {
        builder.choices.import_findings = config.import(&file);
    }
}

impl Config {
    fn import(&self, file: &SettingsFile) -> Vec<Finding> {
        let (layer, registry) =
            (file.layer(LayerId::PLAYER, file.read().as_deref()), self.registry());
        let mut given = BTreeMap::<SettingId, Vec<Patch>>::new();
        let mut findings = read_choices(&registry, &layer, &mut |id, patch| {
            given.entry(id).or_default().push(patch)
        });
        if layer.content.is_broken() {
            return findings;
        }
        // Presets go first, since what differs from the layers beneath depends on them.
        let (presets, others): (Vec<_>, Vec<_>) =
            given.iter().partition(|(id, _)| registry.setting(**id).is_preset());
        let mut can_be_marked = true;
        for of_module in presets.chunks(1).chain(others.chunk_by(|a, b| a.0.module == b.0.module)) {
            let writes = of_module
                .iter()
                .filter_map(|(id, patches)| self.imported(**id, patches, &mut findings));
            if let Err(error) = self.write(writes.collect::<Vec<_>>()) {
                can_be_marked &=
                    !matches!(error.kind(), Some(ProblemKind::Unavailable { .. }) | None);
                findings.push(failure(
                    &format!(
                        "`{}` in {}",
                        registry.modules[of_module[0].0.module].name(),
                        file.name
                    ),
                    &error,
                ));
            }
        }
        if can_be_marked && let Err(error) = self.inner.choices.mark_imported() {
            findings.push(failure(&file.name, &error));
        }
        findings
    }

    fn imported(
        &self,
        id: SettingId,
        given: &[Patch],
        findings: &mut Vec<Finding>,
    ) -> Option<Write> {
        let (setting, all) = (self.published().setting(id), self.patches(id));
        let beneath = all.iter().filter(|patch| View::NEXT_START.sees(patch));
        if beneath
            .clone()
            .any(|patch| patch.source.layer.policy().is_stored && patch.source.preset.is_none())
        {
            return None;
        }
        let after = with_what_is_usable(
            setting,
            &beneath.clone().collect::<Vec<_>>(),
            given.to_vec(),
            findings,
        );
        let (before, after) = (fold(setting, beneath).0?, after?);
        if setting.are_equal(&before, &after) || setting.missing_feature().is_some() {
            return None;
        }
        if !self.inner.choices.keeps(setting) {
            findings.push(not_kept(
                setting,
                &given[0],
                "is not imported: it is not one of the player's choices",
            ));
            return None;
        }
        Some(Write {
            id,
            path: Path::new(),
            action: Action::SetOnRestart(Input::Changes { before, after: after.typed }),
        })
    }
}

/// A layer's plain map stands or falls as one. But here a binding to a key that has gone must not cost the
/// player the others, since the import happens only once.
fn with_what_is_usable(
    setting: &SettingInfo,
    beneath: &[&Patch],
    mut given: Vec<Patch>,
    findings: &mut Vec<Finding>,
) -> Option<Checked> {
    let mut attempts = 0..MAX_ATTEMPTS;
    loop {
        let (value, mut errors) = fold(setting, beneath.iter().copied().chain(&given));
        errors.retain(|error| given.iter().any(|patch| std::ptr::eq(patch, error.patch)));
        findings.extend(
            errors.iter().map(|it| Finding::in_value(setting, &it.patch.source, it.error.clone())),
        );
        let refusals = errors.iter().filter(|it| it.rejects_patch && setting.shape.is_map());
        let entries: HashSet<_> =
            refusals.filter_map(|it| it.error.path.first().cloned()).collect();
        if entries.is_empty() || attempts.next().is_none() {
            return value;
        }
        for patch in &mut given {
            if let PatchContent::Value(Value::Table(table)) = &mut patch.content {
                table.retain(|name, _| !entries.contains(name));
            }
        }
    }
}

fn failure(what: &str, error: &Error) -> Finding {
    let error =
        ValueError::new(ProblemKind::StoreNotice, format!("{what} is not imported: {error:#}"));
    Finding::new(Gravity::Notice, None, error)
}
