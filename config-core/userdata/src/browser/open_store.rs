//! A store that is open in a page: which of its two parts takes a commit, and how they stay in step.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use std::{io, mem};

use wasm_bindgen_futures::spawn_local;

use super::database::{Content, Database, Write};
use super::joining::{Joined, join};
use super::page::{REST, Waiters};
use super::recent::{Item, Recent};
use super::turn::Turn;
use crate::entries::{Changes, Entries};
use crate::error::Error;
use crate::recovery::Recovery;
use crate::stored::Stored;

/// A write to IndexedDB keeps a clone, so that it ends, and holds the turn, after the store has gone.
#[derive(Clone)]
pub(super) struct OpenStore(Rc<RefCell<StoreState>>);

pub(super) struct Loaded {
    pub store: OpenStore,
    pub entries: Entries,
    pub recovery: Option<Recovery>,
}

struct StoreState {
    /// `None` for a store that is only read.
    turn: Option<Turn>,
    item: Item,
    recent: Recent,
    database: Option<Rc<Database>>,
    writing: Option<Job>,
    /// A commit that is too large for localStorage, until its write begins.
    queued: Option<Changes>,
    /// What such writes have stored of a commit that has not had its `Ok` yet.
    stored_ahead: Changes,
    /// Of such a write, until the commit is tried again.
    failure: Option<io::Error>,
    rest_left: Duration,
    waiters: Waiters,
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    /// Commits go on into localStorage meanwhile.
    MovingRecent,
    /// Later commits wait behind it.
    LargeCommit,
}

impl OpenStore {
    /// `database` comes with what it holds.
    pub fn load(
        turn: Option<Turn>,
        mut item: Item,
        database: Option<(Database, Content)>,
        waiters: Waiters,
    ) -> io::Result<Loaded> {
        let (database, held) = database.unzip();
        let may_write = turn.as_ref().is_some_and(|turn| turn.check().is_ok());
        let Joined { recent, entries, recovery } = join(&mut item, held, may_write)?;
        if database.is_none() && turn.is_some() {
            item.back_up(recent.position());
        }
        let (database, (writing, queued, stored_ahead, failure, rest_left)) =
            (database.map(Rc::new), Default::default());
        let state = StoreState {
            turn,
            item,
            recent,
            database,
            writing,
            queued,
            stored_ahead,
            failure,
            rest_left,
            waiters,
        };
        Ok(Loaded { store: Self(Rc::new(RefCell::new(state))), entries, recovery })
    }

    /// Fails if this tab may not write.
    pub fn check(&self) -> io::Result<()> {
        self.0.borrow().check()
    }

    pub fn commit(&self, changes: &Changes) -> io::Result<()> {
        let mut state = self.0.borrow_mut();
        state.check()?;
        if state.writing != Some(Job::LargeCommit) && state.queued.is_none() {
            let failure = state.failure.take();
            match state.keep_in_local_storage(changes) {
                Err(error) if state.database.is_none() => {
                    let limit = "; without IndexedDB, which `for_app_async` adds, it holds 3.5 MB";
                    let is_full = error.kind() == io::ErrorKind::StorageFull;
                    return Err(if is_full {
                        io::Error::new(error.kind(), format!("{error}{limit}"))
                    } else {
                        error
                    });
                }
                Err(_) => failure.map_or(Ok(()), Err)?,
                Ok(()) => return Ok(()),
            }
        }
        state.queued = Some(changes.clone());
        self.start_writing(&mut state);
        Err(io::ErrorKind::WouldBlock.into())
    }

    /// Moves the recent changes into IndexedDB. Other games on the site share localStorage's room.
    pub fn maintain(&self, elapsed: Duration) {
        let mut state = self.0.borrow_mut();
        state.rest_left = state.rest_left.saturating_sub(elapsed);
        let is_due = !state.recent.changes.is_empty()
            || state.database.as_ref().is_some_and(|database| database.has_lost_connection());
        if is_due && state.rest_left.is_zero() && state.check().is_ok() {
            self.start_writing(&mut state);
        }
    }

    fn start_writing(&self, state: &mut StoreState) {
        let Some(database) = state.database.clone().filter(|_| state.writing.is_none()) else {
            return;
        };
        let (this, mut next) = (self.clone(), Some(state.next_write()));
        spawn_local(async move {
            while let Some(write) = next {
                let outcome = database.write(&write).await;
                let state = &mut *this.0.borrow_mut();
                state.end_write(write, outcome);
                next = state.queued.is_some().then(|| state.next_write());
                state.waiters.wake();
            }
        });
    }
}

impl StoreState {
    fn check(&self) -> io::Result<()> {
        self.turn.as_ref().ok_or(Error::ReadOnly)?.check()?;
        if self.database.as_ref().is_some_and(|database| database.is_gone()) {
            return Err(Error::ChangedElsewhere.into());
        }
        self.item.check()
    }

    fn keep_in_local_storage(&mut self, changes: &Changes) -> io::Result<()> {
        let new = without(changes, &self.stored_ahead);
        if !new.is_empty() {
            let mut recent = self.recent.clone();
            recent.commit += 1;
            recent.changes.extend(new);
            if self.database.is_none() {
                recent.changes.retain(|_, value| value.is_some());
            }
            self.item.write(&recent)?;
            self.recent = recent;
        }
        self.stored_ahead.clear();
        Ok(())
    }

    /// The queued commit with the recent changes, or else those alone.
    fn next_write(&mut self) -> Write {
        let Recent { mut commit, base, mut changes, .. } = self.recent.clone();
        self.writing = Some(Job::MovingRecent);
        if let Some(queued) = self.queued.take() {
            changes.extend(without(&queued, &self.stored_ahead));
            (self.writing, commit) = (Some(Job::LargeCommit), commit + 1);
        }
        let afterwards =
            Recent { commit, base: commit, has_database: true, changes: Changes::new() };
        Write { commit, starts_afresh: base == 0, changes, copy: afterwards.to_text().ok() }
    }

    fn end_write(&mut self, write: Write, outcome: io::Result<()>) {
        let is_commit = self.writing.take() == Some(Job::LargeCommit);
        match outcome {
            Err(error) if is_commit => (self.failure, self.queued) = (Some(error), None),
            Err(_) => self.rest_left = REST,
            Ok(()) if is_commit => {
                (self.recent.commit, self.recent.base) = (write.commit, write.commit);
                self.recent.changes.clear();
                self.stored_ahead.extend(write.changes);
                // The same commit comes again and again while it waits.
                let queued = mem::take(&mut self.queued);
                self.queued = queued.filter(|it| !without(it, &self.stored_ahead).is_empty());
                self.free_local_storage();
            }
            Ok(()) => {
                self.recent.changes = without(&self.recent.changes, &write.changes);
                self.recent.base = write.commit;
                self.free_local_storage();
            }
        }
    }

    fn free_local_storage(&mut self) {
        // If the older item stays, it does no harm.
        let _ = self.item.write(&self.recent);
    }
}

/// Those of `changes` that are not among `stored`. Each `set` has bytes of its own, so none are compared.
fn without(changes: &Changes, stored: &Changes) -> Changes {
    let address = |value: &Option<Stored>| value.as_ref().map(|value| value.raw().as_ptr());
    let new =
        changes.iter().filter(|(key, value)| stored.get(*key).map(address) != Some(address(value)));
    new.map(|(key, value)| (key.clone(), value.clone())).collect()
}
