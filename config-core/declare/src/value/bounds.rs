//! Ranges of numbers, from `range = …` or from a type's schema.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::encode::encode;
use super::number::Number;
use super::tree::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Bound<Number>,
    pub max: Bound<Number>,
}

impl Bounds {
    pub const NONE: Self = Self { min: Unbounded, max: Unbounded };

    #[inline]
    pub fn contains(&self, number: Number) -> bool {
        let is_above_min = match &self.min {
            Unbounded => true,
            Included(min) => *min <= number,
            Excluded(min) => *min < number,
        };
        is_above_min
            && match &self.max {
                Unbounded => true,
                Included(max) => number <= *max,
                Excluded(max) => number < *max,
            }
    }

    /// The numbers that are within both.
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            min: tighter(self.min, other.min, Ordering::Greater),
            max: tighter(self.max, other.max, Ordering::Less),
        }
    }

    pub fn as_f64(&self) -> (Bound<f64>, Bound<f64>) {
        (self.min.map(Number::as_f64), self.max.map(Number::as_f64))
    }
}

/// Of two lower ends the greater is tighter, and of two upper ends the lesser: that is `inward`.
fn tighter(a: Bound<Number>, b: Bound<Number>, inward: Ordering) -> Bound<Number> {
    match (a, b) {
        (end, Unbounded) | (Unbounded, end) => end,
        (Included(x) | Excluded(x), Included(y) | Excluded(y)) => {
            let excludes_more = x == y && matches!(a, Excluded(_));
            if excludes_more || x.partial_cmp(&y) == Some(inward) { a } else { b }
        }
    }
}

/// Reads on from "a number", and is empty when there are no bounds.
impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.min, &self.max) {
            (Included(min), Included(max)) => return write!(f, " from {min} to {max}"),
            (Included(min), _) => write!(f, " of at least {min}")?,
            (Excluded(min), _) => write!(f, " above {min}")?,
            (Unbounded, _) => {}
        }
        let unbounded = self.min == Unbounded;
        match &self.max {
            Included(max) => write!(f, " {} at most {max}", if unbounded { "of" } else { "and" }),
            Excluded(max) => write!(f, "{} below {max}", if unbounded { "" } else { " and" }),
            Unbounded => Ok(()),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "the ends of a `range` are numbers",
    label = "for `{Self}`, use `validate = function`"
)]
pub trait RangeEnd: serde::Serialize {}

macro_rules! range_ends {
    ($($ty:ty)*) => {$(#[diagnostic::do_not_recommend] impl RangeEnd for $ty {})*};
}
range_ends!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

/// An infinite end, or one beyond 64 bits, bounds nothing that a setting can hold.
pub fn included(end: impl RangeEnd) -> Bound<Number> {
    match encode(&end) {
        Ok(Value::Number(end)) => Included(end),
        _ => Unbounded,
    }
}

pub fn excluded(end: impl RangeEnd) -> Bound<Number> {
    match included(end) {
        Included(end) => Excluded(end),
        open => open,
    }
}
