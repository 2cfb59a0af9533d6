//! Picks the control for a part of a setting, and the values that it offers to add.

use std::ops::Bound::{Included, Unbounded};
use std::ptr::from_ref;

use foldhash::HashMap;

use super::options::{Offer, name_of};
use super::row::Control;
use super::setting_view::SettingView;
use super::trials::Spot;
use super::variants;
use crate::value::bounds::Bounds;
use crate::value::shape::{Form, Keys, Shape};
use crate::value::{List, Text, Value, index_name};

/// A map whose keys are a plain enum has a row for each variant, if there are no more than this.
const MAX_KEYS_LISTED: usize = 128;

/// How many new values are shown to a `validate` function, in search of one that it takes.
const MAX_TRIALS: usize = 16;

type ShapeId = *const Shape;

/// What has been found out about the shapes of one setting. Each answer may decode the whole setting, so it is
/// found once for a shape, and not once for each entry of a large map.
pub(super) struct Controls<'a> {
    view: &'a SettingView<'a>,
    /// A `Control::Choice`, and the variant of each of its names.
    choices: HashMap<ShapeId, Option<(Control, Vec<ShapeId>)>>,
    names: HashMap<ShapeId, Vec<Text>>,
    /// The values to start a new part from, the best first.
    new_values: HashMap<ShapeId, Vec<Value>>,
    omitted_fields: HashMap<(ShapeId, Text), Option<Value>>,
}

impl<'a> Controls<'a> {
    pub fn new(view: &'a SettingView<'a>) -> Self {
        let (choices, names, new_values, omitted_fields) = Default::default();
        Self { view, choices, names, new_values, omitted_fields }
    }

