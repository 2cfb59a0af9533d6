//! From RON's nodes to the tree, by the declared types.

use super::nodes::{Elements, Kind, Node, parse};
use super::ranges;
use crate::members::Members;
use crate::syntax::{Parsed, SyntaxError};
use crate::types::{Expected, Types};
use crate::value::merge::REPLACE;
use crate::value::shape::{Form, Keys};
use crate::value::{Item, MAX_DEPTH, Member, Span, Table, Text, Value, new_text};

/// A field's name cannot hold the `$` of our own keys, so `$version` is written `__version`.
pub(super) const DOLLAR: &str = "__";

type Read<T> = Result<T, SyntaxError>;

pub(super) fn file(text: &str, expected: Expected) -> Read<Parsed<Table>> {
    let Some(node) = parse(text).map_err(|error| *error)? else {
        return Ok(Parsed::certain(Table::default(), Vec::new()));
    };
    let no_types = Types::default();
    let expected = if expected.rule().is_none() { expected } else { Expected::Section(&no_types) };
    let mut reader = RonReader::default();
    match reader.item(&node, expected)?.value {
        Value::Table(root) => {
            Ok(Parsed { root, errors: reader.errors, has_guesses: reader.has_guesses })
        }
        _ => {
            let (start, message) =
                (node.span.range().start, "a settings file is a struct: start it with `(`");
            Err(SyntaxError::malformed(start..start, message))
        }
    }
}

pub(super) fn with_types(
    text: &str,
    guessed: &Table,
    expected: Expected,
    errors: &mut Vec<SyntaxError>,
) -> Table {
    let Ok(Parsed { mut root, errors: found, .. }) = file(text, expected) else {
        return guessed.clone();
    };
    *errors = found;
    if text.contains("..") {
        ranges::remove_misfits(text, &mut root, expected, errors);
    }
    root
}

/// One value by itself.
pub(super) fn value(text: &str, expected: Expected) -> Option<Item> {
    RonReader::default().item(&parse(text).ok()??, expected).ok()
}

#[derive(Default)]
struct RonReader<'n, 't> {
    errors: Vec<SyntaxError>,
    depth: usize,
    /// Whether it has met a name, a tuple or the like. Literals, lists and bare structs mean the same to any type.
    has_guesses: bool,
    /// The named structs around the present node. Where a type contains itself, its inner copies have no shape.
    outer: Vec<(&'n str, Expected<'t>)>,
}

impl<'n, 't> RonReader<'n, 't> {
    fn item(&mut self, node: &Node<'n>, expected: Expected<'t>) -> Read<Item> {
        let value = match &node.kind {
            Kind::Literal(value) => value.clone(),
            Kind::Name(name) => {
                self.has_guesses = true;
                let is_none = *name == "None"
                    && (expected.shape().is_nullable() || !has_choice(expected, "None"));
                let is_unit = matches!(expected.shape().bare(), Form::Null);
                if is_none || is_unit { Value::Null } else { (*name).into() }
            }
            Kind::Square(items) => self.list(node, items, expected)?,
            Kind::Curly(members) => self.table(node, members, expected)?,
            Kind::Range(ends) => {
                // Only the type knows whether it takes `..` or `..=`.
                self.has_guesses = true;
                self.deeper(node, |_| Ok(ranges::table(ends)))?
            }
            Kind::Round(name, open, elements) => {
                self.round(node, (name, *open), elements, expected)?
            }
        };
        Ok(Item { value, span: node.span })
    }

