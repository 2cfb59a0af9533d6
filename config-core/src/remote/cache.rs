//! The downloads on this device, and the switch from one set of them to the next.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::blob::Blob;
use super::check::{Candidate, Check, Objection};
use super::downloads::{self, Downloads};
use super::error::Error;
use super::manifest::TUNING;
use super::set::{CURRENT, Kept, STAGED, Set, Verified};
use super::signature::Trust;
use super::starts::Starts;
use super::system::Storage;

/// The downloads on this device, from which the game starts, also offline. Clones are cheap.
#[derive(Clone)]
pub struct Cache {
    pub(super) storage: Arc<Storage>,
    pub(super) game: Arc<str>,
    pub(super) trust: Trust,
    bundle: Arc<str>,
    check: Option<Check>,
    /// By file, its bytes at the last reading and what they gave. So an idle poll verifies nothing.
    known: Arc<Mutex<BTreeMap<&'static str, Known>>>,
    /// Whether a sync of this run has ended. The first tries again what was refused, since the game may have been updated.
    has_synced: Arc<AtomicBool>,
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
    pub(super) fn in_storage(storage: Storage, game: &str, trust: Trust) -> Self {
        let (bundle, check, known, has_synced) = Default::default();
        Self { storage: storage.into(), game: game.into(), trust, bundle, check, known, has_synced }
    }

    /// Names the assets that the game ships with, as by its version. Downloads that were made for another
    /// bundle are not used before the next sync, so they cannot hide an update's newer files.
    #[must_use]
    pub fn bundle(self, name: &str) -> Self {
        Self { bundle: name.into(), known: Arc::default(), ..self }
    }

