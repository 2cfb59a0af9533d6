//! Sorts a layer's values by the settings that they belong to. It finds what is wrong with the
//! layer and its keys; the values are checked when they are folded.

pub(crate) mod condition;
mod file_parts;
pub mod provided;
pub mod text;
mod variables;

use std::sync::Arc;

use super::finding::{Finding, MAX_LISTED, Seriousness};
use super::layer::{Content, Layer, StoredChoice};
use super::patch::{Patch, PatchContent};
use super::source::{Origin, Source, SourceText};
use super::tags::Tags;
use crate::declare::VERSION;
use crate::declare::{Module, SettingId, SettingInfo, Tier, WHEN};
use crate::format::Document;
use crate::registry::{Address, Entry, Registry, SectionId};
use crate::value::merge::{MergeRule, union};
use crate::value::suggest::nearest;
use crate::value::{Order, Path, ProblemKind, Table, Text, Value, ValueError};

const SCHEMA: &str = "$schema";

/// How many unknown keys in a layer get a "did you mean", since each suggestion searches all keys. In a game
/// with over 10,000 settings, each search counts as several.
const MAX_SUGGESTIONS: usize = 50;

/// What a layer says besides its patches.
#[derive(Default)]
pub struct Reading {
    /// A table of the keys that no module declares.
    pub undeclared: Value,
    pub findings: Vec<Finding>,
}

pub struct LayerReader<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) tags: &'a Tags,
    /// The sections to read, if not all.
    only_sections: Option<Vec<String>>,
    /// The whole file, while its `when` sections and presets are read. They inherit its `$version`s.
    pub(crate) file_root: Option<Value>,
    /// Takes the patches as they are found.
    sink: &'a mut dyn FnMut(SettingId, Patch),
    reading: Reading,
    /// How many findings there were of each [`Seriousness`], listed or not.
    counts: [usize; 4],
    suggestions_left: usize,
    /// Whether to read frozen settings as if they were not frozen.
    pub reads_frozen_settings: bool,
}

impl<'a> LayerReader<'a> {
    pub fn new(
        registry: &'a Registry,
        tags: &'a Tags,
        sink: &'a mut dyn FnMut(SettingId, Patch),
    ) -> Self {
        let (only_sections, file_root, reading, counts, reads_frozen_settings) = Default::default();
        let suggestions_left = MAX_SUGGESTIONS;
        Self {
            registry,
            tags,
            only_sections,
            file_root,
            sink,
            reading,
            counts,
            suggestions_left,
            reads_frozen_settings,
        }
    }

    /// Reads only the sections that can hold keys of `module`, and suggests nothing, so that adding
    /// one module costs no pass over all the others.
    pub fn only_for(mut self, module: &Module) -> Self {
        let former = module.all_former_keys().into_iter();
        let sections = former.map(|(_, key)| key.rsplit_once('.').unwrap_or_default().0.to_owned());
        let mut sections: Vec<_> = sections.chain([module.mount.path.clone()]).collect();
        // A section that lies in another is read with that one.
        sections.order();
        sections.dedup_by(|later, earlier| crate::registry::is_within(later, earlier));
        (self.only_sections, self.suggestions_left) = (Some(sections), 0);
        self
    }

