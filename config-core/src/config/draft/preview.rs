//! Shows in the running game what the unsaved changes will do.

use foldhash::HashMap;

use crate::config::commit::write::{Action, Write};
use crate::config::overlay::Overlay;
use crate::config::state::Config;
use crate::declare::{SettingId, SettingInfo, Tier};
use crate::stack::written::Input;
use crate::value::{Path, Value};

pub(super) struct Preview {
    overlay: Overlay,
    shown: HashMap<SettingId, Value>,
}

impl Preview {
    pub fn new(game: &Config) -> Self {
        Self { overlay: Overlay::new(game), shown: HashMap::default() }
    }

    /// It writes only what differs from the last time, so a value that the console has put on top since then stays.
    pub fn show(&mut self, saved: &Config, unsaved: &Config) {
        let wanted = differences(saved, unsaved);
        let ids = wanted.keys().chain(self.shown.keys().filter(|id| !wanted.contains_key(id)));
        let ids: Vec<_> = ids.filter(|id| wanted.get(id) != self.shown.get(id)).collect();
        let layer = self.overlay.layer;
        let writes = |id: &SettingId| {
            let shown = wanted.get(id).map(|value| Action::Show(layer, Input::Tree(value.clone())));
            let (id, actions) =
                (*id, [Action::Restore(layer, Vec::new())].into_iter().chain(shown));
            actions.map(move |action| Write { id, path: Path::new(), action })
        };
        // The game may refuse one, as it does a forced setting. The others still show, and that row says what the game has.
        if self.overlay.config.write(ids.iter().copied().flat_map(writes)).is_err() {
            ids.into_iter().for_each(|id| drop(self.overlay.config.write(writes(id))));
        }
        self.shown = wanted;
    }
}

fn differences(saved: &Config, unsaved: &Config) -> HashMap<SettingId, Value> {
    let value = |config: &Config, setting: &SettingInfo| config.get::<Value>(setting.key()).ok();
    let differs = |setting: &SettingInfo| value(saved, setting) != value(unsaved, setting);
    let registry = unsaved.registry();
    // In the game, a previewed preset would put its table over the files' own values. So those are previewed too.
    let picks_preset = registry.presets.iter().any(|id| differs(registry.setting(*id)));
    let is_in_preset = |id| unsaved.patches(id).iter().any(|patch| patch.source.preset.is_some());
    let live = registry.settings().filter(|setting| setting.tier() == Tier::ReadWrite);
    let with_ids =
        live.filter_map(|setting| Some((unsaved.address(setting.key()).ok()?.id, setting)));
    with_ids
        .filter(|(id, setting)| differs(setting) || picks_preset && is_in_preset(*id))
        .filter_map(|(id, setting)| Some((id, value(unsaved, setting)?)))
        .collect()
}
