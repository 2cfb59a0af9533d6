//! Random edits, trials, presets, facts, limits and forced values, across restarts, against flat leaves.

use std::collections::BTreeMap;
use std::time::Duration;

use config_core::{Config, Edit, Forced, UserData};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::laws::{Verdict, check_seeds, same};
use crate::menu_fixture::{TABLES, video};

type Leaves = BTreeMap<&'static str, Value>;

const CHOICE: &str = "v.quality";
const READONLY: &str = "v.textures";
const MEMBERS: [&str; 3] = ["v.shadows", "v.grass", READONLY];
const SIZE: [&str; 2] = ["v.size.width", "v.size.height"];
const LEAVES: [&str; 6] = [CHOICE, "v.shadows", "v.grass", READONLY, SIZE[0], SIZE[1]];
const WEAK: &str = "[conditions.weak]\ngpu = 'old'\n[when.weak.v]\nquality = 'low'\ngrass = 0";

#[derive(Clone, Default)]
struct Model {
    is_weak: bool,
    was_weak: bool,
    player: Leaves,
    /// Lowest first.
    forced: Vec<Leaves>,
    /// The greatest number for a leaf.
    limit: Option<(&'static str, u64)>,
    readonly_at_start: Value,
}

impl Model {
    /// `None` resets.
    fn write(&mut self, leaf: &'static str, value: &Option<Value>) {
        if leaf == CHOICE && value.is_some() {
            self.player.retain(|leaf, _| !MEMBERS.contains(leaf));
        }
        self.player.remove(leaf);
        self.player.extend(value.clone().map(|value| (leaf, value)));
    }

    fn values(&self) -> Leaves {
        let weak = [(CHOICE, json!("low")), ("v.grass", json!(0))];
        let mut layers = vec![weak.into_iter().filter(|_| self.is_weak).collect()];
        layers.extend([&self.player].into_iter().chain(&self.forced).cloned());
        let chooser = layers.iter().rposition(|layer| layer.contains_key(CHOICE));
        let mut values: Leaves = LEAVES.map(|leaf| (leaf, json!(3))).into();
        values.insert(CHOICE, json!("high"));
        for (index, layer) in layers.into_iter().enumerate() {
            let table = match layer.get(CHOICE).filter(|_| chooser == Some(index)) {
                Some(name) if name == "low" => {
                    &[("v.shadows", 0), ("v.grass", 1), (READONLY, 1)][..]
                }
                Some(name) if name == "medium" => &[("v.grass", 2)],
                _ => &[],
            };
            values.extend(table.iter().map(|(leaf, number)| (*leaf, json!(number))));
            values.extend(layer);
        }
        if let Some((leaf, max)) = self.limit.filter(|(leaf, _)| !self.is_forced(leaf)) {
            values.insert(leaf, json!(values[leaf].as_u64().min(Some(max))));
        }
        values
    }

    fn now(&self) -> Leaves {
        let mut values = self.values();
        values.insert(READONLY, self.readonly_at_start.clone());
        values
    }

    fn next_start(&self) -> Leaves {
        Self { player: self.player.clone(), ..Self::default() }.values()
    }

    /// What a menu shows without an edit, were nothing forced.
    fn lasting(&self, leaf: &str) -> Value {
        let is_weak = if leaf == READONLY { self.was_weak } else { self.is_weak };
        Self { is_weak, player: self.player.clone(), ..Self::default() }.values()[leaf].clone()
    }

    fn is_over_limit(&self, leaf: &str, value: Option<&Value>) -> bool {
        self.limit.is_some_and(|(limited, max)| {
            limited == leaf && value.and_then(Value::as_u64) > Some(max)
        })
    }

