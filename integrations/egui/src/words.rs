//! The panel's text, in the game's language where the game has it.

use config_core::menu::{Lock, Row};

type Translate = dyn Fn(&str) -> Option<String> + Send + Sync;

pub(crate) struct Words {
    pub translate: Box<Translate>,
    /// A developer sees keys in the place of labels that have no translation.
    pub shows_keys: bool,
}

impl Words {
    /// One of the panel's own texts.
    pub fn own(&self, name: &str, english: &str) -> String {
        (self.translate)(&format!("settings-{name}")).unwrap_or_else(|| english.into())
    }

    pub fn label(&self, row: &Row) -> String {
        (self.translate)(&row.label).unwrap_or_else(|| {
            let within = row
                .key
                .strip_prefix(row.setting.module())
                .unwrap_or(&row.key)
                .trim_start_matches('.');
            if self.shows_keys { within.into() } else { readable(within) }
        })
    }

    pub fn help(&self, row: &Row) -> String {
        (self.translate)(&format!("{}-help", row.label))
            .unwrap_or_else(|| row.help.replace('\n', " "))
    }

    pub fn choice(&self, row: &Row, name: &str) -> String {
        // The entries of a map share their choices.
        let shared = || format!("{}.{name}", row.setting.label().unwrap_or(row.setting.key()));
        let translated = (self.translate)(&format!("{}.{name}", row.label))
            .or_else(|| (self.translate)(&shared()));
        translated.unwrap_or_else(|| self.untranslated(name))
    }

    pub fn group(&self, row: &Row) -> String {
        (self.translate)(&row.group).unwrap_or_else(|| self.untranslated(&row.group))
    }

    /// Why the row is greyed out, or has not taken effect.
    pub fn remark(&self, row: &Row) -> Option<String> {
        match &row.lock {
            Some(Lock::Forced(layer)) => {
                Some(self.own("forced", "Set by {layer}").replace("{layer}", layer))
            }
            Some(Lock::Disabled(reason)) => {
                Some((self.translate)(reason).unwrap_or_else(|| reason.clone()))
            }
            Some(_) => Some(self.own("fixed", "Fixed for this run")),
            None => row.pending.as_ref().map(|_| self.own("restart", "After a restart")),
        }
    }

    fn untranslated(&self, name: &str) -> String {
        if self.shows_keys { name.into() } else { readable(name) }
    }
}

/// "Size: max width", for `size.max_width`.
fn readable(key: &str) -> String {
    let words = key.replace('_', " ").replace('.', ": ").replace('"', "");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
