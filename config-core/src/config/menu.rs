//! The rows of an options menu, for any UI toolkit.

use std::fmt;
use std::ops::Bound;
use std::sync::Arc;

use serde_json::Value as Json;

use super::commit::presets::menu_view;
use super::edit::Edit;
use super::state::Config;
use crate::declare::{SettingId, SettingInfo, Tier};
use crate::stack::{Origin, Patch};
use crate::value::bounds::Bounds;
use crate::value::path::{self, overlap};
use crate::value::shape::{Form, Shape};
use crate::value::{MAX_DEPTH, Path, Value, ValueKind};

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

/// One control of a menu: a setting, a field of a struct, or an entry of a map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What to give [`Edit::set`] and [`Edit::reset`], such as `view.size.width`.
    pub key: String,
    /// The setting that it is, or is a part of.
    pub setting: SettingInfo,
    /// The names that lead from the setting to this part. It is empty for a whole setting.
    pub path: Vec<String>,
    /// A key for the game's translations: the setting's `label`, or else its key, and then the path.
    pub label: String,
    /// The setting's `group`, or else its section.
    pub group: String,
    /// The doc comment of the field, or else of the setting.
    pub help: String,
    /// What to draw.
    pub control: Control,
    /// Whether it may be `null` too. For a map's entry, that removes it.
    pub is_optional: bool,
    /// With the edit's changes. For a readonly setting, its value after a restart.
    pub value: Json,
    /// The declared default, if that has this part.
    pub default: Option<Json>,
    /// The source of `value`.
    pub origin: Origin,
    /// `value`, if the game has another until it is restarted.
    pub pending: Option<Json>,
    /// Whether the edit changes it.
    pub is_changed: bool,
    /// Whether it is a preset, and one of its keys has been given another value.
    pub is_custom: bool,
    /// Why it should be greyed out, if it should.
    pub lock: Option<Lock>,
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
        /// From its `range` and its type.
        min: Bound<f64>,
        /// Likewise.
        max: Bound<f64>,
        /// Its `step`.
        step: Option<f64>,
    },
    /// A line of text.
    Text,
    /// One of several.
    #[non_exhaustive]
    Choice {
        /// Each as [`Edit::set`] takes it.
        names: Vec<String>,
    },
    /// A map. Its entries' rows follow, and [`Row::entry_key`] adds one.
    Map,
    /// A list, an enum with data, or a struct that may be absent, whose fields' rows follow if it is
    /// there. It is set as JSON.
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
                        let view = SettingView::new(config, edit, SettingId { module, field });
                        view.add_rows(&mut Path::new(), &setting.shape, &mut self.rows);
                    }
                }
            }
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

/// What all the rows of one setting are made from.
struct SettingView<'a> {
    setting: &'a SettingInfo,
    value: Value,
    unedited: Value,
    running: Value,
    default: Value,
    /// Those that count, the highest first, each with the parts that it gives.
    patches: Vec<(Patch, Vec<Path>)>,
    is_custom: bool,
    lock: Option<Lock>,
}

impl<'a> SettingView<'a> {
    fn new(config: &'a Config, edit: &Edit, id: SettingId) -> Self {
        let setting = config.published().setting(id);
        let (value, patches) = (setting.tree(&edit.value(id)), edit.patches(id));
        let unedited = edit.changes().previews.get(&id).map(|it| setting.tree(&it.before));
        let view = menu_view(setting.tier(), &patches);
        let (stack, _) = config.module_state(id.module);
        let gave_way = |patch: &Patch| {
            let broken = stack
                .findings
                .iter()
                .filter(|it| it.field == Some(id.field) && it.breaks_rule() && it.rejects_patch);
            let mut sources = broken.filter_map(|finding| finding.source.as_ref());
            unedited.is_none() && sources.any(|source| Arc::ptr_eq(source, &patch.source))
        };
        let counted = patches.iter().rev().filter(|it| view.sees(it) && !gave_way(it));
        let counted: Vec<_> = counted.map(|it| (it.clone(), it.parts(setting))).collect();
        let can_be_kept = config.choices().keeps(setting);
        let lock = match setting.tier() {
            Tier::ReadWrite if !setting.is_frozen() => disabled(config, edit, id),
            Tier::ReadOnly if can_be_kept => disabled(config, edit, id),
            _ => Some(Lock::Fixed),
        };
        Self {
            setting,
            unedited: unedited.unwrap_or_else(|| value.clone()),
            value,
            running: setting.tree(&config.published().current(id).value),
            default: setting.tree_or_null(setting.default().as_ref()),
            patches: counted,
            is_custom: setting.is_preset() && matches!(edit.preset(setting.key()), Ok(None)),
            lock,
        }
    }

