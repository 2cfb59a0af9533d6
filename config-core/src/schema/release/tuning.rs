//! What the game of an earlier release would make of a tuning file.
//!
//! Its loader is not at hand, but its examples are: the ends of each range, and each variant and field.

use foldhash::HashSet;

use super::examples::REPEAT;
use super::record::{Mark, Release};
use crate::declare::CONDITIONS;
use crate::declare::{PRESETS, SettingInfo, WHEN};
use crate::format::Document;
use crate::schema::Schemas;
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::stack::versions::{roots_of_file, version_in};
use crate::stack::{Content, Layer, LayerId, LayerKind, Mode, excludes_version};
use crate::value::{ProblemKind, Text, Value, ValueError};
use crate::{Error, Problem};

impl Schemas {
    /// Each of the two is a name with its text. Today's game must have taken the tuning.
    pub(crate) fn tuning_for_release(
        &self,
        tuning: (&str, &[u8]),
        (name, release): (&str, &str),
    ) -> Result<Vec<Problem>, Error> {
        let release = Release::parse(release)?;
        let content = Content::text(&tuning.0.into(), tuning.1);
        let Content::Document(document) = &content else { return Ok(Vec::new()) };
        let (file, left_out) =
            (Value::Table(document.root.clone()), sections_not_for(document, name));
        let layer = Layer {
            id: LayerId::new(LayerKind::File, 0),
            name: tuning.0.into(),
            content: content.into(),
        };
        let (source, mut findings) = (layer.source(None).into(), Vec::new());
        for place in roots_of_file(&file, self.registry.is_reserved(PRESETS)) {
            let is_left_out =
                matches!(&place[..], [when, tag] if when == WHEN && left_out.contains(tag));
            let Some(root) = file.at(&place).filter(|_| !is_left_out) else { continue };
            for module in &self.registry.modules {
                let stamp =
                    [root, &file].into_iter().find_map(|root| version_in(module, root).ok()?);
                let versions = Versions {
                    stamp,
                    today: module.version(),
                    released: release.version_of(&module.mount.path),
                };
                for setting in &module.settings {
                    for key in module.spellings(setting) {
                        let Some(value) = root.at(&key) else { continue };
                        let Some((seriousness, kind, fate)) =
                            fate(&release, setting, (&key.join("."), value), versions)
                        else {
                            continue;
                        };
                        let help = "put it in a section whose condition tests the fact `version`";
                        let error = ValueError::new(kind, format!("the release {name} {fate}"))
                            .with_help(Some(help.into()));
                        let finding =
                            Finding::new(seriousness, Some(&source), error).with_key(setting.key());
                        findings.push(finding.at_key([&place[..], &key].concat()));
                    }
                }
            }
        }
        Ok(list_problems(findings, Mode::Normal))
    }
}

/// Of one module.
#[derive(Clone, Copy)]
struct Versions {
    /// The tuning's `$version`.
    stamp: Option<u32>,
    today: u32,
    released: u32,
}

fn sections_not_for(document: &Document, release: &str) -> HashSet<Text> {
    let conditions = document.root.get(CONDITIONS).and_then(Value::as_table);
    let conditions = conditions.into_iter().flat_map(|all| all.iter());
    let left_out = conditions.filter(|(name, given)| excludes_version(name, given, release));
    left_out.map(|(name, _)| name.clone()).collect()
}

/// `None` if that release takes the value.
fn fate(
    release: &Release,
    setting: &SettingInfo,
    (key, value): (&str, &Value),
    versions: Versions,
) -> Option<(Seriousness, ProblemKind, String)> {
    let skipped = |why: &str| {
        Some((Seriousness::Notice, ProblemKind::NotAllowed, format!("skips it: {why}")))
    };
    match versions {
        Versions { stamp: None, today, released } if today != released => {
            let fate = format!(
                "would take it for version {released} of `{}`: give the table a `$version`",
                setting.module()
            );
            return Some((Seriousness::Invalid, ProblemKind::NoVersion, fate));
        }
        Versions { stamp: Some(stamp), released, .. } if stamp > released => {
            return skipped("the table has a later `$version`");
        }
        // Its own migration decides.
        Versions { stamp: Some(stamp), released, .. } if stamp < released => return None,
        _ => {}
    }
    let mut all = release.settings.iter();
    let Some((_, old)) =
        all.find(|(name, old)| *name == key || old.former_keys.iter().any(|it| it == key))
    else {
        return skipped("it has no such key");
    };
    // A release without any such mark may have taken every key, through `set_layer_text`.
    let has_marks = release.settings.values().any(|it| it.marks.contains(&Mark::Remote));
    if has_marks && !old.marks.contains(&Mark::Remote) {
        return skipped("it is not `remote` there");
    }
    let is_taken = old.examples.is_empty()
        || fits(value, &Vec::from_iter(&old.examples), setting.merges_entries());
    (!is_taken).then(|| {
        (Seriousness::Invalid, ProblemKind::RefusedByType, format!("refuses the value {value}"))
    })
}

/// Whether `value` lies within what the examples of one spot span.
fn fits(value: &Value, examples: &[&Value], is_map: bool) -> bool {
    let repeated = || examples.iter().filter_map(|it| it.child(REPEAT)?.child("1"));
    match value {
        Value::Null => examples.iter().any(|it| it.is_null()),
        Value::Bool(_) => examples.contains(&value),
        Value::Number(number) => {
            let numbers = || {
                examples
                    .iter()
                    .filter_map(|it| if let Value::Number(it) = it { Some(it) } else { None })
            };
            let takes_fractions = numbers().any(|it| it.as_integer().is_none());
            numbers().any(|it| it.as_f64() <= number.as_f64())
                && numbers().any(|it| it.as_f64() >= number.as_f64())
                && (takes_fractions || number.as_integer().is_some())
        }
        // Only an enum has no example of a long text.
        Value::Text(_) => examples.contains(&value) || repeated().any(|it| it.as_text().is_some()),
        Value::List(items) => {
            let lists = examples
                .iter()
                .copied()
                .chain(repeated())
                .filter_map(|it| if let Value::List(it) = it { Some(it) } else { None });
            let known: Vec<_> = lists.clone().flat_map(|list| list.values()).collect();
            lists.count() > 0 && items.values().all(|item| fits(item, &known, false))
        }
        Value::Table(members) => {
            let tables = || examples.iter().filter_map(|it| it.as_table());
            let fits_member = |(name, member): (&Text, &Value)| {
                let named: Vec<_> = tables().filter_map(|table| table.get(name)).collect();
                // A map's examples have other keys than the tuning has.
                let any =
                    || tables().flat_map(|table| table.iter().map(|(_, value)| value)).collect();
                name.starts_with('$')
                    || fits(member, &if is_map || named.is_empty() { any() } else { named }, false)
            };
            tables().count() > 0 && members.iter().all(fits_member)
        }
    }
}
