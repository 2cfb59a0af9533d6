//! For the derive: values that a variable of the build gives, checked while the game is compiled.

use std::fmt::{Debug, Display};
use std::ops::Bound;

use super::codec::typed;
use super::erased::{AnyValue, Erased};

/// The variable of a `constant`, or of a setting with `freeze`.
pub struct BuildVariable {
    pub name: &'static str,
    /// The variables of this build whose names are nearly the same.
    pub lookalikes: &'static [&'static str],
    /// What it gave this build.
    pub value: Option<fn() -> Erased>,
    /// The text that would give a value. `None` for a variant that is not listed.
    pub text: fn(&AnyValue) -> Option<String>,
}

/// The value of the `FIELD`th setting of a struct, in a build that has frozen it.
pub trait Frozen<T, const FIELD: usize> {
    const VALUE: Option<T>;
}

/// A variable's text, as each type reads it.
pub trait Given {
    const SWITCH: Option<bool> = None;
    const INTEGER: Option<i128> = None;
    const SINGLE: Option<f32> = None;
    const DOUBLE: Option<f64> = None;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a constant",
    label = "write a number of up to 64 bits, or `bool`; for an enum list its variants, as in `constant(Low, High)` or `freeze(Low, High)`"
)]
pub trait Scalar: Copy + Display + 'static {
    const ZERO: Self;
    const IS_SINGLE: bool = false;
}

/// `None` if the text is no value of this type. A `const fn` cannot call a trait's function, but it
/// can read a trait's constant.
pub trait Reads<G: Given>: Scalar {
    const VALUE: Option<Self>;
}

macro_rules! scalar {
    ($ty:ty, $zero:literal, $value:expr) => {
        #[diagnostic::do_not_recommend]
        impl Scalar for $ty {
            const ZERO: Self = $zero;
            const IS_SINGLE: bool = matches!(stringify!($ty).as_bytes(), b"f32");
        }

        impl<G: Given> Reads<G> for $ty {
            const VALUE: Option<Self> = $value;
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        scalar!($ty, 0, match G::INTEGER {
            Some(whole) if whole as $ty as i128 == whole => Some(whole as $ty),
            _ => None,
        });
    )*};
}

scalar!(bool, false, G::SWITCH);
scalar!(f32, 0.0, G::SINGLE);
scalar!(f64, 0.0, G::DOUBLE);
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[diagnostic::on_unimplemented(
    message = "the variants of `{Self}` have no names for a build profile",
    label = "list them, as in `constant(Low, High)` or `freeze(Low, High)`, or derive `Debug`"
)]
pub trait Named: Debug + 'static {}
#[diagnostic::do_not_recommend]
impl<T: Debug + 'static> Named for T {}

/// An `f32` is compared as one, so that 0.1 lies within `0.0..=0.1`.
pub const fn is_within<T: Scalar>(value: f64, min: Bound<f64>, max: Bound<f64>) -> bool {
    const fn rounded<T: Scalar>(number: f64) -> f64 {
        if T::IS_SINGLE { number as f32 as f64 } else { number }
    }
    let value = rounded::<T>(value);
    let is_above = match min {
        Bound::Included(min) => value >= rounded::<T>(min),
        Bound::Excluded(min) => value > rounded::<T>(min),
        Bound::Unbounded => true,
    };
    let is_below = match max {
        Bound::Included(max) => value <= rounded::<T>(max),
        Bound::Excluded(max) => value < rounded::<T>(max),
        Bound::Unbounded => true,
    };
    is_above && is_below
}

pub fn scalar_text<T: Scalar>(value: &AnyValue) -> Option<String> {
    Some(typed::<T>(value).to_string())
}

pub fn plain_text(value: &AnyValue) -> Option<String> {
    Some(typed::<String>(value).clone()).filter(|text| !text.contains('\0'))
}

pub fn variant_text<T: Named>(value: &AnyValue) -> Option<String> {
    Some(format!("{:?}", typed::<T>(value)))
}

pub fn listed_text<T: PartialEq + 'static>(value: &AnyValue, list: &[(T, &str)]) -> Option<String> {
    list.iter().find(|(variant, _)| variant == typed::<T>(value)).map(|(_, name)| (*name).into())
}
