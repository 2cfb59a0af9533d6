//! The cache's tuning as a layer of settings, at the load and while the game runs.

use std::sync::Arc;

use super::blob::Blob;
use super::cache::Cache;
use super::downloads;
use super::manifest::TUNING;
use super::set::{CURRENT, Verified};
use super::starts::Starts;
use super::system::random;
use crate::choices::CachedTuning;
use crate::stack::Content;
use crate::stack::finding::{Finding, Seriousness};
use crate::value::{ProblemKind, ValueError};
use crate::{Builder, Config, Error, LayerUpdate};

/// The fact for rollouts, and the file that keeps it.
pub(super) const INSTALL_ID: &str = "install_id";

impl Builder {
    /// Adds the cache's `tuning.json` as a layer above the files, for `remote` settings only. Readonly
    /// ones take it too. Nothing in it stops the load, and the [safe start](Self::safe_start) takes it
    /// back if it stops the game.
    ///
    /// It also gives the fact `install_id`, a random number for rollouts that never leaves the device.
    pub fn remote(self, cache: &Cache) -> Self {
        let fact = cache.install_id().map(|id| (INSTALL_ID.to_owned(), id));
        self.with_tuning(TUNING, Arc::new(cache.clone()), fact)
    }
}

impl Config {
    /// Takes the tuning that the cache has now, in the place of the earlier. Readonly settings become
    /// pending. As at a load, a bad value is a warning, and the value beneath it serves.
    ///
    /// # Errors
    /// If the tuning does not parse, or would displace a value that the game has set, nothing changes.
    pub fn apply_remote(&self, cache: &Cache) -> Result<LayerUpdate, Error> {
        let (content, warnings) = cache.for_load(false);
        if let Content::Document(document) = &content
            && let Some(error) = document.errors.first()
        {
            let (line, _) = document.position(error.span.start);
            return Err(Error::file(
                TUNING,
                ProblemKind::Syntax,
                format!("it does not parse, at line {line}: {error}"),
            ));
        }
        if let Some(id) = cache.install_id().filter(|_| !self.has_fact(INSTALL_ID)) {
            self.set_fact(INSTALL_ID, id)?;
        }
        self.replace_cached_tuning(TUNING, content, warnings)
    }
}

impl Cache {
    fn install_id(&self) -> Option<String> {
        self.storage.read_note(INSTALL_ID).map(|id| id.trim().to_owned())
    }

    /// The folder must exist. A command that only reads never gets here.
    pub(super) fn make_install_id(&self) -> Result<(), super::Error> {
        if self.install_id().is_some() {
            return Ok(());
        }
        let written = self.storage.write_note(INSTALL_ID, &format!("{:016x}\n", random()));
        written.map_err(super::Error::at(&self.storage.root))
    }

    fn tuning(&self, verified: &Verified, starts: &Starts) -> Content {
        let is_trusted = |blob: &&Blob| {
            !self.trust.needs_signature() || verified.proof_of(TUNING, blob).is_some()
        };
        let blob = starts.to_load(verified.set.blob(TUNING)).filter(is_trusted);
        let text = blob.and_then(|blob| downloads::read(&self.storage, blob));
        text.map_or(Content::Nothing, |text| Content::text(&TUNING.into(), &text))
    }

    fn change_starts(&self, change: impl FnOnce(&mut Starts)) -> std::io::Result<()> {
        let before = Starts::read(&self.storage);
        let mut starts = before.clone();
        change(&mut starts);
        if starts == before { Ok(()) } else { starts.write(&self.storage) }
    }
}

impl CachedTuning for Cache {
    fn for_load(&self, is_counted: bool) -> (Content, Vec<Finding>) {
        let mut warnings = Vec::new();
        let mut warn = |kind, message: String| {
            warnings.push(Finding::new(Seriousness::Notice, None, ValueError::new(kind, message)))
        };
        let verified = self.read(CURRENT).unwrap_or_else(|error| {
            warn(
                ProblemKind::StoreNotice,
                format!("the downloads are not used before the next sync: {error}"),
            );
            None
        });
        let verified = verified.unwrap_or_default();
        let latest = verified.set.blob(TUNING);
        if is_counted && let Err(error) = self.change_starts(|starts| starts.count(latest)) {
            warn(
                ProblemKind::StoreNotice,
                format!("the safe start cannot count this start: {error}"),
            );
        }
        let starts = Starts::read(&self.storage);
        if starts.has_taken_back(latest) {
            let message = format!(
                "two starts did not finish with the latest {TUNING}, so it is taken back until it changes"
            );
            warn(ProblemKind::TakenBack, message);
        }
        (self.tuning(&verified, &starts), warnings)
    }

    fn abandon_start(&self) {
        // At worst the start stays counted.
        let _ =
            self.change_starts(|starts| starts.unfinished = starts.unfinished.saturating_sub(1));
    }

    fn mark_started(&self) -> Result<(), Error> {
        let marked = self
            .change_starts(|starts| (starts.good, starts.unfinished) = (starts.trying.clone(), 0));
        marked.map_err(|error| {
            let kind = ProblemKind::Unavailable { cause: Some(error.kind()) };
            Error::file(
                self.storage.root.display().to_string(),
                kind,
                format!("cannot save: {error}"),
            )
        })
    }
}
