//! Decides what can be used of the value that one layer gives for one setting.
//!
//! A value is first compared with its shape. The shape comes from the schema, which does not know all that the type
//! accepts. So on a mismatch the type is *asked*: the value is decoded with the type's own `Deserialize`.
//!
//! Take a file's `{"qualty": 1, "w": 800, "mode": "Ultra", "height": "x"}`. None of the four members matches
//! the shape. But the type reads `w` as an alias of `width` and `"Ultra"` as an alias of `Epic`, ignores
//! `qualty`, and refuses the height. So the width and the mode are used, and the other two are reported.
//!
//! A value that matches, as nearly all do, is never decoded here.

mod aliases;
mod remarks;
mod stored;

use foldhash::{HashMap, HashSet};

use crate::declare::erased::Erased;
use crate::declare::setting::SettingInfo;
use crate::value::bounds::Bounds;
use crate::value::check::{Check, IfAccepted, Mismatch};
use crate::value::merge::{MergeRule, change_at};
use crate::value::{
    List, Number, Order, Path, ProblemKind, SerdeError, SerdeReason, Text, Value, ValueError, path,
};
pub use remarks::Remarks;
pub use stored::{is_array, is_list};

/// Each question to the type decodes the whole value, so their number is limited. Past the limit, the
/// remaining mismatches are treated as real mistakes.
const MAX_QUESTIONS: usize = 48;
/// A stored choice may ask extra questions: this number, divided by the size of the values that each decodes.
const MAX_WORK_FOR_A_CHOICE: usize = 4_000_000;

/// Where one layer gives a value: the part of a setting at `path`, and what lies beneath it.
pub struct ValuePlace<'a> {
    pub setting: &'a SettingInfo,
    pub path: &'a [Text],
    /// How the layer's value merges with the part at `path`.
    pub rule: MergeRule<'a>,
    /// The setting's whole value beneath the layer. A value that replaces it all needs none.
    pub beneath: &'a Value,
    /// Whether it is a player's choice. Then `path` is empty.
    pub is_stored: bool,
}

impl ValuePlace<'_> {
    /// What is left of `given` without its bad parts, which go to `remarks`.
    #[inline]
    pub fn usable_part(&self, mut given: Value, remarks: &mut Remarks) -> Option<Value> {
        let mismatches = self.mismatches(&mut given);
        if mismatches.is_empty() && self.missing_fields(&given).is_empty() {
            return Some(given);
        }
        self.salvage(given, mismatches, remarks)
    }

    /// As [`usable_part`](Self::usable_part), but it asks the type even if the value matches its shape. It is
    /// for a value that the type has refused. If only the key type's `Deserialize` rejects one key of a map,
    /// for example, that entry is dropped and the others are kept.
    pub fn part_that_type_takes(&self, mut given: Value, remarks: &mut Remarks) -> Option<Value> {
        let mismatches = self.mismatches(&mut given);
        self.salvage(given, mismatches, remarks)
    }

    fn salvage(
        &self,
        given: Value,
        mismatches: Vec<Mismatch>,
        remarks: &mut Remarks,
    ) -> Option<Value> {
        let more = if self.is_stored {
            MAX_WORK_FOR_A_CHOICE / (given.size() + self.beneath.size())
        } else {
            0
        };
        let mut salvage = Salvage {
            value_place: self,
            given: Some(given),
            mismatches,
            remarks,
            questions_left: MAX_QUESTIONS + more,
        };
        salvage.run();
        let usable = salvage.given.as_ref().map(|given| salvage.without_dropped_items(given));
        remarks.errors =
            std::mem::take(&mut remarks.errors).into_iter().map(|it| it.under(self.path)).collect();
        usable
    }

    /// Merges `given` into `whole`, the setting's whole value, at this place.
    pub fn apply(&self, whole: &mut Value, given: &Value) -> Result<(), ValueError> {
        change_at(&self.setting.shape, whole, self.path, |part| self.rule.merge(part, given))
    }

    #[inline]
    fn mismatches(&self, given: &mut Value) -> Vec<Mismatch> {
        let range = if self.path.is_empty() { self.setting.bounds() } else { &Bounds::NONE };
        let mut check = Check::of(self.rule, range, given);
        check.respell(given);
        check.mismatches
    }
}

struct Salvage<'a> {
    value_place: &'a ValuePlace<'a>,
    /// `None` once nothing is left of it.
    given: Option<Value>,
    /// The mismatches that are not dealt with yet. All paths in this struct are relative to `given`.
    mismatches: Vec<Mismatch>,
    remarks: &'a mut Remarks,
    questions_left: usize,
}

/// Caches what the type said about an unknown key, by the shape of the table and the key's name.
type Answers<T> = HashMap<(usize, Text), T>;

