//! Reads a build profile: a file that gives features, constants and frozen values by key.

use std::sync::Arc;

use serde_json::Value;

use crate::declare::table::Kind;
use crate::files::SettingsFile;
use crate::problem::{Problem, Problems};
use crate::registry::{Entry, Registry, is_within};
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::stack::{
    Content, LayerId, LayerKind, Mode, Origin, Patch, PatchContent, Source, fold, not_a_table,
};
use crate::value::suggest::{did_you_mean, nearest};
use crate::value::{self, Table, Text, ValueError};
use crate::{Error, ProblemKind, SettingInfo, ValueKind};

const PROFILE: LayerId = LayerId::new(LayerKind::File, 0);

#[derive(Clone)]
pub(crate) struct ProfileValue {
    pub setting: SettingInfo,
    pub value: Value,
    /// For a constant or a frozen value, the build's variable with its text.
    pub variable: Option<(&'static str, String)>,
}

impl ProfileValue {
    /// Fails unless some build has that value.
    pub fn new(setting: &SettingInfo, value: &value::Value) -> Result<Self, ValueError> {
        let Some(variable) = setting.variable() else {
            let value = one_of_the_options(setting, value.to_json())?;
            return Ok(Self { setting: setting.clone(), value, variable: None });
        };
        let source = Source::new(PROFILE, Origin::Default);
        let patch = Patch::whole(source, PatchContent::Value(value.clone()));
        let checked = fold(setting, [&patch].into_iter()).strictly(|_| true)?;
        let given = checked.and_then(|it| Some(((variable.text)(&*it.typed)?, setting.show(&it))));
        let (text, value) = given.ok_or_else(|| {
            let message = match setting.kind() {
                ValueKind::Text => "a variable of the build cannot hold a NUL".to_owned(),
                _ => format!("{value} is not among the variants that the declaration lists"),
            };
            ValueError::new(ProblemKind::RefusedByType, message)
        })?;
        Ok(Self { setting: setting.clone(), value, variable: Some((variable.name, text)) })
    }
}

/// The value that each of a setting's Cargo features gives, and last the value without any.
pub(crate) fn options(setting: &SettingInfo) -> Vec<Value> {
    let with_feature = match setting.field.kind {
        Kind::Backend(backends) => {
            let made = backends.iter().map(|(_, make)| setting.accept_typed(make()));
            made.map(|value| setting.tree_or_null(value.ok().as_ref()).to_json()).collect()
        }
        _ => vec![true.into()],
    };
    with_feature
        .into_iter()
        .chain(setting.default().map(|default| setting.tree(&default).to_json()))
        .collect()
}

pub(crate) fn read(registry: &Registry, file: &SettingsFile) -> Result<Vec<ProfileValue>, Error> {
    let (choices, problems) = read_leniently(registry, file);
    if problems.is_empty() { Ok(choices) } else { Err(Error::Load(Problems(problems))) }
}

/// The choices that are good, and what is wrong with the others.
pub(crate) fn read_leniently(
    registry: &Registry,
    file: &SettingsFile,
) -> (Vec<ProfileValue>, Vec<Problem>) {
    let layer = file.layer(PROFILE, file.read().as_deref()).typed_for(&registry.modules);
    let source = std::sync::Arc::new(layer.source(None));
    let mut reader =
        ProfileReader { registry, source: &source, findings: Vec::new(), choices: Vec::new() };
    match &*layer.content {
        Content::Document(document) => {
            let errors = document.errors.iter();
            reader.findings.extend(errors.map(|e| Finding::in_syntax(&source, document, e, true)));
            reader.section(&[], &document.root);
        }
        Content::Unreadable(_, error) => {
            reader.findings.push(Finding::new(Seriousness::Fatal, Some(&source), error.clone()));
        }
        _ => {}
    }
    (reader.choices, list_problems(reader.findings, Mode::Strict))
}

struct ProfileReader<'a> {
    registry: &'a Registry,
    source: &'a Arc<Source>,
    findings: Vec<Finding>,
    choices: Vec<ProfileValue>,
}

