//! The registered save keys of a release, and what has become of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use foldhash::HashMap;

use super::examples::{examples, spelled_out};
use super::findings::Findings;
use super::record::{Release, ReleasedSave};
use crate::userdata::{Fate, Options};
use crate::value::bounds::Bounds;
use crate::value::check::Check;
use crate::value::diff::part_names;
use crate::value::shape::{Form, Shape};
use crate::value::{Text, Value};

pub(super) fn record(options: &Options, release: &mut Release) {
    release.data_version = options.version();
    for (name, key) in &options.keys {
        let (shape, mut save) =
            ((key.shape)(), ReleasedSave { examples: Vec::new(), refused: Vec::new() });
        // A store checks no lengths, so the longest texts and lists would show nothing.
        let all = examples(&shape, &Bounds::NONE, None).into_iter();
        for example in all.filter(|example| spelled_out(example, 0).is_none()) {
            match (key.store)(&example) {
                Some(bytes) => save.examples.push((example, BASE64.encode(bytes))),
                None if Check::of_whole(&shape, &Bounds::NONE, &example).is_usable() => {
                    save.refused.push(example)
                }
                None => {}
            }
        }
        release.saves.insert((*name).to_owned(), save);
    }
}

pub(super) fn compare(options: &Options, release: &Release, findings: &mut Findings) {
    let version = release.data_version;
    if options.version() < version {
        let now =
            format!("the game knows only version {}, and refuses the store", options.version());
        let example = Value::from(&*format!("saves of version {version}"));
        return findings.stops_start("userdata", Some(&example), &now, "keep every `migration`");
    }
    let migrate =
        format!("convert the old values in a `migration({}, …)`", version.saturating_add(1));
    for (name, old) in &release.saves {
        // What each example is read as, to find two that can no longer be told apart.
        let mut read_as = HashMap::default();
        for (example, stored) in &old.examples {
            let Ok(bytes) = BASE64.decode(stored) else {
                findings.cannot_tell(
                    name,
                    "the release's example is damaged",
                    "restore the release's file",
                );
                continue;
            };
            match options.fate_of(name, &bytes, version) {
                Fate::Migrated => {}
                Fate::Unregistered => {
                    let fix = "register the key, or move or remove it in a migration";
                    findings.loses_data(name, example, "no registered key has this name", fix);
                }
                Fate::Misfit(why) => {
                    let fix = format!("give a new field `#[serde(default)]`, or {migrate}");
                    findings.loses_data(name, example, &format!("it fails: {why}"), &fix);
                }
                Fate::MigrationFails(why) => {
                    let why = format!("a migration fails on a store that has only this key: {why}");
                    findings.cannot_tell(name, &why, "try it on a whole save of the release");
                }
                Fate::Read(new) => {
                    let twin = read_as.insert(new.to_string(), (example, stored));
                    let twin = twin.filter(|(_, other)| *other != stored);
                    if let Some(part) =
                        twin.and_then(|(twin, _)| dropped_part([example, twin], &new))
                    {
                        let fix = format!(
                            "keep it, under a `#[serde(alias)]` if it is renamed, or {migrate}"
                        );
                        findings.loses_data(
                            name,
                            example,
                            &format!("its `{part}` is dropped"),
                            &fix,
                        );
                    }
                }
            }
        }
        if let Some(key) = options.keys.get(name.as_str()) {
            let shape = (key.shape)();
            if old.refused.iter().any(|it| !Check::of_whole(&shape, &Bounds::NONE, it).is_usable())
            {
                let why = "its type has changed, and its own code decided which values were stored";
                findings.cannot_tell(name, why, "try a save of the release");
            } else if key.is_traced && !old.refused.is_empty() && has_opaque_part(&shape) {
                let why = "serde does not tell what a part of its type holds";
                let fix = "derive `JsonSchema`, and name the key with `register_with_schema`";
                findings.cannot_tell(name, why, fix);
            }
        }
    }
}

fn has_opaque_part(shape: &Shape) -> bool {
    match shape.bare() {
        Form::Any => true,
        Form::List { leading, rest, .. } => {
            leading.iter().chain(rest).any(|it| has_opaque_part(it))
        }
        Form::Struct { fields, .. } => fields.iter().any(|it| has_opaque_part(&it.shape)),
        Form::Map { values: part, .. } | Form::Variant { data: part, .. } => has_opaque_part(part),
        Form::OneOf { options, .. } => options.iter().any(|it| has_opaque_part(it)),
        _ => false,
    }
}

/// A field in which two old values differ, and that `new` lacks, although both are read as `new`.
/// Serde passes over an unknown field without a word, and this is how that shows.
fn dropped_part([first, second]: [&Value; 2], new: &Value) -> Option<Text> {
    part_names(first, second).into_iter().find_map(|name| {
        let old = [first.child(&name)?, second.child(&name)?];
        match new.child(&name) {
            _ if old[0] == old[1] => None,
            Some(part) => dropped_part(old, part),
            None => Some(name),
        }
    })
}
