//! The exports in a store's own folder, which keep its data as it was before a migration or an import.
//!
//! Such an export names the files of a large value in place of holding it. Those files then stay for as long
//! as the export does, so it takes their room only once the game has replaced the value.

use std::collections::HashSet;
use std::io::{self, Write};

use super::folder::Folder;
use crate::entries::Listing;
use crate::key;
use crate::platform::{Platform, System};
use crate::stored::LargeName;
use crate::transfer::{self, LargeValuesAs};

pub(super) const NEW_FILE: &str = "before.new";

/// `known_version` is the game's.
pub(super) fn write(
    store: &Folder,
    name: &str,
    entries: &Listing,
    known_version: u32,
) -> io::Result<()> {
    let text = transfer::text_of(entries, known_version, LargeValuesAs::Names)?;
    let write = || {
        let mut file = store.create(NEW_FILE)?;
        // A `secret` is among the local choices.
        if entries.keys().any(|key| key::is_local_choice(key)) {
            System::close_to_others(&store.path.join(NEW_FILE));
        }
        file.write_all(text.as_bytes())?;
        file.sync()?;
        drop(file);
        store.rename(NEW_FILE, name)?;
        store.sync()
    };
    write().inspect_err(|_| _ = store.remove(NEW_FILE))
}

/// The large values that the exports name.
pub(super) fn large_values(store: &Folder) -> io::Result<HashSet<LargeName>> {
    let mut names = HashSet::new();
    for file in store.names()? {
        if file.starts_with("before-") && file.ends_with(".json") {
            let bytes = store.read(&file)?.unwrap_or_default();
            names.extend(String::from_utf8_lossy(&bytes).split('"').filter_map(LargeName::parse));
        }
    }
    Ok(names)
}
