//! Settings files that apply when they are saved. Start at [`FileWatcher`].

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{fmt, io, thread};

use crate::load::layer::{Content, FileSpec, Layer};
use crate::load::{Rank, document};
use crate::{Config, Error, LayerUpdate};

/// The files are read, not subscribed to. That sees every way of saving, through links and on
/// network drives, and settings files are few and small.
const PAUSE: Duration = Duration::from_millis(150);
const MAX_UNREAD: usize = 64;

/// Applies the [settings files](Config::files) within a second of a save, until it is dropped.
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

/// What reading a file gave.
type Sight = Result<Vec<u8>, io::ErrorKind>;

impl FileWatcher {
    /// Starts the thread that watches. Values change on that thread.
    pub fn start(config: &Config) -> io::Result<Self> {
        let ((report, reloads), (_stop, stopped)) =
            (mpsc::sync_channel(MAX_UNREAD), mpsc::channel());
        let config = config.clone();
        thread::Builder::new().name("settings watcher".into()).spawn(move || {
            let files = &config.shared.files;
            let mut seen: Vec<(Option<Sight>, bool)> = vec![(None, false); files.len()];
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                for ((rank, file), (last, is_handled)) in files.iter().zip(&mut seen) {
                    let now = look(file);
                    // Content counts once it is seen twice, so that half a save is not applied.
                    if last.as_ref() != Some(&now) {
                        (*last, *is_handled) = (Some(now), false);
                    } else if !std::mem::replace(is_handled, true)
                        && let Some(outcome) = reload(&config, *rank, file, now)
                    {
                        let _ = report.try_send(Reload { path: file.path.clone(), outcome });
                    }
                }
            }
        })?;
        Ok(Self { reloads, _stop })
    }
}

fn look(file: &FileSpec) -> Sight {
    document::read(&file.path).map_err(|error| error.kind())
}

/// `None` if the configuration already has this content.
fn reload(
    config: &Config,
    rank: Rank,
    file: &FileSpec,
    sight: Sight,
) -> Option<Result<LayerUpdate, Error>> {
    let layer = file.layer_of(rank, sight.clone().map_err(io::Error::from));
    let mut state = config.shared.lock();
    let (old, _) = state.layers.iter().find(|(old, _)| old.rank == rank)?;
    // A `save` writes under the lock, and may have done so since the file was read.
    if (text(old) == text(&layer) && old.is_broken() == layer.is_broken()) || look(file) != sight {
        return None;
    }
    if text(&layer).is_some_and(|text| text.trim().is_empty()) {
        let reason = "the file is empty; to clear it, leave a comment in it".into();
        return Some(Err(Error::File { path: file.path.clone(), reason }));
    }
    Some(config.shared.replace_layer(&mut state, rank, Some(layer)))
}

fn text(layer: &Layer) -> Option<&str> {
    if let Content::Document(document, _) = &*layer.content { Some(&document.text) } else { None }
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
