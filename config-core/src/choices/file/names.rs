//! The names of the files of choices.
//!
//! | File | Holds |
//! | --- | --- |
//! | `settings.toml`, `settings@bob.toml` | the choices of the player `""`, and of `bob` |
//! | `settings@bob.waiting.toml` | those that `bob`'s file could not take |
//! | `device.toml.safe-start`, `device.toml.safe-start@bob` | the safe start's records |
//! | `device.toml.facts` | the facts that the last run set |

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::ChoiceFile;
use super::note::NoteFile;
use super::reading::ReadFile;
use super::writing::Files;
use crate::Error;
use crate::choices::player::{NAME_KEY, Player};
use crate::choices::store::{Note, Store};
use crate::files::SettingsFile;
use crate::format::Format;
use crate::value::{ProblemKind, Value};

const WAITING: &str = "waiting";

/// Opens a store. After its files, the arguments are the file of the safe start's record, whether the store
/// is the device's, and a function that gives the choices to start with while the file does not exist.
type Open = fn(Files, SettingsFile, bool, &dyn Fn() -> Value) -> Box<dyn Store>;

/// A path that was given for choices.
#[derive(Clone)]
pub(crate) struct FileHome {
    file: SettingsFile,
    /// Pointers, so that a game without such a file links none of the code that edits text.
    open: Open,
    open_note: fn(SettingsFile) -> Box<dyn Note>,
}

impl FileHome {
    pub fn new(path: &Path) -> Self {
        Self {
            file: SettingsFile::new(path, true),
            open: |files, record, is_of_device, earlier| {
                Box::new(ChoiceFile::open(files, NoteFile::open(record), is_of_device, earlier))
            },
            open_note: |file| Box::new(NoteFile::open(file)),
        }
    }

    /// Fails if nothing could ever be saved under that name.
    pub(in crate::choices) fn check(&self) -> Result<(), Error> {
        let refuse = |why| Error::file(&*self.file.name, ProblemKind::UnknownFormat, why);
        Format::of(&self.file.path).and_then(Format::check_saving).map_err(refuse)
    }

    pub(in crate::choices) fn is_same(&self, other: &Self) -> bool {
        self.file.path == other.file.path
    }

    #[cfg(feature = "cli")]
    pub(in crate::choices) fn has_file(&self, path: &Path) -> bool {
        use crate::platform::{Platform, System};

        let real = |path: &Path| System::real_path(&path.with_file_name("."));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        real(path) == real(&self.file.path)
            && (path.file_name() == self.file.path.file_name() || self.id_in(&name).is_some())
    }

    pub(in crate::choices) fn open_device(&self) -> Box<dyn Store> {
        (self.open)(self.files(&Player::default()), self.note("safe-start"), true, &|| Value::Null)
    }

    /// The safe start's record lies beside the device's file, if there is one.
    pub(in crate::choices) fn open_player(
        &self,
        player: &Player,
        device: Option<&Self>,
        earlier: &dyn Fn() -> Value,
    ) -> Box<dyn Store> {
        let record = device.unwrap_or(self).note(&format!("safe-start@{}", player.id));
        (self.open)(self.files(player), record, false, earlier)
    }

    pub(in crate::choices) fn facts(&self) -> Box<dyn Note> {
        (self.open_note)(self.note("facts"))
    }

    /// The names of the players that have a file, other than `""`.
    pub(in crate::choices) fn players(&self) -> Result<Vec<String>, Error> {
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
                let root = ReadFile::read(&self.file.beside(&name)).contents(Vec::new()).root;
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

    fn files(&self, player: &Player) -> Files {
        let (mut stem, extension) = self.name_parts();
        let mut main = self.file.clone();
        if !player.id.is_empty() {
            stem = format!("{stem}@{}", player.id);
            main = self.file.beside(&format!("{stem}.{extension}"));
        }
        let waiting = self.file.beside(&format!("{stem}.{WAITING}.{extension}"));
        Files { main, waiting, name_to_store: player.name_to_store().map(str::to_owned) }
    }

    fn note(&self, suffix: &str) -> SettingsFile {
        let (stem, extension) = self.name_parts();
        self.file.beside(&format!("{stem}.{extension}.{suffix}"))
    }

    fn name_parts(&self) -> (String, String) {
        let parts = [self.file.path.file_stem(), self.file.path.extension()];
        parts.map(|part| part.unwrap_or_default().to_string_lossy().into_owned()).into()
    }
}
