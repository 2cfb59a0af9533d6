//! Rewriting a file whose keys a migration has moved.

use foldhash::HashMap;

use super::document::Document;
use super::edit::comments::comments;
use super::edit::splices::{Splices, line_end};
use crate::value::{Path, Table};

impl Document {
    /// As [`edited`](Self::edited), but no comment is lost. A key that is renamed within its table
    /// keeps its line. The comments of lines that go are put at the end of the file.
    pub fn rearranged(&self, new_root: &Table, moves: &[(Path, Path)]) -> Result<Self, String> {
        let renamed = self.parsing(&self.with_renamed_keys(moves));
        let edited = self.parsing(&renamed.as_ref().unwrap_or(self).edited(new_root)?)?;

        let mut kept = HashMap::<&str, usize>::default();
        for comment in comments(&edited.text, &edited.root) {
            *kept.entry(comment).or_default() += 1;
        }
        let (mut text, line_end) = (edited.text.clone(), line_end(&self.text));
        for comment in comments(&self.text, &self.root) {
            match kept.get_mut(comment) {
                Some(count @ 1..) => *count -= 1,
                _ if text.ends_with('\n') => text.extend([comment, line_end]),
                _ => text.extend([line_end, comment]),
            }
        }
        self.parsing(&text)
    }

    fn with_renamed_keys(&self, moves: &[(Path, Path)]) -> String {
        // By where a value ends up: `a` to `b` and then `b` to `c` is `a` to `c`.
        let mut origins = HashMap::<&Path, &Path>::default();
        for (from, to) in moves {
            let origin = origins.remove(from).unwrap_or(from);
            origins.insert(to, origin);
        }
        let mut splices = Splices::new(&self.text);
        for (to, from) in origins {
            if let (Some((old, table)), Some((new, new_table))) =
                (from.split_last(), to.split_last())
                && table == new_table
                && let Some(table) = self.table_at(table)
                && let Some(member) = table.member(old)
            {
                splices.replace(member.key_span.range(), &self.format.key_text(new));
            }
        }
        splices.apply()
    }

    fn table_at(&self, path: &[crate::value::Text]) -> Option<&Table> {
        path.iter().try_fold(&self.root, |table, name| table.get(name)?.as_table())
    }

    fn parsing(&self, text: &str) -> Result<Self, String> {
        let new = self.with_text(text).map_err(|why| why.to_string())?;
        match new.errors.first() {
            Some(error) => Err(error.to_string()),
            None => Ok(new),
        }
    }
}
