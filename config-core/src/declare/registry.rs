//! Every key and variable name of a set of modules, checked for collisions and indexed.

use std::any::TypeId;
use std::sync::Arc;

use foldhash::HashMap;

use super::codec::AnyValue;
use super::flaw::Flaw;
use super::names::Names;
pub(crate) use super::names::{Entry, SectionId, WHEN, is_within};
use super::shape::{Form, Shape};
use super::suggest::did_you_mean;
pub(crate) use super::variable_names::variable_name;
use super::variable_names::{Letters, VariableNames};
use super::{Modules, Mount, SettingInfo, shape_reader};

#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub modules: Vec<Arc<Module>>,
    pub passthrough: Vec<String>,
    /// The sections whose module came after loading, and ended their passthrough.
    late: Vec<String>,
    pub names: Names,
    variables: VariableNames,
    mounted: HashMap<(TypeId, SectionId), usize>,
    /// Each declaration's modules.
    by_type: HashMap<TypeId, Vec<usize>>,
    shapes: HashMap<TypeId, Arc<Shape>>,
}

pub(crate) struct Module {
    pub mount: Mount,
    pub settings: Vec<SettingInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SettingId {
    pub module: usize,
    pub field: usize,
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
        this.variables.reserve(count);
        for section in this.passthrough.clone() {
            this.names.section(&section, 0)?;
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
        let section = self.names.section(&mount.path, mount.declaration.fields.len())?;
        let index = self.modules.len();
        if *self.mounted.entry((mount.type_id, section)).or_insert(index) != index {
            return Ok(());
        }
        self.by_type.entry(mount.type_id).or_default().push(index);
        let settings = SettingInfo::all(&mount, |codec| {
            let shape = self.shapes.entry((codec.schema_type)());
            shape.or_insert_with(|| shape_reader::read(codec)).clone()
        })?;
        let module = Arc::new(Module { mount, settings });
        self.modules.push(module.clone());

        let prefix = Letters::of(&module.mount.path);
        for (field, setting) in module.settings.iter().enumerate() {
            let (id, name) = (SettingId { module: index, field }, setting.field.key);
            self.names.add(section, name.into(), setting.key(), Entry::Setting(id))?;
            self.add_variable(prefix.and(name), setting.key(), id)?;
            for alias in aliases(&module.mount, setting) {
                let (section, name) = alias.rsplit_once('.').unwrap_or_default();
                let section = self.names.section(section, 1)?;
                self.names.add(section, name.to_owned().into(), &alias, Entry::Alias(id))?;
                self.add_variable(Letters::of(&alias), &alias, id)?;
            }
        }
        module.check_defaults()
    }

    pub fn setting(&self, id: SettingId) -> &SettingInfo {
        &self.modules[id.module].settings[id.field]
    }

    pub fn settings(&self) -> impl Iterator<Item = &SettingInfo> {
        self.modules.iter().flat_map(|module| &module.settings)
    }

    /// The setting that has the variable `name`, and the present or former key that gives it.
    pub fn key_of_variable(&self, name: &str) -> Option<(SettingId, String)> {
        self.variables.candidates(Letters::of(name)).find_map(|id| {
            let (mount, setting) = (&self.modules[id.module].mount, self.setting(id));
            let mut keys = [setting.key().to_owned()].into_iter().chain(aliases(mount, setting));
            Some((id, keys.find(|key| variable_name(key) == name)?))
        })
    }

    /// The index of the module of the given type at `section`.
    pub fn mounted(&self, type_id: TypeId, section: &str) -> Option<usize> {
        let Entry::Section(section) = self.names.entry(section)? else { return None };
        self.mounted.get(&(type_id, section)).copied()
    }

    /// The index of each module of the given type.
    pub fn mounts(&self, type_id: TypeId) -> &[usize] {
        self.by_type.get(&type_id).map_or(&[], Vec::as_slice)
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
        let (entry, rest) = self.names.follow(key)?;
        let spelled = || key[..key.len() - rest.map_or(0, |rest| rest.len() + 1)].into();
        let (id, alias) = (entry.id()?, matches!(entry, Entry::Alias(_)).then(spelled));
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

    fn add_variable(&mut self, letters: Letters, key: &str, id: SettingId) -> Result<(), String> {
        let is_alike = self.variables.candidates(letters).next().is_some();
        match is_alike.then(|| self.key_of_variable(&variable_name(key))).flatten() {
            // A key that only changed its spelling keeps its variable.
            Some((owner, _)) if owner == id => {}
            Some((_, other)) => {
                let name = variable_name(key);
                return Err(format!(
                    "`{other}` and `{key}` would share the environment variable {name}: rename one"
                ));
            }
            None => self.variables.add(letters, id),
        }
        Ok(())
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
