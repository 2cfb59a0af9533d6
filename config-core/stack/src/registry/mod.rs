//! Every key and variable name of a set of modules, checked for collisions and indexed.

mod sections;
mod variable_names;

use std::any::{TypeId, type_name};
use std::sync::Arc;

use foldhash::HashMap;

use crate::declare::Module;
use crate::declare::SettingId;
use crate::declare::modules::{Modules, Mount};
use crate::declare::setting::{SettingInfo, ShapeCache};
use crate::declare::settings::Settings;
use crate::declare::variable_name;
use crate::declare::{CONDITIONS, PRESETS, WHEN};
use crate::problem::Problem;
use crate::value::check::unknown_part;
use crate::value::shape::{Form, Shape};
use crate::value::suggest::nearest;
use crate::value::{MAX_DEPTH, Path, ValueError, path};
use sections::Sections;
pub use sections::{Entry, SectionId, check_name, is_within};
use variable_names::VariableNames;

#[derive(Clone, Default)]
pub struct Registry {
    pub modules: Vec<Arc<Module>>,
    pub sections: Sections,
    /// The sections that were given to `passthrough`.
    pub passthrough: Vec<String>,
    /// The settings that have `preset`.
    pub presets: Vec<SettingId>,
    /// The modules above version 1.
    pub versioned: Vec<Arc<Module>>,
    /// The mistakes for which declarations as data were left out.
    pub problems: Vec<Problem>,
    /// Whether a section takes unknown keys, by its name as variables spell it. It is true for a passthrough
    /// section, and false for the section of a late module.
    is_open_by_variable: HashMap<String, bool>,
    variables: VariableNames,
    mounted: HashMap<(TypeId, SectionId), usize>,
    /// Each declaration's modules.
    by_type: HashMap<TypeId, smallvec::SmallVec<[usize; 1]>>,
}

/// A setting, or a part of one, as a dotted key named it.
pub struct Address {
    pub id: SettingId,
    pub path: Path,
    /// The former key, if that is what was written.
    pub former_key: Option<Arc<str>>,
}

impl Registry {
    pub fn new(modules: Modules) -> Result<Self, String> {
        Self::adjusted(modules, &mut |_| Ok(()))
    }

    /// `adjust` may change each module before it is added.
    pub fn adjusted(
        Modules { mounts, passthrough }: Modules,
        adjust: &mut dyn FnMut(&mut Module) -> Result<(), String>,
    ) -> Result<Self, String> {
        let mut this = Self::default();
        this.mounted.reserve(mounts.len());
        this.by_type.reserve(mounts.len());
        for path in &passthrough {
            this.set_open(path, true)?;
        }
        this.passthrough = passthrough;
        let mut shapes = ShapeCache::default();
        for mount in mounts {
            if !this.has(&mount) {
                let mut module = Module::new(mount, &mut shapes)?;
                adjust(&mut module)?;
                this.add(Arc::new(module))?;
            }
        }
        Ok(this)
    }

    pub fn has(&self, mount: &Mount) -> bool {
        self.module_at(mount.type_id, &mount.path).is_some()
    }

    /// Whether `module`, which is declared as data, has been added already.
    pub fn has_from_same_text(&self, module: &Module) -> bool {
        let known = self.module_at(module.mount.type_id, &module.mount.path);
        let text = |module: &Module| module.data.as_ref().map(|data| data.text.clone());
        known.is_some_and(|known| text(&self.modules[known]) == text(module))
    }

    /// Fails unless adding `module`, which is declared as data, is sure to succeed.
    pub fn check_room_for(&self, module: &Module) -> Result<(), String> {
        let path = &module.mount.path;
        sections::check_section(path)?;
        if self.module_at(module.mount.type_id, path).is_some() {
            return Err(format!("`{path}` is declared already, by another text"));
        }
        if let Some(Entry::Section(section)) = self.sections.entry(path)
            && self.sections.version(section) > Some(1)
        {
            return Err(format!("`{path}` belongs to a module that has a `version`"));
        }
        let former = module.all_former_keys().into_iter().map(|(_, key)| key);
        let mut keys = module.settings.iter().map(|it| it.key().to_owned()).chain(former);
        match keys.find(|key| key == WHEN || self.sections.follow(key).is_some()) {
            Some(key) => Err(format!("`{key}` is taken by another declaration")),
            None => Ok(()),
        }
    }

    /// Lets a section that nothing declares take any keys.
    pub fn open_if_free(&mut self, path: &str) {
        if !path.is_empty() && self.sections.follow(path).is_none() {
            // It fails only for a bad name, which no layer has then.
            let _ = self.set_open(path, true);
        }
    }

    /// Adds a module after the load. Its section no longer takes unknown keys. After an error the
    /// registry is half changed, and must be dropped.
    pub fn add_late(&mut self, module: Arc<Module>) -> Result<(), String> {
        if !module.mount.path.is_empty() {
            self.set_open(&module.mount.path, false)?;
        }
        self.add(module)
    }

    fn set_open(&mut self, path: &str, is_open: bool) -> Result<(), String> {
        let section = self.sections.make(path)?;
        self.sections.set_open(section, is_open);
        self.is_open_by_variable.insert(variable_name(path), is_open);
        Ok(())
    }

