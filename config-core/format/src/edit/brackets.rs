//! Adding to and removing from anything that has commas between brackets: a list in any format,
//! a table of JSON or RON, or a TOML inline table.

use std::ops::Range;

use super::align::{Source, kept_items};
use super::lines::{
    indentation, next_line, next_token, own_indentation, skip_blanks, skip_blanks_backwards,
    skip_block_comments, skip_within_line,
};
use super::splices::Splices;

/// The layout between two brackets.
pub struct Brackets<'a> {
    text: &'a str,
    /// Just after the opening bracket.
    inside: usize,
    elements: Vec<Element>,
}

/// An item of a list, or a key with its value.
struct Element {
    start: usize,
    end: usize,
    comma: Option<usize>,
    /// The start of the next line, if this element and its comma are the last on theirs.
    next_line: Option<usize>,
}

/// Where new elements go.
enum Spot<'a> {
    /// Each on a line of its own, from this start of a line.
    Lines { at: usize, indent: &'a str },
    /// On a shared line, after a comma.
    AfterComma { at: usize },
    /// On a shared line, before all that is there.
    First { at: usize },
}

impl<'a> Brackets<'a> {
    /// `open` is the offset of the opening bracket, and `ends` are those where the elements end.
    pub fn new(text: &'a str, open: usize, ends: impl Iterator<Item = usize>) -> Self {
        let mut elements = Vec::new();
        let mut previous = open + 1;
        for end in ends {
            let after = next_token(text, end);
            let comma = if text[after..].starts_with(',') { Some(after) } else { None };
            let next_line = match comma {
                None => next_line(text, end),
                Some(comma) if skip_within_line(text, end) == comma => next_line(text, comma + 1),
                Some(_) => None,
            };
            elements.push(Element { start: next_token(text, previous), end, comma, next_line });
            previous = comma.map_or(end, |comma| comma + 1);
        }
        Self { text, inside: open + 1, elements }
    }

    /// Whether the brackets hold no element, comment or line break, and so no layout to keep.
    pub fn is_bare(&self) -> bool {
        self.text[skip_blanks(self.text, self.inside)..].starts_with([']', '}', ')'])
    }

    /// Makes the elements those of `sources`, and leaves the inside of the kept ones to the caller.
    ///
    /// `spell` gives the text of the new element at an index of `sources`. It is told the
    /// indentation if the element gets a line of its own. `step` is one level of indentation.
    pub fn rewrite(
        &self,
        sources: &[Source],
        step: &str,
        splices: &mut Splices,
        spell: impl Fn(usize, Option<&str>) -> String,
    ) {
        self.remove_all_but(sources, splices);
        let has_trailing_comma = self.elements.last().is_some_and(|last| last.comma.is_some());
        let space = self.space_after_comma();
        let inner_indent;
        let mut spot = match (self.elements.first(), next_line(self.text, self.inside)) {
            (Some(first), Some(at)) => {
                Spot::Lines { at, indent: indentation(self.text, first.start) }
            }
            (None, Some(at)) => {
                inner_indent = format!("{}{step}", indentation(self.text, self.inside));
                Spot::Lines { at, indent: &inner_indent }
            }
            (Some(first), None) => Spot::First { at: first.start },
            (None, None) => Spot::First { at: self.inside },
        };
        for (index, source) in sources.iter().enumerate() {
            let next = sources.get(index + 1);
            let comma = if next.is_some() || has_trailing_comma { "," } else { "" };
            let moved = match *source {
                Source::Kept(old) => {
                    if matches!(next, Some(Source::New | Source::Moved(_))) {
                        spot = self.make_room_after(old, splices);
                    } else {
                        self.elements[old].set_comma(!comma.is_empty(), splices);
                    }
                    continue;
                }
                Source::Moved(old) => Some(old),
                Source::New => None,
            };
            let write = |at: usize, indent: Option<&str>, splices: &mut Splices| {
                match moved {
                    Some(old) => splices.copy(at, self.elements[old].start..self.elements[old].end),
                    None => splices.insert(at, &spell(index, indent)),
                }
                splices.insert(at, comma);
            };
            match spot {
                Spot::Lines { at, indent } => {
                    splices.insert(at, indent);
                    write(at, Some(indent), splices);
                    if let Some(comment) = moved.and_then(|old| self.comment_beside(old)) {
                        splices.copy(at, comment);
                    }
                    splices.insert(at, "\n");
                }
                Spot::AfterComma { at } => {
                    splices.insert(at, space);
                    write(at, None, splices);
                }
                Spot::First { at } => {
                    write(at, None, splices);
                    splices.insert(at, if next.is_some() { space } else { "" });
                }
            }
        }
    }

    /// Gives an element a comma, and finds the spot for what is to follow it.
    fn make_room_after(&self, index: usize, splices: &mut Splices) -> Spot<'a> {
        let element = &self.elements[index];
        if let Some(at) = element.next_line {
            // Going to the next line leaves a comment with the value that it is about.
            element.set_comma(true, splices);
            return Spot::Lines { at, indent: indentation(self.text, element.start) };
        }
        if let Some(comma) = element.comma {
            return Spot::AfterComma { at: comma + 1 };
        }
        let at = skip_block_comments(self.text, element.end);
        splices.insert(at, ",");
        Spot::AfterComma { at }
    }

    /// Removes the elements that are not kept. A line that loses all of its elements goes whole,
    /// with the comment at its end.
    fn remove_all_but(&self, sources: &[Source], splices: &mut Splices) {
        let is_kept = kept_items(sources, self.elements.len());
        let mut first = 0;
        for row in self.elements.split_inclusive(|element| element.next_line.is_some()) {
            let is_kept = &is_kept[first..first + row.len()];
            first += row.len();
            if !is_kept.contains(&true)
                && let Some(indent) = own_indentation(self.text, row[0].start)
                && let Some(next_line) = row[row.len() - 1].next_line
            {
                splices.remove(row[0].start - indent.len()..next_line);
                continue;
            }
            // One space goes with each element: the one before it, or at the start of a row the
            // one after it. So `[a, b, c]` can become `[a]` or `[c]`.
            let mut takes_space_before = sources.is_empty();
            for (index, element) in row.iter().enumerate() {
                if is_kept[index] {
                    takes_space_before = true;
                    continue;
                }
                splices.remove(element.start..element.end);
                element.set_comma(false, splices);
                if takes_space_before {
                    splices.remove(skip_blanks_backwards(self.text, element.start)..element.start);
                } else if let Some(comma) = element.comma
                    && index + 1 < row.len()
                {
                    splices.remove(comma + 1..skip_blanks(self.text, comma + 1));
                }
            }
        }
    }

    /// The comment that ends the line of an element that has a line to itself.
    fn comment_beside(&self, index: usize) -> Option<Range<usize>> {
        let element = &self.elements[index];
        own_indentation(self.text, element.start)?;
        let start = element.comma.map_or(element.end, |comma| comma + 1);
        Some(start..start + self.text[start..element.next_line?].trim_end().len())
    }

    /// Nothing in `[1,2]`, and otherwise one space.
    fn space_after_comma(&self) -> &'static str {
        match &self.elements[..] {
            [first, second, ..] if first.comma == Some(second.start - 1) => "",
            _ => " ",
        }
    }
}

impl Element {
    fn set_comma(&self, is_wanted: bool, splices: &mut Splices) {
        match self.comma {
            None if is_wanted => splices.insert(self.end, ","),
            Some(comma) if !is_wanted => splices.remove(comma..comma + 1),
            _ => {}
        }
    }
}
