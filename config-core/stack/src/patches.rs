//! All that the layers say about one setting, and the values that follow from that.

use std::ops::Deref;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::patch::Patch;
use super::policy::{LayerKind, View};
use super::resolve::fold::{Fold, Folded};
use crate::declare::{Checked, SettingInfo};
use crate::value::Value;

/// One setting's patches, lowest first. Most settings have at most one.
#[derive(Clone, Default)]
pub struct Patches {
    list: SmallVec<[Patch; 1]>,
    known: OnceLock<Box<KeptFolds>>,
}

/// Folds that are kept until a patch changes, so that a write beside a large map does not decode that map.
#[derive(Clone, Default)]
struct KeptFolds {
    next_start: OnceLock<Folded>,
    now: OnceLock<Folded>,
    /// A value that a write has already decoded. A fold that produces the same tree reuses it and skips decoding.
    expected: Option<Checked>,
}

type Seen<'a> = SmallVec<[&'a Patch; 4]>;

impl Patches {
    /// Puts `patch` above the others of its rank.
    #[inline]
    pub fn add(&mut self, patch: Patch) {
        if self.known.get().is_some() {
            self.forget(View::NEXT_START.includes(patch.source.layer));
        }
        if self.list.is_empty() { self.list.push(patch) } else { self.insert_among_others(patch) }
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&Patch) -> bool) {
        let (count, mut has_lost_lasting) = (self.list.len(), false);
        self.list.retain(|patch| {
            let is_kept = keeps(patch);
            has_lost_lasting |= !is_kept && View::NEXT_START.includes(patch.source.layer);
            is_kept
        });
        if self.list.len() < count {
            self.forget(has_lost_lasting);
        }
    }

    pub fn insert(&mut self, index: usize, patch: Patch) {
        self.forget(true);
        self.list.insert(index, patch);
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Patch {
        self.forget(View::NEXT_START.includes(self.list[index].source.layer));
        &mut self.list[index]
    }

    /// Lets later folds reuse `value`, which is already decoded, if they produce the same tree. `None` clears it.
    pub fn set_likely_value(&mut self, value: Option<Checked>) {
        if value.as_ref().is_some_and(Checked::reads_back) {
            self.known.get_or_init(Box::default);
        }
        if let Some(known) = self.known.get_mut() {
            known.expected = value;
        }
    }

    /// The value that the layers of `view` give, and what is wrong with them. The module's rule across fields
    /// is not checked here.
    pub fn fold(&self, setting: &SettingInfo, view: View) -> Folded {
        let seen = self.seen_in(view);
        if setting.is_primitive() || seen.is_empty() {
            return Fold::new(setting).with(&seen).finish();
        }
        let (known, lasting) =
            (self.known.get_or_init(Box::default), self.seen_in(View::NEXT_START));
        let start = || Fold::new(setting).expecting(known.expected.as_ref());
        let next_start = || remembered(&known.next_start, || start().with(&lasting).finish());
        let has_lasting_beneath =
            seen.get(..lasting.len()).is_some_and(|it| are_same(it, &lasting));
        if has_lasting_beneath && seen.len() == lasting.len() {
            return next_start();
        }
        let fold = || {
            // The next start's fold serves as a base only if it rejected no patch. A rejected patch may be
            // valid together with a higher one, as a lone width is once a higher layer gives the height.
            let is_sound = |folded: &Folded| folded.findings.iter().all(|it| !it.rejects_patch);
            match (has_lasting_beneath && !lasting.is_empty()).then(next_start).filter(is_sound) {
                Some(beneath) => start().over(beneath).with(&seen[lasting.len()..]).finish(),
                None => start().with(&seen).finish(),
            }
        };
        if are_same(&seen, &self.seen_in(View::NOW)) {
            remembered(&known.now, fold)
        } else {
            fold()
        }
    }

    /// The tree of the value in `view`, or `null` if there is none.
    pub fn tree(&self, setting: &SettingInfo, view: View) -> Value {
        self.fold(setting, view).tree(setting)
    }

    /// Whether `patch` is a limit that the value beneath it keeps to anyway.
    pub fn is_idle_limit(&self, setting: &SettingInfo, patch: &Patch) -> bool {
        let beneath = || self.tree(setting, View::NOW.below(patch.source.layer));
        patch.limit().is_some() && patch.limited(beneath().at(&patch.path)).is_none()
    }

    /// A copy with only the patches for which `keeps` returns true.
    pub fn only(&self, keeps: impl FnMut(&Patch) -> bool) -> Self {
        let mut some = self.clone();
        some.retain(keeps);
        some
    }

    fn seen_in(&self, view: View) -> Seen<'_> {
        self.list.iter().filter(|patch| view.sees(patch)).collect()
    }

    fn forget(&mut self, next_start_too: bool) {
        if let Some(known) = self.known.get_mut() {
            known.now.take();
            if next_start_too {
                known.next_start.take();
            }
        }
    }

    fn insert_among_others(&mut self, patch: Patch) {
        let source = &*patch.source;
        let mut place = self.list.partition_point(|p| p.source.layer.rank() <= source.layer.rank());
        // If one file, `when` section or environment gives a setting under both its former and its present key, the
        // present key wins. Among overrides and a URL's parameters, the later one wins, whichever key it uses.
        let is_ordered = matches!(source.layer.kind, LayerKind::Override | LayerKind::UrlQuery);
        if source.former_key.is_some() && !is_ordered {
            let has_present_key = |other: &&Patch| {
                let other = &other.source;
                other.former_key.is_none()
                    && (other.layer, other.origin.tag()) == (source.layer, source.origin.tag())
            };
            place -= self.list[..place].iter().rev().take_while(has_present_key).count();
        }
        self.list.insert(place, patch);
    }
}

impl Deref for Patches {
    type Target = [Patch];

    #[inline]
    fn deref(&self) -> &[Patch] {
        &self.list
    }
}

/// Not `get_or_init`, which would hold a lock while the game's `validate` function runs.
fn remembered(slot: &OnceLock<Folded>, fold: impl FnOnce() -> Folded) -> Folded {
    slot.get().cloned().unwrap_or_else(|| {
        let folded = fold();
        let _ = slot.set(folded.clone());
        folded
    })
}

fn are_same(a: &[&Patch], b: &[&Patch]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| std::ptr::eq(*a, *b))
}
