//! A layer as it was given. It is kept, so that a module registered later can be read from it.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use figment::value::Dict;
use figment::{Profile, Provider};
use serde_json::Value;

use super::document::{self, Document, Parsed};
pub(crate) use super::reader::{Context, Reading};
use super::reader::{Reader, Sink};
use super::report::{Class, Finding};
use super::{Level, Origin, Rank, Source};

#[derive(Clone)]
pub(crate) struct Layer {
    pub rank: Rank,
    pub name: Arc<str>,
    pub content: Arc<Content>,
}

/// A settings file on disk.
#[derive(Clone, Debug)]
pub(crate) struct FileSpec {
    /// The path as it was given.
    pub name: Arc<str>,
    /// Absolute, since the game may change its working folder.
    pub path: PathBuf,
    pub optional: bool,
}

/// The player's choices by key, or why one cannot be read.
pub(crate) type Stored = Vec<(String, Result<Value, String>)>;

pub(crate) enum Content {
    Document(Arc<Document>, Parsed),
    /// A provider's profiles, lowest first.
    Provided(Vec<Dict>),
    Variables {
        prefix: String,
        variables: Vec<(String, OsString)>,
    },
    Overrides(Vec<String>),
    Stored(Stored),
    Unreadable(Class, String),
}

impl Content {
    pub fn text(name: &Arc<str>, bytes: &[u8]) -> Self {
        match Document::new(name.clone(), bytes) {
            Ok(document) => {
                let parsed = document.parse();
                Self::Document(Arc::new(document), parsed)
            }
            Err(reason) => Self::Unreadable(Class::Invalid, reason),
        }
    }

    /// Takes the profiles that figment itself would: the default, the selected, then the global.
    pub fn provided(provider: &dyn Provider) -> Self {
        match provider.data() {
            Ok(mut data) => {
                let order = [Some(Profile::Default), provider.profile(), Some(Profile::Global)];
                Self::Provided(order.iter().flatten().filter_map(|p| data.remove(p)).collect())
            }
            Err(error) => Self::Unreadable(Class::Invalid, error.to_string()),
        }
    }

    pub fn variable_prefix(&self) -> Option<&str> {
        if let Self::Variables { prefix, .. } = self { Some(prefix) } else { None }
    }

    pub fn variables(prefix: &str, all: impl Iterator<Item = (OsString, OsString)>) -> Self {
        let prefix = format!("{}_", prefix.trim_end_matches('_').to_ascii_uppercase());
        let named = all.map(|(name, value)| (name.to_string_lossy().into_owned(), value));
        let ours = named.filter(|(name, _)| name.to_ascii_uppercase().starts_with(&prefix));
        let mut variables: Vec<_> = ours.collect();
        // A whole value sorts before its parts, which then patch it.
        variables.sort();
        Self::Variables { prefix, variables }
    }
}

impl FileSpec {
    pub fn new(path: &Path, optional: bool) -> Self {
        let name = path.display().to_string().into();
        Self { name, path: path::absolute(path).unwrap_or_else(|_| path.into()), optional }
    }

    pub fn layer(&self, rank: Rank) -> Layer {
        self.layer_of(rank, document::read(&self.path))
    }

    pub fn layer_of(&self, rank: Rank, bytes: io::Result<Vec<u8>>) -> Layer {
        let name = self.name.clone();
        let content = match bytes {
            Ok(bytes) => Content::text(&name, &bytes),
            Err(error) if error.kind() == ErrorKind::NotFound && self.optional => {
                Content::Provided(Vec::new())
            }
            Err(error) => {
                let class = if self.optional { Class::Invalid } else { Class::Fatal };
                Content::Unreadable(class, format!("cannot read the settings file: {error}"))
            }
        };
        Layer { rank, name, content: Arc::new(content) }
    }
}

impl Layer {
    /// Whether the layer as a whole could not be read or parsed.
    pub fn is_broken(&self) -> bool {
        match &*self.content {
            Content::Document(_, parsed) => !parsed.errors.is_empty(),
            content => matches!(content, Content::Unreadable(..)),
        }
    }

    /// Sorts the layer's values by the settings that they belong to.
    pub fn read(&self, context: &Context, sink: Sink) -> Reading {
        let mut reader = Reader::new(context, sink);
        match &*self.content {
            Content::Document(document, parsed) => {
                let source = self.source(None, true);
                reader.syntax_errors(&source, document, &parsed.errors);
                reader.tree(self, &parsed.dict);
            }
            Content::Provided(profiles) => profiles.iter().for_each(|dict| reader.tree(self, dict)),
            Content::Variables { prefix, variables } => {
                variables
                    .iter()
                    .for_each(|(name, text)| reader.variable(self.rank, prefix, name, text));
            }
            Content::Overrides(assignments) => {
                let source = Source::new(self.rank, Origin::Override);
                assignments.iter().for_each(|assignment| reader.assignment(&source, assignment));
            }
            Content::Stored(choices) => {
                let source = Source::new(self.rank, Origin::Player);
                choices.iter().for_each(|(key, value)| reader.choice(&source, key, value));
            }
            Content::Unreadable(class, reason) => {
                reader.report.add(*class, &self.source(None, true), || Finding::new(reason));
            }
        }
        reader.finish()
    }

    pub fn source(&self, tag: Option<&str>, active: bool) -> Arc<Source> {
        let (name, tag) = (self.name.clone(), tag.map(Arc::from));
        let origin = match self.rank.0 {
            Level::File => Origin::File { name, tag },
            Level::Player => Origin::Player,
            _ => Origin::Layer { name, tag },
        };
        let document = match &*self.content {
            Content::Document(document, _) => Some(document.clone()),
            _ => None,
        };
        Arc::new(Source { rank: self.rank, origin, document, active })
    }
}
