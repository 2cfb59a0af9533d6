//! The tree of sections, and what each name in it stands for.

use foldhash::HashMap;

use crate::declare::table::Declaration;
use crate::declare::{Module, SettingId, VERSION, WHEN};
use crate::value::{Text, path};

const NAME_RULE: &str = "a name has no `.` or `=`, only plain spaces and none at its ends, and does \
                         not start with `$`, `@` or a quote";

#[derive(Clone)]
pub struct Sections(Vec<Section>);

#[derive(Clone, Default)]
struct Section {
    /// The first module here, whose keys are found by the index that its derive emitted.
    first_module: Option<(usize, &'static Declaration)>,
    /// The inner sections, the former keys, and the keys of any further modules.
    names: HashMap<Text, Entry>,
    /// Whether it takes keys that nobody declares. `None` leaves that to the section around it.
    is_open: Option<bool>,
    /// That of its modules. `None` if it has only inner sections.
    version: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SectionId(usize);

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Section(SectionId),
    Setting(SettingId),
    FormerKey(SettingId),
}

impl SectionId {
    pub const TOP: Self = Self(0);
}

impl Entry {
    pub fn setting(self) -> Option<SettingId> {
        match self {
            Self::Setting(id) | Self::FormerKey(id) => Some(id),
            Self::Section(_) => None,
        }
    }
}

impl Default for Sections {
    fn default() -> Self {
        Self(vec![Section::default()])
    }
}

impl Sections {
    #[inline]
    pub fn child(&self, section: SectionId, name: &str) -> Option<Entry> {
        let section = &self.0[section.0];
        if let Some((module, declaration)) = section.first_module
            && let Some(field) = declaration.key_index.field(name)
        {
            return Some(Entry::Setting(SettingId { module, field }));
        }
        section.names.get(name).copied()
    }

    /// What the whole of a dotted key names. The empty key is the top level.
    #[inline]
    pub fn entry(&self, key: &str) -> Option<Entry> {
        match self.follow(key) {
            Some((entry, None)) => Some(entry),
            _ => key.is_empty().then_some(Entry::Section(SectionId::TOP)),
        }
    }

    /// Follows a dotted key to its end, or to a setting and the rest of the key.
    #[inline]
    pub fn follow<'k>(&self, mut key: &'k str) -> Option<(Entry, Option<&'k str>)> {
        let mut section = SectionId::TOP;
        loop {
            let first = path::first_name(key);
            match (self.child(section, &first.name)?, first.rest) {
                (Entry::Section(inner), Some(rest)) => (section, key) = (inner, rest),
                found => return Some(found),
            }
        }
    }

    /// Whether `key` lies in a section that takes keys which nobody declares.
    pub fn is_open(&self, key: &str) -> bool {
        let mut section = SectionId::TOP;
        let mut is_open = self.0[section.0].is_open;
        for name in key.split('.') {
            let Some(Entry::Section(inner)) = self.child(section, name) else { break };
            section = inner;
            is_open = self.0[section.0].is_open.or(is_open);
        }
        is_open == Some(true)
    }

    #[inline]
    pub fn version(&self, section: SectionId) -> Option<u32> {
        self.0[section.0].version
    }

    pub fn set_open(&mut self, section: SectionId, is_open: bool) {
        self.0[section.0].is_open = Some(is_open);
    }

    /// Finds or makes the section at `path`.
    pub fn make(&mut self, path: &str) -> Result<SectionId, String> {
        if path.is_empty() {
            return Ok(SectionId::TOP);
        }
        check_section(path)?;
        let (mut section, mut length) = (SectionId::TOP, 0);
        for name in path.split('.') {
            length += name.len() + 1;
            section = match self.child(section, name) {
                Some(Entry::Section(known)) => known,
                Some(_) => return Err(setting_and_section(&path[..length - 1])),
                None => {
                    let new = SectionId(self.0.len());
                    self.0[section.0].names.insert(name.into(), Entry::Section(new));
                    self.0.push(Section::default());
                    new
                }
            };
        }
        Ok(section)
    }

    /// Adds the keys of `declared`, which is the registry's module number `module`.
    pub fn add_module(
        &mut self,
        section: SectionId,
        module: usize,
        declared: &Module,
    ) -> Result<(), String> {
        let (path, declaration) = (&declared.mount.path, declared.mount.declaration);
        let held = &mut self.0[section.0];
        if held.version.is_some_and(|other| other.max(declared.version()) > 1) {
            return Err(format!(
                "two modules share the section `{path}`, and a file has one `{VERSION}` there: \
                 give the one with a `version` a section of its own"
            ));
        }
        held.version = Some(declared.version());
        // In an empty section nothing can collide, but at the top a key could be `when`.
        let has_when = section == SectionId::TOP && declaration.key_index.field(WHEN).is_some();
        if held.first_module.is_none()
            && held.names.is_empty()
            && !has_when
            && declared.data.is_none()
        {
            held.first_module = Some((module, declaration));
            return Ok(());
        }
        for (field, setting) in declared.settings.iter().enumerate() {
            self.add(section, path, setting.name(), Entry::Setting(SettingId { module, field }))?;
        }
        Ok(())
    }

    /// Adds one name to the section at `path`.
    pub fn add(
        &mut self,
        section: SectionId,
        path: &str,
        name: &str,
        entry: Entry,
    ) -> Result<(), String> {
        let key = || path::join(path, &[name.into()]);
        match self.child(section, name) {
            Some(Entry::Section(_)) => Err(setting_and_section(&key())),
            Some(_) => Err(format!("`{}` is declared twice", key())),
            None if section == SectionId::TOP && name == WHEN => Err(format!(
                "`{WHEN}` holds a file's tagged sections, and cannot be a top-level key"
            )),
            None => {
                self.0[section.0].names.insert(name.into(), entry);
                Ok(())
            }
        }
    }
}

/// Whether `key` is `section`, or lies in it. Every key lies in the empty section.
pub fn is_within(key: &str, section: &str) -> bool {
    let rest = key.strip_prefix(section);
    section.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(super) fn check_section(path: &str) -> Result<(), String> {
    if path.is_empty() || path.split('.').all(is_name) && !is_within(path, WHEN) {
        return Ok(());
    }
    Err(format!(
        "`{path}` cannot be a section: use names joined by dots, and not `{WHEN}`; {NAME_RULE}"
    ))
}

pub fn check_name(name: &str) -> Result<(), String> {
    if is_name(name) { Ok(()) } else { Err(NAME_RULE.into()) }
}

/// Whether `name` can be one part of a key, as `Opacity (%)` can. The derive has the same rule.
///
/// A `.` joins names, a `=` ends the key in `--set KEY=VALUE`, and a quote opens a quoted name. `$`
/// and `@` start our own marks in files and in UserData, such as `$version`.
fn is_name(name: &str) -> bool {
    let is_forbidden =
        |c: char| matches!(c, '.' | '=') || c.is_control() || c.is_whitespace() && c != ' ';
    !name.is_empty()
        && !name.starts_with(['$', '@', '"', '\'', ' '])
        && !name.ends_with(' ')
        && !name.contains(is_forbidden)
}

fn setting_and_section(key: &str) -> String {
    format!("`{key}` is both a setting and a section")
}