    pub fn read(mut self, layer: &Layer) -> Reading {
        // A late module is the last one.
        let first = if self.only_sections.is_some() { self.registry.modules.len() - 1 } else { 0 };
        let untyped = layer;
        let layer = match &*layer.content {
            Content::Document(document) if document.has_guesses => {
                &layer.typed_for(&self.registry.modules[first..])
            }
            _ => layer,
        };
        let source = Arc::new(layer.source(None));
        match &*layer.content {
            Content::Nothing => {}
            Content::Document(document) => {
                self.syntax_errors(&source, document, untyped);
                self.file(layer, &source, &document.root);
            }
            Content::ChoiceText(document, root, version_table) => {
                self.syntax_errors(&source, document, untyped);
                self.top_level(&in_table(&source, version_table), root);
            }
            Content::Provided(provided) => {
                provided.profiles.iter().for_each(|root| self.file(layer, &source, root));
            }
            Content::Tree(root) => self.top_level(&source, root),
            Content::Variables { prefix, variables } => self.variables(layer.id, prefix, variables),
            Content::UrlQuery { parameters, allowed } => {
                parameters
                    .iter()
                    .for_each(|(key, text)| self.parameter(&source, key, text, allowed));
            }
            Content::Overrides(assignments) => {
                assignments.iter().for_each(|assignment| self.assignment(&source, assignment));
            }
            Content::Limits(limits) => {
                for (Address { id, path, .. }, bounds) in limits {
                    let (source, content) =
                        (source.clone(), PatchContent::Limit(Box::new(*bounds)));
                    (self.sink)(*id, Patch { source, path: path.clone(), content });
                }
            }
            Content::Choices(choices, _) => {
                for StoredChoice { id, value, version_table } in choices {
                    let address = Address { id: *id, path: Path::new(), former_key: None };
                    self.take(
                        &in_table(&source, version_table),
                        address,
                        PatchContent::Value(value.clone()),
                    );
                }
            }
            Content::Unreadable(seriousness, error) => {
                self.report(*seriousness, || {
                    Finding::new(*seriousness, Some(&source), error.clone())
                });
            }
        }
        for seriousness in [Seriousness::Invalid, Seriousness::Unknown, Seriousness::Notice] {
            let unlisted = self.counts[seriousness as usize].saturating_sub(MAX_LISTED);
            if unlisted > 0 {
                self.reading.findings.push(Finding::unlisted(seriousness, &source, unlisted));
            }
        }
        self.reading
    }

    /// Counts a finding, but calls `finding` only for the first `MAX_LISTED` of each seriousness, so that a
    /// file full of mistakes does not build a message for each.
    pub(crate) fn report(&mut self, seriousness: Seriousness, finding: impl FnOnce() -> Finding) {
        self.counts[seriousness as usize] += 1;
        if self.counts[seriousness as usize] <= MAX_LISTED {
            self.reading.findings.push(finding());
        }
    }

    pub(crate) fn may_suggest(&mut self) -> bool {
        if self.suggestions_left == 0 {
            return false;
        }
        let keys: usize = self.registry.modules.iter().map(|module| module.settings.len()).sum();
        self.suggestions_left = self.suggestions_left.saturating_sub(keys.div_ceil(10_000).max(1));
        true
    }

    pub(crate) fn only_sections(&self) -> Option<&[String]> {
        self.only_sections.as_deref()
    }

    /// Takes what `source` gives for `address`.
    #[inline(always)]
    pub(crate) fn take(&mut self, source: &Arc<Source>, address: Address, content: PatchContent) {
        let Address { id, path, former_key } = address;
        let module = &self.registry.modules[id.module];
        let source = match former_key {
            None => source.clone(),
            former_key => Arc::new(Source { former_key, ..Source::clone(source) }),
        };
        if source.layer.is_remote() && !module.settings[id.field].is_remote() {
            return self.skip_not_remote(&module.settings[id.field], &source);
        }
        let is_special = source.is_active != source.is_active_at_start || source.layer.is_forced();
        let source = if is_special && module.settings[id.field].tier() == Tier::ReadOnly {
            self.for_readonly(&module.settings[id.field], &source)
        } else {
            source
        };
        let is_plain = source.former_key.is_none() && !module.depends_on_build;
        if is_plain || self.remark_on(&module.settings[id.field], &source, &content) {
            (self.sink)(id, Patch { source, path, content });
        }
    }

    #[cold]
    fn skip_not_remote(&mut self, setting: &SettingInfo, source: &Arc<Source>) {
        let key = source.spelling(setting.key());
        let error = ValueError::new(
            ProblemKind::NotAllowed,
            "is skipped: remote tuning may set only `remote` settings",
        );
        self.report(Seriousness::Notice, || {
            Finding::new(Seriousness::Notice, Some(source), error)
                .with_key(key)
                .at_key(source.path_in_file(key, &[]))
        });
    }

