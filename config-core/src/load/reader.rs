//! The rules that a value meets on its way in, whichever kind of layer gives it.

use std::sync::Arc;

use serde_json::Value;

use super::document::{Document, SyntaxError};
use super::patch::{self, Patch};
use super::report::{Class, Finding, Mode, Report};
use super::{Problem, Source};
use crate::declare::Tier;
use crate::declare::flaw::{Fault, Flaw};
use crate::declare::registry::{Address, Entry, Registry, SettingId};

/// What is needed to read any layer.
pub(crate) struct Context<'a> {
    pub registry: &'a Registry,
    /// The active tags, lowest first.
    pub tags: &'a [String],
    pub mode: Mode,
}

/// Takes a layer's patches as they are found.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(SettingId, Patch);

/// What a layer says besides its patches.
pub(crate) struct Reading {
    /// A table of the keys that no module declares.
    pub undeclared: Value,
    pub problems: Vec<Problem>,
}

pub(super) struct Reader<'a> {
    pub registry: &'a Registry,
    pub tags: &'a [String],
    pub report: Report,
    sink: Sink<'a>,
    undeclared: Value,
}

impl<'a> Reader<'a> {
    pub fn new(&Context { registry, tags, mode }: &Context<'a>, sink: Sink<'a>) -> Self {
        let undeclared = serde_json::Map::new().into();
        Self { registry, tags, report: Report::new(mode), sink, undeclared }
    }

    pub fn finish(self) -> Reading {
        Reading { undeclared: self.undeclared, problems: self.report.finish() }
    }

    /// Takes the value that `source` gives for `address`.
    pub fn take(&mut self, source: &Arc<Source>, address: Address, value: Result<Value, Flaw>) {
        let Address { id, path, alias } = address;
        let setting = self.registry.setting(id);
        let mut note = |class, message: String, help: String| {
            let spelled = alias.as_deref().unwrap_or(setting.key());
            let at = || source.document_path(spelled, &[]);
            self.report
                .add(class, source, || Finding::new(message).key(spelled).help(help).at_key(at()));
        };
        if setting.tier() == Tier::Feature {
            let message = "this is decided when the game is compiled".into();
            return note(
                Class::Invalid,
                message,
                format!("remove it, and {}", setting.rebuild_advice()),
            );
        }
        if alias.is_some() {
            let help = format!("write `{}`, which wins if both are given", setting.key());
            note(Class::Notice, format!("this key was renamed to `{}`", setting.key()), help);
        }
        // Another platform's section may well be meant for another build.
        if let Some(feature) = setting.missing_feature().filter(|_| source.active) {
            let message = format!("has no effect, because the feature `{feature}` is compiled out");
            note(Class::Notice, message, format!("rebuild with the Cargo feature `{feature}`"));
        }
        let mut patch = Patch { alias, ..Patch::new(source.clone(), path, Value::Null) };
        let mut flaws = Vec::new();
        let usable = match value {
            Ok(value) => {
                patch.value = value;
                setting.admit(&patch.path, &mut patch.value, &mut flaws)
            }
            Err(flaw) => {
                flaws.push(flaw.under(&patch.path));
                false
            }
        };
        flaws.iter().for_each(|flaw| self.report.flaw(setting, &patch, flaw));
        if usable {
            (self.sink)(id, patch);
        }
    }

    /// Takes a stored choice. One that no `persist` setting claims is passed over in silence: it
    /// may belong to a plugin, or to another version of the game.
    pub fn choice(&mut self, source: &Arc<Source>, key: &str, value: &Result<Value, String>) {
        if let Some(Entry::Setting(id)) = self.registry.names.entry(key)
            && self.registry.setting(id).is_persistent()
        {
            let value = value.clone().map_err(|why| Flaw::new(Fault::Refused(why)));
            self.take(source, Address { id, path: Vec::new(), alias: None }, value);
        }
    }

    /// Keeps a value that no module declares, for queries.
    pub fn keep<'k>(
        &mut self,
        source: &Source,
        path: impl DoubleEndedIterator<Item = &'k str>,
        value: Value,
    ) {
        if source.active {
            patch::union(&mut self.undeclared, patch::nested(path, value));
        }
    }

    pub fn syntax_errors(&mut self, source: &Source, document: &Document, errors: &[SyntaxError]) {
        if errors.is_empty() {
            return;
        }
        // In text that does not parse there is no telling where a secret starts and ends.
        let secrets = self.registry.settings().filter(|setting| setting.is_secret());
        let mut names = secrets.flat_map(|s| s.field.aliases.iter().chain([&s.field.key]));
        let may_quote =
            !names.any(|name| document.text.contains(name.rsplit('.').next().unwrap_or(name)));
        errors.iter().for_each(|error| self.report.syntax(source, error, may_quote));
    }
}
