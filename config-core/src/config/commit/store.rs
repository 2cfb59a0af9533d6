//! Hands the choices of a commit that has passed to their stores.

use super::Commit;
use super::module_draft::ModuleDraft;
use crate::Error;
use crate::choices::ChoiceEdit;
use crate::value::Order;

impl Commit<'_> {
    pub(super) fn store_choices(&mut self) -> Result<(), Error> {
        let choices = &self.config.inner.choices;
        if let Some(player) = self.new_player.take() {
            choices.settle(&player, &self.config.registry().modules);
            choices.switch_to(player);
        }
        let mut edits = Vec::new();
        for ModuleDraft { stack, settings, .. } in self.modules.values_mut() {
            let (module, mut hidden) = (&stack.module, Vec::new());
            for (field, draft) in settings {
                let Some(choice) = draft.choice.take() else { continue };
                let (setting, layer) = (&module.settings[*field], choice.source.layer);
                let name = setting.field.key;
                for path in &choice.hidden_beneath {
                    hidden.push((layer, [&[name.into()], &path[..]].concat()));
                }
                // A reset is also for what the running game does not have: a choice that a file has gained
                // since it was read, that cannot be migrated, or that the safe start has taken back.
                if choice.has_changed || !choice.touched.is_empty() && choices.takes_writes(layer) {
                    let stored = draft.patches.iter().find(|patch| patch.is_of(layer));
                    let (choice, touched) = (stored.map(|it| it.given(setting)), choice.touched);
                    edits.push((
                        layer,
                        ChoiceEdit { module: module.clone(), name, choice, touched },
                    ));
                }
            }
            hidden.order_by_key(|(layer, _)| layer.rank());
            for of_layer in hidden.chunk_by(|a, b| a.0 == b.0) {
                let (layer, keys) = (of_layer[0].0, of_layer.iter().map(|it| it.1.clone()));
                edits.push((layer, choices.ignoring(layer, module, keys.collect())?));
            }
        }
        if edits.is_empty() { Ok(()) } else { choices.edit(edits) }
    }
}
