//! What one layer says about one setting, and how that changes the value beneath it.

use std::ops::Bound::Included;
use std::sync::Arc;

use super::policy::{LayerId, LayerKind, View};
use super::read::text;
use super::source::{PresetRole, Source};
use crate::declare::{Checked, SettingInfo};
use crate::salvage::{Remarks, ValuePlace};
use crate::value::bounds::Bounds;
use crate::value::diff::common_path;
use crate::value::merge::{MergeRule, Merging, change_at};
use crate::value::{Path, Text, Value, ValueError};

#[derive(Clone)]
pub struct Patch {
    pub source: Arc<Source>,
    /// The part of the setting's value that it gives; empty for all of it.
    pub path: Path,
    pub content: PatchContent,
}

#[derive(Clone)]
pub enum PatchContent {
    /// From a file, a provider or the store. It is not checked yet, and it merges.
    Value(Value),
    /// From a variable or override. It is parsed only once the value beneath is known, since
    /// `mode.size` may be a number in one variant and text in another.
    Text(Text),
    Unreadable(ValueError),
    /// From a write. It takes the place of what is beneath.
    Written(Arc<Written>),
    /// From `Config::limit`. It moves a number beneath that is outside these bounds to their nearer end.
    Limit(Box<Bounds>),
}

#[derive(Clone, Default)]
pub struct Written {
    /// `None` removes a map's entry.
    pub value: Option<Value>,
    /// The typed value that was passed to a handle. `value` may lack some of it, such as a field that serde skips.
    pub checked: Option<Checked>,
    /// Parts that were taken back. After `set(size)` and `reset("size.width")`, the width comes from
    /// beneath again, and follows whatever happens there later.
    pub holes: Vec<Path>,
}

impl Patch {
    pub fn whole(source: Arc<Source>, content: PatchContent) -> Self {
        Self { source, path: Path::new(), content }
    }

    /// Whether `layer` itself gives this patch. False for a patch from a preset that the layer chose.
    pub fn is_of(&self, layer: LayerId) -> bool {
        self.source.layer == layer && self.source.preset.is_none()
    }

    /// Whether it is a player's choice.
    #[inline]
    pub fn is_stored(&self) -> bool {
        self.source.layer.policy().is_stored && self.source.preset.is_none()
    }

    /// Whether `other` is this patch, or a copy of it.
    pub fn is_same(&self, other: &Self) -> bool {
        let has_same_text = match (&self.content, &other.content) {
            (PatchContent::Text(a), PatchContent::Text(b)) => a == b,
            _ => true,
        };
        Arc::ptr_eq(&self.source, &other.source) && self.path == other.path && has_same_text
    }

    /// Whether the patch may give only a part of the value, so that the result depends on the layers beneath.
    #[inline]
    pub fn is_partial(&self, setting: &SettingInfo) -> bool {
        match &self.content {
            _ if !self.path.is_empty() => true,
            PatchContent::Value(value) => {
                !value.is_scalar() && self.rule(setting).joining(value).is_some()
            }
            PatchContent::Text(_) => self.rule(setting).joins(),
            PatchContent::Unreadable(_) => false,
            PatchContent::Written(written) => !written.holes.is_empty(),
            PatchContent::Limit(_) => true,
        }
    }

    /// The setting's value, if this gives all of it and is plainly valid: it came from a handle, or
    /// is a number, `bool` or text.
    #[inline]
    pub fn plain_value(&self, setting: &SettingInfo) -> Option<Checked> {
        match &self.content {
            PatchContent::Written(written) if written.holes.is_empty() => written.checked.clone(),
            PatchContent::Value(value) if self.path.is_empty() => setting.accept_primitive(value),
            _ => None,
        }
    }

    /// Applies the patch to `value`, which is the setting's value from the layers beneath. Returns false if
    /// no part of the patch could be used.
    #[inline]
    pub fn apply(&self, setting: &SettingInfo, value: &mut Value, remarks: &mut Remarks) -> bool {
        let outcome = match &self.content {
            PatchContent::Value(given) => self.merge(setting, given.clone(), value, remarks),
            PatchContent::Text(text) => text::parse_part(setting, Some(value), &self.path, text)
                .and_then(|given| self.merge(setting, given, value, remarks)),
            PatchContent::Unreadable(error) => Err(error.clone()),
            PatchContent::Written(written) => self.replace(setting, written, value).map(|()| true),
            PatchContent::Limit(_) => {
                let end = self.limited(value.at(&self.path));
                Ok(end.map(|end| value.put(&self.path, Some(end))).is_some())
            }
        };
        outcome.unwrap_or_else(|error| {
            remarks.errors.push(error);
            false
        })
    }

