//! What the rows of one setting are made from: its values, and the layer that gives each part.

use std::sync::Arc;

use foldhash::HashMap;

use super::options::Offer;
use super::row::Lock;
use crate::config::commit::presets::menu_view;
use crate::config::edit::Edit;
use crate::config::state::Config;
use crate::declare::{SettingId, SettingInfo, Tier};
use crate::stack::{Patch, Patches, Source};
use crate::value::bounds::Bounds;
use crate::value::{Path, Text, Value};

pub(super) struct SettingView<'a> {
    pub setting: &'a SettingInfo,
    pub value: Value,
    pub unedited: Value,
    pub running: Value,
    pub after_reset: Value,
    pub offers: Vec<Arc<Offer>>,
    pub is_custom: bool,
    pub lock: Option<Lock>,
    limits: Vec<(Path, Bounds)>,
    givers: Givers,
}

/// Finds the highest patch that gives a part, with no pass over all the patches: a large map can have one for each entry.
#[derive(Default)]
struct Givers {
    /// Lowest first. The two maps have indices into this.
    patches: Vec<Patch>,
    /// The patches that give exactly this part.
    of_part: HashMap<Path, Vec<usize>>,
    /// The highest patch that gives something inside this part.
    of_inside: HashMap<Path, usize>,
}

impl<'a> SettingView<'a> {
    /// Of a value that no edit has changed.
    pub fn of_value(config: &'a Config, id: SettingId, value: Value, patches: &Patches) -> Self {
        let setting = config.published().setting(id);
        let limit = |patch: &Patch| Some((patch.path.clone(), *patch.limit()?));
        Self {
            setting,
            unedited: value.clone(),
            running: value.clone(),
            value,
            after_reset: setting.tree_or_null(setting.default().as_ref()),
            offers: config.offers(id),
            is_custom: false,
            lock: None,
            limits: patches.iter().filter_map(limit).collect(),
            givers: Givers::default(),
        }
    }

    pub fn of_edit(edit: &'a Edit, id: SettingId) -> Self {
        let config = edit.config();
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
        let counts =
            |it: &&Patch| view.sees(it) && !gave_way(it) && !patches.is_idle_limit(setting, it);
        let lock = match setting.tier() {
            Tier::ReadWrite if !setting.is_frozen() => disabled(edit, id),
            Tier::ReadOnly if config.choices().keeps(setting) => disabled(edit, id),
            _ => Some(Lock::Fixed),
        };
        Self {
            givers: Givers::new(setting, patches.iter().filter(counts).cloned().collect()),
            unedited: unedited.unwrap_or_else(|| value.clone()),
            running: setting.tree(&config.published().current(id).value),
            after_reset: after_reset(setting, &patches),
            is_custom: setting.is_preset() && matches!(edit.preset(setting.key()), Ok(None)),
            lock,
            ..Self::of_value(config, id, value, &patches)
        }
    }

    /// What the setting's `range` and the limits allow at `path`.
    pub fn bounds_at(&self, path: &[Text]) -> Bounds {
        let range = if path.is_empty() { *self.setting.bounds() } else { Bounds::NONE };
        let limits = self.limits.iter().filter(|(limited, _)| limited == path);
        limits.fold(range, |all, (_, limit)| all.intersection(limit))
    }

    /// The highest layer that gives the part at `path`, or anything in it.
    pub fn source_of(&self, path: &[Text]) -> Option<&Source> {
        let Givers { patches, of_part, of_inside } = &self.givers;
        let of_holders = (0..=path.len()).filter_map(|end| {
            let all = of_part.get(&path[..end])?;
            all.iter().rfind(|index| !patches[**index].leaves_to_lower_layers(path))
        });
        of_holders.chain(of_inside.get(path)).max().map(|index| &*patches[*index].source)
    }
}

impl Givers {
    fn new(setting: &SettingInfo, patches: Vec<Patch>) -> Self {
        let mut givers = Self::default();
        for (index, patch) in patches.iter().enumerate() {
            for part in patch.parts(setting) {
                givers.of_inside.extend((0..part.len()).map(|end| (part[..end].to_vec(), index)));
                givers.of_part.entry(part).or_default().push(index);
            }
        }
        Self { patches, ..givers }
    }
}

/// The value without the player's choice and this run's writes. What a chosen preset gives it stays.
pub(in crate::config) fn after_reset(setting: &SettingInfo, patches: &Patches) -> Value {
    let is_own = |patch: &Patch| {
        patch.is_stored() || patch.source.layer.is_written() && patch.source.preset.is_none()
    };
    let left = patches.only(|patch| !is_own(patch));
    left.tree(setting, menu_view(setting.tier(), patches))
}

/// Asks the setting's `enabled` function, with the module as the edit has it.
fn disabled(edit: &Edit, id: SettingId) -> Option<Lock> {
    let module = &edit.config().published().module(id.module).module;
    let is_enabled = module.settings[id.field].field.menu.enabled?;
    let values = edit.module_values(id.module);
    let module = (module.mount.build)(&values.iter().map(|it| &*it.typed).collect::<Vec<_>>());
    is_enabled(&*module).err().map(Lock::Disabled)
}
