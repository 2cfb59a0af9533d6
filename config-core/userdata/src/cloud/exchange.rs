//! Exporting and importing cloud saves, and settling a conflict.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use super::lineage::{Lineage, Relation};
use super::save::{CloudSave, Part, Scope, content_id};
use crate::atomic_file;
use crate::batch::Batch;
use crate::error::Error;
use crate::handle::UserData;
use crate::key;
use crate::stored::Stored;

const MAX_BYTES: usize = 1 << 30;

/// What [`UserData::import_cloud`] found. Only a newer save changes the data.
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "a conflict is for the player to settle"]
pub enum CloudImport {
    /// It has what the store has.
    Same,
    /// The store has that version or a later one. Export, to bring the cloud up to date.
    Older,
    /// It came from the store's version, or the store had nothing to lose. It has been taken.
    Newer,
    /// Both have changed since their last common version. Both are kept until one is chosen.
    Diverged(CloudConflict),
}

/// Two versions of a save, between which the player is to choose.
///
/// Dropping it decides nothing: the game goes on with its own version, and
/// [`UserData::cloud_conflicts`] has the conflict again, also after a restart.
#[derive(Debug)]
pub struct CloudConflict {
    ours: UserData,
    theirs: UserData,
    /// The other machine's save, as it is kept in the store.
    kept: Kept,
}

struct Kept(Stored);

impl UserData {
    /// This slot, or else the whole store, as checksummed bytes for a cloud service to keep.
    ///
    /// Sync such a save, and never the store's folder. Import at the start, and export after saving.
    /// It flushes, and succeeds even if that fails.
    ///
    /// ```
    /// use config_core::UserData;
    /// use config_core::userdata::CloudImport;
    ///
    /// let (desktop, laptop) = (UserData::temporary()?, UserData::temporary()?);
    /// desktop.set("gold", &10)?;
    /// assert!(matches!(laptop.import_cloud(&desktop.export_cloud()?)?, CloudImport::Newer));
    ///
    /// desktop.set("gold", &20)?;
    /// laptop.set("gold", &30)?;
    /// if let CloudImport::Diverged(conflict) = laptop.import_cloud(&desktop.export_cloud()?)? {
    ///     // Show both, and ask.
    ///     assert_eq!(conflict.theirs().get("gold")?, Some(20));
    ///     conflict.take_theirs()?;
    /// }
    /// assert_eq!(laptop.get("gold")?, Some(20));
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn export_cloud(&self) -> Result<Vec<u8>, Error> {
        let scope = Scope(self.slot_name());
        let export = |batch: &mut Batch| {
            let (part, mut lineage) = (scope.part(batch), Lineage::read(batch, scope));
            lineage.advance_to(content_id(&part.content));
            if !self.is_read_only() {
                lineage.write(batch, scope);
            }
            CloudSave { slot: scope.0.map(str::to_owned), ancestry: lineage.versions, part }
                .to_bytes()
        };
        let bytes = self.batch(export)?;
        // After a crash the store must still know this version. But on a full disk, the cloud is the
        // one place that is left for it.
        let _ = self.flush();
        Ok(bytes)
    }

    /// As [`export_cloud`](Self::export_cloud), into a file that is replaced whole.
    ///
    /// ```
    /// # use config_core::UserData;
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let (desktop, laptop) = (UserData::temporary()?, UserData::temporary()?);
    /// let synced = folder.join("game.save");
    /// desktop.set("gold", &10)?;
    /// desktop.export_cloud_file(&synced)?;
    ///
    /// assert!(laptop.export_cloud_file(&synced).is_err()); // it would lose the desktop's save
    /// laptop.import_cloud_file(&synced)?;
    /// assert_eq!(laptop.get("gold")?, Some(10));
    /// assert!(laptop.cloud_conflicts()?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the file holds a save that this store has not seen, which would be lost: import it first.
    /// Likewise if it holds anything but a whole save, such as half a download.
    pub fn export_cloud_file(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let file = file.as_ref();
        let there = match read(file) {
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => None,
            bytes => Some(bytes?),
        };
        let refuse = |why| Error::Refused(format!("cannot export to {}: {why}", file.display()));
        if let Some(there) = there.filter(|bytes| !bytes.is_empty()) {
            let damaged =
                |_| refuse("it is no whole cloud save; unless it is still arriving, remove it");
            if !self.has_seen(&CloudSave::from_bytes(&there).map_err(damaged)?, &there)? {
                return Err(refuse(
                    "it holds a save that this store has not seen; import it first",
                ));
            }
        }
        atomic_file::replace(file, &self.export_cloud()?).map_err(Error::at(file))
    }

