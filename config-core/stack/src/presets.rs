//! Presets. A preset is an enum setting, such as `view.quality`, whose variants each have a table of values for other
//! settings. Here the enum setting is called the *choice*, and the settings in its tables are its *members*.
//!
//! Every layer that picks a variant gets a copy of that variant's patches, just beneath the layer's own patches. Each
//! copy lists the higher layers that also pick a variant, and counts only in a view that has none of them. So with
//! `--set view.quality=low`, the table of the player's `high` does not apply now, and applies again at the next start.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::finding::{Finding, Seriousness};
use super::patch::Patch;
use super::patches::Patches;
use super::policy::{LayerId, LayerKind, View};
use super::resolve::ModuleStack;
use super::resolve::fold::fold;
use super::source::{Origin, PresetRole, Source};
use crate::declare::{SettingId, SettingInfo, Tier};
use crate::registry::Registry;
use crate::value::{Order, Path, ProblemKind, Text, ValueError};

/// The tables of every preset.
#[derive(Default)]
pub struct Presets {
    /// For each member: the preset setting that it belongs to, and its patches from the tables of all variants.
    members: BTreeMap<SettingId, (SettingId, Vec<Patch>)>,
    /// The problems with keys in the tables, each with the index of the module that has the key.
    pub findings: Vec<(usize, Finding)>,
}

/// A layer's choice of a variant.
pub struct PresetPick {
    variant: Text,
    layer: LayerId,
    section: u32,
    origin: Origin,
    /// Whether the `when` section that makes this pick is on now. The next field says the same for the facts
    /// of the next start. Both are true outside a `when` section.
    is_active: bool,
    is_active_at_start: bool,
}

impl Presets {
    /// `inactive` has, for each module, the patches that are not in force.
    pub fn gather<'a>(
        registry: &Registry,
        inactive: impl Iterator<Item = &'a [(usize, Patch)]>,
    ) -> Self {
        let mut this = Self::default();
        let mut tables = Vec::new();
        for (module, patches) in inactive.enumerate() {
            for (field, patch) in patches {
                if let Some(PresetRole::Table { choice }) = patch.source.preset {
                    tables.push((SettingId { module, field: *field }, choice, patch));
                }
            }
        }
        tables.order_by_key(|(.., patch)| patch.source.layer.rank());
        for (id, choice, patch) in tables {
            let owner = this.choice_of(id).filter(|it| *it != choice);
            let (member, source) = (registry.setting(id), &patch.source);
            match refusal(member, registry.setting(choice), owner.map(|id| registry.setting(id))) {
                Some((seriousness, reason)) => {
                    this.findings.push((id.module, finding(seriousness, member, source, reason)));
                }
                None => {
                    this.members.entry(id).or_insert((choice, Vec::new())).1.push(patch.clone())
                }
            }
        }
        this
    }

    /// Each member, paired with the preset setting that it belongs to.
    pub fn members(&self) -> impl Iterator<Item = (SettingId, SettingId)> {
        self.members.iter().map(|(member, (choice, _))| (*member, *choice))
    }

    /// The preset setting whose tables give `member`, if there is one.
    pub fn choice_of(&self, member: SettingId) -> Option<SettingId> {
        self.members.get(&member).map(|(choice, _)| *choice)
    }

    pub fn members_of(&self, choice: SettingId) -> impl Iterator<Item = SettingId> {
        self.members().filter(move |(_, owner)| *owner == choice).map(|(member, _)| member)
    }

    /// The paths of the parts of `member` that any of its preset's tables gives. Choosing the preset resets
    /// only these, so a table that sets one key binding does not reset the player's other bindings. An
    /// `Option` or a map's entry is present or absent as a whole, so a path never goes inside one.
    pub fn parts(&self, id: SettingId, member: &SettingInfo) -> Vec<Path> {
        let is_one_part = |path: &[Text]| {
            let parent = path.split_last().map(|(_, parent)| member.shape.at(None, parent));
            member.shape.at(None, path).is_nullable() || parent.is_some_and(|it| it.is_map())
        };
        let tables = self.members.get(&id).into_iter().flat_map(|(_, tables)| tables);
        let shortened = |mut path: Path| {
            let length = (0..path.len()).find(|length| is_one_part(&path[..*length]));
            path.truncate(length.unwrap_or(path.len()));
            path
        };
        let mut parts: Vec<_> =
            tables.flat_map(|patch| patch.parts(member)).map(shortened).collect();
        parts.order();
        parts.dedup();
        parts
    }

    /// Adds the patches of the picked variants' tables to a member's `patches`, replacing those of earlier picks.
    pub fn apply(
        &self,
        id: SettingId,
        member: &SettingInfo,
        choices: &[PresetPick],
        patches: &mut Patches,
    ) {
        // A readonly setting follows only the picks that would still be there after a restart.
        let reaches = |choice: &&PresetPick| match member.tier() {
            Tier::ReadOnly => choice.is_active_at_start && View::RELAUNCH.includes(choice.layer),
            _ => choice.is_active,
        };
        self.put_tables(id, &choices.iter().filter(reaches).collect::<Vec<_>>(), patches);
    }

    /// A warning if the variant in force would change the readonly `member` but never will, because the pick
    /// was made after start-up and the next start will not have it.
    pub fn too_late_for(
        &self,
        id: SettingId,
        member: &SettingInfo,
        choices: &[PresetPick],
        patches: &Patches,
    ) -> Option<Finding> {
        let active: Vec<_> = choices.iter().filter(|choice| choice.is_active).collect();
        let mut if_live = patches.clone();
        self.put_tables(id, &active, &mut if_live);
        let PresetPick { variant, origin, .. } = active.last()?;
        let differs = if_live.tree(member, View::NOW) != patches.tree(member, View::NOW);
        differs.then(|| {
            let message = format!(
                "does not follow the preset `{variant}`: it is read at start-up, and the choice \
                 from {origin} came later"
            );
            let error = ValueError::new(ProblemKind::ReadOnly, message);
            Finding::new(Seriousness::Notice, None, error).with_key(member.key())
        })
    }

    fn put_tables(&self, id: SettingId, choices: &[&PresetPick], patches: &mut Patches) {
        patches.retain(|patch| patch.source.preset.is_none());
        let Some((_, tables)) = self.members.get(&id) else { return };
        for (index, choice) in choices.iter().enumerate() {
            let outranked_by: Arc<[_]> = choices[index + 1..].iter().map(|it| it.layer).collect();
            let is_chosen = |patch: &&Patch| matches!(&patch.source.origin, Origin::Preset { name, .. } if **name == *choice.variant);
            let first = patches.partition_point(|patch| {
                (patch.source.layer.rank(), patch.source.section)
                    < (choice.layer.rank(), choice.section)
            });
            for (place, patch) in (first..).zip(tables.iter().filter(is_chosen)) {
                let source = Source {
                    layer: choice.layer,
                    section: choice.section,
                    is_active: true,
                    preset: Some(PresetRole::Chosen {
                        by: choice.origin.clone(),
                        outranked_by: outranked_by.clone(),
                    }),
                    ..Source::clone(&patch.source)
                };
                patches.insert(place, Patch { source: Arc::new(source), ..patch.clone() });
            }
        }
    }
}

