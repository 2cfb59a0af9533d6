//! Dotted paths into a value. A name with dots or spaces goes in quotes: `hosts."eu.test".port`.

use std::borrow::Cow;

use super::order::Order;
use super::tree::Text;

/// The names that lead to a part of a value. It is empty for all of the value.
pub type Path = Vec<Text>;

/// The first name of a dotted path.
pub struct FirstName<'a> {
    pub name: Cow<'a, str>,
    pub is_quoted: bool,
    /// What follows its dot, if it has one.
    pub rest: Option<&'a str>,
}

#[inline]
pub fn first_name(dotted: &str) -> FirstName<'_> {
    if let Some((name, length)) = quoted_name(dotted)
        && matches!(dotted.as_bytes().get(length), None | Some(b'.'))
    {
        return FirstName { name, is_quoted: true, rest: dotted.get(length + 1..) };
    }
    let length = dotted.bytes().position(|byte| byte == b'.').unwrap_or(dotted.len());
    FirstName { name: dotted[..length].into(), is_quoted: false, rest: dotted.get(length + 1..) }
}

/// All the names of a dotted path, where nothing is known of the value.
pub fn split(dotted: &str) -> Path {
    let (mut path, mut rest) = (Path::new(), Some(dotted).filter(|text| !text.is_empty()));
    while let Some(first) = rest.map(first_name) {
        path.push(first.name.into());
        rest = first.rest;
    }
    path
}

/// `key` and then `path`, as a user would type it.
pub fn join(key: &str, path: &[Text]) -> String {
    let mut dotted = key.to_owned();
    for name in path {
        if !dotted.is_empty() {
            dotted.push('.');
        }
        let needs_quotes = |c: char| c.is_whitespace() || matches!(c, '.' | '=' | '"' | '\'');
        if name.is_empty() || name.contains(needs_quotes) {
            dotted += &serde_json::Value::from(name.as_str()).to_string();
        } else {
            dotted += name;
        }
    }
    dotted
}

/// Where the first `wanted` character outside any quoted name is. In `keys."a=b"=1`, the first `=`
/// belongs to the name.
pub fn find_unquoted(text: &str, wanted: impl Fn(char) -> bool) -> Option<usize> {
    let first = quoted_name(text).filter(|(_, length)| {
        text[*length..].starts_with(['.', ' ', '=']) || *length == text.len()
    });
    let mut at = first.map_or(0, |(_, length)| length);
    while let Some(character) = text[at..].chars().next() {
        if wanted(character) {
            return Some(at);
        }
        at += character.len_utf8();
        if character == '.'
            && let Some((_, length)) = quoted_name(&text[at..])
        {
            at += length;
        }
    }
    None
}

/// Whether one of the two paths lies within the other.
pub fn overlap(a: &[Text], b: &[Text]) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

/// Some paths, for asking quickly whether another lies within any of them.
pub struct PathSet<'a>(Vec<&'a [Text]>);

impl<'a> PathSet<'a> {
    pub fn new(paths: impl Iterator<Item = &'a Path>) -> Self {
        let mut sorted: Vec<&[Text]> = paths.map(Vec::as_slice).collect();
        sorted.order();
        Self(sorted)
    }

    pub fn covers(&self, path: &[Text]) -> bool {
        (0..=path.len()).any(|length| self.0.binary_search(&&path[..length]).is_ok())
    }

    /// Those that lie strictly inside `path`.
    pub fn inside(&self, path: &[Text]) -> impl Iterator<Item = &'a [Text]> {
        let first = self.0.partition_point(|other| *other <= path);
        self.0[first..].iter().copied().take_while(move |other| other.starts_with(path))
    }
}

/// The name in the quotes that `text` starts with, and how many bytes it takes. Double quotes have
/// JSON's escapes. A quote that is never closed is an ordinary character, as the key `'` needs.
#[inline]
fn quoted_name(text: &str) -> Option<(Cow<'_, str>, usize)> {
    match text.as_bytes().first()? {
        b'\'' => text[1..].split_once('\'').map(|(name, _)| (name.into(), name.len() + 2)),
        b'"' => json_string(text),
        _ => None,
    }
}

#[cold]
fn json_string(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let name = strings.next()?.ok()?;
    Some((name.into(), strings.byte_offset()))
}
