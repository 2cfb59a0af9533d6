//! From any `Serialize` type to the tree. It writes what `serde_json::to_value` would, except that:
//!
//! - an `f32` keeps its shortest spelling, and NaN and infinity are errors in place of `null`;
//! - a map's key may be of any type: `Axis::Code(3)` becomes the key `{"Code":3}`;
//! - a `HashSet` or `HashMap` is sorted, so that equal values give equal trees and equal files.

use std::any::type_name;

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::json::JSON_NUMBER_KEY;
use super::number::Number;
use super::ordered_map::OrderedMap;
use super::serde_error::{SerdeError, SerdeReason};
use super::tree::{MadeFrom, Member, Table, Text, Value};

type Encoded = Result<Value, SerdeError>;
type Name = &'static str;

pub fn encode(value: &(impl Serialize + ?Sized)) -> Encoded {
    value.serialize(Encoder::<false>)
}

/// As [`encode`], where the tree is all that will be left of the value. It refuses `Some(None)`,
/// which has the same tree as `None`.
pub fn encode_exactly(value: &(impl Serialize + ?Sized)) -> Encoded {
    value.serialize(Encoder::<true>)
}

pub struct Encoder<const IS_EXACT: bool>;

macro_rules! integers {
    ($($method:ident($ty:ty))*) => {$(
        #[inline]
        fn $method(self, whole: $ty) -> Encoded {
            Ok(Value::Number(Number::from_integer(whole.into())))
        }
    )*};
}

impl<const IS_EXACT: bool> Serializer for Encoder<IS_EXACT> {
    type Ok = Value;
    type Error = SerdeError;
    type SerializeSeq = ListEncoder<IS_EXACT>;
    type SerializeTuple = ListEncoder<IS_EXACT>;
    type SerializeTupleStruct = ListEncoder<IS_EXACT>;
    type SerializeTupleVariant = ListEncoder<IS_EXACT>;
    type SerializeMap = TableEncoder<IS_EXACT>;
    type SerializeStruct = TableEncoder<IS_EXACT>;
    type SerializeStructVariant = TableEncoder<IS_EXACT>;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    fn serialize_i128(self, whole: i128) -> Encoded {
        match Number::from_integer(whole) {
            Number::Float(_) => Err(SerdeError::custom("the number takes more than 64 bits")),
            number => Ok(Value::Number(number)),
        }
    }

    fn serialize_u128(self, whole: u128) -> Encoded {
        self.serialize_i128(whole.try_into().unwrap_or(i128::MAX))
    }

    #[inline]
    fn serialize_f32(self, single: f32) -> Encoded {
        self.serialize_f64(Number::from_f32(single).as_f64())
    }

