//! Runs the game's `validate` functions.
#![allow(
    clippy::missing_const_for_thread_local,
    reason = "it is `const`, which clippy misses on Android"
)]

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use super::erased::{AnyValue, Erased};
use super::modules::Mount;
use super::table::Validator;

thread_local! {
    static IGNORES_PANICS: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which must get done whatever the game's code does, as the release of a guard must.
/// Meanwhile a `validate` function that panics has no objection, and no panic gets out.
pub fn despite_panics(work: impl FnOnce()) {
    let before = IGNORES_PANICS.replace(true);
    let _ = catch_unwind(AssertUnwindSafe(work));
    IGNORES_PANICS.set(before);
}

pub fn ask(validate: Validator, value: &AnyValue) -> Result<(), String> {
    if IGNORES_PANICS.get() {
        return catch_unwind(AssertUnwindSafe(|| validate(value))).unwrap_or(Ok(()));
    }
    validate(value)
}

/// The struct that a module's rule across fields was last given. The next check replaces only the
/// fields that have changed, so a write beside a large map does not clone that map.
#[derive(Default)]
pub struct LastStruct(Mutex<Option<(Box<AnyValue>, Vec<Erased>)>>);

impl LastStruct {
    pub fn check_rule(&self, mount: &Mount, values: Vec<Erased>) -> Result<(), String> {
        let Some(rule) = &mount.declaration.rule else { return Ok(()) };
        let slot = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // It is taken out, so that no lock is held while the game's code runs.
        let last = slot().take();
        let whole = match last {
            Some((mut whole, old)) => {
                for (index, (old, new)) in old.iter().zip(&values).enumerate() {
                    if !std::ptr::addr_eq(&**old, &**new) {
                        (mount.declaration.fields[index].codec.clone_into)(
                            &**new,
                            (rule.field_mut)(&mut *whole, index),
                        );
                    }
                }
                whole
            }
            None => (mount.build)(&values.iter().map(|value| &**value).collect::<Vec<_>>()),
        };
        let verdict = ask(rule.validate, &*whole);
        *slot() = Some((whole, values));
        verdict
    }
}

/// It is only a saving, so a clone starts without one.
impl Clone for LastStruct {
    fn clone(&self) -> Self {
        Self::default()
    }
}
