//! From TOML text to a tree with spans. toml_parser knows the grammar, and reports what it meets as
//! events; this file builds the values from them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::num::IntErrorKind;

use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::lexer::{Token, TokenKind};
use toml_parser::parser::{EventReceiver, parse_document};
use toml_parser::{ErrorSink, Expected, ParseError, Raw, Source, Span as TomlSpan};

use super::plain_line::plain_line;
use super::tables::{Key, OpenTables, ROOT, TableId};
use crate::syntax::{Parsed, SyntaxError};
use crate::value::{Item, MAX_DEPTH, Number, Span, Table, Value, new_text};

pub(super) fn parse_file(text: &str) -> Result<Parsed<Table>, SyntaxError> {
    Ok(Parsed::certain(parse(text, OpenTables::new())?, Vec::new()))
}

/// Parses `text` into `tables`, which are new. It stops at the first mistake.
pub(super) fn parse(text: &str, tables: OpenTables) -> Result<Table, SyntaxError> {
    let first_error = OnceCell::new();
    let mut builder = Builder {
        rest: text,
        offset: 0,
        tables,
        section: ROOT,
        header_start: 0,
        keys: Vec::new(),
        target: None,
        brackets: Vec::new(),
        first_error: &first_error,
    };
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < text.len() {
        if let Some(line) = plain_line(text, at) {
            builder.tables.insert(builder.section, line.key, line.item)?;
            at = line.end;
            continue;
        }
        // From the line break before, since a lexer passes over a byte-order mark at its start.
        let offset = at.saturating_sub(1);
        (builder.rest, builder.offset) = (&text[offset..], offset);
        at = offset + next_statement(builder.rest, &mut tokens);
        let mut report = |error| _ = first_error.get_or_init(|| explain(&error, offset));
        parse_document(&tokens, &mut builder, &mut report);
        if let Some(error) = first_error.get() {
            return Err(error.clone());
        }
    }
    builder.tables.into_root()
}

/// Fills `tokens` with the first statement of `text`, and gives its length. A line break outside all
/// brackets ends a statement, and the grammar carries nothing from one to the next.
fn next_statement(text: &str, tokens: &mut Vec<Token>) -> usize {
    tokens.clear();
    let mut open_brackets = 0_usize;
    for token in Source::new(text).lex() {
        tokens.push(token);
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open_brackets += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                open_brackets = open_brackets.saturating_sub(1);
            }
            TokenKind::Newline if open_brackets == 0 && tokens.len() > 1 => {
                return token.span().end();
            }
            _ => {}
        }
        // What has been read so far is enough to refuse the file.
        if open_brackets > 2 * MAX_DEPTH {
            break;
        }
    }
    text.len()
}

struct Builder<'a> {
    /// The text from `offset` on. The grammar's spans count from there.
    rest: &'a str,
    offset: usize,
    tables: OpenTables,
    /// The table of the latest header.
    section: TableId,
    header_start: usize,
    /// The parts so far of the key or header that is being read.
    keys: Vec<Key>,
    /// Set from an `=` until its value begins.
    target: Option<Target>,
    /// The lists and inline tables that are open, the innermost last.
    brackets: Vec<Bracket>,
    /// The grammar goes on after a mistake, but its events are then guesses, and are ignored.
    first_error: &'a OnceCell<SyntaxError>,
}

/// Where the value after an `=` goes.
struct Target {
    table: TableId,
    key: Key,
}

struct Bracket {
    content: Content,
    start: usize,
    depth: usize,
    /// `None` for an item of a list.
    target: Option<Target>,
}

enum Content {
    List(Vec<Item>),
    Table(TableId),
}

