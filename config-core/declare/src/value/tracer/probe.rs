//! A `Deserializer` that leads a type's `Deserialize` to one of its parts, notes what is asked for there, and stops.
//!
//! It gives the type nothing but the way to that part. So in `Server { address: SocketAddr, port: u16 }` it reaches
//! `port` without making up an address that the type would accept.

use std::any::type_name;
use std::cell::Cell;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use crate::value::{SerdeError, Value};

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, SerdeError>;
type Name = &'static str;
pub(super) type Names = &'static [&'static str];

/// Runs one type's `Deserialize`.
pub type Deserialize = fn(Probe) -> Result<(), SerdeError>;

/// From a value to one of its parts.
#[derive(Clone)]
pub(super) enum Step {
    /// Into an `Option` or a newtype.
    Inner,
    /// To the item that comes after these.
    Item(Vec<Value>),
    /// To a map's key.
    Key,
    /// To the value of a struct's field or a map's entry, or to the data of an enum's variant.
    Member(Value),
}

/// What a type asks its `Deserializer` for.
#[derive(Clone, Copy)]
pub(super) enum Request {
    /// It takes whatever comes, or something that no settings file has.
    Any,
    Unit,
    UnitVariant,
    Bool,
    Integer {
        min: i128,
        max: i128,
    },
    Float {
        single: bool,
    },
    Char,
    Text,
    Optional,
    Newtype,
    List {
        of_type: Name,
    },
    Tuple(usize),
    Map,
    Struct(Name, Names),
    Enum(Name, Names),
}

/// A request, and the name of the visitor that came with it. A variant's data has none.
pub(super) type Asked = (Request, Option<Name>);

#[derive(Clone, Copy)]
pub struct Probe<'a> {
    steps: &'a [Step],
    goal: &'a Goal<'a>,
}

/// What happens at the end of the steps.
enum Goal<'a> {
    Ask(Cell<Option<Asked>>),
    Try(&'a Value, Cell<Option<Result<(), SerdeError>>>),
}

/// What the part at the end of `steps` asks for. `None` if the type does not go there.
pub(super) fn ask(deserialize: Deserialize, steps: &[Step]) -> Option<Asked> {
    let goal = Goal::Ask(Cell::new(None));
    let _ = deserialize(Probe { steps, goal: &goal });
    if let Goal::Ask(asked) = goal { asked.into_inner() } else { None }
}

/// Whether the part at the end of `steps` takes `value`.
pub(super) fn try_value(
    deserialize: Deserialize,
    steps: &[Step],
    value: &Value,
) -> Result<(), SerdeError> {
    let goal = Goal::Try(value, Cell::new(None));
    let _ = deserialize(Probe { steps, goal: &goal });
    let verdict = if let Goal::Try(_, verdict) = goal { verdict.into_inner() } else { None };
    verdict.unwrap_or_else(|| Err(stop()))
}

/// Every probe ends in this error, since there is no value to give.
fn stop() -> SerdeError {
    SerdeError::custom("")
}

impl<'a> Probe<'a> {
    /// The next step, and the probe for what comes after it.
    fn step(self) -> Option<(&'a Step, Self)> {
        self.steps.split_first().map(|(step, steps)| (step, Self { steps, ..self }))
    }

    fn arrive<'de, V: Visitor<'de>>(self, asked: Asked, visitor: V) -> Visited<'de, V> {
        match self.goal {
            _ if !self.steps.is_empty() => {}
            Goal::Ask(note) => note.set(Some(asked)),
            Goal::Try(value, note) => note.set(Some(value.deserialize_any(visitor).map(drop))),
        }
        Err(stop())
    }

    /// A value on trial goes to all of the part's `Deserialize`, so that a `try_from` has its say too.
    fn enter<'de, S: DeserializeSeed<'de>>(self, part: S) -> Result<S::Value, SerdeError> {
        match (self.steps, self.goal) {
            ([], Goal::Try(value, note)) => note.set(Some(part.deserialize(*value).map(drop))),
            _ => return part.deserialize(self),
        }
        Err(stop())
    }

    fn list<'de, V: Visitor<'de>>(self, asked: Asked, visitor: V) -> Visited<'de, V> {
        match self.step() {
            Some((Step::Item(before), next)) => {
                visitor.visit_seq(Items { before: before.iter(), next: Some(next) })
            }
            _ => self.arrive(asked, visitor),
        }
    }

    fn table<'de, V: Visitor<'de>>(self, asked: Asked, visitor: V) -> Visited<'de, V> {
        match self.step() {
            Some((step, next)) => visitor.visit_map(OneMember { step: Some(step), next }),
            None => self.arrive(asked, visitor),
        }
    }
}

