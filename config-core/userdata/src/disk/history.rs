//! Tells an older state of a store from one that was written elsewhere.
//!
//! Numbers of commits cannot: two machines that each make three commits both arrive at the same
//! number. So each run that writes adds itself to a list, with a random id.

use std::hash::{BuildHasher, RandomState};

use crate::entries::Entries;
use crate::frames::Head;

/// The stored key of the list. Only the disk storage sees it.
pub(super) const KEY: &str = "h";
/// The second copy is seldom more than one run behind.
const MOST_RUNS: usize = 64;
const RUN_BYTES: usize = 24;

/// A state's place in its store's history.
#[derive(Clone, Default)]
pub(super) struct Stamp {
    pub head: Head,
    /// For each run, oldest first: the head that it started from, and its id.
    pub history: Vec<u8>,
}

/// A whole state, with its history apart from its entries.
#[derive(Default)]
pub(super) struct WholeState {
    pub stamp: Stamp,
    pub entries: Entries,
}

struct Run<'a> {
    start: Head,
    id: &'a [u8],
}

impl WholeState {
    /// From entries as they are stored.
    pub fn new(head: Head, mut entries: Entries) -> Self {
        let history =
            entries.change(KEY.into(), None).map(|it| it.raw().to_vec()).unwrap_or_default();
        Self { stamp: Stamp { head, history }, entries }
    }
}

impl Stamp {
    /// `entries` as they are stored, with the history among them.
    pub fn with<'a>(
        &'a self,
        entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) -> impl Iterator<Item = (&'a str, &'a [u8])> + Clone {
        entries.chain(self.entry())
    }

    pub fn entry(&self) -> Option<(&str, &[u8])> {
        (!self.history.is_empty()).then_some((KEY, &self.history))
    }

    /// The history, with a run that starts here.
    pub fn history_with_new_run(&self) -> Vec<u8> {
        let kept = self.history.len().saturating_sub((MOST_RUNS - 1) * RUN_BYTES);
        let id = RandomState::new().hash_one(self.head.digest);
        [&self.history[kept..], &self.head.to_bytes(), &id.to_le_bytes()].concat()
    }

    /// Whether this state came from one that has fewer commits. `None` if there is no telling, as
    /// with states from before there was a history.
    pub fn descends_from(&self, older: &Self) -> Option<bool> {
        let runs: Vec<Run> = self.runs().collect();
        let older_run = older.runs().last();
        if let Some(at) =
            runs.iter().position(|run| Some(run.id) == older_run.as_ref().map(|r| r.id))
        {
            return Some(
                runs.get(at + 1).is_none_or(|next| older.head.commit <= next.start.commit),
            );
        }
        // It is of none of these runs, so it must be what the first started from, or older still.
        let first = runs.first()?.start;
        (older.head.commit >= first.commit).then_some(older.head == first)
    }

    fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let runs = self.history.as_chunks::<RUN_BYTES>().0.iter();
        let parts = runs.filter_map(|run| run.split_first_chunk());
        parts.map(|(start, id)| Run { start: Head::from_bytes(*start), id })
    }
}
