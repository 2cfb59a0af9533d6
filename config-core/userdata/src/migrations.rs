//! The game's steps from older versions of its data.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::batch::Batch;
use super::error::Error;

pub(crate) type StepError = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Step = Arc<dyn Fn(&mut Batch) -> Result<(), StepError> + Send + Sync>;

/// By the version that they lead to.
#[derive(Clone, Default)]
pub(crate) struct Migrations(pub BTreeMap<u32, Vec<Step>>);

impl Migrations {
    /// The newest version that the game reads.
    pub fn version(&self) -> u32 {
        self.0.last_key_value().map_or(0, |(version, _)| *version)
    }

    pub fn versions_after(&self, version: u32) -> impl Iterator<Item = u32> {
        self.0.range((Excluded(version), Unbounded)).map(|(version, _)| *version)
    }

    /// Runs the steps that lead to `version`.
    pub fn run(&self, batch: &mut Batch, version: u32) -> Result<(), Error> {
        for step in self.0.get(&version).into_iter().flatten() {
            step(batch).map_err(|reason| Error::Migration { version, reason })?;
        }
        batch.set_version(version)
    }

    /// Brings data of `version` up to date.
    pub fn run_all(&self, batch: &mut Batch, version: u32) -> Result<(), Error> {
        batch.set_version(version)?;
        self.versions_after(version).try_for_each(|next| self.run(batch, next))
    }
}