    /// Adjusts `source` for a readonly setting. A forced value is reported and made inactive. A `when`
    /// section is active if its condition holds with the facts of the next start, whatever the facts are now.
    #[cold]
    fn for_readonly(&mut self, setting: &SettingInfo, source: &Arc<Source>) -> Arc<Source> {
        let (seriousness, message, is_active) = if source.layer.is_forced() {
            (Seriousness::Invalid, "is read once, at start-up, and cannot be forced", false)
        } else {
            let message = "is read at start-up, and the next start will not have this fact: the builder gives another, or there is no store to remember it in";
            (Seriousness::Notice, message, source.is_active_at_start)
        };
        if source.layer.is_forced() || self.tags.has_fact_for_this_run_only() {
            let key = source.spelling(setting.key());
            let finding = Finding::new(
                seriousness,
                Some(source),
                ValueError::new(ProblemKind::ReadOnly, message),
            );
            self.report(seriousness, || {
                finding.with_key(key).at_key(source.path_in_file(key, &[]))
            });
        }
        Arc::new(Source { is_active, ..Source::clone(source) })
    }

    /// Reports a key that is compile-time, renamed or compiled out. False if it cannot be used.
    fn remark_on(
        &mut self,
        setting: &SettingInfo,
        source: &Arc<Source>,
        content: &PatchContent,
    ) -> bool {
        let is_frozen = setting.is_frozen() && !self.reads_frozen_settings;
        let mut remark = |seriousness, kind, message: String, help: String| {
            let (spelled, error) = (source.spelling(setting.key()), ValueError::new(kind, message));
            let finding = Finding::new(seriousness, Some(source), error.with_help(Some(help)));
            self.report(seriousness, || {
                finding.with_key(spelled).at_key(source.path_in_file(spelled, &[]))
            });
        };
        if is_frozen || setting.is_compile_time() {
            if !repeats_the_build(setting, source, content) {
                // The same file serves the builds that do not freeze it.
                let (seriousness, way_out) = if is_frozen {
                    (Seriousness::Notice, "to change it,")
                } else {
                    (Seriousness::Invalid, "remove it, and")
                };
                let (message, advice) =
                    (format!("this {}", setting.build_reason()), setting.rebuild_advice());
                remark(
                    seriousness,
                    setting.compile_time_kind(),
                    message,
                    format!("{way_out} {advice}"),
                );
            }
            return false;
        }
        if source.former_key.is_some() {
            let key = setting.key();
            let message = format!("this key was renamed to `{key}`");
            let help = format!("write `{key}`, which wins if both are given");
            remark(Seriousness::Notice, ProblemKind::Renamed { to: key.into() }, message, help);
        }
        // Another platform's section may well be meant for another build.
        if let Some(feature) = setting.missing_feature().filter(|_| source.is_active) {
            let message = format!("has no effect, because the feature `{feature}` is compiled out");
            let help = format!("rebuild with the Cargo feature `{feature}`");
            remark(
                Seriousness::Notice,
                ProblemKind::MissingFeature { feature: feature.into() },
                message,
                help,
            );
        }
        true
    }

    /// Keeps a value that no module declares, for queries.
    pub(crate) fn keep_undeclared(&mut self, source: &Source, path: &[Text], value: &Value) {
        if source.is_active && self.only_sections.is_none() && !source.layer.is_remote() {
            let mut nested = Value::Null;
            nested.put(path, Some(value.clone()));
            union(&mut self.reading.undeclared, &nested);
        }
    }

