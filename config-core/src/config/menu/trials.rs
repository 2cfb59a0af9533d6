//! What a shape does not tell a menu, found by putting trial values into a setting and decoding it.

use crate::declare::SettingInfo;
use crate::value::bounds::Bounds;
use crate::value::least::least_valid;
use crate::value::shape::Shape;
use crate::value::{Order, SerdeError, Text, Value};

/// The part at `path` of a setting's valid value `whole`.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub setting: &'a SettingInfo,
    pub whole: &'a Value,
    pub path: &'a [Text],
}

impl Spot<'_> {
    /// The least value of `shape` that the type takes here.
    pub fn least_valid(self, shape: &Shape, bounds: &Bounds) -> Option<Value> {
        least_valid(shape, bounds, &|part| {
            let error = self.decodes(part).err()?;
            Some(error.path().strip_prefix(self.path).unwrap_or_default().to_vec())
        })
    }

    pub fn decodes(self, part: &Value) -> Result<(), SerdeError> {
        self.setting.decode(&self.with(part)).map(drop)
    }

    /// Whether `part` passes every check here, the setting's `validate` function too.
    pub fn accepts(self, part: &Value) -> bool {
        self.setting.accept(&self.with(part)).is_ok()
    }

    /// Puts the fields, variants or keys of `shape` in the order of their declaration, which a schema does not keep.
    /// The type lists them in that order when it refuses a name.
    pub fn order_as_declared<T>(self, shape: &Shape, all: &mut [T], name: impl Fn(&T) -> &str) {
        let declared = self.declared_names(shape).iter().copied();
        let places: foldhash::HashMap<&str, usize> = declared.zip(0..).collect();
        all.order_by_key(|it| places.get(name(it)).copied());
    }

    /// The keys of the map `shape`, if they are a plain enum of at most `limit` variants. A schema says so only for
    /// an enum without doc comments.
    pub fn enum_keys(self, shape: &Shape, limit: usize) -> Option<Vec<Text>> {
        let (codec, mut keys) = (self.setting.codec, Vec::new());
        let names = Some(self.declared_names(shape)).filter(|names| names.len() <= limit)?;
        let first = [self.path, &[Text::from(*names.first()?)]].concat();
        let entry =
            Spot { path: &first, ..self }.least_valid(shape.child_in(None, ""), &Bounds::NONE)?;
        for name in names.iter().copied().map(Text::from) {
            let map = Value::Table([(name.clone(), entry.clone())].into_iter().collect());
            let written = (codec.encode)(&*self.setting.decode(&self.with(&map)).ok()?).ok()?;
            // An alias is written back under another name.
            keys.extend(written.at(self.path)?.child(&name).map(|_| name));
        }
        Some(keys)
    }

    /// The value of a field that `skip_serializing_if` has left out.
    pub fn omitted_field(self) -> Option<Value> {
        self.setting.part_of(&self.setting.accept(self.whole).ok()?, self.path)
    }

    /// With their aliases.
    fn declared_names(self, shape: &Shape) -> &'static [&'static str] {
        let mut no_name = Value::from("");
        if shape.is_map() {
            no_name.put(&[Text::default()], Some(Value::Null));
        }
        let refusal = self.decodes(&no_name).err();
        refusal
            .filter(|error| error.path().starts_with(self.path))
            .map_or(&[], |error| error.names())
    }

    fn with(self, part: &Value) -> Value {
        let mut whole = self.whole.clone();
        whole.put(self.path, Some(part.clone()));
        whole
    }
}
