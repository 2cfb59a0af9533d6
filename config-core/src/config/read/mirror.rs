//! A plain copy of a module that its owner changes in place, as an ECS does with a resource.

use std::fmt;

use crate::Error;
use crate::config::commit::write::{Action, Write};
use crate::config::state::Config;
use crate::declare::erased::Erased;
use crate::declare::{SettingId, Settings};
use crate::stack::written::Input;
use crate::value::Path;

/// Keeps a plain copy of a module in step with the [`Config`], in both directions.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view", read_write)]
/// # struct View { #[setting(default = 1.0)] zoom: f32, #[setting(default = 70)] fov: u32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let (mut mirror, mut view) = config.mirror::<View>()?;
/// view.zoom = 2.0;
/// config.set("view.fov", 90)?; // somebody else, meanwhile
///
/// mirror.push(&view)?;
/// assert!(mirror.pull(&mut view));
/// assert_eq!((view.zoom, view.fov), (2.0, 90));
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct Mirror<T> {
    config: Config,
    module: usize,
    /// The copy's fields at the last pull or push.
    known: Vec<Erased>,
    /// The module's version at the last pull, unless there has been a push since.
    version: Option<u64>,
    settings: std::marker::PhantomData<fn() -> T>,
}

impl Config {
    /// A copy of the module's current values, with the [`Mirror`] for it.
    pub fn mirror<T: Settings>(&self) -> Result<(Mirror<T>, T), Error> {
        let module = self.published().module_of::<T>(None)?;
        let now = self.published().module(module).current.load();
        let known = now.values.iter().map(|it| it.value.typed.clone()).collect();
        let (config, version, settings) = (self.clone(), Some(now.version), Default::default());
        Ok((Mirror { config, module, known, version, settings }, now.build()))
    }
}

impl<T: Settings> Mirror<T> {
    /// Writes the parts of `copy` that its owner has changed, in one commit. As in an
    /// [`Edit`](crate::Edit), a change to a readonly setting is a choice for the next start.
    ///
    /// # Errors
    /// If any change is refused, none is made. Mend the copy and push again, or [`pull`](Self::pull) to undo them.
    pub fn push(&mut self, copy: &T) -> Result<(), Error> {
        let (mut writes, mut pushed) = (Vec::new(), Vec::new());
        for (field, value) in copy.__values().into_iter().enumerate() {
            let id = SettingId { module: self.module, field };
            let setting = self.config.published().setting(id);
            if !(setting.codec.equal)(&*self.known[field], value) {
                self.version = None;
                let before = setting
                    .accept_typed(self.known[field].clone())
                    .map_err(|error| Error::invalid(setting, error))?;
                let after = (setting.codec.erase_clone)(value);
                pushed.push((field, after.clone()));
                writes.push(Write {
                    id,
                    path: Path::new(),
                    action: Action::lasting(setting, Input::Changes { before, after }),
                });
            }
        }
        if !writes.is_empty() {
            self.config.write(writes)?;
        }
        pushed.into_iter().for_each(|(field, value)| self.known[field] = value);
        Ok(())
    }

    /// Gives `copy` the current values, and says if that changed it. Push first, or the owner's
    /// changes may be lost. When nothing has happened, this takes no lock and clones nothing.
    pub fn pull(&mut self, copy: &mut T) -> bool {
        let now = self.config.published().module(self.module).current.load();
        if self.version.replace(now.version) == Some(now.version) {
            return false;
        }
        self.known = now.values.iter().map(|it| it.value.typed.clone()).collect();
        let mut fields = T::__DECLARATION.fields.iter().zip(copy.__values()).zip(&self.known);
        let differs = fields.any(|((field, own), current)| !(field.codec.equal)(own, &**current));
        if differs {
            *copy = now.build();
        }
        differs
    }
}

impl<T> fmt::Debug for Mirror<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Mirror").field("version", &self.version).finish_non_exhaustive()
    }
}
