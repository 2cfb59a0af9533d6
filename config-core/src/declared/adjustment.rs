//! What a game changes in a library's declaration.

use std::ops::{Bound, RangeBounds};

use foldhash::HashMap;

use crate::declare::options::OwnedField;
use crate::declare::{Module, SettingInfo};
use crate::registry::Registry;
use crate::value::bounds::{Bounds, RangeEnd, excluded, included};

/// Changes to one setting's declaration, for [`Builder::adjust`](crate::Builder::adjust). Each method does what the
/// attribute of its name does.
#[derive(Clone, Debug)]
#[must_use]
pub struct Adjustment {
    changes: Vec<Change>,
}

#[derive(Clone, Debug)]
enum Change {
    Range(Bounds),
    Switch(fn(&mut OwnedField)),
    Text(fn(&mut OwnedField) -> &mut Option<String>, String),
    Step(f64),
}

impl Adjustment {
    pub(super) fn new() -> Self {
        Self { changes: Vec::new() }
    }

    /// Narrows the range, which may not grow. If the declared default is then outside, a derived setting becomes `required`:
    /// give it another in an [`embedded`](crate::Builder::embedded) file.
    pub fn range<N: RangeEnd + Copy>(self, range: impl RangeBounds<N>) -> Self {
        let end = |end: Bound<&N>| match end {
            Bound::Included(end) => included(*end),
            Bound::Excluded(end) => excluded(*end),
            Bound::Unbounded => Bound::Unbounded,
        };
        self.with(Change::Range(Bounds {
            min: end(range.start_bound()),
            max: end(range.end_bound()),
        }))
    }

    /// Keeps the player's choice.
    pub fn persist(self) -> Self {
        self.with(Change::Switch(|field| field.rest.persist = true))
    }

    /// Keeps it for this machine, as `persist(device)` does.
    pub fn persist_device(self) -> Self {
        self.persist().with(Change::Switch(|field| field.rest.device = true))
    }

    /// Leaves it out of menus, listings and suggestions.
    pub fn hidden(self) -> Self {
        self.with(Change::Switch(|field| field.rest.hidden = true))
    }

    /// Has a menu try a change before it keeps it.
    pub fn confirm(self) -> Self {
        self.with(Change::Switch(|field| field.confirm = true))
    }

    /// Lets a console change it only with cheats on.
    pub fn cheat(self) -> Self {
        self.with(Change::Switch(|field| field.rest.cheat = true))
    }

    /// Lets a server force it.
    pub fn replicated(self) -> Self {
        self.with(Change::Switch(|field| field.rest.replicated = true))
    }

    /// Lets remote tuning set it.
    pub fn remote(self) -> Self {
        self.with(Change::Switch(|field| field.rest.remote = true))
    }

    /// A key for the game's translations.
    pub fn label(self, label: &str) -> Self {
        self.with(Change::Text(|field| &mut field.label, label.into()))
    }

    /// Its page in a menu.
    pub fn group(self, group: &str) -> Self {
        self.with(Change::Text(|field| &mut field.group, group.into()))
    }

    /// A hint to menus, such as `color`.
    pub fn control(self, control: &str) -> Self {
        self.with(Change::Text(|field| &mut field.control, control.into()))
    }

    /// A slider's notch.
    pub fn step(self, step: impl Into<f64>) -> Self {
        self.with(Change::Step(step.into()))
    }

    fn with(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }

    fn apply(&self, setting: &mut SettingInfo) -> Result<(), String> {
        if setting.is_compile_time() {
            return Err(format!(
                "`{}` {}, and cannot be adjusted",
                setting.key(),
                setting.build_reason()
            ));
        }
        for change in &self.changes {
            match change {
                Change::Range(range) => setting.narrow(range)?,
                Change::Switch(switch) => switch(setting.field_mut()),
                Change::Text(place, text) => *place(setting.field_mut()) = Some(text.clone()),
                Change::Step(step) => setting.field_mut().step = Some(*step),
            }
        }
        if setting.is_data() && setting.default().is_none() {
            return Err(format!(
                "the default of `{}` is outside the range that the game allows",
                setting.key()
            ));
        }
        setting.check_options()
    }
}

/// The adjustments that have yet to meet their settings, by section.
pub(super) struct Adjusting<'a>(HashMap<&'a str, Vec<&'a (String, Adjustment)>>);

impl<'a> Adjusting<'a> {
    pub fn new(all: &'a [(String, Adjustment)]) -> Self {
        let mut by_section: HashMap<_, Vec<_>> = HashMap::default();
        all.iter().for_each(|it| by_section.entry(section_and_name(&it.0).0).or_default().push(it));
        Self(by_section)
    }

    pub fn apply(&mut self, module: &mut Module) -> Result<(), String> {
        let Some(waiting) = self.0.get_mut(module.mount.path.as_str()) else { return Ok(()) };
        for entry @ (key, adjustment) in std::mem::take(waiting) {
            match module.field(section_and_name(key).1) {
                Some(field) => adjustment.apply(&mut module.settings[field])?,
                None => waiting.push(entry),
            }
        }
        Ok(())
    }

    pub fn unused(&self) -> impl Iterator<Item = &'a str> {
        self.0.values().flatten().map(|(key, _)| key.as_str())
    }
}

pub(super) fn no_such_setting(registry: &Registry, key: &str) -> String {
    let help = registry.address(key).err().and_then(|error| error.help.clone());
    format!(
        "`{key}` cannot be adjusted, since it is no setting{}",
        help.map_or(String::new(), |it| format!(" ({it})"))
    )
}

fn section_and_name(key: &str) -> (&str, &str) {
    key.rsplit_once('.').unwrap_or(("", key))
}
