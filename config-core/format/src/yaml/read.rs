//! From the events of YAML text to a tree with spans.

use foldhash::HashMap;
use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::scalars::guess;
use crate::MAX_BYTES;
use crate::members::Members;
use crate::syntax::{Parsed, SyntaxError};
use crate::value::{Item, MAX_DEPTH, Member, Span, Table, Text, Value, new_text};

/// Towards the limit on what aliases add, a value counts as so many bytes beside its text.
const VALUE_BYTES: usize = 16;

type Read<T> = Result<T, SyntaxError>;

pub(super) fn file(text: &str) -> Read<Parsed<Table>> {
    let (anchors, errors) = Default::default();
    let mut reader = YamlReader {
        events: Parser::new_from_str(text),
        anchors,
        errors,
        bytes: 0,
        aliased: 0,
        deepest: 0,
        last_table_length: 0,
    };
    let mut root = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => {
                let root = root.unwrap_or_default();
                return Ok(Parsed { root, errors: reader.errors, has_guesses: true });
            }
            (event, span) if event.is_node() => match reader.node(event, span, 0)?.value {
                Value::Null => {}
                Value::Table(table) if root.is_none() => root = Some(table),
                Value::Table(_) => {
                    return Err(malformed(
                        span,
                        "a settings file has one document, and this starts another",
                    ));
                }
                _ => {
                    return Err(malformed(
                        span,
                        "a settings file is a table: write `key: value`, with the space",
                    ));
                }
            },
            _ => {}
        }
    }
}

struct YamlReader<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    errors: Vec<SyntaxError>,
    /// The size of all that has been read, and how much of that aliases have added.
    bytes: usize,
    aliased: usize,
    /// The deepest level so far in the node that is being read.
    deepest: usize,
    /// Neighbouring tables tend to be alike, so this is the room that a new one gets.
    last_table_length: usize,
}

struct Anchored {
    item: Item,
    bytes: usize,
    levels: usize,
}

impl<'a> YamlReader<'a> {
    fn next(&mut self) -> Read<(Event<'a>, Span)> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let range = span.byte_range().unwrap_or_default();
                Ok((event, Span { start: range.start as u32, end: range.end as u32 }))
            }
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(0);
                Err(SyntaxError::malformed(at..at, format!("not valid YAML: {}", error.info())))
            }
            None => Err(malformed(Span::default(), "not valid YAML: it ends too early")),
        }
    }

    /// `depth` counts the lists and tables around it.
    fn node(&mut self, event: Event, span: Span, depth: usize) -> Read<Item> {
        if let Event::Alias { anchor_id, .. } = event {
            return self.alias(anchor_id, span, depth);
        }
        let (bytes, deepest) = (self.bytes, std::mem::replace(&mut self.deepest, depth));
        // An enum's variant, as in `!Window {width: 1}`, is a table with that one key.
        let variant = event
            .tag()
            .filter(|tag| tag.handle() == "!" && !tag.suffix().is_empty())
            .map(|tag| Text::from(tag.suffix()));
        let inner = depth + usize::from(variant.is_some());
        self.reach(inner + usize::from(event.scalar().is_none()), span)?;
        self.bytes += VALUE_BYTES + event.scalar().map_or(0, |(text, _)| text.len());
        let (value, span) = match &event {
            Event::Scalar { value, style, tag, .. } => scalar(value, *style, tag.as_deref(), span)?,
            Event::SequenceStart { .. } => (self.list(inner + 1)?, span),
            _ => (self.table(inner + 1)?, span),
        };
        let value = match variant {
            Some(name) => {
                let mut members = Members::with_capacity(1);
                members.add(name, Member { value, key_span: span, span }, &mut self.errors);
                Value::Table(members.finish())
            }
            None => value,
        };
        let item = Item { value, span };
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(
                anchor,
                Anchored {
                    item: item.clone(),
                    bytes: self.bytes - bytes,
                    levels: self.deepest - depth,
                },
            );
        }
        self.deepest = self.deepest.max(deepest);
        Ok(item)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Read<Item> {
        let anchored = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| malformed(span, "a value cannot hold an alias of itself"))?;
        let (item, levels) = (anchored.item.clone(), anchored.levels);
        (self.bytes, self.aliased) = (self.bytes + anchored.bytes, self.aliased + anchored.bytes);
        if self.aliased > MAX_BYTES {
            return Err(malformed(
                span,
                &format!("the aliases add more than the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
        self.reach(depth + levels, span).map(|()| item)
    }

    fn reach(&mut self, depth: usize, span: Span) -> Read<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            Err(SyntaxError::too_deep(span.range().start..span.range().start))
        } else {
            Ok(())
        }
    }

    fn list(&mut self, depth: usize) -> Read<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Value::List(items.into())),
                (event, span) => items.push(self.node(event, span, depth)?),
            }
        }
    }

    fn table(&mut self, depth: usize) -> Read<Value> {
        let room = std::mem::take(&mut self.last_table_length);
        let (mut members, mut merged) = (Members::with_capacity(room), Vec::new());
        loop {
            let (event, key_span) = self.next()?;
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            // A key is as it is written, so `1.10` and `no` stay what they are.
            let name: Text = match event {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, anchor_id: 0, tag: None, .. } => new_text(&value),
                event => match self.node(event, key_span, depth)?.value {
                    Value::Text(text) => text,
                    other => other.to_string().into(),
                },
            };
            self.bytes += name.len();
            let (event, start) = self.next()?;
            let Item { value, span } = self.node(event, start, depth)?;
            match value {
                _ if !is_merge => {
                    members.add(name, Member { value, key_span, span }, &mut self.errors)
                }
                Value::List(list) => {
                    merged.extend(list.values().map(|value| (value.clone(), start)))
                }
                value => merged.push((value, start)),
            }
        }
        // The table's own keys win, and then the earlier of the merged ones.
        for (value, span) in merged {
            let table = value
                .as_table()
                .ok_or_else(|| malformed(span, "`<<` takes a table, or a list of tables"))?;
            table.members().iter().for_each(|(name, member)| members.add_if_absent(name, member));
        }
        let table = members.finish();
        self.last_table_length = table.len();
        Ok(Value::Table(table))
    }
}

/// Gives an empty span to a value that is left out.
fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Read<(Value, Span)> {
    let is_bare = matches!(style, ScalarStyle::Plain { .. });
    let is_plain = match tag.map(|tag| (tag.handle(), tag.suffix(), tag.core_suffix())) {
        Some((_, _, Some("str")) | ("", "!", _) | ("!", "", _)) => false,
        Some((_, _, Some(_))) => true,
        None | Some(("!", ..)) => is_bare,
        Some(_) => return Err(malformed(span, "this tag has no meaning in a settings file")),
    };
    let is_left_out =
        is_bare && (text.is_empty() || span.range().len() != text.len() && text == "~");
    let span = if is_left_out { Span { end: span.start, ..span } } else { span };
    Ok((if is_plain { guess(text) } else { text.into() }, span))
}

fn malformed(span: Span, message: &str) -> SyntaxError {
    SyntaxError::malformed(span.range().start..span.range().start, message)
}
