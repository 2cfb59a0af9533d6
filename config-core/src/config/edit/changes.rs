//! The writes that an edit has gathered, and the values that they would give. Adding a write recomputes only
//! its own setting, together with that setting's preset and the preset's other settings.

use std::collections::{BTreeMap, BTreeSet};

use super::preview::EditPreview;
use crate::Error;
use crate::config::commit::write::Write;
use crate::config::overlay::Overlay;
use crate::config::state::Config;
use crate::declare::{SettingId, Tier};
use crate::value::Text;

#[derive(Default)]
pub(in crate::config) struct EditChanges {
    writes: BTreeMap<SettingId, Vec<Write>>,
    /// The player who was active when the first of `writes` was made.
    pub player: String,
    pub previews: BTreeMap<SettingId, EditPreview>,
    /// The configuration's revision when `previews` was last computed.
    revision: Option<u64>,
    /// Whether the previews could not follow another writer's change.
    is_stale: bool,
    /// Counts the changes to `writes`.
    pub turns: u64,
}

impl EditChanges {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.writes.values().flatten()
    }

    pub fn has_write_to(&self, id: SettingId) -> bool {
        self.writes.contains_key(&id)
    }

    pub fn clear(&mut self) {
        *self = Self { turns: self.turns + 1, ..Self::default() };
    }

    /// The live settings with `confirm` that it changes.
    pub fn to_confirm(&self, config: &Config) -> impl Iterator<Item = SettingId> {
        self.previews.iter().filter_map(|(id, preview)| {
            let setting = config.published().setting(*id);
            (setting.needs_confirmation()
                && setting.tier() == Tier::ReadWrite
                && preview.changes(&[]))
            .then_some(*id)
        })
    }

    /// Recomputes the previews if the configuration has changed since they were made. If the edit's writes no
    /// longer apply, as when a struct whose field they set has become `None`, the old previews stay.
    /// `Edit::preview` and `Edit::apply` then return the error.
    pub fn refresh(&mut self, overlay: &Overlay) {
        let revision = Some(overlay.config.revision());
        if std::mem::replace(&mut self.revision, revision) != revision
            && !(self.is_empty() && self.previews.is_empty())
        {
            let ids = with_their_presets(
                &overlay.config,
                self.writes.keys().chain(self.previews.keys()).copied(),
            );
            let writes: Vec<_> = self.writes().cloned().collect();
            let made = previews(overlay, &ids, &writes, &[]);
            self.is_stale = made.map(|made| self.previews = made).is_err();
        }
    }

    pub fn add(&mut self, overlay: &Overlay, mut new: Vec<Write>) -> Result<(), Error> {
        let config = &overlay.config;
        let covers = |new: &Write, old: &Write| new.id == old.id && old.path.starts_with(&new.path);
        let is_preset = |write: &Write| config.published().setting(write.id).is_preset();
        let ids = with_their_presets(config, new.iter().map(|write| write.id));
        let mut kept = self.writes_to(&ids);
        let choices = new.iter().filter(|write| is_preset(write) && write.action.gives_value());
        let resets: Vec<_> = choices.flat_map(|it| config.tweak_resets(it.id)).collect();
        for reset in resets {
            kept.retain(|old| !covers(&reset, old));
            // An earlier write of a whole struct is kept, and followed by a reset of the parts that the preset gives.
            if kept.iter().any(|old| covers(old, &reset)) {
                kept.push(reset);
            }
        }
        // A slider that is dragged leaves one write, and not one for each frame.
        let count = kept.len();
        for write in new.iter().filter(|write| write.action.replaces_all_at_its_path()) {
            kept.retain(|old| !covers(write, old));
        }
        // If no earlier write is replaced, continue from the last preview. Replaying them all would be slow
        // for an edit that sets many entries of one map.
        let only_adds = ids.len() == 1 && kept.len() == count && !self.is_stale;
        let mut made = match ids.first().and_then(|id| self.previews.get_key_value(id)) {
            Some((id, so_far)) if only_adds => {
                config.draft().resume(*id, so_far).previews(overlay.layer, &ids, new.clone())?
            }
            _ => previews(overlay, &ids, &kept, &new)?,
        };

        // A slider that is dragged back to its old value leaves no write, or that value would be stored as a choice.
        // The write is still needed if a preset or a whole struct in this edit may also change the value.
        let is_at_limit = |write: &Write| {
            let setting = config.published().setting(write.id);
            made.get(&write.id).is_some_and(|it| it.is_back_at_limit(setting, &write.path))
        };
        let is_moved_back = |write: &Write| {
            let has_a_say = |other: &Write| is_preset(other) || covers(other, write);
            let is_as_it_was = made.get(&write.id).is_some_and(|it| !it.changes(&write.path));
            write.action.gives_value()
                && (is_as_it_was || is_at_limit(write))
                && !is_preset(write)
                && !kept.iter().any(has_a_say)
        };
        if (kept.len() < count || new.iter().any(is_at_limit)) && new.iter().all(is_moved_back) {
            new.clear();
            made = previews(overlay, &ids, &kept, &new)?;
        }
        kept.extend(new);
        self.replace(config, &ids, kept, made);
        Ok(())
    }

    /// Drops the writes to the part of a setting at `path`.
    pub fn discard(
        &mut self,
        overlay: &Overlay,
        id: SettingId,
        path: &[Text],
    ) -> Result<(), Error> {
        let ids = with_their_presets(&overlay.config, [id].into_iter());
        let mut kept = self.writes_to(&ids);
        kept.retain(|write| write.id != id || !write.path.starts_with(path));
        let made = previews(overlay, &ids, &kept, &[])?;
        self.replace(&overlay.config, &ids, kept, made);
        Ok(())
    }

    /// A copy of all but what needs confirming: the writes to such a setting, and a preset that changes one.
    pub fn without_what_needs_confirming(&self, config: &Config) -> Self {
        let (mut writes, presets) = (self.writes.clone(), config.presets());
        for id in self.to_confirm(config) {
            if writes.remove(&id).is_none() {
                presets.choice_of(id).and_then(|choice| writes.remove(&choice));
            }
        }
        Self { writes, player: self.player.clone(), ..Self::default() }
    }

    /// Inserts the writes of `earlier` before this edit's own. They are dropped if this edit has writes for
    /// another player.
    pub fn take_in(&mut self, earlier: Self) {
        if self.is_empty() {
            self.player = earlier.player;
        } else if self.player != earlier.player {
            return;
        }
        for (id, writes) in earlier.writes {
            self.writes.entry(id).or_default().splice(..0, writes);
        }
        (self.revision, self.turns) = (None, self.turns + 1);
    }

    fn writes_to(&self, ids: &[SettingId]) -> Vec<Write> {
        ids.iter().filter_map(|id| self.writes.get(id)).flatten().cloned().collect()
    }

    fn replace(
        &mut self,
        config: &Config,
        ids: &[SettingId],
        writes: Vec<Write>,
        previews: BTreeMap<SettingId, EditPreview>,
    ) {
        if self.is_empty() {
            self.player = config.player();
        }
        for id in ids {
            self.writes.remove(id);
            self.previews.remove(id);
        }
        writes.into_iter().for_each(|write| self.writes.entry(write.id).or_default().push(write));
        self.previews.extend(previews);
        self.turns += 1;
    }
}

