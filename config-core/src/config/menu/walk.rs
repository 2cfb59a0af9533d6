//! Goes through a setting's value, and makes a row of each part.

use serde_json::Value as Json;

use super::controls::{Controls, has_many_keys};
use super::row::{Control, Lock, Row};
use super::setting_view::SettingView;
use super::{bindings, color, input, variants};
use crate::declare::Tier;
use crate::stack::Origin;
use crate::value::diff::{common_path, part_names};
use crate::value::shape::{Form, Shape};
use crate::value::{MAX_DEPTH, Path, Text, Value, index_name, path};

struct Walk<'a> {
    view: &'a SettingView<'a>,
    controls: Controls<'a>,
    doc: String,
    /// To the part that is being visited.
    path: Path,
    rows: &'a mut Vec<Row>,
}

/// A part, and what it inherits from those that hold it.
#[derive(Clone, Copy)]
struct Part<'a> {
    shape: &'a Shape,
    role: Role,
    parent: Option<usize>,
    hint: Option<&'a str>,
    doc: Option<&'a str>,
    is_detail: bool,
    /// Whether it is in a map whose keys are the inputs, so that it is no binding itself.
    is_bound_to: bool,
    /// How many names of the path lead to the innermost map or struct. `None` stands for the module.
    scope: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A whole setting, a field, a place in an array, or a variant's data.
    Fixed,
    Entry,
    Item,
}

pub(super) fn add_rows(view: &SettingView, rows: &mut Vec<Row>) {
    let (setting, controls) = (view.setting, Controls::new(view));
    let whole = Part {
        shape: &setting.shape,
        role: Role::Fixed,
        parent: None,
        hint: setting.control(),
        doc: None,
        is_detail: false,
        is_bound_to: false,
        scope: None,
    };
    Walk { view, controls, doc: setting.doc(), path: Path::new(), rows }.visit(whole, &view.value);
}

impl<'a> Walk<'a> {
    fn visit(&mut self, mut part: Part<'a>, value: &Value) {
        let shape = part.shape;
        let own_hint = shape.control.as_deref().or(shape.without_option().control.as_deref());
        part.hint = own_hint.or(part.hint);
        let control = match self.path.len() {
            MAX_DEPTH.. => Control::Other,
            _ => self.controls.control(shape, &self.path, value),
        };
        let has_hint = |hint| part.hint == Some(hint) && !part.is_detail;
        let color = has_hint("color").then(|| color::read(value)).flatten();
        let has_bindings = has_hint(bindings::HINT) && !part.is_bound_to;
        let is_input = has_bindings && bindings::is_one_input(shape);
        let is_one_control = color.is_some() || is_input;

        let mut inner = Part { is_detail: part.is_detail || is_one_control, ..part };
        inner.is_bound_to |= has_many_keys(shape);
        let has_row = control != Control::Group
            || part.role != Role::Fixed
            || matches!(shape.form, Form::Optional(_))
            || is_one_control;
        let has_parts = !value.is_scalar()
            && self.controls.offer(&self.path).is_none()
            && !matches!(control, Control::Other | Control::Number { .. });
        let is_list = matches!(control, Control::List { .. });
        if has_row {
            let is_absent_array = value.is_null() && matches!(shape.bare(), Form::List { .. });
            let is_list_of_inputs = (is_list || is_absent_array)
                && has_bindings
                && bindings::is_one_input(shape.item(0));
            let mut row = self.row(part, control, value);
            row.color = color;
            row.is_binding = is_input || is_list_of_inputs || has_bindings && has_many_keys(shape);
            row.binding_scope = (is_input || is_list_of_inputs).then(|| self.scope_key(part));
            inner.parent = Some(self.rows.len());
            self.rows.push(row);
        }
        if has_parts {
            self.visit_parts(inner, is_list, value);
        }
    }

    /// `holder` has the shape of `value`, and what its parts inherit.
    fn visit_parts(&mut self, holder: Part<'a>, is_list: bool, value: &Value) {
        let shape = holder.shape.without_option();
        let fixed = Part { role: Role::Fixed, ..holder };
        match (&shape.form, value) {
            (_, Value::List(list)) => {
                let role = if is_list { Role::Item } else { Role::Fixed };
                for (index, item) in list.values().enumerate() {
                    let part = Part { shape: shape.item(index), role, ..holder };
                    self.visit_at(index_name(index), part, item);
                }
            }
            (Form::Map { values, .. }, _) => {
                let scope = Some(self.path.len());
                for name in self.entry_names(shape, value) {
                    let entry = value.child(&name).unwrap_or(&Value::Null);
                    self.visit_at(
                        name,
                        Part { shape: values, role: Role::Entry, scope, ..holder },
                        entry,
                    );
                }
            }
            (Form::Struct { .. }, _) => self.visit_fields(Part { shape, ..fixed }, value),
            _ => match variants::in_force(shape, value) {
                Some(Shape { form: Form::Variant { name, data }, doc, .. }) => {
                    let part = Part { shape: data, doc: doc.as_deref().or(holder.doc), ..fixed };
                    self.visit_at(name.clone(), part, value.child(name).unwrap_or(&Value::Null));
                }
                Some(variant) => self.visit_fields(Part { shape: variant, ..fixed }, value),
                None => {}
            },
        }
    }

