//! A settings file: its text, and the tree that the text spells.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::file::{Unreadable, decode};
use super::formats::Format;
use super::position::Positions;
use super::syntax::{Parsed, SyntaxError};
use super::types::{Expected, Types};
use crate::declare::Module;
use crate::value::{List, Table, Text, Value};

pub struct Document {
    pub name: Arc<str>,
    pub text: String,
    pub format: Format,
    /// Its spans point into `text`. It is empty if the parser could not follow the text.
    pub root: Table,
    pub errors: Vec<SyntaxError>,
    /// Whether [`typed_for`](Self::typed_for) may give another `root`.
    pub has_guesses: bool,
    /// After that, the tree as it was without the types. A table of an older version may need it,
    /// since today's types are not its own.
    pub guessed: Option<Value>,
    /// Those that `root` was read with.
    types: Option<Arc<Types>>,
    /// Only messages need these, so a clean load never works them out.
    positions: OnceLock<Positions>,
}

/// Where a key and its value stand in the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// A list item's is empty, at the item's start.
    pub key: Range<usize>,
    /// `None` for a table or list.
    pub scalar: Option<Range<usize>>,
}

/// One step of a path.
struct Found<'a> {
    place: Place,
    value: &'a Value,
}

impl Document {
    /// The extension of `name` chooses the format. Mistakes in the text go to `errors`.
    pub fn parse(name: Arc<str>, bytes: &[u8]) -> Result<Self, Unreadable> {
        Self::of_text(name, decode(bytes))
    }

    /// Whether the table at `path` is written only through its members, as TOML allows.
    pub fn is_implied(&self, path: &[crate::value::Text]) -> bool {
        let Some((name, parents)) = path.split_last() else { return false };
        let table = parents.iter().try_fold(&self.root, |table, name| table.get(name)?.as_table());
        let member = table
            .and_then(|table| table.member(name))
            .filter(|_| self.format == crate::Format::Toml);
        member.is_some_and(|it| crate::toml::is_headerless(&self.text, &it.value, it.span))
    }

    pub fn of_text(name: Arc<str>, text: Result<String, Unreadable>) -> Result<Self, Unreadable> {
        let format = Format::of(Path::new(&*name)).map_err(|_| Unreadable::UnknownExtension)?;
        let text = text?;
        let Parsed { root, errors, has_guesses } = match (format.syntax().parse)(&text) {
            Ok(parsed) => parsed,
            Err(error) => {
                Parsed::certain(Table::default(), vec![format.explain(&name, &text, error)])
            }
        };
        let (types, positions) = Default::default();
        Ok(Self { name, text, format, root, errors, has_guesses, guessed: None, types, positions })
    }

    /// The same text as the types of `modules` read it. `None` if they make no difference in this format.
    pub fn typed_for(&self, modules: &[Arc<Module>]) -> Option<Self> {
        self.format.syntax().with_types?;
        let (name, text, root, errors) =
            (self.name.clone(), self.text.clone(), self.root.clone(), self.errors.clone());
        let copy = Self {
            name,
            text,
            format: self.format,
            root,
            errors,
            has_guesses: self.has_guesses,
            guessed: self.guessed.clone(),
            types: None,
            positions: OnceLock::new(),
        };
        Some(copy.with_types(Some(Arc::new(Types::of(modules)))))
    }

    /// Another text, under the same name and with the same types.
    pub(crate) fn with_text(&self, text: &str) -> Result<Self, Unreadable> {
        Ok(Self::parse(self.name.clone(), text.as_bytes())?.with_types(self.types.clone()))
    }

    fn with_types(mut self, types: Option<Arc<Types>>) -> Self {
        self.types = types;
        if let Some(with_types) = self.format.syntax().with_types.filter(|_| self.has_guesses) {
            self.guessed.get_or_insert_with(|| Value::Table(self.root.clone()));
            let mut errors = std::mem::take(&mut self.errors);
            self.root = with_types(&self.text, &self.root, self.expected(), &mut errors);
            self.errors = errors;
        }
        self
    }

    fn expected(&self) -> Expected<'_> {
        self.types.as_deref().map_or(Expected::anything(), |types| Expected::Top(types, 0))
    }

    /// The place of `path`, or of as much of it as the document has.
    pub fn find(&self, path: &[Text]) -> Option<Place> {
        let (first, rest) = path.split_first()?;
        let mut found = Found::member(&self.root, first)?;
        for name in rest {
            let child = match found.value {
                Value::Table(table) => Found::member(table, name),
                Value::List(list) => Found::item(list, name),
                _ => None,
            };
            let Some(child) = child else { break };
            found = child;
        }
        Some(found.place)
    }

    /// The line and column of a byte offset, both from 1, the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let positions = self.positions.get_or_init(|| Positions::new(&self.text));
        let position = positions.at(&self.text, offset);
        (position.line, position.column)
    }

    /// The text, changed as little as possible so that it parses to `new_root`.
    ///
    /// The result is parsed before it is returned, so neither a value that the format cannot
    /// spell nor a layout that misleads the editing can damage a file.
    pub fn edited(&self, new_root: &Table) -> Result<String, String> {
        use super::edit::compare::same_tables;
        use super::file::MAX_BYTES;
        use super::syntax::SyntaxErrorKind;

        if let Some(error) = self.errors.first() {
            let (line, _) = self.position(error.span.start);
            return Err(format!("it does not parse, at line {line}: {error}"));
        }
        self.format.check_saving()?;
        let edit =
            |edit: super::syntax::Edit| edit(&self.text, &self.root, new_root, self.expected());
        let text = self.format.writing().edit.map(edit).unwrap_or_default();
        if text.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(format!("it would pass the limit of {limit} MiB; save to another file"));
        }
        let saved = self.with_text(&text).map_err(|why| why.to_string())?;
        match saved.errors.first() {
            None if same_tables(&saved.root, new_root) => Ok(text),
            Some(error) if error.kind == SyntaxErrorKind::TooDeep => {
                Err(format!("it would be {error}; reset the value that is so deep"))
            }
            _ => Err("its format or layout cannot take these values; write them in by hand, or \
                      save to a file of another format"
                .into()),
        }
    }
}

impl<'a> Found<'a> {
    fn member(table: &'a Table, name: &str) -> Option<Self> {
        let member = table.member(name)?;
        Some(Self::new(member.key_span.range(), &member.value, member.span.range()))
    }

    fn item(list: &'a List, index: &str) -> Option<Self> {
        let item = list.items().get(index.parse::<usize>().ok()?)?;
        let span = item.span.range();
        Some(Self::new(span.start..span.start, &item.value, span))
    }

    fn new(key: Range<usize>, value: &'a Value, span: Range<usize>) -> Self {
        let scalar = if value.is_scalar() && !span.is_empty() { Some(span) } else { None };
        Self { place: Place { key, scalar }, value }
    }
}