impl Salvage<'_> {
    fn run(&mut self) {
        self.rename_aliases();
        if self.value_place.is_stored {
            self.fit_arrays();
        }
        self.drop_parts(Mismatch::is_certain);
        while let Some(given) = self.given.clone() {
            match self.ask(&given) {
                Some(Ok(typed)) => {
                    let warnings =
                        self.mismatches.extract_if(.., |d| d.if_accepted == IfAccepted::Warning);
                    self.remarks.errors.extend(warnings.map(|mismatch| mismatch.error.tolerated()));
                    self.report_ignored_keys(&given, &typed);
                    return self.fill_optional_fields(&typed);
                }
                Some(Err(refusal)) if self.handle_refusal(&given, &refusal) => {}
                // A field is missing, and a higher layer may supply it. So only the unknown keys are reported
                // here, and the rest is checked when the merged value is decoded.
                Some(Err(_)) => return self.report(|mismatch| mismatch.error.is_unknown_key()),
                None => {
                    self.correct(|_| true);
                    self.drop_keys(|mismatch| mismatch.error.is_unknown_key());
                    return self.drop_parts(|_| true);
                }
            }
        }
    }

    /// Merges `given` onto the value beneath, and decodes the result. `None` if the merge fails or no
    /// questions are left.
    fn ask(&mut self, given: &Value) -> Option<Result<Erased, SerdeError>> {
        let mut whole = self.value_place.beneath.clone();
        self.value_place.apply(&mut whole, &self.without_dropped_items(given)).ok()?;
        self.decode(&whole)
    }

    fn without_dropped_items(&self, given: &Value) -> Value {
        let dropped: HashSet<&[Text]> =
            self.remarks.dropped_items.iter().map(Vec::as_slice).collect();
        if dropped.is_empty() {
            given.clone()
        } else {
            given.without(&|path| dropped.contains(path))
        }
    }

    fn decode(&mut self, whole: &Value) -> Option<Result<Erased, SerdeError>> {
        self.questions_left = self.questions_left.checked_sub(1)?;
        Some(self.value_place.setting.decode(whole))
    }

    /// The type accepted the value, so only the unknown keys that it ignored remain to be reported. To tell an ignored
    /// key from an alias, its value is replaced with nonsense: if the decoded result is the same, the key is ignored.
    fn report_ignored_keys(&mut self, given: &Value, typed: &Erased) {
        let equal = self.value_place.setting.codec.equal;
        let nonsense = Value::List(List::from_iter([Value::Number(Number::Float(-0.123))]));
        let mut is_ignored = Answers::default();
        for (key, path) in self.unknown_keys() {
            is_ignored.entry(key).or_insert_with(|| {
                let mut spoiled = given.clone();
                spoiled.put(&path, Some(nonsense.clone()));
                self.ask(&spoiled).is_none_or(|again| again.is_ok_and(|it| equal(&*it, &**typed)))
            });
        }
        let was_ignored =
            |mismatch: &Mismatch| answer_key(mismatch).is_some_and(|key| is_ignored[&key]);
        if self.value_place.rule.joins() {
            self.drop_keys(was_ignored);
        } else {
            self.report(was_ignored);
        }
    }

    /// Deals with the type's `refusal` by removing, correcting or filling in the part at fault. Returns false
    /// if the fault is a missing field that another layer may supply.
    fn handle_refusal(&mut self, given: &Value, refusal: &SerdeError) -> bool {
        let path = refusal.path().strip_prefix(self.value_place.path).unwrap_or_default();
        let path = &self.remarks.path_in_layer(given, path)[..];
        let missing =
            if let SerdeReason::MissingField(name) = refusal.reason() { Some(name) } else { None };
        if missing.is_some_and(|name| self.value_place.is_stored && self.fill(path, name)) {
            self.mismatches
                .retain(|mismatch| mismatch.error.path != path || mismatch.error.is_unknown_key());
            return true;
        }
        let refused_key = match refusal.reason() {
            SerdeReason::UnknownField(name) => Some(name),
            SerdeReason::BadKey(_) => path.last(),
            _ => None,
        };
        let is_refused_key = |mismatch: &Mismatch| {
            mismatch.error.is_unknown_key() && mismatch.error.path.last() == refused_key
        };
        // An unknown enum variant may be an alias that the type knows and the shape does not, so it is blamed last.
        let is_suspect = |mismatch: &Mismatch| {
            !mismatch.error.is_unknown_key() && path::overlap(&mismatch.error.path, path)
        };
        let is_prime_suspect =
            |mismatch: &Mismatch| is_suspect(mismatch) && !is_unknown_choice(mismatch);

        if self.mismatches.iter().any(is_refused_key) {
            self.drop_keys(is_refused_key);
        } else if self
            .mismatches
            .iter()
            .any(|mismatch| is_suspect(mismatch) && mismatch.correction.is_some())
        {
            self.correct(is_suspect);
        } else if self.mismatches.iter().any(is_prime_suspect) {
            self.drop_parts(is_prime_suspect);
        } else if self.mismatches.iter().any(is_suspect) {
            self.drop_parts(is_suspect);
        } else if missing.is_some()
            && (!self.value_place.is_stored || path.is_empty() || given.at(path).is_none())
        {
            return false;
        } else {
            let mut error = ValueError::from(refusal);
            error.path = path.to_vec();
            self.mismatches.insert(0, Mismatch::new(error, IfAccepted::Error));
            self.drop_parts(Mismatch::is_certain);
        }
        true
    }

    /// Applies the unambiguous corrections, such as the number -7.5 for the text `"-7.5"`, each with a warning.
    fn correct(&mut self, is_concerned: impl Fn(&Mismatch) -> bool) {
        let Some(given) = &mut self.given else { return };
        for mismatch in self
            .mismatches
            .extract_if(.., |mismatch| mismatch.correction.is_some() && is_concerned(mismatch))
        {
            given.put(&mismatch.error.path, mismatch.correction);
            self.remarks.errors.push(mismatch.error.tolerated());
        }
    }

    /// Drops each part that contains a mismatch selected by `is_fault`. That is the smallest part that the layer can
    /// omit: one field of a struct, say, but the whole of a list in a settings file. The other mismatches in a dropped
    /// part are reported too, except an unknown enum variant with no suggestion, which may be an alias.
    fn drop_parts(&mut self, is_fault: impl Fn(&Mismatch) -> bool) {
        let Some(given) = &self.given else { return };
        let faults = self.mismatches.iter().filter(|mismatch| is_fault(mismatch));
        let holding = |Mismatch { error, .. }: &Mismatch| {
            if self.value_place.is_stored {
                self.smallest_stored_part(given, &error.path).to_vec()
            } else {
                self.value_place.rule.leaf_holding(given, &error.path).to_vec()
            }
        };
        let mut parts: Vec<Path> = faults.map(holding).collect();
        parts.order();
        parts.dedup_by(|inner, outer| inner.starts_with(outer));
        let dropped = path::PathSet::new(parts.iter());
        for mismatch in
            self.mismatches.extract_if(.., |mismatch| dropped.covers(&mismatch.error.path))
        {
            if is_fault(&mismatch) || !is_unknown_choice(&mismatch) || mismatch.error.help.is_some()
            {
                self.remarks.errors.push(mismatch.error);
            }
        }
        for part in parts {
            if !(self.value_place.is_stored && self.remove_stored_part(&part)) {
                self.remove(&part);
            }
            self.remarks.passed_over.push(part);
        }
    }

    fn drop_keys(&mut self, is_dropped: impl Fn(&Mismatch) -> bool) {
        let reported = self.remarks.passed_over.len();
        self.report(is_dropped);
        self.remarks.passed_over[reported..].to_vec().iter().for_each(|key| self.remove(key));
    }

    /// Reports the selected mismatches and marks them as passed over, without removing them from `given`.
    /// That is enough for keys that the type ignores.
    fn report(&mut self, is_reported: impl Fn(&Mismatch) -> bool) {
        for mismatch in self.mismatches.extract_if(.., |mismatch| is_reported(mismatch)) {
            self.remarks.passed_over.push(mismatch.error.path.clone());
            self.remarks.errors.push(mismatch.error);
        }
    }

    /// Removes the part at `path`. If that empties a table that merges, the table is removed too, since it
    /// would change nothing.
    fn remove(&mut self, path: &[Text]) {
        let (Some(given), Some((_, parent))) = (&mut self.given, path.split_last()) else {
            self.given = None;
            return;
        };
        let was_joined = self.value_place.rule.leaf_holding(given, path).len() == path.len();
        given.put(path, None);
        if was_joined && given.at(parent).and_then(Value::as_table).is_some_and(|t| t.is_empty()) {
            self.remove(parent);
        }
    }

    fn unknown_keys(&self) -> Vec<((usize, Text), Path)> {
        let with_path =
            |mismatch: &Mismatch| Some((answer_key(mismatch)?, mismatch.error.path.clone()));
        self.mismatches.iter().filter_map(with_path).collect()
    }
}

fn answer_key(mismatch: &Mismatch) -> Option<(usize, Text)> {
    let name = mismatch.error.path.last().filter(|_| mismatch.error.is_unknown_key())?;
    Some((mismatch.table_shape, name.clone()))
}

fn is_unknown_choice(mismatch: &Mismatch) -> bool {
    matches!(mismatch.error.kind, ProblemKind::UnknownChoice { .. })
}