/// The variants picked for a preset setting: by its default and then by each layer, lowest first. An invalid
/// value picks nothing. `inactive` has the inactive patches of the setting's module. It supplies the picks
/// whose `when` section is off now but will be on at the next start.
pub fn choices(
    (field, setting): (usize, &SettingInfo),
    patches: &[Patch],
    inactive: &[(usize, Patch)],
) -> Vec<PresetPick> {
    let choice = |value, source: &Source| {
        let variant = Text::from(setting.tree(&value).as_text()?);
        let Source { layer, section, is_active, is_active_at_start, .. } = *source;
        Some(PresetPick {
            variant,
            layer,
            section,
            origin: source.origin.clone(),
            is_active,
            is_active_at_start,
        })
    };
    let default = Source::plain(LayerId::new(LayerKind::DefaultPreset, 0), Origin::Default);
    let turned_off =
        inactive.iter().filter(|(of, patch)| *of == field && patch.source.is_active_at_start);
    let by_layers = patches.iter().chain(turned_off.map(|(_, patch)| patch)).filter_map(|patch| {
        let folded = fold(setting, [patch].into_iter());
        let is_used = folded.findings.iter().all(|finding| !finding.rejects_patch);
        choice(folded.value.filter(|_| is_used)?.value, &patch.source)
    });
    let by_default = setting.default().and_then(|value| choice(value, &default));
    let mut all: Vec<_> = by_default.into_iter().chain(by_layers).collect();
    all.order_by_key(|choice| (choice.layer.rank(), choice.section));
    all
}

/// An error if `patch` comes from the table of a preset in the module `late`, which was registered after the
/// load, and sets a key of another module.
pub fn out_of_reach(
    registry: &Registry,
    late: usize,
    id: SettingId,
    patch: &Patch,
) -> Option<Finding> {
    let Some(PresetRole::Table { choice }) = patch.source.preset else { return None };
    let reason = "a preset that is registered after the load sets only its own module's keys";
    (choice.module == late && id.module != late)
        .then(|| finding(Seriousness::Fatal, registry.setting(id), &patch.source, reason.into()))
}

fn finding(
    seriousness: Seriousness,
    member: &SettingInfo,
    source: &Arc<Source>,
    reason: String,
) -> Finding {
    let error = ValueError::new(ProblemKind::BadPreset, reason);
    let key = source.path_in_file(source.spelling(member.key()), &[]);
    Finding::new(seriousness, Some(source), error).with_key(member.key()).at_key(key)
}

/// Why the preset `choice` may not set `member`, if it may not. A preset must not bypass a member's attributes, such as
/// `cheat` or `remote`. No setting may belong to two presets, or be both a preset and a member.
fn refusal(
    member: &SettingInfo,
    choice: &SettingInfo,
    other_preset: Option<&SettingInfo>,
) -> Option<(Seriousness, String)> {
    let key = choice.key();
    if member.is_preset() {
        Some((Seriousness::Invalid, "a preset cannot set a preset".into()))
    } else if let Some(other) = other_preset {
        let reason = format!("the presets `{}` and `{key}` both set this key", other.key());
        Some((Seriousness::Invalid, reason))
    } else if member.is_cheat() && !choice.is_cheat() {
        Some((
            Seriousness::Fatal,
            format!("this is a `cheat`, so its preset `{key}` must be one too"),
        ))
    } else if choice.is_replicated() && !member.is_replicated() {
        Some((
            Seriousness::Fatal,
            format!("its preset `{key}` is `replicated`, so this must be too"),
        ))
    } else if choice.is_remote() && !member.is_remote() {
        Some((Seriousness::Fatal, format!("its preset `{key}` is `remote`, so this must be too")))
    } else if member.is_persistent() && member.is_per_device() != choice.is_per_device() {
        let reason =
            format!("this and its preset `{key}` must both be `persist(device)`, or neither");
        Some((Seriousness::Fatal, reason))
    } else {
        None
    }
}

impl ModuleStack {
    /// The [`choices`] of the preset `field`.
    pub fn choices(&self, field: usize) -> Vec<PresetPick> {
        choices((field, &self.module.settings[field]), &self.fields[field], &self.inactive)
    }
}
