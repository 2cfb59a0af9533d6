//! A file that is edited in memory, and written back with its own encoding and line ends.

use std::io::{self, ErrorKind};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use serde_json::Value;

use super::{json, toml};
use crate::declare::shape::part;
use crate::load::document::{self, Document, Format};
use crate::load::layer::FileSpec;
use crate::load::text;
use crate::{Error, atomic_file};

/// A stretch of the text, and what takes its place. A new line in that is `\n`.
pub(super) type Splice = (Range<usize>, String);

pub(crate) struct TextFile {
    pub spec: FileSpec,
    /// `None` if there was no file.
    pub original: Option<Vec<u8>>,
    /// The key, the old value and the new of each edit so far.
    pub edits: Vec<(String, Option<Value>, Value)>,
    values: figment::value::Value,
    text: String,
    format: Format,
}

impl TextFile {
    pub fn open(spec: &FileSpec) -> Result<Self, Error> {
        let original = read(spec).map_err(|error| failure(spec, error))?;
        let document = Document::new(spec.name.clone(), original.as_deref().unwrap_or_default());
        let document = document.map_err(|reason| failure(spec, reason))?;
        let parsed = document.parse();
        if let Some(error) = parsed.errors.first() {
            let (line, _) = document.position(error.span.start);
            return Err(failure(
                spec,
                format!("it does not parse, at line {line}: {}", error.message),
            ));
        }
        let Document { text, format, .. } = document;
        Ok(Self {
            spec: spec.clone(),
            original,
            edits: Vec::new(),
            values: parsed.dict.into(),
            text,
            format,
        })
    }

    /// The value at `path` when the file was opened.
    pub fn had(&self, path: &[String]) -> Option<Value> {
        text::convert(path.iter().try_fold(&self.values, |table, name| table.as_dict()?.get(name))?)
            .ok()
    }

    /// Gives `path` this value. Of a list or table that keeps its form, only what differs changes.
    pub fn set(&mut self, path: &[String], value: &Value) -> Result<(), Error> {
        self.change(&mut path.to_vec(), self.had(path).as_ref(), value)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let Some((encoding, _)) = self.original.as_deref().and_then(Encoding::for_bom) else {
            return self.text.clone().into();
        };
        let text = format!("\u{feff}{}", self.text);
        match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }

    pub fn write(&self) -> Result<(), Error> {
        let (spec, bytes) = (&self.spec, self.bytes());
        if !Document::new(spec.name.clone(), &bytes).is_ok_and(|new| new.parse().errors.is_empty())
        {
            return Err(failure(
                spec,
                "its layout cannot take these values; write them in by hand",
            ));
        }
        if read(spec).map_err(|error| failure(spec, error))? != self.original {
            return Err(failure(spec, "it was changed in the meantime"));
        }
        atomic_file::replace(&spec.path, &bytes).map_err(|error| failure(spec, error))
    }

    fn change(
        &mut self,
        path: &mut Vec<String>,
        old: Option<&Value>,
        new: &Value,
    ) -> Result<(), Error> {
        let names: Vec<String> = match (old, new) {
            (Some(old), new) if old == new => return Ok(()),
            (Some(Value::Number(a)), Value::Number(b))
                if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() =>
            {
                return Ok(());
            }
            (Some(Value::Array(a)), Value::Array(b)) if a.len() == b.len() => {
                (0..b.len()).map(|i| i.to_string()).collect()
            }
            (Some(Value::Object(a)), Value::Object(b))
                if a.keys().all(|name| b.get(name).is_some_and(|v| !v.is_null())) =>
            {
                let is_spelled = |value: &Value| self.format == Format::Json || !value.is_null();
                b.iter()
                    .filter(|(_, value)| is_spelled(value))
                    .map(|(name, _)| name.clone())
                    .collect()
            }
            _ => {
                self.edits.push((path.join("."), old.cloned(), new.clone()));
                return self.replace(path, new);
            }
        };
        for name in names {
            let (old, new) = (old.and_then(|old| part(old, &[&name])), part(new, &[&name]));
            path.push(name);
            self.change(path, old, new.unwrap_or(&Value::Null))?;
            path.pop();
        }
        Ok(())
    }

    fn replace(&mut self, path: &[String], value: &Value) -> Result<(), Error> {
        let splices = match self.format {
            Format::Json => json::splices(&self.text, path, value),
            Format::Toml => toml::splices(&self.text, path, value),
        };
        let mut splices =
            splices.map_err(|why| failure(&self.spec, format!("`{}` {why}", path.join("."))))?;
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        splices.sort_by_key(|(range, _)| range.start);
        for (range, new) in splices.into_iter().rev() {
            self.text.replace_range(range, &new.replace('\n', line_end));
        }
        Ok(())
    }
}

/// The start of the line that holds `at`, and its end before any line break.
pub(super) fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    start..text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub(super) fn indentation(text: &str, at: usize) -> &str {
    let line = &text[line_around(text, at)];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn read(spec: &FileSpec) -> io::Result<Option<Vec<u8>>> {
    match document::read(&spec.path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some),
    }
}

fn failure(spec: &FileSpec, reason: impl std::fmt::Display) -> Error {
    Error::File { path: spec.name.as_ref().into(), reason: format!("cannot save: {reason}") }
}