fn by<V>(request: Request) -> Asked {
    (request, Some(type_name::<V>()))
}

macro_rules! without_parts {
    ($($method:ident => $request:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
            self.arrive(($request, None), visitor)
        }
    )*};
}

macro_rules! integer {
    ($ty:ty) => {
        Request::Integer { min: <$ty>::MIN.into(), max: <$ty>::MAX.into() }
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = SerdeError;

    without_parts! {
        deserialize_any => Request::Any;
        deserialize_ignored_any => Request::Any;
        deserialize_identifier => Request::Any;
        deserialize_bytes => Request::Any;
        deserialize_byte_buf => Request::Any;
        deserialize_unit => Request::Unit;
        deserialize_bool => Request::Bool;
        deserialize_char => Request::Char;
        deserialize_str => Request::Text;
        deserialize_string => Request::Text;
        deserialize_f32 => Request::Float { single: true };
        deserialize_f64 => Request::Float { single: false };
        deserialize_i8 => integer!(i8);
        deserialize_i16 => integer!(i16);
        deserialize_i32 => integer!(i32);
        deserialize_i64 => integer!(i64);
        deserialize_u8 => integer!(u8);
        deserialize_u16 => integer!(u16);
        deserialize_u32 => integer!(u32);
        deserialize_u64 => integer!(u64);
        // A setting holds whole numbers of 64 bits.
        deserialize_i128 => Request::Integer { min: i64::MIN.into(), max: u64::MAX.into() };
        deserialize_u128 => integer!(u64);
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Visited<'de, V> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        match self.step() {
            Some((_, next)) => visitor.visit_some(next),
            None => self.arrive(by::<V>(Request::Optional), visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Visited<'de, V> {
        match self.step() {
            Some((_, next)) => visitor.visit_newtype_struct(next),
            None => self.arrive(by::<V>(Request::Newtype), visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.list(by::<V>(Request::List { of_type: type_name::<V::Value>() }), visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Visited<'de, V> {
        self.list(by::<V>(Request::Tuple(length)), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        length: usize,
        visitor: V,
    ) -> Visited<'de, V> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.table(by::<V>(Request::Map), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: Names,
        visitor: V,
    ) -> Visited<'de, V> {
        self.table(by::<V>(Request::Struct(name, fields)), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Visited<'de, V> {
        match self.step() {
            Some((Step::Member(name), next)) => visitor.visit_enum(Variant { name, next }),
            _ => self.arrive(by::<V>(Request::Enum(name, variants)), visitor),
        }
    }
}

struct Items<'a> {
    before: std::slice::Iter<'a, Value>,
    next: Option<Probe<'a>>,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = SerdeError;

    fn next_element_seed<S>(&mut self, item: S) -> Result<Option<S::Value>, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        match self.before.next() {
            Some(value) => item.deserialize(value).map(Some),
            None => self.next.take().map(|next| next.enter(item)).transpose(),
        }
    }
}

struct OneMember<'a> {
    step: Option<&'a Step>,
    next: Probe<'a>,
}

impl<'de> MapAccess<'de> for OneMember<'_> {
    type Error = SerdeError;

    fn next_key_seed<S>(&mut self, key: S) -> Result<Option<S::Value>, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        match self.step.take() {
            Some(Step::Member(name)) => key.deserialize(name).map(Some),
            Some(_) => self.next.enter(key).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        part: S,
    ) -> Result<S::Value, SerdeError> {
        self.next.enter(part)
    }
}

struct Variant<'a> {
    name: &'a Value,
    next: Probe<'a>,
}

impl<'de, 'a> EnumAccess<'de> for Variant<'a> {
    type Error = SerdeError;
    type Variant = Probe<'a>;

    fn variant_seed<S>(self, name: S) -> Result<(S::Value, Probe<'a>), SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        Ok((name.deserialize(self.name)?, self.next))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = SerdeError;

    fn unit_variant(self) -> Result<(), SerdeError> {
        self.arrive((Request::UnitVariant, None), serde::de::IgnoredAny).map(drop)
    }

    fn newtype_variant_seed<S>(self, data: S) -> Result<S::Value, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        self.enter(data)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Visited<'de, V> {
        self.list((Request::Tuple(length), None), visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Visited<'de, V> {
        self.table((Request::Struct("", fields), None), visitor)
    }
}
