//! How one layer's value joins the value beneath it.

use super::error::ValueError;
use super::kind::ProblemKind;
use super::path::Path;
use super::shape::{Form, Shape};
use super::tree::{Table, Text, Value};

/// Where a value would merge, `{"$replace": value}` gives exactly that value. An entry of a `merge`
/// map needs it to be `None`, since a plain `null` there removes the entry.
pub const REPLACE: &str = "$replace";

/// How far into a value its layers merge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merging {
    /// Not at all: the value replaces what is beneath.
    Whole,
    /// A struct merges field by field. A map, list or enum is replaced.
    Fields,
    /// A map merges entry by entry, and its values as `Fields`.
    Entries,
    /// Maps inside the map merge too.
    DeepEntries,
}

/// How the layers of one part of a value combine.
#[derive(Clone, Copy)]
pub struct MergeRule<'a> {
    pub shape: &'a Shape,
    pub merging: Merging,
    /// For the player's choices. One that was stored in parts must still open.
    pub merges_durations: bool,
}

impl<'a> MergeRule<'a> {
    #[inline]
    pub fn new(shape: &'a Shape, merging: Merging) -> Self {
        Self { shape, merging, merges_durations: false }
    }

    /// Whether a table here joins the one beneath it, rather than replacing it.
    #[inline]
    pub fn joins(self) -> bool {
        match self.shape.bare() {
            _ if self.merging == Merging::Whole => false,
            Form::Struct { is_duration, .. } => !is_duration || self.merges_durations,
            Form::Map { .. } => self.merging != Merging::Fields,
            Form::OneOf { .. } => self.shape.has_flattened_enum(),
            _ => false,
        }
    }

    pub fn joins_entries(self) -> bool {
        self.joins() && self.shape.is_map()
    }

    /// The rule for one part of `value`.
    pub fn child(self, value: Option<&Value>, name: &str) -> Self {
        let is_whole = !self.joins() || self.is_variant_field(name);
        let merging = if is_whole { Merging::Whole } else { self.merging_of_parts() };
        Self { shape: self.shape.child_in(value, name), merging, ..self }
    }

    /// The rule for a part that a dotted path names. A struct there merges even inside a list or a
    /// `whole` value, since a path asks for a patch: `--set 'points.0={"x": 1}'` keeps that `y`.
    pub fn at(self, value: Option<&Value>, path: &[Text]) -> Self {
        match path {
            [] => self,
            _ => {
                Self { shape: self.shape.at(value, path), merging: self.merging_of_parts(), ..self }
            }
        }
    }

    /// How the parts of a table merge, if the table does.
    pub fn merging_of_parts(self) -> Merging {
        match self.merging {
            Merging::DeepEntries => Merging::DeepEntries,
            _ => Merging::Fields,
        }
    }

    /// The members of `given`, if they join those beneath one by one.
    pub fn joining(self, given: &Value) -> Option<&Table> {
        given.as_table().filter(|_| self.joins() && replacement(given).is_none())
    }

    pub fn merge(self, lower: &mut Value, upper: &Value) {
        let Some(members) = self.joining(upper) else {
            *lower = replacement(upper).filter(|_| self.joins()).unwrap_or(upper).clone();
            return;
        };
        self.drop_other_variant(lower, members);
        let (has_entries, mut has_removals) = (self.joins_entries(), false);
        let table = lower.make_table();
        if table.is_empty() {
            // With nothing beneath and nothing to remove, the table serves as it is.
            if members.iter().all(|(_, member)| member.is_scalar() && !member.is_null()) {
                return *table = members.clone();
            }
            *table = Table::with_capacity(members.len());
        }
        for (name, value) in members.iter() {
            match replacement(value) {
                _ if has_entries && value.is_null() => has_removals = true,
                Some(exact) if has_entries => table.insert(name.clone(), exact.clone()),
                _ => self.child(Some(upper), name).merge(table.get_or_null(name), value),
            }
        }
        if has_removals {
            table.retain(|name, _| !members.get(name).is_some_and(Value::is_null));
        }
    }

    /// The paths of the parts of `given` that each take the place of what is beneath.
    pub fn leaves(self, given: &Value) -> Vec<Path> {
        let Some(members) = self.joining(given) else { return vec![Path::new()] };
        let mut leaves = Vec::new();
        for (name, value) in members.iter() {
            for mut leaf in self.child(Some(given), name).leaves(value) {
                leaf.insert(0, name.clone());
                leaves.push(leaf);
            }
        }
        leaves
    }

