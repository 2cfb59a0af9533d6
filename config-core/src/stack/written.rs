//! From a value that the game writes to the patches that stand for it.

use std::sync::Arc;

use super::fold::{fold, value_of};
use super::patch::{Patch, PatchContent, Patches, Written, null_removes};
use super::policy::{LayerId, View};
use super::source::Source;
use crate::declare::erased::Erased;
use crate::declare::salvage::Offer;
use crate::declare::{Checked, SettingInfo};
use crate::value::diff::{changed_paths, common_path, rebase, with_omitted_fields};
use crate::value::merge::{MergeRule, Merging};
use crate::value::path::PathSet;
use crate::value::{Path, Value, ValueError};

#[derive(Clone)]
pub(crate) enum Input {
    /// All of the setting, from its handle.
    Typed(Erased),
    /// A value by name. A struct keeps the fields that it lacks.
    Tree(Value),
    /// A value by name that had the setting's own type, so a field that it lacks is empty.
    CompleteTree(Value),
    /// Only the parts in which `after` differs from `before`.
    Changes { before: Checked, after: Erased },
}

/// One part of a setting, and what is written there.
#[derive(Clone)]
pub(crate) struct WrittenPart {
    pub path: Path,
    written: Written,
}

impl WrittenPart {
    fn new(path: Path, value: Option<Value>) -> Self {
        Self { path, written: Written { value, ..Written::default() } }
    }

    fn checked(setting: &SettingInfo, checked: Checked) -> Self {
        let value = Some(setting.tree(&checked));
        Self {
            path: Path::new(),
            written: Written { value, checked: Some(checked), holes: Vec::new() },
        }
    }

    pub fn into_patch(self, source: &Arc<Source>) -> Patch {
        let content = PatchContent::Written(Arc::new(self.written));
        Patch { source: source.clone(), path: self.path, content }
    }
}

impl Input {
    /// Checks the value as far as it can be checked alone. `current` gives the setting's value.
    pub fn into_parts(
        self,
        setting: &SettingInfo,
        path: Path,
        current: impl FnOnce() -> Value,
    ) -> Result<Vec<WrittenPart>, ValueError> {
        match self {
            Self::Typed(typed) => {
                Ok(vec![WrittenPart::checked(setting, setting.accept_typed(typed)?)])
            }
            Self::Changes { before, after } => {
                let after = setting.accept_typed(after)?;
                // Parts go through the tree, which would lose a field that serde skips.
                if !setting.survives_encoding(&after) && !setting.are_equal(&before, &after) {
                    return Ok(vec![WrittenPart::checked(setting, after)]);
                }
                Ok(changed_parts(setting, &setting.tree(&before), &setting.tree(&after)))
            }
            Self::CompleteTree(given) => {
                let encodes_alike = |filled: &Value| {
                    let codec = setting.codec;
                    (codec.decode)(filled)
                        .and_then(|typed| (codec.encode)(&*typed))
                        .is_ok_and(|it| it == given)
                };
                let filled = with_omitted_fields(&setting.shape, &given).filter(encodes_alike);
                exact_part(setting, path, filled.unwrap_or(given), &Value::Null)
            }
            Self::Tree(given) if path.is_empty() && given.is_scalar() => {
                exact_part(setting, path, given, &Value::Null)
            }
            Self::Tree(given) => named_parts(setting, path, given, &current()),
        }
    }
}

fn named_parts(
    setting: &SettingInfo,
    path: Path,
    mut given: Value,
    current: &Value,
) -> Result<Vec<WrittenPart>, ValueError> {
    if given.is_null() && null_removes(setting, current, &path) {
        return Ok(vec![WrittenPart::new(path, None)]);
    }
    let rule = setting.merge_rule().at(Some(current), &path);
    if let (true, Value::Table(entries)) = (rule.joins_entries(), &mut given) {
        // A map is exactly what is given, but as in a file `null` is no entry.
        entries.retain(|name, entry| {
            !entry.is_null() || rule.shape.child_in(None, name).is_nullable()
        });
    }
    if rule.joins_entries() || rule.joining(&given).is_none() {
        return exact_part(setting, path, given, current);
    }
    let offer = Offer { setting, path: &path, rule, beneath: current };
    let given = checked_value(&offer, given)?;
    let mut after = current.clone();
    offer.apply(&mut after, &given)?;

    let has_required =
        rule.shape.fields().iter().all(|f| !f.required || given.child(&f.name).is_some());
    let variant_in =
        |value: &Value| rule.shape.variant_of(value.at(&path)?).map(std::ptr::from_ref);
    let is_all_of_it = after.at(&path) == Some(&given) && has_required;
    let paths = if is_all_of_it || variant_in(current) != variant_in(&after) {
        vec![path]
    } else {
        rule.leaves(&given).into_iter().map(|leaf| [&path[..], &leaf].concat()).collect()
    };
    Ok(paths
        .into_iter()
        .map(|path| WrittenPart::new(path.clone(), after.at(&path).cloned()))
        .collect())
}

fn exact_part(
    setting: &SettingInfo,
    path: Path,
    given: Value,
    current: &Value,
) -> Result<Vec<WrittenPart>, ValueError> {
    let rule = MergeRule::new(setting.shape.at(Some(current), &path), Merging::Whole);
    let given = checked_value(&Offer { setting, path: &path, rule, beneath: current }, given)?;
    Ok(vec![WrittenPart::new(path, Some(given))])
}

