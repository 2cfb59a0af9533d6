//! Makes one state of a store's two parts, either of which may have been cleared or damaged.
//!
//! Both count commits. If IndexedDB's count is the higher, or the same, it has everything.
//! Otherwise the recent changes go on top of it. So the page may end between any two steps.

use std::io;

use super::recent::{Item, Recent};
use crate::entries::Entries;
use crate::error::Error;
use crate::recovery::Recovery;

pub(super) struct Joined {
    pub recent: Recent,
    pub entries: Entries,
    pub recovery: Option<Recovery>,
}

/// `in_database` is its commit with its entries, if the store is opened with IndexedDB.
pub(super) fn join(
    item: &mut Item,
    in_database: Option<(u32, Entries)>,
    may_write: bool,
) -> io::Result<Joined> {
    let (has_database, found) = (in_database.is_some(), item.content()?);
    if !has_database && found.as_ref().is_some_and(|recent| recent.has_database) {
        let why = "the user data has moved into IndexedDB: open it with `for_app_async`";
        return Err(Error::Refused(why.into()).into());
    }
    let (commit, mut entries) = in_database.unwrap_or_default();
    let damaged = match &found {
        None => Some("localStorage"),
        Some(recent) if commit < recent.base => Some("IndexedDB"),
        // localStorage was cleared, and `for_app` then took the store for a new one.
        Some(recent) if !recent.has_database && recent.commit > 0 && commit > 0 => {
            Some("localStorage")
        }
        Some(_) => None,
    };
    let mut recovery = None;
    if let Some(damaged) = damaged {
        let set_aside = if may_write { item.set_aside()?.into() } else { Default::default() };
        let damaged = vec![damaged.to_owned()];
        recovery = Some(Recovery {
            damaged,
            set_aside,
            lost_data: true,
            has_other_history: false,
            is_repaired: may_write,
        });
    }
    let mut recent = match found.filter(|recent| recovery.is_none() && recent.commit > commit) {
        Some(recent) => recent,
        None => Recent { commit, base: commit, ..Recent::default() },
    };
    if recent.base == 0 {
        entries = Entries::new();
    }
    entries.apply(recent.changes.clone());
    recent.has_database = has_database;
    if has_database && may_write {
        // From now on `for_app` refuses it. Without room for that, the next commit says it.
        let _ = item.write(&recent);
    }
    Ok(Joined { recent, entries, recovery })
}
