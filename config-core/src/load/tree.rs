//! Walks the nested tables of a file or provider along the declared sections.

use std::sync::Arc;

use figment::value::{Dict, Value};

use super::layer::Layer;
use super::reader::Reader;
use super::report::{Class, Finding};
use super::{Source, text};
use crate::declare::registry::{Address, Entry, SectionId, WHEN};
use crate::declare::suggest::{did_you_mean, nearest};

const SCHEMA: &str = "$schema";

impl Reader<'_> {
    pub fn tree(&mut self, layer: &Layer, root: &Dict) {
        let source = layer.source(None, true);
        let sections = root.iter().filter(|(name, _)| *name != WHEN && *name != SCHEMA);
        self.section(&source, SectionId::TOP, "", sections);
        let Some(tagged) = root.get(WHEN).and_then(|when| self.table(&source, WHEN, when)) else {
            return;
        };
        let active = self.tags.iter().filter_map(|tag| tagged.get_key_value(tag));
        let inactive = tagged.iter().filter(|(tag, _)| !self.tags.contains(tag));
        for (tag, sections) in active.chain(inactive).collect::<Vec<_>>() {
            let source = layer.source(Some(tag), self.tags.contains(tag));
            if let Some(sections) = self.table(&source, "", sections) {
                self.section(&source, SectionId::TOP, "", sections.iter());
            }
        }
    }

    fn section<'v>(
        &mut self,
        source: &Arc<Source>,
        section: SectionId,
        path: &str,
        entries: impl Iterator<Item = (&'v String, &'v Value)>,
    ) {
        for (name, value) in entries {
            let key = || if path.is_empty() { name.clone() } else { [path, name].join(".") };
            match self.registry.names.child(section, name) {
                Some(entry @ (Entry::Setting(id) | Entry::Alias(id))) => {
                    let alias = matches!(entry, Entry::Alias(_)).then(|| key().into());
                    let address = Address { id, path: Vec::new(), alias };
                    self.take(source, address, text::convert(value));
                }
                Some(Entry::Section(inner))
                    if value.as_dict().is_some() || !self.registry.is_passed_through(&key()) =>
                {
                    let key = key();
                    if let Some(entries) = self.table(source, &key, value) {
                        self.section(source, inner, &key, entries.iter());
                    }
                }
                _ => self.undeclared(source, &key(), path.len(), value),
            }
        }
    }

    fn table<'v>(&mut self, source: &Source, key: &str, value: &'v Value) -> Option<&'v Dict> {
        if value.as_dict().is_none() {
            self.report.add(Class::Invalid, source, || {
                let path = source.document_path(key, &[]);
                Finding::new("this is a section, so it takes a table")
                    .key(&path.join("."))
                    .at_key(path)
            });
        }
        value.as_dict()
    }

    /// `key[..split]` is the section that holds the undeclared name.
    fn undeclared(&mut self, source: &Source, key: &str, split: usize, value: &Value) {
        let (section, name) = (&key[..split], &key[split + usize::from(split > 0)..]);
        let at = || source.document_path(section, &[name.to_owned()]);
        let registry = self.registry;
        if !registry.is_passed_through(key) {
            self.report.add(Class::Unknown, source, || {
                let is_section = value.as_dict().is_some();
                let help = if name.contains('.') && registry.address(key).is_ok() {
                    Some("write one table for each part of the name, without dots".into())
                } else if split == 0 && nearest(name, [WHEN]).is_some() {
                    Some(format!("`{WHEN}` belongs at the top of the file, once"))
                } else {
                    let elsewhere =
                        registry.visible_keys().filter(|k| k.rsplit('.').next() == Some(name));
                    did_you_mean(name, registry.names_in(section))
                        .or_else(|| did_you_mean(name, elsewhere))
                };
                let message = if is_section { "unknown section" } else { "unknown key" };
                Finding::new(message).key(key).help(help).at_key(at())
            });
        }
        match text::convert(value) {
            Ok(value) => self.keep(source, section.split_terminator('.').chain([name]), value),
            Err(flaw) => self.report.add(Class::Notice, source, || {
                Finding::new(format!("cannot be queried: {}", flaw.message(false)))
                    .key(key)
                    .at_key(at())
            }),
        }
    }
}
