//! The parts of a file beside its own values: `when`, `conditions` and `presets`.

use std::sync::Arc;

use foldhash::HashSet;

use super::condition::Condition;
use super::{LayerReader, not_a_table};
use crate::declare::CONDITIONS;
use crate::declare::{PRESETS, SettingId, WHEN};
use crate::finding::{Finding, Seriousness};
use crate::layer::Layer;
use crate::policy::LayerKind;
use crate::registry::{Entry, is_within};
use crate::source::{Origin, PresetRole, Source};
use crate::value::suggest::{did_you_mean, nearest};
use crate::value::{Path, ProblemKind, Table, Text, Value, ValueError};

impl LayerReader<'_> {
    /// The file's own values, then its `when` sections in the order of the tags, then its presets.
    pub(crate) fn file(&mut self, layer: &Layer, source: &Arc<Source>, root: &Table) {
        let root = &self.upgraded(source, root);
        self.file_root = None;
        self.top_level(source, root);
        self.file_root = Some(Value::Table(root.clone()));
        let registry = self.registry;
        let part = |name| root.get(name).filter(|_| registry.is_reserved(name));
        let mut table = |name| part(name).and_then(|value| self.table(source, name, value));
        let (tagged, conditions, presets) = (table(WHEN), table(CONDITIONS), table(PRESETS));

        let conditions = conditions.map_or(Vec::new(), |all| self.conditions(source, all));
        self.check_uses(source, &conditions, tagged);
        if let Some(tagged) = tagged {
            self.tagged_sections(layer, &conditions, tagged);
        }
        for (key, variants) in presets.into_iter().flat_map(Table::iter) {
            self.preset(source, key, variants);
        }
    }

    fn tagged_sections(&mut self, layer: &Layer, conditions: &[Condition], tagged: &Table) {
        let tags = self.tags.for_file(conditions);
        let on: HashSet<&str> = tags.iter().map(|tag| tag.name).collect();
        let off = tagged.keys().filter(|name| !on.contains(name.as_str()));
        let on = tags.iter().map(|tag| (tag.name, tag.is_on, tag.is_on_at_start));
        for ((name, is_active, is_active_at_start), section) in
            on.chain(off.map(|name| (name.as_str(), false, false))).zip(1..)
        {
            let Some(sections) = tagged.get(name) else { continue };
            let source =
                Source { is_active, is_active_at_start, section, ..layer.source(Some(name)) };
            let source = Arc::new(source);
            if let Some(sections) = self.table(&source, "", sections) {
                self.top_level(&source, sections);
            }
        }
    }

    fn conditions(&mut self, source: &Arc<Source>, all: &Table) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for (name, given) in all.iter() {
            let mut errors = Vec::new();
            let condition = Condition::read(name, given, &mut errors);
            let unreadable =
                condition.unreadable(&self.tags.facts).map(|it| (Seriousness::Notice, it));
            let errors: Vec<_> =
                errors.into_iter().map(|it| (Seriousness::Invalid, it)).chain(unreadable).collect();
            conditions.push(condition);
            for (seriousness, error) in errors {
                let path = [&[CONDITIONS.into(), name.clone()], &error.path[..]].concat();
                self.report_at(seriousness, source, path, error);
            }
        }
        conditions
    }

    /// Reports each condition that no `when` section uses, and each `when` section that looks like a misspelt
    /// condition. Any name is a valid tag, so a section is reported only if its name is close to a condition's.
    fn check_uses(
        &mut self,
        source: &Arc<Source>,
        conditions: &[Condition],
        tagged: Option<&Table>,
    ) {
        let names: HashSet<&str> = conditions.iter().map(|condition| &*condition.name).collect();
        for Condition { name, .. } in conditions {
            if !tagged.is_some_and(|tagged| tagged.contains(name)) {
                let error =
                    ValueError::new(ProblemKind::UnusedCondition, "no section uses this condition");
                let error = error.with_help(Some(format!("add `{WHEN}.{name}`, or remove it")));
                self.report_at(
                    Seriousness::Unknown,
                    source,
                    vec![CONDITIONS.into(), name.clone()],
                    error,
                );
            }
        }
        let tags = self.tags;
        let is_known = |tag: &str| {
            names.contains(tag) || tags.built_in.iter().chain(&tags.given).any(|known| known == tag)
        };
        for tag in tagged.into_iter().flat_map(Table::keys).filter(|tag| !is_known(tag)) {
            let is_close =
                |name: &&str| strsim::damerau_levenshtein(name, tag) <= tag.len() / 4 + 1;
            if names.is_empty() || !self.may_suggest() {
                break;
            }
            if let Some(meant) = conditions.iter().map(|it| it.name.as_str()).find(is_close) {
                let error =
                    ValueError::unknown_key(Some(meant)).with_message("no condition has this name");
                self.report_at(Seriousness::Unknown, source, vec![WHEN.into(), tag.clone()], error);
            }
        }
    }

    /// The tables of one preset. Their patches are not active: `presets.rs` copies the chosen ones.
    fn preset(&mut self, source: &Arc<Source>, key: &Text, variants: &Value) {
        let (registry, path) = (self.registry, vec![PRESETS.into(), key.clone()]);
        let choice = match self.preset_choice(source, key) {
            Ok(choice) => choice,
            Err(_) if registry.sections.is_open(key) && registry.locate(key).is_none() => return,
            Err(error) => return self.report_at(Seriousness::Invalid, source, path, error),
        };
        let Some(variants) = variants.as_table() else {
            return self.report_at(Seriousness::Invalid, source, path, not_a_table());
        };
        let setting = registry.setting(choice);
        for (variant, values) in variants.iter() {
            let path = [&path[..], std::slice::from_ref(variant)].concat();
            let choices = setting.choices();
            if !choices.contains(&variant.as_str()) {
                let suggestion = nearest(variant, choices.iter().copied());
                let message = format!("`{key}` has no such choice, only {}", choices.join(", "));
                let kind = ProblemKind::UnknownChoice {
                    choices: choices.iter().map(|choice| (*choice).to_owned()).collect(),
                    suggestion: suggestion.map(str::to_owned),
                };
                let error = ValueError::new(kind, message).with_help(suggestion.map(did_you_mean));
                self.report_at(Seriousness::Invalid, source, path, error);
            } else if let Some(values) = values.as_table() {
                let table = Source {
                    origin: Origin::Preset {
                        key: key.as_str().into(),
                        name: variant.as_str().into(),
                    },
                    is_active: false,
                    is_active_at_start: false,
                    preset: Some(PresetRole::Table { choice }),
                    ..Source::clone(source)
                };
                self.top_level(&Arc::new(table), values);
            } else {
                self.report_at(Seriousness::Invalid, source, path, not_a_table());
            }
        }
    }

    fn preset_choice(&self, source: &Source, key: &str) -> Result<SettingId, ValueError> {
        let registry = self.registry;
        if source.layer.kind != LayerKind::File {
            let message = "a preset's tables come only from settings files";
            return Err(ValueError::new(ProblemKind::BadPreset, message));
        }
        match registry.sections.entry(key) {
            Some(Entry::Setting(id)) if registry.setting(id).is_preset() => Ok(id),
            _ => {
                let keys = || registry.presets.iter().map(|id| registry.setting(*id).key());
                let error = ValueError::unknown_key(nearest(key, keys()));
                let mut error = error.with_message("no setting of this name is a `preset`");
                if let Some(whole) = keys().find(|whole| is_within(whole, key)) {
                    error.help = Some(format!("write its whole key in quotes: \"{whole}\""));
                }
                Err(error)
            }
        }
    }

    pub(crate) fn report_at(
        &mut self,
        seriousness: Seriousness,
        source: &Arc<Source>,
        path: Path,
        error: ValueError,
    ) {
        let key = crate::value::path::join("", &path);
        self.report(seriousness, || {
            Finding::new(seriousness, Some(source), error).with_key(&key).at_key(path)
        });
    }
}
