//! What the reader does about a file's `$version`s.

use std::sync::Arc;

use super::{changed_if_old, read_stamp, roots_of_file, upgrade, version_in};
use crate::declare::VERSION;
use crate::declare::{Module, PRESETS};
use crate::finding::Seriousness;
use crate::read::LayerReader;
use crate::registry::{SectionId, is_within};
use crate::source::{Source, SourceText};
use crate::value::{Path, ProblemKind, Table, Value, ValueError, path};

impl LayerReader<'_> {
    /// The file's content, with each module's tables brought to its version.
    pub(crate) fn upgraded(&mut self, source: &Arc<Source>, root: &Table) -> Table {
        let registry = self.registry;
        if registry.versioned.is_empty() {
            return root.clone();
        }
        let mut file = Value::Table(root.clone());
        let roots = roots_of_file(&file, registry.is_reserved(PRESETS));
        for module in &registry.versioned {
            let is_read = |sections: &[String]| {
                sections.iter().any(|section| is_within(&module.mount.path, section))
            };
            if !self.only_sections().is_none_or(is_read) {
                continue;
            }
            self.warn_of_missing_version(source, module, &file, &roots);
            let guessed = if let SourceText::Document(it) = &source.text {
                it.guessed.as_ref()
            } else {
                None
            };
            for (path, error) in
                upgrade(module, &mut file, &roots, module.version(), guessed).failures
            {
                self.report_at(Seriousness::Invalid, source, path, error);
            }
        }
        file.make_table().clone()
    }

    /// Warns about each key in a table without `$version` that a migration from version 1 would change.
    /// Version 1 writes no `$version`, so an old file cannot be told from a new one whose author left it out.
    fn warn_of_missing_version(
        &mut self,
        source: &Arc<Source>,
        module: &Arc<Module>,
        file: &Value,
        roots: &[Path],
    ) {
        let is_unstamped = |root: &Value| matches!(version_in(module, root), Ok(None));
        let is_made_by_code =
            matches!(&source.text, SourceText::Provided(files) if files.own.is_none());
        if is_made_by_code || !is_unstamped(file) {
            return;
        }
        let version = module.version();
        let message = format!(
            "is read as version {version}, since its table has no `{VERSION}`; in version 1 it \
             meant something else"
        );
        let help = format!(
            "add `{VERSION}` to the table: {version} if the file is up to date, or 1 if it is old"
        );
        let error = ValueError::new(ProblemKind::NoVersion, message).with_help(Some(help));
        for place in roots {
            let root = file.at(place).filter(|root| is_unstamped(root));
            for key in root.map(|root| changed_if_old(module, root)).unwrap_or_default() {
                self.report_at(
                    Seriousness::Notice,
                    source,
                    [&place[..], &key].concat(),
                    error.clone(),
                );
            }
        }
    }

    /// False, with a finding, if the `$version` of the section at `key` rules its keys out.
    #[inline]
    pub(crate) fn can_read_version(
        &mut self,
        source: &Arc<Source>,
        (section, key): (SectionId, &str),
        table: &Table,
    ) -> bool {
        let Some(known) = self.registry.sections.version(section) else { return true };
        let of_file = || self.file_root.as_ref()?.at(&path::split(key))?.child(VERSION);
        let stamp = table.get(VERSION).or_else(of_file);
        let Some(Err(error)) = stamp.map(|stamp| read_stamp(stamp, known)) else { return true };
        if table.contains(VERSION) {
            let is_newer = matches!(error.kind, ProblemKind::NewerVersion { .. });
            let seriousness = if is_newer { Seriousness::Notice } else { Seriousness::Invalid };
            self.report_at(seriousness, source, source.path_in_file(key, &[VERSION.into()]), error);
        }
        false
    }
}
