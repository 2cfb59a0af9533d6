//! Finding the way through the space and comments between values.
//!
//! The text has parsed, so between two values a `#` or a `/` can only start a comment, whichever
//! the format.

const BLANKS: [char; 2] = [' ', '\t'];

/// The start of the line that holds `at`.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |line_break| line_break + 1)
}

/// The spaces and tabs that begin the line that holds `at`.
pub fn indentation(text: &str, at: usize) -> &str {
    let start = line_start(text, at);
    &text[start..skip_blanks(text, start)]
}

/// The indentation before `at`, if nothing else stands before it on its line.
pub fn own_indentation(text: &str, at: usize) -> Option<&str> {
    let start = skip_blanks_backwards(text, at);
    if start == 0 || text[..start].ends_with('\n') { Some(&text[start..at]) } else { None }
}

/// Whether `text` ends with a whole line that is blank.
pub fn ends_with_blank_line(text: &str) -> bool {
    let Some(text) = text.strip_suffix('\n') else { return false };
    let before = text.trim_end_matches([' ', '\t', '\r']);
    before.is_empty() || before.ends_with('\n')
}

pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(BLANKS).len()
}

pub(super) fn skip_blanks_backwards(text: &str, at: usize) -> usize {
    text[..at].trim_end_matches(BLANKS).len()
}

/// Passes any `/* … */` comments that follow `at` on its line.
pub(super) fn skip_block_comments(text: &str, mut at: usize) -> usize {
    loop {
        let start = skip_blanks(text, at);
        if !text[start..].starts_with("/*") {
            return at;
        }
        at = comment_end(text, start);
    }
}

/// Passes space and comments, up to a line break or anything else.
pub(super) fn skip_within_line(text: &str, mut at: usize) -> usize {
    loop {
        let rest = text[at..].trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
        at = text.len() - rest.len();
        if !rest.starts_with(['#', '/']) {
            return at;
        }
        at = comment_end(text, at);
    }
}

/// The start of the next line, if only space and comments follow `at` on its own.
pub fn next_line(text: &str, at: usize) -> Option<usize> {
    let end = skip_within_line(text, at);
    if text[end..].starts_with('\n') { Some(end + 1) } else { None }
}

/// Passes all space and comments.
pub fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = skip_within_line(text, at);
        if !text[at..].starts_with('\n') {
            return at;
        }
        at += 1;
    }
}

pub(super) fn comment_end(text: &str, start: usize) -> usize {
    let rest = &text[start..];
    let length = match rest.strip_prefix("/*") {
        Some(inside) => inside.find("*/").map(|length| length + "/**/".len()),
        None => rest.find(['\r', '\n']),
    };
    start + length.unwrap_or(rest.len())
}
