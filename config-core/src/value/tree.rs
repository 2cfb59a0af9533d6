//! The one tree that holds every value: a file's content, a layer's part, or an encoded setting.

use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::number::Number;

/// Short text is kept inline, and long text is shared, so a clone never allocates.
pub(crate) type Text = smol_str::SmolStr;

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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table(Arc<IndexMap<Text, Member, RandomState>>);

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
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.0.get(name)?.value)
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        Some(&mut self.members_mut().get_mut(name)?.value)
    }

    /// The member of that name, which is added as `null` if there is none.
    pub(crate) fn get_or_null(&mut self, name: &Text) -> &mut Value {
        &mut self.members_mut().entry(name.clone()).or_default().value
    }

    /// A name that is already there keeps its place in the order.
    pub(crate) fn insert(&mut self, name: Text, value: Value) {
        self.members_mut().entry(name).or_default().value = value;
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Value> {
        Some(self.members_mut().shift_remove(name)?.value)
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.members_mut().retain(|name, member| keep(name, &mut member.value));
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.0.iter().map(|(name, member)| (name, &member.value))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Text> + Clone {
        self.0.keys()
    }

    /// The members with their spans, for a parser or an editor of text.
    pub(crate) fn members(&self) -> &IndexMap<Text, Member, RandomState> {
        &self.0
    }

    pub(crate) fn members_mut(&mut self) -> &mut IndexMap<Text, Member, RandomState> {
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

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl From<Vec<Item>> for List {
    fn from(items: Vec<Item>) -> Self {
        Self(Arc::new(items))
    }
}

impl From<IndexMap<Text, Member, RandomState>> for Table {
    fn from(members: IndexMap<Text, Member, RandomState>) -> Self {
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
        let member = |(name, value)| (name, Member { value, ..Member::default() });
        Self(Arc::new(members.into_iter().map(member).collect()))
    }
}
