//! Reads a file of choices. Nobody may be there to mend it, so as much of a damaged one is used as is sure.

use std::borrow::Cow;
use std::sync::Arc;

use crate::choices::contents::Contents;
use crate::declare::Module;
use crate::files::SettingsFile;
use crate::format::Document;
use crate::stack::{Content, Layer, LayerId};
use crate::value::{Text, Value};

#[derive(Clone)]
pub(super) struct ReadFile {
    pub layer: Layer,
    pub damage: Option<Damage>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Damage {
    /// A power cut has left zeros in the place of its text, or of the end of that. It is set aside at the next write.
    Zeros,
    /// Some bytes are not UTF-8. It is never written, since that would change them.
    NotUtf8,
}

impl ReadFile {
    pub fn read(file: &SettingsFile) -> Self {
        let bytes = file.read();
        let layer = |bytes| file.layer(LayerId::PLAYER, bytes);
        if let Some(intact) = bytes.as_deref().ok().and_then(|bytes| before_zeros(file, bytes)) {
            return Self { layer: layer(Ok(intact)), damage: Some(Damage::Zeros) };
        }
        let whole = Self { layer: layer(bytes.as_deref()), damage: None };
        match (&*whole.layer.content, bytes.as_deref().map(String::from_utf8_lossy)) {
            (Content::Unreadable(..), Ok(Cow::Owned(text))) if !text.contains('\0') => Self {
                layer: file.layer(LayerId::PLAYER, Ok(text.as_bytes())),
                damage: Some(Damage::NotUtf8),
            },
            _ => whole,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(*self.layer.content, Content::Nothing)
    }

    /// Whether all of it could be read.
    pub fn is_whole(&self) -> bool {
        !self.layer.content.is_broken() && self.damage.is_none()
    }

    pub fn can_be_written(&self) -> bool {
        self.is_whole() || self.damage == Some(Damage::Zeros)
    }

    pub fn document(&self) -> Option<&Arc<Document>> {
        match &*self.layer.content {
            Content::Document(document) if document.errors.is_empty() => Some(document),
            _ => None,
        }
    }

    pub fn depends_on_types(&self) -> bool {
        self.document().is_some_and(|document| document.has_guesses)
    }

    /// A file that does not parse has none.
    pub fn contents(&self, modules: Vec<Arc<Module>>) -> Contents {
        let Some(document) = self.document() else {
            return Contents::new(Value::Null, None, true, modules);
        };
        let typed = document.typed_for(&modules);
        let document = typed.as_ref().unwrap_or(document);
        let mut root = Value::Table(document.root.clone());
        if self.damage == Some(Damage::NotUtf8) {
            root = root.without(&|path| is_garbled(&root, path));
        }
        Contents::new(root, document.guessed.clone(), true, modules)
    }
}

/// The whole lines before a run of zeros, if those parse, or else nothing. `None` if there is no such run.
/// UTF-16 has zeros too, but never four in a row.
pub(super) fn before_zeros<'a>(file: &SettingsFile, bytes: &'a [u8]) -> Option<&'a [u8]> {
    let is_all_zeros = !bytes.is_empty() && bytes.iter().all(|byte| *byte == 0);
    let zeros = if is_all_zeros { 0 } else { bytes.windows(4).position(|run| run == [0; 4])? };
    let parses = |text: &&[u8]| {
        Document::parse(file.name.clone(), text).is_ok_and(|it| it.errors.is_empty())
    };
    let lines = bytes[..zeros].iter().rposition(|byte| *byte == b'\n').map(|end| &bytes[..=end]);
    Some(lines.filter(parses).unwrap_or_default())
}

/// Whether the name or the text at `path` had a byte that is not UTF-8.
pub(super) fn is_garbled(root: &Value, path: &[Text]) -> bool {
    let texts = [path.last().map(Text::as_str), root.at(path).and_then(Value::as_text)];
    texts.into_iter().flatten().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
}
