//! Characters that look like a plain space, or like nothing. They come with text that was pasted from a
//! web page or a chat, and a message that does not name them seems to object to a correct line.

use super::formats::Format;
use super::syntax::SyntaxError;

/// Names the first such character of `text`, as in "a no-break space (U+00A0)".
pub fn invisible_in(text: &str) -> Option<String> {
    text.chars().find_map(|letter| Some(format!("{} (U+{:04X})", name(letter)?, u32::from(letter))))
}

pub(crate) fn is_invisible(letter: char) -> bool {
    name(letter).is_some()
}

fn name(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
        '\u{200b}' | '\u{2060}' | '\u{feff}' => "a zero-width space",
        '\u{3000}' => "a full-width space",
        '\u{ad}' => "a soft hyphen",
        '\u{180e}' | '\u{200c}' | '\u{200d}' | '\u{2061}'..='\u{2064}' => "an invisible character",
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "an invisible mark of direction"
        }
        _ if letter.is_whitespace() && !letter.is_ascii() => "an unusual space",
        _ => return None,
    })
}

/// The error for the character at `offset`, if it is such a one.
pub(crate) fn error_at(text: &str, offset: usize) -> Option<SyntaxError> {
    let letter = text.get(offset..)?.chars().next()?;
    let span = offset..offset + letter.len_utf8();
    let name = invisible_in(&text[span.clone()])?;
    Some(SyntaxError::malformed(span, format!("here is {name}: delete it, or type a plain space")))
}

/// The character that most likely made the parser stop at `offset`, as an error of its own.
pub(crate) fn cause_of_error(format: Format, text: &str, offset: usize) -> Option<SyntaxError> {
    let offset = text.floor_char_boundary(offset);
    let line = start_of_line(text, offset);
    // A missing comma is reported where it belongs, which may be lines before the culprit.
    let next = text.len() - text[offset..].trim_ascii_start().len();
    let is_next = text[next..].starts_with(|letter| is_refused(format, letter));
    let found = find_in_line(format, text, line).or(is_next.then_some(next));
    // To YAML, a key with a no-break space after its colon is text. It stops at the line after that.
    #[cfg(feature = "yaml")]
    let found = found.or_else(|| {
        let previous = start_of_line(text, text[..line].trim_ascii_end().len());
        find_in_line(format, text, previous).filter(|_| format == Format::Yaml)
    });
    error_at(text, found?)
}

fn start_of_line(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The offset of the first such character of a line that is neither in quotes nor in a comment.
fn find_in_line(format: Format, text: &str, start: usize) -> Option<usize> {
    let line = text[start..].lines().next()?;
    let (mut letters, mut open_quote) = (line.char_indices(), None);
    while let Some((at, letter)) = letters.next() {
        match (open_quote, letter) {
            (Some('"'), '\\') => _ = letters.next(),
            (Some(quote), _) if quote == letter => open_quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => open_quote = Some(letter),
            (None, '#' | '/') => return None,
            // A YAML value needs no quotes, and may hold any character.
            #[cfg(feature = "yaml")]
            (None, ':') if format == Format::Yaml && line[at..].starts_with(": ") => return None,
            (None, _) if is_refused(format, letter) => return Some(start + at),
            (None, _) => {}
        }
    }
    None
}

/// Our JSON takes any of Unicode's spaces for a plain one, and RON takes a few.
fn is_refused(format: Format, letter: char) -> bool {
    let is_space = match format {
        Format::Json => letter.is_whitespace(),
        #[cfg(feature = "ron")]
        Format::Ron => super::ron::is_unusual_space(letter),
        _ => false,
    };
    is_invisible(letter) && !is_space
}