    /// Gives a sync the game's own check, such as its decoder, for each asset that changes. What that refuses
    /// never reaches the game: the last good content stays in use, also after a restart, and without any the asset is absent.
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
            storage: self.storage.clone(),
            verified: self.read(CURRENT).ok().flatten().unwrap_or_default(),
        }
    }

    /// The set in use, or the staged one if that is later.
    pub(super) fn latest(&self) -> Arc<Verified> {
        let (current, staged) = (self.downloads().verified, self.read(STAGED).ok().flatten());
        staged.filter(|it| it.serial >= current.serial).unwrap_or(current)
    }

    /// Says if there was a staged set. The caller has the storage's lock, here and for all other changes.
    pub(super) fn use_staged(&self) -> Result<bool, Error> {
        let Some(staged) = self.read(STAGED).ok().flatten() else { return Ok(false) };
        let is_usable =
            staged.serial >= self.downloads().verified.serial && staged.set != Set::default();
        if is_usable {
            self.store(CURRENT, &staged.set)?;
        }
        self.tidy(true).map(|()| is_usable)
    }

    /// `None` if there is no such file.
    pub(super) fn read(&self, name: &'static str) -> Result<Option<Arc<Verified>>, Error> {
        let Some(bytes) = self.storage.read(name).map_err(Error::at(&self.storage.root))? else {
            return Ok(None);
        };
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, verified)) = known.get(name).filter(|(old, _)| *old == bytes) {
            return Ok(Some(verified.clone()));
        }
        let verified = Arc::new(Verified::read(&bytes, &self.trust, (&self.game, &self.bundle))?);
        known.insert(name, (bytes, verified.clone()));
        Ok(Some(verified))
    }

    /// Makes `set`, whose blobs are all here, the one in use or the staged one. `fetched` has the
    /// checksums of those that had to be downloaded.
    pub(super) fn take(
        &self,
        mut set: Set,
        fetched: &HashSet<String>,
        is_staged: bool,
    ) -> Result<Summary, Error> {
        let (old, staged) = (self.downloads().verified, self.read(STAGED).ok().flatten());
        let has_synced = self.has_synced.swap(true, Ordering::Relaxed);
        let is_checked = |known: &&Arc<Verified>| {
            known.set.manifest == set.manifest && (has_synced || known.set.kept.is_empty())
        };
        match staged.iter().chain([&old]).find(is_checked) {
            Some(same) => {
                (set.kept, set.earlier) = (same.set.kept.clone(), same.set.earlier.clone())
            }
            None => self.keep_last_good(&old, &mut set),
        }

        let (before, after) = (&old.set.manifest.assets, &set.manifest.assets);
        let stayed = |(name, blob): &(&String, &Blob)| {
            let is_same = before.get(*name) == Some(blob) && old.set.blob(name) == set.blob(name);
            is_same && !fetched.contains(&blob.sha256)
        };
        let unchanged = after.iter().filter(stayed).count();
        let removed = before.keys().filter(|name| !after.contains_key(*name)).count();
        let summary = Summary { downloaded: after.len() - unchanged, unchanged, removed };

        let is_staged = is_staged && (set.manifest != old.set.manifest || set.kept != old.set.kept);
        let (file, there) =
            if is_staged { (STAGED, staged.unwrap_or_default()) } else { (CURRENT, old) };
        if set != there.set {
            self.store(file, &set)?;
        }
        self.tidy(!is_staged).map(|()| summary)
    }

    fn keep_last_good(&self, old: &Verified, new: &mut Set) {
        let check = |set: &Set, name: &str| {
            let read = |name: &str| downloads::read(&self.storage, set.blob(name)?);
            Candidate { name, read: &read }.check(self.check.as_ref())
        };
        // After a 304, `new` is a copy of a known set. The check is of what the server lists.
        new.kept.clear();
        let mut kept = BTreeMap::new();
        for (name, listed) in &new.manifest.assets {
            let earlier = old.set.blob(name);
            if earlier != Some(listed)
                && let Err(objection) = check(new, name)
            {
                let is_good =
                    |blob: &&Blob| self.storage.holds(blob) && check(&old.set, name).is_ok();
                kept.insert(
                    name.clone(),
                    Kept { blob: earlier.filter(is_good).cloned(), objection },
                );
            }
        }
        let starts = Starts::read(&self.storage);
        let needed = kept
            .iter()
            .filter_map(|(name, kept)| Some((&**name, kept.blob.as_ref()?)))
            .chain(starts.blobs().map(|blob| (TUNING, blob)));
        let needed = needed.filter(|(name, blob)| new.manifest.assets.get(*name) != Some(blob));
        let mut proofs: Vec<_> =
            needed.filter_map(|(name, blob)| old.proof_of(name, blob)).collect();
        proofs.sort();
        proofs.dedup();
        (new.earlier, new.kept) = (proofs.into_iter().cloned().collect(), kept);
    }

    fn store(&self, name: &str, set: &Set) -> Result<(), Error> {
        let written = self.storage.write(name, &set.to_bytes(&self.bundle));
        written.map_err(Error::at(&self.storage.root.join(name)))
    }

    fn tidy(&self, drops_staged: bool) -> Result<(), Error> {
        if drops_staged {
            self.storage.remove(STAGED).map_err(Error::at(&self.storage.root.join(STAGED)))?;
        }
        self.sweep(None);
        Ok(())
    }

    /// Removes the blobs that no start and no set needs, not even the one that is `arriving`.
    pub(super) fn sweep(&self, arriving: Option<&Set>) {
        let (stored, starts) =
            ([self.read(CURRENT), self.read(STAGED)], Starts::read(&self.storage));
        // A set that cannot be read just now may still need its blobs.
        if !stored.iter().any(|set| matches!(set, Err(Error::Io { .. }))) {
            let sets = stored.iter().flatten().flatten().map(|verified| &verified.set);
            self.storage.sweep(sets.chain(arriving).flat_map(Set::blobs).chain(starts.blobs()));
        }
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
            .field("folder", &self.storage.root)
            .field("game", &self.game)
            .field("trust", &self.trust)
            .finish_non_exhaustive()
    }
}
