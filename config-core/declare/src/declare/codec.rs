//! Moves a setting's value between its Rust type and the tree, for code that does not know the type.

use std::any::{Any, TypeId, type_name};
use std::fmt::Display;
use std::ops::Bound::Included;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::described::Described;
use super::erased::{AnyValue, Erased, erase};
use crate::value::bounds::Bounds;
use crate::value::shape::{Form, Length, Shape};
use crate::value::tracer;
use crate::value::{Encoder, Number, SerdeError, Value};

pub type ReadShape = fn(&Codec) -> Arc<Shape>;
type Decode = fn(&Value) -> Result<Erased, SerdeError>;
type Conform = fn(&Shape, &Value) -> Result<Value, SerdeError>;
type Encode = fn(&AnyValue) -> Result<Value, SerdeError>;
#[cfg(feature = "ron")]
type ToRon = fn(&AnyValue, ron::Options, Option<ron::ser::PrettyConfig>) -> Option<String>;

/// The functions of one setting type.
#[derive(Clone, Copy)]
pub struct Codec {
    /// [`SettingInfo::decode`](super::SettingInfo::decode) calls this, after `conform`.
    pub decode: Decode,
    /// For a setting that is declared as data: checks a value against its shape.
    pub conform: Option<Conform>,
    pub encode: Encode,
    pub equal: fn(&AnyValue, &AnyValue) -> bool,
    /// Clones a value into a place of its type, or into an `Option` of that.
    pub clone_into: fn(&AnyValue, &mut dyn Any),
    pub erase_clone: fn(&AnyValue) -> Erased,
    /// A function, so that a game links the tracer and the reader of schemas only if one of its types needs them.
    pub shape: ReadShape,
    pub identity: fn() -> Identity,
    /// Whether the type's own serde code is used, and no `with` module.
    pub(super) has_own_serde: bool,
    /// The value as the ron crate writes it. A `with` module serves only our own tree.
    #[cfg(feature = "ron")]
    pub ron: Option<ToRon>,
}

pub struct Identity {
    pub value_type: TypeId,
    /// The type whose shape it has: another one with `schema = Type`, and none if its `with` module is traced.
    pub schema_type: Option<TypeId>,
    pub type_name: &'static str,
}

impl Codec {
    /// A reference, so that rustc makes one constant for each type. With `&` in the derive's
    /// output it would make and check one for each field.
    pub const fn of<T: Plain + Serde, S: Described<HAS_SCHEMA>, const HAS_SCHEMA: bool>()
    -> &'static Self {
        const { &Self::with_own_serde::<T, S, HAS_SCHEMA>(|_| tracer::trace_type::<T>()) }
    }

    /// For a type that is named as one of those in [`Primitive::of`], which then gives its shape.
    pub const fn primitive<T: Plain + Serde>() -> &'static Self {
        const { &Self::with_own_serde::<T, T, false>(|_| Shape::of(Form::Any)) }
    }

    const fn with_own_serde<T: Plain + Serde, S: Described<HAS_SCHEMA>, const HAS_SCHEMA: bool>(
        traced: ReadShape,
    ) -> Self {
        Self {
            identity: || Identity::of::<T>(Some(TypeId::of::<S>())),
            has_own_serde: true,
            #[cfg(feature = "ron")]
            ron: Some(|value, options, layout| match layout {
                Some(layout) => options.to_string_pretty(typed::<T>(value), layout).ok(),
                None => options.to_string(typed::<T>(value)).ok(),
            }),
            ..Self::with::<T, S, HAS_SCHEMA>(
                |value| decoded(T::deserialize(value)),
                |value| typed::<T>(value).serialize(Encoder::<false>),
                traced,
            )
        }
    }

    pub const fn with<T: Plain, S: Described<HAS_SCHEMA>, const HAS_SCHEMA: bool>(
        decode: Decode,
        encode: Encode,
        traced: ReadShape,
    ) -> Self {
        Self {
            decode,
            conform: None,
            encode,
            equal: |a, b| typed::<T>(a) == typed::<T>(b),
            clone_into: |value, slot| {
                if let Some(slot) = slot.downcast_mut() {
                    *slot = value.downcast_ref::<T>().cloned();
                } else if let Some(place) = slot.downcast_mut::<T>() {
                    *place = typed::<T>(value).clone();
                }
            },
            erase_clone: |value| erase(typed::<T>(value).clone()),
            shape: match S::FROM_SCHEMA {
                Some(from_schema) => from_schema,
                None => traced,
            },
            identity: || Identity::of::<T>(HAS_SCHEMA.then(TypeId::of::<S>)),
            has_own_serde: false,
            #[cfg(feature = "ron")]
            ron: None,
        }
    }

    /// Whether the field's own type says how it is read, written and described.
    pub fn is_plain(&self, identity: &Identity) -> bool {
        self.has_own_serde && identity.schema_type == Some(identity.value_type)
    }

    /// The shape that a `with` module's `deserialize` asks for.
    pub fn trace(&self, deserialize: tracer::Deserialize) -> Arc<Shape> {
        tracer::trace(deserialize, &|value| (self.encode)(&*(self.decode)(value)?))
    }
}

