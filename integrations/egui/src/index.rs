//! Which rows a search leaves, under their headings. It is worked out only when something changes.

use std::collections::HashMap;

use config_core::menu::Row;

use crate::words::Words;

/// Each holds the index of a row.
#[derive(Clone, Copy)]
pub(crate) enum Line {
    Heading(usize),
    Row(usize),
}

#[derive(Default)]
pub(crate) struct Index {
    pub lines: Vec<Line>,
    /// The menu's generation, and the search.
    made_for: Option<(u64, String)>,
}

impl Index {
    pub fn refresh(&mut self, rows: &[Row], generation: u64, search: &str, words: &Words) {
        if self
            .made_for
            .as_ref()
            .is_some_and(|made_for| (made_for.0, &*made_for.1) == (generation, search))
        {
            return;
        }
        self.made_for = Some((generation, search.into()));
        let wanted = plain(search);
        let matches = |row: &Row| {
            let text = plain(
                &[row.key.clone(), words.label(row), words.group(row), words.help(row)].join(" "),
            );
            wanted.split_whitespace().all(|word| text.contains(word))
        };
        // A group comes where its first row is, even if its rows are declared apart.
        let (mut groups, mut places) = (Vec::<Vec<Line>>::new(), HashMap::new());
        for (index, row) in
            rows.iter().enumerate().filter(|(_, row)| wanted.is_empty() || matches(row))
        {
            let place = *places.entry(&row.group).or_insert_with(|| {
                groups.push(vec![Line::Heading(index)]);
                groups.len() - 1
            });
            groups[place].push(Line::Row(index));
        }
        self.lines = groups.concat();
    }
}

/// So that `anti-alias` finds `anti_alias`.
fn plain(text: &str) -> String {
    text.to_lowercase().replace(['-', '_', '.'], " ")
}