    pub fn offer(&self, path: &[Text]) -> Option<&'a Offer> {
        self.view.offers.iter().find(|offer| offer.path == path).map(|offer| &**offer)
    }

    pub fn control(&mut self, shape: &Shape, path: &[Text], value: &Value) -> Control {
        if let Some(Offer { values, labels, .. }) = self.offer(path) {
            return Control::Choice {
                names: values.iter().map(name_of).collect(),
                labels: labels.clone(),
                docs: vec![String::new(); values.len()].into(),
                chosen: values.iter().position(|offered| offered == value),
            };
        }
        let step = self.view.setting.step();
        // A type may well be written in another form than the one that it asks for.
        match (shape.bare(), value) {
            (Form::Bool, Value::Bool(_) | Value::Null) => Control::Switch,
            (Form::Text { .. }, Value::Text(_) | Value::Null) => Control::Text,
            (Form::Number { integer, bounds, .. }, Value::Number(_) | Value::Null) => {
                let (min, max) = bounds.intersection(&self.view.bounds_at(path)).as_f64();
                Control::Number { is_integer: *integer, min, max, step }
            }
            (Form::Struct { is_duration: true, .. }, Value::Table(_) | Value::Null) => {
                Control::Number { is_integer: false, min: Included(0.0), max: Unbounded, step }
            }
            (Form::Struct { .. }, Value::Table(_) | Value::Null) | (Form::Null, _) => {
                Control::Group
            }
            (Form::Map { .. }, Value::Table(_) | Value::Null) => Control::Map,
            (Form::List { length, rest, .. }, Value::List(_) | Value::Null)
                if rest.is_none() || length.max == Some(length.min) =>
            {
                Control::Group
            }
            (Form::List { length, .. }, Value::List(list)) => Control::List {
                new_item: self.new_item(shape, path, list).map(|item| item.to_json()),
                can_remove: list.len() > length.min,
            },
            (Form::List { .. }, Value::Null) => Control::List { new_item: None, can_remove: false },
            _ => self.choice(shape, path, value).unwrap_or(Control::Other),
        }
    }

    /// The fields of a struct, or the keys of a map that always have a row, in the order of their declaration.
    pub fn fixed_names(&mut self, shape: &Shape, path: &[Text]) -> Vec<Text> {
        let spot = self.spot(path);
        let find = || {
            let mut names = match shape.bare() {
                Form::Map { keys: Keys::Named(names), .. } if !has_many_keys(shape) => {
                    names.clone()
                }
                Form::Map { keys: Keys::Text, .. } => {
                    spot.enum_keys(shape, MAX_KEYS_LISTED).unwrap_or_default()
                }
                _ => shape.fields().iter().map(|field| field.name.clone()).collect(),
            };
            if !names.is_empty() {
                spot.order_as_declared(shape, &mut names, |name| name);
            }
            names
        };
        self.names.entry(from_ref(shape)).or_insert_with(find).clone()
    }

    /// The value of the field at `path`, which its struct `shape` has left out.
    pub fn omitted_field(&mut self, shape: &Shape, path: &[Text]) -> Option<Value> {
        let (spot, name) = (self.spot(path), path.last()?.clone());
        let known = self.omitted_fields.entry((from_ref(shape), name));
        known.or_insert_with(|| spot.omitted_field()).clone()
    }

    /// A value for the part at `path`, which is `null` or absent.
    pub fn new_value(&mut self, shape: &Shape, path: &[Text]) -> Option<Value> {
        let default = self.view.after_reset.at(path).filter(|default| !default.is_null());
        let spot = self.spot(path);
        default.or_else(|| self.new_values(shape.without_option(), spot, None).first()).cloned()
    }

    /// A value for a new entry of the map at `path`. `None` if every key that it can have has a row.
    pub fn new_entry(&mut self, shape: &Shape, path: &[Text], map: &Value) -> Option<Value> {
        let Form::Map { keys, values } = shape.bare() else { return None };
        let present = map.as_table()?.iter().next();
        // It is tried under a key that the map is sure to take, if there is one.
        let key = match keys {
            _ if !self.fixed_names(shape, path).is_empty() => return None,
            Keys::Named(names) => names.first()?.clone(),
            _ => present.map_or("1".into(), |(key, _)| key.clone()),
        };
        let entry = [path, &[key]].concat();
        let (spot, sample) = (Spot { path: &entry, ..self.spot(path) }, present.map(|(_, it)| it));
        self.new_values(values.without_option(), spot, sample).first().cloned()
    }

    fn new_item(&mut self, shape: &Shape, path: &[Text], list: &List) -> Option<Value> {
        let Form::List { length, unique, .. } = shape.bare() else { return None };
        if length.max.is_some_and(|max| list.len() >= max) {
            return None;
        }
        let item = shape.item(list.len());
        let (setting, last) = (self.view.setting, [path, &[index_name(list.len())]].concat());
        let mut whole = Value::Null;
        if !self.new_values.contains_key(&from_ref(item)) {
            whole = self.view.value.clone();
            whole.put(
                path,
                Some(Value::List(list.values().cloned().chain([Value::Null]).collect())),
            );
        }
        let sample = list.values().last().or_else(|| self.view.after_reset.at(path)?.child("0"));
        let all = self.new_values(item, Spot { setting, whole: &whole, path: &last }, sample);
        all.iter().find(|new| !*unique || list.values().all(|old| old != *new)).cloned()
    }

    /// The least value, a `sample` that is in use, and then the variants without data. One that the setting's
    /// `validate` function takes comes first.
    fn new_values(&mut self, shape: &Shape, spot: Spot, sample: Option<&Value>) -> &[Value] {
        let bounds = if spot.path.is_empty() { self.view.bounds_at(&[]) } else { Bounds::NONE };
        self.new_values.entry(from_ref(shape)).or_insert_with(|| {
            let mut choices = shape.choices();
            if !choices.is_empty() {
                spot.order_as_declared(shape, &mut choices, |name| name);
            }
            let least = choices.is_empty().then(|| spot.least_valid(shape, &bounds)).flatten();
            let all = least.into_iter().chain(choices.into_iter().map(Value::from));
            let mut all: Vec<_> = all.chain(sample.cloned()).collect();
            if let Some(best) = all.iter().take(MAX_TRIALS).position(|it| spot.accepts(it)) {
                all[..=best].rotate_right(1);
            }
            all
        })
    }

    fn choice(&mut self, shape: &Shape, path: &[Text], value: &Value) -> Option<Control> {
        let spot = self.spot(path);
        let known = self.choices.entry(from_ref(shape.without_option())).or_insert_with(|| {
            let mut all = variants::named(shape)?;
            spot.order_as_declared(shape, &mut all, |(name, _)| name);
            let names: Vec<_> = all.iter().map(|(name, _)| name.clone()).collect();
            let docs = all.iter().map(|(_, it)| it.doc.clone().unwrap_or_default()).collect();
            let control = Control::Choice { labels: names[..].into(), names, docs, chosen: None };
            Some((control, all.iter().map(|(_, variant)| from_ref(*variant)).collect()))
        });
        let (mut control, all) = known.as_ref().map(|(control, all)| (control.clone(), all))?;
        if let (Control::Choice { chosen, .. }, false) = (&mut control, value.is_null()) {
            let in_force = from_ref(variants::in_force(shape, value)?);
            *chosen = all.iter().position(|variant| *variant == in_force);
        }
        Some(control)
    }

    fn spot<'p>(&self, path: &'p [Text]) -> Spot<'p>
    where
        'a: 'p,
    {
        Spot { setting: self.view.setting, whole: &self.view.value, path }
    }
}

/// Whether `shape` is a map whose keys are a large enum, such as a keyboard's keys.
pub(super) fn has_many_keys(shape: &Shape) -> bool {
    matches!(shape.bare(), Form::Map { keys: Keys::Named(names), .. } if names.len() > MAX_KEYS_LISTED)
}
