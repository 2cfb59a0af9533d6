//! Turns a value that the game writes into patches.

use std::sync::Arc;

use super::patch::{Patch, PatchContent, Written, null_removes};
use super::patches::Patches;
use super::policy::{LayerId, View};
use super::resolve::fold::{Fold, Folded};
use super::source::Source;
use crate::declare::erased::Erased;
use crate::declare::{Checked, SettingInfo};
use crate::salvage::{Remarks, ValuePlace};
use crate::value::bounds::Bounds;
use crate::value::check::is_plainly_right;
use crate::value::diff::{changed_paths, common_path, rebase, with_omitted_fields};
use crate::value::merge::{MergeRule, Merging, check_variant, replacement};
use crate::value::path::PathSet;
use crate::value::shape::Form;
use crate::value::{Path, Text, Value, ValueError};

#[derive(Clone)]
pub enum Input {
    /// All of the setting, from its handle.
    Typed(Erased),
    /// A value written by key, as with `Config::set`. The fields that it omits from a struct keep their values.
    Tree(Value),
    /// Only the parts in which `after` differs from `before`.
    Changes { before: Checked, after: Erased },
}

/// One part of a setting, and what is written there.
#[derive(Clone)]
pub struct WrittenPart {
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
    /// What it writes to the part of the setting at `part`, if anything. It is itself for the part at `path`.
    pub fn value_at(&self, setting: &SettingInfo, path: &[Text], part: &[Text]) -> Option<Value> {
        let encoded = |typed: &Erased| (setting.codec.encode)(&**typed).ok()?.at(part).cloned();
        match self {
            Self::Typed(typed) => encoded(typed),
            Self::Tree(given) => {
                replacement(given).unwrap_or(given).at(part.strip_prefix(path)?).cloned()
            }
            Self::Changes { before, after } => {
                encoded(after).filter(|after| setting.tree(before).at(part) != Some(after))
            }
        }
    }

    /// Splits the input into the parts to write, and checks what can be checked without the other settings. A
    /// value written by key is applied on top of the value that `patches` give in `view`.
    pub fn into_parts(
        self,
        setting: &SettingInfo,
        path: Path,
        patches: &mut Patches,
        view: View,
    ) -> Result<Vec<WrittenPart>, ValueError> {
        match self {
            Self::Typed(typed) => {
                Ok(vec![WrittenPart::checked(setting, setting.accept_typed(typed)?)])
            }
            Self::Changes { before, after } => {
                let after = setting.read_back(setting.accept_typed(after)?);
                // Writing parts goes through the serialized tree, which would lose a field that serde skips.
                // So such a value is written whole.
                if !after.reads_back() && !setting.are_equal(&before, &after) {
                    return Ok(vec![WrittenPart::checked(setting, after)]);
                }
                let parts = changed_parts(setting, &setting.tree(&before), &setting.tree(&after));
                patches.set_likely_value(Some(after));
                Ok(parts)
            }
            Self::Tree(ref given) if let Some(exact) = replacement(given) => {
                exact_part(setting, path, exact.clone(), &patches.tree(setting, view))
            }
            Self::Tree(given) if path.is_empty() && given.is_scalar() => {
                exact_part(setting, path, given, &Value::Null)
            }
            // A fast path: a plain entry needs no fold of its map, so writing many entries stays cheap.
            Self::Tree(given) if is_plain_entry(setting, &path, &given) => {
                Ok(vec![WrittenPart::new(path, Some(given))])
            }
            Self::Tree(given) => {
                let current = patches.tree(setting, view);
                match completed(setting, &path, &given, &current) {
                    Some(complete) => exact_part(setting, path, complete, &current),
                    None => named_parts(setting, path, given, &current),
                }
            }
        }
    }
}

/// Whether `path` names an entry of the setting's map, and `given` is a valid number, `bool` or text for it.
fn is_plain_entry(setting: &SettingInfo, path: &Path, given: &Value) -> bool {
    let (Form::Map { keys, values }, [name]) = (&setting.shape.form, &path[..]) else {
        return false;
    };
    keys.accept(name) && is_plainly_right(values, &Bounds::NONE, given)
}