impl ProfileReader<'_> {
    fn section(&mut self, section: &[Text], entries: &Table) {
        // A file that is no profile at all has made that plain by now.
        const MAX_FINDINGS: usize = 1000;
        let registry = self.registry;
        for (name, value) in entries.iter() {
            if self.findings.len() >= MAX_FINDINGS {
                return;
            }
            let path = [section, std::slice::from_ref(name)].concat();
            let key = path.join(".");
            let entry =
                registry.sections.entry(&key).filter(|_| !name.is_empty() && !name.contains('.'));
            let has_features = || self.features().any(|feature| is_within(feature, &key));
            let outcome = match (entry.and_then(Entry::setting), value.as_table()) {
                (Some(id), _) => self.choose(registry.setting(id), value),
                (_, Some(inner)) if entry.is_some() && (!inner.is_empty() || has_features()) => {
                    self.section(&path, inner);
                    Ok(())
                }
                _ if key == "$schema" => Ok(()),
                (_, None) if entry.is_some() => Err(not_a_table()),
                _ => Err(self.unknown_feature(name, &key)),
            };
            if let Err(error) = outcome {
                let finding = Finding::new(Seriousness::Fatal, Some(self.source), error);
                self.findings.push(finding.with_key(&key).at_key(path));
            }
        }
    }

    fn features(&self) -> impl Iterator<Item = &str> {
        self.registry.settings().filter(|s| s.is_for_profile()).map(|s| s.key())
    }

    fn unknown_feature(&self, name: &str, key: &str) -> ValueError {
        let sections = self.features().filter_map(|key| Some(key.rsplit_once('.')?.0));
        let mut error = ValueError::unknown_key(nearest(key, self.features().chain(sections)));
        if name.contains('.') {
            error.help = Some("write one table for each part of the name, without dots".into());
        }
        let all = || format!("the features are {}", self.features().collect::<Vec<_>>().join(", "));
        error.help.get_or_insert_with(all);
        error.with_message("unknown feature")
    }

    fn choose(&mut self, setting: &SettingInfo, value: &value::Value) -> Result<(), ValueError> {
        if !setting.is_for_profile() {
            let error =
                ValueError::unknown_key(None).with_help(Some("put it in a settings file".into()));
            return Err(error.with_message("this is not decided when the game is compiled"));
        }
        let choice = ProfileValue::new(setting, value)?;
        // One declaration that is mounted twice has one variable.
        let name = setting.build_variable();
        let mut twins =
            self.choices.iter().filter(|it| name.is_some() && it.setting.build_variable() == name);
        if let Some(twin) = twins.find(|twin| twin.variable != choice.variable) {
            let message = format!(
                "this is the same constant as `{}`, which has another value",
                twin.setting.key()
            );
            return Err(ValueError::new(setting.compile_time_kind(), message));
        }
        self.choices.push(choice);
        Ok(())
    }
}

fn one_of_the_options(setting: &SettingInfo, value: Value) -> Result<Value, ValueError> {
    let options = options(setting);
    if options.contains(&value) {
        return Ok(value);
    }
    let names: Vec<_> = options.iter().filter_map(Value::as_str).collect();
    let suggestion = value.as_str().and_then(|text| nearest(text, names.iter().copied()));
    let kind = if names.is_empty() {
        ProblemKind::WrongType { expected: setting.kind() }
    } else {
        ProblemKind::UnknownChoice {
            choices: names.iter().map(|name| (*name).to_owned()).collect(),
            suggestion: suggestion.map(str::to_owned),
        }
    };
    let spelled: Vec<_> = options.iter().map(Value::to_string).collect();
    let error = ValueError::new(kind, format!("expected {}", spelled.join(" or ")));
    Err(error.with_help(suggestion.map(did_you_mean)))
}
