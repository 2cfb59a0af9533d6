//! Which rows the tab or the search leaves, and on which lines. It is worked out only when something changes.

use std::collections::HashMap;
use std::ops::Range;

use config_core::menu::{Control, Row};

use crate::words::Words;

/// With more groups than this, the list has headings in place of tabs.
const MAX_TABS: usize = 12;
/// So many bindings of one action, or numbers of one vector, fit beside each other.
const MAX_IN_LINE: usize = 3;

/// Each holds indices of rows.
#[derive(Clone)]
pub(crate) enum Line {
    Heading(usize),
    /// One row, or the places of an array of bindings or numbers.
    Rows(Range<usize>),
}

#[derive(Default)]
pub(crate) struct Index {
    pub lines: Vec<Line>,
    /// The first row of each group, unless the groups have headings.
    pub tabs: Vec<usize>,
    /// The group that is open.
    pub tab: String,
    pub waits_for_restart: bool,
    /// The search and the tab.
    made_for: Option<(String, String)>,
}

impl Index {
    /// For when the rows or the language have changed.
    pub fn forget(&mut self) {
        self.made_for = None;
    }

    pub fn refresh(&mut self, rows: &[Row], search: &str, words: &Words) {
        if self.made_for.as_ref().is_some_and(|it| it.0 == search && it.1 == self.tab) {
            return;
        }
        let wanted = plain(search);
        let matches = |row: &Row| {
            let texts = [row.key.clone(), words.label(row), words.group(row), words.help(row)];
            let text = plain(&texts.join(" "));
            wanted.split_whitespace().all(|word| text.contains(word))
        };
        // A group comes where its first row is, even if its rows are declared apart.
        let (mut groups, mut places) = (Vec::<(usize, Vec<Line>)>::new(), HashMap::new());
        for line in lines(rows) {
            let row = &rows[line.start];
            let place = *places.entry(&row.group).or_insert_with(|| {
                groups.push((line.start, Vec::new()));
                groups.len() - 1
            });
            if wanted.is_empty() || matches(row) {
                groups[place].1.push(Line::Rows(line));
            }
        }
        let has_tabs = !words.shows_keys && (2..=MAX_TABS).contains(&groups.len());
        self.tabs = groups.iter().map(|(first, _)| *first).filter(|_| has_tabs).collect();
        if has_tabs && !places.contains_key(&self.tab) {
            self.tab = rows[self.tabs[0]].group.clone();
        }
        self.lines.clear();
        for (first, lines) in groups.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            if !has_tabs || !wanted.is_empty() {
                self.lines.extend([Line::Heading(first)].into_iter().chain(lines));
            } else if rows[first].group == self.tab {
                self.lines = lines;
            }
        }
        self.waits_for_restart = rows.iter().any(|row| row.pending.is_some());
        self.made_for = Some((search.into(), self.tab.clone()));
    }
}

/// The key of the array or list that `row` is a place in, if it is.
pub(crate) fn array_key(row: &Row) -> Option<&str> {
    let (array, place) = row.key.rsplit_once('.')?;
    place.parse::<usize>().is_ok().then_some(array)
}

/// The rows of each line. The range of several bindings has their details too.
fn lines(rows: &[Row]) -> Vec<Range<usize>> {
    let is_in_array = |row: &Row| {
        let holder =
            row.parent.map(|parent| &rows[parent]).filter(|it| Some(&*it.key) == array_key(row));
        (row.is_binding || matches!(row.control, Control::Number { .. }) && !row.is_optional)
            && array_key(row).is_some()
            && holder.is_none_or(|it| it.control == Control::Group)
    };
    let (mut lines, mut count) = (Vec::<Range<usize>>::new(), 0);
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_detail) {
        match lines.last_mut().map(|line| (&rows[line.start], line)) {
            // The array's own heading would say no more than the label of its line.
            Some((heading, line))
                if row.is_binding && is_in_array(row) && Some(&*heading.key) == array_key(row) =>
            {
                (*line, count) = (index..index + 1, 1);
            }
            Some((first, line))
                if is_in_array(row)
                    && array_key(first) == array_key(row)
                    && count < MAX_IN_LINE =>
            {
                (line.end, count) = (index + 1, count + 1);
            }
            _ => {
                lines.push(index..index + 1);
                count = 1;
            }
        }
    }
    lines
}

/// So that `anti-alias` finds `anti_alias`.
fn plain(text: &str) -> String {
    text.to_lowercase().replace(['-', '_', '.'], " ")
}
