//! Checks a folder of assets, and writes it as a static tree.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::folder::Folder;
use super::key::SecretKey;
use super::served::{self, Served};
use super::{history, serial, tuning_check};
use crate::atomic_file::Unfinished;
use crate::platform::{Platform, System};
use crate::remote::blob::Blob;
use crate::remote::check::{Candidate, Check, Objection};
use crate::remote::error::Error;
use crate::remote::manifest::{Claims, FILE, MAX_BYTES, Manifest, TUNING, now};
use crate::remote::signature::Trust;
use crate::remote::system::Storage;
use crate::{Builder, Problem, Problems};

/// Writes the static tree that games download from.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "shop")]
/// # struct Shop { #[setting(read_write, remote, default = 100)] price: u32 }
/// # use std::fs::{self, File};
/// # use std::time::Duration;
/// use config_core::remote::{Cache, Client, Publisher, Request, Response, SecretKey, TUNING, Trust};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// # let (assets, site) = (folder.join("assets"), folder.join("site"));
/// # std::fs::create_dir(&assets)?;
/// # let key_file = minisign::KeyPair::generate_unencrypted_keypair()?.sk.to_box(None)?.into_string();
/// let game = Config::builder().module::<Shop>();
/// let key = SecretKey::from_text(&key_file, "its password")?;
/// let trust = Trust::keys([key.public_key()])?;
///
/// fs::write(assets.join(TUNING), r#"{"shop": {"price": 80}}"#)?;
/// Publisher::new("my-game", game.clone()).sign_with(key).publish(&assets, &site)?;
///
/// // On a player's device. This transport reads the tree, in place of a web server.
/// let cache = Cache::new(folder.join("cache"), "my-game", trust);
/// let config = game.remote(&cache).load()?;
/// let read = |request: &Request| Ok(Response::new(200, File::open(&request.url)?));
/// let client = Client::with_transport(&site.to_string_lossy(), Duration::from_secs(5), read);
/// client.sync(&cache, |_progress| ())?;
/// config.apply_remote(&cache)?;
/// assert_eq!(config.get::<u32>("shop.price")?, 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Publisher {
    game: String,
    pub(in crate::remote) settings: Builder,
    releases: Vec<(String, String)>,
    check: Option<Check>,
    key: Option<SecretKey>,
    lifetime: Option<Duration>,
    serial: Option<u64>,
}

/// What a publish or a rollback has done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Published {
    /// Its place in the [`history`](super::history()). If nothing had changed, that is the latest one's.
    pub number: u32,
    /// How many assets it has.
    pub assets: usize,
    /// What some games will refuse or skip.
    pub warnings: Vec<String>,
}

type Read<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

impl Publisher {
    /// For the game of that name, whose modules and files are in `settings`. Tuning is checked against them.
    pub fn new(game: &str, settings: Builder) -> Self {
        Self {
            game: game.into(),
            settings,
            releases: Vec::new(),
            check: None,
            key: None,
            lifetime: None,
            serial: None,
        }
    }

    /// Checks tuning against a [release's text](crate::schema::Schemas::release) too. Sections whose
    /// condition on the fact `version` leaves that `version` out are not checked for it.
    pub fn release(mut self, version: &str, text: impl Into<String>) -> Self {
        self.releases.push((version.into(), text.into()));
        self
    }

    /// Adds the game's own check of assets, as for [`Cache::check`](crate::remote::Cache::check). What it
    /// refuses is published with a warning, since it may be for another version of the game.
    pub fn check(
        self,
        check: impl Fn(&Candidate) -> Result<(), Objection> + Send + Sync + 'static,
    ) -> Self {
        Self { check: Some(Arc::new(check)), ..self }
    }

