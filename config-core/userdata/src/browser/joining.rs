//! Makes one state of a store's two parts, either of which may have been cleared or damaged.
//!
//! Both count commits. If IndexedDB's count is the higher, or the same, it has everything.
//! Otherwise the recent changes go on top of it. So the page may end between any two steps.
//!
//! IndexedDB also has a copy of the recent changes. That counts in their place where it is later, as after a killed browser.

use std::io;

use super::database::Content;
use super::recent::{Item, Recent};
use crate::entries::Entries;
use crate::error::Error;
use crate::recovery::Recovery;

pub(super) struct Joined {
    pub recent: Recent,
    pub entries: Entries,
    pub recovery: Option<Recovery>,
}

/// `in_database` is what IndexedDB holds, if the store is opened with IndexedDB.
pub(super) fn join(
    item: &mut Item,
    in_database: Option<Content>,
    may_write: bool,
) -> io::Result<Joined> {
    let (has_database, found) = (in_database.is_some(), item.content()?);
    if !has_database && found.as_ref().is_some_and(|recent| recent.has_database) {
        let why = "the user data has moved into IndexedDB: open it with `for_app_async`";
        return Err(Error::Refused(why.into()).into());
    }
    let Content { commit, mut entries, copy } = in_database.unwrap_or_default();
    let (is_readable, copy) = (found.is_some(), Recent::from_text(&copy.unwrap_or_default())?);
    let latest = copy.into_iter().chain(found).max_by_key(Recent::position).unwrap_or_default();
    let does_not_fit = if commit < latest.base {
        Some("IndexedDB")
    } else if !latest.has_database && latest.commit > 0 && commit > 0 {
        // localStorage was cleared, and `for_app` then took the store for a new one.
        Some("localStorage")
    } else {
        None
    };
    let damaged = if is_readable { does_not_fit } else { Some("localStorage") };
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
    let mut recent = if does_not_fit.is_none() && latest.commit > commit {
        latest
    } else {
        Recent { commit, base: commit, ..Recent::default() }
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
