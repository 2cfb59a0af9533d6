//! From JSON text to a tree with spans.

use super::scan::{Scanned, Scanner};
use crate::members::Members;
use crate::syntax::{Parsed, SyntaxError};
use crate::value::{Item, List, MAX_DEPTH, Member, Span, Table, Value};

/// Parses a settings file. One with nothing but space and comments is an empty table.
pub(super) fn parse_file(text: &str) -> Result<Parsed<Table>, SyntaxError> {
    let Parsed { root, errors, .. } = parse_json(text, MAX_DEPTH)?;
    match root {
        None => Ok(Parsed::certain(Table::default(), errors)),
        Some(Item { value: Value::Table(root), .. }) => Ok(Parsed::certain(root, errors)),
        Some(other) => {
            let start = other.span.range().start;
            let message = "a settings file is a table: start it with `{`";
            Err(SyntaxError::malformed(start..start, message))
        }
    }
}

/// Parses one value, as typed in a variable or on a command line. Blank text has none.
pub fn parse_json_value(text: &str) -> Result<Option<Value>, SyntaxError> {
    let parsed = parse_json(text, MAX_DEPTH)?;
    match parsed.errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(parsed.root.map(|root| root.value)),
    }
}

/// Parses any JSON in which at most `max_depth` lists and tables lie within one another.
pub fn parse_json(text: &str, max_depth: usize) -> Result<Parsed<Option<Item>>, SyntaxError> {
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError::malformed(0..0, "the text is larger than the limit of 4 GiB"));
    }
    let mut parser = Parser {
        scanner: Scanner::new(text),
        levels_left: max_depth,
        last_table_length: 0,
        errors: Vec::new(),
    };
    let root = parser.root().map_err(|error| *error)?;
    Ok(Parsed::certain(root, parser.errors))
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// How many more lists or tables may open. It bounds the recursion.
    levels_left: usize,
    /// Neighbouring tables tend to be alike, so this is the room that a new one gets.
    last_table_length: usize,
    errors: Vec<SyntaxError>,
}

impl Parser<'_> {
    fn root(&mut self) -> Scanned<Option<Item>> {
        if self.scanner.next_token()?.is_none() {
            return Ok(None);
        }
        let root = self.value()?;
        match self.scanner.next_token()? {
            None => Ok(Some(root)),
            Some(_) => Err(self.scanner.error("expected nothing more after the value")),
        }
    }

    #[inline(always)]
    fn value(&mut self) -> Scanned<Item> {
        let first = self.scanner.next_token()?;
        let start = self.scanner.offset();
        let value = match first {
            Some(b'"') => Value::Text(self.scanner.quoted()?),
            Some(b'-' | b'0'..=b'9') => Value::Number(self.scanner.number()?),
            Some(b'{') => Value::Table(self.table()?),
            Some(b'[') => Value::List(self.list()?),
            Some(b't') if self.scanner.take_word("true") => Value::Bool(true),
            Some(b'f') if self.scanner.take_word("false") => Value::Bool(false),
            Some(b'n') if self.scanner.take_word("null") => Value::Null,
            Some(b'\'' | b'a'..=b'z' | b'A'..=b'Z') => {
                return Err(self.scanner.error("expected a value: text needs double quotes"));
            }
            _ => return Err(self.scanner.error("expected a value")),
        };
        Ok(Item { value, span: self.span_from(start) })
    }

    fn list(&mut self) -> Scanned<List> {
        let open = self.open(b'[')?;
        let mut items = Vec::new();
        while !self.close(open, b']')? {
            items.push(self.value()?);
            self.comma(b']')?;
        }
        Ok(items.into())
    }

    fn table(&mut self) -> Scanned<Table> {
        let open = self.open(b'{')?;
        let mut members = Members::with_capacity(std::mem::take(&mut self.last_table_length));
        while !self.close(open, b'}')? {
            if self.scanner.next_token()? != Some(b'"') {
                return Err(self.scanner.error("expected a key in double quotes"));
            }
            let start = self.scanner.offset();
            let name = self.scanner.quoted()?;
            let key_span = self.span_from(start);
            self.scanner.next_token()?;
            if !self.scanner.take(b':') {
                return Err(self.scanner.error("expected `:` after the key"));
            }
            let Item { value, span } = self.value()?;
            members.add(name, Member { value, key_span, span }, &mut self.errors);
            self.comma(b'}')?;
        }
        let table = members.finish();
        self.last_table_length = table.len();
        Ok(table)
    }

    /// Passes an opening bracket, and returns its offset.
    fn open(&mut self, bracket: u8) -> Scanned<usize> {
        let offset = self.scanner.offset();
        if self.levels_left == 0 {
            return Err(Box::new(SyntaxError::too_deep(offset..offset + 1)));
        }
        self.levels_left -= 1;
        self.scanner.take(bracket);
        Ok(offset)
    }

    /// Passes the `bracket` that closes the one at `open`, if it comes next.
    #[inline(always)]
    fn close(&mut self, open: usize, bracket: u8) -> Scanned<bool> {
        if self.scanner.next_token()?.is_none() {
            return Err(self.scanner.error_at(open, "this bracket is never closed"));
        }
        let is_closed = self.scanner.take(bracket);
        if is_closed {
            self.levels_left += 1;
        }
        Ok(is_closed)
    }

    /// Passes the comma after a value. The last value before `closing` needs none.
    #[inline(always)]
    fn comma(&mut self, closing: u8) -> Scanned<()> {
        // The comma belongs here, which may be lines before the token that shows it is missing.
        let value_end = self.scanner.offset();
        let next = self.scanner.next_token()?;
        if self.scanner.take(b',') || next == Some(closing) || next.is_none() {
            return Ok(());
        }
        let message = format!("not valid JSON: expected a comma or `{}`", char::from(closing));
        Err(Box::new(SyntaxError::malformed(value_end..value_end, message)))
    }

    /// `parse_json` has checked that every offset fits.
    fn span_from(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.scanner.offset() as u32 }
    }
}
