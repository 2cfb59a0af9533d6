//! From a value to RON text.

use ron::extensions::Extensions;

use super::read::{self, DOLLAR, has_choice, has_variant};
use super::scan::{is_in_name, is_in_raw_name};
use crate::declare::SettingInfo;
use crate::declare::erased::Erased;
use crate::edit::compare::same;
use crate::types::Expected;
use crate::value::merge::REPLACE;
use crate::value::shape::{Form, Keys};
use crate::value::{Item, Span, Table, Text, Value};

/// What the ron crate writes for a setting's whole value, and that text as a tree. A layer may give only a part of
/// the value, and takes from here its `Some(`, its newtypes' brackets and the spelling of its keys.
pub(super) struct Model {
    text: String,
    root: Item,
}

/// One spot of a value.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub expected: Expected<'a>,
    /// The model's text, with its value here and where that stands.
    model: Option<(&'a str, &'a Value, Span)>,
}

pub(super) struct Printer<'a> {
    pub extensions: Extensions,
    /// One level of indentation.
    pub step: &'a str,
}

pub(super) fn one_line(value: &Value, expected: Expected) -> String {
    Printer { extensions: Extensions::empty(), step: "" }.value(value, Spot::new(expected), None)
}

/// In quotes if no field can have that name, and its table must then be a map.
pub(super) fn field_name(name: &str) -> String {
    match name.strip_prefix('$') {
        Some(own) if own.chars().all(is_in_name) => format!("{DOLLAR}{own}"),
        _ if name.is_empty() || name.starts_with(DOLLAR) || !name.chars().all(is_in_raw_name) => {
            quoted(name)
        }
        _ if name.chars().all(is_in_name)
            && !name.starts_with(|first: char| first.is_numeric())
            && !["true", "false", "None", "inf", "NaN"].contains(&name) =>
        {
            name.into()
        }
        _ => format!("r#{name}"),
    }
}

pub(super) fn quoted(text: &str) -> String {
    ron::to_string(text).unwrap_or_default()
}

impl<'a> Spot<'a> {
    pub fn new(expected: Expected<'a>) -> Self {
        Self { expected, model: None }
    }

    pub fn with_model(self, model: Option<&'a Model>) -> Self {
        Self {
            model: model
                .map(|Model { text, root }| (&**text, &root.value, root.span))
                .or(self.model),
            ..self
        }
    }

    pub fn member(self, table: &Value, name: &str) -> Self {
        let member =
            self.model.and_then(|(text, value, _)| Some((text, value.as_table()?.member(name)?)));
        Self {
            expected: self.expected.member(Some(table), name),
            model: member.map(|(text, it)| (text, &it.value, it.span)),
        }
    }

    pub fn item(self, index: usize) -> Self {
        let item = self.model.and_then(|(text, value, _)| match value {
            Value::List(list) => Some((text, list.items().get(index)?)),
            _ => None,
        });
        Self {
            expected: self.expected.item(index),
            model: item.map(|(text, it)| (text, &it.value, it.span)),
        }
    }

    /// The key of a member, in curly brackets or in round ones.
    pub fn key(self, name: &str, is_curly: bool) -> String {
        if !is_curly {
            return field_name(name);
        }
        let modelled = self.model.and_then(|(text, value, _)| {
            Some(&text[value.as_table()?.member(name)?.key_span.range()])
        });
        match (modelled, self.expected.shape().bare()) {
            (Some(key), _) => key.into(),
            (_, Form::Map { keys: keys @ Keys::Integer { .. }, .. }) if keys.accept(name) => {
                name.into()
            }
            (_, Form::Map { keys: keys @ Keys::Named(_), .. }) if keys.accept(name) => {
                field_name(name)
            }
            _ => quoted(name),
        }
    }

    /// What the model has before and after the elements of a value like this one, such as `Some((` and `))`.
    fn frame(self, value: &Value) -> Option<(&'a str, &'a str)> {
        let (text, model, span) = self.model?;
        let (first, last) = match (model, value) {
            (Value::List(model), Value::List(_)) => {
                (model.items().first()?.span, model.items().last()?.span)
            }
            (Value::Table(model), Value::Table(table)) if !table.contains(REPLACE) => {
                let (first, last) = (&model.members().first()?.1, &model.members().last()?.1);
                (if is_variant(text, model) { first.span } else { first.key_span }, last.span)
            }
            _ => return None,
        };
        Some((
            &text[span.range().start..first.range().start],
            &text[last.range().end..span.range().end],
        ))
    }
}

/// Whether a table was written as `Name(…)`, where the name is its one key.
pub(super) fn is_variant(text: &str, table: &Table) -> bool {
    let [(_, only)] = table.members() else { return false };
    text.get(only.key_span.range().end..only.span.range().start)
        .is_some_and(|gap| !gap.contains(':'))
}

/// The value that `held` makes over the default. A layer may give only a part of it.
pub(super) fn whole_value(setting: &SettingInfo, held: &Value) -> Option<Erased> {
    let mut whole = setting.tree_or_null(setting.default().as_ref());
    setting.merge_rule().merge(&mut whole, held);
    setting.decode(&whole).ok()
}