/// Recognises a tree that was serialized from the setting's own type, and returns it as a complete value.
///
/// Normally, the fields that a write by key omits keep their values. But a value of the setting's own type
/// omits a field only through `skip_serializing_if`, as with a list that was emptied, and that list must not
/// keep its old items. So if the type would serialize to exactly `given`, this returns `given`, with the
/// omitted fields filled in as empty where the type needs that. Otherwise it returns `None`.
fn completed(setting: &SettingInfo, path: &Path, given: &Value, current: &Value) -> Option<Value> {
    if !given.may_omit_fields() {
        return None;
    }
    let encodes_alike = |part: &Value| {
        let (mut whole, codec) = (current.clone(), setting.codec);
        whole.put(path, Some(part.clone()));
        let written = setting.decode(&whole).and_then(|typed| (codec.encode)(&*typed));
        written.is_ok_and(|written| written.at(path) == Some(given))
    };
    let filled = with_omitted_fields(setting.shape.at(Some(current), path), given);
    filled.into_iter().chain([given.clone()]).find(encodes_alike)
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
        // The given map replaces the whole map. As in a file, a `null` entry means that there is no such
        // entry, unless the map's values can be `null`.
        entries.retain(|name, entry| {
            !entry.is_null() || rule.shape.child_in(None, name).is_nullable()
        });
    }
    if rule.joins_entries() || rule.joining(&given).is_none() {
        return exact_part(setting, path, given, current);
    }
    let value_place = ValuePlace { setting, path: &path, rule, beneath: current, is_stored: false };
    let given = checked_value(&value_place, given)?;
    let mut after = current.clone();
    value_place.apply(&mut after, &given)?;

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
    let given = checked_value(
        &ValuePlace { setting, path: &path, rule, beneath: current, is_stored: false },
        given,
    )?;
    Ok(vec![WrittenPart::new(path, Some(given))])
}

/// A write is all or nothing, so even an unknown key refuses it.
fn checked_value(value_place: &ValuePlace, given: Value) -> Result<Value, ValueError> {
    let mut remarks = Remarks::default();
    let usable = value_place.usable_part(given, &mut remarks);
    remarks.errors.into_iter().next().map_or(Ok(usable.unwrap_or_default()), Err)
}

fn changed_parts(setting: &SettingInfo, before: &Value, after: &Value) -> Vec<WrittenPart> {
    let mut paths = changed_paths(&setting.shape, before, after);
    // A patch appends a new entry to its map. A type that keeps order, such as `IndexMap`, would leave the
    // entry there. If `after` has it elsewhere, the whole map must be written.
    if paths.iter().any(|path| before.at(path).is_none()) {
        let mut patched = before.clone();
        paths.iter().for_each(|path| patched.put(path, after.at(path).cloned()));
        if !patched.is_identical(after)
            && let Ok(patched) = setting.accept(&patched)
        {
            paths.extend(changed_paths(&setting.shape, &setting.tree(&patched), after));
        }
    }
    let part = |path: Path| WrittenPart::new(path.clone(), after.at(&path).cloned());
    paths.into_iter().map(part).collect()
}

/// The value of `patches` in `view` with `parts` on top, if that is valid.
pub fn value_with(
    setting: &SettingInfo,
    patches: &Patches,
    view: View,
    parts: &[Patch],
) -> Result<Option<Checked>, ValueError> {
    let mut beneath: Folded = patches.fold(setting, view);
    beneath.findings.clear();
    Fold::new(setting)
        .over(beneath)
        .with(&parts.iter().collect::<Vec<_>>())
        .finish()
        .strictly(|_| true)
}

/// Narrows `parts` to what differs from the current value, so that the writer does not take over the unchanged fields
/// from other layers. A write of all of `size` that changes only its height becomes a write of `size.height`.
///
/// `parts` is returned as it is if it changes nothing, or if a narrowed path would name nothing at the next
/// start, such as a field of an `Option` that is `None` there.
pub fn only_changes(
    setting: &SettingInfo,
    parts: Vec<WrittenPart>,
    source: &Arc<Source>,
    patches: &Patches,
) -> Vec<WrittenPart> {
    let on_top: Vec<_> = parts.iter().map(|part| part.clone().into_patch(source)).collect();
    // The type's own spelling is compared, so that an alias or an omitted field is no change.
    let Ok(Some(after)) = value_with(setting, patches, View::NOW, &on_top) else { return parts };
    let (after, lasting) = (setting.tree(&after), patches.tree(setting, View::NEXT_START));
    let changes = changed_parts(setting, &patches.tree(setting, View::NOW), &after);
    let stands_alone = |change: &WrittenPart| {
        common_path(&setting.shape, &lasting, &after, &change.path).len() == change.path.len()
    };
    if !changes.is_empty() && changes.iter().all(stands_alone) { changes } else { parts }
}