/// A preset and its keys bear on each other, so they are always looked at together.
fn with_their_presets(config: &Config, ids: impl Iterator<Item = SettingId>) -> Vec<SettingId> {
    let (mut all, presets): (BTreeSet<_>, _) = (ids.collect(), config.presets());
    let is_preset = |id: &SettingId| config.published().setting(*id).is_preset();
    let choices: BTreeSet<_> = all
        .iter()
        .filter_map(|id| presets.choice_of(*id).or(Some(*id).filter(is_preset)))
        .collect();
    for choice in choices {
        all.extend(presets.members_of(choice).chain([choice]));
    }
    all.into_iter().collect()
}

/// The previews of `ids` after the `old` and then the `new` writes. An old write to a key that has since been
/// forced is skipped, so that the menu's other rows still work.
fn previews(
    overlay: &Overlay,
    ids: &[SettingId],
    old: &[Write],
    new: &[Write],
) -> Result<BTreeMap<SettingId, EditPreview>, Error> {
    let is_free = |Write { id, path, action }: &&Write| {
        let (stack, _) = overlay.config.module_state(id.module);
        action
            .refuse_if_forced(&stack.module.settings[id.field], path, &stack.fields[id.field])
            .is_ok()
    };
    overlay.config.draft().previews(
        overlay.layer,
        ids,
        old.iter().filter(is_free).chain(new).cloned().collect(),
    )
}
