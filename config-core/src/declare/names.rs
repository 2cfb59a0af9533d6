//! The tree of sections, and what each name in it stands for.

use std::borrow::Cow;

use foldhash::HashMap;

use super::registry::SettingId;

/// The top-level key of a file's tagged sections.
pub(crate) const WHEN: &str = "when";

/// A table for each section, so that walking a file joins no keys and stays in a few cache lines.
#[derive(Clone)]
pub(crate) struct Names(Vec<HashMap<Cow<'static, str>, Entry>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SectionId(usize);

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Section(SectionId),
    Setting(SettingId),
    Alias(SettingId),
}

impl SectionId {
    pub const TOP: Self = Self(0);
}

impl Entry {
    pub fn id(self) -> Option<SettingId> {
        match self {
            Self::Setting(id) | Self::Alias(id) => Some(id),
            Self::Section(_) => None,
        }
    }
}

impl Default for Names {
    fn default() -> Self {
        Self(vec![HashMap::default()])
    }
}

impl Names {
    pub fn child(&self, section: SectionId, name: &str) -> Option<Entry> {
        self.0[section.0].get(name).copied()
    }

    /// What the whole of a dotted key names.
    pub fn entry(&self, key: &str) -> Option<Entry> {
        self.follow(key).filter(|(_, rest)| rest.is_none()).map(|(entry, _)| entry)
    }

    /// Follows a dotted key to its end, or to a setting and the rest of the key.
    pub fn follow<'k>(&self, mut key: &'k str) -> Option<(Entry, Option<&'k str>)> {
        let mut section = SectionId::TOP;
        loop {
            let end = key.bytes().position(|byte| byte == b'.').unwrap_or(key.len());
            match (self.child(section, &key[..end])?, key.get(end + 1..)) {
                (Entry::Section(inner), Some(rest)) => (section, key) = (inner, rest),
                found => return Some(found),
            }
        }
    }

    /// Finds or makes the section at `path`, with room for `room` more names.
    pub fn section(&mut self, path: &str, room: usize) -> Result<SectionId, String> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        if !path.split('.').all(is_name) || is_within(path, WHEN) {
            return Err(format!(
                "`{path}` cannot be a section: use names of letters, digits, `_` and `-`, joined by \
                 dots, and not `{WHEN}`"
            ));
        }
        let (mut section, mut length) = (SectionId::TOP, 0);
        for name in path.split('.') {
            let new = SectionId(self.0.len());
            length += name.len() + 1;
            section = match self.child(section, name) {
                Some(Entry::Section(known)) => known,
                Some(_) => return Err(setting_and_section(&path[..length - 1])),
                None => {
                    self.0[section.0].insert(name.to_owned().into(), Entry::Section(new));
                    self.0.push(HashMap::default());
                    new
                }
            };
        }
        self.0[section.0].reserve(room);
        Ok(section)
    }

    /// Adds `name`, which is the end of `key`.
    #[inline]
    pub fn add(
        &mut self,
        section: SectionId,
        name: Cow<'static, str>,
        key: &str,
        entry: Entry,
    ) -> Result<(), String> {
        match self.0[section.0].insert(name, entry) {
            Some(Entry::Section(_)) => Err(setting_and_section(key)),
            Some(_) => Err(format!("`{key}` is declared twice")),
            None => Ok(()),
        }
    }
}

pub(crate) fn is_within(key: &str, section: &str) -> bool {
    key.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn setting_and_section(key: &str) -> String {
    format!("`{key}` is both a setting and a section")
}