    fn round(
        &mut self,
        node: &Node<'n>,
        (name, open): (&'n str, u32),
        elements: &Elements<'n>,
        mut expected: Expected<'t>,
    ) -> Read<Value> {
        self.has_guesses |= !name.is_empty() || !matches!(elements.first(), Some((Some(_), _)));
        let only = if let [(None, only)] = &elements[..] { Some(only) } else { None };
        let is_some = name == "Some" && !has_variant(expected, name);
        match only.filter(|_| is_some) {
            Some(Node { kind: Kind::Name("None"), .. }) if has_choice(expected, "None") => {
                return Ok("None".into());
            }
            Some(inner) => return Ok(self.item(inner, expected)?.value),
            // With `unwrap_variant_newtypes`, as in `Some(width: 1)`.
            None if is_some => return self.inside(node, elements, expected),
            None => {}
        }
        if is_unknown(expected) {
            expected =
                self.outer.iter().find(|(outer, _)| *outer == name).map_or(expected, |(_, it)| *it);
        }
        if is_variant(name, only, expected) {
            let expected = expected.member(None, name);
            let data = self.deeper(node, |reader| match only {
                Some(only) => reader.item(only, expected),
                None => Ok(Item {
                    value: reader.inside(node, elements, expected)?,
                    span: Span { start: open, ..node.span },
                }),
            })?;
            let key_span = Span { end: node.span.start + name.len() as u32, ..node.span };
            let mut members = Members::with_capacity(1);
            members.add(
                name.into(),
                Member { value: data.value, key_span, span: data.span },
                &mut self.errors,
            );
            return Ok(Value::Table(members.finish()));
        }
        let outer = self.outer.len();
        self.outer
            .extend((!name.is_empty() && expected.rule().is_some()).then_some((name, expected)));
        let has_one_item = |form: &Form| matches!(form, Form::List { length, .. } if (length.min, length.max) == (1, Some(1)));
        let value = match only.filter(|_| !expected.allows(has_one_item)) {
            Some(newtype) => self.item(newtype, expected)?.value,
            None => self.inside(node, elements, expected)?,
        };
        self.outer.truncate(outer);
        Ok(value)
    }

    /// What round brackets hold: a struct, a tuple, or nothing.
    fn inside(
        &mut self,
        node: &Node,
        elements: &Elements<'n>,
        expected: Expected<'t>,
    ) -> Read<Value> {
        match elements.first() {
            Some((Some(_), _)) => self.table(node, elements, expected),
            Some(_) => self.list(node, elements, expected),
            None if expected.rule().is_none()
                || expected.allows(|it| matches!(it, Form::Struct { .. })) =>
            {
                Ok(Value::Table(Table::default()))
            }
            None if expected
                .allows(|it| matches!(it, Form::List { length, .. } if length.max == Some(0))) =>
            {
                self.list(node, elements, expected)
            }
            None => Ok(Value::Null),
        }
    }

    fn list(&mut self, node: &Node, items: &Elements<'n>, expected: Expected<'t>) -> Read<Value> {
        self.deeper(node, |reader| {
            let items = items
                .iter()
                .enumerate()
                .map(|(index, (_, item))| reader.item(item, expected.item(index)));
            Ok(Value::List(items.collect::<Read<Vec<_>>>()?.into()))
        })
    }

    fn table(
        &mut self,
        node: &Node,
        elements: &Elements<'n>,
        expected: Expected<'t>,
    ) -> Read<Value> {
        self.deeper(node, |reader| {
            let mut members = Members::with_capacity(elements.len());
            for (key, value) in
                elements.iter().filter_map(|(key, value)| Some((key.as_ref()?, value)))
            {
                let name = reader.key(key, expected)?;
                let Item { value, span } = reader.item(value, expected.member(None, &name))?;
                members.add(name, Member { value, key_span: key.span, span }, &mut reader.errors);
            }
            Ok(Value::Table(members.finish()))
        })
    }

    /// A key that is not text becomes JSON text, as in every format.
    fn key(&mut self, key: &Node<'n>, table: Expected) -> Read<Text> {
        let has_numbers =
            || table.allows(|form| matches!(form, Form::Map { keys: Keys::Integer { .. }, .. }));
        self.has_guesses |= matches!(key.kind, Kind::Round(..));
        Ok(match &key.kind {
            Kind::Name(name) => {
                self.has_guesses |= name.starts_with(DOLLAR);
                match name.strip_prefix(DOLLAR) {
                    Some(own) if table.rule().is_none() || own == &REPLACE[1..] => {
                        format!("${own}").into()
                    }
                    _ => new_text(name),
                }
            }
            // A named newtype, as in `Id(7)`.
            Kind::Round(_, _, inner) if has_numbers() && inner.len() == 1 => {
                self.key(&inner[0].1, table)?
            }
            _ => match self.item(key, Expected::anything())?.value {
                Value::Text(text) => text,
                other => other.to_string().into(),
            },
        })
    }

    fn deeper<T>(&mut self, node: &Node, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == MAX_DEPTH {
            let start = node.span.range().start;
            return Err(SyntaxError::too_deep(start..start));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

/// Whether the name before some brackets is a variant's, and not a struct's. `only` is their one element.
fn is_variant(name: &str, only: Option<&Node>, expected: Expected) -> bool {
    if name.is_empty() || expected.rule().is_none() {
        return false;
    }
    let wraps_a_variant = match only.map(|only| &only.kind) {
        Some(Kind::Name(inner)) => has_choice(expected, inner),
        Some(Kind::Round(inner, ..)) => has_variant(expected, inner),
        _ => false,
    };
    // Then an unknown name is an alias or a typo, which the type is to judge.
    let is_enum = !expected.allows(|form| !matches!(form, Form::Variant { .. } | Form::Const(_)));
    has_variant(expected, name) || is_unknown(expected) || is_enum && !wraps_a_variant
}

fn is_unknown(expected: Expected) -> bool {
    expected.rule().is_some_and(|rule| matches!(rule.shape.bare(), Form::Any))
}

pub(super) fn has_variant(expected: Expected, wanted: &str) -> bool {
    expected.allows(|form| matches!(form, Form::Variant { name, .. } if name == wanted))
}

pub(super) fn has_choice(expected: Expected, wanted: &str) -> bool {
    expected.allows(|form| matches!(form, Form::Const(Value::Text(name)) if name == wanted))
}
