//! The layers made of named texts: environment variables, a URL's query and `KEY=VALUE` overrides.

use std::ffi::OsString;
use std::sync::Arc;

use super::LayerReader;
use super::text;
use crate::declare::variable_name;
use crate::finding::{Finding, Seriousness};
use crate::patch::PatchContent;
use crate::policy::LayerId;
use crate::registry::{Address, is_within};
use crate::source::{Origin, Source};
use crate::value::shape::Shape;
use crate::value::suggest::nearest;
use crate::value::{MAX_DEPTH, Order, Path, ProblemKind, ValueError, path};

impl LayerReader<'_> {
    pub(crate) fn variables(
        &mut self,
        layer: LayerId,
        prefix: &str,
        variables: &[(String, OsString)],
    ) {
        let starts: Option<Vec<String>> = self
            .only_sections()
            .map(|sections| sections.iter().map(|s| variable_name(s)).collect());
        let mut known = Vec::new();
        for (variable, value) in variables {
            let name = variable.get(prefix.len()..).unwrap_or_default();
            let is_under = |start: &String| {
                name.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start))
            };
            if starts.as_ref().is_some_and(|starts| !starts.iter().any(is_under)) {
                continue;
            }
            let source =
                Source::new(layer, Origin::Environment { variable: variable.as_str().into() });
            let name = name.to_ascii_uppercase();
            match self.address_of_variable(&name) {
                Some(address) => known.push((source, address, value)),
                None => self.unknown_variable(&source, prefix, &name),
            }
        }
        // A whole value goes before its parts, and an enum's tag before the variant's fields.
        known.order_by_key(|(_, address, _)| (address.path.len(), !self.is_tag(address)));
        for (source, address, value) in known {
            let shape = self.registry.setting(address.id).shape.at(None, &address.path);
            let content = match value.to_str() {
                Some("") if text::ignores_empty_variable(shape) => continue,
                Some(text) => PatchContent::Text(text.into()),
                None => {
                    let error =
                        ValueError::new(ProblemKind::NotText, "the value is not UTF-8 text");
                    PatchContent::Unreadable(error.under(&address.path))
                }
            };
            self.take(&source, address, content);
        }
    }

    fn unknown_variable(&mut self, source: &Arc<Source>, prefix: &str, name: &str) {
        if self.registry.is_open_to_variable(name) {
            return;
        }
        let key = self.may_suggest().then(|| nearest(name, self.registry.visible_keys())).flatten();
        let suggestion = key.map(|key| format!("{prefix}{}", variable_name(key)));
        self.report(Seriousness::Unknown, || {
            let message = format!("the variable {} names no setting", source.origin);
            let error = ValueError::unknown_key(suggestion.as_deref()).with_message(message);
            Finding::new(Seriousness::Unknown, Some(source), error)
        });
    }

    pub(crate) fn assignment(&mut self, source: &Arc<Source>, assignment: &str) {
        let Some(equals) = path::find_unquoted(assignment, |character| character == '=') else {
            // What follows the key may be a secret that lost its `=`.
            let key = assignment.split([' ', ':']).next().unwrap_or_default();
            let error = ValueError::new(ProblemKind::Syntax, "an override is written KEY=VALUE");
            let finding = Finding::new(Seriousness::Invalid, Some(source), error).with_key(key);
            return self.report(Seriousness::Invalid, || finding);
        };
        self.assign(source, assignment[..equals].trim(), &assignment[equals + 1..]);
    }

    /// One parameter of a URL's query.
    pub(crate) fn parameter(
        &mut self,
        source: &Arc<Source>,
        key: &str,
        text: &str,
        allowed: &[String],
    ) {
        let is_in_allowed = |key: &str| allowed.iter().any(|section| is_within(key, section));
        let Some(Ok(address)) = self.registry.locate(key) else {
            // A page has other parameters too, such as `utm_source`.
            if key.contains('.') && is_in_allowed(key) {
                self.assign(source, key, text);
            }
            return;
        };
        let setting = self.registry.setting(address.id);
        let part = path::join(setting.key(), &address.path);
        let is_guarded = setting.is_cheat() || setting.is_secret();
        let allows_it = |entry: &String| {
            is_within(&part, entry) && (!is_guarded || is_within(entry, setting.key()))
        };
        if allowed.iter().any(allows_it) {
            self.assign(source, key, text);
        } else if self.is_read(key) {
            let error = ValueError::new(ProblemKind::NotAllowed, "a URL may not set this");
            self.report(Seriousness::Notice, || {
                Finding::new(Seriousness::Notice, Some(source), error).with_key(key)
            });
        }
    }

    /// Whether `key` is in the sections that this reading is for.
    fn is_read(&self, key: &str) -> bool {
        self.only_sections().is_none_or(|all| all.iter().any(|section| is_within(key, section)))
    }

    fn assign(&mut self, source: &Arc<Source>, key: &str, text: &str) {
        if !self.is_read(key) {
            return;
        }
        let located = self.registry.locate(key);
        if let Some(Ok(address)) = located {
            return self.take(source, address, PatchContent::Text(text.into()));
        }
        if !self.registry.sections.is_open(key) {
            let advice = self.may_suggest().then(|| self.registry.address(key).err()).flatten();
            let error = advice.unwrap_or_else(|| ValueError::unknown_key(None));
            self.report(Seriousness::Unknown, || {
                Finding::new(Seriousness::Unknown, Some(source), error).with_key(key)
            });
        }
        let path = path::split(key);
        if located.is_none()
            && self.registry.sections.entry(key).is_none()
            && path.len() <= MAX_DEPTH
        {
            self.keep_undeclared(source, &path, &text::parse_json(text).unwrap_or(text.into()));
        }
    }

    /// A whole setting's name, or else the longest one that goes on to name a part of its value.
    fn address_of_variable(&self, name: &str) -> Option<Address> {
        let ends = name.rmatch_indices('_').map(|(end, _)| end);
        [name.len()].into_iter().chain(ends).find_map(|end| {
            let (id, key) = self.registry.key_of_variable(&name[..end])?;
            let setting = self.registry.setting(id);
            let path = part_named(&setting.shape, &name[end..])?;
            Some(Address { id, path, former_key: (key != setting.key()).then(|| key.into()) })
        })
    }

    fn is_tag(&self, address: &Address) -> bool {
        let shape = &self.registry.setting(address.id).shape;
        address
            .path
            .split_last()
            .is_some_and(|(name, parents)| shape.at(None, parents).is_tag(name))
    }
}

/// The path that a tail such as `_RESOLUTION_WIDTH` names.
fn part_named(shape: &Shape, tail: &str) -> Option<Path> {
    if tail.is_empty() {
        return Some(Path::new());
    }
    shape.child_names().into_iter().find_map(|name| {
        let rest = tail.strip_prefix('_')?.strip_prefix(&variable_name(name))?;
        Some([vec![name.into()], part_named(shape.child(name)?, rest)?].concat())
    })
}
