//! The two schema documents: their sections, and the keywords on each setting.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value, json};

use super::form::{self, Draft};
use super::profile::ProfileValue;
use super::prose;
use super::sections::{Key, Part, Section};
use crate::declare::{CONDITIONS, VERSION};
use crate::declare::{PRESETS, WHEN, variable_name};
use crate::registry::Registry;
use crate::value::merge::Merging;
use crate::value::shape::Form;
use crate::{SettingInfo, Tier};

/// What a game writes into a player's file beside the choices. Under `patternProperties`, editors take them and do not offer them.
const STORED_MARKS_AT_TOP: &str = r"^\$(imported|importing|player|v[0-9]+)$";
const STORED_MARKS: &str = r"^\$ignore_shared$";

pub(super) struct Writer<'a> {
    pub registry: &'a Registry,
    /// Of the variables, with its `_`.
    pub prefix: &'a str,
    pub draft: Draft,
    pub part: Part,
}

impl Writer<'_> {
    pub fn document(&self) -> Schema {
        let root = Section::tree(self.registry, self.part);
        let mut properties = self.properties(&root);
        if self.part == Part::Settings {
            let link = |name: &String| {
                (name.clone(), json!({"$ref": format!("#/properties/{}", fragment(name))}))
            };
            let sections: Map<_, _> = properties.keys().map(link).collect();
            let values =
                json!({"type": "object", "properties": sections, "additionalProperties": false});
            let reserved = [(CONDITIONS, Some(conditions())), (PRESETS, self.presets(&values))];
            for (name, schema) in reserved.into_iter().filter(|it| self.registry.is_reserved(it.0))
            {
                properties.extend(schema.map(|schema| (name.to_owned(), schema)));
            }
            let when = json!({
                "description": "Sections that apply only with a tag: the system's name, `debug`, `release`, or the game's own.",
                "type": "object",
                "additionalProperties": values,
            });
            properties.insert(WHEN.into(), when);
        }
        properties.insert(
            "$schema".into(),
            json!({"description": "The schema that editors check this file with.", "anyOf": anything_but_usually("string")}),
        );
        let mut properties = Value::from(properties);
        // Another crate may have made serde_json keep the order of insertion.
        properties.sort_all_objects();
        json_schema!({
            "$schema": match self.draft {
                Draft::Draft2020 => "https://json-schema.org/draft/2020-12/schema",
                Draft::Draft7 => "http://json-schema.org/draft-07/schema#",
            },
            "additionalProperties": false,
            "allowComments": true,
            "allowTrailingCommas": true,
            "patternProperties": {STORED_MARKS_AT_TOP: {}},
            "properties": properties,
            "title": if self.part == Part::Settings { "Settings" } else { "Build profile" },
            "type": "object",
        })
    }

    /// `values` is the schema of one table.
    fn presets(&self, values: &Value) -> Option<Value> {
        let closed = |properties: Map<_, _>| json!({"type": "object", "properties": properties, "additionalProperties": false});
        let tables = self.registry.presets.iter().map(|id| {
            let setting = self.registry.setting(*id);
            let variants =
                setting.choices().into_iter().map(|name| (name.to_owned(), values.clone()));
            (setting.key().to_owned(), closed(variants.collect()))
        });
        let mut schema = closed(tables.collect());
        schema["description"] =
            "For each preset, the values that each of its choices gives.".into();
        (!self.registry.presets.is_empty()).then_some(schema)
    }

    fn properties(&self, section: &Section) -> Map<String, Value> {
        let keys = section.keys.iter().map(|key| (key.name.clone(), self.key(key)));
        let inner = section.sections.iter().filter(|s| self.part == Part::Settings || s.has_keys());
        let inner = inner.map(|inner| (inner.name.clone(), self.section(inner)));
        let mut properties = Map::new();
        for (index, (name, mut schema)) in keys.chain(inner).enumerate() {
            schema["x-order"] = index.into();
            properties.insert(name, schema);
        }
        if section.version > 1 && self.part == Part::Settings {
            let stamp = json!({
                "description": "The version of the module that this table was written for.",
                "type": "integer",
                "minimum": 1,
                "default": section.version,
            });
            properties.insert(VERSION.into(), stamp);
        }
        let refused = section.foreign.iter().filter(|_| section.is_open);
        properties.extend(refused.map(|name| (name.clone(), false.into())));
        properties
    }

    fn section(&self, section: &Section) -> Value {
        let mut schema = json!({"properties": self.properties(section), "title": title(&section.name), "type": "object"});
        let (keyword, value) =
            if section.is_open { ("x-open", true) } else { ("additionalProperties", false) };
        schema[keyword] = value.into();
        if section.is_open && schema["properties"] == json!({}) {
            schema = json!({"anyOf": anything_but_usually("object"), "title": title(&section.name), "x-open": true});
        }
        // Only where it can occur, since beside a pattern Tombi no longer names a misspelt key.
        if section.keys.iter().any(|key| key.setting.is_per_device()) {
            schema["patternProperties"] = json!({STORED_MARKS: {}});
        }
        if !section.doc.is_empty() {
            schema["description"] = json!(section.doc);
        }
        if !section.is_visible() && !section.is_open {
            schema["doNotSuggest"] = true.into();
        }
        schema
    }

    fn key(&self, &Key { setting, is_alias, .. }: &Key) -> Value {
        let mut schema = match (self.part, setting.shape.bare()) {
            // A variant that no Cargo feature stands for, or that is not listed, cannot be built.
            (Part::Features, Form::OneOf { options, .. }) => {
                let is_buildable =
                    |name: String| ProfileValue::new(setting, &name.as_str().into()).is_ok();
                form::choices(
                    options.iter().map(|o| &**o).filter(|o| is_buildable(o.choices().concat())),
                )
            }
            _ => form::schema(setting.merge_rule(), setting.bounds(), self.draft),
        };
        if is_alias {
            (schema["deprecated"], schema["doNotSuggest"]) = (true.into(), true.into());
            schema["deprecationMessage"] = format!("Renamed to `{}`.", setting.key()).into();
        } else {
            let given = self.metadata(setting).into_iter().filter(|(_, value)| !value.is_null());
            given.for_each(|(keyword, value)| schema[keyword] = value);
            setting.default_value().into_iter().for_each(|value| schema["default"] = value.clone());
        }
        schema
    }

    /// `null` leaves a keyword out.
    fn metadata(&self, setting: &SettingInfo) -> [(&'static str, Value); 28] {
        let flag = |on: bool| json!(on.then_some(true));
        let list = |names: Vec<&str>| json!(Some(names).filter(|names| !names.is_empty()));
        let (doc, tier) = (prose::doc(setting), setting.tier());
        let variable = self.prefix.to_owned() + &variable_name(setting.key());
        [
            ("description", json!(Some(&doc).filter(|doc| !doc.is_empty()))),
            ("title", title(setting.name()).into()),
            ("markdownDescription", format!("{doc}\n\n{}", prose::facts(setting)).trim().into()),
            ("doNotSuggest", flag(setting.is_hidden())),
            ("writeOnly", flag(setting.is_secret())),
            ("x-build-variable", json!(setting.build_variable())),
            ("x-cargo-features", list(setting.cargo_features())),
            ("x-cheat", flag(setting.is_cheat())),
            ("x-confirm", flag(setting.needs_confirmation())),
            ("x-control", json!(setting.control())),
            ("x-device", flag(setting.is_per_device())),
            ("x-group", json!(setting.group())),
            ("x-label", json!(setting.label())),
            ("x-preset", flag(setting.is_preset())),
            ("x-remote", flag(setting.is_remote())),
            ("x-replicated", flag(setting.is_replicated())),
            ("x-step", json!(setting.step())),
            ("x-env", json!((!setting.is_compile_time()).then_some(variable))),
            ("x-hidden", flag(setting.is_hidden())),
            ("x-merge", flag(setting.merges_entries())),
            ("x-merge-deep", flag(setting.field.merging == Merging::DeepEntries)),
            ("x-whole", flag(setting.field.merging == Merging::Whole)),
            ("x-persist", setting.is_persistent().into()),
            ("x-requires", list(setting.requires())),
            ("x-restart", (tier != Tier::ReadWrite).into()),
            ("x-secret", flag(setting.is_secret())),
            ("x-tier", tier.to_string().into()),
            ("x-unit", json!(setting.unit())),
        ]
    }
}

