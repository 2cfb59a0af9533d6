use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use crate::format::read_file;
use crate::stack::finding::Seriousness;
use crate::stack::{Content, Layer, LayerId};
use crate::value::{ProblemKind, ValueError};

/// A settings file on disk.
#[derive(Clone, Debug)]
pub(crate) struct SettingsFile {
    /// The path as it was given.
    pub name: Arc<str>,
    /// Absolute, since the game may change its working folder.
    pub path: PathBuf,
    pub is_optional: bool,
}

impl SettingsFile {
    pub fn new(path: &Path, is_optional: bool) -> Self {
        let name = path.display().to_string().into();
        Self { name, path: path::absolute(path).unwrap_or_else(|_| path.into()), is_optional }
    }

    /// Another file of the same folder.
    pub fn beside(&self, name: &str) -> Self {
        let shown = Path::new(&*self.name).with_file_name(name).display().to_string();
        Self { name: shown.into(), path: self.path.with_file_name(name), ..*self }
    }

    /// What a new file starts with: the line by which text editors find the schema, if that is in one of its usual places.
    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn first_text(&self) -> String {
        // The file's own folder may not exist yet, so the system could not follow a `..` from there.
        let folders = ["./", "../"].into_iter().zip(self.path.ancestors().skip(1));
        let schema = folders
            .flat_map(|it| {
                ["settings.schema.json", "schemas/settings.schema.json"].map(|name| (it, name))
            })
            .find_map(|((way, folder), name)| {
                folder.join(name).is_file().then(|| format!("{way}{name}"))
            });
        match (schema, self.path.extension().and_then(|it| it.to_str())) {
            (Some(schema), Some("toml")) => format!("#:schema {schema}\n\n"),
            (Some(schema), Some("json" | "jsonc")) => {
                format!("{{\n  \"$schema\": \"{schema}\"\n}}\n")
            }
            _ => String::new(),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        read_file(&self.path)
    }

    /// The layer that the outcome of a [`read`](Self::read) makes.
    pub fn layer(&self, id: LayerId, bytes: Result<&[u8], &io::Error>) -> Layer {
        let content = match bytes {
            Ok(bytes) => Content::text(&self.name, bytes),
            Err(error) if error.kind() == ErrorKind::NotFound && self.is_optional => {
                Content::Nothing
            }
            Err(error) => {
                let seriousness =
                    if self.is_optional { Seriousness::Invalid } else { Seriousness::Fatal };
                let kind = ProblemKind::Unavailable { cause: Some(error.kind()) };
                let message = format!("cannot read the settings file: {error}");
                Content::Unreadable(seriousness, ValueError::new(kind, message))
            }
        };
        Layer { id, name: self.name.clone(), content: Arc::new(content) }
    }
}