/// Removes from `part` the values that its writer merely copied from an overlay or a limit, and returns the paths that
/// the write really changes. While an edit previews a new width, `set(Display { vsync: false, ..get() })`
/// changes only `vsync`, and does not make the previewed width permanent.
pub fn without_overlays(
    setting: &SettingInfo,
    patches: &Patches,
    part: &mut WrittenPart,
) -> Vec<Path> {
    let shown = patches.tree(setting, View::NOW);
    let plain = patches.only(|patch| !patch.is_only_shown()).tree(setting, View::NOW);
    let (Some(shown), Some(given), Some(plain)) =
        (shown.at(&part.path), &part.written.value, plain.at(&part.path))
    else {
        return vec![part.path.clone()];
    };
    let shape = setting.shape.at(None, &part.path);
    if given.is_scalar() || shape.is_duration() || shown == plain {
        return vec![part.path.clone()];
    }
    let changed = changed_paths(shape, shown, given)
        .into_iter()
        .map(|it| [&part.path[..], &it].concat())
        .collect();
    part.written =
        Written { value: Some(rebase(shape, shown, given, plain)), ..Written::default() };
    changed
}

/// Adds `parts` to the layer of `source`, and removes that layer's earlier patches at or inside their paths.
pub fn write(
    setting: &SettingInfo,
    patches: &mut Patches,
    source: &Arc<Source>,
    parts: Vec<WrittenPart>,
) -> Result<(), ValueError> {
    let covered = PathSet::new(parts.iter().map(|part| &part.path));
    patches.retain(|old| !old.is_of(source.layer) || !covered.covers(&old.path));
    // After a whole map was set, a write of one entry goes into that patch, so that patches do not pile up.
    let is_whole =
        |old: &Patch| old.is_of(LayerId::RUNTIME) && old.path.is_empty() && !old.has_holes();
    let whole = patches
        .iter()
        .rposition(|old| old.is_of(source.layer))
        .filter(|at| is_whole(&patches[*at]));
    let Some(whole) = whole.filter(|_| !parts.is_empty() && !setting.shape.has_flattened_enum())
    else {
        parts.into_iter().for_each(|part| patches.add(part.into_patch(source)));
        return Ok(());
    };
    let (mut value, mut remarks) = (patches[whole].given(setting), Remarks::default());
    for part in parts.into_iter().map(|part| part.into_patch(source)) {
        part.apply(setting, &mut value, &mut remarks);
        remarks
            .errors
            .pop()
            .map_or_else(|| check_variant(&setting.shape, &value, &part.path), Err)?;
    }
    *patches.get_mut(whole) = WrittenPart::new(Path::new(), Some(value)).into_patch(source);
    Ok(())
}

/// Undoes the writes at `paths` in the layers that `is_concerned` selects. A patch at or inside one of the paths is
/// removed. A written patch that gives a larger part stays, and gets a hole there (see `Written::holes`).
pub fn take_back(patches: &mut Patches, paths: &PathSet, is_concerned: impl Fn(LayerId) -> bool) {
    // Patches copied from a preset's table stay. They are removed only when the choice of preset changes.
    let is_concerned = |old: &Patch| is_concerned(old.source.layer) && old.source.preset.is_none();
    patches.retain(|old| !is_concerned(old) || !paths.covers(&old.path));
    for index in 0..patches.len() {
        let old = &patches[index];
        let holes: Vec<Path> = paths.inside(&old.path).map(<[_]>::to_vec).collect();
        if is_concerned(old)
            && !holes.is_empty()
            && let PatchContent::Written(written) = &mut patches.get_mut(index).content
        {
            let written = Arc::make_mut(written);
            written.holes.retain(|hole| !paths.covers(hole));
            written.holes.extend(holes);
        }
    }
}

/// `value` without the parts that it has from a variable or an override.
///
/// Leaving those layers out is not enough: after `size.set(size.get())`, the runtime layer has a
/// copy of what they gave. So their changes are undone in the value itself.
pub fn without_command_line(setting: &SettingInfo, patches: &Patches, value: &Value) -> Value {
    let is_command_line = |patch: &&Patch| {
        let layer = patch.source.layer;
        View::RELAUNCH.sees(patch) && !View::NEXT_START.includes(layer)
    };
    let given: Vec<Path> =
        patches.iter().filter(is_command_line).flat_map(|patch| patch.parts(setting)).collect();
    if given.is_empty() {
        return value.clone();
    }
    let with = patches.tree(setting, View::WITHOUT_PREVIEWS.below(LayerId::RUNTIME));
    let (next_start, mut without) = (patches.tree(setting, View::NEXT_START), with.clone());
    for part in &given {
        let part = common_path(&setting.shape, &without, &next_start, part);
        without.put(part, next_start.at(part).cloned());
    }
    rebase(&setting.shape, &with, value, &without)
}