    fn visit_fields(&mut self, holder: Part<'a>, value: &Value) {
        let (shape, scope) = (holder.shape, Some(self.path.len()));
        let mut names = self.controls.fixed_names(shape, &self.path);
        // A flattened map adds members that are no fields.
        names.extend(part_names(value, value).into_iter().filter(|it| shape.field(it).is_none()));
        for name in names {
            // A tag is shown by the enum's own row.
            let inner = shape.child(&name).filter(|it| !matches!(it.form, Form::Const(_)));
            let field = value.child(&name).cloned().or_else(|| {
                let path = [&self.path, std::slice::from_ref(&name)].concat();
                self.controls.omitted_field(shape, &path)
            });
            // A field that is left out, and whose value cannot be guessed, has `null`.
            let field = field.unwrap_or_default();
            if let Some(inner) = inner {
                let doc = inner.doc.as_deref().or(holder.doc);
                self.visit_at(name, Part { shape: inner, doc, scope, ..holder }, &field);
            }
        }
    }

    fn visit_at(&mut self, name: Text, part: Part<'a>, value: &Value) {
        self.path.push(name);
        self.visit(part, value);
        self.path.pop();
    }

    /// Those of the default come first, so that an entry keeps its place when the player removes it.
    fn entry_names(&mut self, shape: &Shape, map: &Value) -> Vec<Text> {
        let fixed = self.controls.fixed_names(shape, &self.path);
        if !fixed.is_empty() {
            return fixed;
        }
        let default = self.view.after_reset.at(&self.path).filter(|it| it.as_table().is_some());
        part_names(default.unwrap_or(map), map)
    }

    fn scope_key(&self, part: Part) -> String {
        let setting = self.view.setting;
        part.scope.map_or_else(|| setting.module().into(), |end| setting.key_at(&self.path[..end]))
    }

    fn row(&mut self, part: Part, control: Control, value: &Value) -> Row {
        let (view, shape, path) = (self.view, part.shape, &self.path);
        let (setting, offer) = (view.setting, self.controls.offer(path));
        let is_seconds = shape.is_duration();
        let json = |value: &Value| match is_seconds.then(|| input::seconds(value)).flatten() {
            Some(seconds) => Json::from(seconds),
            None => value.to_json(),
        };
        let differs_in = |other: &Value| other.at(path) != view.value.at(path);
        let can_be_reset =
            common_path(&setting.shape, &view.value, &view.after_reset, path).len() == path.len();
        let default = match view.after_reset.at(path) {
            None if part.role == Role::Entry => Some(&Value::Null),
            default => default,
        };
        let new_value = match control {
            Control::Other => None,
            _ if offer.is_some() => None,
            _ if value.is_null() => self.controls.new_value(shape, path),
            _ => self.controls.new_entry(shape, path, value),
        };
        let source = view.source_of(path);
        let forced = source.filter(|source| source.layer.is_forced());
        let is_offered = |value: &Value| offer.is_some_and(|offer| offer.values.contains(value));
        Row {
            key: setting.key_at(path),
            setting: setting.clone(),
            path: path.iter().map(ToString::to_string).collect(),
            parent: part.parent,
            label: path::join(setting.label().unwrap_or(setting.key()), path),
            group: setting.group().unwrap_or(setting.module()).into(),
            help: part.doc.unwrap_or(&self.doc).into(),
            control,
            hint: part.hint.map(str::to_owned),
            unit: is_seconds.then_some("s").or(setting.unit()).map(str::to_owned),
            is_optional: (matches!(shape.form, Form::Optional(_)) || part.role == Role::Entry)
                && !is_offered(&Value::Null),
            value: json(value),
            default: default.filter(|_| can_be_reset).map(json),
            new_value: new_value.as_ref().map(json),
            origin: source.map_or(Origin::Default, |source| source.origin.clone()),
            pending: (setting.tier() == Tier::ReadOnly && differs_in(&view.running))
                .then(|| json(value)),
            is_changed: differs_in(&view.unedited),
            is_custom: view.is_custom,
            is_unavailable: offer.is_some() && !value.is_null() && !is_offered(value),
            lock: forced.map(|source| Lock::Forced(source.forcer())).or_else(|| view.lock.clone()),
            color: None,
            is_binding: false,
            is_detail: part.is_detail,
            conflicts: Vec::new(),
            binding_scope: None,
        }
    }
}
