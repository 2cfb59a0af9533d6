//! The storage in a web page.
//!
//! A page that is closing cannot wait, and only localStorage answers at once. So each commit goes
//! there. A store that was opened asynchronously then moves it on into IndexedDB, which has room. Any other keeps
//! a `backup` there, since IndexedDB reaches the disk at once and localStorage does not.
//!
//! | Name | Is |
//! | --- | --- |
//! | `config-core/NAME/recent` in localStorage | the changes that IndexedDB lacks |
//! | `config-core/NAME/tab` in localStorage | the mark of the tab that has the store open |
//! | `config-core/NAME` in IndexedDB | the entries as of some commit, and a copy of `recent` |
//! | `config-core/NAME` among the Web Locks | held by that tab |

mod backup;
mod connection;
mod database;
mod files;
mod joining;
mod open_store;
mod page;
mod pump;
mod recent;
mod storage;
mod turn;

pub use files::BrowserFiles;
pub use page::sleep;
pub(crate) use pump::pump_by_page;
pub use storage::BrowserStorage;
pub(crate) use storage::{findings, of_app, tell};
