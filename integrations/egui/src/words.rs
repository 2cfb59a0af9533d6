//! The panel's text, in the game's language where the game has it.

use config_core::Origin;
use config_core::menu::{Control, Lock, Row};
use config_core::serde_json::Value;

use crate::index::array_key;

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
        self.label_of(row, &row.key)
    }

    /// `key` is the row's, or that of the array that it is in.
    pub fn label_of(&self, row: &Row, key: &str) -> String {
        self.label_after(row.setting.module(), row, key)
    }

    /// Without the names of `holder`, which `row` is a part of.
    pub fn label_within(&self, holder: &Row, row: &Row, key: &str) -> String {
        // The variant's name is in the holder's control already.
        let variant =
            row.path.get(holder.path.len()).filter(|name| holder.value.get(name).is_some());
        let variant = variant.filter(|_| matches!(holder.control, Control::Choice { .. }));
        let start =
            variant.map(|name| holder.entry_key(name)).filter(|start| start.len() < key.len());
        self.label_after(start.as_ref().unwrap_or(&holder.key), row, key)
    }

    /// "Jump", for the binding `keys.bindings.Jump.0`.
    pub fn action(&self, row: &Row) -> String {
        let key = array_key(row).unwrap_or(&row.key);
        self.label_after(key.rsplit_once('.').map_or("", |(holder, _)| holder), row, key)
    }

    fn label_after(&self, start: &str, row: &Row, key: &str) -> String {
        let label = row.label.strip_suffix(&row.key[key.len()..]).unwrap_or(&row.label);
        (self.translate)(label).unwrap_or_else(|| {
            self.untranslated(key.strip_prefix(start).unwrap_or(key).trim_start_matches('.'))
        })
    }

    /// With that of the choice in force.
    pub fn help(&self, row: &Row) -> String {
        let own = (self.translate)(&format!("{}-help", row.label));
        let own = own.unwrap_or_else(|| row.help.replace('\n', " "));
        match row.control {
            Control::Choice { chosen: Some(chosen), .. } if !row.is_binding => {
                let help = self.choice_help(row, chosen);
                if help.is_empty() {
                    own
                } else {
                    format!("{own}\n{}: {help}", self.choice(row, chosen))
                }
            }
            _ => own,
        }
    }

    pub fn choice(&self, row: &Row, index: usize) -> String {
        let Control::Choice { names, labels, .. } = &row.control else { return String::new() };
        let (name, label) = (&names[index], &labels[index]);
        self.of_choice(row, name).unwrap_or_else(|| {
            if label == name { self.untranslated(&self.in_words(name)) } else { label.clone() }
        })
    }

    pub fn choice_help(&self, row: &Row, index: usize) -> String {
        let Control::Choice { names, docs, .. } = &row.control else { return String::new() };
        self.of_choice(row, &format!("{}-help", names[index]))
            .unwrap_or_else(|| docs[index].replace('\n', " "))
    }

    /// The entries of a map share their choices.
    fn of_choice(&self, row: &Row, name: &str) -> Option<String> {
        let shared = || format!("{}.{name}", row.setting.label().unwrap_or(row.setting.key()));
        (self.translate)(&format!("{}.{name}", row.label)).or_else(|| (self.translate)(&shared()))
    }

    /// A binding's value, as "W" for `{"Key": "KeyW"}` and "Mouse Left" for `{"Mouse": "Left"}`.
    pub fn input(&self, value: &Value) -> String {
        if value.is_null() {
            return self.own("none", "None");
        }
        let names = names_in(value);
        let english = names.iter().map(|name| name.strip_prefix("Key").unwrap_or(name));
        let english: Vec<_> = english.filter(|name| !name.is_empty()).collect();
        self.own(&format!("input-{}", names.join("-")), &self.in_words(&english.join(" ")))
    }

    pub fn group(&self, row: &Row) -> String {
        (self.translate)(&row.group).unwrap_or_else(|| self.untranslated(&row.group))
    }

    /// Why the row is greyed out, has not taken effect, or needs a look.
    pub fn remark(&self, row: &Row) -> Option<String> {
        match &row.lock {
            Some(Lock::Forced(layer)) => {
                Some(self.own("forced", "Set by {layer}").replace("{layer}", layer))
            }
            Some(Lock::Disabled(reason)) => {
                Some((self.translate)(reason).unwrap_or_else(|| reason.clone()))
            }
            Some(_) => Some(self.own("fixed", "Fixed for this run")),
            None if let Origin::Forced { name } = &row.origin => {
                Some(self.own("limited", "Limited by {layer}").replace("{layer}", name))
            }
            None if row.is_unavailable => Some(self.own("unavailable", "Not available")),
            None if !row.conflicts.is_empty() => Some(self.own("conflict", "Used twice")),
            None => row.pending.as_ref().map(|_| self.own("restart", "After a restart")),
        }
    }

    /// "Match Monitor", for a variant `MatchMonitor`.
    fn in_words(&self, name: &str) -> String {
        let mut words = String::new();
        for letter in name.chars() {
            let starts_word = letter.is_uppercase() && words.ends_with(char::is_lowercase);
            words.extend(
                (starts_word && !self.shows_keys).then_some(' ').into_iter().chain([letter]),
            );
        }
        words
    }

    fn untranslated(&self, name: &str) -> String {
        if self.shows_keys { name.into() } else { readable(name) }
    }
}

/// The variants and texts in `value`, and the names of its switches that are on.
fn names_in(value: &Value) -> Vec<String> {
    let of_member = |(name, value): (&String, &Value), is_variant: bool| match value {
        Value::Bool(is_on) => Vec::from_iter(is_on.then(|| name.clone())),
        _ => is_variant.then(|| name.clone()).into_iter().chain(names_in(value)).collect(),
    };
    match value {
        Value::Object(all) => all.iter().flat_map(|it| of_member(it, all.len() == 1)).collect(),
        Value::Array(all) => all.iter().flat_map(names_in).collect(),
        Value::String(text) => vec![text.clone()],
        Value::Null => Vec::new(),
        other => vec![other.to_string()],
    }
}

/// "Size: max width", for `size.max_width`. Players count the items of a list from 1.
fn readable(key: &str) -> String {
    let name = |name: &str| {
        name.parse::<u16>().map_or(name.into(), |index| (u32::from(index) + 1).to_string())
    };
    let words =
        key.split('.').map(name).collect::<Vec<_>>().join(": ").replace('_', " ").replace('"', "");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
