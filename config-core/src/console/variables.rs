//! A game's own variables, seen as JSON so that they are typed in and checked like settings.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::declare::codec::Codec;
use crate::declare::flaw::Flaw;
use crate::declare::shape::Shape;
use crate::declare::{Fit, shape_reader, to_json};

pub(super) struct Variable<S> {
    pub help: String,
    pub is_cheat: bool,
    pub shape: Arc<Shape>,
    /// Its value before the console first changed it.
    pub original: Option<Value>,
    pub place: Box<dyn Place<S>>,
}

pub(super) trait Place<S>: Send {
    fn get(&self, state: &mut S) -> Value;
    fn set(&self, state: &mut S, value: &Value) -> Result<(), Flaw>;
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
        let (shape, place) =
            (shape_reader::read(&Codec::of::<T, T>()), Box::new(Typed { reach, seen: None }));
        Self { help: help.into(), is_cheat: false, shape, original: None, place }
    }

    pub fn set(&self, state: &mut S, mut value: Value) -> Result<(), Flaw> {
        let mut flaws = Vec::new();
        self.shape.admit(&mut value, Fit::Whole, &mut flaws);
        flaws.into_iter().next().map_or_else(|| self.place.set(state, &value), Err)
    }
}

impl<S, T: Clone + PartialEq + Serialize + DeserializeOwned + Send> Place<S> for Typed<S, T> {
    fn get(&self, state: &mut S) -> Value {
        to_json(&*(self.reach)(state)).unwrap_or_default()
    }

    fn set(&self, state: &mut S, value: &Value) -> Result<(), Flaw> {
        let new = T::deserialize(value).map_err(Flaw::unreadable)?;
        // An `f32` that overflowed shows only on the way back.
        to_json(&new).map_err(Flaw::unreadable)?;
        *(self.reach)(state) = new;
        Ok(())
    }

    fn has_changed(&mut self, state: &mut S) -> bool {
        let now = &*(self.reach)(state);
        self.seen.as_ref() != Some(now) && self.seen.replace(now.clone()).is_some()
    }
}
