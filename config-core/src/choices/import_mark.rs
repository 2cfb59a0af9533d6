//! The marks by which an old file is imported once.

use super::all_stores::Choices;
use crate::Error;
use crate::value::Value;

pub(super) const IMPORTED: &str = "$imported";
/// Stored instead of `$imported` while a part of the old file could not be imported, as when its migration
/// fails. It lists the keys that are done.
pub(super) const IMPORTING: &str = "$importing";

impl Choices {
    /// The keys that have been imported so far. `None` if all have, or if there is no telling.
    pub fn imported_keys(&self) -> Option<Vec<String>> {
        let mut keys = Vec::new();
        for store in self.current().stores.iter().map(|it| &it.store) {
            let root = store.contents().ok()?.root.clone();
            if root.child(IMPORTED).is_some() || !store.is_wholly_readable() {
                return None;
            }
            if let Some(Value::List(done)) = root.child(IMPORTING) {
                keys.extend(done.values().filter_map(Value::as_text).map(str::to_owned));
            }
        }
        Some(keys)
    }

    /// Notes that all of the old file has been imported, or only `some` keys. It waits for the disk.
    /// The mark goes last, so that an import which is cut short goes on at the next start.
    pub fn mark_imported(&self, some: Option<Vec<String>>) -> Result<(), Error> {
        let flush = || self.for_all(|it| it.store.flush_or_begin());
        flush()?;
        // The player's store has the mark, or without one the device's.
        if let Some(first) = self.current().stores.iter().find(|it| self.places.is_in_use(it.role))
        {
            first.store.mark(IMPORTED, some.is_none().then_some(Value::Bool(true)))?;
            let keys = some.filter(|keys| !keys.is_empty());
            first.store.mark(
                IMPORTING,
                keys.map(|keys| Value::List(keys.iter().map(|it| Value::from(&**it)).collect())),
            )?;
        }
        flush()
    }
}