/// The options of an `anyOf` that takes every value. A form needs the first, to know what to draw.
fn anything_but_usually(kind: &str) -> Value {
    json!([{"type": kind}, {}])
}

/// `Anti alias` for `anti_alias`.
fn title(name: &str) -> String {
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    first.to_uppercase() + &rest.replace(['_', '-'], " ")
}

fn conditions() -> Value {
    let (value, share) = (
        json!({"anyOf": [{"type": "boolean"}, {"type": "number"}, {"type": "string"}]}),
        json!({"type": "number", "minimum": 0, "maximum": 100}),
    );
    let tests = json!({
        "type": "object",
        "minProperties": 1,
        "additionalProperties": false,
        "properties": {
            "min": {"type": "number"},
            "max": {"type": "number"},
            "matches": {"type": "string", "description": "`*` is any text, and `?` any one character."},
            "version": {"type": "string", "description": "Such as `>=1.2`."},
            "percent": {"type": "array", "items": share, "minItems": 2, "maxItems": 2},
        },
    });
    let test = json!({"anyOf": [value, {"type": "array", "items": value}, tests]});
    json!({
        "description": "Tags for this file's `when` sections. Each is on when all its tests of the facts hold.",
        "type": "object",
        "additionalProperties": {"type": "object", "additionalProperties": test},
    })
}

/// A top-level name as a step of a JSON pointer, within a URI.
fn fragment(name: &str) -> String {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"_-~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    name.replace('~', "~0").replace('/', "~1").bytes().map(escape).collect()
}
