//! What tools need to know, from the declarations alone. Start at [`Schemas`].

#[cfg(feature = "cli")]
pub(crate) mod audit;
pub(crate) mod build_variables;
pub(crate) mod cargo;
mod flag_advice;
pub(crate) mod flags;
mod form;
mod keywords;
pub(crate) mod profile;
mod prose;
mod release;
mod sections;
mod template;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use schemars::Schema;

use crate::declare::variable_prefix;
use crate::files::SettingsFile;
pub use crate::format::Format;
use crate::registry::Registry;
use crate::stack::Mode;
use crate::stack::finding::list_problems;
use crate::{Builder, Config, Error, Modules, Problems};
pub use form::Draft;
use keywords::Writer;
use sections::Part;

/// JSON Schemas, templates, a reference, Cargo flags and the release check for a set of modules.
///
/// The output is the same byte for byte in every build, whatever its features, constants and frozen values.
///
/// ```
/// use config_core::schema::{Format, Schemas};
/// use config_core::{Modules, Settings};
///
/// #[derive(Settings)]
/// #[settings(module = "view")]
/// struct View {
///     /// Magnifies the scene.
///     #[setting(read_write, default = 1.0, range = 0.5..=4.0)]
///     zoom: f32,
/// }
///
/// let schemas = Schemas::new(Modules::new().with::<View>())?.env("GAME");
/// let schema = schemas.settings().to_value();
/// assert_eq!(schema["properties"]["view"]["properties"]["zoom"]["x-env"], "GAME_VIEW_ZOOM");
/// assert!(schemas.template(Format::Toml).contains("zoom = 1.0"));
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Schemas {
    pub(crate) registry: Arc<Registry>,
    /// Of the variables, with its `_`.
    prefix: String,
    draft: Draft,
    cargo_target: Option<String>,
    #[cfg(feature = "userdata")]
    saves: crate::userdata::Options,
}

impl Schemas {
    /// Describes `modules`. No file is read.
    ///
    /// # Errors
    /// [`Error::Declaration`].
    pub fn new(modules: Modules) -> Result<Self, Error> {
        Ok(Self::of(Registry::new(modules).map_err(Error::Declaration)?.into()))
    }

    /// Names the variables with the prefix that is given to [`Builder::env`].
    pub fn env(self, prefix: &str) -> Self {
        Self { prefix: variable_prefix(prefix), ..self }
    }

    /// Chooses the version of the schemas.
    pub fn draft(self, draft: Draft) -> Self {
        Self { draft, ..self }
    }

    /// Makes [`cargo_flags`](Self::cargo_flags) those for another platform, such as `x86_64-pc-windows-msvc`.
    pub fn cargo_target(self, target: &str) -> Self {
        Self { cargo_target: Some(target.into()), ..self }
    }

    /// The schema of settings files. `format!("{:#}", schema.as_value())` is its text.
    pub fn settings(&self) -> Schema {
        self.writer(Part::Settings).document()
    }

    /// The schema of build profiles.
    pub fn features(&self) -> Schema {
        self.writer(Part::Features).document()
    }

    /// A commented settings file with every visible setting. It loads as it is.
    pub fn template(&self, format: Format) -> String {
        template::template(&self.registry, format)
    }

    /// A Markdown page on every visible setting.
    pub fn reference(&self) -> String {
        prose::reference(&self.registry, &self.prefix)
    }

    /// The arguments with which `cargo build` makes what the build profile `profile` asks for.
    ///
    /// It runs `cargo metadata` and `cargo tree` on the game's `manifest`, or else in the working folder.
    ///
    /// # Errors
    /// [`Error::Load`] for mistakes in the profile. [`Error::Cargo`] if a choice is out of Cargo's
    /// reach, with the line that a `Cargo.toml` lacks.
    pub fn cargo_flags(
        &self,
        profile: &Path,
        manifest: Option<&Path>,
    ) -> Result<Vec<String>, Error> {
        let choices = profile::read(&self.registry, &SettingsFile::new(profile, false))?;
        Ok([
            self.feature_flags(&choices, manifest)?,
            build_variables::arguments(&self.registry, &choices),
        ]
        .concat())
    }

    /// Checks that this program was built as the build profile `profile` asks. A constant that the
    /// profile leaves out must have its default, and a setting with `freeze` must not be frozen.
    ///
    /// ```
    /// # use config_core::schema::Schemas;
    /// # use config_core::{Modules, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "player")]
    /// # struct Player { #[setting(read_write, freeze, default = 4.2)] jump: f32 }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let profile = folder.join("shipping.toml");
    /// std::fs::write(&profile, "player.jump = 5.0")?;
    ///
    /// let schemas = Schemas::new(Modules::new().with::<Player>())?;
    /// let error = schemas.check_build(&profile).unwrap_err(); // this build has not frozen it
    /// assert!(error.to_string().contains("player.jump"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Load`], with each difference or each mistake in the profile.
    pub fn check_build(&self, profile: &Path) -> Result<(), Error> {
        let choices = profile::read(&self.registry, &SettingsFile::new(profile, false))?;
        let problems =
            list_problems(build_variables::differences(&self.registry, &choices), Mode::Strict);
        if problems.is_empty() { Ok(()) } else { Err(Error::Load(Problems(problems))) }
    }

    pub(crate) fn feature_flags(
        &self,
        choices: &[profile::ProfileValue],
        manifest: Option<&Path>,
    ) -> Result<Vec<String>, Error> {
        let graph = cargo::Graph::read(manifest, self.cargo_target.as_deref());
        let plan = graph.and_then(|graph| flags::find(&self.registry, choices, &graph));
        Ok(plan.map_err(Error::Cargo)?.arguments)
    }

    fn of(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            prefix: String::new(),
            draft: Draft::default(),
            cargo_target: None,
            #[cfg(feature = "userdata")]
            saves: Default::default(),
        }
    }

    fn writer(&self, part: Part) -> Writer<'_> {
        Writer { registry: &self.registry, prefix: &self.prefix, draft: self.draft, part }
    }
}

impl Builder {
    /// Describes the modules added so far, with the prefix of the variables. Nothing is loaded.
    pub fn schemas(&self) -> Result<Schemas, Error> {
        let prefix = self.variable_prefix().unwrap_or_default().to_owned();
        Ok(Schemas { prefix, ..Schemas::of(self.registry()?.into()) })
    }
}

impl Config {
    /// Describes the present modules, late ones too.
    pub fn schemas(&self) -> Schemas {
        Schemas {
            prefix: self.variable_prefix().unwrap_or_default(),
            ..Schemas::of(self.registry())
        }
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Schemas").field("draft", &self.draft).finish_non_exhaustive()
    }
}