    fn add_rows(&self, path: &mut Path, shape: &Shape, rows: &mut Vec<Row>) {
        let table =
            self.value.at(path).and_then(Value::as_table).filter(|_| path.len() < MAX_DEPTH);
        let names: Vec<_> = match (shape.bare(), table) {
            (Form::Struct { fields, .. }, Some(_)) => {
                fields.iter().map(|it| it.name.clone()).collect()
            }
            (Form::Map { .. }, Some(entries)) => entries.keys().cloned().collect(),
            _ => return rows.push(self.row(path, shape)),
        };
        if shape.is_map() || shape.is_nullable() || self.is_entry(path) {
            rows.push(self.row(path, shape));
        }
        for name in names {
            let inner = shape.child_in(None, &name);
            path.push(name);
            self.add_rows(path, inner, rows);
            path.pop();
        }
    }

    fn is_entry(&self, path: &Path) -> bool {
        path.split_last().is_some_and(|(_, map)| self.setting.shape.at(None, map).is_map())
    }

    fn row(&self, path: &Path, shape: &Shape) -> Row {
        let setting = self.setting;
        let value = self.value.at(path);
        let gives_it = |(patch, parts): &&(Patch, Vec<Path>)| {
            parts.iter().any(|part| overlap(part, path)) && !patch.leaves_to_lower_layers(path)
        };
        let origin = self.patches.iter().find(gives_it).map(|(patch, _)| &patch.source);
        let forced = origin.filter(|source| source.layer.is_forced());
        let is_pending = setting.tier() == Tier::ReadOnly && value != self.running.at(path);
        let is_entry = self.is_entry(path);
        let json = value.map_or(Json::Null, Value::to_json);
        Row {
            key: setting.key_at(path),
            setting: setting.clone(),
            path: path.iter().map(ToString::to_string).collect(),
            label: path::join(setting.label().unwrap_or(setting.key()), path),
            group: setting.group().unwrap_or(setting.module()).into(),
            help: shape
                .doc
                .clone()
                .filter(|_| !path.is_empty() && !is_entry)
                .unwrap_or_else(|| setting.doc()),
            control: control(
                shape,
                if path.is_empty() { setting.bounds() } else { &Bounds::NONE },
                setting.step(),
            ),
            is_optional: shape.is_nullable() || is_entry,
            pending: is_pending.then(|| json.clone()),
            value: json,
            default: self.default.at(path).map(Value::to_json),
            origin: origin.map_or(Origin::Default, |source| source.origin.clone()),
            is_changed: value != self.unedited.at(path),
            is_custom: self.is_custom,
            lock: forced.map(|source| Lock::Forced(source.forcer())).or_else(|| self.lock.clone()),
        }
    }
}

/// Asks the setting's `enabled` function, with the module as the edit has it.
fn disabled(config: &Config, edit: &Edit, id: SettingId) -> Option<Lock> {
    let module = &config.published().module(id.module).module;
    let is_enabled = module.settings[id.field].field.menu.enabled?;
    let values: Vec<_> =
        (0..module.settings.len()).map(|field| edit.value(SettingId { field, ..id })).collect();
    let module = (module.mount.build)(&values.iter().map(|it| &*it.typed).collect::<Vec<_>>());
    is_enabled(&*module).err().map(Lock::Disabled)
}

fn control(shape: &Shape, range: &Bounds, step: Option<f64>) -> Control {
    match (shape.bare(), shape.kind()) {
        (Form::Number { integer, bounds, .. }, _) => {
            let (min, max) = bounds.intersection(range).as_f64();
            Control::Number { is_integer: *integer, min, max, step }
        }
        (Form::Map { .. }, _) => Control::Map,
        (_, ValueKind::Bool) => Control::Switch,
        (_, ValueKind::Text) => Control::Text,
        (_, ValueKind::Choice) => {
            Control::Choice { names: shape.choices().into_iter().map(Into::into).collect() }
        }
        _ => Control::Other,
    }
}
