//! Taking a settings file's new content while the game runs.

use std::io;

use super::LayerUpdate;
use crate::Error;
use crate::choices::read_choices;
use crate::config::commit::Commit;
use crate::config::state::Config;
use crate::files::SettingsFile;
use crate::problem::Problems;
use crate::stack::finding::list_problems;
use crate::stack::{Content, Layer, LayerId, Mode};
use crate::value::ProblemKind;

/// What reading a file gave, in a form that can be compared.
pub(crate) type FileContent = Result<Vec<u8>, io::ErrorKind>;

/// Follows one file. Content counts once it is seen twice, so that half a save is not applied.
#[derive(Clone, Default)]
pub(crate) struct Follower {
    last_content: Option<FileContent>,
    is_handled: bool,
}

impl Follower {
    /// Reads the `index`th of [`Config::files`], and gives its content once, when that has settled.
    pub fn settled(&mut self, config: &Config, index: usize) -> Option<FileContent> {
        self.take(config.read_file(index))
    }

    /// The same for any file, with the `content` that it has now.
    pub fn take(&mut self, content: FileContent) -> Option<FileContent> {
        if self.last_content.as_ref() != Some(&content) {
            (self.last_content, self.is_handled) = (Some(content), false);
            return None;
        }
        (!std::mem::replace(&mut self.is_handled, true)).then_some(content)
    }
}

impl Config {
    /// Reads the `index`th of [`Self::files`].
    pub(crate) fn read_file(&self, index: usize) -> FileContent {
        self.inner.files[index].1.read().map_err(|error| error.kind())
    }

    /// Gives that file's layer this content. `None` if it has that already, or if the file has
    /// changed again.
    pub(crate) fn reload(
        &self,
        index: usize,
        content: FileContent,
    ) -> Option<Result<LayerUpdate, Error>> {
        // A save may have written the file since it was read, and must not be undone.
        let _disk = self.lock_disk();
        if self.read_file(index) != content {
            return None;
        }
        let (id, file) = &self.inner.files[index];
        let new = file.layer(*id, content.map_err(io::Error::from).as_deref());
        let old = self.state().stack.layers.iter().find(|layer| layer.id == *id)?.clone();
        if text(&old) == text(&new) && old.content.is_broken() == new.content.is_broken() {
            return None;
        }
        if text(&new).is_some_and(|text| text.trim().is_empty()) {
            let reason = "the file is empty; to clear it, leave a comment in it";
            return Some(Err(Error::file(&file.path, ProblemKind::EmptyFile, reason)));
        }
        Some(self.replace_file_layer(new))
    }

    /// The files of the present player's choices, and of the device's.
    pub(crate) fn choice_files(&self) -> Vec<SettingsFile> {
        self.choices().files()
    }

    /// Applies a hand edit of a file of choices, which now has `content`. `None` if it has changed no value,
    /// as after the game's own write.
    pub(crate) fn reload_choices(
        &self,
        file: &SettingsFile,
        content: &[u8],
    ) -> Option<Result<LayerUpdate, Error>> {
        let layer = file.layer(LayerId::PLAYER, Ok(content));
        if matches!(&*layer.content, Content::Document(document) if !document.errors.is_empty()) {
            let findings = read_choices(&self.registry(), &layer, &mut |_, _| {});
            return Some(Err(Error::Load(Problems(list_problems(findings, Mode::Running)))));
        }
        if layer.content.is_broken() && content.contains(&0) {
            return None;
        }
        let known = self.warnings();
        self.choices().refresh();
        let update = self.begin().and_then(Commit::finish_with_stored_choices).map(|update| {
            let warnings = self
                .warnings()
                .into_iter()
                .filter(|it| !known.iter().any(|old| old.title() == it.title()));
            LayerUpdate { warnings: warnings.collect(), ..update }
        });
        Some(update).filter(|it| !it.as_ref().is_ok_and(|update| *update == LayerUpdate::default()))
    }

    fn replace_file_layer(&self, layer: Layer) -> Result<LayerUpdate, Error> {
        let mut commit = self.begin()?;
        commit.remove_layer(layer.id);
        commit.add_layer(layer)?;
        commit.finish().map(|committed| self.layer_update(committed))
    }
}

fn text(layer: &Layer) -> Option<&str> {
    match &*layer.content {
        Content::Document(document) => Some(&document.text),
        _ => None,
    }
}
