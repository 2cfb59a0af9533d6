//! One declaration at one section, with its settings.

use std::any::TypeId;
use std::sync::Arc;

use foldhash::HashMap;

use super::erased::AnyValue;
use super::modules::Mount;
use super::setting::{Position, SettingInfo};
use super::table::Declaration;
use crate::value::shape::Shape;
use crate::value::shape_reader;

pub(crate) struct Module {
    pub mount: Mount,
    pub settings: Vec<SettingInfo>,
}

/// The shape of each type of value, since many settings share a type.
pub(crate) type ShapeCache = HashMap<TypeId, Arc<Shape>>;

impl Module {
    /// Fails if the options or the defaults do not suit the types.
    pub fn new(mount: Mount, shapes: &mut ShapeCache) -> Result<Self, String> {
        let Declaration { fields, requires, .. } = mount.declaration;
        let dot = if mount.path.is_empty() { "" } else { "." };
        let prefix_length = mount.path.len() + dot.len();
        let mut keys =
            String::with_capacity(fields.iter().map(|f| prefix_length + f.key.len()).sum());
        for field in *fields {
            keys.extend([&mount.path, dot, field.key]);
        }
        let keys = Arc::<str>::from(keys);

        let (mut settings, mut start) = (Vec::with_capacity(fields.len()), 0);
        for field in *fields {
            let shape = shapes.entry((field.codec.identity)().schema_type);
            let shape = shape.or_insert_with(|| shape_reader::read(field.codec.schema));
            let key = start..start + prefix_length + field.key.len();
            start = key.end;
            let position = Position { keys: &keys, key, module_gate: requires.as_ref() };
            settings.push(SettingInfo::new(field, shape.clone(), position)?);
        }
        let module = Self { mount, settings };
        module.check_defaults().map(|()| module)
    }

    /// What a message calls it: its section, or its type if its keys are at the top level.
    pub fn name(&self) -> &str {
        let Mount { path, type_name, .. } = &self.mount;
        if path.is_empty() { type_name.rsplit("::").next().unwrap_or(type_name) } else { path }
    }

    /// Whether the struct has a `validate` function: a rule across its fields.
    pub fn has_rule(&self) -> bool {
        self.mount.declaration.validate.is_some()
    }

    /// Runs that rule over a value for each field.
    pub fn check_rule<'a>(&self, values: impl Iterator<Item = &'a AnyValue>) -> Result<(), String> {
        let Some(validate) = self.mount.declaration.validate else { return Ok(()) };
        validate(&*(self.mount.build)(&values.collect::<Vec<_>>()))
    }

    /// The whole former keys of a setting. One from another section stays with the usual mount.
    pub fn former_keys(&self, setting: &SettingInfo) -> impl Iterator<Item = String> {
        let section = &self.mount.path;
        let is_usual_mount = section == self.mount.declaration.module;
        setting.field.aliases.iter().filter_map(move |alias| {
            if alias.contains('.') {
                is_usual_mount.then(|| alias.to_string())
            } else {
                Some(crate::value::path::join(section, &[(*alias).into()]))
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
        self.check_rule(values.iter().map(|value| &*value.typed))
            .map_err(|reason| format!("the defaults of `{}` are not valid: {reason}", self.name()))
    }
}
