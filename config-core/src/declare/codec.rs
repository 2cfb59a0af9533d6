//! Moves a setting's value between its Rust type and JSON, for code that does not know the type.

use std::any::{Any, TypeId};
use std::fmt::Display;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Settings;
pub use super::erased::{AnyValue, Erased, erase};
use super::exact::Exact;

type Decode = fn(&Value) -> serde_json::Result<Erased>;
type Encode = fn(&AnyValue) -> serde_json::Result<Value>;

pub const ENCODER: Exact<serde_json::value::Serializer> = Exact(serde_json::value::Serializer);

/// The functions of one setting type.
#[derive(Clone, Copy)]
pub struct Codec {
    pub(crate) decode: Decode,
    pub(crate) encode: Encode,
    pub(crate) equal: fn(&AnyValue, &AnyValue) -> bool,
    /// Clones a value into an `Option` of its type.
    clone_into: fn(&AnyValue, &mut dyn Any),
    pub(crate) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) schema_type: fn() -> TypeId,
    /// Whether the shape admits every value of the type, and decoding changes none.
    pub(crate) is_literal: fn() -> bool,
}

impl Codec {
    pub const fn of<T: Plain + Serde, S: Described>() -> Self {
        Self {
            is_literal: is_literal::<T, S>,
            ..Self::with::<T, S>(
                |json| decoded(T::deserialize(json)),
                |value| typed::<T>(value).serialize(ENCODER),
            )
        }
    }

    pub const fn with<T: Plain, S: Described>(decode: Decode, encode: Encode) -> Self {
        Self {
            decode,
            encode,
            equal: |a, b| typed::<T>(a) == typed::<T>(b),
            clone_into: |value, slot| {
                if let Some(slot) = slot.downcast_mut() {
                    *slot = value.downcast_ref::<T>().cloned();
                }
            },
            schema: SchemaGenerator::subschema_for::<S>,
            schema_type: TypeId::of::<S>,
            is_literal: || false,
        }
    }
}

/// A float is not literal, since it may round or overflow.
fn is_literal<T: 'static, S: 'static>() -> bool {
    macro_rules! any_of {
        ($($ty:ty)*) => { $(TypeId::of::<(T, S)>() == TypeId::of::<($ty, $ty)>())||* };
    }
    any_of!(bool String usize u8 u16 u32 u64 i8 i16 i32 i64)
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
explained_bound!(Described: [JsonSchema + 'static],
    "`{Self}` has no schema",
    "derive `JsonSchema` for it, or add `schema = Type`");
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

pub fn decoded<T: Plain>(result: serde_json::Result<T>) -> serde_json::Result<Erased> {
    result.map(erase)
}

pub fn typed<T: 'static>(value: &AnyValue) -> &T {
    value.downcast_ref().expect("the derive gives a field's table row the field's own type")
}

/// Has no `Clone` bound of its own, so that a type without one gives a single error.
pub fn value<S: Settings, T: 'static>(values: &[&AnyValue], index: usize) -> T {
    let mut slot: Option<T> = None;
    (S::__DECLARATION.fields[index].codec.clone_into)(values[index], &mut slot);
    slot.expect("the derive gives a field's table row the field's own type")
}

pub fn verdict(result: Result<(), impl Display>) -> Result<(), String> {
    result.map_err(|reason| reason.to_string())
}