    /// Signs the manifest. Without this, only games with [`Trust::unsigned`] take it.
    pub fn sign_with(self, key: SecretKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Makes the signature expire, so that nobody can go on serving this manifest as the latest. Publish
    /// again before then.
    pub fn valid_for(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Gives the manifest this serial, in place of the time in seconds. It is the way on after a publish from a machine
    /// whose clock was ahead: take one above the number that games give in [`Error::OlderSerial`].
    pub fn serial(self, serial: u64) -> Self {
        Self { serial: Some(serial), ..self }
    }

    /// Writes the assets in `folder` to the tree `out`, the manifest last.
    ///
    /// # Errors
    /// If the tuning would fail, or a file cannot be an asset, the tree serves what it did. Likewise if the clock is over
    /// a year past the tree's last signed publish, until a [`serial`](Self::serial) is given.
    pub fn publish(
        &self,
        folder: impl AsRef<Path>,
        out: impl AsRef<Path>,
    ) -> Result<Published, Error> {
        let (source, out) = (folder.as_ref(), out.as_ref());
        let folder = Folder::open(source)?;
        if let Some(reason) = folder.left_out.first() {
            return Err(Error::Refused(format!("nothing was published, because {reason}")));
        }
        if System::real_path(out).starts_with(System::real_path(source)) {
            return Err(Error::Refused(format!(
                "{} is inside the folder of assets",
                out.display()
            )));
        }
        let warnings = self.examine(&folder.assets, &|name| folder.read(name))?;
        let tree = Storage::at(out);
        let _lock = tree.lock()?;
        let served = Served::read(out, &self.game)?;
        for (name, blob) in folder.assets.iter().filter(|(_, blob)| !is_whole(blob, &tree)) {
            let path = folder.path(name)?;
            copy(&path, blob, &tree.path(blob)).map_err(Error::at(&path))?;
        }
        self.serve(out, served, folder.assets, warnings)
    }

    /// Publishes again what the tree had under that number in its [`history`](super::history()), with a new serial.
    ///
    /// ```
    /// # use config_core::remote::{Publisher, history};
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let (assets, site) = (folder.join("assets"), folder.join("site"));
    /// # std::fs::create_dir(&assets)?;
    /// let publisher = Publisher::new("my-game", config_core::Config::builder());
    /// std::fs::write(assets.join("news.txt"), "A sale!")?;
    /// let good = publisher.publish(&assets, &site)?;
    /// std::fs::write(assets.join("news.txt"), "A slae!")?;
    /// publisher.publish(&assets, &site)?;
    ///
    /// publisher.rollback(&site, good.number)?;
    /// assert_eq!(history(&site)?[2].changed, ["news.txt"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for a publish. With a key, also if that key had not signed it: whoever can write to the tree could
    /// have put it there.
    pub fn rollback(&self, out: impl AsRef<Path>, number: u32) -> Result<Published, Error> {
        let out = out.as_ref();
        let refuse = |why: &str| Error::Refused(format!("cannot roll back to {number}: {why}"));
        let entry = history::entries(out)?.into_iter().find(|entry| entry.number == number);
        let file = entry.ok_or_else(|| refuse("the tree's history has no such publish"))?.read()?;
        let tree = Storage::at(out);
        let _lock = tree.lock()?;
        let served = Served::read(out, &self.game)?;
        if self.key.is_none()
            && served.as_ref().is_some_and(|it| it.manifest.claims.serial.is_some())
        {
            return Err(refuse("the tree is signed, so this needs the key"));
        }
        let Manifest { assets, .. } =
            self.trust()?.open(&file, &self.game).map_err(|error| match error {
                Error::BadSignature => refuse("another key signed it, or it has been changed"),
                other => refuse(&other.to_string()),
            })?;
        if let Some((name, _)) = assets.iter().find(|(_, blob)| !is_whole(blob, &tree)) {
            return Err(refuse(&format!(
                "the content of {name} is missing from the tree, or damaged"
            )));
        }
        let warnings =
            self.examine(&assets, &|name| fs::read(tree.path(assets.get(name)?)).ok())?;
        self.serve(out, served, assets, warnings)
    }

    /// The file of a manifest of `assets`. Only a signed one has the `serial`.
    pub(in crate::remote) fn manifest(
        &self,
        assets: BTreeMap<String, Blob>,
        serial: u64,
    ) -> Result<Vec<u8>, Error> {
        let expires = self.lifetime.map(|lifetime| now().saturating_add(lifetime.as_secs()));
        let claims = match self.key {
            Some(_) => Claims { game: Some(self.game.clone()), serial: Some(serial), expires },
            None if expires.is_some() || self.serial.is_some() => {
                return Err(Error::Refused(
                    "only a signed manifest can expire or have a serial".into(),
                ));
            }
            None => Claims::default(),
        };
        let json = serde_json::to_vec(&Manifest { assets, claims })
            .map_err(|error| Error::BadManifest(error.to_string()))?;
        let file = match &self.key {
            Some(key) => key.sign(&json, serial)?,
            None => json,
        };
        if file.len() as u64 > MAX_BYTES {
            return Err(Error::Refused(format!("{FILE} would be over {} MiB", MAX_BYTES >> 20)));
        }
        Ok(file)
    }

    /// All the checks of one asset, with the first thing that they find.
    #[cfg(feature = "studio")]
    pub(in crate::remote) fn objection(
        &self,
        name: &str,
        read: Read,
    ) -> Result<Option<Objection>, Error> {
        let text = (name == TUNING).then(|| read(name)).flatten();
        let problems = text.map_or(Ok(Vec::new()), |text| self.tuning_problems(&text))?;
        Ok(match problems.iter().find(|problem| problem.is_error()) {
            Some(problem) => Some(Objection {
                message: format!("{problem:#}"),
                line: problem.position.map(|it| it.0),
            }),
            None => Candidate { name, read }.check(self.check.as_ref()).err(),
        })
    }

    /// Gives the warnings.
    fn examine(&self, assets: &BTreeMap<String, Blob>, read: Read) -> Result<Vec<String>, Error> {
        let problems = read(TUNING).map_or(Ok(Vec::new()), |text| self.tuning_problems(&text))?;
        if problems.iter().any(Problem::is_error) {
            return Err(Error::BadTuning(Problems(problems)));
        }
        let mut warnings: Vec<_> = problems.iter().map(Problem::to_string).collect();
        for name in assets.keys() {
            if let Err(objection) = (Candidate { name, read }).check(self.check.as_ref()) {
                warnings.push(format!("warning: the game refuses {name}: {objection}"));
            }
            if name != TUNING && name.to_lowercase().starts_with("tuning.") {
                warnings.push(format!("warning: {name} sets nothing: only {TUNING} does"));
            }
        }
        if assets.is_empty() {
            warnings
                .push("warning: there are no assets, so games will drop their downloads".into());
        }
        Ok(warnings)
    }

    fn tuning_problems(&self, text: &[u8]) -> Result<Vec<Problem>, Error> {
        let refused = |error: crate::Error| Error::Refused(format!("{error:#}"));
        let mut problems = tuning_check::for_today(&self.settings, text).map_err(refused)?;
        if problems.iter().any(Problem::is_error) {
            return Ok(problems);
        }
        let schemas = self.settings.schemas().map_err(refused)?;
        for (version, release) in &self.releases {
            let found = schemas.tuning_for_release((TUNING, text), (version, release));
            problems
                .extend(found.map_err(|error| Error::Refused(format!("{version}: {error:#}")))?);
        }
        Ok(problems)
    }

    fn trust(&self) -> Result<Trust, Error> {
        self.key.as_ref().map_or(Ok(Trust::unsigned()), |key| Trust::keys([key.public_key()]))
    }

    /// Makes `assets`, whose blobs are all in the tree, the ones that it serves.
    fn serve(
        &self,
        out: &Path,
        served: Option<Served>,
        assets: BTreeMap<String, Blob>,
        mut warnings: Vec<String>,
    ) -> Result<Published, Error> {
        let count = assets.len();
        warnings.extend(history::warnings(out)?);
        // Otherwise git's `autocrlf` changes line ends, and with them the checksums and the signed text.
        let attributes = out.join(".gitattributes");
        if !attributes.exists() {
            fs::write(&attributes, "/manifest.json -text\n/blobs/** -text\n/.history/** -text\n")
                .map_err(Error::at(&attributes))?;
        }
        if let Some(Served { file, manifest, time }) = &served {
            // It lacks there after a kill, or in a tree of the first release.
            let number = history::record(out, file, *time)?;
            let is_signed_alike = manifest.claims.serial.is_some() == self.key.is_some()
                && self.trust()?.open(file, &self.game).is_ok();
            if is_signed_alike
                && manifest.assets == assets
                && manifest.claims.expires.is_none()
                && self.lifetime.is_none()
                && self.serial.is_none()
            {
                return Ok(Published { number, assets: count, warnings });
            }
            if manifest.claims.serial.is_some() && self.key.is_none() {
                warnings.push("warning: the tree was signed, and now is not: games that trust a key will refuse it".into());
            }
        }
        let last_serial = history::history(out)?.iter().filter_map(|it| it.serial).max();
        let serial = match self.key {
            Some(_) => serial::choose(
                self.serial,
                last_serial,
                now(),
                self.lifetime.is_some(),
                &mut warnings,
            )?,
            None => now(),
        };
        let file = self.manifest(assets, serial)?;
        // Web servers tell versions apart by whole seconds, and some take an older file for an unchanged one. The
        // serial counts too, since a tree that came through git has lost its times.
        let times = [
            served.map(|it| it.time + Duration::from_secs(1)),
            UNIX_EPOCH.checked_add(Duration::from_secs(serial)),
        ];
        served::write(out, &file, times.into_iter().flatten().fold(SystemTime::now(), Ord::max))?;
        let number = history::record(out, &file, SystemTime::now())?;
        history::prune(out).map(|()| Published { number, assets: count, warnings })
    }
}

fn copy(from: &Path, blob: &Blob, to: &Path) -> std::io::Result<()> {
    let mut new = Unfinished::beside(to)?;
    blob.check(File::open(from)?, |piece| new.file.write_all(piece))?;
    new.finish(to)
}

fn is_whole(blob: &Blob, tree: &Storage) -> bool {
    Blob::of_file(&tree.path(blob)).is_ok_and(|found| found == *blob)
}

impl fmt::Debug for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Publisher")
            .field("game", &self.game)
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}
