//! What is wrong with a file of choices, other than its values.

use std::sync::Arc;

use super::player::NAME_KEY;
use super::store::{IMPORTED, remark};
use super::table::content;
use crate::declare::{Registry, SettingId, SettingInfo};
use crate::stack::finding::{Finding, Gravity};
use crate::stack::versions::upgrade;
use crate::stack::{Content, Layer, Patch, Reader, Tags};
use crate::value::{Path, ProblemKind, ValueError, path};

pub(super) fn mistakes(registry: &Registry, file: &Layer, is_of_device: bool) -> Vec<Finding> {
    let mut misplaced = Vec::new();
    let mut findings = read_choices(registry, file, &mut |id, patch| {
        let setting = registry.setting(id);
        if !setting.is_persistent() {
            misplaced.push(not_kept(
                setting,
                &patch,
                "has no effect here: it is not one of the player's choices",
            ));
        } else if is_of_device && !setting.is_per_device() {
            misplaced.push(not_kept(
                setting,
                &patch,
                "has no effect here: it is kept for the player, and not for the device",
            ));
        }
    });
    findings.extend(misplaced);
    findings
}

/// Gives `sink` each value of a file of choices, migrated from version 1 if it names none.
pub(crate) fn read_choices(
    registry: &Registry,
    file: &Layer,
    sink: &mut dyn FnMut(SettingId, Patch),
) -> Vec<Finding> {
    let file = &file.typed_for(&registry.modules);
    let document = match &*file.content {
        Content::Document(document) => document,
        Content::Unreadable(_, error) => {
            let message = format!("{}: {}", file.name, error.message());
            return vec![remark(None, error.clone().with_message(message))];
        }
        _ => return Vec::new(),
    };
    let (source, mut findings) = (Arc::new(file.source(None)), Vec::new());
    let mut root = content(file).unwrap_or_default();
    [NAME_KEY, IMPORTED].into_iter().for_each(|mark| root.put(&[mark.into()], None));
    for module in &registry.versioned {
        for (key, error) in upgrade(module, &mut root, &[Path::new()], 1).failures {
            let finding = Finding::new(Gravity::Notice, Some(&source), error);
            findings.push(finding.with_key(&path::join("", &key)).at_key(key));
        }
    }
    let content = Content::ChoiceText(document.clone(), root.make_table().clone()).into();
    findings.extend(
        Reader::new(registry, &Tags::default(), sink)
            .read(&Layer { content, ..file.clone() })
            .findings,
    );
    findings
}

pub(crate) fn not_kept(setting: &SettingInfo, patch: &Patch, message: &str) -> Finding {
    let (key, error) = (
        patch.source.spelling(setting.key()),
        ValueError::new(ProblemKind::NotPersistent, message),
    );
    Finding::new(Gravity::Notice, Some(&patch.source), error).with_key(key).at_key(path::split(key))
}