    fn syntax_errors(&mut self, source: &Arc<Source>, document: &Document, untyped: &Layer) {
        // For a late module, report only the errors that reading with its types has added. The load reported the rest.
        let errors = match &*untyped.content {
            _ if self.only_sections.is_none() => &document.errors[..],
            Content::Document(before) => document.errors.get(before.errors.len()..).unwrap_or(&[]),
            _ => &[],
        };
        if errors.is_empty() {
            return;
        }
        // In text that does not parse there is no telling where a secret starts and ends.
        let secrets = self.registry.settings().filter(|setting| setting.is_secret());
        let mut names = secrets.flat_map(|s| s.aliases().chain([s.name()]));
        let may_quote =
            !names.any(|name| document.text.contains(name.rsplit('.').next().unwrap_or(name)));
        for error in errors {
            self.report(Seriousness::Invalid, || {
                Finding::in_syntax(source, document, error, may_quote)
            });
        }
    }

    pub(crate) fn top_level(&mut self, source: &Arc<Source>, root: &Table) {
        let Some(sections) = self.only_sections.clone() else {
            return self.section(source, SectionId::TOP, "", root);
        };
        let root = Value::Table(root.clone());
        for path in sections {
            let names: Vec<_> = path.split_terminator('.').collect();
            if let (Some(Entry::Section(id)), Some(value)) =
                (self.registry.sections.entry(&path), root.at(&names))
                && let Some(table) = self.table(source, &path, value)
            {
                self.section(source, id, &path, table);
            }
        }
    }

    fn section(&mut self, source: &Arc<Source>, section: SectionId, path: &str, table: &Table) {
        let is_provided = matches!(source.text, SourceText::Provided(_));
        let is_top_of_file = section == SectionId::TOP
            && source.origin.tag().is_none()
            && !matches!(source.origin, Origin::Preset { .. } | Origin::Forced { .. });
        let is_readable = self.can_read_version(source, (section, path), table);
        for (name, value) in table.iter() {
            let key = || if path.is_empty() { name.to_string() } else { [path, name].join(".") };
            match self.registry.sections.child(section, name) {
                Some(Entry::Setting(_) | Entry::FormerKey(_)) | None if !is_readable => {}
                Some(entry @ (Entry::Setting(id) | Entry::FormerKey(id))) => {
                    let mut value = value.clone();
                    if is_provided
                        && !drop_unset(self.registry.setting(id).merge_rule(), &mut value)
                    {
                        continue;
                    }
                    let former_key = matches!(entry, Entry::FormerKey(_)).then(|| key().into());
                    let address = Address { id, path: Path::new(), former_key };
                    self.take(source, address, PatchContent::Value(value));
                }
                Some(Entry::Section(inner))
                    if value.as_table().is_some() || !self.registry.sections.is_open(&key()) =>
                {
                    let key = key();
                    if let Some(table) = self.table(source, &key, value) {
                        self.section(source, inner, &key, table);
                    }
                }
                None if is_top_of_file && self.is_part_of_file(source, name) => {}
                None if name == VERSION && self.registry.sections.version(section).is_some() => {}
                _ => self.undeclared(source, path, name, value),
            }
        }
    }

    /// Whether `name` is one of a file's special top-level keys: `$schema`, `when`, `conditions` or
    /// `presets`. A file of choices may have only `$schema`.
    fn is_part_of_file(&self, source: &Source, name: &str) -> bool {
        name == SCHEMA || self.registry.is_reserved(name) && !source.layer.policy().is_stored
    }

