//! Reads a declaration's sections and settings.

use std::ops::Bound::Unbounded;
use std::sync::Arc;

use foldhash::HashMap;

use super::Mistake;
use super::keywords::Keywords;
use super::shapes::{MAX_DEPTH, Shapes, bounds};
use crate::declare::Module;
use crate::declare::options::OwnedField;
use crate::declare::table::Field;
use crate::format::Document;
use crate::registry::check_name;
use crate::value::bounds::Bounds;
use crate::value::least::least;
use crate::value::merge::Merging;
use crate::value::shape::{Form, Shape};
use crate::value::{Number, Text, Value};

const MAX_SETTINGS: usize = 4096;
const MAX_NAME_BYTES: usize = 128;

struct Reader<'a> {
    shapes: Shapes<'a>,
    text: Arc<str>,
    settings: usize,
    modules: Vec<Module>,
    open: Vec<String>,
}

/// A module for each section of `document` that has settings, and the sections that take any key. The outermost is at `section`.
pub(super) fn read(
    section: &str,
    document: &Document,
) -> Result<(Vec<Module>, Vec<String>), Mistake> {
    let root = Value::Table(document.root.clone());
    let (shapes, text) = (Shapes::new(&root), document.text.as_str().into());
    let mut reader = Reader { shapes, text, settings: 0, modules: Vec::new(), open: Vec::new() };
    reader.section(section, &Keywords::new(&root, Vec::new())?, 0)?;
    Ok((reader.modules, reader.open))
}

impl<'a> Reader<'a> {
    fn section(&mut self, path: &str, schema: &Keywords<'a>, depth: usize) -> Result<(), Mistake> {
        if depth > MAX_DEPTH {
            return Err(Mistake::new(
                &schema.path,
                format!("sections may be nested {MAX_DEPTH} deep"),
            ));
        }
        schema.refuse_those_of_a_setting("a section")?;
        self.open.extend(schema.flag("x-open")?.then(|| path.to_owned()));
        let (mut settings, mut sections, mut former) = (Vec::new(), Vec::new(), Vec::new());
        for (name, property) in schema.properties(is_about_files)? {
            let is_short = name.len() <= MAX_NAME_BYTES;
            let checked = if is_short {
                check_name(name)
            } else {
                Err(format!("a name may have {MAX_NAME_BYTES} bytes"))
            };
            checked.map_err(|reason| Mistake::new(&property.path, reason))?;
            if let Some(new_name) = renamed_to(&property)? {
                former.push((name, new_name, property));
            } else if is_section(&property) {
                sections.push((name, property));
            } else {
                settings.push((name, property));
            }
        }

        let mut aliases = aliases(&former, &settings)?;
        let mut fields = Vec::new();
        for (name, property) in &settings {
            self.settings += 1;
            if self.settings > MAX_SETTINGS {
                return Err(Mistake::new(
                    &property.path,
                    format!("a declaration may have {MAX_SETTINGS} settings"),
                ));
            }
            let aliases = aliases.remove(name.as_str()).unwrap_or_default();
            fields.push(OwnedField { name: (*name).clone(), aliases, ..options(property)? });
        }
        if !fields.is_empty() {
            let mut module =
                Module::of_data(path, schema.doc()?.unwrap_or_default(), &self.text, &fields);
            let stamp = schema.get("properties").and_then(|all| all.at(&["$version", "default"]));
            if let Some(Value::Number(Number::Unsigned(version @ 2..))) = stamp {
                module.set_data_version(u32::try_from(*version).unwrap_or(u32::MAX));
            }
            for (field, (_, property)) in fields.into_iter().zip(&settings) {
                self.add_setting(&mut module, field, property)?;
            }
            self.modules.push(module);
        }
        sections.into_iter().try_for_each(|(name, inner)| {
            let path = if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
            self.section(&path, &inner, depth + 1)
        })
    }

    fn add_setting(
        &mut self,
        module: &mut Module,
        mut field: OwnedField,
        schema: &Keywords<'a>,
    ) -> Result<(), Mistake> {
        let mut shape = self.shapes.of_setting(schema)?;
        // `settings schema` always writes the tier, also for a setting that takes any value.
        if shape.form == Form::Any && schema.get("x-tier").is_none() {
            if schema.get("properties").is_some() {
                schema.refuse_those_of_a_setting("a section")?;
            }
            return Err(Mistake::new(&schema.path, "a setting needs a `type` or an `enum`"));
        }
        let is_number = matches!(shape.bare(), Form::Number { .. });
        let range = Some(bounds(schema)?).filter(|it| (it.min, it.max) != (Unbounded, Unbounded));
        if range.is_some() && !is_number {
            return Err(Mistake::new(
                &schema.path,
                "only a number can have a `minimum` or a `maximum`",
            ));
        }
        if matches!(field.rest.merging, Merging::Entries | Merging::DeepEntries) {
            shape = without_removals(&shape, field.rest.merging == Merging::DeepEntries);
        }
        field.doc = shape.doc.clone().unwrap_or_default();
        let default = self.shapes.default_of(schema, &shape)?;
        let default = default.unwrap_or_else(|| least(&shape, &Bounds::NONE));
        let setting = module.add_data_setting(field, shape);
        let narrowed = range.map_or(Ok(()), |range| setting.narrow(&range));
        narrowed
            .and_then(|()| setting.check_options())
            .map_err(|reason| Mistake::new(&schema.path, reason))?;
        setting.set_default(&default).map_err(|error| {
            let path = if schema.get("default").is_some() {
                schema.path_to(&["default"])
            } else {
                schema.path.clone()
            };
            Mistake {
                path: [path, error.path.clone()].concat(),
                error: error.with_opening("the default is not valid: "),
            }
        })
    }
}

