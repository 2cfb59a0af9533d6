//! What a UI draws.

use std::ops::Bound;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::declare::SettingInfo;
use crate::stack::Origin;
use crate::value::path;

/// One control of a menu: a setting, or a part of one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What to give [`Edit::set`](crate::Edit::set) and `reset`, such as `view.size.width`.
    pub key: String,
    /// The setting that it is, or is a part of.
    pub setting: SettingInfo,
    /// The names that lead from the setting to this part. It is empty for a whole setting.
    pub path: Vec<String>,
    /// The index of the nearest row that this one is a part of, such as an item's list. That row comes earlier.
    pub parent: Option<usize>,
    /// A key for the game's translations: the setting's `label`, or else its key, and then the path.
    pub label: String,
    /// The setting's `group`, or else its section.
    pub group: String,
    /// The doc comment of the field, or else of the setting.
    pub help: String,
    /// What to draw.
    pub control: Control,
    /// The setting's `control`, or the `x-control` in the schema of the type that this row is in.
    pub hint: Option<String>,
    /// The setting's `unit`, or `s` for a `Duration`.
    pub unit: Option<String>,
    /// Whether it may be `null` too. For a map's entry, that removes it.
    pub is_optional: bool,
    /// With the edit's changes. For a readonly setting, its value after a restart. `Edit::set` always takes it.
    pub value: Json,
    /// What a reset would give. `None` for a part that cannot be reset alone, such as an item that the player added.
    pub default: Option<Json>,
    /// A value of its type to start from, if one can be found: for the row itself while it is `null`, or else for a new
    /// entry of its map.
    pub new_value: Option<Json>,
    /// The source of `value`.
    pub origin: Origin,
    /// `value`, if the game has another until it is restarted.
    pub pending: Option<Json>,
    /// Whether the edit changes it.
    pub is_changed: bool,
    /// Whether it is a preset, and one of its keys has been given another value.
    pub is_custom: bool,
    /// Whether `value` is not among those of [`Config::set_options`](crate::Config::set_options), as an unplugged
    /// device is not.
    pub is_unavailable: bool,
    /// Why it should be greyed out, if it should.
    pub lock: Option<Lock>,
    /// Under the hint `color`, the value in sRGB, as `#rrggbb` or `#rrggbbaa`. `Edit::set` takes that form too.
    pub color: Option<String>,
    /// Under the hint `binding`, whether the player should press a key for it, which goes to
    /// [`Menu::bind`](super::Menu::bind). For a list or a map, that adds to it.
    pub is_binding: bool,
    /// Whether it is inside a colour or a binding. A UI that draws those as one control leaves it out.
    pub is_detail: bool,
    /// For a binding, the keys of up to 16 other bindings in its innermost map or struct that have the same value.
    pub conflicts: Vec<String>,
    /// For a binding that has a value of its own, the key of that map or struct.
    pub(super) binding_scope: Option<String>,
}

/// The kind of control that suits a [`Row`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Control {
    /// On or off.
    Switch,
    /// A slider or a field. An integer without a `range` has the ends of its type.
    #[non_exhaustive]
    Number {
        /// Whether it has no fraction.
        is_integer: bool,
        /// From its `range`, its type and any [limit](crate::Config::limit).
        min: Bound<f64>,
        /// Likewise.
        max: Bound<f64>,
        /// Its `step`.
        step: Option<f64>,
    },
    /// A line of text.
    Text,
    /// One of several. If the chosen one is a variant with data, the rows of that data follow.
    #[non_exhaustive]
    Choice {
        /// Each as [`Edit::set`](crate::Edit::set) takes it.
        names: Vec<String>,
        /// For each, what [`Config::set_options`](crate::Config::set_options) gave, or else its name.
        labels: Arc<[String]>,
        /// For each, its doc comment.
        docs: Arc<[String]>,
        /// The index of the one in force.
        chosen: Option<usize>,
    },
    /// A map. Its entries' rows follow, and [`Row::entry_key`] adds one.
    Map,
    /// A list. Its items' rows follow. To add, remove or move an item, set the list.
    #[non_exhaustive]
    List {
        /// A valid item to add, unless the list is full or none can be found.
        new_item: Option<Json>,
        /// Whether it may lose an item.
        can_remove: bool,
    },
    /// Only a heading, for the rows that follow: a struct, an array or a tuple that is an entry or an item, is
    /// optional, or is a colour or a binding. Any other has no row of its own.
    Group,
    /// A value that cannot be split into rows, as that of an `untagged` enum. It is set as JSON.
    Other,
}

/// Why a [`Row`] should be greyed out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lock {
    /// The layer of this name forces it.
    Forced(String),
    /// Its `enabled` function gave this reason. A write is still accepted.
    Disabled(String),
    /// It is decided when the game is compiled or started, and no choice can be kept.
    Fixed,
}

impl Row {
    /// For a [`Control::Map`], the key of its entry `name`, in quotes if it needs them.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # use config_core::menu::{Control, Menu};
    /// # use std::collections::BTreeMap;
    /// # #[derive(Settings)]
    /// # #[settings(module = "input")]
    /// # struct Input { #[setting(read_write, merge)] keys: BTreeMap<String, String> }
    /// # let config = Config::builder().module::<Input>().load()?;
    /// let (mut menu, mut edit) = (Menu::of(|setting| setting.key() == "input.keys"), config.edit());
    /// let map = menu.rows(&edit)[0].clone();
    /// assert_eq!(map.control, Control::Map);
    ///
    /// edit.set(&map.entry_key("Num."), "jump")?; // the dot stays a part of the name
    /// assert_eq!(menu.rows(&edit)[1].path, ["Num."]);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn entry_key(&self, name: &str) -> String {
        path::join(&self.key, &[name.into()])
    }
}
