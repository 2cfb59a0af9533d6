//! The types that have a schema.
//!
//! A game always turns `schemars` on. So a module that builds without it may use only the types that are sure
//! to have a schema then, or it would build alone and fail in the game.

#[cfg(feature = "schemars")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "derive `JsonSchema` for it, or add `schema = Type`"
)]
pub trait Described: schemars::JsonSchema + 'static {}

#[cfg(feature = "schemars")]
#[diagnostic::do_not_recommend]
impl<T: schemars::JsonSchema + 'static> Described for T {}

#[cfg(not(feature = "schemars"))]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "turn on the feature `schemars` of config-core-declare, and derive `JsonSchema` for it"
)]
pub trait Described: 'static {}

#[cfg(not(feature = "schemars"))]
mod standard_types {
    use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
    use std::ops::{Range, RangeInclusive};

    use super::Described;

    macro_rules! described {
        ($($ty:ty $(: $($part:ident)+)?),*) => {$(
            #[diagnostic::do_not_recommend]
            impl<$($($part: Described),+)?> Described for $ty {}
        )*};
    }

    described!(
        (),
        bool,
        char,
        f32,
        f64,
        u8,
        u16,
        u32,
        u64,
        u128,
        usize,
        i8,
        i16,
        i32,
        i64,
        i128,
        isize
    );
    described!(
        String,
        std::path::PathBuf,
        std::time::Duration,
        std::net::IpAddr,
        std::net::SocketAddr
    );
    described!(Option<T>: T, Box<T>: T, Vec<T>: T, VecDeque<T>: T, BTreeSet<T>: T, HashSet<T>: T);
    described!(Range<T>: T, RangeInclusive<T>: T, BTreeMap<K, V>: K V, HashMap<K, V>: K V);
    described!((A, B): A B, (A, B, C): A B C, (A, B, C, D): A B C D);

    #[diagnostic::do_not_recommend]
    impl<T: Described, const LENGTH: usize> Described for [T; LENGTH] {}
}
