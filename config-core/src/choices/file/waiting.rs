//! The waiting file. A file of choices that does not parse is never written, so new choices go to a
//! second file beside it. They apply on top of it, and move over at the first write after it has been mended.

use std::sync::Arc;

use super::reading::ReadFile;
use crate::choices::contents::{Contents, IGNORE_SHARED, RESETS, key_list};
use crate::choices::parts::{copy_parts, rule_of};
use crate::choices::store::{ChoiceEdit, notice};
use crate::declare::Module;
use crate::stack::finding::Finding;
use crate::value::Path;

/// Makes an edit in the waiting file. A part that it takes out is listed, since the main file may still have it.
pub(super) fn add(waiting: &mut Contents, edit: &ChoiceEdit) {
    let mut resets = waiting.get_keys(&edit.module, RESETS);
    for path in
        edit.touched.iter().filter(|path| edit.choice.as_ref().and_then(|it| it.at(path)).is_none())
    {
        let key = [std::slice::from_ref(&edit.name), &path[..]].concat();
        if !resets.contains(&key) {
            resets.push(key);
        }
    }
    waiting.edit(edit);
    waiting.set(&edit.module, RESETS, key_list(&resets));
}

/// Moves what is meant for this build from `waiting` to `main`.
pub(super) fn move_over(waiting: &mut Contents, main: &mut Contents) {
    for module in waiting.modules().to_vec() {
        if !is_due(&module, main, waiting) {
            continue;
        }
        let resets = waiting.get_keys(&module, RESETS);
        for name in module.settings.iter().map(|setting| setting.name()).chain([IGNORE_SHARED]) {
            let (rule, choice) = (rule_of(&module, name), waiting.get(&module, name));
            let resets: Vec<Path> =
                resets.iter().filter(|key| key[0] == name).map(|key| key[1..].to_vec()).collect();
            if choice.is_some() || !resets.is_empty() {
                let left = copy_parts(rule, None, main.get(&module, name), &resets);
                main.set(
                    &module,
                    name,
                    copy_parts(
                        rule,
                        choice.as_ref(),
                        left,
                        &rule.changed_leaves(None, choice.as_ref()),
                    ),
                );
                waiting.set(&module, name, None);
            }
        }
        waiting.remove_tables(&module);
    }
}

pub(super) fn remark_on(
    main: &ReadFile,
    waiting: &ReadFile,
    modules: &[Arc<Module>],
) -> Option<Finding> {
    if waiting.is_absent() {
        return None;
    }
    let [mut in_main, mut in_waiting] = [main, waiting].map(|file| file.contents(modules.to_vec()));
    modules.iter().any(|module| is_due(module, &mut in_main, &mut in_waiting)).then(|| {
        let (waiting, main) = (&waiting.layer.name, &main.layer.name);
        notice(format!("{waiting} has choices that {main} could not take; they apply on top of it, and move there once it can"))
    })
}

/// Whether this build should move the module's choices from the waiting file to the main one. It does not if
/// their version is older than the main file's, since the older build that wrote them must move them into its
/// own table. Nor does it if any of them cannot be migrated.
fn is_due(module: &Arc<Module>, main: &mut Contents, waiting: &mut Contents) -> bool {
    if waiting.root.is_null() {
        return false;
    }
    let version =
        |contents: &mut Contents| contents.of_module(module).newest.as_ref().map(|it| it.version);
    let own = waiting.of_module(module);
    !own.choices.is_empty() && own.failures.is_empty() && version(waiting) >= version(main)
}
