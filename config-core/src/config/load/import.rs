//! Takes a game's old settings over as the player's choices, once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use figment::Provider;

use super::builder::Builder;
use crate::Error;
use crate::choices::{Choices, ImportMark, not_kept, read_choices};
use crate::config::commit::write::{Action, Write};
use crate::config::state::Config;
use crate::declare::{Checked, SettingId, SettingInfo};
use crate::files::SettingsFile;
use crate::registry::is_within;
use crate::stack::finding::{Finding, Seriousness};
use crate::stack::written::Input;
use crate::stack::{Content, Folded, Layer, LayerId, Patch, View, fold};
use crate::value::merge::MergeRule;
use crate::value::{Path, ProblemKind, Text, ValueError};

/// A trait, so that a game without an import links none of its code.
pub(in crate::config) trait Import: Send + Sync {
    /// Runs the import in a separate, earlier load, so that the real load starts with the imported values, even
    /// for readonly settings.
    fn before_load(&self, builder: &mut Builder) -> Result<(), Error>;

    /// For the modules from the index `first` on, which have just been added to a running game.
    fn after_late_modules(&self, config: &Config, first: usize);
}

/// Reads the old settings.
struct OldSettings<F>(F);

impl Builder {
    /// Takes the values in a game's old settings file as the player's choices, at the first load that finds the file.
    /// It may have any format that a settings file may, and is never changed.
    ///
    /// Only what differs from the layers beneath is kept, and a choice that the player has made already stays. A
    /// `merge` map comes over as the player had it, without the entries that it lacks. A table without `$version` is
    /// migrated from version 1. A module that is registered later, in a [`passthrough`](Self::passthrough) section, gets
    /// its values then, and its readonly ones at the next start.
    ///
    /// What cannot be used is among that load's [warnings](Config::warnings). A file that does not parse is tried again at
    /// each load, and so is a value whose migration fails.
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
    pub fn import_choices(self, path: impl Into<PathBuf>) -> Self {
        let file = SettingsFile::new(&path.into(), true);
        self.importing(move || file.layer(LayerId::PLAYER, file.read().as_deref()))
    }

    /// As [`import_choices`](Self::import_choices), from any figment provider. That is the way for a format
    /// which is not ours, such as INI. A provider that gives nothing is asked again at the next load.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, persist, default = 70)] fov: u32 }
    /// # let folder = tempfile::tempdir()?;
    /// let old = ("view.fov", "90"); // as the game's own INI reader gives it
    /// let builder = Config::builder().module::<View>().player_file(folder.path().join("player.toml"));
    /// assert_eq!(builder.import_choices_from(old).load()?.get::<u32>("view.fov")?, 90);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn import_choices_from(self, provider: impl Provider) -> Self {
        let content = match Content::provided(&provider) {
            Content::Provided(provided) if provided.profiles.iter().all(|it| it.is_empty()) => {
                Content::Nothing
            }
            content => content,
        };
        let layer = Layer {
            id: LayerId::PLAYER,
            name: provider.metadata().name.into(),
            content: content.into(),
        };
        self.importing(move || layer.clone())
    }

    fn importing(mut self, read: impl Fn() -> Layer + Send + Sync + 'static) -> Self {
        // Without a store, the load must say that an import needs one.
        self.places();
        self.import = Some(Arc::new(OldSettings(read)));
        self
    }
}

impl<F: Fn() -> Layer + Send + Sync> Import for OldSettings<F> {
    fn before_load(&self, builder: &mut Builder) -> Result<(), Error> {
        builder.places().require_place("an import")?;
        let mut early = builder.clone().lenient().for_tool();
        // So the keys in those sections are found, as unknown ones.
        let open = std::mem::take(&mut early.modules.passthrough);
        // Whatever stops either of these stops the real load too, which reports it.
        let mark = Choices::open(early.places.clone(), &[]).ok().and_then(|it| it.import_mark());
        let Some(ImportMark { is_imported: false, done }) = mark else { return Ok(()) };
        let old = self.0();
        if matches!(*old.content, Content::Nothing) {
            return Ok(());
        }
        let Ok(config) = early.load() else { return Ok(()) };

        let mut done = done.unwrap_or_default();
        let (mut findings, is_imported) = config.import(&old, 0, &mut done);
        let is_for_later = |finding: &mut Finding| {
            let key = finding.key.as_deref().filter(|_| finding.error.is_unknown_key());
            key.is_some_and(|key| open.iter().any(|it| is_within(key, it) || is_within(it, key)))
        };
        let has_more = findings.extract_if(.., is_for_later).count() > 0;
        let done = (has_more || !is_imported && !done.is_empty()).then_some(done);
        let marked = config.choices().set_import_mark(ImportMark { is_imported, done });
        findings.extend(marked.err().map(|error| failure(&old.name, &error)));
        builder.places().notices.extend(findings);
        Ok(())
    }

