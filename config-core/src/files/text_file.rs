//! A file that is edited in memory, and written back with its own encoding, comments and layout.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::settings_file::SettingsFile;
use crate::Error;
use crate::atomic_file;
use crate::declare::Module;
use crate::format::Document;
use crate::stack::finding::{syntax_error, unreadable_file};
use crate::value::{ProblemKind, Value};
#[cfg(any(feature = "cli", feature = "console", feature = "editor"))]
use crate::{
    stack::versions,
    value::{Path, Text, ValueError, path},
};

pub(crate) struct TextFile {
    pub file: SettingsFile,
    /// `None` if there was no file.
    pub original: Option<Vec<u8>>,
    document: Document,
    /// All of its content, as it is to be.
    pub root: Value,
    /// The text after a migration, which the other changes then start from.
    migrated: Option<Document>,
    /// Whether only its owner is to read it, since it holds a secret.
    pub is_private: bool,
}

impl TextFile {
    /// `modules` are those whose values may be read or changed in it.
    #[cfg(any(feature = "cli", feature = "editor"))]
    pub fn open(file: &SettingsFile, modules: &[Arc<Module>]) -> Result<Self, Error> {
        Self::open_part(file, modules, |bytes| bytes)
    }

    /// As `open`, for a file of which only what `intact` picks is worth keeping.
    pub fn open_part(
        file: &SettingsFile,
        modules: &[Arc<Module>],
        intact: impl Fn(&[u8]) -> &[u8],
    ) -> Result<Self, Error> {
        let original = read_if_there(file)?;
        let document =
            Document::parse(file.name.clone(), intact(original.as_deref().unwrap_or_default()));
        Self::of(file, original, document, modules)
    }

    /// A settings file that has the content `original`. A new one starts with the line that names its schema.
    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn of_settings(
        file: &SettingsFile,
        original: Option<Vec<u8>>,
        modules: &[Arc<Module>],
    ) -> Result<Self, Error> {
        let document = match &original {
            Some(bytes) => Document::parse(file.name.clone(), bytes),
            None => Document::parse(file.name.clone(), file.first_text().as_bytes()),
        };
        Self::of(file, original, document, modules)
    }

    fn of(
        file: &SettingsFile,
        original: Option<Vec<u8>>,
        document: Result<Document, crate::format::Unreadable>,
        modules: &[Arc<Module>],
    ) -> Result<Self, Error> {
        let document = document
            .map_err(|reason| failure(file, unreadable_file(&reason).kind.clone(), reason))?;
        document
            .format
            .check_saving()
            .map_err(|why| failure(file, ProblemKind::UnknownFormat, why))?;
        let document = document.typed_for(modules).unwrap_or(document);
        if let Some(first) = document.errors.first() {
            let (error, (line, _)) =
                (syntax_error(&document, first), document.position(first.span.start));
            let reason = format!("it does not parse, at line {line}: {}", error.message());
            return Err(failure(file, error.kind.clone(), reason));
        }
        let root = Value::Table(document.root.clone());
        Ok(Self { file: file.clone(), original, document, root, migrated: None, is_private: false })
    }

    /// See [`Document::guessed`].
    pub fn guessed(&self) -> Option<Value> {
        self.document.guessed.clone()
    }

    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn has_null(&self) -> bool {
        self.document.format.has_null()
    }

    /// Takes a key out, if it is there. Its section stays, and so do the comments in that.
    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn remove(&mut self, key: &[Text]) {
        if self.root.at(key).is_none() {
            return;
        }
        self.root.put(key, None);
        // `input` has no line of its own in `[input.bindings]`, and should not get one now that it is empty.
        let (parent, document) =
            (&key[..key.len() - 1], self.migrated.as_ref().unwrap_or(&self.document));
        let is_empty =
            self.root.at(parent).and_then(Value::as_table).is_some_and(|it| it.is_empty());
        if is_empty && document.is_implied(parent) {
            self.remove(parent);
        }
    }

    /// Migrates a module's tables in `roots`, and stamps the file with the module's version. It is
    /// of version `unstamped` if it names none.
    ///
    /// After an error, the file is as it was, and no value of the module may be written into it.
    #[cfg(any(feature = "cli", feature = "console", feature = "editor"))]
    pub fn upgrade(
        &mut self,
        module: &Arc<Module>,
        roots: &[Path],
        unstamped: u32,
    ) -> Result<(), Error> {
        let refuse = |path: &[Text], error: &ValueError| {
            let reason = format!("`{}`: {}", path::join("", path), error.message());
            failure(&self.file, error.kind.clone(), reason)
        };
        versions::version_in(module, &self.root)
            .map_err(|error| refuse(&versions::stamp_path(module), &error))?;
        if module.version() == 1 {
            return Ok(());
        }
        let mut root = self.root.clone();
        let upgrade =
            versions::upgrade(module, &mut root, roots, unstamped, self.document.guessed.as_ref());
        if let Some((path, error)) = upgrade.failures.first() {
            return Err(refuse(path, error));
        }
        versions::stamp(module, &mut root);
        self.rearrange(root, &upgrade.moves)
    }

