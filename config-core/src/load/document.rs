//! The text of a settings file: reading it, parsing it, and finding a key's line again.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use figment::value::Dict;

use super::{json, toml};
use crate::declare::MAX_DEPTH;

/// The largest settings file, in bytes.
pub(crate) const MAX_BYTES: usize = 16 << 20;

pub(crate) struct Document {
    pub name: Arc<str>,
    pub text: String,
    pub format: Format,
    // Only messages need these two, so a clean load never builds them.
    outline: OnceLock<Outline>,
    line_starts: OnceLock<Vec<usize>>,
}

/// The syntax of a settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// JSON, with comments and trailing commas.
    Json,
    /// TOML.
    Toml,
}

/// The place of every key and list item, by its path from the top.
pub(crate) type Outline = HashMap<Vec<String>, Spans>;

#[derive(Clone)]
pub(crate) struct Spans {
    /// A list item's is empty.
    pub key: Range<usize>,
    /// `None` for a table or list.
    pub scalar: Option<Range<usize>>,
}

/// What could be read of a document, and what could not.
#[derive(Default)]
pub(crate) struct Parsed {
    pub dict: Dict,
    pub errors: Vec<SyntaxError>,
}

pub(crate) struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
    /// For a repeated key, where it first appears.
    pub first: Option<usize>,
}

impl Document {
    pub fn new(name: Arc<str>, bytes: &[u8]) -> Result<Self, String> {
        let format = Format::of(Path::new(&*name))?;
        Ok(Self {
            text: decode(bytes)?,
            name,
            format,
            outline: OnceLock::new(),
            line_starts: OnceLock::new(),
        })
    }

    pub fn parse(&self) -> Parsed {
        match self.format {
            Format::Json => json::parse(&self.text),
            Format::Toml => toml::parse(&self.text),
        }
    }

    /// The place of `path`, or of as much of it as the document has.
    pub fn find(&self, path: &[String]) -> Option<&Spans> {
        let outline = self.outline.get_or_init(|| match self.format {
            Format::Json => json::outline(&self.text),
            Format::Toml => toml::outline(&self.text),
        });
        (1..=path.len()).rev().find_map(|length| outline.get(&path[..length]))
    }

    /// The line and column of a byte offset, both from 1, the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let offset = self.text.floor_char_boundary(offset);
        let line = starts.partition_point(|start| *start <= offset);
        (line, self.text[starts[line - 1]..offset].chars().count() + 1)
    }
}

impl Format {
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("json" | "jsonc") => Ok(Self::Json),
            Some("toml") => Ok(Self::Toml),
            _ => Err("the name must end in `.json`, `.jsonc` or `.toml`".into()),
        }
    }
}

impl SyntaxError {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), first: None }
    }

    pub fn too_deep(span: Range<usize>) -> Self {
        Self::new(span, format!("nested deeper than the limit of {MAX_DEPTH} levels"))
    }

    pub fn repeated(key: &str, span: Range<usize>, first: Option<usize>) -> Self {
        let key = crate::declare::flaw::shorten(key, 60);
        Self { span, message: format!("the key `{key}` appears twice"), first }
    }
}

impl From<SyntaxError> for Parsed {
    fn from(error: SyntaxError) -> Self {
        Self { dict: Dict::new(), errors: vec![error] }
    }
}

/// Reads one byte past the limit at most, so that a huge file is refused without being read.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, MAX_BYTES as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err("the file is not UTF-8 text: save it as UTF-8".into());
    }
    Ok(text.into_owned())
}
