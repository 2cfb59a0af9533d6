//! The smallest parts of JSON: space, comments, text in quotes, and numbers.

use crate::syntax::SyntaxError;
use crate::value::{Number, Text, new_text};

/// No whole number of this many digits overflows 64 bits, with or without a sign.
const SAFE_DIGITS: usize = 18;

/// The error is boxed to keep the results small, since one is returned for every token.
pub(super) type Scanned<T> = Result<T, Box<SyntaxError>>;

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The next byte to read. It is always the start of a character.
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// Passes `byte`, if it comes next.
    #[inline]
    pub fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Passes `word`, if it comes next.
    #[inline]
    pub fn take_word(&mut self, word: &str) -> bool {
        let is_next = self.rest().starts_with(word.as_bytes());
        if is_next {
            self.at += word.len();
        }
        is_next
    }

    /// Passes space and comments, and shows the byte after them.
    #[inline(always)]
    pub fn next_token(&mut self) -> Scanned<Option<u8>> {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while matches!(bytes.get(at), Some(b' ' | b'\t'..=b'\r')) {
            at += 1;
        }
        self.at = at;
        match bytes.get(at) {
            Some(b'/' | 0x80..) => self.token_after_comments(),
            next => Ok(next.copied()),
        }
    }

    /// Reads text in quotes, from its opening quote. Tabs and line breaks may stand in it as they
    /// are.
    #[inline(always)]
    pub fn quoted(&mut self) -> Scanned<Text> {
        let open = self.at;
        self.at += 1;
        let plain = self.take_plain_text();
        if self.take(b'"') { Ok(new_text(plain)) } else { self.quoted_with_escapes(open, plain) }
    }

    /// Reads a number, from its sign or first digit.
    #[inline]
    pub fn number(&mut self) -> Scanned<Number> {
        let start = self.at;
        let is_negative = self.take(b'-');
        let digits = self.digits()?;
        if digits.len() > 1 && digits[0] == b'0' {
            return Err(self.error_at(start, "a number cannot start with a needless 0"));
        }
        let whole_end = self.at;
        if self.take(b'.') {
            self.digits()?;
        }
        if self.take(b'e') || self.take(b'E') {
            let _ = self.take(b'+') || self.take(b'-');
            self.digits()?;
        }
        // Only a float can keep the sign of `-0`.
        let is_whole = self.at == whole_end && !(is_negative && digits == b"0");
        if is_whole && digits.len() <= SAFE_DIGITS {
            let size = digits.iter().fold(0, |size, digit| size * 10 + u64::from(digit - b'0'));
            return Ok(if is_negative {
                Number::Negative(-(size as i64))
            } else {
                Number::Unsigned(size)
            });
        }
        let spelling = &self.text[start..self.at];
        if is_whole && let Ok(whole) = spelling.parse() {
            return Ok(Number::from_integer(whole));
        }
        Ok(Number::Float(spelling.parse().unwrap_or(f64::NAN)))
    }

    /// An error about the next character.
    pub fn error(&self, reason: &str) -> Box<SyntaxError> {
        self.error_at(self.at, reason)
    }

    /// An error about the character at `offset`.
    #[cold]
    pub fn error_at(&self, offset: usize, reason: &str) -> Box<SyntaxError> {
        let span = offset..self.text.ceil_char_boundary(offset + 1);
        Box::new(SyntaxError::malformed(span, format!("not valid JSON: {reason}")))
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|byte| !is_wanted(*byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Passes all up to the next `first` or `second`, which are ASCII. Most of a file is text and
    /// comments, so this looks at eight bytes in a step.
    #[inline]
    fn skip_to_either(&mut self, first: u8, second: u8) {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        // Sets the top bit of the first byte of `word` that equals `byte`, and of none before it:
        // that byte becomes 0, and taking 1 from it makes it 0xff.
        let mark = |word: u64, byte: u8| {
            let difference = word ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let (words, _) = self.rest().as_chunks();
        for bytes in words {
            let word = u64::from_le_bytes(*bytes);
            let marks = mark(word, first) | mark(word, second);
            if marks != 0 {
                self.at += marks.trailing_zeros() as usize / 8;
                return;
            }
            self.at += bytes.len();
        }
        self.take_while(|byte| byte != first && byte != second);
    }

    fn token_after_comments(&mut self) -> Scanned<Option<u8>> {
        while self.take_comment()? || self.take_unicode_space() {}
        Ok(self.peek())
    }

    fn take_comment(&mut self) -> Scanned<bool> {
        let start = self.at;
        if self.take_word("//") {
            self.skip_to_either(b'\n', b'\r');
        } else if self.take_word("/*") {
            let Some(length) = self.text[self.at..].find("*/") else {
                return Err(self.error_at(start, "this comment has no closing `*/`"));
            };
            self.at += length + 2;
        }
        Ok(self.at > start)
    }

    /// Text that was pasted from a web page often has no-break spaces.
    fn take_unicode_space(&mut self) -> bool {
        let start = self.at;
        self.at = self.text.len() - self.text[start..].trim_start().len();
        self.at > start
    }

    #[inline]
    fn digits(&mut self) -> Scanned<&'a [u8]> {
        match self.take_while(|byte| byte.is_ascii_digit()) {
            [] => Err(self.error("expected a digit")),
            digits => Ok(digits),
        }
    }

    #[inline(always)]
    fn take_plain_text(&mut self) -> &'a str {
        let start = self.at;
        self.skip_to_either(b'"', b'\\');
        &self.text[start..self.at]
    }

    /// Goes on from the first backslash of the text whose quote is at `open`.
    fn quoted_with_escapes(&mut self, open: usize, before: &str) -> Scanned<Text> {
        let mut text = before.to_owned();
        while !self.take(b'"') {
            let backslash = self.at;
            if !self.take(b'\\') {
                return Err(self.error_at(open, "this text has no closing quote"));
            }
            text.push(self.escape().map_err(|reason| self.error_at(backslash, reason))?);
            text.push_str(self.take_plain_text());
        }
        Ok(text.into())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<char, &'static str> {
        if self.take(b'u') {
            return self.unicode_escape();
        }
        let character = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err("unknown escape: write a backslash as `\\\\`"),
        };
        self.at += 1;
        Ok(character)
    }

    /// A character past U+FFFF takes two escapes, as in UTF-16: `\ud83c\udfae`.
    fn unicode_escape(&mut self) -> Result<char, &'static str> {
        let first = self.four_hex_digits()?;
        let needs_second = char::from_u32(first.into()).is_none();
        let second = if needs_second && self.take_word("\\u") {
            Some(self.four_hex_digits()?)
        } else {
            None
        };
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(character)) => Ok(character),
            _ => Err("this escape is only half of a character"),
        }
    }

    fn four_hex_digits(&mut self) -> Result<u16, &'static str> {
        let mut unit = 0;
        for _ in 0..4 {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            unit = unit * 16 + digit.ok_or("expected four hex digits after `\\u`")? as u16;
            self.at += 1;
        }
        Ok(unit)
    }
}
