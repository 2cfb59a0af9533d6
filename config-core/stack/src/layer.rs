//! A layer as it was given. It is kept, so that a module registered later can be read from it.

use std::any::type_name;
use std::ffi::OsString;
use std::sync::Arc;

use figment::Provider;

use super::finding::{Seriousness, unreadable_file};
use super::policy::{LayerId, LayerKind};
use super::read::provided::Provided;
use super::source::{Origin, Source, SourceText};
use crate::declare::CONDITIONS;
use crate::declare::{Module, SettingId, variable_prefix};
use crate::format::{Document, Unreadable, decode, decode_utf8};
use crate::registry::Address;
use crate::value::bounds::Bounds;
use crate::value::{Order, ProblemKind, Table, Text, Value, ValueError};

const MAX_QUERY_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Layer {
    pub id: LayerId,
    pub name: Arc<str>,
    pub content: Arc<Content>,
}

pub enum Content {
    /// An optional file that is not there.
    Nothing,
    Document(Arc<Document>),
    Provided(Provided),
    /// Values that are already a tree: forced ones, or those imported from a provider.
    Tree(Table),
    Variables {
        prefix: String,
        variables: Vec<(String, OsString)>,
    },
    UrlQuery {
        /// Decoded, each with its name.
        parameters: Vec<(String, String)>,
        /// Keys and sections.
        allowed: Vec<String>,
    },
    Overrides(Vec<String>),
    Limits(Vec<(Address, Bounds)>),
    /// The choices in one store, and the file that they are from, if there is one.
    Choices(Vec<StoredChoice>, Option<Arc<Document>>),
    /// A file of choices with its migrated content, which is read to find the file's mistakes or to import it. The last
    /// field is the table of the file that has this content, such as `$v2`, if it is not the top level.
    ChoiceText(Arc<Document>, Table, Option<Text>),
    Unreadable(Seriousness, ValueError),
}

/// What a store holds for a setting.
pub struct StoredChoice {
    pub id: SettingId,
    pub value: Value,
    /// See [`Source::version_table`].
    pub version_table: Option<Text>,
}

impl Content {
    /// The extension of `name` gives the format.
    pub fn text(name: &Arc<str>, bytes: &[u8]) -> Self {
        Self::of_text(name, decode(bytes))
    }

    /// As `text`, for text that is embedded in the game. The test of `T` is resolved at compile time, so that a game
    /// which embeds a `&str` or a `String` need not link the decoders for other encodings. The result is the same.
    pub fn embedded<T: AsRef<[u8]>>(name: &Arc<str>, text: &T) -> Self {
        let is_str =
            type_name::<T>() == type_name::<&str>() || type_name::<T>() == type_name::<String>();
        Self::of_text(name, if is_str { decode_utf8(text.as_ref()) } else { decode(text.as_ref()) })
    }

    fn of_text(name: &Arc<str>, text: Result<String, Unreadable>) -> Self {
        match Document::of_text(name.clone(), text) {
            Ok(document) => Self::Document(Arc::new(document)),
            Err(reason) => Self::Unreadable(Seriousness::Invalid, unreadable_file(&reason)),
        }
    }

    pub fn provided(provider: &dyn Provider) -> Self {
        match Provided::read(provider) {
            Ok(provided) => Self::Provided(provided),
            Err(error) => Self::Unreadable(Seriousness::Invalid, error),
        }
    }

    pub fn variables(prefix: &str, all: impl Iterator<Item = (OsString, OsString)>) -> Self {
        let prefix = variable_prefix(prefix);
        let has_prefix = |(name, _): &(OsString, OsString)| {
            let start = name.as_encoded_bytes().get(..prefix.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
        };
        let named = |(name, value): (OsString, OsString)| (name.to_string_lossy().into(), value);
        let mut variables: Vec<_> = all.filter(has_prefix).map(named).collect();
        // A whole value sorts before its parts, which then patch it.
        variables.order();
        Self::Variables { prefix, variables }
    }

    pub fn url_query(query: &str, allowed: Vec<String>) -> Self {
        if query.len() > MAX_QUERY_BYTES {
            let message =
                format!("the query is ignored: it has over {} KiB", MAX_QUERY_BYTES >> 10);
            let error = ValueError::new(ProblemKind::TooLarge { limit: MAX_QUERY_BYTES }, message);
            return Self::Unreadable(Seriousness::Invalid, error);
        }
        let query = query.strip_prefix('?').unwrap_or(query);
        let parameters = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Self::UrlQuery { parameters, allowed }
    }

    pub fn variable_prefix(&self) -> Option<&str> {
        if let Self::Variables { prefix, .. } = self { Some(prefix) } else { None }
    }

    pub fn has_conditions(&self) -> bool {
        match self {
            Self::Document(document) => document.root.contains(CONDITIONS),
            Self::Provided(provided) => provided.profiles.iter().any(|it| it.contains(CONDITIONS)),
            _ => false,
        }
    }

    /// Whether the layer as a whole could not be read or parsed.
    pub fn is_broken(&self) -> bool {
        match self {
            Self::Document(document) => document.errors.iter().any(|it| it.breaks_file),
            content => matches!(content, Self::Unreadable(..)),
        }
    }
}

impl Layer {
    /// The layer as the types of `modules` read it, which matters for RON and YAML.
    pub fn typed_for(&self, modules: &[Arc<Module>]) -> Self {
        let Content::Document(document) = &*self.content else { return self.clone() };
        let typed = document.typed_for(modules).map(|typed| Content::Document(typed.into()).into());
        Self { content: typed.unwrap_or_else(|| self.content.clone()), ..self.clone() }
    }

    /// The source of the layer's values, or of those in the `when` section of `tag`.
    pub fn source(&self, tag: Option<&str>) -> Source {
        let (mut name, tag) = (self.name.clone(), tag.map(Arc::from));
        let text = match &*self.content {
            Content::Document(document)
            | Content::Choices(_, Some(document))
            | Content::ChoiceText(document, ..) => SourceText::Document(document.clone()),
            Content::Provided(Provided { files, .. }) => {
                // The builder names a provider by its metadata, which says only "YAML file".
                if let (LayerKind::Provided, Some(file)) = (self.id.kind, &files.own) {
                    name = file.clone();
                }
                SourceText::Provided(files.clone())
            }
            _ => SourceText::None,
        };
        let origin = match self.id.kind {
            LayerKind::File => Origin::File { name, tag },
            LayerKind::Player => Origin::Player,
            LayerKind::UrlQuery => Origin::UrlQuery,
            LayerKind::Override => Origin::Override,
            LayerKind::Limit | LayerKind::Forced | LayerKind::Followed => Origin::Forced { name },
            _ => Origin::Layer { name, tag },
        };
        Source { text, ..Source::plain(self.id, origin) }
    }
}
