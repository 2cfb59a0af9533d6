//! Reads a build profile: a file that picks features and backends by key.

use std::path::Path;

use figment::value::Dict;
use serde_json::Value;

use crate::declare::registry::{Entry, Registry, is_within};
use crate::declare::suggest::did_you_mean;
use crate::declare::table::Kind;
use crate::load::layer::{Content, FileSpec, Layer};
use crate::load::report::{Class, Finding, Mode, Report};
use crate::load::{Level, Problem, Problems, Rank, Source, text};
use crate::{Error, SettingInfo, Tier};

#[derive(Clone)]
pub(crate) struct Choice {
    pub setting: SettingInfo,
    pub value: Value,
}

/// The value that each of a setting's Cargo features gives, and last the value without any.
pub(crate) fn options(setting: &SettingInfo) -> Vec<Value> {
    let with_feature = match setting.field.kind {
        Kind::Backend(backends, _) => {
            let made = backends.iter().map(|(_, make)| setting.accept_typed(make()));
            made.map(|value| setting.json_or_null(value.ok().as_ref())).collect()
        }
        _ => vec![true.into()],
    };
    with_feature
        .into_iter()
        .chain(setting.default.iter().map(|d| setting.json(d).into_owned()))
        .collect()
}

pub(crate) fn read(registry: &Registry, path: &Path) -> Result<Vec<Choice>, Error> {
    parse(registry, &FileSpec::new(path, false).layer(Rank(Level::File, 0)))
}

pub(crate) fn parse(registry: &Registry, layer: &Layer) -> Result<Vec<Choice>, Error> {
    let (source, report) = (layer.source(None, true), Report::new(Mode::Strict));
    let mut reader = Reader { registry, source: &source, report, choices: Vec::new() };
    match &*layer.content {
        Content::Document(_, parsed) => {
            parsed.errors.iter().for_each(|error| reader.report.syntax(&source, error, true));
            reader.section(&[], &parsed.dict);
        }
        Content::Unreadable(_, why) => {
            reader.report.add(Class::Fatal, &source, || Finding::new(why))
        }
        _ => {}
    }
    let mut problems = reader.report.finish();
    Problem::sort(&mut problems);
    if problems.is_empty() { Ok(reader.choices) } else { Err(Error::Load(Problems(problems))) }
}

struct Reader<'a> {
    registry: &'a Registry,
    source: &'a Source,
    report: Report,
    choices: Vec<Choice>,
}

impl Reader<'_> {
    fn section(&mut self, section: &[String], entries: &Dict) {
        let registry = self.registry;
        let features =
            || registry.settings().filter(|s| s.tier() == Tier::Feature).map(|s| s.key());
        for (name, value) in entries {
            let path = [section, std::slice::from_ref(name)].concat();
            let key = path.join(".");
            let entry = registry.names.entry(&key).filter(|_| !name.contains('.'));
            let outcome = match (entry.and_then(Entry::id), value.as_dict()) {
                (Some(id), _) => self.choose(registry.setting(id), value),
                (_, Some(inner))
                    if entry.is_some()
                        && (!inner.is_empty() || features().any(|f| is_within(f, &key))) =>
                {
                    self.section(&path, inner);
                    Ok(())
                }
                _ if key == "$schema" => Ok(()),
                (_, None) if entry.is_some() => {
                    Err(Finding::new("this is a section, so it takes a table"))
                }
                _ => {
                    let sections = features().filter_map(|key| Some(key.rsplit_once('.')?.0));
                    let help = match name.contains('.') {
                        true => {
                            Some("write one table for each part of the name, without dots".into())
                        }
                        false => did_you_mean(&key, features().chain(sections)),
                    };
                    let all = || {
                        format!("the features are {}", features().collect::<Vec<_>>().join(", "))
                    };
                    Err(Finding::new("unknown feature").help(help.unwrap_or_else(all)))
                }
            };
            if let Err(finding) = outcome {
                self.report.add(Class::Fatal, self.source, || finding.key(&key).at_key(path));
            }
        }
    }

    fn choose(
        &mut self,
        setting: &SettingInfo,
        value: &figment::value::Value,
    ) -> Result<(), Finding> {
        if setting.tier() != Tier::Feature {
            let help = "put it in a settings file".to_owned();
            return Err(Finding::new("this is not decided when the game is compiled").help(help));
        }
        let (value, options) = (text::convert(value).unwrap_or_default(), options(setting));
        if !options.contains(&value) {
            let names = options.iter().filter_map(Value::as_str);
            let help = value.as_str().and_then(|text| did_you_mean(text, names));
            let options: Vec<_> = options.iter().map(Value::to_string).collect();
            return Err(Finding::new(format!("expected {}", options.join(" or "))).help(help));
        }
        self.choices.push(Choice { setting: setting.clone(), value });
        Ok(())
    }
}
