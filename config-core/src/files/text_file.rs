//! A file that is edited in memory, and written back with its own encoding, comments and layout.

use std::io::{self, ErrorKind};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::settings_file::SettingsFile;
use crate::atomic_file;
use crate::error::Error;
use crate::format::Document;
use crate::stack::finding::{syntax_error, unreadable_file};
use crate::value::{ProblemKind, Text, Value};

pub(crate) struct TextFile {
    pub file: SettingsFile,
    /// `None` if there was no file.
    pub original: Option<Vec<u8>>,
    document: Document,
    /// All of its content, as it was and as it is to be.
    old_root: Value,
    new_root: Value,
}

impl TextFile {
    pub fn open(file: &SettingsFile) -> Result<Self, Error> {
        let original = read_if_there(file)?;
        let document = Document::parse(file.name.clone(), original.as_deref().unwrap_or_default());
        let document = document
            .map_err(|reason| failure(file, unreadable_file(&reason).kind.clone(), reason))?;
        if let Some(first) = document.errors.first() {
            let (error, (line, _)) =
                (syntax_error(&document, first), document.position(first.span.start));
            let reason = format!("it does not parse, at line {line}: {}", error.message());
            return Err(failure(file, error.kind.clone(), reason));
        }
        let old_root = Value::Table(document.root.clone());
        Ok(Self { file: file.clone(), original, document, new_root: old_root.clone(), old_root })
    }

    pub fn has_null(&self) -> bool {
        self.document.format.has_null()
    }

    /// The value at `path` when the file was opened.
    pub fn had(&self, path: &[Text]) -> Option<&Value> {
        self.old_root.at(path)
    }

    /// `None` takes the key out.
    pub fn set(&mut self, path: &[Text], value: Option<Value>) {
        self.new_root.put(path, value);
    }

    /// The file with the changes in it.
    pub fn new_bytes(&self) -> Result<Vec<u8>, Error> {
        let root = self.new_root.as_table().unwrap_or(&self.document.root);
        let text = self
            .document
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
        atomic_file::replace(&self.file.path, bytes).map_err(|error| io_failure(&self.file, &error))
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
        let mut found = Vec::new();
        collect_differences(
            &mut Vec::new(),
            Some(&self.old_root),
            Some(&self.new_root),
            &mut found,
        );
        found
    }
}

/// Goes into new tables too, so that each line names a whole key.
#[cfg(feature = "editor")]
fn collect_differences(
    path: &mut Vec<Text>,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut Vec<Difference>,
) {
    let names = match (before, after) {
        _ if before == after => return,
        (None, Some(Value::Table(new))) if !new.is_empty() => new.keys().cloned().collect(),
        (Some(old @ Value::Table(_)), Some(new @ Value::Table(_))) => {
            crate::value::diff::part_names(old, new)
        }
        _ => {
            let key = crate::value::path::join("", path);
            return found.push(Difference { key, before: before.cloned(), after: after.cloned() });
        }
    };
    for name in names {
        let [old, new] = [before, after].map(|value| value?.child(&name));
        path.push(name);
        collect_differences(path, old, new, found);
        path.pop();
    }
}

fn read_if_there(file: &SettingsFile) -> Result<Option<Vec<u8>>, Error> {
    match file.read() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io_failure(file, &error)),
    }
}

fn io_failure(file: &SettingsFile, error: &io::Error) -> Error {
    failure(file, ProblemKind::Unavailable { cause: Some(error.kind()) }, error)
}

fn failure(file: &SettingsFile, kind: ProblemKind, reason: impl std::fmt::Display) -> Error {
    Error::file(&*file.name, kind, format!("cannot save: {reason}"))
}