    /// The start of `path` that names one of the [`leaves`](Self::leaves) of `given`.
    pub fn leaf_holding<'p>(self, given: &Value, path: &'p [Text]) -> &'p [Text] {
        let (mut rule, mut value) = (self, given);
        for (depth, name) in path.iter().enumerate() {
            match rule.joining(value).and_then(|members| members.get(name)) {
                Some(member) => (rule, value) = (rule.child(Some(value), name), member),
                None => return &path[..depth],
            }
        }
        path
    }

    /// Whether `path` lies inside one of the [`leaves`](Self::leaves) of `given`, as an item of a list does.
    pub fn is_inside_leaf(self, given: &Value, path: &[Text]) -> bool {
        let Some((name, rest)) = path.split_first() else { return false };
        match self.joining(given) {
            Some(members) => members
                .get(name)
                .is_some_and(|it| self.child(Some(given), name).is_inside_leaf(it, rest)),
            None => true,
        }
    }

    fn is_variant_field(self, name: &str) -> bool {
        matches!(self.shape.bare(), Form::OneOf { .. })
            && self.shape.field(name).is_some_and(|field| !field.is_shared)
    }

    /// Where `upper` names another variant of a flattened enum, takes the fields of the old one out
    /// of `lower`. Two variants must never mix.
    fn drop_other_variant(self, lower: &mut Value, upper: &Table) {
        let (Form::OneOf { options, .. }, Value::Table(old)) = (self.shape.bare(), lower) else {
            return;
        };
        let suits = |option: &Shape, name: &str, value: &Value| match option.field(name) {
            Some(field) => !matches!(&field.shape.form, Form::Const(tag) if tag != value),
            None => !self.is_variant_field(name),
        };
        let kept_tags = old.iter().filter(|(n, _)| self.shape.is_tag(n) && !upper.contains(n));
        let decided: Vec<_> = upper.iter().chain(kept_tags).collect();
        let possible: Vec<_> =
            options.iter().filter(|o| decided.iter().all(|(n, v)| suits(o, n, v))).collect();
        // There is more than one only if the struct flattens a second enum, which is to stay.
        let variant =
            possible.into_iter().max_by_key(|o| old.iter().filter(|(n, v)| suits(o, n, v)).count());
        if let Some(variant) = variant {
            old.retain(|name, _| !self.is_variant_field(name) || variant.field(name).is_some());
        }
    }
}

/// The value inside `{"$replace": value}`.
pub fn replacement(value: &Value) -> Option<&Value> {
    value.as_table().filter(|table| table.len() == 1)?.get(REPLACE)
}

pub fn replacing(value: Value) -> Value {
    Value::Table(Table::from_iter([(REPLACE.into(), value)]))
}

/// Changes the part of `value` at `path`, which is made if it is not there yet. A path into another
/// variant of an enum switches to it, as a new tag does.
pub fn change_at(
    shape: &Shape,
    value: &mut Value,
    path: &[Text],
    change: impl FnOnce(&mut Value),
) -> Result<(), ValueError> {
    let Some((name, rest)) = path.split_first() else {
        change(value);
        return Ok(());
    };
    let inner = shape.child_in(Some(value), name);
    let is_index = name.parse::<usize>().is_ok();
    if is_index && value.child(name).is_none() && !matches!(value, Value::Table(_)) {
        let length = if let Value::List(list) = value { Some(list.len()) } else { None };
        if length.is_some() || matches!(shape.bare(), Form::List { .. }) {
            let message = format!("the list has only {} items", length.unwrap_or(0));
            return Err(ValueError::new(ProblemKind::NoSuchPart, message).under(&path[..1]));
        }
    }
    if value.child(name).is_none() && names_a_variant(shape, name) {
        value.make_table().retain(|other, _| shape.field(other).is_some_and(|f| f.is_shared));
    }
    let part = match value.child(name) {
        Some(_) => value.child_mut(name),
        None => Some(value.make_table().get_or_null(name)),
    };
    if let Some(part) = part {
        change_at(inner, part, rest, change).map_err(|error| error.under(&path[..1]))?;
    }
    if shape.is_tag(name)
        && let Some(variant) = shape.variant_of(value)
    {
        value.make_table().retain(|field, _| variant.child(field).is_some());
    }
    Ok(())
}

/// Whether `name` is the key that holds a variant's data, as in `{"Full": {…}}`.
fn names_a_variant(shape: &Shape, name: &str) -> bool {
    let Form::OneOf { options, .. } = shape.bare() else {
        return matches!(shape.bare(), Form::Variant { .. });
    };
    options.iter().any(|option| match &option.form {
        Form::Variant { name: variant, .. } => variant == name,
        _ => {
            let mut own = option.fields().iter().filter(|field| !field.is_shared);
            shape.has_flattened_enum()
                && !shape.is_tag(name)
                && own.next().is_some_and(|field| field.name == name)
                && own.next().is_none()
        }
    })
}

/// Refuses a path to a field that the variant in force lacks, which serde would pass over in silence.
pub fn check_variant(shape: &Shape, value: &Value, path: &[Text]) -> Result<(), ValueError> {
    let Some((name, rest)) = path.split_first() else { return Ok(()) };
    let Some(part) = value.child(name) else { return Ok(()) };
    let lacks_it = |variant: &Shape| variant.child(name).is_none();
    if shape.field(name).is_some() && shape.variant_of(value).is_some_and(lacks_it) {
        let error =
            ValueError::new(ProblemKind::NoSuchPart, "the variant in force has no such field");
        return Err(error.with_help(Some("choose the variant too".into())).under(&path[..1]));
    }
    check_variant(shape.child_in(Some(value), name), part, rest).map_err(|e| e.under(&path[..1]))
}

/// Puts `upper` over `lower` where nothing is known of their types: tables join.
pub fn union(lower: &mut Value, upper: &Value) {
    match (lower, upper) {
        (Value::Table(lower), Value::Table(upper)) => {
            upper.iter().for_each(|(name, value)| union(lower.get_or_null(name), value));
        }
        (lower, upper) => *lower = upper.clone(),
    }
}