    /// Compares a cloud save with what the store has, takes it if it is newer, and flushes. In a web
    /// page the flush may only have begun, and [`flush_async`](Self::flush_async) gives its outcome.
    ///
    /// A slot's save goes to this handle's slot, or else to the one that it came from. One from an
    /// older version of the game is migrated; the steps then see nothing but what the save holds. A
    /// `Config` that is already loaded does not see imported settings.
    ///
    /// # Errors
    /// If the bytes are damaged or from a newer game, nothing changes. If the flush fails, the
    /// import has been made, and waits in memory like any other write.
    pub fn import_cloud(&self, bytes: &[u8]) -> Result<CloudImport, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::Refused("a cloud save may have 1 GiB".into()));
        }
        let save = CloudSave::from_bytes(bytes)?;
        let target = match (self.slot_name(), &save.slot) {
            (None, Some(slot)) => self.slot(slot)?,
            (Some(slot), None) => {
                let why = format!("a cloud save of a whole store cannot go into the slot `{slot}`");
                return Err(Error::Refused(why));
            }
            _ => self.clone(),
        };
        let scope = Scope(target.slot_name());
        let is_older = |batch: &mut Batch| {
            let ours = content_id(&scope.content(batch));
            Ok(Lineage::read(batch, scope).standing_of(&save.ancestry, ours) == Relation::Older)
        };
        let (theirs, part) = match target.open_save(&save) {
            // A save that this machine has had need not be readable, as after its slot was deleted for that reason.
            Err(Error::Migration { .. } | Error::Refused(_)) if target.batch(is_older)? => {
                return Ok(CloudImport::Older);
            }
            opened => opened?,
        };
        let outcome = target.batch(|batch| {
            let (ours, mut lineage) = (scope.content(batch), Lineage::read(batch, scope));
            let (our_id, their_id) = (content_id(&ours), content_id(&part.content));
            // With a lost value here, even an older save may be the better one, so the player chooses.
            let is_damaged = ours.values().any(Stored::is_lost);
            let standing = if is_damaged {
                Relation::Diverged
            } else {
                lineage.standing_of(&save.ancestry, our_id)
            };
            // A slot that was deleted and then exported is a version like any other.
            let is_deletion = lineage.is_at(our_id) && lineage.versions.len() > 1;
            let has_nothing_to_lose = ours.is_empty() && !is_deletion;
            let outcome = match standing {
                Relation::Older if our_id == their_id && lineage.is_at(our_id) => {
                    return Ok(CloudImport::Same);
                }
                _ if our_id == their_id => CloudImport::Same,
                // Also if the slot has been deleted since: its versions stay, as the mark of that.
                Relation::Older => return Ok(CloudImport::Older),
                Relation::Newer => CloudImport::Newer,
                Relation::Diverged if has_nothing_to_lose => CloudImport::Newer,
                Relation::Diverged => {
                    let kept = Stored::from(bytes);
                    batch.changes.insert(scope.key(key::CONFLICTS), Some(kept.clone()));
                    let (ours, kept) = (target.clone(), Kept(kept));
                    return Ok(CloudImport::Diverged(CloudConflict { ours, theirs, kept }));
                }
            };
            if our_id != their_id {
                scope.replace(batch, part);
            }
            lineage.join(&save.ancestry, their_id);
            lineage.write(batch, scope);
            forget_settled_conflict(batch, scope, &lineage).map(|()| outcome)
        })?;
        self.flush_or_begin().map(|()| outcome)
    }

    /// As [`import_cloud`](Self::import_cloud), from a file.
    pub fn import_cloud_file(&self, file: impl AsRef<Path>) -> Result<CloudImport, Error> {
        let file = file.as_ref();
        self.import_cloud(&read(file)?).map_err(|error| match error {
            Error::Refused(why) => {
                Error::Refused(format!("cannot import {}: {why}", file.display()))
            }
            other => other,
        })
    }

    /// The conflicts that have not been settled: at most one for each slot, and one for the store. One with
    /// a save of a newer game is left out, and waits for that game.
    pub fn cloud_conflicts(&self) -> Result<Vec<CloudConflict>, Error> {
        let conflict = |(key, kept): (config_core_declare::value::Text, Stored)| {
            let slot = &key[key::CONFLICTS.len()..];
            let ours = if slot.is_empty() { self.whole_store() } else { self.slot(slot)? };
            let kept = Kept(kept);
            let (theirs, _) = ours.open_save(&kept.save()?)?;
            Ok(CloudConflict { ours, theirs, kept })
        };
        let all = self.open.store.listing(key::CONFLICTS).into_iter().map(conflict);
        all.filter(|found| !matches!(found, Err(Error::NewerData { .. }))).collect()
    }

    /// The save as a store in memory, migrated and turned to this handle's slot, and its content.
    fn open_save(&self, save: &CloudSave) -> Result<(Self, Part), Error> {
        let (scope, migrations) = (Scope(self.slot_name()), &self.open.migrations);
        let (store, part) = scope.migrated(save.part.clone(), migrations)?;
        Ok((Self { area: self.area.clone(), ..Self::in_memory(store, migrations) }, part))
    }

    /// Whether overwriting `save`, which has these `bytes`, loses nothing.
    fn has_seen(&self, save: &CloudSave, bytes: &[u8]) -> Result<bool, Error> {
        let scope = Scope(self.slot_name());
        self.batch(|batch| {
            let versions = Lineage::read(batch, scope).versions;
            Ok(save.ancestry.last().is_some_and(|id| versions.contains(id))
                || batch.stored(&scope.key(key::CONFLICTS)) == Some(bytes.into())
                || save.part.content == scope.content(batch))
        })
    }
}