impl<'a> Builder<'a> {
    /// Runs `step` unless there was a mistake before, and tells whether all is still well.
    #[inline]
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), SyntaxError>) -> bool {
        if self.first_error.get().is_none()
            && let Err(error) = step(self)
        {
            self.first_error.get_or_init(|| error);
        }
        self.first_error.get().is_none()
    }

    fn raw(&self, span: TomlSpan, encoding: Option<Encoding>) -> Raw<'a> {
        let text = self.rest.get(span.start()..span.end()).unwrap_or_default();
        Raw::new_unchecked(text, encoding, span)
    }

    /// A file is far smaller than the 4 GiB that a span can reach.
    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: (self.offset + start) as u32, end: (self.offset + end) as u32 }
    }

    fn finish_header(&mut self, end: usize, is_array: bool) -> Result<(), SyntaxError> {
        let Some(last) = self.keys.pop() else { return Ok(()) };
        let mut parent = ROOT;
        for key in self.keys.drain(..) {
            parent = self.tables.enter_implied(parent, &key)?;
        }
        let header = self.span(self.header_start, end);
        self.section = if is_array {
            self.tables.append(parent, &last, header)?
        } else {
            self.tables.define(parent, &last, header)?
        };
        Ok(())
    }

    fn finish_key(&mut self) -> Result<(), SyntaxError> {
        let Some(last) = self.keys.pop() else { return Ok(()) };
        let mut table = match self.brackets.last() {
            Some(Bracket { content: Content::Table(table), .. }) => *table,
            _ => self.section,
        };
        for key in &self.keys {
            table = self.tables.enter_dotted(table, key)?;
        }
        self.keys.clear();
        self.target = Some(Target { table, key: last });
        Ok(())
    }

    /// The depth of a list or table that opens now.
    fn next_depth(&self) -> usize {
        match &self.target {
            Some(target) => self.tables.depth(target.table) + 1,
            None => self.brackets.last().map_or(0, |list| list.depth) + 1,
        }
    }

    fn open(&mut self, content: Content, start: usize) {
        let depth = self.next_depth();
        self.brackets.push(Bracket { content, start, depth, target: self.target.take() });
    }

    fn close(&mut self, end: usize) -> Result<(), SyntaxError> {
        let Some(bracket) = self.brackets.pop() else { return Ok(()) };
        let value = match bracket.content {
            Content::List(items) => Value::List(items.into()),
            Content::Table(table) => self.tables.close_inline(table)?,
        };
        self.target = bracket.target;
        self.place(Item { value, span: self.span(bracket.start, end) })
    }

    /// Gives a finished value to the key or the list that waits for it.
    #[inline]
    fn place(&mut self, item: Item) -> Result<(), SyntaxError> {
        if let Some(target) = self.target.take() {
            return self.tables.insert(target.table, target.key, item);
        }
        if let Some(Bracket { content: Content::List(items), .. }) = self.brackets.last_mut() {
            items.push(item);
        }
        Ok(())
    }
}

impl EventReceiver for Builder<'_> {
    fn std_table_open(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.header_start = at.start();
    }

    fn std_table_close(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.attempt(|builder| builder.finish_header(at.end(), false));
    }

    fn array_table_open(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.header_start = at.start();
    }

    fn array_table_close(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.attempt(|builder| builder.finish_header(at.end(), true));
    }

    /// The answer `false` makes the grammar skip the content, which bounds its recursion.
    fn inline_table_open(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) -> bool {
        self.attempt(|builder| {
            let brace = builder.span(at.start(), at.end());
            let table = builder.tables.open_inline(builder.next_depth(), brace)?;
            builder.open(Content::Table(table), at.start());
            Ok(())
        })
    }

    fn inline_table_close(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.attempt(|builder| builder.close(at.end()));
    }

    fn array_open(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) -> bool {
        self.attempt(|builder| {
            if builder.next_depth() > MAX_DEPTH {
                return Err(SyntaxError::too_deep(builder.span(at.start(), at.end()).range()));
            }
            builder.open(Content::List(Vec::new()), at.start());
            Ok(())
        })
    }

    fn array_close(&mut self, at: TomlSpan, _: &mut dyn ErrorSink) {
        self.attempt(|builder| builder.close(at.end()));
    }

    fn simple_key(&mut self, at: TomlSpan, encoding: Option<Encoding>, errors: &mut dyn ErrorSink) {
        self.attempt(|builder| {
            if builder.keys.len() > MAX_DEPTH {
                return Err(SyntaxError::too_deep(builder.span(at.start(), at.end()).range()));
            }
            let mut name = Cow::Borrowed("");
            builder.raw(at, encoding).decode_key(&mut name, errors);
            let span = builder.span(at.start(), at.end());
            builder.keys.push(Key { name: new_text(&name), span });
            Ok(())
        });
    }

    fn key_val_sep(&mut self, _: TomlSpan, _: &mut dyn ErrorSink) {
        self.attempt(Self::finish_key);
    }

    fn scalar(&mut self, at: TomlSpan, encoding: Option<Encoding>, errors: &mut dyn ErrorSink) {
        self.attempt(|builder| {
            let value = scalar(builder.raw(at, encoding), at, errors);
            builder.place(Item { value, span: builder.span(at.start(), at.end()) })
        });
    }

    fn comment(&mut self, at: TomlSpan, errors: &mut dyn ErrorSink) {
        self.raw(at, None).decode_comment(errors);
    }

    fn newline(&mut self, at: TomlSpan, errors: &mut dyn ErrorSink) {
        self.raw(at, None).decode_newline(errors);
    }
}

