//! The last step of a commit, which cannot fail.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::check::Passed;
use super::module_draft::ModuleDraft;
use super::{Commit, Committed};
use crate::config::read::changes::Change;
use crate::config::read::published::Snapshot;
use crate::declare::SettingId;

impl Commit<'_> {
    /// Shows the values to readers: the snapshots, then the handles' cells. Watchers are told last,
    /// so that one which wakes finds all of the commit there.
    pub(super) fn publish(self, Passed { modules, warnings }: Passed) -> Committed {
        let published = self.config.published();
        let mut committed = Committed { warnings, ..Committed::default() };
        let mut resolved_ids = Vec::new();
        let mut state = self.config.state();
        for ((module, draft), resolved) in self.modules.into_iter().zip(modules) {
            committed
                .readonly
                .extend(draft.readonly_fields().map(|field| SettingId { module, field }));
            let ModuleDraft { stack, running, settings, inactive, .. } = draft;

            let (mut values, changes_before) = (running.values.clone(), committed.changed.len());
            for (field, value) in resolved.values {
                let id = SettingId { module, field };
                if !stack.module.settings[field].are_equal(&values[field].value, &value.value) {
                    committed.changed.push(id);
                }
                // An equal value is stored too: it may differ in what `==` ignores, such as order.
                resolved_ids.push((id, value.value.typed.clone()));
                values[field] = value;
            }
            let version = running.version + u64::from(committed.changed.len() > changes_before);
            published.module(module).current.store(Arc::new(Snapshot { version, values }));

            // Dropping the draft's reference first lets `make_mut` change the stack in place, without a copy.
            drop(stack);
            let stack = Arc::make_mut(&mut state.stack.modules[module]);
            for (field, mut draft) in settings {
                draft.patches.set_likely_value(None);
                stack.fields[field] = draft.patches;
            }
            stack.findings = resolved.findings;
            if let Some(inactive) = inactive {
                stack.inactive = inactive;
            }
        }
        self.removed_layers.into_iter().for_each(|layer| state.stack.remove_layer(layer));
        self.added_layers
            .into_iter()
            .for_each(|(layer, findings)| state.stack.add_layer(layer, findings));
        if let Some(tags) = self.tags {
            state.stack.tags = tags;
        }
        self.config.inner.revision.fetch_add(1, Ordering::Release);

        for (id, value) in resolved_ids {
            state.cells.get(&id).into_iter().for_each(|cell| cell.store(value.clone()));
        }
        committed
            .changed
            .iter()
            .filter_map(|id| state.cells.get(id))
            .for_each(|cell| cell.announce());
        let change = |id: &SettingId| Change::new(published.setting(*id), &published.current(*id));
        state.subscribers.send(committed.changed.iter().map(change));
        committed
    }
}