impl CloudConflict {
    /// The slot, or `None` for the whole store.
    pub fn slot(&self) -> Option<&str> {
        self.ours.slot_name()
    }

    /// This machine's version, which the game is using.
    pub fn ours(&self) -> &UserData {
        &self.ours
    }

    /// The other version, for reading only.
    pub fn theirs(&self) -> &UserData {
        &self.theirs
    }

    /// Drops the other version. The next export is then newer than both.
    pub fn keep_ours(self) -> Result<(), Error> {
        self.settle(|batch, scope, lineage, save| {
            lineage.absorb(&save.ancestry, content_id(&scope.content(batch)));
            Ok(())
        })
    }

    /// Replaces this machine's version. On disk, the store is first exported to
    /// `before-import.json` in its folder, or to the first free name such as `before-import-2.json`.
    pub fn take_theirs(self) -> Result<(), Error> {
        let (_, part) = self.ours.open_save(&self.kept.save()?)?;
        self.settle(|batch, scope, lineage, save| {
            self.ours.export_before_import(batch)?;
            // A version of its own, since the other machine may have chosen ours meanwhile.
            lineage.absorb(&save.ancestry, content_id(&part.content));
            scope.replace(batch, part);
            Ok(())
        })
    }

    fn settle(
        &self,
        choose: impl FnOnce(&mut Batch, Scope, &mut Lineage, &CloudSave) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (scope, save) = (Scope(self.slot()), self.kept.save()?);
        self.ours.batch(|batch| {
            if batch.stored(&scope.key(key::CONFLICTS)).as_ref() != Some(&self.kept.0) {
                let why = "this conflict has been settled, or a later one has taken its place";
                return Err(Error::Refused(why.into()));
            }
            let mut lineage = Lineage::read(batch, scope);
            choose(batch, scope, &mut lineage, &save)?;
            batch.changes.insert(scope.key(key::CONFLICTS), None);
            lineage.write(batch, scope);
            Ok(())
        })?;
        self.ours.flush_or_begin()
    }
}

/// A conflict is over once our version comes after theirs, as when it was settled over there.
fn forget_settled_conflict(batch: &mut Batch, scope: Scope, ours: &Lineage) -> Result<(), Error> {
    let key = scope.key(key::CONFLICTS);
    let theirs = batch.stored(&key).map(|kept| Kept(kept).save()).transpose()?;
    if theirs.and_then(|mut save| save.ancestry.pop()).is_some_and(|id| ours.versions.contains(&id))
    {
        batch.changes.insert(key, None);
    }
    Ok(())
}

/// Reads one byte past the limit at most.
fn read(file: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read =
        File::open(file).and_then(|it| it.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(Error::at(file))
}

impl Kept {
    fn save(&self) -> Result<CloudSave, Error> {
        CloudSave::from_bytes(&self.0.load("the cloud save in conflict")?)
    }
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} bytes", self.0.size())
    }
}
