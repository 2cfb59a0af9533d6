//! What a launch of `World` must do, worked out from flat leaves alone.

use std::collections::BTreeMap;

use crate::operations::*;

/// The layers, lowest first.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub file: Leaves,
    pub provider: Leaves,
    added: Vec<(&'static str, Leaves)>,
    /// With the device's choices.
    player: Leaves,
    pub player_name: &'static str,
    other_players: BTreeMap<&'static str, Leaves>,
    pub variables: Leaves,
    pub overrides: Leaves,
    runtime: Leaves,
    temporary: Leaves,
    /// Leaves of `runtime` that a write of the whole struct only copied from a variable or override.
    copied: Vec<Leaf>,
    readonly_at_start: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Layer {
    Default,
    File,
    Provider,
    Added,
    Player,
    Variable,
    Override,
    Runtime,
    Temporary,
}

/// Which layers count.
pub type View = fn(Layer) -> bool;

pub const NOW: View = |_| true;
pub const NEXT_START: View = |layer| layer <= Layer::Player && layer != Layer::Added;
const WITHOUT_TEMPORARY: View = |layer| layer != Layer::Temporary;
const WITHOUT_WRITES: View = |layer| layer < Layer::Runtime && layer != Layer::Player;
const BENEATH_PLAYER: View = |layer| layer < Layer::Player;
const BENEATH_RUNTIME: View = |layer| layer < Layer::Runtime;
const SHIPPED: View = |layer| layer <= Layer::Provider;
const COMMAND_LINE: View = |layer| matches!(layer, Layer::Variable | Layer::Override);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Accepted,
    Refused,
    /// The library may refuse, or may accept and set some values aside.
    Either,
}

impl Model {
    /// Ends this launch and starts the one that `launch` describes, with the player's choices.
    pub fn restart(&self, launch: Self) -> Self {
        let Self { player, player_name, other_players, .. } = self.clone();
        let mut next = Self { player, player_name, other_players, ..launch };
        next.readonly_at_start = next.value(NOW, READONLY);
        next
    }

    pub fn switch_player(&mut self, name: &'static str, has_device_file: bool) {
        if name == self.player_name {
            return;
        }
        let stays = |leaf: Leaf| has_device_file && (SIZE.contains(&leaf) || leaf == "g.far");
        let own = self.player.extract_if(.., |leaf, _| !stays(leaf)).collect();
        self.other_players.insert(std::mem::replace(&mut self.player_name, name), own);
        self.player.extend(self.other_players.remove(name).unwrap_or_default());
        self.runtime.retain(|leaf, _| stays(leaf) || !is_persistent(leaf));
        self.copied.retain(|leaf| stays(leaf));
    }

    /// Whether a load succeeds. The player's choices never stop one.
    pub fn can_start(&self) -> bool {
        self.obeys_rule(SHIPPED) && self.obeys_rule(WITHOUT_WRITES)
    }

    pub fn value(&self, view: View, leaf: Leaf) -> Option<u32> {
        self.top(view, leaf).and_then(|(_, number)| number)
    }

    /// What the running game reads.
    pub fn current(&self, leaf: Leaf) -> Option<u32> {
        if leaf == READONLY { self.readonly_at_start } else { self.value(NOW, leaf) }
    }

    /// `None` where the leaf is absent, or more than one answer is fair.
    pub fn origin(&self, leaf: Leaf) -> Option<Layer> {
        let (layer, number) = self.top(NOW, leaf)?;
        let is_plain = number.is_some() && leaf != READONLY && !self.copied.contains(&leaf);
        is_plain.then_some(layer)
    }

    pub fn pending(&self) -> Option<u32> {
        self.value(NEXT_START, READONLY).filter(|next| Some(*next) != self.readonly_at_start)
    }

    pub fn obeys_rule(&self, view: View) -> bool {
        RULED.map(|leaf| self.value(view, leaf)).is_sorted()
    }

    /// The layers if `operation` is accepted. `None` if more than one result is fair.
    pub fn after(&self, operation: &Operation) -> Option<Self> {
        let mut next = self.clone();
        match *operation {
            Operation::Set(leaf, number) => next.set(leaf, number, is_persistent(leaf)),
            Operation::SetTemporary(leaf, number) => drop(next.temporary.insert(leaf, number)),
            Operation::SetOnRestart(leaf, number) => next.choose(leaf, number),
            Operation::SetSize(size) => {
                for (leaf, number) in SIZE.into_iter().zip(size) {
                    next.set_part(leaf, Some(number))?;
                }
                // A struct that is written just as it is counts as chosen, all of it.
                let size = size.map(Some);
                let is_as_in = |view| SIZE.map(|leaf| self.value(view, leaf)) == size;
                if is_as_in(WITHOUT_TEMPORARY) && is_as_in(NEXT_START) {
                    next.player.extend(SIZE.into_iter().zip(size));
                }
            }
            Operation::SetSizeTemporary(size) => {
                next.temporary.extend(SIZE.into_iter().zip(size.map(Some)));
            }
            Operation::ClearTemporary(key) => next.temporary.retain(|l, _| !l.starts_with(key)),
            Operation::Reset(key) => {
                for layer in [&mut next.player, &mut next.runtime, &mut next.temporary] {
                    layer.retain(|leaf, _| !leaf.starts_with(key));
                }
                next.copied.retain(|leaf| !leaf.starts_with(key));
            }
            Operation::SetLayer(name, ref leaves) => {
                match next.added.iter_mut().find(|(other, _)| *other == name) {
                    Some((_, old)) => *old = leaves.clone(),
                    None => next.added.push((name, leaves.clone())),
                }
            }
            Operation::SetRemoteLayer(name, ref leaves) => {
                let mut leaves = leaves.clone();
                leaves.remove(NOT_REMOTE);
                return self.after(&Operation::SetLayer(name, leaves));
            }
            Operation::RemoveLayer(name) => next.added.retain(|(other, _)| *other != name),
        }
        Some(next)
    }

