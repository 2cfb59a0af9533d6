//! The names of the files of choices.
//!
//! | File | Holds |
//! | --- | --- |
//! | `settings.toml`, `settings@bob.toml` | the choices of the player `""`, and of `bob` |
//! | `settings@bob.waiting.toml` | those that `bob`'s file could not take |
//! | `device.toml.safe-start`, `device.toml.safe-start@bob` | the safe start's records |

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use super::file::{ChoiceFile, Owner};
use super::file_writing::Files;
use super::player::{NAME_KEY, Player};
use super::store::ChoiceStore;
use super::table::content;
use crate::declare::Module;
use crate::error::Error;
use crate::files::SettingsFile;
use crate::format::Format;
use crate::stack::LayerId;
use crate::value::ProblemKind;

const WAITING: &str = "waiting";

type Open = fn(Files, Owner, Vec<Arc<dyn ChoiceStore>>, &[Arc<Module>]) -> Arc<dyn ChoiceStore>;

/// A path that was given for choices.
#[derive(Clone)]
pub(crate) struct FileHome {
    file: SettingsFile,
    /// A pointer, so that a game without such a file links none of the code that edits text.
    open: Open,
}

impl FileHome {
    pub fn new(path: &Path) -> Self {
        Self {
            file: SettingsFile::new(path, true),
            open: |files, owner, earlier, modules| {
                Arc::new(ChoiceFile::open(files, owner, earlier, modules))
            },
        }
    }

    /// Fails if nothing could ever be saved under that name.
    pub(super) fn check(&self) -> Result<(), Error> {
        let refuse = |why| Error::file(&*self.file.name, ProblemKind::UnknownFormat, why);
        Format::of(&self.file.path).and_then(Format::check_saving).map_err(refuse)
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.file.path == other.file.path
    }

    #[cfg(feature = "cli")]
    pub(super) fn has_file(&self, path: &Path) -> bool {
        let real = |path: &Path| fs::canonicalize(path.with_file_name("")).ok();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        real(path) == real(&self.file.path)
            && (path.file_name() == self.file.path.file_name() || self.id_in(&name).is_some())
    }

    pub(super) fn open_device(
        &self,
        earlier: Vec<Arc<dyn ChoiceStore>>,
        modules: &[Arc<Module>],
    ) -> Arc<dyn ChoiceStore> {
        let files = self.files(&Player::default(), self.record(""));
        (self.open)(files, Owner::Device, earlier, modules)
    }

    /// The safe start's record lies beside the device's file, if there is one.
    pub(super) fn open_player(
        &self,
        player: &Player,
        device: Option<&Self>,
        earlier: Option<Arc<dyn ChoiceStore>>,
        modules: &[Arc<Module>],
    ) -> Arc<dyn ChoiceStore> {
        let files = self.files(player, device.unwrap_or(self).record(&format!("@{}", player.id)));
        let owner = if device.is_some() { Owner::PlayerBesideDevice } else { Owner::Player };
        (self.open)(files, owner, earlier.into_iter().collect(), modules)
    }

    /// The names of the players that have a file, other than `""`.
    pub(super) fn players(&self) -> Result<Vec<String>, Error> {
        let unavailable = |error: std::io::Error| {
            let kind = ProblemKind::Unavailable { cause: Some(error.kind()) };
            Error::file(&*self.file.name, kind, format!("cannot list the players: {error}"))
        };
        let entries = match fs::read_dir(self.file.path.with_file_name("")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(unavailable)?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let name = entry.map_err(unavailable)?.file_name().to_string_lossy().into_owned();
            let Some(id) = self.id_in(&name) else { continue };
            let stored_name = || {
                let file = self.file.beside(&name);
                let root = content(&file.layer(LayerId::PLAYER, file.read().as_deref()))?;
                Some(root.child(NAME_KEY)?.as_text()?.to_owned())
            };
            names.extend(Player::of_id(id, stored_name).map(|player| player.name));
        }
        Ok(names)
    }

    /// The id of the named player whose file that is.
    fn id_in<'a>(&self, file_name: &'a str) -> Option<&'a str> {
        let (stem, extension) = self.name_parts();
        let id =
            file_name.strip_prefix(&format!("{stem}@"))?.strip_suffix(&format!(".{extension}"))?;
        Some(id.strip_suffix(&format!(".{WAITING}")).unwrap_or(id))
    }

    fn files(&self, player: &Player, record: SettingsFile) -> Files {
        let (mut stem, extension) = self.name_parts();
        let mut main = self.file.clone();
        if !player.id.is_empty() {
            stem = format!("{stem}@{}", player.id);
            main = self.file.beside(&format!("{stem}.{extension}"));
        }
        let waiting = self.file.beside(&format!("{stem}.{WAITING}.{extension}"));
        Files { main, waiting, record, name_to_store: player.name_to_store().map(str::to_owned) }
    }

    fn record(&self, suffix: &str) -> SettingsFile {
        let (stem, extension) = self.name_parts();
        self.file.beside(&format!("{stem}.{extension}.safe-start{suffix}"))
    }

    fn name_parts(&self) -> (String, String) {
        let parts = [self.file.path.file_stem(), self.file.path.extension()];
        parts.map(|part| part.unwrap_or_default().to_string_lossy().into_owned()).into()
    }
}