    /// The patch's value, and the place in the setting where it applies. `None` unless it is a `PatchContent::Value`.
    pub fn place_and_value<'a>(
        &'a self,
        setting: &'a SettingInfo,
        beneath: &'a Value,
    ) -> Option<(ValuePlace<'a>, &'a Value)> {
        let PatchContent::Value(given) = &self.content else { return None };
        Some((self.place_over(setting, beneath), given))
    }

    fn place_over<'a>(&'a self, setting: &'a SettingInfo, beneath: &'a Value) -> ValuePlace<'a> {
        let rule = self.rule(setting).at(Some(beneath), &self.path);
        ValuePlace { setting, path: &self.path, rule, beneath, is_stored: self.is_stored() }
    }

    #[inline]
    fn merge(
        &self,
        setting: &SettingInfo,
        given: Value,
        value: &mut Value,
        remarks: &mut Remarks,
    ) -> Result<bool, ValueError> {
        if given.is_null() && null_removes(setting, value, &self.path) {
            value.put(&self.path, None);
            return Ok(true);
        }
        let rule = self.rule(setting).at(Some(value), &self.path);
        let Some(usable) = self.place_over(setting, value).usable_part(given, remarks) else {
            return Ok(false);
        };
        change_at(&setting.shape, value, &self.path, |part| rule.merge(part, &usable))?;
        Ok(true)
    }

    fn replace(
        &self,
        setting: &SettingInfo,
        written: &Written,
        value: &mut Value,
    ) -> Result<(), ValueError> {
        // Tables are copied on write, so holding a clone would make the changes below copy them. Only holes
        // need the clone.
        let beneath = if written.holes.is_empty() { Value::Null } else { value.clone() };
        match &written.value {
            Some(new) => change_at(&setting.shape, value, &self.path, |part| *part = new.clone())?,
            None => value.put(&self.path, None),
        }
        for hole in &written.holes {
            let hole = common_path(&setting.shape, value, &beneath, hole);
            value.put(hole, beneath.at(hole).cloned());
        }
        Ok(())
    }

    #[inline]
    pub fn rule<'a>(&self, setting: &'a SettingInfo) -> MergeRule<'a> {
        layer_rule(setting, &self.source)
    }

    /// The value as its layer gives it.
    pub fn given(&self, setting: &SettingInfo) -> Value {
        match &self.content {
            PatchContent::Value(value) => value.clone(),
            PatchContent::Text(text) => text::parse_part(setting, None, &self.path, text)
                .unwrap_or(Value::Text(text.clone())),
            PatchContent::Unreadable(_) => Value::Null,
            PatchContent::Written(written) => written.value.clone().unwrap_or_default(),
            PatchContent::Limit(bounds) => {
                let end = |(name, end): (&str, _)| match end {
                    Included(end) => Some((name.into(), Value::Number(end))),
                    _ => None,
                };
                let ends = [("min", bounds.min), ("max", bounds.max)];
                Value::Table(ends.into_iter().filter_map(end).collect())
            }
        }
    }

    /// The paths of the parts that it gives, each of which replaces what is beneath.
    pub fn parts(&self, setting: &SettingInfo) -> Vec<Path> {
        if let PatchContent::Written(_) | PatchContent::Limit(_) = self.content {
            return vec![self.path.clone()];
        }
        let leaves = self.rule(setting).at(None, &self.path).leaves(&self.given(setting));
        leaves.into_iter().map(|leaf| [&self.path[..], &leaf].concat()).collect()
    }

    /// Whether it is an overlay's or a limit. What those show must not become a choice just by being written back.
    pub fn is_only_shown(&self) -> bool {
        self.source.layer.is_overlay() || self.limit().is_some()
    }

    pub fn limit(&self) -> Option<&Bounds> {
        if let PatchContent::Limit(bounds) = &self.content { Some(bounds) } else { None }
    }

    /// What takes the place of `part`, if this is a limit and `part` is a number outside it.
    pub fn limited(&self, part: Option<&Value>) -> Option<Value> {
        let (bounds, Value::Number(number)) = (self.limit()?, part?) else { return None };
        match (bounds.min, bounds.max) {
            (Included(min), _) if *number < min => Some(Value::Number(min)),
            (_, Included(max)) if *number > max => Some(Value::Number(max)),
            _ => None,
        }
    }

    pub fn has_holes(&self) -> bool {
        matches!(&self.content, PatchContent::Written(written) if !written.holes.is_empty())
    }

    pub fn leaves_to_lower_layers(&self, path: &[Text]) -> bool {
        let PatchContent::Written(written) = &self.content else { return false };
        written.holes.iter().any(|hole| path.starts_with(hole))
    }
}

impl View {
    /// The view that predicts the value after a restart, for a readonly setting with these patches.
    ///
    /// Normally it includes this launch's variables and overrides. They are left out once the player has made
    /// a choice in this launch: otherwise they would hide that choice, and a menu would seem to ignore it.
    pub fn of_restart(patches: &[Patch]) -> Self {
        let has_new_choice = patches.iter().any(|patch| patch.source.is_new_choice);
        if has_new_choice { Self::NEXT_START } else { Self::RELAUNCH }
    }

    /// Whether the patch counts in this view. A patch from a preset's table counts only if it belongs to the
    /// highest choice of that preset in the view.
    #[inline]
    pub fn sees(self, patch: &Patch) -> bool {
        match &patch.source.preset {
            Some(PresetRole::Chosen { outranked_by, .. }) => {
                self.includes_preset_of(patch.source.layer)
                    && !outranked_by.iter().any(|layer| self.includes_preset_of(*layer))
            }
            _ => self.includes(patch.source.layer),
        }
    }
}

/// How a layer's values merge. The player's choices always merge by fields: one that was stored in
/// parts must still open after its setting has become `whole`.
#[inline]
pub(crate) fn layer_rule<'a>(setting: &'a SettingInfo, source: &Source) -> MergeRule<'a> {
    let mut rule = setting.merge_rule();
    if source.preset.is_some() {
        return rule;
    }
    if source.layer.kind == LayerKind::Followed {
        rule.merging = Merging::Whole;
    }
    if source.layer.policy().is_stored {
        rule.merges_durations = true;
        if rule.merging == Merging::Whole {
            rule.merging = Merging::Fields;
        }
    }
    rule
}

/// Whether `null` at `path` removes a map's entry. In a plain map of `Option`s it is a value.
pub(crate) fn null_removes(setting: &SettingInfo, value: &Value, path: &[Text]) -> bool {
    let Some((name, parents)) = path.split_last() else { return false };
    let map = setting.merge_rule().at(Some(value), parents);
    map.shape.is_map() && (map.joins() || !map.shape.child_in(None, name).is_nullable())
}
