//! RON's tokens. Escapes are left to the ron crate.

use ron::extensions::Extensions;

use crate::syntax::SyntaxError;
use crate::value::{Number, Value, new_text};

pub(super) type Scanned<T> = Result<T, Box<SyntaxError>>;

const SUFFIXES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f32", "f64"];

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn error(&self, message: &str) -> Box<SyntaxError> {
        Box::new(SyntaxError::malformed(self.at..self.at, format!("not valid RON: {message}")))
    }

    /// Passes space and comments, and gives the next byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Scanned<Option<u8>> {
        self.pass(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
        match self.text.as_bytes().get(self.at) {
            Some(b'/' | 0x80..) => self.peek_after_comments(),
            next => Ok(next.copied()),
        }
    }

    fn peek_after_comments(&mut self) -> Scanned<Option<u8>> {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b' ' | b'\t'..=b'\r', ..] => self.at += 1,
                [b'/', b'/', ..] => {
                    self.at += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len())
                }
                [b'/', b'*', ..] => self.block_comment()?,
                [0x80..=0xff, ..] if self.rest().starts_with(is_unusual_space) => {
                    _ = self.take_while(is_unusual_space)
                }
                ref rest => return Ok(rest.first().copied()),
            }
        }
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Scanned<bool> {
        let is_there = self.peek()? == Some(byte);
        self.at += usize::from(is_there);
        Ok(is_there)
    }

    /// Passes the `#![enable(…)]` lines, and any other attribute.
    pub fn header(&mut self) -> Scanned<Extensions> {
        let mut extensions = Extensions::empty();
        while self.take(b'#')? {
            let is_attribute = self.take(b'!')? && self.take(b'[')?;
            if is_attribute && self.peek().map(|_| self.name())? == "enable" && self.take(b'(')? {
                while !self.take(b')')? {
                    let start = self.clone();
                    let known = Extensions::from_name(&self.name().to_ascii_uppercase());
                    extensions |= known.ok_or_else(|| {
                        start.error("expected an extension, such as `implicit_some`")
                    })?;
                    self.take(b',')?;
                }
            } else if is_attribute && self.take(b'=')? {
                self.peek()?;
                self.literal()?;
            }
            if !is_attribute || !self.take(b']')? {
                return Err(self.error("expected `#![enable(…)]`; a comment starts with `//`"));
            }
        }
        Ok(extensions)
    }

    /// An identifier, without any `r#`. It is empty if none comes next.
    #[inline]
    pub fn name(&mut self) -> &'a str {
        match self.text.as_bytes()[self.at..] {
            [b'r', b'#', b'"' | b'#', ..]
            | [b'r' | b'b', b'"', ..]
            | [b'b', b'\'', ..]
            | [b'b', b'r', b'"' | b'#', ..] => "",
            [b'0'..=b'9', ..] => "",
            [b'r', b'#', ..] => {
                self.at += 2;
                self.take_while(is_in_raw_name)
            }
            _ => self.take_while(is_in_name),
        }
    }

    /// A number, a character, a text, or bytes.
    pub fn literal(&mut self) -> Scanned<Value> {
        let (start, rest) = (self.clone(), self.rest());
        if rest.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) {
            let mut token = self.take_while(is_in_raw_name);
            // The number ends where the `..` of a range begins.
            if let Some(dots) = token.as_bytes().windows(2).position(|pair| pair == b"..") {
                (token, self.at) = (&token[..dots], start.at + dots);
            }
            return number(token)
                .map(Value::Number)
                .ok_or_else(|| start.error("this is no number"));
        }
        let is_bytes = rest.starts_with('b');
        let after_b = &rest[usize::from(is_bytes)..];
        let length = quoted_length(after_b)
            .ok_or_else(|| start.error("expected a value, or a quote is never closed"))?;
        let token = &rest[..length + usize::from(is_bytes)];
        self.at += token.len();
        let value = match after_b.as_bytes()[0] {
            b'"' if !is_bytes && !token.contains('\\') => {
                Ok(Value::Text(new_text(&token[1..token.len() - 1])))
            }
            b'\'' if is_bytes => ron::from_str(token).map(byte),
            b'\'' => {
                ron::from_str(token).map(|letter: char| (&*letter.encode_utf8(&mut [0; 4])).into())
            }
            _ if is_bytes => ron::from_str(token).map(|bytes| match bytes {
                ron::Value::Bytes(bytes) => Value::List(bytes.into_iter().map(byte).collect()),
                _ => Value::Null,
            }),
            _ => ron::from_str(token).map(|text: String| Value::Text(text.into())),
        };
        value.map_err(|_| {
            start.error(
                r"write a backslash as `\\`, and text of several characters in double quotes",
            )
        })
    }

    /// Passes the `..` or `..=` of a range, if it comes next. As in the ron crate, no space may be
    /// before it.
    #[inline]
    pub fn take_dots(&mut self) -> Option<&'static str> {
        let dots = match self.text.as_bytes()[self.at..] {
            [b'.', b'.', b'=', ..] => "..=",
            [b'.', b'.', ..] => "..",
            _ => return None,
        };
        self.at += dots.len();
        Some(dots)
    }

    /// The number after the dots of a range, if there is one.
    pub fn end_of_range(&mut self) -> Scanned<Option<Value>> {
        let rest = self.rest();
        if rest.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.'))
            || rest.starts_with("b'")
        {
            return self.literal().map(Some);
        }
        match self.take_while(is_in_name) {
            "" => Ok(None),
            word => match number(word) {
                Some(not_finite) => Ok(Some(Value::Number(not_finite))),
                None => Err(self.error("a range ends with a number")),
            },
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.pass(|byte| byte.is_ascii() && belongs(byte.into()));
        // Decoding characters is slower, so that waits for the first one beyond ASCII.
        if self.text.as_bytes().get(self.at).is_some_and(|byte| !byte.is_ascii()) {
            let rest = self.rest();
            self.at += rest.find(|letter| !belongs(letter)).unwrap_or(rest.len());
        }
        &self.text[start..self.at]
    }

    #[inline(always)]
    fn pass(&mut self, belongs: impl Fn(u8) -> bool) {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while bytes.get(at).is_some_and(|byte| belongs(*byte)) {
            at += 1;
        }
        self.at = at;
    }

    /// They nest.
    fn block_comment(&mut self) -> Scanned<()> {
        let (mut at, mut depth) = (self.at + 2, 1_usize);
        while depth > 0 {
            match self.text.as_bytes()[at..] {
                [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [_, ..] => at += 1,
                [] => return Err(self.error("this comment is never closed")),
            }
        }
        self.at = at;
        Ok(())
    }
}

#[inline]
pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

#[inline]
pub(super) fn is_in_raw_name(letter: char) -> bool {
    is_in_name(letter) || matches!(letter, '.' | '+' | '-')
}

pub(crate) fn is_unusual_space(letter: char) -> bool {
    matches!(letter, '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')
}

fn byte(byte: u8) -> Value {
    Value::Number(Number::Unsigned(byte.into()))
}

/// Of the `"…"`, `'…'` or `r#"…"#` that `text` starts with.
fn quoted_length(text: &str) -> Option<usize> {
    if let Some(raw) = text.strip_prefix('r') {
        let (hashes, inside) = raw.split_at(raw.find(|letter| letter != '#')?);
        let end = inside.strip_prefix('"')?.find(&format!("\"{hashes}"))?;
        return Some(end + 2 * hashes.len() + 3);
    }
    let (bytes, mut at) = (text.as_bytes(), 1);
    let quote = *bytes.first().filter(|first| matches!(first, b'"' | b'\''))?;
    while *bytes.get(at)? != quote {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// As in Rust, it may have underscores, a base and a suffix.
fn number(token: &str) -> Option<Number> {
    Number::parse(token).or_else(|| {
        let token = token.replace('_', "");
        let (sign, digits) = token.split_at(usize::from(token.starts_with(['+', '-'])));
        let base = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find(|(start, _)| digits.starts_with(start));
        // In `0xf32`, all are digits.
        let suffixes = &SUFFIXES[..if base.is_some() { 10 } else { 12 }];
        let digits =
            suffixes.iter().find_map(|suffix| digits.strip_suffix(suffix)).unwrap_or(digits);
        match base {
            Some((_, base)) => i128::from_str_radix(&format!("{sign}{}", digits.get(2..)?), base)
                .ok()
                .map(Number::from_integer),
            None => Number::parse(&format!("{sign}{digits}")),
        }
    })
}
