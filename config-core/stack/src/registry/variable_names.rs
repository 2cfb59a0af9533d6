//! The environment variable of each key, without the game's prefix.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::declare::Module;
use crate::declare::SettingId;
use crate::declare::variable_name;

/// Finds settings by their variables.
///
/// Few variables are ever looked up, so this knows only how each module's variables begin. A module
/// works out the rest when it is first asked.
#[derive(Clone, Default)]
pub(super) struct VariableNames {
    /// By the variables' start, which is `VIEW_SHADOWS_` for the section `view.shadows`.
    modules: HashMap<Box<str>, SmallVec<[usize; 1]>>,
    former_keys: HashMap<Box<str>, (SettingId, String)>,
}

impl VariableNames {
    /// Adds the last of `modules`. Fails if two settings would then share a variable, unless they `may_share`.
    pub fn add_module(&mut self, modules: &[Arc<Module>], may_share: bool) -> Result<(), String> {
        let Some((module, earlier)) = modules.split_last() else { return Ok(()) };
        let (index, path) = (earlier.len(), &module.mount.path);
        let start = if path.is_empty() { String::new() } else { variable_name(path) + "_" };

        // `a.b_c` and `a_b.c` collide, but only where one section's variables begin as another's do.
        let has_neighbours = self.modules.contains_key(&*start)
            || starts(&start).any(|outer| self.modules.get(outer).is_some_and(|m| !m.is_empty()));
        self.note_starts(&start);
        self.modules.entry(start.into()).or_default().push(index);

        if !may_share && (has_neighbours || module.mount.declaration.has_similar_keys) {
            for (field, setting) in module.settings.iter().enumerate() {
                self.check(modules, setting.key(), SettingId { module: index, field })?;
            }
        }
        Ok(())
    }

    pub fn add_former_key(
        &mut self,
        modules: &[Arc<Module>],
        key: String,
        id: SettingId,
    ) -> Result<(), String> {
        self.check(modules, &key, id)?;
        let name = variable_name(&key);
        self.note_starts(&name);
        self.former_keys.entry(name.into()).or_insert((id, key));
        Ok(())
    }

    /// Each setting that has the variable `name`, with the present or former key that gives it.
    pub fn owners<'a>(
        &'a self,
        modules: &'a [Arc<Module>],
        name: &'a str,
    ) -> impl Iterator<Item = (SettingId, &'a str)> {
        let in_modules = starts(name).flat_map(move |start| {
            let candidates = self.modules.get(start).into_iter().flatten();
            candidates.filter_map(move |&module| {
                let field = modules[module].field_of_variable(&name[start.len()..])?;
                Some((SettingId { module, field }, modules[module].settings[field].key()))
            })
        });
        in_modules.chain(self.former_keys.get(name).map(|(id, key)| (*id, key.as_str())))
    }

    /// A key that only changed its spelling may keep its variable.
    fn check(&self, modules: &[Arc<Module>], key: &str, id: SettingId) -> Result<(), String> {
        let name = variable_name(key);
        match self.owners(modules, &name).find(|(owner, _)| *owner != id) {
            Some((_, other)) => Err(format!(
                "`{other}` and `{key}` would share the environment variable {name}: rename one"
            )),
            None => Ok(()),
        }
    }

    /// Records each prefix of `name` that ends in `_`, and the empty one. A module added later with such a
    /// prefix then knows to check its keys for collisions.
    fn note_starts(&mut self, name: &str) {
        for start in starts(name).filter(|start| *start != name) {
            if !self.modules.contains_key(start) {
                self.modules.insert(start.into(), SmallVec::new());
            }
        }
    }
}

/// `VIEW_FAR_PLANE` gives the empty text, `VIEW_` and `VIEW_FAR_`.
fn starts(name: &str) -> impl Iterator<Item = &str> {
    let ends = name.bytes().enumerate().filter(|(_, byte)| *byte == b'_');
    [""].into_iter().chain(ends.map(|(at, _)| &name[..=at]))
}
