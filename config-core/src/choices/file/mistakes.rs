//! What is wrong with a file of choices, other than its values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reading::{Damage, ReadFile, is_garbled};
use crate::choices::contents::{Contents, IGNORE_SHARED, RESETS};
use crate::choices::import_mark::{IMPORTED, IMPORTING};
use crate::choices::player::NAME_KEY;
use crate::choices::store::remark;
use crate::choices::versions::{BASE, VersionTable, version_held_by};
use crate::declare::VERSION;
use crate::declare::{SettingId, SettingInfo};
use crate::registry::Registry;
use crate::stack::finding::{Finding, Seriousness};
use crate::stack::versions::upgrade;
use crate::stack::{Content, Layer, LayerReader, Patch, Source, Tags};
use crate::value::{Path, ProblemKind, Text, Value, ValueError, path};

pub(super) fn mistakes(registry: &Registry, file: &ReadFile, is_of_device: bool) -> Vec<Finding> {
    let mut misplaced = Vec::new();
    let mut sink = |id, patch: Patch| {
        let setting = registry.setting(id);
        let reason = if !setting.is_persistent() {
            "has no effect here: it is not one of the player's choices"
        } else if is_of_device && !setting.is_per_device() {
            "has no effect here: it is kept for the player, and not for the device"
        } else {
            return;
        };
        misplaced.push(not_kept(setting, &patch, reason));
    };
    let Some(document) = file.document() else {
        return read_choices(registry, &file.layer, &mut sink);
    };
    let (mut findings, source) = (damage(file), Arc::new(file.layer.source(None)));
    let mut contents = file.contents(registry.modules.clone());
    let typed = document.typed_for(&registry.modules).map(Arc::new);
    for (holder, mut root) in in_force(&mut contents) {
        // Some mistakes show only with the types. They are told once, with the top level.
        let document = typed.as_ref().filter(|_| holder.is_none()).unwrap_or(document);
        let content =
            Content::ChoiceText(document.clone(), root.make_table().clone(), holder).into();
        let layer = Layer { content, ..file.layer.clone() };
        findings
            .extend(LayerReader::new(registry, &Tags::default(), &mut sink).read(&layer).findings);
    }
    for module in &registry.versioned {
        findings.extend(
            contents.of_module(module).failures.iter().map(|it| at_key(&source, it.clone())),
        );
    }
    // A choice stays under its former key, where an older build finds it too. That is no mistake.
    findings.retain(|finding| !matches!(finding.error.kind, ProblemKind::Renamed { .. }));
    findings.extend(misplaced);
    findings
}

/// The choices that this build reads, migrated and without marks such as `$base`. They are grouped by the
/// table of the file that holds them, such as `$v2`, with `None` for the top level.
fn in_force(contents: &mut Contents) -> BTreeMap<Option<Text>, Value> {
    let mut plain = without_marks(&contents.root);
    let mut roots = BTreeMap::<_, Value>::new();
    for module in contents.modules().to_vec() {
        let own = contents.of_module(&module);
        let (Some(newest), mut choices) = (own.newest.clone(), own.choices.clone()) else {
            continue;
        };
        let place = |name: &str| [&module.section()[..], &[name.into()]].concat();
        [BASE, IGNORE_SHARED, RESETS].into_iter().for_each(|mark| plain.put(&place(mark), None));
        if own.older.is_none() && newest.holder.is_none() {
            continue;
        }
        let stored = contents.versions(&module).values(&VersionTable { holder: None, ..newest });
        stored
            .keys()
            .map(Text::as_str)
            .chain([VERSION])
            .for_each(|name| plain.put(&place(name), None));
        choices.retain(|name, _| !name.starts_with('$'));
        let root = if newest.holder.is_some() {
            roots.entry(newest.holder).or_default()
        } else {
            &mut plain
        };
        choices.iter().for_each(|(name, choice)| root.put(&place(name), Some(choice.clone())));
    }
    roots.insert(None, plain);
    roots
}