fn options(schema: &Keywords) -> Result<OwnedField, Mistake> {
    let tier = match schema.text("x-tier")?.unwrap_or("read_write") {
        "read_write" => Field::READ_WRITE,
        // Data cannot reach a build, so what a build would decide is decided at the start.
        "readonly" | "feature" | "constant" => Field::READONLY,
        _ => return Err(schema.mistake("x-tier", r#"must be "read_write" or "readonly""#)),
    };
    let merging =
        match [schema.flag("x-merge-deep")?, schema.flag("x-merge")?, schema.flag("x-whole")?] {
            [false, false, false] => Merging::Fields,
            [false, false, true] => Merging::Whole,
            [.., true] => return Err(schema.mistake("x-whole", "cannot stand beside `x-merge`")),
            [true, ..] => Merging::DeepEntries,
            [false, true, _] => Merging::Entries,
        };
    let step = schema.number("x-step")?.map(|step| step.as_f64());
    let owned = |name| Ok(schema.text(name)?.map(str::to_owned));
    Ok(OwnedField {
        unit: owned("x-unit")?,
        label: owned("x-label")?,
        group: owned("x-group")?,
        control: owned("x-control")?,
        step,
        confirm: schema.flag("x-confirm")?,
        ..OwnedField::of(&Field {
            persist: schema.flag("x-persist")? || schema.flag("x-device")?,
            device: schema.flag("x-device")?,
            hidden: schema.flag("x-hidden")?,
            secret: schema.flag("x-secret")?,
            cheat: schema.flag("x-cheat")?,
            preset: schema.flag("x-preset")?,
            replicated: schema.flag("x-replicated")?,
            remote: schema.flag("x-remote")?,
            merging,
            ..tier
        })
    })
}

/// A table with `properties` is a setting whose value is a struct if it has a `default` or one of a setting's keywords.
fn is_section(schema: &Keywords) -> bool {
    let is_of_setting =
        |name: &Text| name == "default" || name.starts_with("x-") && name != "x-order";
    schema.get("x-open").is_some()
        || schema.get("properties").is_some() && !schema.names().any(is_of_setting)
}

/// What `settings schema` writes about a file's own keys, and about the keys that belong in another file.
fn is_about_files(name: &str, schema: &Value) -> bool {
    let is_reserved = ["when", "presets", "conditions"].contains(&name);
    *schema == Value::Bool(false)
        || ["$schema", "$version"].contains(&name)
        || is_reserved && schema.child("x-order").is_none() && schema.child("default").is_none()
}

/// For a former name, the last part of the key in its message, "Renamed to `mods.grapple.reach`."
fn renamed_to<'a>(schema: &Keywords<'a>) -> Result<Option<&'a str>, Mistake> {
    let key = schema.text("deprecationMessage")?.and_then(|it| it.strip_prefix("Renamed to "));
    let key = key.and_then(|it| it.trim_start_matches('`').split(['`', ' ']).next());
    Ok(key.and_then(|key| key.trim_end_matches('.').rsplit('.').next()))
}

/// The former names of each setting of a section. One may lead to it through others, after two renames.
fn aliases<'a>(
    former: &[(&'a Text, &'a str, Keywords)],
    settings: &[(&'a Text, Keywords)],
) -> Result<HashMap<&'a str, Vec<Text>>, Mistake> {
    let next: HashMap<_, _> = former.iter().map(|(old, new, _)| (old.as_str(), *new)).collect();
    let mut aliases: HashMap<_, _> =
        settings.iter().map(|(name, _)| (name.as_str(), Vec::new())).collect();
    for (old, new, schema) in former {
        let names = std::iter::successors(Some(*new), |name| next.get(name).copied());
        match names.take(MAX_DEPTH).last().and_then(|newest| aliases.get_mut(newest)) {
            Some(all) => all.push((*old).clone()),
            // `settings schema` writes these under a module's former name.
            None if schema.flag("doNotSuggest")? => {}
            None => {
                return Err(
                    schema.mistake("deprecationMessage", "must name a setting of the same section")
                );
            }
        }
    }
    Ok(aliases)
}

/// In the schema of a map that merges, an entry may be `null`, which removes it. That is no value of its type.
fn without_removals(shape: &Shape, is_deep: bool) -> Arc<Shape> {
    let form = match &shape.form {
        Form::Optional(inner) => Form::Optional(without_removals(inner, is_deep)),
        Form::Map { keys, values } => {
            let entry = Shape { form: values.bare().clone(), ..Shape::clone(values) };
            let values = if is_deep { without_removals(&entry, true) } else { Arc::new(entry) };
            Form::Map { keys: keys.clone(), values }
        }
        other => other.clone(),
    };
    Arc::new(Shape { form, ..shape.clone() })
}