    /// The table that a section must be.
    pub(crate) fn table<'v>(
        &mut self,
        source: &Arc<Source>,
        key: &str,
        value: &'v Value,
    ) -> Option<&'v Table> {
        let is_unset = value.is_null() && matches!(source.text, SourceText::Provided(_));
        if value.as_table().is_none() && !is_unset {
            self.report(Seriousness::Invalid, || {
                let path = source.path_in_file(key, &[]);
                let finding = Finding::new(Seriousness::Invalid, Some(source), not_a_table());
                finding.with_key(&path.join(".")).at_key(path)
            });
        }
        value.as_table()
    }

    fn undeclared(&mut self, source: &Arc<Source>, section: &str, name: &Text, value: &Value) {
        let key = if section.is_empty() { name.to_string() } else { [section, name].join(".") };
        let finding = |seriousness, error| {
            let in_file = source.path_in_file(section, std::slice::from_ref(name));
            Finding::new(seriousness, Some(source), error).with_key(&key).at_key(in_file)
        };
        // An undeclared key is invalid in a forced layer, even in a passthrough section, since it would do nothing. In
        // a preset's table it is invalid too, outside such sections: it was surely meant to set something.
        let is_open = self.registry.sections.is_open(&key) && !source.layer.is_forced();
        let is_meant = source.layer.is_forced() || source.preset.is_some();
        let seriousness = if is_meant { Seriousness::Invalid } else { Seriousness::Unknown };
        if !is_open {
            let (registry, may_suggest) = (self.registry, self.may_suggest());
            self.report(seriousness, || {
                let mut error = if may_suggest {
                    unknown_name(registry, section, name, &key)
                } else {
                    ValueError::unknown_key(None)
                };
                if value.as_table().is_some() {
                    error = error.with_message("unknown section");
                }
                finding(seriousness, error)
            });
        }
        if is_finite(value) {
            let path: Path =
                section.split_terminator('.').map(Text::from).chain([name.clone()]).collect();
            self.keep_undeclared(source, &path, value);
        } else {
            let error = ValueError::new(
                ProblemKind::NotFinite,
                "cannot be queried: the number is not finite",
            );
            self.report(Seriousness::Notice, || finding(Seriousness::Notice, error));
        }
    }
}

fn in_table(source: &Arc<Source>, version_table: &Option<Text>) -> Arc<Source> {
    match version_table {
        None => source.clone(),
        table => Arc::new(Source { version_table: table.clone(), ..Source::clone(source) }),
    }
}

pub fn not_a_table() -> ValueError {
    ValueError::new(ProblemKind::NotATable, "this is a section, so it takes a table")
}

fn unknown_name(registry: &Registry, section: &str, name: &str, key: &str) -> ValueError {
    let advice = |help: String| ValueError::unknown_key(None).with_help(Some(help));
    if name.contains('.') && registry.locate(key).is_some_and(|address| address.is_ok()) {
        return advice("write one table for each part of the name, without dots".into());
    }
    if section.is_empty() && nearest(name, [WHEN]).is_some() {
        return advice(format!("`{WHEN}` belongs at the top of the file, once"));
    }
    let ends_with_name =
        |key: &&str| key.strip_suffix(name).is_some_and(|rest| rest.ends_with('.'));
    let elsewhere = || nearest(name, registry.visible_keys().filter(ends_with_name));
    ValueError::unknown_key(nearest(name, registry.names_in(section)).or_else(elsewhere))
}

/// Whether a provider gives a compile-time setting the value that it has, as a `BuildSettings` does.
fn repeats_the_build(setting: &SettingInfo, source: &Source, content: &PatchContent) -> bool {
    let (SourceText::Provided(_), PatchContent::Value(given)) = (&source.text, content) else {
        return false;
    };
    *given == setting.tree_or_null(setting.base_value().as_ref())
}

/// Removes from a provider's value the `null`s that mean "not set". A provider made from a struct of
/// `Option`s, such as parsed command-line arguments, gives `None` for those. A `null` stays if the type
/// accepts it, or if it removes a map's entry. Returns false if nothing is left.
fn drop_unset(rule: MergeRule, value: &mut Value) -> bool {
    match value {
        Value::Null => rule.shape.is_nullable(),
        Value::Table(table) if rule.joins() && !table.is_empty() => {
            table.retain(|name, member| {
                let removes_entry = rule.joins_entries() && member.is_null();
                removes_entry || drop_unset(rule.child(None, name), member)
            });
            !table.is_empty()
        }
        _ => true,
    }
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_finite(),
        Value::List(list) => list.values().all(is_finite),
        Value::Table(table) => table.iter().all(|(_, member)| is_finite(member)),
        _ => true,
    }
}
