//! figment's values, in both directions: any `Provider` as a layer, and our values for figment.

use std::sync::Arc;

use figment::value::{Dict, Empty, Num, Tag};
use figment::{Figment, Metadata, Profile, Provider};
use foldhash::HashMap;

use crate::value::{MAX_DEPTH, Number, ProblemKind, Table, Text, Value, ValueError};

type FigmentValue = figment::value::Value;

/// What a provider gave.
pub struct Provided {
    /// The default, the selected and the global profile, as figment itself would take them.
    pub profiles: Vec<Table>,
    pub files: Arc<ProvidedFiles>,
}

/// Which file a provider had each value from.
#[derive(Default)]
pub struct ProvidedFiles {
    /// The provider's own file, if it reads one.
    pub own: Option<Arc<str>>,
    /// A whole `Figment` may have several. Then its values are kept, for their tags.
    by_tag: HashMap<Tag, Arc<str>>,
    tagged: Vec<Dict>,
}

impl Provided {
    pub fn read(provider: &dyn Provider) -> Result<Self, ValueError> {
        let unavailable = |error: figment::Error| {
            ValueError::new(ProblemKind::Unavailable { cause: None }, error.to_string())
        };
        let mut data = provider.data().map_err(unavailable)?;
        let order = [Some(Profile::Default), provider.profile(), Some(Profile::Global)];
        let dicts: Vec<Dict> =
            order.iter().flatten().filter_map(|name| data.remove(name)).collect();
        let profiles = dicts.iter().map(|dict| table(dict, 0)).collect::<Result<_, _>>()?;

        let mut files = ProvidedFiles { own: file_of(&provider.metadata()), ..Default::default() };
        if dicts.iter().flat_map(Dict::values).any(|value| !value.tag().is_default()) {
            // Only a `Figment` tags its values, and a new one that takes it in learns their sources.
            let figment = Figment::from(Borrowed(provider));
            dicts.iter().flat_map(Dict::values).for_each(|value| files.learn(&figment, value));
            files.tagged = dicts;
        }
        Ok(Self { profiles, files: Arc::new(files) })
    }
}

impl ProvidedFiles {
    /// The file that gave the value at `path`.
    pub fn file_at(&self, path: &[Text]) -> Option<&Arc<str>> {
        let tagged_file = |dict: &Dict| {
            let (first, rest) = path.split_first()?;
            let mut value = dict.get(first.as_str())?;
            for name in rest {
                value = value.as_dict().and_then(|dict| dict.get(name.as_str())).unwrap_or(value);
            }
            self.by_tag.get(&value.tag())
        };
        self.tagged.iter().rev().find_map(tagged_file).or(self.own.as_ref())
    }

    fn learn(&mut self, figment: &Figment, value: &FigmentValue) {
        if !self.by_tag.contains_key(&value.tag())
            && let Some(file) = figment.get_metadata(value.tag()).and_then(file_of)
        {
            self.by_tag.insert(value.tag(), file);
        }
        value.as_dict().into_iter().flat_map(Dict::values).for_each(|v| self.learn(figment, v));
    }
}

/// A provider's sources without its data, which has been read already.
struct Borrowed<'a>(&'a dyn Provider);

impl Provider for Borrowed<'_> {
    fn metadata(&self) -> Metadata {
        self.0.metadata()
    }

    fn data(&self) -> Result<figment::value::Map<Profile, Dict>, figment::Error> {
        Ok(Default::default())
    }

    fn __metadata_map(&self) -> Option<figment::value::Map<Tag, Metadata>> {
        self.0.__metadata_map()
    }
}

fn file_of(metadata: &Metadata) -> Option<Arc<str>> {
    Some(metadata.source.as_ref()?.file_path()?.display().to_string().into())
}

fn table(dict: &Dict, depth: usize) -> Result<Table, ValueError> {
    dict.iter().map(|(name, value)| Ok((name.into(), from_figment(value, depth + 1)?))).collect()
}

fn from_figment(value: &FigmentValue, depth: usize) -> Result<Value, ValueError> {
    Ok(match value {
        FigmentValue::Dict(..) | FigmentValue::Array(..) if depth >= MAX_DEPTH => {
            let message = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(ValueError::new(ProblemKind::TooDeep { limit: MAX_DEPTH }, message));
        }
        FigmentValue::Dict(_, dict) => Value::table_or_json_number(table(dict, depth)?),
        FigmentValue::Array(_, items) => {
            let items = items.iter().map(|item| from_figment(item, depth + 1));
            Value::List(items.collect::<Result<_, _>>()?)
        }
        FigmentValue::String(_, text) => text.as_str().into(),
        FigmentValue::Char(_, character) => character.to_string().as_str().into(),
        FigmentValue::Bool(_, flag) => Value::Bool(*flag),
        FigmentValue::Empty(..) => Value::Null,
        FigmentValue::Num(_, number) => Value::Number(match *number {
            Num::F32(single) => Number::from_f32(single),
            Num::F64(float) => Number::Float(float),
            Num::U128(whole) => Number::from_integer(whole.try_into().unwrap_or(i128::MAX)),
            whole => {
                let unsigned = whole.to_u128().map(|unsigned| unsigned as i128);
                Number::from_integer(unsigned.or(whole.to_i128()).unwrap_or_default())
            }
        }),
    })
}

pub fn to_dict(table: &Table) -> Dict {
    table.iter().map(|(name, value)| (name.to_string(), to_figment(value))).collect()
}

fn to_figment(value: &Value) -> FigmentValue {
    match value {
        Value::Null => Empty::None.into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(Number::Unsigned(whole)) => (*whole).into(),
        Value::Number(Number::Negative(whole)) => (*whole).into(),
        Value::Number(Number::Float(float)) => (*float).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(list) => {
            FigmentValue::Array(Tag::Default, list.values().map(to_figment).collect())
        }
        Value::Table(table) => FigmentValue::Dict(Tag::Default, to_dict(table)),
    }
}
