//! Choices that a game finds while it runs, such as monitors and audio devices.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Serialize;

use super::input;
use super::trials::Spot;
use crate::Error;
use crate::config::state::Config;
use crate::declare::SettingId;
use crate::registry::Address;
use crate::value::{Path, Value, ValueError, encode};

/// What [`Config::set_options`] gave for one key.
#[derive(PartialEq)]
pub(in crate::config) struct Offer {
    id: SettingId,
    pub(super) path: Path,
    pub(super) values: Vec<Value>,
    pub(super) labels: Arc<[String]>,
}

impl Config {
    /// Makes the row of `key` a choice among these values, each with its label. A later call replaces them.
    ///
    /// It checks no write. A stored value that is not among them stays, and its row
    /// [`is_unavailable`](super::Row::is_unavailable).
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # use config_core::menu::{Control, Menu};
    /// # #[derive(Settings)]
    /// # #[settings(module = "audio")]
    /// # struct Audio { #[setting(read_write, persist, default = "usb")] device: String }
    /// # let config = Config::builder().module::<Audio>().load()?;
    /// config.set_options("audio.device", [("hw:0", "Speakers"), ("hw:1", "HDMI")])?;
    ///
    /// let row = Menu::new().rows(&config.edit())[0].clone();
    /// assert!(matches!(row.control, Control::Choice { chosen: None, .. }));
    /// assert!(row.value == "usb" && row.is_unavailable);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the key is unknown, or a value is not of its type.
    pub fn set_options(
        &self,
        key: &str,
        options: impl IntoIterator<Item = (impl Serialize, impl Into<String>)>,
    ) -> Result<(), Error> {
        let Address { id, path, .. } = self.address(key)?;
        let setting = self.published().setting(id);
        let whole = setting.tree(&self.published().current(id).value);
        let is_duration = setting.shape.at(Some(&whole), &path).is_duration();
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for (value, label) in options {
            let refused = |error| Error::refused_write(key, ValueError::from(error));
            let value = encode(&value).map_err(refused)?;
            let value = input::duration(&value).filter(|_| is_duration).unwrap_or(value);
            // A part of a variant that is not in force cannot be tried.
            if whole.at(&path).is_some() {
                Spot { setting, whole: &whole, path: &path }.decodes(&value).map_err(refused)?;
            }
            values.push(value);
            labels.push(label.into());
        }
        let offer = Arc::new(Offer { id, path, values, labels: labels.into() });
        let offers = &mut self.state().offers;
        // A game may well look for devices every second, and menus need not follow that.
        if !offers.contains(&offer) {
            offers.retain(|old| (old.id, &old.path) != (offer.id, &offer.path));
            offers.push(offer);
            self.inner.revision.fetch_add(1, Ordering::Release);
        }
        Ok(())
    }

    /// What [`set_options`](Self::set_options) gave for `key`.
    #[cfg(feature = "console")]
    pub(crate) fn options_of(&self, key: &str) -> Option<Vec<Value>> {
        let Address { id, path, .. } = self.address(key).ok()?;
        self.offers(id).iter().find(|offer| offer.path == path).map(|offer| offer.values.clone())
    }

    pub(super) fn offers(&self, id: SettingId) -> Vec<Arc<Offer>> {
        self.state().offers.iter().filter(|offer| offer.id == id).cloned().collect()
    }
}

/// How a choice is named in a row: text as it is, and anything else as JSON.
pub(super) fn name_of(value: &Value) -> String {
    value.as_text().map_or_else(|| value.to_string(), str::to_owned)
}
