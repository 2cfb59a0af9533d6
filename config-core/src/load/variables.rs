//! The layers made of named texts: environment variables and `KEY=VALUE` overrides.

use std::ffi::OsStr;
use std::sync::Arc;

use super::reader::Reader;
use super::report::{Class, Finding};
use super::{Origin, Rank, Source, text};
use crate::declare::MAX_DEPTH;
use crate::declare::flaw::{Fault, Flaw};
use crate::declare::registry::{Address, variable_name};
use crate::declare::shape::Shape;
use crate::declare::suggest::nearest;

impl Reader<'_> {
    pub fn variable(&mut self, rank: Rank, prefix: &str, variable: &str, value: &OsStr) {
        let source = Source::new(rank, Origin::Environment { variable: variable.into() });
        let name = variable[prefix.len()..].to_ascii_uppercase();
        let registry = self.registry;
        match (self.address_of_variable(&name), value.to_str()) {
            (Some(address), Some(text)) => self.take_text(&source, address, text),
            (Some(address), None) => {
                let flaw = Flaw::new(Fault::Refused("the value is not UTF-8 text".into()));
                self.take(&source, address, Err(flaw));
            }
            (None, _) if registry.variable_is_passed_through(&name) => {}
            (None, _) => self.report.add(Class::Unknown, &source, || {
                let key = nearest(&name, registry.visible_keys());
                let help = key.map(|key| format!("did you mean `{prefix}{}`?", variable_name(key)));
                Finding::new(format!("the variable {variable} names no setting")).help(help)
            }),
        }
    }

    pub fn assignment(&mut self, source: &Arc<Source>, assignment: &str) {
        let Some((key, text)) = assignment.split_once('=').map(|(key, text)| (key.trim(), text))
        else {
            // What follows the key may be a secret that lost its `=`.
            let key = assignment.split([' ', ':']).next().unwrap_or_default();
            let finding = || Finding::new("an override is written KEY=VALUE").key(key);
            return self.report.add(Class::Invalid, source, finding);
        };
        match self.registry.address(key) {
            Ok(address) => self.take_text(source, address, text),
            Err(help) => {
                if !self.registry.is_passed_through(key) {
                    let finding = || Finding::new("unknown key").key(key).help(help);
                    self.report.add(Class::Unknown, source, finding);
                }
                let declared =
                    self.registry.names.entry(key).is_some() || key.split('.').count() > MAX_DEPTH;
                if !declared {
                    self.keep(
                        source,
                        key.split('.'),
                        text::parse_json(text).unwrap_or(text.into()),
                    );
                }
            }
        }
    }

    fn take_text(&mut self, source: &Arc<Source>, address: Address, text: &str) {
        if let Some(shape) = self.registry.setting(address.id).shape.at(&address.path) {
            self.take(source, address, text::parse(shape, text));
        }
    }

    /// A whole setting's name, or else the longest one that goes on to name a part of its value.
    fn address_of_variable(&self, name: &str) -> Option<Address> {
        let ends = name.rmatch_indices('_').map(|(end, _)| end);
        [name.len()].into_iter().chain(ends).find_map(|end| {
            let address =
                self.registry.address(&self.registry.key_of_variable(&name[..end])?.1).ok()?;
            let path = part_named(&self.registry.setting(address.id).shape, &name[end..])?;
            Some(Address { path, ..address })
        })
    }
}

/// The path that a tail such as `_RESOLUTION_WIDTH` names.
fn part_named(shape: &Shape, tail: &str) -> Option<Vec<String>> {
    if tail.is_empty() {
        return Some(Vec::new());
    }
    shape.child_names().into_iter().find_map(|name| {
        let rest = tail.strip_prefix('_')?.strip_prefix(&variable_name(name))?;
        Some([vec![name.to_owned()], part_named(shape.child(name)?, rest)?].concat())
    })
}