    #[inline]
    fn serialize_f64(self, float: f64) -> Encoded {
        if !float.is_finite() {
            return Err(SerdeError::new(SerdeReason::NotFinite));
        }
        Ok(Value::Number(Number::Float(float)))
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Encoded {
        Ok(Value::Bool(flag))
    }

    fn serialize_char(self, character: char) -> Encoded {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Encoded {
        Ok(text.into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Encoded {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Encoded {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Encoded {
        match value.serialize(self)? {
            Value::Null if IS_EXACT => {
                Err(SerdeError::custom("`Some(None)` would be read as `None`"))
            }
            inner => Ok(inner),
        }
    }

    fn serialize_unit(self) -> Encoded {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: Name) -> Encoded {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Encoded {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Encoded {
        value.serialize(Encoder::<IS_EXACT>)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        data: &T,
    ) -> Encoded {
        Ok(in_variant(Some(variant), data.serialize(Encoder::<IS_EXACT>)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ListEncoder<IS_EXACT>, SerdeError> {
        Ok(ListEncoder::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<ListEncoder<IS_EXACT>, SerdeError> {
        Ok(ListEncoder::default())
    }

    fn serialize_tuple_struct(
        self,
        _: Name,
        _: usize,
    ) -> Result<ListEncoder<IS_EXACT>, SerdeError> {
        Ok(ListEncoder::default())
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<ListEncoder<IS_EXACT>, SerdeError> {
        Ok(ListEncoder { variant: Some(variant), ..ListEncoder::default() })
    }

    fn serialize_map(self, length: Option<usize>) -> Result<TableEncoder<IS_EXACT>, SerdeError> {
        // A struct with `flatten` poses as a map of unknown length, and does not tell what it skips.
        let made_from = if length.is_none() { MadeFrom::StructWithGaps } else { MadeFrom::Unknown };
        let members = OrderedMap::with_capacity(length.unwrap_or(0));
        Ok(TableEncoder { members, made_from, ..TableEncoder::default() })
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<TableEncoder<IS_EXACT>, SerdeError> {
        Ok(TableEncoder { made_from: MadeFrom::Unordered, ..TableEncoder::default() })
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<TableEncoder<IS_EXACT>, SerdeError> {
        Ok(TableEncoder { variant: Some(variant), ..self.serialize_struct(variant, 0)? })
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Encoded {
        let mut list = ListEncoder::<IS_EXACT>::default();
        items.into_iter().try_for_each(|item| list.push(item.serialize(Encoder::<IS_EXACT>)))?;
        if is_named::<I>("HashSet") {
            list.sort();
        }
        Ok(list.finish())
    }

    fn collect_map<K: Serialize, V: Serialize, I>(self, entries: I) -> Encoded
    where
        I: IntoIterator<Item = (K, V)>,
    {
        let entries = entries.into_iter();
        let mut table = self.serialize_map(Some(entries.size_hint().0))?;
        for (key, value) in entries {
            table.insert(
                key_text(key.serialize(Encoder::<IS_EXACT>)?),
                value.serialize(Encoder::<IS_EXACT>),
            )?;
        }
        if is_named::<I>("HashMap") {
            table.members.rearrange(|all| all.sort_unstable_by(|(a, _), (b, _)| a.cmp(b)));
        }
        if is_named::<I>("HashMap") || is_named::<I>("BTreeMap") {
            table.made_from = MadeFrom::Unordered;
        }
        table.finish()
    }
}

/// serde does not say whether a collection has an order, and an `IndexSet`'s must be kept. The name
/// is the one sign there is, and it is the same in std, hashbrown and Bevy.
pub fn is_named<Collection>(name: &str) -> bool {
    type_name::<Collection>().split('<').next().is_some_and(|path| path.ends_with(name))
}

fn key_text(key: Value) -> Text {
    match key {
        Value::Text(text) => text,
        other => other.to_string().into(),
    }
}

/// serde's usual form of a variant with data: `{"Variant": data}`.
fn in_variant(variant: Option<Name>, data: Value) -> Value {
    match variant {
        Some(variant) => Value::Table(Table::from_iter([(variant.into(), data)])),
        None => data,
    }
}

#[derive(Default)]
pub struct ListEncoder<const IS_EXACT: bool> {
    variant: Option<Name>,
    items: Vec<Value>,
}

impl<const IS_EXACT: bool> ListEncoder<IS_EXACT> {
    fn push(&mut self, item: Encoded) -> Result<(), SerdeError> {
        let item = item.map_err(|error| error.under(self.items.len().to_string()))?;
        self.items.push(item);
        Ok(())
    }

    fn sort(&mut self) {
        self.items.sort_by_cached_key(Value::to_string);
    }

    fn finish(self) -> Value {
        in_variant(self.variant, Value::List(self.items.into_iter().collect()))
    }
}

#[derive(Default)]
pub struct TableEncoder<const IS_EXACT: bool> {
    variant: Option<Name>,
    members: OrderedMap<Member>,
    made_from: MadeFrom,
    next_key: Text,
}

impl<const IS_EXACT: bool> TableEncoder<IS_EXACT> {
    fn insert(&mut self, name: Text, value: Encoded) -> Result<(), SerdeError> {
        let value = value.map_err(|error| error.under(name.clone()))?;
        match self.members.position(&name) {
            Some(position) => self.members.at_mut(position).value = value,
            None => _ = self.members.push(name, Member { value, ..Member::default() }),
        }
        Ok(())
    }

    fn finish(self) -> Encoded {
        let mut table = Table::from(self.members);
        table.made_from = self.made_from;
        if let Some(digits) = table.get(JSON_NUMBER_KEY).and_then(Value::as_text) {
            let number = Value::from_json_digits(digits);
            return encode(&number.ok_or_else(|| SerdeError::custom("not a number"))?);
        }
        Ok(in_variant(self.variant, Value::Table(table)))
    }
}

macro_rules! lists {
    ($($compound:ident::$method:ident)*) => {$(
        impl<const IS_EXACT: bool> ser::$compound for ListEncoder<IS_EXACT> {
            type Ok = Value;
            type Error = SerdeError;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), SerdeError> {
                self.push(item.serialize(Encoder::<IS_EXACT>))
            }

            fn end(self) -> Encoded {
                Ok(self.finish())
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($compound:ident)*) => {$(
        impl<const IS_EXACT: bool> ser::$compound for TableEncoder<IS_EXACT> {
            type Ok = Value;
            type Error = SerdeError;

            fn serialize_field<T>(&mut self, name: Name, value: &T) -> Result<(), SerdeError>
            where
                T: Serialize + ?Sized,
            {
                self.insert(Text::new_static(name), value.serialize(Encoder::<IS_EXACT>))
            }

            fn skip_field(&mut self, _: Name) -> Result<(), SerdeError> {
                self.made_from = MadeFrom::StructWithGaps;
                Ok(())
            }

            fn end(self) -> Encoded {
                self.finish()
            }
        }
    )*};
}

structs!(SerializeStruct SerializeStructVariant);

impl<const IS_EXACT: bool> ser::SerializeMap for TableEncoder<IS_EXACT> {
    type Ok = Value;
    type Error = SerdeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), SerdeError> {
        self.next_key = key_text(key.serialize(Encoder::<IS_EXACT>)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), SerdeError> {
        let name = std::mem::take(&mut self.next_key);
        self.insert(name, value.serialize(Encoder::<IS_EXACT>))
    }

    fn end(self) -> Encoded {
        self.finish()
    }
}
