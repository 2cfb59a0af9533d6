//! Facts that the last run found out, kept on this device so that readonly settings can follow them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::store::Note;
use crate::Error;
use crate::stack::Facts;
use crate::value::{Number, Table, Value};

const FORMAT_KEY: &str = "facts_format";
const FORMAT: Value = Value::Number(Number::Unsigned(1));

pub(crate) struct RememberedFacts {
    note: Option<Box<dyn Note>>,
    is_for_tool: bool,
    /// Those that this run has set. `None` before it has begun, and after it has ended.
    of_this_run: Mutex<Option<Facts>>,
}

impl RememberedFacts {
    pub(super) fn open(note: Option<Box<dyn Note>>, is_for_tool: bool) -> Self {
        Self { note, is_for_tool, of_this_run: Mutex::default() }
    }

    /// A damaged note has none, and so has one of another format.
    pub fn all(&self) -> Facts {
        let stored = self.note.as_ref().map(|note| note.get()).unwrap_or_default();
        let facts = stored.child("facts").filter(|_| stored.child(FORMAT_KEY) == Some(&FORMAT));
        let facts = facts.and_then(Value::as_table).into_iter().flat_map(Table::iter);
        facts
            .filter_map(|(name, value)| Some((name.clone(), value.as_text()?.to_owned())))
            .collect()
    }

    /// Whether a fact that is set now would be there at the next start.
    pub fn has_place(&self) -> bool {
        self.note.is_some() && !self.is_for_tool
    }

    /// It does not wait for the disk.
    pub fn set(&self, name: &str, value: &str) -> Result<(), Error> {
        let mut of_this_run = self.of_this_run();
        let Some(facts) = of_this_run.as_mut() else { return Ok(()) };
        facts.insert(name.into(), value.into());
        let mut all = self.all();
        all.insert(name.into(), value.into());
        self.store(&all)
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.note.as_ref().map_or(Ok(()), |note| note.flush())
    }

    pub(super) fn begin_run(&self) {
        *self.of_this_run() = self.has_place().then(Facts::new);
    }

    /// Forgets those that this run has not set: the GPU that they were about may be gone.
    pub(super) fn end_run(&self) {
        if let Some(facts) = self.of_this_run().take() {
            // At worst they serve one more run.
            let _ = self.store(&facts);
        }
    }

    fn store(&self, facts: &Facts) -> Result<(), Error> {
        let Some(note) = self.note.as_ref().filter(|_| *facts != self.all()) else { return Ok(()) };
        let table =
            facts.iter().map(|(name, value)| (name.clone(), Value::from(&**value))).collect();
        let members = [(FORMAT_KEY.into(), FORMAT), ("facts".into(), Value::Table(table))];
        note.set(if facts.is_empty() {
            Value::Null
        } else {
            Value::Table(members.into_iter().collect())
        })
    }

    fn of_this_run(&self) -> MutexGuard<'_, Option<Facts>> {
        self.of_this_run.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