impl Identity {
    fn of<T: 'static>(schema_type: Option<TypeId>) -> Self {
        Self { value_type: TypeId::of::<T>(), schema_type, type_name: type_name::<T>() }
    }
}

/// The types that need fewer checks than others.
#[derive(Clone, Copy, PartialEq)]
pub enum Primitive {
    /// A `bool`, a `String` or an integer: every value suits its shape, and decoding changes none.
    Exact,
    /// Decoding may round or overflow.
    Float,
}

impl Primitive {
    /// With the shape that the type's schema gives. Running schemars for it would be the slowest step of a
    /// small game's load.
    pub fn of(id: TypeId) -> Option<(Self, Form)> {
        let whole = |min: i128, max: i128| {
            let [min, max] = [min, max].map(|end| Included(Number::from_integer(end)));
            let bounds = Bounds { min, max };
            Some((Self::Exact, Form::Number { integer: true, single: false, bounds }))
        };
        macro_rules! integers {
            ($($ty:ty: $widest:ty),*) => {$(
                if id == TypeId::of::<$ty>() {
                    return whole(<$widest>::MIN.into(), <$widest>::MAX.into());
                }
            )*};
        }
        // A `usize` has one shape on every platform, so that a game has one schema.
        integers!(u8: u8, u16: u16, u32: u32, u64: u64, usize: u64, i8: i8, i16: i16, i32: i32, i64: i64);
        let single = id == TypeId::of::<f32>();
        if single || id == TypeId::of::<f64>() {
            Some((Self::Float, Form::Number { integer: false, single, bounds: Bounds::NONE }))
        } else if id == TypeId::of::<String>() {
            Some((Self::Exact, Form::Text { length: Length::default(), pattern: None }))
        } else {
            (id == TypeId::of::<bool>()).then_some((Self::Exact, Form::Bool))
        }
    }
}

/// Defines a bound whose only purpose is a compile error that says what to write.
macro_rules! explained_bound {
    ($name:ident: [$($bound:tt)+], $message:literal, $label:literal) => {
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $name: $($bound)+ {}
        #[diagnostic::do_not_recommend]
        impl<T: $($bound)+> $name for T {}
    };
}

explained_bound!(Plain: [Clone + PartialEq + Send + Sync + 'static],
    "`{Self}` cannot be the type of a setting",
    "derive `Clone` and `PartialEq` for it; it must be `Send` and `Sync` too");
explained_bound!(Serde: [Serialize + DeserializeOwned],
    "`{Self}` cannot be read from a settings file",
    "derive `Serialize` and `Deserialize` for it, or add `with = module`");
explained_bound!(HasDefault: [Default],
    "this setting has no default",
    "add `default = …` or `required`, or implement `Default` for `{Self}`");

#[diagnostic::on_unimplemented(
    message = "a setting with `feature = \"…\"` is a `bool`",
    label = "write `bool`, or for an enum `feature(Variant = \"…\")`"
)]
pub trait Switch {}
#[diagnostic::do_not_recommend]
impl Switch for bool {}

pub const fn switch<T: Switch>(on: bool) -> bool {
    on
}

pub fn default<T: HasDefault + Send + Sync + 'static>() -> Erased {
    erase(T::default())
}

pub fn decoded<T: Plain>(result: Result<T, SerdeError>) -> Result<Erased, SerdeError> {
    result.map(erase)
}

pub fn typed<T: 'static>(value: &AnyValue) -> &T {
    value.downcast_ref().expect("the derive gives a field's table row the field's own type")
}

pub fn typed_mut<T: 'static>(value: &mut AnyValue) -> &mut T {
    value.downcast_mut().expect("the derive gives a rule its own struct")
}

pub fn verdict(result: Result<(), impl Display>) -> Result<(), String> {
    result.map_err(|reason| reason.to_string())
}

#[cfg(all(test, feature = "schemars"))]
mod tests {
    use schemars::SchemaGenerator;

    use super::*;
    use crate::value::shape_reader;

    #[test]
    fn a_primitive_has_the_shape_of_its_schema() {
        macro_rules! check {
            ($($ty:ty)*) => {$(
                let shape = shape_reader::read(SchemaGenerator::subschema_for::<$ty>);
                assert_eq!(Primitive::of(TypeId::of::<$ty>()).unwrap().1, shape.form);
                assert_eq!(shape.doc, None);
            )*};
        }
        check!(bool String f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64);
    }
}
