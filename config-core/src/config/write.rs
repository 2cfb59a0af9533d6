//! The one write path: candidate, validate, publish, notify.

use std::collections::BTreeMap;

use serde_json::Value;

use super::draft::{Draft, THIS_LAUNCH};
use super::player;
use super::published::Published;
use super::state::{Shared, State};
use crate::declare::codec::Erased;
use crate::declare::registry::{Module, SettingId, is_within};
use crate::load::resolve::{self, Values};
use crate::load::{Level, Rank};
use crate::{Error, Problem, Tier};

pub(crate) struct Write {
    pub id: SettingId,
    /// The part of the value that is written; empty for all of it.
    pub path: Vec<String>,
    pub action: Action,
}

pub(crate) enum Action {
    Set(Input),
    SetTemporary(Input),
    SetOnRestart(Input),
    Reset,
    ClearTemporary,
    /// As `SetTemporary`, but a readonly setting takes it too, as a value for the next start.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    Propose(Value),
    /// As `ClearTemporary`, for a readonly setting too.
    #[cfg_attr(not(any(feature = "console", feature = "editor")), expect(dead_code))]
    Withdraw,
}

pub(crate) enum Input {
    Typed(Erased),
    Json(Value),
}

type Drafts<'a> = BTreeMap<SettingId, Draft<'a>>;

impl Shared {
    pub fn write(&self, writes: Vec<Write>) -> Result<(), Error> {
        let mut state = self.lock();
        let published = self.published.load();
        let mut drafts = Drafts::new();
        for Write { id, path, action } in writes {
            let draft = drafts.entry(id).or_insert_with(|| {
                let patches = state.modules[id.module].patches[id.field].clone();
                Draft::new(published.registry.setting(id), patches, self.choices.as_deref())
            });
            draft.take(path, action)?;
        }
        let modules = validate(&published, &drafts)?;
        validate_next_start(&state, &published, &drafts)?;

        let choices = drafts.iter().filter_map(|(id, draft)| Some((*id, draft.choice.clone()?)));
        let edits: Vec<_> =
            choices.flat_map(|(id, v)| player::edits(&published.registry, id, v)).collect();
        if let Some(store) = self.choices.as_ref().filter(|_| !edits.is_empty()) {
            store.edit(&edits)?;
        }
        drafts.into_iter().for_each(|(id, draft)| adopt(&mut state, id, draft));
        self.publish(&mut state, modules);
        Ok(())
    }
}

/// The new values of each module that is written. Readonly ones stay as they are.
fn validate(published: &Published, drafts: &Drafts) -> Result<Vec<(usize, Values)>, Error> {
    let mut modules = BTreeMap::<usize, Values>::new();
    for (id, draft) in drafts {
        let resolved = draft.resolve(resolve::TOP)?;
        if draft.setting.tier() == Tier::ReadWrite {
            let running = || published.modules[id.module].load().values.clone();
            modules.entry(id.module).or_insert_with(running)[id.field] = resolved;
        }
    }
    modules
        .iter()
        .try_for_each(|(index, values)| judge(&published.registry.modules[*index], values))?;
    Ok(modules.into_iter().collect())
}

/// Refuses a value for the next start that the next start would drop.
fn validate_next_start(state: &State, published: &Published, drafts: &Drafts) -> Result<(), Error> {
    for (id, written) in drafts.iter().filter(|(_, draft)| draft.staged || draft.proposed) {
        let module = &published.registry.modules[id.module];
        let mut values = published.modules[id.module].load().values.clone();
        for (field, setting) in module.settings.iter().enumerate() {
            let next = match drafts.get(&SettingId { field, ..*id }) {
                Some(draft) if draft.staged => Some(draft.resolve(THIS_LAUNCH)?),
                draft => {
                    let patches =
                        draft.map_or(&state.modules[id.module].patches[field], |d| &d.patches);
                    let limit =
                        if written.proposed { resolve::TOP } else { Rank(Level::Runtime, 0) };
                    resolve::below(setting, patches, limit)
                }
            };
            next.into_iter().for_each(|next| values[field] = next);
        }
        judge(module, &values)?;
    }
    Ok(())
}

fn judge(module: &Module, values: &Values) -> Result<(), Error> {
    module
        .validate(values.iter().map(|resolved| &*resolved.value.typed))
        .map_err(|message| Error::Invalid { key: module.mount.path.clone(), message, help: None })
}

fn adopt(state: &mut State, id: SettingId, draft: Draft) {
    let module = &mut state.modules[id.module];
    if draft.choice.is_some() {
        module.staged.retain(|field| *field != id.field);
        module.staged.extend(draft.staged.then_some(id.field));
        let outdated = |problem: &Problem| {
            problem.rank == Some(player::RANK)
                && problem.key.as_ref().is_some_and(|key| is_within(key, draft.setting.key()))
        };
        let lists = state.layers.iter_mut().map(|(_, problems)| problems);
        lists.chain([&mut module.warnings]).for_each(|list| list.retain(|p| !outdated(p)));
    }
    module.patches[id.field] = draft.patches;
}
