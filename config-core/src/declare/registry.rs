//! Every key and variable name of a set of modules, checked for collisions and indexed.

use std::any::TypeId;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use foldhash::HashMap;

use super::codec::AnyValue;
use super::flaw::Flaw;
use super::shape::{Form, Shape};
use super::suggest::did_you_mean;
use super::{Modules, Mount, SettingInfo, shape_reader};

/// The top-level key of a file's tagged sections.
pub(crate) const WHEN: &str = "when";

#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub modules: Vec<Arc<Module>>,
    pub passthrough: Vec<String>,
    /// The sections whose module came after loading, and ended their passthrough.
    late: Vec<String>,
    keys: HashMap<Arc<str>, Entry>,
    /// Variable names, without the game's prefix, and the key that each stands for.
    variables: HashMap<String, Arc<str>>,
    mounted: HashMap<TypeId, Vec<usize>>,
    shapes: HashMap<TypeId, Arc<Shape>>,
}

pub(crate) struct Module {
    pub mount: Mount,
    pub settings: Vec<Arc<SettingInfo>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SettingId {
    pub module: usize,
    pub field: usize,
}

/// What a dotted key names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Section,
    Setting(SettingId),
    Alias(SettingId),
}

/// A setting, or a part of one, as a dotted key named it.
pub(crate) struct Address {
    pub id: SettingId,
    pub path: Vec<String>,
    /// The former key, if that is what was written.
    pub alias: Option<Arc<str>>,
}

impl Registry {
    pub fn new(modules: Modules) -> Result<Self, String> {
        let mut this = Self { passthrough: modules.passthrough, ..Self::default() };
        let count = modules.mounts.iter().map(|mount| mount.declaration.fields.len()).sum();
        this.keys.reserve(count + modules.mounts.len());
        this.variables.reserve(count);
        for section in this.passthrough.clone() {
            this.add_sections(&section)?;
        }
        for mount in modules.mounts {
            this.add(mount)?;
        }
        Ok(this)
    }

    /// A copy that also has `mount`.
    pub fn with_late(&self, mount: Mount) -> Result<Self, String> {
        let mut grown = self.clone();
        grown.late.push(mount.path.clone());
        grown.add(mount).map(|()| grown)
    }

    fn add(&mut self, mount: Mount) -> Result<(), String> {
        if self.mounts(mount.type_id).any(|(_, path)| path == mount.path) {
            return Ok(());
        }
        self.add_sections(&mount.path)?;
        let (module, declaration) = (self.modules.len(), mount.declaration);
        let mut settings = Vec::with_capacity(declaration.fields.len());
        for (index, field) in declaration.fields.iter().enumerate() {
            let id = SettingId { module, field: index };
            let key: Arc<str> = [&mount.path, field.key].join(".").into();
            self.add_key(key.clone(), Entry::Setting(id))?;
            let shape = self.shapes.entry((field.codec.schema_type)());
            let shape = shape.or_insert_with(|| shape_reader::read(&field.codec)).clone();
            let setting = SettingInfo::new(key, field, declaration, shape)?;
            for alias in aliases(&mount, &setting) {
                self.add_sections(alias.rsplit_once('.').map_or("", |(section, _)| section))?;
                self.add_key(alias.into(), Entry::Alias(id))?;
            }
            settings.push(Arc::new(setting));
        }
        let added = Module { mount, settings };
        added.check_defaults()?;
        self.mounted.entry(added.mount.type_id).or_default().push(module);
        self.modules.push(Arc::new(added));
        Ok(())
    }

    pub fn setting(&self, id: SettingId) -> &Arc<SettingInfo> {
        &self.modules[id.module].settings[id.field]
    }

    pub fn settings(&self) -> impl Iterator<Item = &Arc<SettingInfo>> {
        self.modules.iter().flat_map(|module| &module.settings)
    }

    pub fn entry(&self, key: &str) -> Option<(&Arc<str>, Entry)> {
        self.keys.get_key_value(key).map(|(key, entry)| (key, *entry))
    }

    pub fn key_of_variable(&self, name: &str) -> Option<&Arc<str>> {
        self.variables.get(name)
    }

    /// The index and section of each module of the given type.
    pub fn mounts(&self, type_id: TypeId) -> impl Iterator<Item = (usize, &str)> {
        let indices = self.mounted.get(&type_id).into_iter().flatten();
        indices.map(|&index| (index, &*self.modules[index].mount.path))
    }

    pub fn is_passed_through(&self, key: &str) -> bool {
        let ended =
            |open| self.late.iter().any(|late| is_within(late, open) && is_within(key, late));
        self.passthrough.iter().any(|open| is_within(key, open) && !ended(open))
    }

    pub fn variable_is_passed_through(&self, name: &str) -> bool {
        let under = |section: &String| name.starts_with(&(variable_name(section) + "_"));
        self.passthrough.iter().any(under) && !self.late.iter().any(under)
    }

    /// Finds the setting that `key` names or reaches into. On failure, gives advice if there is any.
    pub fn address(&self, key: &str) -> Result<Address, Option<String>> {
        self.locate(key).ok_or_else(|| self.advice(key))?.map_err(|flaw| flaw.help)
    }

