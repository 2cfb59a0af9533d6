//! The form of a line: an assignment, or a word and its arguments.

use super::reply::Failure;
use crate::value::path::find_unquoted;
use crate::value::{Value, ValueError};

pub(super) const MAX_LINE: usize = 64 << 10;
pub(super) const TOO_LONG: &str = "the line is longer than the limit of 64 KiB";

pub(super) enum Line<'a> {
    Blank,
    Assignment { name: &'a str, operator: Option<char>, value: &'a str },
    Words { first: &'a str, rest: &'a str },
}

/// Cuts a line at each `;` that is outside quotes and brackets. A comment runs to the end of the line.
pub(super) fn commands(line: &str) -> Vec<&str> {
    let (mut commands, mut rest) = (Vec::new(), line);
    while let Some(end) = separator(rest).filter(|_| !without_comment(rest).is_empty()) {
        commands.push(&rest[..end]);
        rest = &rest[end + 1..];
    }
    commands.push(rest);
    commands
}

/// The command without the space around it. It is empty for a comment.
fn without_comment(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.starts_with('#') || line.starts_with("//") { "" } else { line }
}

/// A quote opens only where a word starts, so that the one in `name = Bob's; lives = 3` does not.
fn separator(text: &str) -> Option<usize> {
    let (mut open_quote, mut before, mut depth) = (None, ' ', 0_usize);
    for (at, character) in text.char_indices() {
        match (open_quote, character) {
            (None, ';') if depth == 0 => return Some(at),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, '"' | '\'') if " \t=.,:[{".contains(before) => open_quote = Some(character),
            (Some(quote), _) if character == quote && before != '\\' => open_quote = None,
            _ => {}
        }
        // The second backslash of a pair escapes nothing.
        before = if before == '\\' && character == '\\' { '_' } else { character };
    }
    None
}

pub(super) fn parse(line: &str) -> Line<'_> {
    let line = without_comment(line);
    if line.is_empty() {
        return Line::Blank;
    }
    if let Some(equals) = find_unquoted(line, |character| character == '=') {
        let (left, value) = (&line[..equals], &line[equals + 1..]);
        let operator = left.chars().next_back().filter(|last| "+-*/".contains(*last));
        let name = left[..left.len() - operator.map_or(0, char::len_utf8)].trim_end();
        if !name.is_empty() && find_unquoted(name, char::is_whitespace).is_none() {
            return Line::Assignment { name, operator, value: value.trim_start() };
        }
    }
    let (first, rest) = first_word(line);
    Line::Words { first, rest }
}

/// A name's quoted part belongs to the word, spaces and all: `input.bindings."Left Shift"`.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (first, rest) =
        text.split_at(find_unquoted(text, char::is_whitespace).unwrap_or(text.len()));
    (first, rest.trim_start())
}

/// As [`argument`], but a backslash is itself, as in `"C:\Users\Jo B\tuning.json"`. A path that has
/// only doubled ones was written with escapes, and is read so.
pub(super) fn file_argument(text: &str) -> Result<(String, &str), Failure> {
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        return argument(text);
    };
    let (path, rest) = text[1..].split_once(quote).ok_or("the quote is not closed")?;
    let is_escaped = !path.replace(r"\\", "").contains('\\');
    let path = if is_escaped { path.replace(r"\\", r"\") } else { path.to_owned() };
    Ok((path, rest.trim_start()))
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
pub(super) fn value(
    written: &str,
    by_type: impl FnOnce(&str) -> Result<Value, ValueError>,
) -> Result<Value, Failure> {
    match written.chars().next() {
        None => Err(r#"the value is missing; empty text is """#.into()),
        Some('=') => Err("write one `=`".into()),
        Some('"' | '\'') => match argument(written)? {
            (text, "") => Ok(text.as_str().into()),
            _ => Err("there is more after the closing quote".into()),
        },
        _ => Ok(by_type(written).map_err(|error| error.redacted().message())?),
    }
}
