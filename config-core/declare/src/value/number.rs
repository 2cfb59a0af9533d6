//! A number of a settings file: a whole one of 64 bits, or a float.

use std::cmp::Ordering;
use std::fmt;

/// Up to here, an `f64` holds every whole number exactly.
const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

/// Numbers compare by their worth, so `1` equals `1.0`.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// Zero or above.
    Unsigned(u64),
    /// Always below zero.
    Negative(i64),
    /// A file may spell one that is not finite. No setting takes it.
    Float(f64),
}

impl Number {
    /// A whole number beyond 64 bits becomes a float.
    pub fn from_integer(whole: i128) -> Self {
        match (u64::try_from(whole), i64::try_from(whole)) {
            (Ok(unsigned), _) => Self::Unsigned(unsigned),
            (_, Ok(negative)) => Self::Negative(negative),
            _ => Self::Float(whole as f64),
        }
    }

    /// Reads it as Rust's `parse` does.
    pub fn parse(text: &str) -> Option<Self> {
        let whole =
            text.parse::<i64>().map(i128::from).or_else(|_| text.parse::<u64>().map(i128::from));
        whole.map(Self::from_integer).or_else(|_| text.parse().map(Self::Float)).ok()
    }

    /// Keeps the shortest spelling, where a cast would turn `0.1` into `0.10000000149011612`.
    pub fn from_f32(single: f32) -> Self {
        let leads_back = |wide: f64| wide as f32 == single;
        // No two decimals of six digits share an `f32`, so the usual number needs no printing.
        let thousandths = (f64::from(single) * 1000.0).round();
        if thousandths.abs() < 1e6 && leads_back(thousandths / 1000.0) {
            return Self::Float(thousandths / 1000.0);
        }
        match single.to_string().parse() {
            // For a very few numbers, rounding twice would not lead back.
            Ok(wide) if leads_back(wide) => Self::Float(wide),
            _ => Self::Float(single.into()),
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Unsigned(whole) => whole as f64,
            Self::Negative(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }

    /// The whole number that this is, even if it was written `12.0` or `1e3`.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Unsigned(whole) => Some(whole.into()),
            Self::Negative(whole) => Some(whole.into()),
            Self::Float(float) if float.fract() == 0.0 && float.abs() <= LARGEST_EXACT => {
                Some(float as i128)
            }
            Self::Float(_) => None,
        }
    }

    pub fn is_finite(self) -> bool {
        self.as_f64().is_finite()
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::Unsigned(a), Self::Unsigned(b)) => a.partial_cmp(&b),
            (Self::Negative(a), Self::Negative(b)) => a.partial_cmp(&b),
            (a, b) => a.as_f64().partial_cmp(&b.as_f64()),
        }
    }
}

/// As JSON and TOML both spell it. A float always has a point or an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Unsigned(whole) => whole.fmt(f),
            Self::Negative(whole) => whole.fmt(f),
            Self::Float(float) => match serde_json::Number::from_f64(float) {
                Some(finite) => finite.fmt(f),
                None => float.fmt(f),
            },
        }
    }
}
