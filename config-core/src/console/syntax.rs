//! The form of a line: an assignment, or a word and its arguments.

use serde_json::Value;

use super::Failure;
use crate::declare::shape::Shape;
use crate::load::text;

pub(super) const MAX_LINE: usize = 64 << 10;
pub(super) const TOO_LONG: &str = "the line is longer than the limit of 64 KiB";

pub(super) enum Line<'a> {
    Blank,
    Assignment { name: &'a str, operator: Option<char>, value: &'a str },
    Words { first: &'a str, rest: &'a str },
}

pub(super) fn parse(line: &str) -> Line<'_> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
        return Line::Blank;
    }
    if let Some((left, value)) = line.split_once('=') {
        let operator = left.chars().next_back().filter(|last| "+-*/".contains(*last));
        let name = left[..left.len() - operator.map_or(0, char::len_utf8)].trim_end();
        if !name.is_empty() && !name.contains(char::is_whitespace) {
            return Line::Assignment { name, operator, value: value.trim_start() };
        }
    }
    let (first, rest) = first_word(line);
    Line::Words { first, rest }
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(first, rest)| (first, rest.trim_start()))
}

/// The first word or quoted string, and what follows it.
pub(super) fn argument(text: &str) -> Result<(String, &str), Failure> {
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let (word, rest) = first_word(text);
        return Ok((word.into(), rest));
    };
    // Rewritten as a JSON string, whose escapes are then serde_json's job.
    let (mut json, mut characters) = (String::from('"'), text[1..].chars());
    loop {
        match characters.next().ok_or("the quote is not closed")? {
            end if end == quote => break,
            '"' => json.push_str("\\\""),
            '\t' => json.push_str("\\t"),
            '\\' => match characters.next() {
                Some('\'') => json.push('\''),
                escaped => json.extend(['\\'].into_iter().chain(escaped)),
            },
            other => json.push(other),
        }
    }
    let unescaped = serde_json::from_str(&(json + "\""));
    let unescaped = unescaped.map_err(|_| r#"the escapes are \", \', \\, \n, \t and \u0041"#)?;
    Ok((unescaped, characters.as_str().trim_start()))
}

/// Quotes make text. Anything else is read by the type, as `--set` reads it.
pub(super) fn value(shape: &Shape, written: &str) -> Result<Value, Failure> {
    match written.chars().next() {
        None => Err(r#"the value is missing; empty text is """#.into()),
        Some('=') => Err("write one `=`".into()),
        Some('"' | '\'') => match argument(written)? {
            (text, "") => Ok(text.into()),
            _ => Err("there is more after the closing quote".into()),
        },
        _ => Ok(text::parse(shape, written).map_err(|flaw| flaw.message(true))?),
    }
}
