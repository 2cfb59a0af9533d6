//! Whether the text of one value can stand for another.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use crate::value::{Number, Table, Value};

/// Like `==`, but NaN is the same as itself, and a whole number is never the same as a float that
/// only comes near it: `1e19` does not spell 10000000000000000001.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => Worth::of(*a) == Worth::of(*b),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        (Value::Table(a), Value::Table(b)) => same_tables(a, b),
        _ => a == b,
    }
}

pub fn same_tables(a: &Table, b: &Table) -> bool {
    a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| same(a, b)))
}

/// A hash that agrees with [`same`].
pub(super) fn fingerprint(value: &Value, hasher: &RandomState) -> u64 {
    match value {
        Value::Null => 0,
        Value::Bool(flag) => hasher.hash_one(flag),
        Value::Number(number) => hasher.hash_one(Worth::of(*number)),
        Value::Text(text) => hasher.hash_one(text),
        Value::List(list) => {
            list.values().fold(1, |sum, item| hasher.hash_one((sum, fingerprint(item, hasher))))
        }
        // A sum, since the order of the keys must not count.
        Value::Table(table) => table.iter().fold(2, |sum, (name, member)| {
            sum.wrapping_add(hasher.hash_one((name, fingerprint(member, hasher))))
        }),
    }
}

/// A number, apart from its spelling.
#[derive(PartialEq, Hash)]
enum Worth {
    Whole(i128),
    FloatBits(u64),
    NotANumber,
}

impl Worth {
    fn of(number: Number) -> Self {
        match number.as_integer() {
            Some(whole) => Self::Whole(whole),
            None if number.as_f64().is_nan() => Self::NotANumber,
            None => Self::FloatBits(number.as_f64().to_bits()),
        }
    }
}
