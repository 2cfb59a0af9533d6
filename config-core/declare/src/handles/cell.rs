//! The memory behind a `Live` handle.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arc_swap::ArcSwap;

use crate::declare::erased::Erased;

pub(super) struct Cell<T> {
    /// A copy of the value, if `T` is a scalar.
    bits: AtomicU64,
    version: AtomicU64,
    pub value: ArcSwap<T>,
}

/// A cell whose type the writer does not know.
pub trait AnyCell: Any + Send + Sync {
    fn store(&self, value: Erased);
    /// Tells the watchers. It comes after every `store` of the same write.
    fn announce(&self);
}

impl<T: 'static> Cell<T> {
    pub fn new(value: Arc<T>) -> Self {
        Self { bits: to_bits(&*value).into(), version: 0.into(), value: ArcSwap::new(value) }
    }

    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        from_bits(&self.bits).unwrap_or_else(|| T::clone(&self.value.load()))
    }

    /// A `get` after this sees the write that was announced, or a later one.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Acquire)
    }
}

impl<T: Send + Sync + 'static> AnyCell for Cell<T> {
    fn store(&self, value: Erased) {
        self.bits.store(to_bits(&*value), Ordering::Relaxed);
        self.value.store(value.into_arc());
    }

    fn announce(&self) {
        self.version.fetch_add(1, Ordering::Release);
    }
}

/// The type tests are constant for each `T`, so an optimised build keeps only the matching arm.
macro_rules! scalars {
    ([$($integer:ty)*] $($ty:ty: $pack:expr, $unpack:expr;)*) => {
        scalars!(@all $($ty: $pack, $unpack;)* $($integer: |n| n as u64, |bits| bits as $integer;)*);
    };
    (@all $($ty:ty: $pack:expr, $unpack:expr;)*) => {
        fn to_bits(value: &dyn Any) -> u64 {
            None$(.or_else(|| value.downcast_ref::<$ty>().copied().map($pack)))*.unwrap_or(0)
        }

        #[inline]
        fn from_bits<T: 'static>(bits: &AtomicU64) -> Option<T> {
            let mut value: Option<T> = None;
            $(if let Some(slot) = (&mut value as &mut dyn Any).downcast_mut::<Option<$ty>>() {
                *slot = Some(bits.load(Ordering::Relaxed)).map($unpack);
            })*
            value
        }
    };
}

scalars! {
    [u8 u16 u32 u64 usize i8 i16 i32 i64 isize]
    bool: u64::from, |bits| bits != 0;
    f32: |float| float.to_bits().into(), |bits| f32::from_bits(bits as u32);
    f64: f64::to_bits, f64::from_bits;
}
