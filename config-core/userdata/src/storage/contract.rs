//! The `Storage` trait, and what it is given.

use std::any::Any;
use std::task::{Poll, Waker};
use std::time::Duration;
use std::{fmt, future, io};

use crate::entries::{Changes, Entries};
use crate::frames::{STATE, state_from_bytes, state_to_bytes};
use crate::stored::Stored;

/// What a [`UserData`](crate::UserData) keeps its bytes in, such as a console's save API.
///
/// Open a store in one with [`Options::open_in`](crate::Options::open_in), and test one
/// with [`Conformance`](super::Conformance). Reads never reach it, and `set` never waits for it.
/// If two processes can reach one storage, it is for the storage to keep the second out.
///
/// A storage that cannot wait, as in a browser, begins the work and fails with `WouldBlock`. It is then
/// called again until it has the outcome. By then a commit may have more changes.
///
/// This one keeps a single blob. A storage with keys of its own would use [`Commit::changes`].
///
/// ```
/// use std::io;
/// use std::sync::{Arc, Mutex};
///
/// use config_core::UserData;
/// use config_core::userdata::{Commit, Entries, Storage};
///
/// #[derive(Clone, Default)]
/// struct Cartridge(Arc<Mutex<Option<Vec<u8>>>>);
///
/// impl Storage for Cartridge {
///     fn load(&mut self) -> io::Result<Entries> {
///         match &*self.0.lock().unwrap() {
///             Some(blob) => Entries::from_bytes(blob),
///             None => Ok(Entries::new()),
///         }
///     }
///
///     fn commit(&mut self, commit: &Commit) -> io::Result<()> {
///         *self.0.lock().unwrap() = Some(commit.to_bytes());
///         Ok(())
///     }
/// }
///
/// let cartridge = Cartridge::default();
/// UserData::options().open_in(cartridge.clone())?.set("gold", &120)?;
/// assert_eq!(UserData::options().open_in(cartridge)?.get("gold")?, Some(120));
/// # Ok::<(), config_core::userdata::Error>(())
/// ```
pub trait Storage: Any + Send {
    /// All the entries as of the last commit, or none if there has been none. It comes before
    /// anything else, and is not called again once it has given an outcome.
    ///
    /// # Errors
    /// Data that is there and cannot be read must be an error. If it were taken for none, the next
    /// commit would replace it.
    fn load(&mut self) -> io::Result<Entries>;

    /// Stores all of the changes or none, and returns once they would outlast a loss of power.
    ///
    /// # Errors
    /// After an error the storage must still hold the earlier entries, or else all of this commit.
    /// Its changes then come again as a part of the next.
    fn commit(&mut self, commit: &Commit) -> io::Result<()>;

    /// A flush with nothing to commit calls this. It fails if the earlier commits are no longer
    /// there, as when a memory card was swapped.
    fn verify(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// After a `WouldBlock`: wakes `waker` once it is worth calling again. By default that is at once.
    fn wake_when_ready(&mut self, waker: &Waker) {
        waker.wake_by_ref();
    }

    /// For work that no commit should wait for. It is called a few times a second, with what has
    /// been committed and the time since the last call.
    fn maintain(&mut self, _committed: &Entries, _elapsed: Duration) {}

    /// The last call, when the store is dropped. There is none after a crash, nor for a store that
    /// was opened for reading only, which calls nothing but `load`.
    fn close(&mut self, _committed: &Entries) {}
}

/// Repeats `call` until the storage has an outcome.
pub(crate) async fn when_ready<S: Storage + ?Sized, T>(
    storage: &mut S,
    mut call: impl FnMut(&mut S) -> io::Result<T>,
) -> io::Result<T> {
    future::poll_fn(|context| match call(storage) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            storage.wake_when_ready(context.waker());
            Poll::Pending
        }
        outcome => Poll::Ready(outcome),
    })
    .await
}

/// The changes that a [`Storage`] is to make together.
pub struct Commit<'a> {
    /// What the storage holds.
    pub(crate) before: &'a Entries,
    pub(crate) changes: &'a Changes,
}

impl Commit<'_> {
    /// Each key that changes, with its new value. `None` removes the key, which may not be there.
    ///
    /// A key is any text of up to 2,100 bytes, with NUL, slashes and letters of both cases, so it is
    /// no name for a file. A value may be empty.
    pub fn changes(&self) -> impl Iterator<Item = (&str, Option<&[u8]>)> + Clone {
        self.changes.iter().map(|(key, value)| (key.as_str(), value.as_ref().map(Stored::raw)))
    }

    /// All the entries after the commit, with a version and a checksum, for
    /// [`Entries::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        state_to_bytes(STATE, self.after())
    }

    pub(crate) fn after(&self) -> impl Iterator<Item = (&str, &[u8])> + Clone {
        let kept = self.before.iter().filter(|(key, _)| !self.changes.contains_key(*key));
        kept.chain(self.changes().filter_map(|(key, value)| Some((key, value?))))
    }
}

impl Entries {
    /// Reads what [`Commit::to_bytes`] gave.
    ///
    /// # Errors
    /// If the bytes are damaged, or come from a later config-core.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "the user data is damaged");
        Ok(state_from_bytes(STATE, bytes)?.ok_or_else(damaged)?.1)
    }
}

impl fmt::Debug for Commit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Commit").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