fn without_marks(root: &Value) -> Value {
    let mut root = root.clone();
    let is_mark = |name: &str| {
        [NAME_KEY, IMPORTED, IMPORTING].contains(&name) || version_held_by(name).is_some()
    };
    root.make_table().retain(|name, _| !is_mark(name));
    root
}

fn damage(file: &ReadFile) -> Vec<Finding> {
    let (name, source) = (&file.layer.name, Arc::new(file.layer.source(None)));
    let message = match file.damage {
        None => return Vec::new(),
        Some(Damage::Zeros) => format!(
            "{name} has zeros in the place of text, as after a power cut, and the choices there are lost; the next write keeps a copy as {name}.damaged"
        ),
        Some(Damage::NotUtf8) => {
            format!("{name} has bytes that are not UTF-8, so it is not written: save it as UTF-8")
        }
    };
    let mut findings = vec![remark(None, ValueError::new(ProblemKind::NotText, message))];
    if let (Some(document), Some(Damage::NotUtf8)) = (file.document(), file.damage) {
        let (root, garbled) =
            (Value::Table(document.root.clone()), std::cell::RefCell::new(Vec::new()));
        root.without(&|path| {
            is_garbled(&root, path).then(|| garbled.borrow_mut().push(path.to_vec())).is_some()
        });
        let error =
            ValueError::new(ProblemKind::NotText, "is passed over, since it is not UTF-8 text");
        findings.extend(
            garbled.into_inner().into_iter().map(|path| at_key(&source, (path, error.clone()))),
        );
    }
    findings
}

/// Gives `sink` each value of a game's old settings file, migrated from version 1 if it names none.
pub(crate) fn read_choices(
    registry: &Registry,
    file: &Layer,
    sink: &mut dyn FnMut(SettingId, Patch),
) -> Vec<Finding> {
    let file = &file.typed_for(&registry.modules);
    let (source, mut findings) = (Arc::new(file.source(None)), Vec::new());
    let mut migrated = |root: &crate::value::Table, guessed: Option<&Value>| {
        let mut root = without_marks(&Value::Table(root.clone()));
        for module in &registry.versioned {
            let failures = upgrade(module, &mut root, &[Path::new()], 1, guessed).failures;
            findings.extend(failures.into_iter().map(|failure| at_key(&source, failure)));
        }
        root.make_table().clone()
    };
    let contents = match &*file.content {
        Content::Document(document) if !file.content.is_broken() => {
            vec![Content::ChoiceText(
                document.clone(),
                migrated(&document.root, document.guessed.as_ref()),
                None,
            )]
        }
        Content::Document(document) => {
            vec![Content::ChoiceText(document.clone(), Default::default(), None)]
        }
        Content::Provided(provided) => {
            provided.profiles.iter().map(|root| Content::Tree(migrated(root, None))).collect()
        }
        Content::Unreadable(_, error) => {
            let message = format!("{}: {}", file.name, error.message());
            return vec![remark(None, error.clone().with_message(message))];
        }
        _ => Vec::new(),
    };
    for content in contents {
        let layer = Layer { content: content.into(), ..file.clone() };
        findings.extend(LayerReader::new(registry, &Tags::default(), sink).read(&layer).findings);
    }
    findings
}

pub(crate) fn not_kept(setting: &SettingInfo, patch: &Patch, message: &str) -> Finding {
    let (key, error) = (
        patch.source.spelling(setting.key()),
        ValueError::new(ProblemKind::NotPersistent, message),
    );
    Finding::new(Seriousness::Notice, Some(&patch.source), error)
        .with_key(key)
        .at_key(patch.source.path_in_file(key, &[]))
}

fn at_key(source: &Arc<Source>, (path, error): (Path, ValueError)) -> Finding {
    Finding::new(Seriousness::Notice, Some(source), error)
        .with_key(&path::join("", &path))
        .at_key(path)
}
