//! One declaration at one section, with its settings.

use std::any::TypeId;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::erased::Erased;
use super::modules::Mount;
use super::options::OwnedField;
use super::setting::{ModuleInfo, SettingInfo, ShapeCache};
use super::spelling::variable_name;
use super::table::doc_text;
use super::validate::LastStruct;
use crate::value::shape::Shape;
use crate::value::{Path, Text, path};

#[derive(Clone)]
pub struct Module {
    pub mount: Mount,
    pub settings: Vec<SettingInfo>,
    /// Whether any of them is fixed by the build, or lacks a Cargo feature that it requires.
    pub depends_on_build: bool,
    /// The fields by the ends of their variables' names, once one of those is asked for.
    by_variable: OnceLock<HashMap<String, usize>>,
    last_struct: LastStruct,
    /// `None` for a derived module.
    pub data: Option<Arc<Data>>,
}

/// What a module that is declared as data has in place of the derive's table.
pub struct Data {
    version: u32,
    /// Of the whole declaration.
    pub text: Arc<str>,
    doc: String,
    info: Arc<ModuleInfo>,
    fields: HashMap<Text, usize>,
}

impl Module {
    /// Fails if the options or the defaults do not suit the types.
    pub fn new(mount: Mount, shapes: &mut ShapeCache) -> Result<Self, String> {
        let module = Arc::new(ModuleInfo::new(&mount.path, mount.declaration));
        let mut settings = Vec::with_capacity(mount.declaration.fields.len());
        for index in 0..mount.declaration.fields.len() {
            settings.push(SettingInfo::new(&module, index, shapes));
            settings[index].check_declaration()?;
        }
        let depends_on_build =
            settings.iter().any(|it| it.is_fixed_by_build() || it.missing_feature().is_some());
        let (by_variable, last_struct) = Default::default();
        let module =
            Self { mount, settings, depends_on_build, by_variable, last_struct, data: None };
        module.check_defaults().map(|()| module)
    }

    /// It is ready once each of `fields` has been [added](Self::add_data_setting), in that order.
    pub fn of_data(section: &str, doc: String, text: &Arc<str>, fields: &[OwnedField]) -> Self {
        let info = Arc::new(ModuleInfo::of_data(section, fields.iter().map(|it| it.name.as_str())));
        let fields = fields.iter().map(|it| it.name.clone()).zip(0..).collect();
        let mount = Mount {
            path: section.into(),
            declaration: &super::data::DECLARATION,
            type_id: TypeId::of::<Data>(),
            type_name: "the declared settings",
            build: |_| Box::new(()),
        };
        let (settings, depends_on_build, by_variable, last_struct) = Default::default();
        let data = Some(Arc::new(Data { text: text.clone(), doc, info, fields, version: 1 }));
        Self { mount, settings, depends_on_build, by_variable, last_struct, data }
    }

    /// It has no migrations, so a table of another version cannot be read.
    pub fn set_data_version(&mut self, version: u32) {
        self.data.as_mut().and_then(Arc::get_mut).expect("it was just made by `of_data`").version =
            version;
    }

    pub fn add_data_setting(&mut self, field: OwnedField, shape: Arc<Shape>) -> &mut SettingInfo {
        let info = self.data.as_ref().expect("it is made by `of_data`").info.clone();
        self.settings.push_mut(SettingInfo::of_data(info, self.settings.len(), field, shape))
    }

    /// The index of the setting that has this name.
    #[inline]
    pub fn field(&self, name: &str) -> Option<usize> {
        match &self.data {
            Some(data) => data.fields.get(name).copied(),
            None => self.mount.declaration.key_index.field(name),
        }
    }

    pub fn doc(&self) -> String {
        self.data.as_ref().map_or_else(|| doc_text(self.mount.declaration.doc), |it| it.doc.clone())
    }

    /// The first field whose variable ends in `name`, after the section's part.
    pub fn field_of_variable(&self, name: &str) -> Option<usize> {
        let by_variable = self.by_variable.get_or_init(|| {
            let fields = self.settings.iter().enumerate().rev();
            fields.map(|(index, field)| (variable_name(field.name()), index)).collect()
        });
        by_variable.get(name).copied()
    }

    /// What a message calls it: its section, or its type if its keys are at the top level.
    pub fn name(&self) -> &str {
        let Mount { path, type_name, .. } = &self.mount;
        if path.is_empty() { type_name.rsplit("::").next().unwrap_or(type_name) } else { path }
    }

    pub fn version(&self) -> u32 {
        self.data.as_ref().map_or(self.mount.declaration.version, |data| data.version)
    }

    /// The names that lead to its section.
    pub fn section(&self) -> Path {
        path::split(&self.mount.path)
    }

    /// The paths under which a file may give a setting: its key, and then its former ones.
    pub fn spellings(&self, setting: &SettingInfo) -> impl Iterator<Item = Path> {
        let keys = [setting.key().to_owned()].into_iter().chain(self.former_keys(setting));
        keys.map(|key| path::split(&key))
    }

    /// Whether the struct has a `validate` function: a rule across its fields.
    pub fn has_rule(&self) -> bool {
        self.mount.declaration.rule.is_some()
    }

    /// Runs that rule over a value for each field.
    pub fn check_rule<'a>(&self, values: impl Iterator<Item = &'a Erased>) -> Result<(), String> {
        self.last_struct.check_rule(&self.mount, values.cloned().collect())
    }

    /// The former keys of all its settings, each with its field.
    pub fn all_former_keys(&self) -> Vec<(usize, String)> {
        let mut all = Vec::new();
        for (field, setting) in self.settings.iter().enumerate() {
            if setting.aliases().next().is_some() {
                all.extend(self.former_keys(setting).map(|key| (field, key)));
            }
        }
        all
    }

    /// The whole former keys of a setting. One from another section stays with the usual mount.
    pub fn former_keys(&self, setting: &SettingInfo) -> impl Iterator<Item = String> {
        let section = &self.mount.path;
        setting.aliases().filter_map(move |alias| {
            if alias.contains('.') {
                (section == self.mount.declaration.module).then(|| alias.to_string())
            } else {
                Some(if section.is_empty() {
                    alias.to_string()
                } else {
                    [section, alias].join(".")
                })
            }
        })
    }

    fn check_defaults(&self) -> Result<(), String> {
        if !self.has_rule() {
            return Ok(());
        }
        let values: Option<Vec<_>> = self.settings.iter().map(SettingInfo::base_value).collect();
        // With a `required` setting, the defaults alone are no struct.
        let Some(values) = values else { return Ok(()) };
        self.check_rule(values.iter().map(|value| &value.typed))
            .map_err(|reason| format!("the defaults of `{}` are not valid: {reason}", self.name()))
    }
}
