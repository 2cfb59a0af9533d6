//! Settings files that apply when they are saved. Start at [`FileWatcher`].

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{fmt, io, thread};

use crate::Error;
use crate::config::{Config, Follower, LayerUpdate};

/// The files are read, not subscribed to. That sees every way of saving, through links and on
/// network drives, and settings files are few and small.
const PAUSE: Duration = Duration::from_millis(150);
const MAX_UNREAD: usize = 64;

/// Applies the [settings files](Config::files), and the files of the player's and the device's choices, within a second of a
/// save, until it is dropped.
///
/// A file's read/write values change all together. A file that is broken, empty or missing keeps
/// the last good ones. As an iterator it tells what happened, and does not wait: `None` means that
/// there is nothing new. It keeps up to 64 unread reports.
///
/// ```
/// # let config = config_core::Config::builder().load()?;
/// let mut watcher = config_core::watch::FileWatcher::start(&config)?;
/// // Once a frame:
/// for reload in &mut watcher {
///     eprintln!("{reload}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "watching stops when this is dropped"]
pub struct FileWatcher {
    reloads: Receiver<Reload>,
    _stop: Sender<()>,
}

/// What came of one save. `Display` tells it in full.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reload {
    /// The file.
    pub path: PathBuf,
    /// What changed, or why nothing did.
    pub outcome: Result<LayerUpdate, Error>,
}

impl FileWatcher {
    /// Starts the thread that watches. Values change on that thread.
    pub fn start(config: &Config) -> io::Result<Self> {
        let ((report, reloads), (_stop, stopped)) =
            (mpsc::sync_channel(MAX_UNREAD), mpsc::channel());
        let config = config.clone();
        thread::Builder::new().name("settings watcher".into()).spawn(move || {
            let files = config.files();
            let mut followers = vec![Follower::default(); files.len()];
            let mut choice_followers = HashMap::<PathBuf, Follower>::new();
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                for (index, follower) in followers.iter_mut().enumerate() {
                    if let Some(content) = follower.settled(&config, index)
                        && let Some(outcome) = config.reload(index, content)
                    {
                        let _ = report.try_send(Reload { path: files[index].into(), outcome });
                    }
                }
                // Which files those are changes with the player.
                for file in config.choice_files() {
                    let follower = choice_followers.entry(file.path.clone()).or_default();
                    if let Some(Ok(content)) =
                        follower.take(file.read().map_err(|error| error.kind()))
                        && let Some(outcome) = config.reload_choices(&file, &content)
                    {
                        let _ = report.try_send(Reload { path: file.path, outcome });
                    }
                }
            }
        })?;
        Ok(Self { reloads, _stop })
    }
}

impl Iterator for FileWatcher {
    type Item = Reload;

    fn next(&mut self) -> Option<Reload> {
        self.reloads.try_recv().ok()
    }
}

impl fmt::Display for Reload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.outcome {
            Ok(update) => write!(f, "reloaded {}: {update}", self.path.display()),
            Err(error) => {
                write!(f, "kept the last good values of {}:\n{error}", self.path.display())
            }
        }
    }
}
