//! The downloads on this device, and the switch from one set of them to the next.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::blob::{self, Blob};
use super::check::{Candidate, Check, Objection};
use super::downloads::{self, Downloads};
use super::error::Error;
use super::manifest::TUNING;
use super::set::{CURRENT, Kept, STAGED, Set, Verified};
use super::signature::Trust;
use super::starts::Starts;
use crate::atomic_file;
use crate::platform::{Platform, System};

/// A folder of downloads, from which the game starts, also offline. Clones are cheap.
#[derive(Clone)]
pub struct Cache {
    pub(super) root: Arc<Path>,
    pub(super) game: Arc<str>,
    pub(super) trust: Trust,
    bundle: Arc<str>,
    check: Option<Check>,
    /// By file, its bytes at the last reading and what they gave. So an idle poll verifies nothing.
    known: Arc<Mutex<BTreeMap<&'static str, Known>>>,
    /// For threads, where the file's lock does not keep them apart.
    turn: Arc<Mutex<()>>,
}

type Known = (Vec<u8>, Arc<Verified>);

/// What a sync did, in numbers of assets.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// New, changed or mended.
    pub downloaded: usize,
    /// As they were.
    pub unchanged: usize,
    /// No longer on the server.
    pub removed: usize,
}

impl Cache {
    /// The cache in `folder`, for content that was published under the name `game`. Nothing is read or made yet.
    pub fn new(folder: impl Into<PathBuf>, game: &str, trust: Trust) -> Self {
        let folder = folder.into();
        let root = std::path::absolute(&folder).unwrap_or(folder).into();
        let (bundle, check, known, turn) = Default::default();
        Self { root, game: game.into(), trust, bundle, check, known, turn }
    }

    /// Names the assets that the game ships with, as by its version. Downloads that were made for another
    /// bundle are not used before the next sync, so they cannot hide an update's newer files.
    #[must_use]
    pub fn bundle(self, name: &str) -> Self {
        Self { bundle: name.into(), known: Arc::default(), ..self }
    }

    /// Gives a sync the game's own check, such as its decoder, for each asset that changes. If that refuses
    /// the new content and takes the old, the old stays in use, also after a restart.
    ///
    /// ```
    /// # #[cfg(feature = "publish")] {
    /// # use config_core::remote::*;
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let (assets, site) = (folder.join("assets"), folder.join("site"));
    /// # std::fs::create_dir(&assets)?;
    /// # let publish = |name: &str, text: &str| {
    /// #     std::fs::write(assets.join(name), text).unwrap();
    /// #     Publisher::new("my-game", config_core::Config::builder()).publish(&assets, &site).unwrap();
    /// # };
    /// # let read = |request: &Request| Ok(Response::new(200, std::fs::File::open(&request.url)?));
    /// # let client = Client::with_transport(&site.to_string_lossy(), std::time::Duration::from_secs(5), read);
    /// let cache = Cache::new(folder.join("cache"), "my-game", Trust::unsigned()).check(|asset| {
    ///     match asset.read(asset.name()) {
    ///         Some(level) if level.contains(&b'F') => Ok(()),
    ///         _ => Err(Objection::new("the level has no flag")),
    ///     }
    /// });
    /// for level in ["##F##", "#####"] {
    ///     publish("level.txt", level);
    ///     client.sync(&cache, |_progress| ())?;
    /// }
    /// let downloads = cache.downloads();
    /// assert_eq!(downloads.read("level.txt").unwrap(), b"##F##");
    /// assert_eq!(downloads.refused().next().unwrap().1.message, "the level has no flag");
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn check(
        self,
        check: impl Fn(&Candidate) -> Result<(), Objection> + Send + Sync + 'static,
    ) -> Self {
        Self { check: Some(Arc::new(check)), ..self }
    }

    /// What is in use now. That is nothing, if the cache is missing, damaged or not signed as it must be.
    pub fn downloads(&self) -> Downloads {
        Downloads {
            root: self.root.clone(),
            verified: self.read(CURRENT).ok().flatten().unwrap_or_default(),
        }
    }

    /// Puts to use what [`Client::stage`](super::Client::stage) has downloaded, and says if there was any.
    /// It waits for a sync that is running.
    pub fn activate(&self) -> Result<bool, Error> {
        self.exclusively(|| {
            let Some(staged) = self.read(STAGED).ok().flatten() else { return Ok(false) };
            let is_usable =
                staged.serial >= self.downloads().verified.serial && staged.set != Set::default();
            if is_usable {
                self.store(CURRENT, &staged.set)?;
            }
            self.tidy(true).map(|()| is_usable)
        })
    }

