//! Changes what a settings file holds for one setting.

use std::sync::Arc;

use super::TunedSetting;
use crate::Error;
use crate::config::state::Config;
use crate::declare::{Checked, SettingInfo};
use crate::files::{SettingsFile, TextFile};
use crate::stack::record::{Recording, SeenChange};
use crate::stack::written::without_command_line;
use crate::stack::{Patches, Source};
use crate::value::{Path, Value, ValueError};

impl Config {
    /// The file that a save goes to unless another is named.
    pub(crate) fn last_file(&self) -> Option<&SettingsFile> {
        self.inner.files.last().map(|(_, file)| file)
    }
}

/// `keys` are the places where the file may have the setting, the present one first. It keeps a former key, if that is
/// what it has. `source` stands for the file, above the patches `beneath`.
pub(in crate::config) fn record(
    file: &mut TextFile,
    keys: &[Path],
    setting: &SettingInfo,
    mut beneath: Patches,
    source: Arc<Source>,
    change: impl FnOnce(&mut Recording) -> Result<(), ValueError>,
) -> Result<(), Error> {
    let key = keys.iter().find(|key| file.root.at(key).is_some()).unwrap_or(&keys[0]);
    let mut recording = Recording::new(setting, &mut beneath, source);
    recording.avoids_null = !file.has_null();
    recording.hold(file.root.at(key).cloned());
    change(&mut recording).map_err(|error| Error::invalid(setting, error))?;
    let says_nothing =
        |held: &Value| setting.merges_entries() && held.as_table().is_some_and(|it| it.is_empty());
    match recording.held().filter(|held| !says_nothing(held)) {
        Some(held) => file.root.put(key, Some(held)),
        None => keys.iter().for_each(|key| file.remove(key)),
    }
    Ok(())
}

/// Records the parts that an owner has changed, which give the setting the value `after`.
pub(in crate::config) fn add_tuned(
    recording: &mut Recording,
    tuned: &TunedSetting,
    after: &Checked,
) -> Result<(), ValueError> {
    let (setting, before) = (tuned.setting(), tuned.before());
    let paths: Vec<Path> = tuned.patches.iter().map(|patch| patch.path.clone()).collect();
    let keepable = recording.next_start().tree(setting);
    let without_command_line =
        &without_command_line(setting, &tuned.stack.fields[tuned.id.field], &before);
    recording.add(&SeenChange {
        paths: &paths,
        before: &before,
        keepable: &keepable,
        without_command_line,
        after,
    })
}