/// A write is all or nothing, so even an unknown key refuses it.
fn checked_value(offer: &Offer, given: Value) -> Result<Value, ValueError> {
    let mut errors = Vec::new();
    let usable = offer.usable_part(given, &mut errors);
    errors.into_iter().next().map_or(Ok(usable.unwrap_or_default()), Err)
}

fn changed_parts(setting: &SettingInfo, before: &Value, after: &Value) -> Vec<WrittenPart> {
    let mut paths = changed_paths(&setting.shape, before, after);
    // A new entry goes last. Where the type then keeps it there, it must be written in its place.
    if paths.iter().any(|path| before.at(path).is_none()) {
        let mut patched = before.clone();
        paths.iter().for_each(|path| patched.put(path, after.at(path).cloned()));
        if let Ok(patched) = setting.accept(&patched) {
            paths.extend(changed_paths(&setting.shape, &setting.tree(&patched), after));
        }
    }
    let part = |path: Path| WrittenPart::new(path.clone(), after.at(&path).cloned());
    paths.into_iter().map(part).collect()
}

/// Of `parts`, only what differs from `current`, so that a neighbour stays whoever's it was. Parts
/// that change nothing at all stay as they were given, and so do those whose changes would mean
/// nothing in the `lasting` value, such as a field of an `Option` that is `None` there.
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) fn only_changes(
    setting: &SettingInfo,
    parts: Vec<WrittenPart>,
    source: &Arc<Source>,
    [current, lasting]: [&Value; 2],
) -> Vec<WrittenPart> {
    let (mut after, mut errors) = (current.clone(), Vec::new());
    for part in &parts {
        part.clone().into_patch(source).apply(setting, &mut after, &mut errors);
    }
    // The type's own spelling is compared, so that an alias or an omitted field is no change.
    let Ok(after) = setting.accept(&after).map(|checked| setting.tree(&checked)) else {
        return parts;
    };
    let changes = changed_parts(setting, current, &after);
    let stands_alone = |change: &WrittenPart| {
        common_path(&setting.shape, lasting, &after, &change.path).len() == change.path.len()
    };
    let are_enough = !changes.is_empty() && changes.iter().all(stands_alone);
    if errors.is_empty() && are_enough { changes } else { parts }
}

/// Puts the parts on top of the layer of `source`, in place of its patches that they cover.
pub(crate) fn write(patches: &mut Patches, source: &Arc<Source>, parts: Vec<WrittenPart>) {
    let covered = PathSet::new(parts.iter().map(|part| &part.path));
    let is_own = |old: &Patch| old.source.layer == source.layer && old.source.preset.is_none();
    patches.retain(|old| !is_own(old) || !covered.covers(&old.path));
    parts.into_iter().for_each(|part| part.into_patch(source).add_to(patches));
}

/// Takes back what some layers wrote at `paths`. A patch that gives more than that gets a hole.
pub(crate) fn take_back(
    patches: &mut Patches,
    paths: &PathSet,
    is_concerned: impl Fn(LayerId) -> bool,
) {
    // A preset's table goes only with its choice.
    let is_concerned = |old: &Patch| is_concerned(old.source.layer) && old.source.preset.is_none();
    patches.retain(|old| !is_concerned(old) || !paths.covers(&old.path));
    for old in patches.iter_mut().filter(|old| is_concerned(old)) {
        let PatchContent::Written(written) = &mut old.content else { continue };
        let holes: Vec<Path> = paths.inside(&old.path).map(<[_]>::to_vec).collect();
        if !holes.is_empty() {
            let written = Arc::make_mut(written);
            written.holes.retain(|hole| !paths.covers(hole));
            written.holes.extend(holes);
        }
    }
}

/// The tree of a setting's value in `view`, or `null` if it has none there.
pub(crate) fn tree_in(setting: &SettingInfo, patches: &[Patch], view: View) -> Value {
    let value = value_of(setting, patches.iter().filter(|patch| view.sees(patch)));
    setting.tree_or_null(value.as_ref())
}

/// The value of `patches`, unless one of those that `is_strict` about has an error.
pub(crate) fn strict_value<'p>(
    setting: &SettingInfo,
    patches: impl Iterator<Item = &'p Patch>,
    is_strict: impl Fn(&Patch) -> bool,
) -> Result<Option<Checked>, ValueError> {
    let (value, errors) = fold(setting, patches);
    match errors.into_iter().find(|error| is_strict(error.patch)) {
        Some(refusal) => Err(refusal.error),
        None => Ok(value),
    }
}

/// `value` without the parts that it has from a variable or an override.
///
/// Leaving those layers out is not enough: after `size.set(size.get())`, the runtime layer has a
/// copy of what they gave. So their changes are undone in the value itself.
pub(crate) fn without_command_line(
    setting: &SettingInfo,
    patches: &[Patch],
    value: &Value,
) -> Value {
    let is_command_line = |patch: &&Patch| {
        let layer = patch.source.layer;
        View::RELAUNCH.sees(patch) && !View::NEXT_START.includes(layer)
    };
    let given: Vec<Path> =
        patches.iter().filter(is_command_line).flat_map(|patch| patch.parts(setting)).collect();
    if given.is_empty() {
        return value.clone();
    }
    let with = tree_in(setting, patches, View::WITHOUT_PREVIEWS.below(LayerId::RUNTIME));
    let (next_start, mut without) = (tree_in(setting, patches, View::NEXT_START), with.clone());
    for part in &given {
        let part = common_path(&setting.shape, &without, &next_start, part);
        without.put(part, next_start.at(part).cloned());
    }
    rebase(&setting.shape, Some(&with), Some(value), Some(&without)).unwrap_or_default()
}