    /// `None` if there is no such file.
    pub(super) fn read(&self, name: &'static str) -> Result<Option<Arc<Verified>>, Error> {
        let bytes = match fs::read(self.root.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(Error::at(&self.root))?,
        };
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, verified)) = known.get(name).filter(|(old, _)| *old == bytes) {
            return Ok(Some(verified.clone()));
        }
        let verified = Arc::new(Verified::read(&bytes, &self.trust, (&self.game, &self.bundle))?);
        known.insert(name, (bytes, verified.clone()));
        Ok(Some(verified))
    }

    /// Runs `work` while no other thread or process changes the folder.
    pub(super) fn exclusively<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let _lock = blob::lock(&self.root)?;
        work()
    }

    /// Makes `set`, whose blobs are all here, the one in use or the staged one. `fetched` has the
    /// checksums of those that had to be downloaded.
    pub(super) fn take(
        &self,
        mut set: Set,
        fetched: &HashSet<String>,
        is_staged: bool,
    ) -> Result<Summary, Error> {
        let old = self.downloads().verified;
        let (before, after) = (&old.set.manifest.assets, &set.manifest.assets);
        let stayed = |(name, blob): &(&String, &Blob)| {
            before.get(*name) == Some(blob) && !fetched.contains(&blob.sha256)
        };
        let unchanged = after.iter().filter(stayed).count();
        let removed = before.keys().filter(|name| !after.contains_key(*name)).count();
        let summary = Summary { downloaded: after.len() - unchanged, unchanged, removed };

        let staged = self.read(STAGED).ok().flatten();
        match [Some(&old), staged.as_ref()]
            .into_iter()
            .flatten()
            .find(|it| it.set.manifest == set.manifest)
        {
            Some(same) => {
                (set.kept, set.earlier) = (same.set.kept.clone(), same.set.earlier.clone())
            }
            None => self.keep_last_good(&old, &mut set),
        }
        let is_staged = is_staged && set.manifest != old.set.manifest;
        let (file, there) =
            if is_staged { (STAGED, staged.unwrap_or_default()) } else { (CURRENT, old) };
        if set != there.set {
            self.store(file, &set)?;
        }
        self.tidy(!is_staged).map(|()| summary)
    }

    fn keep_last_good(&self, old: &Verified, new: &mut Set) {
        let check = |set: &Set, name: &str| {
            let read = |name: &str| downloads::read(&self.root, set.blob(name)?);
            Candidate { name, read: &read }.check(self.check.as_ref())
        };
        let mut kept = BTreeMap::new();
        for (name, listed) in &new.manifest.assets {
            let Some(blob) = old.set.blob(name).filter(|blob| *blob != listed) else { continue };
            if let Err(objection) = check(new, name)
                && downloads::holds(&self.root, blob)
                && check(&old.set, name).is_ok()
            {
                kept.insert(name.clone(), Kept { blob: blob.clone(), objection });
            }
        }
        let starts = Starts::read(&self.root);
        let needed = kept
            .iter()
            .map(|(name, kept)| (&**name, &kept.blob))
            .chain(starts.blobs().map(|blob| (TUNING, blob)));
        let needed = needed.filter(|(name, blob)| new.manifest.assets.get(*name) != Some(blob));
        let mut proofs: Vec<_> =
            needed.filter_map(|(name, blob)| old.proof_of(name, blob)).collect();
        proofs.sort();
        proofs.dedup();
        (new.earlier, new.kept) = (proofs.into_iter().cloned().collect(), kept);
    }

    fn store(&self, name: &str, set: &Set) -> Result<(), Error> {
        let path = self.root.join(name);
        let _ = atomic_file::remove_unfinished(&path);
        System::sync_folder(&self.root.join("blobs"))
            .and_then(|()| atomic_file::replace(&path, &set.to_bytes(&self.bundle)))
            .map_err(Error::at(&path))
    }

    /// Removes the blobs that no set and no start needs.
    fn tidy(&self, drops_staged: bool) -> Result<(), Error> {
        let path = self.root.join(STAGED);
        if drops_staged && path.exists() {
            fs::remove_file(&path).map_err(Error::at(&path))?;
        }
        let (sets, starts) = ([self.read(CURRENT), self.read(STAGED)], Starts::read(&self.root));
        let in_sets = sets.iter().flatten().flatten().flat_map(|verified| verified.set.blobs());
        blob::sweep(&self.root, in_sets.chain(starts.blobs()));
        Ok(())
    }
}

impl Summary {
    /// Whether the server has anything other than what was in use.
    pub fn has_changes(&self) -> bool {
        self.downloaded > 0 || self.removed > 0
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { downloaded, unchanged, removed } = self;
        write!(f, "{downloaded} downloaded, {unchanged} unchanged, {removed} removed")
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Cache");
        fields
            .field("folder", &self.root)
            .field("game", &self.game)
            .field("trust", &self.trust)
            .finish_non_exhaustive()
    }
}
