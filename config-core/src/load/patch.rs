//! One layer's say about one setting, and how it changes the value beneath it.

use std::sync::Arc;

use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::{Origin, Source};
use crate::declare::codec::Erased;
use crate::declare::flaw::{Fault, Flaw};
use crate::declare::shape::{Form, Shape};
use crate::declare::{Fit, SettingInfo};

/// One setting's patches, lowest first. Most have just one.
pub(crate) type Patches = SmallVec<[Patch; 1]>;

#[derive(Clone)]
pub(crate) struct Patch {
    pub source: Arc<Source>,
    /// The part of the setting's value that it gives; empty for all of it.
    pub path: Vec<String>,
    pub value: Value,
    /// Takes the place of what is beneath, as a write does, where a file's value would merge.
    pub replaces: bool,
    /// The very value of a typed write, which JSON may not hold in full.
    pub typed: Option<Box<Erased>>,
    /// The former key, if that is what was written.
    pub alias: Option<Arc<str>>,
    /// Set aside because it breaks its module's `validate`.
    pub rejected: bool,
}

impl Patch {
    pub fn new(source: Arc<Source>, path: Vec<String>, value: Value) -> Self {
        Self { source, path, value, replaces: false, typed: None, alias: None, rejected: false }
    }

    pub fn is_used(&self) -> bool {
        self.source.active && !self.rejected
    }

    /// Puts it above the earlier patches of its layer. But where a file, a `when` section or the
    /// environment has both names of a key, the current one wins.
    pub fn join(self, patches: &mut Patches) {
        if patches.is_empty() {
            return patches.push(self);
        }
        let Source { rank, origin, .. } = &*self.source;
        let mut place = patches.partition_point(|lower| lower.source.rank <= *rank);
        if self.alias.is_some() && *origin != Origin::Override {
            let is_rival = |other: &&Patch| {
                other.alias.is_none()
                    && (other.source.rank, other.source.origin.tag()) == (*rank, origin.tag())
            };
            place -= patches[..place].iter().rev().take_while(is_rival).count();
        }
        patches.insert(place, self);
    }

    /// Whether what lies beneath it still counts.
    pub fn is_partial(&self, setting: &SettingInfo) -> bool {
        !self.path.is_empty() || merges(&setting.shape, setting.fit(&[]))
    }

    pub fn apply(&self, setting: &SettingInfo, value: &mut Value) -> Result<(), Flaw> {
        let removal = self.path.split_last().filter(|_| self.removes(setting));
        let path = removal.map_or(&self.path[..], |(_, parent)| parent);
        let (shape, target) = reach(&setting.shape, value, path)?;
        match (removal, target) {
            (Some((name, _)), Value::Object(map)) => drop(map.remove(name)),
            (Some(_), _) => {}
            (None, target) if self.replaces => *target = self.value.clone(),
            (None, target) => merge(shape, setting.fit(path), target, &self.value),
        }
        Ok(())
    }

    fn removes(&self, setting: &SettingInfo) -> bool {
        let is_a_value = || setting.shape.at(&self.path).is_some_and(Shape::is_nullable);
        let merges = setting.field.merge && self.path.len() == 1;
        self.value.is_null() && setting.is_entry(&self.path) && (merges || !is_a_value())
    }
}

/// Whether a layer's table joins the one beneath it, rather than replacing it.
pub(crate) fn merges(shape: &Shape, fit: Fit) -> bool {
    match shape.bare() {
        Form::Struct { .. } => true,
        Form::Map { .. } => fit == Fit::Entries,
        _ => false,
    }
}

pub(crate) fn merge(shape: &Shape, fit: Fit, lower: &mut Value, upper: &Value) {
    let Some(upper) = upper.as_object().filter(|_| merges(shape, fit)) else {
        *lower = upper.clone();
        return;
    };
    let lower = table(lower);
    for (name, value) in upper {
        if fit == Fit::Entries && value.is_null() {
            lower.remove(name);
        } else if let Some(shape) = shape.child(name) {
            merge(shape, Fit::Part, lower.entry(name).or_insert(Value::Null), value);
        }
    }
}

/// The table in `slot`, which takes the place of anything else that is there.
pub(crate) fn table(slot: &mut Value) -> &mut Map<String, Value> {
    match slot {
        Value::Object(table) => table,
        other => {
            *other = Map::new().into();
            table(other)
        }
    }
}

/// Puts `upper` over `lower` where nothing is known of their types: tables join.
pub(crate) fn union(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) => {
            upper.into_iter().for_each(|(k, v)| union(lower.entry(k).or_insert(Value::Null), v));
        }
        (lower, upper) => *lower = upper,
    }
}

/// `value` inside one table for each name in `path`.
pub(crate) fn nested<'a>(path: impl DoubleEndedIterator<Item = &'a str>, value: Value) -> Value {
    path.rev().fold(value, |value, name| Map::from_iter([(name.to_owned(), value)]).into())
}

/// The part at `path`, made if it is not there yet.
fn reach<'a>(
    mut shape: &'a Shape,
    mut value: &'a mut Value,
    path: &[String],
) -> Result<(&'a Shape, &'a mut Value), Flaw> {
    for (depth, name) in path.iter().enumerate() {
        let parent = shape;
        shape =
            parent.child(name).ok_or_else(|| parent.unknown_part(name).under(&path[..depth]))?;
        if is_variant(parent, name) && value.get(name).is_none() {
            *value = Value::Null;
        }
        value = match value {
            Value::Array(items) => {
                let beyond = Fault::Refused(format!("the list has only {} items", items.len()));
                let item = name.parse().ok().and_then(|index: usize| items.get_mut(index));
                item.ok_or_else(|| Flaw::new(beyond).under(&path[..=depth]))?
            }
            other => table(other).entry(name).or_insert(Value::Null),
        };
    }
    Ok((shape, value))
}

fn is_variant(shape: &Shape, wanted: &str) -> bool {
    match shape.bare() {
        Form::Variant { name, .. } => name == wanted,
        Form::OneOf(options) => options.iter().any(|option| is_variant(option, wanted)),
        _ => false,
    }
}
