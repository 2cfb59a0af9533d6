//! The tables that a TOML file may still add to, and TOML's rules on who may add to which.
//!
//! A table need not be written in one piece: `[view.size]` can come long after `[view]`, or before
//! it. So each table waits in one flat list until nothing more can reach it, and only then takes
//! its place in its parent.
//!
//! The span of a table tells how it was written: it is the braces, or the header, or is empty if
//! the table has neither. That of an array of tables is its first header.

use foldhash::HashMap;

use crate::syntax::SyntaxError;
use crate::value::{Item, List, MAX_DEPTH, Member, OrderedMap, Span, Table, Text, Value};

/// A table that holds only this key, set to `true`, stands for null.
pub(super) const NULL_KEY: &str = "$null";

/// An index into the open tables.
pub(super) type TableId = usize;

pub(super) const ROOT: TableId = 0;

/// One part of a dotted key or of a header.
pub(super) struct Key {
    pub name: Text,
    pub span: Span,
}

pub(super) struct OpenTables {
    /// A table always comes after its parent.
    tables: Vec<OpenTable>,
    /// The open table that a member stands for. For an array of tables it is the latest item.
    by_slot: HashMap<Slot, TableId>,
    /// Whether a null that is spelled with a header or a dotted key stays a table.
    keeps_spread_nulls: bool,
}

struct OpenTable {
    members: OrderedMap<Member>,
    origin: Origin,
    /// `None` for the root, and for a table in braces.
    slot: Option<Slot>,
    /// The root's is 1.
    depth: usize,
    /// What to point at if the table is too deep.
    span: Span,
}

/// A member of an open table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    table: TableId,
    member: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It is the root, or has braces or a header. No other header or dotted key may define it.
    Defined,
    /// `a`, after `[a.b]`. It may still get a header of its own.
    Implied,
    /// `a`, after `a.b = 1`. More dotted keys may add to it.
    Dotted,
    /// The item with this index, of an array of tables.
    Item(usize),
}

impl OpenTables {
    pub fn new() -> Self {
        let root = OpenTable::new(Origin::Defined, None, 1, Span::default());
        Self { tables: vec![root], by_slot: HashMap::default(), keeps_spread_nulls: false }
    }

    pub fn keeping_spread_nulls() -> Self {
        Self { keeps_spread_nulls: true, ..Self::new() }
    }

    pub fn depth(&self, table: TableId) -> usize {
        self.tables[table].depth
    }

    /// Adds `key = value`.
    #[inline]
    pub fn insert(&mut self, table: TableId, key: Key, item: Item) -> Result<(), SyntaxError> {
        let members = &mut self.tables[table].members;
        if let Some(first) = members.get(&key.name) {
            return Err(SyntaxError::repeated(&key.name, first.key_span, key.span));
        }
        members.push(key.name, Member { value: item.value, key_span: key.span, span: item.span });
        Ok(())
    }

    /// Steps into the `a` of `a.b = 1`.
    pub fn enter_dotted(&mut self, parent: TableId, key: &Key) -> Result<TableId, SyntaxError> {
        let Some(table) = self.find(parent, key)? else {
            return self.add(parent, key, Origin::Dotted);
        };
        match self.tables[table].origin {
            Origin::Implied | Origin::Dotted => self.tables[table].origin = Origin::Dotted,
            Origin::Defined | Origin::Item(_) => return Err(self.repeated(parent, key)),
        }
        Ok(table)
    }

    /// Steps into the `a` of `[a.b]`.
    pub fn enter_implied(&mut self, parent: TableId, key: &Key) -> Result<TableId, SyntaxError> {
        match self.find(parent, key)? {
            Some(table) => Ok(table),
            None => self.add(parent, key, Origin::Implied),
        }
    }

    /// Starts the `b` of `[a.b]`.
    pub fn define(
        &mut self,
        parent: TableId,
        key: &Key,
        header: Span,
    ) -> Result<TableId, SyntaxError> {
        let table = self.enter_implied(parent, key)?;
        if self.tables[table].origin != Origin::Implied {
            return Err(self.repeated(parent, key));
        }
        self.tables[table].origin = Origin::Defined;
        if let Some(slot) = self.tables[table].slot {
            let member = self.tables[slot.table].members.at_mut(slot.member);
            (member.key_span, member.span) = (key.span, header);
        }
        Ok(table)
    }

