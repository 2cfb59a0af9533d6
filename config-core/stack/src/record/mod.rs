//! Records a write in the value that a lasting layer stores for one setting, so that the next start has the
//! written value. Writes to the player's store and saves to a settings file both go through here.
//!
//! It makes three promises. First, only what the writer chose is stored: writing `size.height` does not store
//! a `size.width` that came from a variable or from another editor. Second, the parts that the write does not
//! name stay as they were stored, even if this build cannot read them. Third, the result is read back as the
//! next start would read it, and the write fails unless that gives the written value.

mod spell;

use std::sync::Arc;

use super::patch::{Patch, PatchContent};
use super::patches::Patches;
use super::policy::View;
use super::resolve::fold::{Folded, fold};
use super::source::Source;
use crate::declare::{Checked, SettingInfo};
use crate::value::diff::{changed_paths, common_path, part_names, rebase};
use crate::value::path::PathSet;
use crate::value::{Path, ProblemKind, Text, Value, ValueError};
use spell::{Spelling, Style};

/// A write to one setting, with the value that the writer saw before it and the value after it.
pub struct SeenChange<'a> {
    /// The parts that were written.
    pub paths: &'a [Path],
    pub before: &'a Value,
    /// What the next start should have in the parts that the write leaves unchanged. For a player's choice, this is
    /// `before` without what the command line gave. For a save, it is the value that the file already gives.
    pub keepable: &'a Value,
    /// `before`, without the parts that a variable or an override gave.
    pub without_command_line: &'a Value,
    pub after: &'a Checked,
}

/// Changes the value that one lasting layer (a store of choices, or a settings file) holds for one setting.
pub struct Recording<'a> {
    setting: &'a SettingInfo,
    /// The setting's patches. Among those that the next start has, the patch of this layer is the highest.
    patches: &'a mut Patches,
    source: Arc<Source>,
    /// Whether to leave out a struct's `null` fields where that reads the same, as suits TOML.
    pub avoids_null: bool,
    /// The paths in the stored value that were written or removed. Each names a part that the layer can give
    /// or omit independently of the others, such as a field of a struct that merges.
    pub touched: Vec<Path>,
}

impl<'a> Recording<'a> {
    pub fn new(setting: &'a SettingInfo, patches: &'a mut Patches, source: Arc<Source>) -> Self {
        Self { setting, patches, source, avoids_null: false, touched: Vec::new() }
    }

    /// What the layer holds, as it is stored.
    pub fn held(&self) -> Option<Value> {
        match &self.patches.iter().find(|patch| patch.is_of(self.source.layer))?.content {
            PatchContent::Value(held) => Some(held.clone()),
            _ => None,
        }
    }

    pub fn hold(&mut self, held: Option<Value>) {
        self.patches.retain(|patch| !patch.is_of(self.source.layer));
        if let Some(held) = held {
            self.patches.add(Patch::whole(self.source.clone(), PatchContent::Value(held)));
        }
    }

    /// The setting's value at the next start.
    pub fn next_start(&self) -> Folded {
        self.patches.fold(self.setting, View::NEXT_START)
    }

    /// Stores a write in the layer. A scalar, or a part that the write names by its path, is always stored.
    /// When a larger value is written whole, the parts that changed are stored. An unchanged part is stored
    /// only if the next start would otherwise give it a different value than `change.keepable` has.
    pub fn add(&mut self, change: &SeenChange) -> Result<(), ValueError> {
        let (setting, shape) = (self.setting, &*self.setting.shape);
        let after = setting.tree(change.after);
        if setting.is_primitive() {
            self.touched.push(Path::new());
            self.hold(Some(after));
            return Ok(());
        }
        let old = self.next_start();
        let old_tree = old.tree(setting);
        let (target, named) = change.for_next_start(setting, &old_tree)?;
        let expected = if target.is_identical(&after) {
            change.after.clone()
        } else if setting.survives_encoding(change.after) {
            self.accept(&target)?
        } else {
            return Err(does_not_read_back());
        };

        let mut chosen = named.clone();
        if named.iter().any(Vec::is_empty) && setting.merge_rule().joining(&after).is_some() {
            // A part that the writer changed is a choice, even if the layers beneath agree with it.
            chosen = changed_paths(shape, change.before, &after);
            if !(change.before.is_identical(&old_tree) && target.is_identical(&after)) {
                chosen.extend(changed_paths(shape, &old_tree, &setting.tree(&expected)));
            }
            chosen.extend(change.paths.iter().filter(|path| !path.is_empty()).cloned());
            // Writing a struct with no change at all is a choice too, so all of it is stored.
            if chosen.is_empty() && after == old_tree && !setting.merges_entries() {
                chosen.push(Path::new());
            }
        }
        self.write(&old, chosen, &named, &expected)
    }

    /// Removes the part at `path` from the layer. A part of a value that does not merge, such as an item of a
    /// list, cannot be removed alone, so it is overwritten with the value that the layers beneath give it.
    pub fn forget(&mut self, path: &[Text]) -> Result<(), ValueError> {
        let (setting, layer) = (self.setting, self.source.layer);
        if path.is_empty() {
            self.touched.push(Path::new());
            self.hold(None);
            return Ok(());
        }
        let (old, rule) = (self.next_start(), setting.merge_rule());
        let mut spelling = Spelling::new(self, &old, self.held());
        spelling.drop_aliases(path);
        let is_inside_leaf = |held: &Value| rule.is_inside_leaf(held, path);
        let is_lower_choice = |patch: &&Patch| patch.is_stored() && !patch.is_of(layer);
        let mut lower_choices =
            self.patches.iter().filter(is_lower_choice).map(|it| it.given(setting));
        if !spelling.held.as_ref().is_some_and(is_inside_leaf)
            && !lower_choices.any(|it| is_inside_leaf(&it))
        {
            spelling.remove(path);
            let Spelling { held, touched, .. } = spelling;
            self.touched.extend(touched);
            self.hold(held);
            return Ok(());
        }
        let is_beneath = |patch: &&Patch| {
            View::NEXT_START.sees(patch) && !patch.is_stored() && !patch.is_of(layer)
        };
        let beneath = fold(setting, self.patches.iter().filter(is_beneath)).tree(setting);
        let mut target = old.tree(setting);
        let path = common_path(&setting.shape, &target, &beneath, path).to_vec();
        target.put(&path, beneath.at(&path).cloned());
        self.write(&old, vec![path.clone()], &[path], &self.accept(&target)?)
    }

