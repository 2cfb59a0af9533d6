//! RON as it is written, before any type has had its say.

use super::scan::{Scanned, Scanner};
use crate::syntax::SyntaxError;
use crate::value::{Item, MAX_DEPTH, Number, Span, Value};

/// `Some(` and a newtype's bracket are no levels of the tree, so the text may go deeper than that.
const MAX_BRACKETS: usize = 3 * MAX_DEPTH;

pub(super) struct Node<'a> {
    pub span: Span,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    Literal(Value),
    /// `None`, a variant without data, a unit struct, or the name of a field.
    Name(&'a str),
    /// The name before the brackets, which may be empty, and where they open.
    Round(&'a str, u32, Elements<'a>),
    Square(Elements<'a>),
    Curly(Elements<'a>),
    /// The start and the end of `2..5` or `2..=5`. One of them may be left out.
    Range(Box<[Option<Item>; 2]>),
}

/// Either all have a key, or none has.
pub(super) type Elements<'a> = Vec<(Option<Node<'a>>, Node<'a>)>;

/// `None` if the text has nothing but a header and comments.
pub(super) fn parse(text: &str) -> Scanned<Option<Node<'_>>> {
    let mut scanner = Scanner::new(text, 0);
    scanner.header()?;
    if scanner.peek()?.is_none() {
        return Ok(None);
    }
    let root = node(&mut scanner, 0)?;
    match scanner.peek()? {
        None => Ok(Some(root)),
        Some(_) => Err(scanner.error("expected nothing more after the value")),
    }
}

fn node<'a>(scanner: &mut Scanner<'a>, depth: usize) -> Scanned<Node<'a>> {
    scanner.peek()?;
    let (start, name) = (scanner.at, scanner.name());
    let (after_name, is_raw) = (scanner.at, scanner.at > start + name.len());
    let kind = match (name, scanner.peek()?) {
        (_, Some(b'(')) => Kind::Round(name, scanner.at as u32, elements(scanner, b')', depth)?),
        ("", Some(b'[')) => Kind::Square(elements(scanner, b']', depth)?),
        ("", Some(b'{')) => Kind::Curly(elements(scanner, b'}', depth)?),
        ("", Some(b'.')) if let Some(dots) = scanner.take_dots() => range(scanner, None, dots)?,
        ("", _) => Kind::Literal(scanner.literal()?),
        (_, next) => {
            let is_field = next == Some(b':') && (is_raw || !matches!(name, "true" | "false"));
            scanner.at = after_name;
            match name {
                _ if is_field => Kind::Name(name),
                // `r#None` is a variant, whatever the type.
                _ if is_raw => Kind::Literal(name.into()),
                "true" | "false" => Kind::Literal(Value::Bool(name == "true")),
                "inf" => Kind::Literal(Value::Number(Number::Float(f64::INFINITY))),
                "NaN" => Kind::Literal(Value::Number(Number::Float(f64::NAN))),
                _ => Kind::Name(name),
            }
        }
    };
    let span = span_from(start, scanner);
    if let Kind::Literal(value @ Value::Number(_)) = &kind
        && let Some(dots) = scanner.take_dots()
    {
        let kind = range(scanner, Some(Item { value: value.clone(), span }), dots)?;
        return Ok(Node { span: span_from(start, scanner), kind });
    }
    Ok(Node { span, kind })
}

/// Reads the rest of a range, after its `dots`.
fn range<'a>(scanner: &mut Scanner, start: Option<Item>, dots: &str) -> Scanned<Kind<'a>> {
    let at = scanner.at;
    let end = scanner.end_of_range()?.map(|value| Item { value, span: span_from(at, scanner) });
    if end.is_none() && (start.is_none() || dots == "..=") {
        return Err(scanner.error("a range ends with a number"));
    }
    Ok(Kind::Range(Box::new([start, end])))
}

fn span_from(start: usize, scanner: &Scanner) -> Span {
    Span { start: start as u32, end: scanner.at as u32 }
}

fn elements<'a>(scanner: &mut Scanner<'a>, close: u8, depth: usize) -> Scanned<Elements<'a>> {
    let (open, mut elements) = (scanner.clone(), Elements::new());
    if depth == MAX_BRACKETS {
        return Err(Box::new(SyntaxError::too_deep(open.at..open.at + 1)));
    }
    scanner.at += 1;
    while !scanner.take(close)? {
        if scanner.peek()?.is_none() {
            return Err(open.error("this bracket is never closed"));
        }
        let (start, first) = (scanner.clone(), node(scanner, depth + 1)?);
        let mut end = scanner.clone();
        let has_key = close != b']' && scanner.take(b':')?;
        let needs_key = close == b'}' || elements.first().is_some_and(|(key, _)| key.is_some());
        if needs_key && !has_key {
            return Err(end.error("expected `:` after the key"));
        }
        if has_key
            && close == b')'
            && !(matches!(first.kind, Kind::Name(_)) && (needs_key || elements.is_empty()))
        {
            return Err(
                start.error("expected a field's name, without quotes; a map goes in `{` and `}`")
            );
        }
        if has_key {
            elements.push((Some(first), node(scanner, depth + 1)?));
            end = scanner.clone();
        } else {
            elements.push((None, first));
        }
        if !scanner.take(b',')? && scanner.peek()?.is_some_and(|next| next != close) {
            return Err(end.error(&format!("expected a comma or `{}`", char::from(close))));
        }
    }
    Ok(elements)
}
