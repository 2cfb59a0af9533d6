//! Tells older, newer and diverged apart, with no clock.
//!
//! Each export of changed content is a new version, whose id is a hash of that content and of the
//! version before. A store remembers the versions that led to its own, and a cloud save carries
//! them. So a save is newer exactly when it has ours among them, and we have not played on since.

use super::save::{Id, Scope, content_id, hash};
use crate::batch::Batch;
use crate::error::Error;
use crate::key;
use crate::migrations::Migrations;

/// A machine that is more exports behind than this sees a conflict, which loses nothing.
const MOST_VERSIONS: usize = 1000;
/// The first byte of the stored record.
const RECORD_VERSION: u8 = 1;

#[derive(Default)]
pub(super) struct Lineage {
    /// The content as it was at the last version. If it differs now, the player has played on.
    content: Id,
    /// Oldest first. It is empty before the first export or import.
    pub versions: Vec<Id>,
}

/// How another machine's save stands to ours.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Older,
    Newer,
    Diverged,
}

impl Lineage {
    pub fn read(batch: &Batch, scope: Scope) -> Self {
        let record = batch.stored(&scope.key(key::LINEAGES));
        let ids = record.as_ref().and_then(|record| record.raw().strip_prefix(&[RECORD_VERSION]));
        match ids.unwrap_or_default().as_chunks().0 {
            [content, versions @ ..] => Self { content: *content, versions: versions.to_vec() },
            [] => Self::default(),
        }
    }

    /// Leaves a record that says the same alone, so that a sync with nothing new writes nothing.
    pub fn write(&self, batch: &mut Batch, scope: Scope) {
        let record = [&[RECORD_VERSION], &self.content[..], self.versions.as_flattened()].concat();
        let (key, record) = (scope.key(key::LINEAGES), Some(record.into()));
        if batch.stored(&key) != record {
            batch.changes.insert(key, record);
        }
    }

    pub fn is_at(&self, content: Id) -> bool {
        !self.versions.is_empty() && self.content == content
    }

    /// Makes `content` a version, unless it is the last one.
    pub fn advance_to(&mut self, content: Id) {
        if !self.is_at(content) {
            self.absorb(&[], content);
        }
    }

    /// Makes `content` a new version that comes after both ours and `theirs`.
    pub fn absorb(&mut self, theirs: &[Id], content: Id) {
        let parents = [self.versions.last(), theirs.last()].into_iter().flatten();
        let id = hash(parents.chain([&content]).map(|id| &id[..]));
        self.join(&[theirs, &[id]].concat(), content);
    }

    /// Takes the last of `theirs` as our version, and remembers our own as earlier ones.
    pub fn join(&mut self, theirs: &[Id], content: Id) {
        let theirs = &theirs[theirs.len().saturating_sub(MOST_VERSIONS)..];
        self.versions.retain(|id| !theirs.contains(id));
        self.versions.extend(theirs);
        self.versions.drain(..self.versions.len().saturating_sub(MOST_VERSIONS));
        self.content = content;
    }

    /// For a save whose content differs from ours, which is `content`.
    pub fn standing_of(&self, theirs: &[Id], content: Id) -> Relation {
        let we_had_theirs = theirs.last().is_some_and(|id| self.versions.contains(id));
        let they_had_ours = self.versions.last().is_some_and(|id| theirs.contains(id));
        match (we_had_theirs, they_had_ours) {
            (true, false) => Relation::Older,
            (true, true) if self.versions.last() == theirs.last() => Relation::Older,
            (false, true) if self.is_at(content) => Relation::Newer,
            _ => Relation::Diverged,
        }
    }
}

/// Runs a migration, which every machine runs too, so that it does not count as playing on.
///
/// It does count for a slot that the migration fills from outside, as with the game's own keys.
/// Another machine's slot would lack those, and must not pass for newer.
pub(crate) fn keeping_lineages(batch: &mut Batch, migrations: &Migrations) -> Result<(), Error> {
    let keys: Vec<_> = batch.listing(key::LINEAGES).into_keys().collect();
    let names = keys.iter().map(|key| &key[key::LINEAGES.len()..]);
    let scopes = names.map(|name| Scope(Some(name).filter(|name| !name.is_empty())));
    let synced: Vec<_> = scopes.map(|scope| (scope, scope.part(batch))).collect();
    migrations.run(batch)?;
    for (scope, before) in synced {
        let (lineage, after) = (Lineage::read(batch, scope), scope.content(batch));
        if after == before.content || !lineage.is_at(content_id(&before.content)) {
            continue;
        }
        if scope.0.is_none()
            || scope.migrated(before, migrations).is_ok_and(|(_, it)| it.content == after)
        {
            Lineage { content: content_id(&after), ..lineage }.write(batch, scope);
        }
    }
    Ok(())
}

/// Gives the slot `to` the cloud versions and the conflict of `from`, so that it syncs on where that left off.
///
/// `from` keeps its versions too. As for a deleted slot, they are the mark by which its old cloud saves are `Older`.
pub(crate) fn follow_rename(batch: &mut Batch, from: &str, to: &str) {
    let (from, to) = (Scope(Some(from)), Scope(Some(to)));
    let (old, mut new) = (Lineage::read(batch, from), Lineage::read(batch, to));
    if !old.versions.is_empty() {
        new.join(&old.versions, old.content);
        new.write(batch, to);
    }
    if let Some(conflict) = batch.stored(&from.key(key::CONFLICTS)) {
        batch
            .changes
            .extend([(from.key(key::CONFLICTS), None), (to.key(key::CONFLICTS), Some(conflict))]);
    }
}
