//! The player's layer: what is stored for a `persist` setting, and how a write changes it.

use serde_json::{Map, Value};

use crate::Error;
use crate::declare::Fit;
use crate::declare::registry::{Entry, Registry, SettingId, aliases};
use crate::declare::shape::Shape;
use crate::load::layer::{Content, Layer, Stored};
use crate::load::patch::{merges, table};
use crate::load::{Level, Rank};

pub(crate) const RANK: Rank = Rank(Level::Player, 0);

/// Keys with their new values. `None` deletes one.
pub(crate) type Edits = Vec<(String, Option<Value>)>;

/// Where the choices are kept. It is a trait so that only its implementation needs `userdata`.
pub(crate) trait Choices: Send + Sync {
    fn all(&self) -> Result<Stored, Error>;
    fn get(&self, key: &str) -> Result<Option<Value>, Error>;
    fn edit(&self, edits: &Edits) -> Result<(), Error>;
}

/// Reads the layer, after moving what is stored under an alias to the current key.
pub(crate) fn layer(store: &dyn Choices, registry: &Registry) -> Result<Layer, Error> {
    let mut stored = store.all()?;
    for (former, value) in &mut stored {
        if let Some(Entry::Alias(id)) = registry.names.entry(former)
            && let (key, Ok(value)) = (registry.setting(id).key(), &value)
            && store.get(key)?.is_none()
        {
            store.edit(&edits(registry, id, Some(value.clone())))?;
            *former = key.to_owned();
        }
    }
    Ok(Layer { rank: RANK, name: "player".into(), content: Content::Stored(stored).into() })
}

/// Stores a setting's value under its key, and under no former one.
pub(crate) fn edits(registry: &Registry, id: SettingId, value: Option<Value>) -> Edits {
    let setting = registry.setting(id);
    let former = aliases(&registry.modules[id.module].mount, setting).map(|key| (key, None));
    former.chain([(setting.key().to_owned(), value)]).collect()
}

/// What the player chose in going from `before` to `after`: of a value that merges, only the parts
/// that differ, and the part that was `named`.
pub(crate) fn chosen(
    shape: &Shape,
    fit: Fit,
    before: &Value,
    after: &Value,
    named: &[String],
) -> Value {
    let Some((before, after)) =
        before.as_object().zip(after.as_object()).filter(|_| merges(shape, fit))
    else {
        return after.clone();
    };
    let is_named = |name: &String| named.first() == Some(name);
    let mut parts = Map::new();
    for (name, new) in
        after.iter().filter(|(name, new)| is_named(name) || before.get(*name) != Some(new))
    {
        let rest = if is_named(name) { &named[1..] } else { &[] };
        let both = shape
            .child(name)
            .zip(before.get(name))
            .filter(|(_, old)| *old != new || !rest.is_empty());
        let part = both.map(|(shape, old)| chosen(shape, Fit::Part, old, new, rest));
        parts.insert(name.clone(), part.unwrap_or_else(|| new.clone()));
    }
    let removed = before.keys().chain(named.first()).filter(|name| !after.contains_key(*name));
    parts.extend(removed.map(|name| (name.clone(), Value::Null)));
    parts.into()
}

/// Adds a new choice to the stored ones. Unlike a merge it keeps `null`, which is a choice too.
pub(crate) fn remember(shape: &Shape, fit: Fit, stored: &mut Value, choice: Value) {
    match choice {
        Value::Object(parts) if merges(shape, fit) => {
            for (name, part) in parts {
                let (shape, slot) = (shape.child(&name), table(stored).entry(name));
                let slot = slot.or_insert(Value::Null);
                match shape {
                    Some(shape) => remember(shape, Fit::Part, slot, part),
                    None => *slot = part,
                }
            }
            table(stored);
        }
        whole => *stored = whole,
    }
}

/// Takes the part at `path` out of what is stored, and gives the rest. Inside a value that does
/// not merge, the part takes the value that it has `beneath`.
pub(crate) fn forget(
    shape: &Shape,
    fit: Fit,
    mut stored: Value,
    path: &[String],
    beneath: &Value,
) -> Option<Value> {
    let (name, rest) = path.split_first()?;
    if let Some(parts) = stored.as_object_mut().filter(|_| merges(shape, fit)) {
        let part = parts.remove(name).zip(shape.child(name));
        let left =
            part.and_then(|(part, shape)| forget(shape, Fit::Part, part, rest, &beneath[name]));
        parts.extend(left.map(|left| (name.clone(), left)));
        return (!parts.is_empty()).then_some(stored);
    }
    let pointer = |path: &[String]| -> String {
        path.iter().map(|name| format!("/{}", name.replace('~', "~0").replace('/', "~1"))).collect()
    };
    let (last, parent) = path.split_last()?;
    match (beneath.pointer(&pointer(path)), stored.pointer_mut(&pointer(parent))) {
        (None, Some(Value::Object(entries))) => drop(entries.remove(last)),
        (Some(value), Some(Value::Object(entries))) => {
            drop(entries.insert(last.clone(), value.clone()))
        }
        (Some(value), Some(list)) => list
            .pointer_mut(&pointer(&path[parent.len()..]))
            .into_iter()
            .for_each(|item| *item = value.clone()),
        _ => {}
    }
    Some(stored)
}

#[cfg(feature = "userdata")]
impl Choices for crate::UserData {
    fn all(&self) -> Result<Stored, Error> {
        let read = |key: String| match self.get(&key) {
            Err(crate::userdata::Error::WrongType { message, .. }) => Ok((key, Err(message))),
            value => Ok((key, Ok(value?.unwrap_or_default()))),
        };
        self.keys("")?.into_iter().map(read).collect()
    }

    fn get(&self, key: &str) -> Result<Option<Value>, Error> {
        match self.get(key) {
            Err(crate::userdata::Error::WrongType { .. }) => Ok(None),
            value => Ok(value?),
        }
    }

    fn edit(&self, edits: &Edits) -> Result<(), Error> {
        Ok(self.overwrite(edits)?)
    }
}
