//! Reads the line that most of a settings file is made of: `zoom = 1.5`.
//!
//! Such a line is five or six tokens and events to toml_parser, which would take about as long as all the
//! rest of a load. Whatever is less plain, or wrong, is left to that.

use super::tables::Key;
use crate::value::{Item, Number, Span, Value, new_text};

pub(super) struct PlainLine {
    pub key: Key,
    pub item: Item,
    /// Where the next line starts.
    pub end: usize,
}

/// The line at `start`, if it has only a bare key and a `bool`, a decimal number or text without escapes.
pub(super) fn plain_line(text: &str, start: usize) -> Option<PlainLine> {
    let bytes = text.as_bytes();
    let key_start = skip(bytes, start, is_space);
    let key_end = skip(bytes, key_start, |it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    let equals = skip(bytes, key_end, is_space);
    if key_end == key_start || bytes.get(equals) != Some(&b'=') {
        return None;
    }
    let value_start = skip(bytes, equals + 1, is_space);
    let (value, value_end) = scalar(text, value_start)?;
    let line_end = skip(bytes, value_end, is_space);
    let end = match bytes[line_end..] {
        [b'\n', ..] => line_end + 1,
        [b'\r', b'\n', ..] => line_end + 2,
        _ => return None,
    };
    let span = |start: usize, end: usize| Span { start: start as u32, end: end as u32 };
    Some(PlainLine {
        key: Key { name: new_text(&text[key_start..key_end]), span: span(key_start, key_end) },
        item: Item { value, span: span(value_start, value_end) },
        end,
    })
}

/// The value at `start`, and its end.
fn scalar(text: &str, start: usize) -> Option<(Value, usize)> {
    let bytes = text.as_bytes();
    match bytes[start..] {
        [b't', b'r', b'u', b'e', ..] => Some((Value::Bool(true), start + 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => Some((Value::Bool(false), start + 5)),
        [b'"', ..] => {
            let is_plain = |it: u8| it != b'"' && it != b'\\' && !it.is_ascii_control();
            let end = skip(bytes, start + 1, is_plain);
            let is_closed = bytes.get(end) == Some(&b'"');
            is_closed.then(|| (Value::Text(new_text(&text[start + 1..end])), end + 1))
        }
        [b'-', ..] => number(text, start, start + 1),
        _ => number(text, start, start),
    }
}

fn number(text: &str, start: usize, first_digit: usize) -> Option<(Value, usize)> {
    let (bytes, is_digit) = (text.as_bytes(), |it: u8| it.is_ascii_digit());
    let point = skip(bytes, first_digit, is_digit);
    if matches!(bytes[first_digit..point], [] | [b'0', _, ..]) {
        return None;
    }
    if bytes.get(point) != Some(&b'.') {
        let whole: i64 = text[start..point].parse().ok()?;
        return Some((Value::Number(Number::from_integer(whole.into())), point));
    }
    let end = skip(bytes, point + 1, is_digit);
    let float = text[start..end].parse().ok().filter(|_| end > point + 1)?;
    Some((Value::Number(Number::Float(float)), end))
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|byte| belongs(*byte)) {
        at += 1;
    }
    at
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}