impl Printer<'_> {
    /// `None` unless `spot` is a setting's, and its type can write the value that `held` makes.
    pub fn model(&self, held: &Value, spot: Spot) -> Option<Model> {
        let Expected::Setting(setting) = spot.expected else { return None };
        let options = ron::Options::default().with_default_extension(self.extensions);
        let text = (setting.codec.ron?)(&*whole_value(setting, held)?, options, None)?;
        // The crate writes a `char` as it is, even a NUL or a line break.
        let escaped =
            |it: char| if it.is_control() { it.escape_unicode().to_string() } else { it.into() };
        let text: String = text.chars().map(escaped).collect();
        Some(Model { root: read::value(&text, spot.expected)?, text })
    }

    /// With `indent`, which is that of the value's line, a table gets a line for each member.
    pub fn value(&self, value: &Value, spot: Spot, indent: Option<&str>) -> String {
        let model = self.model(value, spot);
        let spot = spot.with_model(model.as_ref());
        let is_leaf = value.is_scalar()
            || matches!(value, Value::List(list) if list.is_empty())
            || value.as_table().is_some_and(Table::is_empty);
        match (spot.model, spot.frame(value)) {
            // Bytes have no brackets to go by.
            (Some((text, model, span)), _)
                if (is_leaf || text[span.range()].contains("b\"")) && same(model, value) =>
            {
                text[span.range()].into()
            }
            (_, Some((before, after))) => {
                format!("{before}{}{after}", self.elements(value, spot, before, indent))
            }
            _ if value.is_null() => {
                if has_choice(spot.expected, "None") && !spot.expected.shape().is_nullable() {
                    "()"
                } else {
                    "None"
                }
                .into()
            }
            _ => {
                let text = self.by_shape(value, spot, indent);
                let is_optional = matches!(spot.expected.shape().form, Form::Optional(_));
                if is_optional && !self.extensions.contains(Extensions::IMPLICIT_SOME) {
                    format!("Some({text})")
                } else {
                    text
                }
            }
        }
    }

    /// For a section, and for a value that has no model.
    fn by_shape(&self, value: &Value, spot: Spot, indent: Option<&str>) -> String {
        let (before, after) = match value {
            Value::Text(name) if has_choice(spot.expected, name) => return field_name(name),
            Value::Text(text) => return quoted(text),
            Value::List(_)
                if spot.expected.allows(
                    |it| matches!(it, Form::List { length, .. } if length.max == Some(length.min)),
                ) =>
            {
                ("(", ")")
            }
            Value::List(_) => ("[", "]"),
            Value::Table(table) => match table.members() {
                [(name, data)] if has_variant(spot.expected, name) => {
                    return format!(
                        "{}({})",
                        field_name(name),
                        self.value(&data.value, spot.member(value, name), indent)
                    );
                }
                _ if is_struct(table, spot.expected) => ("(", ")"),
                _ => ("{", "}"),
            },
            scalar => return scalar.to_string(),
        };
        format!("{before}{}{after}", self.elements(value, spot, before, indent))
    }

    /// All that stands after `before`, up to the closing bracket.
    fn elements(&self, value: &Value, spot: Spot, before: &str, indent: Option<&str>) -> String {
        let table = match value {
            Value::Table(table) => table,
            Value::List(list) => {
                let items = list
                    .values()
                    .enumerate()
                    .map(|(index, item)| self.value(item, spot.item(index), None));
                return items.collect::<Vec<_>>().join(", ");
            }
            _ => return String::new(),
        };
        if let (Some((text, Value::Table(model), _)), [(name, data)]) =
            (spot.model, table.members())
            && is_variant(text, model)
        {
            return self.value(&data.value, spot.member(value, name), None);
        }
        let inner =
            indent.map(|indent| format!("{indent}{}", self.step)).filter(|_| !table.is_empty());
        let member = |(name, _): (&Text, _)| {
            self.member(value, name, spot, before.ends_with('{'), inner.as_deref())
        };
        match (indent, &inner) {
            (Some(indent), Some(inner)) => {
                table.iter().map(|it| format!("\n{inner}{},", member(it))).collect::<String>()
                    + "\n"
                    + indent
            }
            _ => table.iter().map(member).collect::<Vec<_>>().join(", "),
        }
    }

    /// `spot` is that of `table`.
    pub fn member(
        &self,
        table: &Value,
        name: &str,
        spot: Spot,
        is_curly: bool,
        indent: Option<&str>,
    ) -> String {
        let value = table.child(name).unwrap_or(&Value::Null);
        format!(
            "{}: {}",
            spot.key(name, is_curly),
            self.value(value, spot.member(table, name), indent)
        )
    }
}

/// Whether round brackets suit the table, and can hold its keys.
pub(super) fn is_struct(table: &Table, expected: Expected) -> bool {
    let is_section = expected.rule().is_none();
    let is_field = |name: &Text| {
        !field_name(name).starts_with('"')
            && (is_section || !name.starts_with('$') || name == REPLACE)
    };
    let is_declared = is_section || expected.allows(|form| matches!(form, Form::Struct { .. }));
    is_declared && table.keys().all(is_field)
}
