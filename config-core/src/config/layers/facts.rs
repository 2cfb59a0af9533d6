//! Facts that arrive after the load.

use std::fmt::Display;
use std::sync::Arc;

use super::LayerUpdate;
use crate::Error;
use crate::choices::notice;
use crate::config::state::Config;
use crate::stack::finding::list_problems;
use crate::stack::{Mode, Tags};

impl Config {
    /// As [`Builder::fact`](crate::Builder::fact), for a fact that is known only now, such as the
    /// GPU's name.
    ///
    /// It is remembered on this device, beside the player's choices. So a readonly setting that it changes
    /// is pending, and has that value from the next start on. A remembered fact counts only for readonly
    /// settings, gives way to the builder's, and lapses after a run that has ended without setting it.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = true)] shadows: bool }
    /// let file = r#"
    ///     conditions.weak = { gpu = { matches = "Mali-*" } }
    ///     when.weak = { view.shadows = false }
    /// "#;
    /// let config = Config::builder().module::<View>().embedded("devices.toml", file).load()?;
    /// assert_eq!(config.set_fact("gpu", "Mali-G52")?.changed, ["view.shadows"]);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the sections that it turns on or off break a rule across fields, nothing changes.
    pub fn set_fact(&self, name: &str, value: impl Display) -> Result<LayerUpdate, Error> {
        let mut commit = self.begin()?;
        let (mut tags, layers) = {
            let stack = &self.state().stack;
            (Tags::clone(&stack.tags), stack.layers.clone())
        };
        let (value, remembered) = (value.to_string(), &self.choices().facts);
        tags.set_fact(name, value.clone(), remembered.has_place());
        commit.tags = Some(Arc::new(tags));
        for layer in layers.into_iter().filter(|layer| layer.content.has_conditions()) {
            commit.remove_layer(layer.id);
            commit.add_layer(layer)?;
        }
        let mut update = self.layer_update(commit.finish()?);
        // If the next start depends on it, a crash must not lose it. Any other fact can wait for the end of the run.
        let flush = |()| if update.needs_restart.is_empty() { Ok(()) } else { remembered.flush() };
        if let Err(error) = remembered.set(name, &value).and_then(flush) {
            let warning = notice(format!("the fact `{name}` cannot be remembered: {error}"));
            update.warnings.extend(list_problems(vec![warning], Mode::Running));
        }
        Ok(update)
    }
}
