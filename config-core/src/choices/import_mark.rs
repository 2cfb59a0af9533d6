//! The marks by which an old file is imported once.

use super::all_stores::Choices;
use crate::Error;
use crate::stack::finding::Finding;
use crate::value::Value;

pub(super) const IMPORTED: &str = "$imported";
pub(super) const IMPORTING: &str = "$importing";

/// How far the import has come.
#[derive(Default)]
pub(crate) struct ImportMark {
    /// Whether the modules of a load have all that the old file had for them.
    pub is_imported: bool,
    /// The keys that have been dealt with. They are stored for as long as others wait: for a migration that failed to be
    /// mended, or for a module to be registered after the load.
    pub done: Option<Vec<String>>,
}

impl Choices {
    /// `None` if there is no telling.
    pub fn import_mark(&self) -> Option<ImportMark> {
        let mut mark = ImportMark::default();
        for store in self.current().stores.iter().map(|it| &it.store) {
            let root = store.contents().ok().filter(|_| store.is_wholly_readable())?.root.clone();
            mark.is_imported |= root.child(IMPORTED).is_some();
            if let Some(Value::List(keys)) = root.child(IMPORTING) {
                let keys = keys.values().filter_map(Value::as_text).map(str::to_owned);
                mark.done.get_or_insert_default().extend(keys);
            }
        }
        Some(mark)
    }

    /// It waits for the disk. The mark goes last, so that an import which is cut short goes on at the next start.
    pub fn set_import_mark(&self, mark: ImportMark) -> Result<(), Error> {
        let flush = || self.for_all(|it| it.store.flush_or_begin());
        flush()?;
        // The player's store has the mark, or without one the device's.
        if let Some(first) = self.current().stores.iter().find(|it| self.places.is_in_use(it.role))
        {
            let list =
                |keys: Vec<String>| Value::List(keys.iter().map(|it| Value::from(&**it)).collect());
            first.store.mark(IMPORTED, mark.is_imported.then_some(Value::Bool(true)))?;
            first.store.mark(IMPORTING, mark.done.map(list))?;
        }
        flush()
    }

    /// For what an import finds after the load.
    pub fn add_notices(&self, findings: Vec<Finding>) {
        super::lock(&self.late_notices).extend(findings);
    }
}
