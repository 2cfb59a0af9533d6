//! The one tree that holds every value: a file's content, a layer's part, or an encoded setting.

use std::ops::Range;
use std::sync::Arc;

use super::number::Number;
use super::ordered_map::OrderedMap;
pub use super::ordered_map::Text;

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
pub struct Table {
    members: Arc<OrderedMap<Member>>,
    /// What the Rust value was, if one was encoded to make this.
    pub(super) made_from: MadeFrom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum MadeFrom {
    /// Text, or a map that may keep its keys' order, as an `IndexMap` does.
    #[default]
    Unknown,
    /// A struct, a `HashMap` or a `BTreeMap`: the order of the keys means nothing to those.
    Unordered,
    /// A struct that may have left fields out, through `skip_serializing_if`.
    StructWithGaps,
}

/// One value of a list.
#[derive(Clone, Debug)]
pub struct Item {
    pub value: Value,
    pub span: Span,
}

/// One value of a table.
#[derive(Clone, Debug, Default)]
pub struct Member {
    pub value: Value,
    pub key_span: Span,
    pub span: Span,
}

/// Where something stands in a file's text, in bytes. It is empty for what came from no text, and
/// plays no part in comparing values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it is neither a list nor a table.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Table(_))
    }

    /// Whether no type could tell the two apart. That is stricter than `==`: `2` is not `2.0`, and the
    /// keys of a table must stand in the same order, unless its type is known not to keep one.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Table(a), Self::Table(b)) => a.is_identical(b),
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.values().zip(b.values()).all(|(a, b)| a.is_identical(b))
            }
            (Self::Number(a), Self::Number(b)) => {
                matches!(a, Number::Float(_)) == matches!(b, Number::Float(_)) && a == b
            }
            _ => self == other,
        }
    }

    /// Whether it is, or holds, a Rust struct that may have left fields out when it was encoded.
    pub fn may_omit_fields(&self) -> bool {
        match self {
            Self::Table(table) if table.made_from == MadeFrom::StructWithGaps => true,
            Self::Table(table) => table.iter().any(|(_, member)| member.may_omit_fields()),
            Self::List(list) => list.values().any(Self::may_omit_fields),
            _ => false,
        }
    }

    /// How many values it has, itself among them.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Table(table) => table.iter().map(|(_, member)| member.size()).sum(),
            Self::List(list) => list.values().map(Self::size).sum(),
            _ => 0,
        }
    }

    /// A copy without the members and items at the paths that `is_left_out` picks.
    pub fn without(&self, is_left_out: &impl Fn(&[Text]) -> bool) -> Self {
        self.without_below(&mut Vec::new(), is_left_out)
    }

    fn without_below(&self, path: &mut Vec<Text>, is_left_out: &impl Fn(&[Text]) -> bool) -> Self {
        let mut kept = |name: Text, part: &Value| {
            path.push(name);
            let kept = (!is_left_out(path)).then(|| part.without_below(path, is_left_out));
            path.pop();
            kept
        };
        match self {
            Self::Table(table) => {
                let members = table
                    .iter()
                    .filter_map(|(name, it)| Some((name.clone(), kept(name.clone(), it)?)));
                Self::Table(members.collect())
            }
            Self::List(list) => {
                let items = list.values().enumerate();
                Self::List(items.filter_map(|(index, it)| kept(index_name(index), it)).collect())
            }
            scalar => scalar.clone(),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// A table's member, or the item of a list whose index `name` spells.
    pub fn child(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Table(table) => table.get(name),
            Self::List(list) => Some(&list.items().get(name.parse::<usize>().ok()?)?.value),
            _ => None,
        }
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Value> {
        match self {
            Self::Table(table) => table.get_mut(name),
            Self::List(list) => {
                Some(&mut list.items_mut().get_mut(name.parse::<usize>().ok()?)?.value)
            }
            _ => None,
        }
    }

    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        path.iter().try_fold(self, |value, name| value.child(name.as_ref()))
    }

    pub fn at_mut(&mut self, path: &[Text]) -> Option<&mut Value> {
        path.iter().try_fold(self, |value, name| value.child_mut(name))
    }

    /// The table that this is, after an empty one has taken the place of anything else.
    pub fn make_table(&mut self) -> &mut Table {
        match self {
            Self::Table(table) => table,
            other => {
                *other = Self::Table(Table::default());
                other.make_table()
            }
        }
    }

    /// Puts `part` at `path`, making tables on the way. `None` removes a table's member.
    pub fn put(&mut self, path: &[Text], part: Option<Value>) {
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
    pub fn take(&mut self, mut path: &[Text], kept: usize) -> Option<Value> {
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
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub fn items_mut(&mut self) -> &mut Vec<Item> {
        Arc::make_mut(&mut self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.0.iter().map(|item| &item.value)
    }
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            members: Arc::new(OrderedMap::with_capacity(capacity)),
            made_from: MadeFrom::Unknown,
        }
    }

    pub fn len(&self) -> usize {
        self.members().len()
    }

    pub fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.members.position(name).is_some()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.member(name)?.value)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        let position = self.members.position(name)?;
        Some(&mut self.map_mut().at_mut(position).value)
    }

    /// The member of that name, which is added as `null` if there is none.
    pub fn get_or_null(&mut self, name: &Text) -> &mut Value {
        let map = self.map_mut();
        let position = map.position_or_push(name, Member::default);
        &mut map.at_mut(position).value
    }

    /// A name that is already there keeps its place in the order.
    pub fn insert(&mut self, name: Text, value: Value) {
        *self.get_or_null(&name) = value;
    }

    pub fn remove(&mut self, name: &str) -> Option<Value> {
        Some(self.map_mut().remove(name)?.value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.map_mut().rearrange(|all| all.retain_mut(|(name, it)| keep(name, &mut it.value)));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.members().iter().map(|(name, member)| (name, &member.value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> + Clone {
        self.members().iter().map(|(name, _)| name)
    }

    /// The members with their spans, for a message or an editor of text.
    pub fn members(&self) -> &[(Text, Member)] {
        self.members.entries()
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.get(name)
    }

    fn map_mut(&mut self) -> &mut OrderedMap<Member> {
        Arc::make_mut(&mut self.members)
    }

    /// As `get`, and quicker if the name stands at `position`, as it mostly does in a similar table.
    pub fn get_near(&self, position: usize, name: &str) -> Option<&Value> {
        match self.members().get(position) {
            Some((found, member)) if found == name => Some(&member.value),
            _ => self.get(name),
        }
    }

    /// Whether the order of the keys could matter to the type that this table, or `other`, stands for.
    pub fn may_keep_order(&self, other: &Self) -> bool {
        self.made_from == MadeFrom::Unknown && other.made_from == MadeFrom::Unknown
    }

    /// Gives a member another name, in its place.
    pub fn rename(&mut self, from: &str, to: &Text) {
        let renamed = |name: &Text| if name == from { to.clone() } else { name.clone() };
        *self = self.iter().map(|(name, value)| (renamed(name), value.clone())).collect();
    }

    fn is_identical(&self, other: &Self) -> bool {
        if Arc::ptr_eq(&self.members, &other.members) {
            return true;
        }
        let may_keep_order = self.may_keep_order(other);
        self.len() == other.len()
            && self.iter().zip(other.iter()).all(|((name, value), (other_name, twin))| {
                if name == other_name {
                    return value.is_identical(twin);
                }
                !may_keep_order && other.get(name).is_some_and(|twin| value.is_identical(twin))
            })
    }
}

/// The name of a list's item, in a path.
pub fn index_name(index: usize) -> Text {
    smol_str::format_smolstr!("{index}")
}

impl Span {
    pub fn range(self) -> Range<usize> {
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
        let is_in_other = |(position, (name, value)): (usize, (&Text, _))| {
            other.get_near(position, name) == Some(value)
        };
        self.len() == other.len() && self.iter().enumerate().all(is_in_other)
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
        Self { members: Arc::new(members), made_from: MadeFrom::Unknown }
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