    fn is_forced(&self, leaf: &str) -> bool {
        self.forced.iter().any(|layer| layer.contains_key(leaf))
    }
}

/// An edit, and the writes that it has taken.
struct Open {
    edit: Edit,
    writes: Vec<(&'static str, Option<Value>)>,
    is_previewed: bool,
}

struct Launch<'a> {
    data: &'a UserData,
    config: Config,
    model: Model,
    edits: [Open; 2],
    guards: Vec<Forced>,
    limit: Option<Forced>,
}

#[test]
fn random_menu_operations_agree_with_the_model() {
    let data = UserData::temporary().unwrap();
    check_seeds(150, |random, story| {
        start(&data, false)?.reset("v")?;
        let mut model = Model::default();
        for _ in 0..3 {
            model = Model { is_weak: random.bool(), player: model.player, ..Model::default() };
            model.was_weak = model.is_weak;
            model.readonly_at_start = model.values()[READONLY].clone();
            story.push(format!("start, weak: {}", model.is_weak));
            let config = start(&data, model.is_weak)?;
            let edits = [(); 2].map(|()| Open {
                edit: config.edit(),
                writes: Vec::new(),
                is_previewed: false,
            });
            let mut launch =
                Launch { data: &data, config, model, edits, guards: Vec::new(), limit: None };
            for _ in 0..random.u8(..20) {
                launch.step(random, story)?;
                launch.compare(&launch.model)?;
            }
            model = launch.model;
        }
        Ok(())
    });
}

impl Launch<'_> {
    fn step(&mut self, random: &mut Rng, story: &mut Vec<String>) -> Verdict {
        let (leaf, which) = (LEAVES[random.usize(..LEAVES.len())], random.usize(..2));
        let names = ["low", "medium", "high"];
        let value =
            if leaf == CHOICE { json!(random.choice(names)) } else { json!(random.u8(1..5)) };
        let steps = [
            "set", "fact", "force", "release", "edit", "edit", "edit", "reset", "preview", "end",
            "end", "limit",
        ];
        let step = random.choice(steps).unwrap();
        story.push(format!("{step} ({leaf} = {value}, edit {which})"));
        let is_over_limit = step != "reset" && self.model.is_over_limit(leaf, Some(&value));
        let (is_free, open) =
            (!self.model.is_forced(leaf) && !is_over_limit, &mut self.edits[which]);
        match step {
            "set" if leaf != READONLY => {
                same("accepted", self.config.set(leaf, &value).is_ok(), is_free)?;
                is_free.then(|| self.model.write(leaf, &Some(value)));
            }
            "fact" => {
                self.model.is_weak = random.bool();
                self.config.set_fact("gpu", if self.model.is_weak { "old" } else { "new" })?;
            }
            "force" if leaf != READONLY && leaf != CHOICE => {
                let tree = leaf.rsplit('.').fold(value.clone(), |inner, name| json!({name: inner}));
                self.guards.push(self.config.force("event", tree)?);
                self.model.forced.push([(leaf, value)].into());
            }
            "limit" => {
                self.model.limit =
                    value.as_u64().filter(|_| leaf != READONLY).map(|max| (leaf, max));
                let limit = |(leaf, max): (&str, _)| {
                    self.config.limit("server", json!({leaf: {"max": max}}))
                };
                self.limit = self.model.limit.map(limit).transpose()?;
            }
            "release" if !self.guards.is_empty() => {
                let index = random.usize(..self.guards.len());
                drop((self.guards.remove(index), self.model.forced.remove(index)));
            }
            "edit" | "reset" if is_free => {
                let value = (step == "edit").then_some(value);
                match &value {
                    Some(value) => open.edit.set(leaf, value)?,
                    None => open.edit.reset(leaf)?,
                }
                let chooses = leaf == CHOICE && value.is_some();
                let has = |wanted| open.writes.iter().any(|(old, _)| *old == wanted);
                let is_moved_back =
                    has(leaf) && !has(CHOICE) && value == Some(self.model.lasting(leaf));
                let is_back_at_limit = !has(CHOICE)
                    && self.model.is_over_limit(leaf, Some(&self.model.lasting(leaf)))
                    && value == Some(self.model.values()[leaf].clone());
                let is_moved_back = is_moved_back || is_back_at_limit;
                open.writes.retain(|(old, _)| *old != leaf && !(chooses && MEMBERS.contains(old)));
                open.writes.extend((!is_moved_back).then_some((leaf, value)));
            }
            "preview" if open.can_apply(&self.model) => {
                open.edit.preview()?;
                open.is_previewed = true;
            }
            "end" => self.end_edit(which, random, story)?,
            _ => {}
        }
        Ok(())
    }

    fn end_edit(&mut self, which: usize, random: &mut Rng, story: &mut Vec<String>) -> Verdict {
        let (open, mut after) = (&mut self.edits[which], self.model.clone());
        open.is_previewed = false;
        if !open.can_apply(&self.model) || random.u8(..5) == 0 {
            open.edit.cancel();
            open.writes.clear();
            return Ok(());
        }
        open.writes.iter().for_each(|(leaf, value)| after.write(leaf, value));
        let ending = random.choice(["apply", "confirm", "expire", "drop"]).unwrap();
        story.push(ending.into());
        let is_resized = SIZE.iter().any(|leaf| after.lasting(leaf) != self.model.lasting(leaf));
        same("needs confirmation", open.edit.needs_confirmation(), is_resized)?;
        if ending == "apply" {
            same("refused", open.edit.apply().is_err(), is_resized)?;
            if is_resized {
                open.edit.cancel();
            } else {
                self.model = after;
            }
            open.writes.clear();
            return Ok(());
        }
        let mut trial = open.edit.try_for(Duration::from_secs(1))?;
        // A trial that is not confirmed hands the other changes back.
        open.writes.retain(|(leaf, _)| ending != "confirm" && !(is_resized && SIZE.contains(leaf)));
        // The next start that this compares is what a kill would leave.
        self.compare(&after)?;
        if ending == "confirm" {
            trial.confirm()?;
            self.model = after;
        } else if ending == "expire" {
            same("the time left", trial.tick(Duration::from_secs(1)), None)?;
            self.compare(&self.model)?;
        }
        Ok(())
    }

    fn compare(&self, running: &Model) -> Verdict {
        let read = |config: &Config| Leaves::from(LEAVES.map(|it| (it, config.get(it).unwrap())));
        let (mut found, mut expected) = (read(&self.config), running.now());
        // How a preview mixes with later writes is the library's choice, as long as it leaves no
        // trace, and never reaches a forced or readonly key.
        if self.edits.iter().any(|open| open.is_previewed) {
            for leaves in [&mut found, &mut expected] {
                leaves.retain(|leaf, _| *leaf == READONLY || running.is_forced(leaf));
            }
        }
        same("now", found, expected)?;
        same("the next start", read(&start(self.data, false)?), self.model.next_start())
    }
}

impl Open {
    fn can_apply(&self, model: &Model) -> bool {
        let is_refused = |(leaf, value): &(&str, Option<Value>)| {
            model.is_forced(leaf) || model.is_over_limit(leaf, value.as_ref())
        };
        !self.writes.iter().any(is_refused)
    }
}

fn start(data: &UserData, is_weak: bool) -> Result<Config, config_core::Error> {
    let builder = video(&format!("{TABLES}{WEAK}")).user_data(data.clone());
    builder.fact("gpu", if is_weak { "old" } else { "new" }).load()
}
