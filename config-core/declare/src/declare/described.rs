//! Chooses for each field whether its shape comes from its `JsonSchema`, or from tracing its `Deserialize`.
//!
//! Rust cannot ask in generic code whether a type has a trait. But the derive names the type, and
//! `Has::<Type>::SCHEMA` is the inherent `true` if it has `JsonSchema`, and otherwise the `false` of [`NoSchema`].

use std::marker::PhantomData;

use super::codec::ReadShape;

pub struct Has<T>(PhantomData<T>);

#[cfg(feature = "schemars")]
impl<T: schemars::JsonSchema> Has<T> {
    pub const SCHEMA: bool = true;
}

pub trait NoSchema {
    const SCHEMA: bool = false;
}

impl<T> NoSchema for Has<T> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "derive `JsonSchema` for it, or leave `schema = …` out"
)]
pub trait Described<const HAS_SCHEMA: bool>: 'static {
    const FROM_SCHEMA: Option<ReadShape> = None;
}

#[diagnostic::do_not_recommend]
impl<T: 'static> Described<false> for T {}

#[cfg(feature = "schemars")]
#[diagnostic::do_not_recommend]
impl<T: schemars::JsonSchema + 'static> Described<true> for T {
    const FROM_SCHEMA: Option<ReadShape> =
        Some(|_| crate::value::shape_reader::read(schemars::SchemaGenerator::subschema_for::<T>));
}

/// A module that is built alone has no use for a shape. In a game the feature is always on.
#[cfg(not(feature = "schemars"))]
impl<T: 'static> Described<true> for T {}
