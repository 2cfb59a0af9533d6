//! Ranges of numbers, from `range = …` or from a type's schema.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use serde_json::{Number, Value};

pub type Ends = (Bound<Number>, Bound<Number>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Bound<Number>,
    pub max: Bound<Number>,
}

impl Bounds {
    pub const NONE: Self = Self { min: Unbounded, max: Unbounded };

    pub fn contains(&self, number: &Number) -> bool {
        let within = |end: &Bound<Number>, side| match end {
            Included(end) => compare(number, end) != Ordering::reverse(side),
            Excluded(end) => compare(number, end) == side,
            Unbounded => true,
        };
        within(&self.min, Ordering::Greater) && within(&self.max, Ordering::Less)
    }

    /// The numbers that are within both.
    pub fn intersection(&self, other: &Self) -> Self {
        let tighter = |a: &Bound<Number>, b: &Bound<Number>, side| match (a, b) {
            (Included(x) | Excluded(x), Included(y) | Excluded(y)) => match compare(x, y) {
                Ordering::Equal if matches!(a, Excluded(_)) => a.clone(),
                order if order == side => a.clone(),
                _ => b.clone(),
            },
            (end, Unbounded) | (Unbounded, end) => end.clone(),
        };
        Self {
            min: tighter(&self.min, &other.min, Ordering::Greater),
            max: tighter(&self.max, &other.max, Ordering::Less),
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

#[inline]
fn compare(a: &Number, b: &Number) -> Ordering {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal),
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

/// An infinite end, or one beyond 64 bits, bounds nothing that JSON can hold.
pub fn included(end: impl RangeEnd) -> Bound<Number> {
    match super::to_json(&end) {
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