/// A date or time becomes text.
fn scalar(raw: Raw, at: TomlSpan, errors: &mut dyn ErrorSink) -> Value {
    let mut decoded = Cow::Borrowed("");
    match raw.decode_scalar(&mut decoded, errors) {
        ScalarKind::String => Value::Text(new_text(&decoded)),
        ScalarKind::Boolean(flag) => Value::Bool(flag),
        ScalarKind::Float => number(decoded.parse().ok().map(Number::Float), at, errors),
        ScalarKind::Integer(radix) => number(whole_number(&decoded, radix.value()), at, errors),
        ScalarKind::DateTime => match decoded.parse::<toml_datetime::Datetime>() {
            Ok(moment) => Value::Text(moment.to_string().into()),
            Err(error) => {
                errors.report_error(ParseError::new(error.to_string()).with_unexpected(at));
                Value::Null
            }
        },
    }
}

/// toml_parser lets a few misspelt numbers through, such as `2_0r`.
fn number(parsed: Option<Number>, at: TomlSpan, errors: &mut dyn ErrorSink) -> Value {
    if parsed.is_none() {
        errors.report_error(ParseError::new("invalid number").with_unexpected(at));
    }
    parsed.map_or(Value::Null, Value::Number)
}

/// TOML promises only `i64`, but a seed or a mask needs all of `u64`. One that is larger still is
/// refused by its setting, and costs the file no other value.
fn whole_number(digits: &str, radix: u32) -> Option<Number> {
    if let Ok(unsigned) = u64::from_str_radix(digits, radix) {
        return Some(Number::Unsigned(unsigned));
    }
    match i128::from_str_radix(digits, radix) {
        Ok(whole) => Some(Number::from_integer(whole)),
        Err(_) if radix == 10 => digits.parse().ok().map(Number::Float),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Some(Number::Float(f64::INFINITY))
        }
        Err(_) => None,
    }
}

fn explain(error: &ParseError, offset: usize) -> SyntaxError {
    let mut message = format!("not valid TOML: {}", error.description());
    if let Some(expected) = error.expected() {
        let names: Vec<String> = expected.iter().map(expected_text).collect();
        message.push_str(", expected ");
        message.push_str(&if names.is_empty() { "nothing".into() } else { names.join(", ") });
    }
    let at = error.unexpected().or(error.context()).unwrap_or_default();
    SyntaxError::malformed(offset + at.start()..offset + at.end(), message)
}

fn expected_text(expected: &Expected) -> String {
    match expected {
        Expected::Literal("\n") => "newline".into(),
        Expected::Literal(text) if text.contains(char::is_control) => {
            format!("`{}`", text.escape_debug())
        }
        Expected::Literal(text) => format!("`{text}`"),
        Expected::Description(text) => (*text).into(),
        _ => "something else".into(),
    }
}
