//! The one tree that holds every value: a file's content, a layer's part, or an encoded setting.

use std::ops::Range;
use std::sync::Arc;

use super::number::Number;
use super::ordered_map::OrderedMap;
pub(crate) use super::ordered_map::Text;

/// Clones are cheap: a list or table is copied only when a shared one is changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(Text),
    List(List),
    Table(Table),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct List(Arc<Vec<Item>>);

/// Keeps the order of its keys. Two tables are equal whatever their order.
#[derive(Clone, Debug, Default)]
pub struct Table(Arc<OrderedMap<Member>>);

/// One value of a list.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub value: Value,
    pub span: Span,
}

/// One value of a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Member {
    pub value: Value,
    pub key_span: Span,
    pub span: Span,
}

/// Where something stands in a file's text, in bytes. It is empty for what came from no text, and
/// plays no part in comparing values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Value {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it is neither a list nor a table.
    pub(crate) fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Table(_))
    }

    /// Whether the two are equal, and have their keys in the same order too.
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Table(a), Self::Table(b)) if Arc::ptr_eq(&a.0, &b.0) => true,
            (Self::Table(a), Self::Table(b)) => {
                let mut pairs = a.iter().zip(b.iter());
                a.len() == b.len() && pairs.all(|(a, b)| a.0 == b.0 && a.1.is_identical(b.1))
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.values().zip(b.values()).all(|(a, b)| a.is_identical(b))
            }
            _ => self == other,
        }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// A table's member, or the item of a list whose index `name` spells.
    pub(crate) fn child(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Table(table) => table.get(name),
            Self::List(list) => Some(&list.items().get(name.parse::<usize>().ok()?)?.value),
            _ => None,
        }
    }

    pub(crate) fn child_mut(&mut self, name: &str) -> Option<&mut Value> {
        match self {
            Self::Table(table) => table.get_mut(name),
            Self::List(list) => {
                Some(&mut list.items_mut().get_mut(name.parse::<usize>().ok()?)?.value)
            }
            _ => None,
        }
    }

    pub(crate) fn at(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        path.iter().try_fold(self, |value, name| value.child(name.as_ref()))
    }

    pub(crate) fn at_mut(&mut self, path: &[Text]) -> Option<&mut Value> {
        path.iter().try_fold(self, |value, name| value.child_mut(name))
    }

    /// The table that this is, after an empty one has taken the place of anything else.
    pub(crate) fn make_table(&mut self) -> &mut Table {
        match self {
            Self::Table(table) => table,
            other => {
                *other = Self::Table(Table::default());
                other.make_table()
            }
        }
    }

    /// Puts `part` at `path`, making tables on the way. `None` removes a table's member.
    pub(crate) fn put(&mut self, path: &[Text], part: Option<Value>) {
        match (path, part) {
            ([], part) => *self = part.unwrap_or_default(),
            ([parents @ .., name], None) => {
                if let Some(Self::Table(table)) = self.at_mut(parents) {
                    table.remove(name);
                }
            }
            ([name, rest @ ..], part) => match self.child_mut(name) {
                Some(child) => child.put(rest, part),
                None => self.make_table().get_or_null(name).put(rest, part),
            },
        }
    }

    /// Takes out the part at `path`, and the tables that this empties. The first `kept` names of the
    /// path lead to a table that stays even so.
    pub(crate) fn take(&mut self, mut path: &[Text], kept: usize) -> Option<Value> {
        let taken = self.at(path)?.clone();
        let has_one_member = |value: &Value| value.as_table().is_some_and(|table| table.len() == 1);
        while path.len() > kept + 1 && self.at(&path[..path.len() - 1]).is_some_and(has_one_member)
        {
            path = &path[..path.len() - 1];
        }
        self.put(path, None);
        Some(taken)
    }
}

impl List {
    pub(crate) fn items(&self) -> &[Item] {
        &self.0
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Item> {
        Arc::make_mut(&mut self.0)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.0.iter().map(|item| &item.value)
    }
}

impl Table {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Arc::new(OrderedMap::with_capacity(capacity)))
    }

    pub(crate) fn len(&self) -> usize {
        self.members().len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.position(name).is_some()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.member(name)?.value)
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        let position = self.0.position(name)?;
        Some(&mut self.map_mut().at_mut(position).value)
    }

    /// The member of that name, which is added as `null` if there is none.
    pub(crate) fn get_or_null(&mut self, name: &Text) -> &mut Value {
        let map = self.map_mut();
        let position = map.position_or_push(name, Member::default);
        &mut map.at_mut(position).value
    }

    /// A name that is already there keeps its place in the order.
    pub(crate) fn insert(&mut self, name: Text, value: Value) {
        *self.get_or_null(&name) = value;
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Value> {
        Some(self.map_mut().remove(name)?.value)
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.map_mut().rearrange(|all| all.retain_mut(|(name, it)| keep(name, &mut it.value)));
    }

    pub(crate) fn sort_keys(&mut self) {
        self.map_mut().rearrange(|all| all.sort_unstable_by(|(a, _), (b, _)| a.cmp(b)));
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.members().iter().map(|(name, member)| (name, &member.value))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Text> + Clone {
        self.members().iter().map(|(name, _)| name)
    }

    /// The members with their spans, for a message or an editor of text.
    pub(crate) fn members(&self) -> &[(Text, Member)] {
        self.0.entries()
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.0.get(name)
    }

    fn map_mut(&mut self) -> &mut OrderedMap<Member> {
        Arc::make_mut(&mut self.0)
    }
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl From<Vec<Item>> for List {
    fn from(items: Vec<Item>) -> Self {
        Self(Arc::new(items))
    }
}

impl From<OrderedMap<Member>> for Table {
    fn from(mut members: OrderedMap<Member>) -> Self {
        members.shrink();
        Self(Arc::new(members))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let items = values.into_iter().map(|value| Item { value, span: Span::default() });
        Self(Arc::new(items.collect()))
    }
}

impl FromIterator<(Text, Value)> for Table {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(members: I) -> Self {
        let mut table = Self::default();
        members.into_iter().for_each(|(name, value)| table.insert(name, value));
        table
    }
}