    /// Starts another item of the `b` of `[[a.b]]`.
    pub fn append(
        &mut self,
        parent: TableId,
        key: &Key,
        header: Span,
    ) -> Result<TableId, SyntaxError> {
        // A list in brackets is complete, and this refuses it.
        self.find(parent, key)?;
        let members = &mut self.tables[parent].members;
        let member = members.position_or_push(&key.name, || Member {
            value: Value::List(List::default()),
            key_span: key.span,
            span: header,
        });
        let slot = Slot { table: parent, member };
        let Value::List(list) = &mut members.at_mut(member).value else {
            return Err(self.repeated(parent, key));
        };
        list.items_mut().push(Item { value: Value::Null, span: header });
        let origin = Origin::Item(list.len() - 1);
        self.push(OpenTable::new(origin, Some(slot), self.depth(parent) + 2, header))
    }

    /// Starts a table in braces.
    pub fn open_inline(&mut self, depth: usize, brace: Span) -> Result<TableId, SyntaxError> {
        self.push(OpenTable::new(Origin::Defined, None, depth, brace))
    }

    /// Ends the innermost table in braces, with those that its dotted keys made.
    pub fn close_inline(&mut self, table: TableId) -> Result<Value, SyntaxError> {
        self.close_after(table)?;
        self.tables.remove(table).into_value(false)
    }

    pub fn into_root(mut self) -> Result<Table, SyntaxError> {
        self.close_after(ROOT)?;
        Ok(self.tables.remove(ROOT).members.into())
    }

    /// Moves each table that was opened after `kept` into its parent, the latest first.
    fn close_after(&mut self, kept: TableId) -> Result<(), SyntaxError> {
        while self.tables.len() > kept + 1
            && let Some(table) = self.tables.pop()
            && let Some(slot) = table.slot
        {
            self.by_slot.remove(&slot);
            let origin = table.origin;
            let value = table.into_value(self.keeps_spread_nulls)?;
            match (origin, &mut self.tables[slot.table].members.at_mut(slot.member).value) {
                (Origin::Item(index), Value::List(list)) => list.items_mut()[index].value = value,
                (_, placeholder) => *placeholder = value,
            }
        }
        Ok(())
    }

    /// The open table that `key` names, if `parent` has that key. Any other value is complete, and
    /// naming it again is an error.
    fn find(&self, parent: TableId, key: &Key) -> Result<Option<TableId>, SyntaxError> {
        let Some(member) = self.tables[parent].members.position(&key.name) else {
            return Ok(None);
        };
        match self.by_slot.get(&Slot { table: parent, member }) {
            Some(table) => Ok(Some(*table)),
            None => Err(self.repeated(parent, key)),
        }
    }

    /// Opens a table under a key that `parent` does not have yet.
    fn add(&mut self, parent: TableId, key: &Key, origin: Origin) -> Result<TableId, SyntaxError> {
        let span = Span { start: key.span.start, end: key.span.start };
        let placeholder = Member { value: Value::Null, key_span: key.span, span };
        let member = self.tables[parent].members.push(key.name.clone(), placeholder);
        let slot = Slot { table: parent, member };
        self.push(OpenTable::new(origin, Some(slot), self.depth(parent) + 1, key.span))
    }

    fn push(&mut self, mut table: OpenTable) -> Result<TableId, SyntaxError> {
        // One level past the limit may yet turn out to be a null, which is no level at all.
        if table.depth > MAX_DEPTH + 1 {
            return Err(SyntaxError::too_deep(table.span.range()));
        }
        // Neighbouring tables tend to be alike.
        let room = self.tables.last().map_or(0, |last| last.members.entries().len().min(32));
        table.members = OrderedMap::with_capacity(room);
        let id = self.tables.len();
        if let Some(slot) = table.slot {
            self.by_slot.insert(slot, id);
        }
        self.tables.push(table);
        Ok(id)
    }

    /// The error for a `key` that `parent` already has.
    fn repeated(&self, parent: TableId, key: &Key) -> SyntaxError {
        let first = self.tables[parent].members.get(&key.name);
        SyntaxError::repeated(&key.name, first.map_or(key.span, |first| first.key_span), key.span)
    }
}

impl OpenTable {
    fn new(origin: Origin, slot: Option<Slot>, depth: usize, span: Span) -> Self {
        Self { members: OrderedMap::default(), origin, slot, depth, span }
    }

    fn into_value(self, keeps_null_as_table: bool) -> Result<Value, SyntaxError> {
        let table = Table::from(self.members);
        if spells_null(&table) {
            return Ok(if keeps_null_as_table { Value::Table(table) } else { Value::Null });
        }
        if self.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(self.span.range()));
        }
        Ok(Value::Table(table))
    }
}

pub(super) fn spells_null(table: &Table) -> bool {
    table.len() == 1 && matches!(table.get(NULL_KEY), Some(Value::Bool(true)))
}