    /// As `address`, without the search for advice. The flaw is in the path after a known key.
    pub fn locate(&self, key: &str) -> Option<Result<Address, Flaw>> {
        let ends = key.match_indices('.').map(|(end, _)| end);
        let is_setting = |(_, entry): &(_, Entry)| *entry != Entry::Section;
        let within = || ends.map_while(|end| self.entry(&key[..end])).find(is_setting);
        let (spelled, entry) = self.entry(key).filter(is_setting).or_else(within)?;
        let (id, alias) = (entry.id()?, matches!(entry, Entry::Alias(_)).then(|| spelled.clone()));
        let rest = key.get(spelled.len() + 1..);
        let path = rest.map_or(Ok(Vec::new()), |rest| split_path(&self.setting(id).shape, rest));
        Some(path.map(|path| Address { id, path, alias }))
    }

    /// The names directly inside `section`, which is empty for the top level. None is hidden.
    pub fn names_in<'a>(&'a self, section: &'a str) -> impl Iterator<Item = &'a str> {
        let mut previous = "";
        let names = self.visible_keys().filter_map(move |key| match section {
            "" => key.split('.').next(),
            _ => key.strip_prefix(section)?.strip_prefix('.')?.split('.').next(),
        });
        names.filter(move |name| std::mem::replace(&mut previous, name) != *name)
    }

    pub fn visible_keys(&self) -> impl Iterator<Item = &str> {
        self.settings().filter(|setting| !setting.is_hidden()).map(|setting| setting.key())
    }

    fn advice(&self, key: &str) -> Option<String> {
        match self.names_in(key).next().filter(|_| !key.is_empty()) {
            Some(name) => {
                Some(format!("that is a section: name a setting, such as `{key}.{name}`"))
            }
            None => did_you_mean(key, self.visible_keys()),
        }
    }

    fn add_sections(&mut self, path: &str) -> Result<(), String> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        if !path.split('.').all(is_name) || is_within(path, WHEN) {
            return Err(format!(
                "`{path}` cannot be a section: use names of letters, digits, `_` and `-`, joined by \
                 dots, and not `{WHEN}`"
            ));
        }
        for end in path.match_indices('.').map(|(end, _)| end).chain([path.len()]) {
            if *self.keys.entry(path[..end].into()).or_insert(Entry::Section) != Entry::Section {
                return Err(format!("`{}` is both a setting and a section", &path[..end]));
            }
        }
        Ok(())
    }

    fn add_key(&mut self, key: Arc<str>, entry: Entry) -> Result<(), String> {
        match self.keys.insert(key.clone(), entry) {
            Some(Entry::Section) => return Err(format!("`{key}` is both a setting and a section")),
            Some(_) => return Err(format!("`{key}` is declared twice")),
            None => {}
        }
        match self.variables.entry(variable_name(&key)) {
            Vacant(slot) => drop(slot.insert(key)),
            // A key that only changed its spelling keeps its variable.
            Occupied(taken) if matches!(entry, Entry::Alias(id) if self.keys[taken.get()].id() == Some(id)) =>
                {}
            Occupied(taken) => {
                let (name, other) = (taken.key(), taken.get());
                return Err(format!(
                    "`{other}` and `{key}` would share the environment variable {name}: rename one"
                ));
            }
        }
        Ok(())
    }
}

impl Entry {
    pub fn id(self) -> Option<SettingId> {
        match self {
            Self::Setting(id) | Self::Alias(id) => Some(id),
            Self::Section => None,
        }
    }
}

impl Module {
    /// Runs the struct's own `validate` function over a value for each field.
    pub fn validate<'a>(&self, values: impl Iterator<Item = &'a AnyValue>) -> Result<(), String> {
        let Some(validate) = self.mount.declaration.validate else { return Ok(()) };
        validate(&*(self.mount.build)(&values.collect::<Vec<_>>()))
    }

    fn check_defaults(&self) -> Result<(), String> {
        if self.mount.declaration.validate.is_none() {
            return Ok(());
        }
        let values = self.settings.iter().map(|s| s.built_in().or_else(|| s.default.clone()));
        let Some(values) = values.collect::<Option<Vec<_>>>() else { return Ok(()) };
        self.validate(values.iter().map(|value| &*value.typed)).map_err(|reason| {
            format!("the defaults of `{}` are not valid: {reason}", self.mount.path)
        })
    }
}

/// The whole former keys of a setting. One from another section stays with the usual mount.
pub(crate) fn aliases(mount: &Mount, setting: &SettingInfo) -> impl Iterator<Item = String> {
    setting.field.aliases.iter().filter_map(|alias| match alias.contains('.') {
        true => (mount.path == mount.declaration.module).then(|| alias.to_string()),
        false => Some(format!("{}.{alias}", mount.path)),
    })
}

/// `screen.designResolution` gives `SCREEN_DESIGN_RESOLUTION`.
pub(crate) fn variable_name(key: &str) -> String {
    let mut name = String::with_capacity(key.len() + 4);
    let mut after_lower = false;
    for c in key.chars() {
        if c.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
        name.push(if c.is_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    }
    name
}

pub(crate) fn is_within(key: &str, section: &str) -> bool {
    key.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn split_path(mut shape: &Shape, mut rest: &str) -> Result<Vec<String>, Flaw> {
    let mut path = Vec::new();
    loop {
        // A map's key may hold dots when nothing lies below it.
        let last = matches!(shape.bare(), Form::Map { values, .. } if !values.has_parts());
        let split = rest.split_once('.').filter(|_| !last);
        let name = split.map_or(rest, |(name, _)| name);
        let usable = !name.is_empty() && path.len() < super::MAX_DEPTH;
        shape = shape.child(name).filter(|_| usable).ok_or_else(|| shape.unknown_part(name))?;
        path.push(name.to_owned());
        match split {
            Some((_, tail)) => rest = tail,
            None => return Ok(path),
        }
    }
}
