//! The game's registered keys, and what today's game would make of an older one's value.

use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::entries::Entries;
use super::error::Error;
use super::migrations::Migrations;
use super::store::Store;
use super::stored::Bytes;
use super::{key, value};
use config_core_declare::value::shape::Shape;
use config_core_declare::value::{Value, encode, shape_reader, tracer};

/// By name.
pub type RegisteredKeys = std::collections::BTreeMap<&'static str, Registered>;

/// The functions of one key's type.
#[derive(Clone, Copy)]
pub struct Registered {
    pub shape: fn() -> Arc<Shape>,
    /// Whether that comes from its `Deserialize`, and not from a schema.
    pub is_traced: bool,
    /// The bytes that a store has for this value, if the type takes it.
    pub store: fn(&Value) -> Option<Bytes>,
    read: fn(&[u8]) -> Result<Value, String>,
}

/// What becomes of an older game's value.
pub enum Fate {
    /// No migration touches it, and it is read as this.
    Read(Value),
    /// A migration deals with it, and all that this leaves can be read.
    Migrated,
    /// The game no longer has that key.
    Unregistered,
    /// It is not of the key's type, for this reason.
    Misfit(String),
    /// A migration fails on it, for this reason.
    MigrationFails(String),
}

impl Registered {
    pub(crate) fn traced<T: Serialize + DeserializeOwned>() -> Self {
        Self { is_traced: true, ..Self::of::<T>(tracer::trace_type::<T>) }
    }

    pub(crate) fn with_schema<T: Serialize + DeserializeOwned + JsonSchema>() -> Self {
        Self::of::<T>(|| shape_reader::read(SchemaGenerator::subschema_for::<T>))
    }

    fn of<T: Serialize + DeserializeOwned>(shape: fn() -> Arc<Shape>) -> Self {
        Self {
            shape,
            is_traced: false,
            store: |example| value::encode("", &T::deserialize(example).ok()?).ok(),
            read: |bytes| match value::decode::<T>("", bytes) {
                Ok(read) => encode(&read).map_err(|error| error.to_string()),
                Err(Error::WrongType { message, .. }) => Err(message),
                Err(error) => Err(error.to_string()),
            },
        }
    }
}

/// Nobody says whether a key is kept in slots, so it passes if it does in one of the two places.
pub(crate) fn fate_of(
    (keys, migrations): (&RegisteredKeys, &Migrations),
    (name, bytes): (&str, &[u8]),
    version: u32,
) -> Fate {
    let fate_in = |area: &str| {
        let (stored, mut entries) = (key::joined(area, name), Entries::new());
        entries.insert(&stored, bytes);
        entries.insert(key::VERSION, value::of_version(version).raw());
        let store = Store::in_memory(entries, migrations.version());
        let migrated = Batch::run(&store, key::GAME, |batch| {
            migrations.run(batch)?;
            batch.slot_names().iter().try_for_each(|slot| batch.check_slot(slot))?;
            Ok(batch.content())
        });
        let content = match migrated {
            Ok(content) => content,
            Err(error) => return Fate::MigrationFails(error.to_string()),
        };
        if content.get(&stored).is_some_and(|left| left.raw() == bytes) {
            let read = keys.get(name).map(|key| (key.read)(bytes));
            return read
                .map_or(Fate::Unregistered, |read| read.map_or_else(Fate::Misfit, Fate::Read));
        }
        for (stored, value) in &content {
            let name = key::in_slot(stored).map_or(&stored[key::GAME.len()..], |(_, name)| name);
            if let Some(Err(why)) = keys.get(name).map(|key| (key.read)(value.raw())) {
                return Fate::Misfit(format!("after the migration, `{name}`: {why}"));
            }
        }
        Fate::Migrated
    };
    match (fate_in(key::GAME), fate_in(&key::slot_area("slot").unwrap_or_default())) {
        (_, Fate::Migrated) => Fate::Migrated,
        (Fate::Unregistered | Fate::Misfit(_), failure @ Fate::MigrationFails(_)) => failure,
        (outside_slots, _) => outside_slots,
    }
}