    fn add(&mut self, module: Arc<Module>) -> Result<(), String> {
        let (index, mount) = (self.modules.len(), &module.mount);
        let section = self.sections.make(&mount.path)?;
        self.sections.add_module(section, index, &module)?;
        self.mounted.insert((mount.type_id, section), index);
        self.by_type.entry(mount.type_id).or_default().push(index);
        self.modules.push(module.clone());
        if module.version() > 1 {
            // A key that has moved to another module is first converted by the one that it came from.
            let takes_others_keys = |it: &Arc<Module>| {
                it.mount
                    .declaration
                    .fields
                    .iter()
                    .flat_map(|field| field.aliases)
                    .any(|alias| alias.contains('.'))
            };
            let place = self
                .versioned
                .partition_point(|it| takes_others_keys(it) <= takes_others_keys(&module));
            self.versioned.insert(place, module.clone());
        }

        let presets = module.settings.iter().enumerate().filter(|(_, setting)| setting.is_preset());
        self.presets.extend(presets.map(|(field, _)| SettingId { module: index, field }));
        // One mod must not keep another out by a name such as `a_b.c` beside `a.b_c`. The earlier has the variable.
        let may_share_variables = module.data.is_some();
        self.variables.add_module(&self.modules, may_share_variables)?;
        for (field, former) in module.all_former_keys() {
            let id = SettingId { module: index, field };
            let (path, name) = former.rsplit_once('.').unwrap_or(("", &former));
            let section = self.sections.make(path)?;
            self.sections.add(section, path, name, Entry::FormerKey(id))?;
            if !may_share_variables {
                self.variables.add_former_key(&self.modules, former, id)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn setting(&self, id: SettingId) -> &SettingInfo {
        &self.modules[id.module].settings[id.field]
    }

    /// Whether a top-level key of a file is ours, and no setting or section of the program's.
    pub fn is_reserved(&self, name: &str) -> bool {
        [WHEN, PRESETS, CONDITIONS].contains(&name) && self.sections.entry(name).is_none()
    }

    pub fn settings(&self) -> impl Iterator<Item = &SettingInfo> {
        self.modules.iter().flat_map(|module| &module.settings)
    }

    /// The setting that has the variable `name`, and the present or former key that gives it.
    pub fn key_of_variable<'a>(&'a self, name: &'a str) -> Option<(SettingId, &'a str)> {
        self.variables.owners(&self.modules, name).next()
    }

    /// Whether the variable `name` belongs to a section that takes unknown keys.
    pub fn is_open_to_variable(&self, name: &str) -> bool {
        let mut sections = name.rmatch_indices('_').map(|(end, _)| &name[..end]).chain([""]);
        sections.find_map(|section| self.is_open_by_variable.get(section)) == Some(&true)
    }

    /// The index of `T` at `section`. Without one, that is its own section or else its only one.
    pub fn module_of<T: Settings>(&self, section: Option<&str>) -> Result<usize, String> {
        let (id, wanted) = (TypeId::of::<T>(), section.unwrap_or(T::__DECLARATION.module));
        self.find_module(id, type_name::<T>(), wanted, section.is_none())
    }

    fn find_module(
        &self,
        type_id: TypeId,
        name: &str,
        wanted: &str,
        takes_any_section: bool,
    ) -> Result<usize, String> {
        let mounts = self.by_type.get(&type_id).map_or(&[][..], |mounts| mounts);
        match mounts {
            [] => Err(format!("`{name}` is not registered: add it with the builder's `module`")),
            [only] if takes_any_section => Ok(*only),
            _ => self.module_at(type_id, wanted).ok_or_else(|| {
                let paths: Vec<_> =
                    mounts.iter().map(|at| &*self.modules[*at].mount.path).collect();
                format!("`{name}` is not at `{wanted}`, but at `{}`", paths.join("` and `"))
            }),
        }
    }

    pub fn module_at(&self, type_id: TypeId, section: &str) -> Option<usize> {
        if let [only] = self.by_type.get(&type_id)?[..] {
            return (self.modules[only].mount.path == section).then_some(only);
        }
        let Entry::Section(section) = self.sections.entry(section)? else { return None };
        self.mounted.get(&(type_id, section)).copied()
    }

    /// Finds the setting that `key` names or reaches into. The error has advice, if there is any.
    pub fn address(&self, key: &str) -> Result<Address, ValueError> {
        self.locate(key).unwrap_or_else(|| Err(self.unknown_key(key)))
    }

    /// As `address`, without the search for advice. The error is in the path after a known key.
    pub fn locate(&self, key: &str) -> Option<Result<Address, ValueError>> {
        let (entry, rest) = self.sections.follow(key)?;
        let id = entry.setting()?;
        let former_key = matches!(entry, Entry::FormerKey(_))
            .then(|| key[..key.len() - rest.map_or(0, |rest| rest.len() + 1)].into());
        let path = rest.map_or(Ok(Path::new()), |rest| split_path(&self.setting(id).shape, rest));
        Some(path.map(|path| Address { id, path, former_key }))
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

    fn unknown_key(&self, key: &str) -> ValueError {
        match self.names_in(key).next().filter(|_| !key.is_empty()) {
            Some(name) => {
                let help = format!("that is a section: name a setting, such as `{key}.{name}`");
                ValueError::unknown_key(None).with_help(Some(help))
            }
            None => ValueError::unknown_key(nearest(key, self.visible_keys())),
        }
    }
}

fn split_path(mut shape: &Shape, mut dotted: &str) -> Result<Path, ValueError> {
    let mut names = Path::new();
    loop {
        let mut first = path::first_name(dotted);
        // A map's key may hold dots without quotes when nothing lies below it: `bindings.Num.1`.
        let is_last = matches!(shape.bare(), Form::Map { values, .. } if !values.has_parts());
        if is_last && !first.is_quoted {
            (first.name, first.rest) = (dotted.into(), None);
        }
        let is_usable = (first.is_quoted || !first.name.is_empty()) && names.len() < MAX_DEPTH;
        let child = shape.child(&first.name).filter(|_| is_usable);
        shape = child.ok_or_else(|| unknown_part(shape, &first.name))?;
        names.push(first.name.into());
        match first.rest {
            Some(rest) => dotted = rest,
            None => return Ok(names),
        }
    }
}
