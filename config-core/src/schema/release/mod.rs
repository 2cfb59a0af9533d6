//! The release check: what would break for the players of an earlier release.
//!
//! Two schemas cannot say that, since a serde `alias` or a migration is in neither. So a release
//! records *examples*: values at the edges of each setting, which its own loader took. The check
//! gives them to today's loader.

mod examples;
mod findings;
mod hidden_enums;
mod record;
#[cfg(feature = "userdata")]
mod saves;
mod settings;
mod trial;
#[cfg(feature = "publish")]
mod tuning;

use super::Schemas;
use crate::{Error, Problem};
use findings::Findings;
use record::Release;

impl Schemas {
    /// The text to commit for a release, as a `.json` file. No secret's value is in it.
    pub fn release(&self) -> String {
        let mut release = Release::new();
        settings::record(&self.registry, &mut release);
        #[cfg(feature = "userdata")]
        saves::record(&self.saves, &mut release);
        release.to_text()
    }

    /// What would break for the players of the release with that [text](Self::release). Findings of any
    /// severity are in the `Ok`, so a test must look at the list.
    ///
    /// | Its [kind](Problem::kind) | Severity | Such as |
    /// | --- | --- | --- |
    /// | `LosesData` | error | a key gone without an alias, a narrower range, `persist` dropped |
    /// | `StopsStart` | error | a new `required`, a move to compile time |
    /// | `ChangesSilently` | warning | another default or unit |
    /// | `CannotTell` | warning | a new `validate` function |
    ///
    /// ```
    /// # use config_core::schema::Schemas;
    /// # use config_core::{Modules, Settings};
    /// #[derive(Settings)]
    /// #[settings(module = "view")]
    /// struct Released {
    ///     #[setting(read_write, persist, default = 90, range = 60..=120)]
    ///     fov: u32,
    /// }
    /// #[derive(Settings)]
    /// #[settings(module = "view")]
    /// struct Today {
    ///     #[setting(read_write, persist, default = 90, range = 60..=110)]
    ///     fov: u32,
    /// }
    ///
    /// let release = Schemas::new(Modules::new().with::<Released>())?.release();
    /// let found = Schemas::new(Modules::new().with::<Today>())?.breaking(&release)?;
    /// assert_eq!(found[0].key(), Some("view.fov"));
    /// assert!(found[0].message().contains("120 loaded before"));
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// To waive a finding, give a reason under `waived` in the release's text. Its help has the line.
    ///
    /// # Errors
    /// If `release` is no such text, or a waiver has no reason.
    pub fn breaking(&self, release: &str) -> Result<Vec<Problem>, Error> {
        let (release, mut findings) = (Release::parse(release)?, Findings::default());
        settings::compare(&self.registry, &release, &mut findings);
        #[cfg(feature = "userdata")]
        saves::compare(&self.saves, &release, &mut findings);
        #[cfg(not(feature = "userdata"))]
        for key in release.saves.keys() {
            findings.cannot_tell(key, "this build has no UserData", "check a build that has");
        }
        Ok(findings.without_waived(&release.waived))
    }

    /// Lets the release check see the game's saves: the [registered](crate::userdata::Options::register)
    /// keys, and the migrations.
    #[cfg(feature = "userdata")]
    pub fn user_data_options(self, options: &crate::userdata::Options) -> Self {
        Self { saves: options.clone(), ..self }
    }
}
