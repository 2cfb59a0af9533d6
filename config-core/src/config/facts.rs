//! Facts that arrive after the load.

use std::fmt::Display;
use std::sync::Arc;

use super::layers::LayerUpdate;
use super::state::Config;
use crate::error::Error;
use crate::stack::Tags;

impl Config {
    /// As [`Builder::fact`](crate::Builder::fact), for a fact that is known only now, such as the
    /// GPU's name. Readonly settings keep to the facts of the start, and the result warns of each
    /// that this one would have changed.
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
        tags.facts.insert(name.into(), value.to_string());
        commit.tags = Some(Arc::new(tags));
        for layer in layers.into_iter().filter(|layer| layer.content.has_conditions()) {
            commit.remove_layer(layer.id);
            commit.add_layer(layer)?;
        }
        commit.finish().map(|committed| self.layer_update(committed))
    }
}