    /// As [`upgrade`](Self::upgrade), in all the tables of a settings file, where one that names no version is current.
    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn make_current(
        &mut self,
        module: &Arc<Module>,
        registry: &crate::registry::Registry,
    ) -> Result<(), Error> {
        let roots =
            versions::roots_of_file(&self.root, registry.is_reserved(crate::declare::PRESETS));
        self.upgrade(module, &roots, module.version())
    }

    /// Gives these settings their present keys, in each of `roots` that has a former one.
    #[cfg(feature = "cli")]
    pub fn move_former_keys(
        &mut self,
        module: &Module,
        fields: impl IntoIterator<Item = usize>,
        roots: &[Path],
    ) -> Result<(), Error> {
        let (mut file, mut moves) = (self.root.clone(), Vec::new());
        for field in fields {
            for place in roots {
                let root = file.at_mut(place);
                let moved = root.and_then(|root| versions::move_former_key(module, field, root));
                let in_file = |path: Path| [&place[..], &path].concat();
                moves.extend(moved.map(|(from, to)| (in_file(from), in_file(to))));
            }
        }
        self.rearrange(file, &moves)
    }

    #[cfg(any(feature = "cli", feature = "console", feature = "editor"))]
    fn rearrange(&mut self, mut root: Value, moves: &[(Path, Path)]) -> Result<(), Error> {
        if root != self.root {
            let document = self.migrated.as_ref().unwrap_or(&self.document);
            let migrated = document.rearranged(root.make_table(), moves);
            let refuse = |why| failure(&self.file, ProblemKind::WouldBeLost, why);
            (self.migrated, self.root) = (Some(migrated.map_err(refuse)?), root);
        }
        Ok(())
    }

    /// The file with the changes in it.
    pub fn new_bytes(&self) -> Result<Vec<u8>, Error> {
        let root = self.root.as_table().unwrap_or(&self.document.root);
        let text = self
            .migrated
            .as_ref()
            .unwrap_or(&self.document)
            .edited(root)
            .map_err(|why| failure(&self.file, ProblemKind::WouldBeLost, why))?;
        let Some((encoding, _)) = self.original.as_deref().and_then(Encoding::for_bom) else {
            return Ok(text.into());
        };
        let text = format!("\u{feff}{text}");
        Ok(match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        })
    }

    /// Replaces the file, unless it has changed since it was opened.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        if read_if_there(&self.file)? != self.original {
            let reason = "it was changed in the meantime";
            return Err(failure(&self.file, ProblemKind::ChangedMeanwhile, reason));
        }
        let replace =
            if self.is_private { atomic_file::replace_privately } else { atomic_file::replace };
        replace(&self.file.path, bytes).map_err(|error| io_failure(&self.file, &error))
    }
}

/// One value that a save changes.
#[cfg(feature = "editor")]
pub(crate) struct Difference {
    pub key: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[cfg(feature = "editor")]
impl TextFile {
    pub fn differences(&self) -> Vec<Difference> {
        let (before, after) = (Value::Table(self.document.root.clone()), &self.root);
        let (mut found, mut paths) = (
            Vec::new(),
            crate::value::diff::changed_paths(&crate::value::shape::ANY, &before, after),
        );
        paths.reverse();
        while let Some(mut path) = paths.pop() {
            // A list is shown whole, and a new table key by key.
            let list =
                (0..path.len()).find(|end| matches!(after.at(&path[..*end]), Some(Value::List(_))));
            path.truncate(list.unwrap_or(path.len()));
            let key = path::join("", &path);
            match (before.at(&path), after.at(&path)) {
                (None, Some(Value::Table(new))) if !new.is_empty() => {
                    paths.extend(
                        new.members()
                            .iter()
                            .rev()
                            .map(|(name, _)| [&path[..], std::slice::from_ref(name)].concat()),
                    );
                }
                (old, new)
                    if old == new || found.last().is_some_and(|it: &Difference| it.key == key) => {}
                (old, new) => {
                    found.push(Difference { key, before: old.cloned(), after: new.cloned() })
                }
            }
        }
        found
    }
}

pub(crate) fn read_if_there(file: &SettingsFile) -> Result<Option<Vec<u8>>, Error> {
    match file.read() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io_failure(file, &error)),
    }
}

pub(crate) fn io_failure(file: &SettingsFile, error: &io::Error) -> Error {
    failure(file, ProblemKind::Unavailable { cause: Some(error.kind()) }, error)
}

fn failure(file: &SettingsFile, kind: ProblemKind, reason: impl std::fmt::Display) -> Error {
    Error::file(&*file.name, kind, format!("cannot save: {reason}"))
}