    fn after_late_modules(&self, config: &Config, first: usize) {
        let (choices, registry) = (config.choices(), config.registry());
        let Some(ImportMark { is_imported, done: Some(mut done) }) = choices.import_mark() else {
            return;
        };
        let (old, count) = (self.0(), done.len());
        let (mut findings, _) = config.import(&old, first, &mut done);
        // The load has reported on the other sections.
        let is_new =
            |key: &str| registry.modules[first..].iter().any(|it| is_within(key, &it.mount.path));
        findings.retain(|finding| finding.key.as_deref().is_none_or(is_new));
        if done.len() > count {
            let marked = choices.set_import_mark(ImportMark { is_imported, done: Some(done) });
            findings.extend(marked.err().map(|error| failure(&old.name, &error)));
        } else {
            findings.retain(|finding| !finding.error.is_unknown_key());
        }
        choices.add_notices(findings);
    }
}

impl Config {
    /// Imports into the modules from the index `first` on, and says if nothing of theirs has to be tried again. `done` has
    /// the keys that have been dealt with.
    fn import(&self, old: &Layer, first: usize, done: &mut Vec<String>) -> (Vec<Finding>, bool) {
        let (registry, mut given) = (self.registry(), BTreeMap::<SettingId, Vec<Patch>>::new());
        let mut findings =
            read_choices(&registry, old, &mut |id, patch| given.entry(id).or_default().push(patch));
        if old.content.is_broken() {
            return (findings, false);
        }
        given.retain(|id, _| {
            id.module >= first && !done.iter().any(|key| key == registry.setting(*id).key())
        });
        let mut is_complete =
            findings.iter().all(|it| it.error.kind != ProblemKind::MigrationFailed);
        // Presets go first, since what differs from the layers beneath depends on them.
        let (presets, others): (Vec<_>, Vec<_>) =
            given.iter().partition(|(id, _)| registry.setting(**id).is_preset());
        for of_module in presets.chunks(1).chain(others.chunk_by(|a, b| a.0.module == b.0.module)) {
            let writes = of_module
                .iter()
                .filter_map(|(id, patches)| self.imported(**id, patches, &mut findings));
            if let Err(error) = self.write(writes.collect::<Vec<_>>()) {
                let module = registry.modules[of_module[0].0.module].name();
                findings.push(failure(&format!("`{module}` in {}", old.name), &error));
                if matches!(error.kind(), Some(ProblemKind::Unavailable { .. }) | None) {
                    is_complete = false;
                    continue;
                }
            }
            done.extend(of_module.iter().map(|(id, _)| registry.setting(**id).key().to_owned()));
        }
        (findings, is_complete)
    }

    fn imported(
        &self,
        id: SettingId,
        given: &[Patch],
        findings: &mut Vec<Finding>,
    ) -> Option<Write> {
        let (setting, all) = (self.published().setting(id), self.patches(id));
        // What the player has chosen already stays on top.
        let (chosen, beneath): (Vec<_>, Vec<_>) =
            all.iter().filter(|patch| View::NEXT_START.sees(patch)).partition(|it| it.is_stored());
        let players: Vec<_> = given.iter().chain(chosen).collect();
        let folded = fold(setting, beneath.into_iter().chain(players.iter().copied()));
        findings.extend(
            folded
                .findings
                .iter()
                .filter(|it| given.iter().any(|patch| it.is_about(patch)))
                .cloned(),
        );
        let before = all.fold(setting, View::NEXT_START).value?.value;
        let after =
            with_only_its_entries(setting, &folded, &players).or(folded.checked().cloned())?;
        if setting.are_equal(&before, &after) || setting.missing_feature().is_some() {
            return None;
        }
        if !self.choices().keeps(setting) {
            findings.push(not_kept(
                setting,
                &given[0],
                "is not imported: it is not one of the player's choices",
            ));
            return None;
        }
        let action = Action::SetOnRestart(Input::Changes { before, after: after.typed });
        Some(Write { id, path: Path::new(), action })
    }
}

/// An old file was written whole, so an entry that its map lacks is one that the player had removed.
/// `None` if the setting is no `merge` map, or is not valid without those entries.
fn with_only_its_entries(
    setting: &SettingInfo,
    folded: &Folded,
    given: &[&Patch],
) -> Option<Checked> {
    let (tree, aliases) = (folded.tree(setting), &folded.remarks_on(LayerId::PLAYER).aliases);
    let given: Vec<_> = given.iter().map(|patch| patch.given(setting)).collect();
    let is_left_out = |path: &[Text]| {
        let holder = &path[..path.len() - 1];
        let is_entry = holder
            .iter()
            .fold(setting.merge_rule(), |rule: MergeRule, name| rule.child(None, name))
            .joins_entries();
        let is_given = given.iter().any(|it| it.at(path).is_some())
            || aliases.iter().any(|(member, _)| path.starts_with(member));
        is_entry
            && !is_given
            && given.iter().any(|it| it.at(holder).is_some_and(|it| !it.is_scalar()))
    };
    setting.merges_entries().then(|| setting.accept(&tree.without(&is_left_out)).ok())?
}

fn failure(what: &str, error: &Error) -> Finding {
    let error =
        ValueError::new(ProblemKind::StoreNotice, format!("{what} is not imported: {error:#}"));
    Finding::new(Seriousness::Notice, None, error)
}