    /// Stores the `chosen` parts of `expected` in the layer, and reads the result back. Succeeds once the
    /// next start would have `expected`, or at least all of its `named` parts.
    fn write(
        &mut self,
        old: &Folded,
        mut chosen: Vec<Path>,
        named: &[Path],
        expected: &Checked,
    ) -> Result<(), ValueError> {
        let (setting, held) = (self.setting, self.held());
        let new = setting.tree(expected);
        // Each style is tried in turn, from the one that stores least to the one most certain to read back.
        let styles =
            [Style::WithoutNull, Style::Plain, Style::Plain, Style::Whole, Style::Replacing];
        for style in styles.into_iter().skip(usize::from(!self.avoids_null)) {
            let mut spelling = Spelling::new(self, old, held.clone());
            spelling.put(&new, &chosen, style);
            let Spelling { held: spelled, touched, .. } = spelling;
            self.hold(spelled);
            self.patches.set_likely_value(Some(expected.clone()));
            let read = self.next_start();
            let (is_equal, tree) = (
                read.checked().is_some_and(|it| setting.are_equal(it, expected)),
                read.tree(setting),
            );
            if is_equal
                || named.iter().all(|path| !path.is_empty() && tree.at(path) == new.at(path))
            {
                self.touched.extend(touched);
                return Ok(());
            }
            // A lower layer's entry that was left out because it clashed with the old choice may now be back, although
            // `new` does not have it. Such differences are added to `chosen` for the following attempt.
            if style == Style::Plain {
                let named = PathSet::new(named.iter());
                chosen.extend(
                    changed_paths(&setting.shape, &tree, &new)
                        .into_iter()
                        .filter(|it| named.covers(it)),
                );
            }
        }
        if !setting.survives_encoding(expected) {
            return Err(does_not_read_back());
        }
        Err(would_be_lost("no way of writing it reads back as the same value"))
    }

    fn accept(&self, target: &Value) -> Result<Checked, ValueError> {
        self.setting.accept(target).map_err(|error| {
            let reason = self.setting.publishable(error).message();
            would_be_lost(&format!(
                "it is valid only with values that end with this launch: {reason}"
            ))
        })
    }
}

impl SeenChange<'_> {
    /// Applies the written parts to `old`, which is the next start's value so far. Returns the new value and
    /// the paths of those parts. A path is shortened if it names nothing in `old`: where `size` is `None`, a
    /// write of `size.h` becomes a write of all of `size`.
    fn for_next_start(
        &self,
        setting: &SettingInfo,
        old: &Value,
    ) -> Result<(Value, Vec<Path>), ValueError> {
        let (shape, after) = (&*setting.shape, setting.tree(self.after));
        let widened: Vec<Path> =
            self.paths.iter().map(|it| common_path(shape, old, &after, it).to_vec()).collect();
        if self.before.is_identical(old) && self.keepable.is_identical(old) {
            return Ok((after, widened));
        }
        let (mut target, written) = (old.clone(), PathSet::new(self.paths.iter()));
        for (named, path) in self.paths.iter().zip(&widened) {
            if path.len() < named.len() && self.brings_along(&after, &written, &mut path.clone()) {
                let reason = "the rest of this value comes from a variable or an override";
                let help = format!("set all of `{}`", setting.key_at(path));
                return Err(would_be_lost(reason).with_help(Some(help)).under(named));
            }
            let part = match (self.before.at(path), after.at(path), self.keepable.at(path)) {
                (before, new, _)
                    if new.is_none_or(Value::is_scalar) || before == new && !named.is_empty() =>
                {
                    new.cloned()
                }
                (Some(before), Some(new), Some(kept)) => {
                    Some(rebase(shape.at(Some(&after), path), before, new, kept))
                }
                (_, new, _) => new.cloned(),
            };
            target.put(path, part);
        }
        Ok((target, widened))
    }

    /// Whether the value at `path` has a part from the command line that was not `written`. With
    /// `--set size={"w":1,"h":1}` over `None`, a write of `size.h` could be kept only with that `w`.
    fn brings_along(&self, after: &Value, written: &PathSet, path: &mut Path) -> bool {
        let Some(part) = after.at(path).filter(|_| !written.covers(path)) else {
            return false;
        };
        if part.is_scalar() {
            return self.before.at(path) == Some(part)
                && self.without_command_line.at(path) != Some(part);
        }
        part_names(part, part).into_iter().any(|name| {
            path.push(name);
            let is_brought = self.brings_along(after, written, path);
            path.pop();
            is_brought
        })
    }
}

fn does_not_read_back() -> ValueError {
    would_be_lost("its type does not read back what it writes of this value")
}

pub fn would_be_lost(reason: &str) -> ValueError {
    ValueError::new(ProblemKind::WouldBeLost, format!("would be lost at the next start: {reason}"))
}
