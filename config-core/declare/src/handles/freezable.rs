//! The handle of a setting that a build can make a constant.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Live, live};
use crate::declare::built::Frozen;
use crate::declare::erased::AnyValue;

/// A read/write setting with `freeze`. It has the methods of [`Live`], in every build.
///
/// ```
/// # use config_core::{Config, Settings};
/// #[derive(Settings)]
/// #[settings(module = "player")]
/// struct Player {
///     #[setting(read_write, freeze, default = 4.2)]
///     jump: f32,
/// }
///
/// let player = Config::builder().module::<Player>().load()?.api::<Player>()?;
/// player.jump.set(5.0)?; // an error in a build with CONFIG_CORE_PLAYER_JUMP
/// assert_eq!(player.jump.get(), 5.0); // there, a constant
/// # Ok::<(), config_core::Error>(())
/// ```
///
/// Its type names the struct and the field's position, so keep the whole `PlayerApi` rather than spell
/// it out. As a `Live`, through `&` or `into`, it has the same value but does not fold to a constant.
pub struct Freezable<T, S, const FIELD: usize> {
    live: Live<T>,
    of: PhantomData<fn() -> S>,
}

impl<T: Clone + Send + Sync + 'static, S: Frozen<T, FIELD>, const FIELD: usize>
    Freezable<T, S, FIELD>
{
    /// The current value. In a build that has frozen it, this compiles to that constant.
    #[inline(always)]
    pub fn get(&self) -> T {
        match S::VALUE {
            Some(frozen) => frozen,
            None => self.live.get(),
        }
    }
}

/// For the derive.
pub fn freezable<T: Send + Sync + 'static, S, const FIELD: usize>(
    module: &AnyValue,
) -> Freezable<T, S, FIELD> {
    Freezable { live: live(module, FIELD), of: PhantomData }
}

impl<T, S, const FIELD: usize> Deref for Freezable<T, S, FIELD> {
    type Target = Live<T>;

    fn deref(&self) -> &Live<T> {
        &self.live
    }
}

impl<T, S, const FIELD: usize> From<Freezable<T, S, FIELD>> for Live<T> {
    fn from(handle: Freezable<T, S, FIELD>) -> Self {
        handle.live
    }
}

impl<T, S, const FIELD: usize> Clone for Freezable<T, S, FIELD> {
    fn clone(&self) -> Self {
        Self { live: self.live.clone(), of: PhantomData }
    }
}

impl<T, S, const FIELD: usize> fmt::Debug for Freezable<T, S, FIELD> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.live.fmt(f)
    }
}
