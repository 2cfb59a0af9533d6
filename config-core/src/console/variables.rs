//! A game's own variables, seen as trees so that they are typed in and checked like settings.

use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::completion::Completer;
use crate::value::bounds::Bounds;
use crate::value::check::{Check, IfAccepted};
use crate::value::shape::Shape;
use crate::value::{Value, ValueError, encode, shape_reader};

pub(super) struct Variable<S> {
    pub help: String,
    pub is_cheat: bool,
    pub completer: Option<Completer>,
    pub shape: Arc<Shape>,
    /// Its value before the console first changed it.
    pub original: Option<Value>,
    pub place: Box<dyn Place<S>>,
}

pub(super) trait Place<S>: Send {
    fn get(&self, state: &mut S) -> Value;
    fn set(&self, state: &mut S, value: &Value) -> Result<(), ValueError>;
    /// Whether it differs from the last call.
    fn has_changed(&mut self, state: &mut S) -> bool;
}

struct Typed<S, T> {
    reach: fn(&mut S) -> &mut T,
    seen: Option<T>,
}

impl<S: 'static> Variable<S> {
    pub fn new<T>(help: &str, reach: fn(&mut S) -> &mut T) -> Self
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static,
    {
        let (shape, place) = (
            shape_reader::read(SchemaGenerator::subschema_for::<T>),
            Box::new(Typed { reach, seen: None }),
        );
        Self { help: help.into(), is_cheat: false, completer: None, shape, original: None, place }
    }

    pub fn set(&self, state: &mut S, mut value: Value) -> Result<(), ValueError> {
        let mut check = Check::of_whole(&self.shape, &Bounds::NONE, &value);
        check.respell(&mut value);
        if let Some(limit) = check.mismatches.iter().find(|mismatch| {
            mismatch.if_accepted != IfAccepted::Nothing || mismatch.error.is_unknown_key()
        }) {
            return Err(limit.error.clone());
        }
        // The type decides, and the shape has the better words.
        let worded =
            |refusal| check.mismatches.first().map_or(refusal, |mismatch| mismatch.error.clone());
        self.place.set(state, &value).map_err(worded)
    }
}

impl<S, T: Clone + PartialEq + Serialize + DeserializeOwned + Send> Place<S> for Typed<S, T> {
    fn get(&self, state: &mut S) -> Value {
        encode(&*(self.reach)(state)).unwrap_or_default()
    }

    fn set(&self, state: &mut S, value: &Value) -> Result<(), ValueError> {
        let new = T::deserialize(value)?;
        // An `f32` that overflowed shows only on the way back.
        encode(&new)?;
        *(self.reach)(state) = new;
        Ok(())
    }

    fn has_changed(&mut self, state: &mut S) -> bool {
        let now = &*(self.reach)(state);
        self.seen.as_ref() != Some(now) && self.seen.replace(now.clone()).is_some()
    }
}