    /// What must come of `operation`, which would lead to `next`.
    pub fn outcome(&self, operation: &Operation, next: &Self) -> Outcome {
        use Operation::*;
        let breaks = |view| self.obeys_rule(view) && !next.obeys_rule(view);
        // While values are set aside, the model does not know which, so it cannot judge a write.
        let is_known = self.obeys_rule(NOW) && self.obeys_rule(WITHOUT_TEMPORARY);
        let is_refused = match *operation {
            Set(_, OUT_OF_RANGE) | SetTemporary(_, OUT_OF_RANGE) => true,
            Set(READONLY, _) | SetTemporary(READONLY, _) => true,
            Set(..) => is_known && (breaks(NOW) || breaks(WITHOUT_TEMPORARY) || breaks(NEXT_START)),
            SetTemporary(..) => is_known && breaks(NOW),
            SetOnRestart(leaf, number) => {
                number == OUT_OF_RANGE || !is_persistent(leaf) || breaks(NEXT_START)
            }
            SetLayer(..) | SetRemoteLayer(..) => is_known && breaks(NOW) && breaks(WITHOUT_WRITES),
            _ => false,
        };
        let concerns_rule = match *operation {
            Set(key, _) | SetTemporary(key, _) | SetOnRestart(key, _) => RULED.contains(&key),
            ClearTemporary(key) | Reset(key) => RULED.contains(&key),
            SetSize(_) | SetSizeTemporary(_) => false,
            SetLayer(..) | SetRemoteLayer(..) | RemoveLayer(_) => true,
        };
        let always_obeys_rule = [NOW, WITHOUT_TEMPORARY, NEXT_START]
            .into_iter()
            .all(|view| self.obeys_rule(view) && next.obeys_rule(view));
        let leans_on_temporary = !self.obeys_rule(WITHOUT_TEMPORARY)
            && RULED.iter().any(|leaf| self.temporary.contains_key(leaf));
        if is_refused {
            Outcome::Refused
        } else if always_obeys_rule || !concerns_rule && !leans_on_temporary {
            Outcome::Accepted
        } else {
            Outcome::Either
        }
    }

    fn set(&mut self, leaf: Leaf, number: Option<u32>, is_stored: bool) {
        self.temporary.remove(leaf);
        self.copied.retain(|other| *other != leaf);
        self.runtime.insert(leaf, number);
        if is_stored {
            self.choose(leaf, number);
        }
        if number.is_none() && self.value(BENEATH_RUNTIME, leaf).is_none() {
            self.runtime.remove(leaf);
        }
    }

    /// A removal is stored only if a lower layer has the entry.
    fn choose(&mut self, leaf: Leaf, number: Option<u32>) {
        self.player.insert(leaf, number);
        if number.is_none() && self.value(BENEATH_PLAYER, leaf).is_none() {
            self.player.remove(leaf);
        }
    }

    /// One field of a struct that is written whole. `None` if more than one result is fair.
    fn set_part(&mut self, leaf: Leaf, number: Option<u32>) -> Option<()> {
        if self.value(COMMAND_LINE, leaf) == number {
            let is_own_write = self.runtime.contains_key(leaf) && !self.copied.contains(&leaf);
            if is_own_write && self.value(NOW, leaf) == number || self.temporary.contains_key(leaf)
            {
                return None;
            }
            if !is_own_write {
                self.set(leaf, number, false);
                self.copied.push(leaf);
                return Some(());
            }
        }
        let is_choice =
            self.player.contains_key(leaf) || self.value(WITHOUT_TEMPORARY, leaf) != number;
        let is_stored = |view| is_choice || self.value(view, leaf) != number;
        if is_stored(BENEATH_PLAYER) != is_stored(SHIPPED) {
            return None;
        }
        self.set(leaf, number, is_stored(SHIPPED));
        Some(())
    }

    /// The highest layer in `view` that speaks of `leaf`, and what it says.
    fn top(&self, view: View, leaf: Leaf) -> Option<(Layer, Option<u32>)> {
        let mut layers = vec![(Layer::File, &self.file), (Layer::Provider, &self.provider)];
        layers.extend(self.added.iter().map(|(_, leaves)| (Layer::Added, leaves)));
        layers.extend([
            (Layer::Player, &self.player),
            (Layer::Variable, &self.variables),
            (Layer::Override, &self.overrides),
            (Layer::Runtime, &self.runtime),
            (Layer::Temporary, &self.temporary),
        ]);
        let given = layers.into_iter().filter_map(|(layer, all)| Some((layer, *all.get(leaf)?)));
        [(Layer::Default, default(leaf))].into_iter().chain(given).rfind(|(layer, _)| view(*layer))
    }
}

fn default(leaf: Leaf) -> Option<u32> {
    match leaf {
        "g.keys.b" => None,
        "g.near" => Some(2),
        "g.horizon" => Some(8),
        _ => Some(5),
    }
}

fn is_persistent(leaf: Leaf) -> bool {
    !["g.speed", "g.horizon"].contains(&leaf)
}
