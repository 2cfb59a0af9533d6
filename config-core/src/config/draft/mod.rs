//! The last settings file with an editor's unsaved changes in it.
//!
//! The editor shows a second `Config`, which is loaded from the text that a save would write. So a row cannot differ
//! from what the next start loads. A running game only gets a preview of that result.

mod changes;
mod preview;
mod resolved;
mod viewpoint;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::state::Config;
use crate::Error;
use crate::declare::{Module, SettingId};
use crate::files::{SettingsFile, TextFile, read_if_there};
use crate::format::Format;
use crate::stack::{LayerId, LayerKind, Mode};
use crate::value::{Path, Value};
use preview::Preview;
use resolved::Basis;
pub(crate) use resolved::Resolved;
pub(crate) use viewpoint::{SYSTEMS, Viewpoint};

pub(crate) struct Draft {
    game: Config,
    file: SettingsFile,
    basis: Basis,
    /// The file's last content that parsed. `None` if there is no file.
    bytes: Option<Vec<u8>>,
    changes: Vec<Change>,
    preview: Option<Preview>,
    pub viewpoint: Viewpoint,
    /// What loads from `viewpoint`, without the changes and with them.
    pub saved: Resolved,
    pub unsaved: Resolved,
    /// Grows whenever those two change.
    pub revision: u64,
    /// Whether `bytes` is what the file has now.
    pub is_current: bool,
    /// Whether `file` is a real one. If the game has none that can be saved, an imagined one goes on top of the others.
    can_save: bool,
}

/// All that is unsaved of one setting in one table of the file. It names only the parts that differ, so the others
/// follow the file when somebody else changes it.
#[derive(Clone, PartialEq)]
struct Change {
    id: SettingId,
    table: Path,
    /// From the top of the file. `None` removes.
    parts: Vec<(Path, Option<Value>)>,
}

/// A save that is ready to be written.
pub(crate) struct PlannedSave {
    pub file: TextFile,
    changes: Vec<Change>,
}

impl Draft {
    /// `mode` is that in which the game starts. Unless `is_running`, `game` gets no preview.
    pub fn new(game: &Config, mode: Option<Mode>, is_running: bool) -> Result<Self, Error> {
        let last = game.inner.files.last().filter(|(_, file)| why_not_saved(file).is_none());
        let imagined = || {
            let file = SettingsFile::new("unsaved changes.json".as_ref(), true);
            (LayerId::new(LayerKind::File, u32::MAX - 1), file)
        };
        let (layer, file) = last.cloned().unwrap_or_else(imagined);
        let basis = Basis::of(game, layer, mode.unwrap_or(game.inner.mode));
        let saved = basis.as_loaded()?;
        let mut this = Self {
            game: game.clone(),
            file,
            basis,
            bytes: None,
            changes: Vec::new(),
            preview: is_running.then(|| Preview::new(game)),
            viewpoint: Viewpoint::default(),
            unsaved: saved.clone(),
            saved,
            revision: 0,
            is_current: false,
            can_save: last.is_some(),
        };
        // A file that does not parse is reported, and followed until it does.
        let _ = this.follow();
        Ok(this)
    }

    pub fn file(&self) -> Option<&SettingsFile> {
        self.can_save.then_some(&self.file)
    }

    /// Why the game's last file, if it has one, is not the one that is edited.
    pub fn obstacle(&self) -> Option<String> {
        self.game.last_file().and_then(why_not_saved)
    }

    pub fn count(&self) -> usize {
        self.changes.len()
    }

    /// Keeps up with the file, and with the game's other files, modules and facts.
    pub fn follow(&mut self) -> Result<(), Error> {
        let was_current = std::mem::replace(&mut self.is_current, false);
        let bytes = self.file().map_or(Ok(None), read_if_there)?;
        let basis = self.basis.renewed(&self.game);
        if !was_current || bytes != self.bytes || basis.is_some() {
            TextFile::of_settings(&self.file, bytes.clone(), self.modules())?;
            self.bytes = bytes;
            basis.into_iter().for_each(|basis| self.basis = basis);
            self.look_from(self.viewpoint.clone())?;
        }
        self.is_current = true;
        Ok(())
    }

    pub fn look_from(&mut self, viewpoint: Viewpoint) -> Result<(), Error> {
        viewpoint.check(&self.game)?;
        let saved = self.resolve(&[], &viewpoint)?;
        let unsaved = match &self.changes[..] {
            [] => saved.clone(),
            changes => self.resolve(changes, &viewpoint)?,
        };
        (self.viewpoint, self.saved) = (viewpoint, saved);
        self.take(self.changes.clone(), unsaved);
        Ok(())
    }

    /// `None` if there is nothing to save, or nowhere.
    pub fn plan(&mut self) -> Result<Option<PlannedSave>, Error> {
        if !self.can_save || self.changes.is_empty() {
            return Ok(None);
        }
        self.follow()?;
        self.unsaved.refuse_errors_beyond(&self.saved)?;
        Ok(Some(PlannedSave { file: self.text(&self.changes)?, changes: self.changes.clone() }))
    }

    /// `reload` gives the game the new file, before its preview goes.
    pub fn save(&mut self, planned: &PlannedSave, reload: impl FnOnce()) -> Result<(), Error> {
        let made = std::fs::create_dir_all(self.file.path.with_file_name(""));
        made.map_err(|error| crate::files::io_failure(&self.file, &error))?;
        let disk = self.game.lock_disk();
        planned.file.write(&planned.file.new_bytes()?)?;
        drop(disk);
        reload();
        // What was changed again since the plan is not in the file, and stays unsaved.
        self.changes.retain(|change| !planned.changes.contains(change));
        self.is_current = false;
        self.follow()
    }

    fn take(&mut self, changes: Vec<Change>, unsaved: Resolved) {
        (self.changes, self.unsaved, self.revision) = (changes, unsaved, self.revision + 1);
        let Some(mut preview) = self.preview.take() else { return };
        let here = Viewpoint::default();
        if self.viewpoint.is_here() {
            preview.show(&self.saved.config, &self.unsaved.config);
        } else if let (Ok(saved), Ok(unsaved)) =
            (self.resolve(&[], &here), self.resolve(&self.changes, &here))
        {
            preview.show(&saved.config, &unsaved.config);
        }
        self.preview = Some(preview);
    }

    fn resolve(&self, changes: &[Change], viewpoint: &Viewpoint) -> Result<Resolved, Error> {
        self.basis.resolve(self.text(changes)?, viewpoint)
    }

    /// The file as a save of `changes` would write it.
    fn text(&self, changes: &[Change]) -> Result<TextFile, Error> {
        let mut file = TextFile::of_settings(&self.file, self.bytes.clone(), self.modules())?;
        for module in changes.iter().map(|change| change.id.module).collect::<BTreeSet<_>>() {
            file.make_current(&self.modules()[module], &self.basis.registry)?;
        }
        for (path, part) in changes.iter().flat_map(|change| &change.parts) {
            match part {
                Some(part) => file.root.put(path, Some(part.clone())),
                None => file.remove(path),
            }
        }
        Ok(file)
    }

    fn modules(&self) -> &[Arc<Module>] {
        &self.basis.registry.modules
    }
}

fn why_not_saved(file: &SettingsFile) -> Option<String> {
    let why = Format::of(&file.path).ok()?.check_saving().err()?;
    Some(format!("{} cannot be saved: {why}", file.name))
}
