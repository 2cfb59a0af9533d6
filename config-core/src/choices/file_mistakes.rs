//! What is wrong with a file of choices, other than its values.

use std::sync::Arc;

use super::player::NAME_KEY;
use super::store::remark;
use super::table::content;
use crate::declare::{Registry, SettingId};
use crate::stack::finding::{Finding, Gravity};
use crate::stack::versions::upgrade;
use crate::stack::{Content, Layer, Patch, Reader, Tags};
use crate::value::{Path, ProblemKind, ValueError, path};

pub(super) fn mistakes(registry: &Registry, file: &Layer, is_of_device: bool) -> Vec<Finding> {
    let document = match &*file.content {
        Content::Document(document) => document,
        Content::Unreadable(_, error) => {
            let message = format!("{}: {}", file.name, error.message());
            return vec![remark(None, error.clone().with_message(message))];
        }
        _ => return Vec::new(),
    };
    let (source, mut findings) = (Arc::new(file.source(None)), Vec::new());
    let mut report = |key: Path, error| {
        let finding = Finding::new(Gravity::Notice, Some(&source), error);
        findings.push(finding.with_key(&path::join("", &key)).at_key(key));
    };
    let mut root = content(file).unwrap_or_default();
    root.put(&[NAME_KEY.into()], None);
    for module in &registry.versioned {
        let failures = upgrade(module, &mut root, &[Path::new()], 1).failures;
        failures.into_iter().for_each(|(key, error)| report(key, error));
    }
    let mut sink = |id: SettingId, patch: Patch| {
        let setting = registry.setting(id);
        let message = if !setting.is_persistent() {
            "has no effect here: it is not one of the player's choices"
        } else if is_of_device && !setting.is_per_device() {
            "has no effect here: it is kept for the player, and not for the device"
        } else {
            return;
        };
        let key = path::split(patch.source.spelling(setting.key()));
        report(key, ValueError::new(ProblemKind::NotPersistent, message));
    };
    let content = Content::ChoiceText(document.clone(), root.make_table().clone()).into();
    let reading =
        Reader::new(registry, &Tags::default(), &mut sink).read(&Layer { content, ..file.clone() });
    findings.extend(reading.findings);
    findings
}
