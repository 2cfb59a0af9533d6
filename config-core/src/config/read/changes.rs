//! The stream of all changes.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashSet;
use serde_json::Value;

use crate::declare::SettingInfo;
use crate::stack::{Origin, Resolved};

/// How many unread changes a stream holds before it keeps only the last for each key.
const BACKLOG: usize = 1024;

/// A setting got another value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The setting.
    pub key: String,
    /// Its new value, or a placeholder for a secret.
    pub value: Value,
    /// The source of that value.
    pub origin: Origin,
}

/// The changes to all settings, in order, from [`Config::changes`](crate::Config::changes).
///
/// `next` does not wait: it gives `None` when there is nothing new, and more when there is. A
/// reader that falls over 1,024 changes behind may get only the last change of each key.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder().module::<View>().load()?;
/// let mut changes = config.changes();
/// config.set("view.zoom", 2.0)?;
///
/// let keys: Vec<_> = changes.by_ref().map(|change| change.key).collect(); // once a frame
/// assert_eq!(keys, ["view.zoom"]);
/// assert_eq!(changes.next(), None);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Changes(Arc<Queue>);

#[derive(Debug, Default)]
struct Queue {
    /// Lets an idle reader skip the lock.
    filled: AtomicBool,
    changes: Mutex<VecDeque<Change>>,
}

#[derive(Default)]
pub(in crate::config) struct Subscribers(Vec<Weak<Queue>>);

impl Change {
    pub(in crate::config) fn new(setting: &SettingInfo, new: &Resolved) -> Self {
        let (key, value) = (setting.key().to_owned(), setting.show(&new.value));
        Self { key, value, origin: new.origin(setting) }
    }
}

impl Iterator for Changes {
    type Item = Change;

    fn next(&mut self) -> Option<Change> {
        if !self.0.filled.load(Ordering::Acquire) {
            return None;
        }
        let mut changes = self.0.changes.lock().unwrap_or_else(PoisonError::into_inner);
        self.0.filled.store(changes.len() > 1, Ordering::Release);
        changes.pop_front()
    }
}

impl Subscribers {
    pub fn add(&mut self) -> Changes {
        let queue = Arc::default();
        self.0.retain(|queue| queue.strong_count() > 0);
        self.0.push(Arc::downgrade(&queue));
        Changes(queue)
    }

    pub fn send(&self, new: impl Iterator<Item = Change> + Clone) {
        for queue in self.0.iter().filter_map(Weak::upgrade) {
            let mut changes = queue.changes.lock().unwrap_or_else(PoisonError::into_inner);
            for change in new.clone() {
                if changes.len() >= BACKLOG && changes.len() == changes.capacity() {
                    keep_last_of_each(&mut changes);
                }
                changes.push_back(change);
            }
            queue.filled.store(!changes.is_empty(), Ordering::Release);
        }
    }
}

/// Keeps only the last change of each key. It then reserves room for as many again, so that the cost of this
/// pass is spread over at least that many new changes.
fn keep_last_of_each(changes: &mut VecDeque<Change>) {
    let mut keys = HashSet::default();
    let last: Vec<_> = changes.drain(..).rev().filter(|c| keys.insert(c.key.clone())).collect();
    changes.extend(last.into_iter().rev());
    changes.reserve(changes.len());
}
