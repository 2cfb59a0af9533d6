//! The rows of an options menu, for any UI toolkit.

mod bindings;
mod color;
mod controls;
mod input;
mod options;
mod row;
mod setting_view;
mod trials;
mod variants;
mod walk;

use std::fmt;

use super::edit::Edit;
use crate::declare::{SettingId, SettingInfo};
pub(super) use input::spelled_out;
pub(super) use options::Offer;
pub use row::{Control, Lock, Row};
use setting_view::SettingView;
pub(super) use setting_view::after_reset;

/// The rows of an options menu. They are read from an [`Edit`], and written through it with
/// `edit.set(&row.key, value)`, whatever their tier.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, persist, default = 1.0)] zoom: f32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let (mut menu, mut edit) = (config_core::menu::Menu::new(), config.edit());
/// let key = menu.rows(&edit)[0].key.clone();
/// edit.set(&key, 2.0)?;
/// assert_eq!(menu.rows(&edit)[0].value, 2.0);
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct Menu {
    is_offered: Box<dyn Fn(&SettingInfo) -> bool + Send + Sync>,
    rows: Vec<Row>,
    /// The configuration, its revision and the state of the edit that the rows are of.
    made_for: Option<(usize, u64, (u32, u64))>,
    generation: u64,
}

impl Menu {
    /// Of the `persist` settings.
    pub fn new() -> Self {
        Self::of(SettingInfo::is_persistent)
    }

    /// Of the settings that `is_offered` picks. Hidden and secret ones are never offered, nor those
    /// whose feature is compiled out.
    pub fn of(is_offered: impl Fn(&SettingInfo) -> bool + Send + Sync + 'static) -> Self {
        Self { is_offered: Box::new(is_offered), rows: Vec::new(), made_for: None, generation: 0 }
    }

    /// Changes whenever [`rows`](Self::rows) makes them anew, for a UI that keeps an index or a layout of them.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// In the order of declaration. When nothing has changed since the last call, this allocates
    /// nothing.
    pub fn rows(&mut self, edit: &Edit) -> &[Row] {
        let config = edit.config();
        let state = Some((config.identity(), config.revision(), edit.state()));
        if self.made_for != state {
            (self.rows, self.made_for) = (Vec::new(), state);
            self.generation += 1;
            for (module, declared) in config.registry().modules.iter().enumerate() {
                for (field, setting) in declared.settings.iter().enumerate() {
                    let is_shown = !setting.is_hidden() && !setting.is_secret();
                    if is_shown && setting.missing_feature().is_none() && (self.is_offered)(setting)
                    {
                        let view = SettingView::of_edit(edit, SettingId { module, field });
                        walk::add_rows(&view, &mut self.rows);
                    }
                }
            }
            bindings::find_conflicts(&mut self.rows);
        }
        &self.rows
    }
}

impl fmt::Debug for Menu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Menu").field("rows", &self.rows).finish_non_exhaustive()
    }
}

impl Default for Menu {
    fn default() -> Self {
        Self::new()
    }
}

/// The rows of a setting as if it had `value`, for the editor. They tell nothing of layers and locks.
#[cfg(feature = "editor")]
pub(crate) fn rows_of(
    config: &crate::Config,
    id: SettingId,
    value: crate::value::Value,
) -> Vec<Row> {
    let mut rows = Vec::new();
    walk::add_rows(&SettingView::of_value(config, id, value, &config.patches(id)), &mut rows);
    bindings::find_conflicts(&mut rows);
    rows
}
