//! Collects problems: decides how grave each is, finds its place, and cuts its excerpt.

use std::ops::Range;

use super::document::{Document, SyntaxError};
use super::patch::Patch;
use super::problem::Excerpt;
use super::{Level, Problem, Severity, Source};
use crate::declare::SettingInfo;
use crate::declare::flaw::{Flaw, shorten};

/// How many errors, and how many warnings, one report lists. Each costs a search for its line and
/// for the nearest key, so a file of nothing but mistakes must not get them all.
const MAX_LISTED: usize = 1000;
/// How many bytes an excerpt shows on either side of a syntax error, and at most of a value.
const WINDOW: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    Lenient,
    #[default]
    Normal,
    Strict,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// An error in every mode.
    Fatal,
    /// A value or file that cannot be used.
    Invalid,
    /// A key that nobody declared.
    Unknown,
    /// A warning in every mode.
    Notice,
}

/// A problem before it has a place.
pub(crate) struct Finding {
    key: Option<String>,
    message: String,
    help: Option<String>,
    /// Its path in the document, and whether to show the value there.
    path: Option<(Vec<String>, bool)>,
}

pub(crate) struct Report {
    mode: Mode,
    problems: Vec<Problem>,
    /// Of warnings and of errors, listed or not.
    counts: [usize; 2],
}

impl Finding {
    pub fn new(message: impl Into<String>) -> Self {
        Self { key: None, message: message.into(), help: None, path: None }
    }

    pub fn key(self, key: &str) -> Self {
        Self { key: Some(shorten(key, 120)), ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn at_key(self, path: Vec<String>) -> Self {
        Self { path: Some((path, false)), ..self }
    }
}

impl Report {
    pub fn new(mode: Mode) -> Self {
        Self { mode, problems: Vec::new(), counts: [0; 2] }
    }

    pub fn add(&mut self, class: Class, source: &Source, finding: impl FnOnce() -> Finding) {
        let Some(severity) = self.count(class, source) else { return };
        let finding = finding();
        let found = source.document.as_ref().zip(finding.path.as_ref());
        let found = found.and_then(|(document, (path, with_value))| {
            let spans = document.find(path)?;
            let marked = spans.scalar.clone().filter(|_| *with_value).unwrap_or(spans.key.clone());
            Some((document.position(marked.start), excerpt(document, spans.key.start, marked)))
        });
        let (position, excerpt) = found.unzip();
        self.push(severity, source, finding, position, excerpt.flatten());
    }

    /// Reports a flaw in the value that `patch` gives to `setting`.
    pub fn flaw(&mut self, setting: &SettingInfo, patch: &Patch, flaw: &Flaw) {
        let class = if flaw.is_unknown_key() { Class::Unknown } else { Class::Invalid };
        self.add(class, &patch.source, || {
            let spelled = patch.alias.as_deref().unwrap_or(setting.key());
            let secret = setting.is_secret();
            let path = patch.source.document_path(spelled, if secret { &[] } else { &flaw.path });
            let key = setting.key_of(flaw).replacen(setting.key(), spelled, 1);
            let finding = Finding::new(setting.message(flaw)).key(&key);
            let with_value = !secret && !flaw.is_unknown_key();
            Finding {
                path: Some((path, with_value)),
                ..finding.help(flaw.help.clone().filter(|_| !secret))
            }
        });
    }

    /// Reports a syntax error, without an excerpt if the text may hold a secret.
    pub fn syntax(&mut self, source: &Source, error: &SyntaxError, may_quote: bool) {
        let Some((severity, document)) =
            self.count(Class::Invalid, source).zip(source.document.as_ref())
        else {
            return;
        };
        let position = document.position(error.span.start);
        let mut finding = Finding::new(&error.message);
        if let Some(first) = error.first {
            let (first, second) = (document.position(first).0, position.0);
            finding.message += &format!(", on line {first} and on line {second}");
            finding.help = Some("keep one of them".into());
        }
        let excerpt = may_quote.then(|| window(&document.text, &error.span));
        self.push(severity, source, finding, Some(position), excerpt);
    }

    /// Reports an error that lies in no layer.
    pub fn missing(&mut self, key: &str, message: String, help: Option<String>) {
        self.problems.push(Problem {
            severity: Severity::Error,
            rank: None,
            source: None,
            position: None,
            excerpt: None,
            key: Some(key.to_owned()),
            message,
            help,
        });
    }

    pub fn finish(mut self) -> Vec<Problem> {
        for (count, severity) in self.counts.into_iter().zip([Severity::Warning, Severity::Error]) {
            let last = self.problems.iter().rfind(|problem| problem.severity == severity);
            if let Some(last) = last.filter(|_| count > MAX_LISTED) {
                let message = format!("and {} more, which are not listed", count - MAX_LISTED);
                let blank =
                    Problem { rank: None, position: None, key: None, help: None, ..last.clone() };
                self.problems.push(Problem { message, ..blank });
            }
        }
        self.problems
    }

    /// The problem's severity, or `None` if enough of those are listed.
    fn count(&mut self, class: Class, source: &Source) -> Option<Severity> {
        let is_error = match class {
            Class::Fatal => true,
            _ if source.rank.0 == Level::Player => false,
            Class::Invalid => self.mode != Mode::Lenient,
            Class::Unknown => self.mode == Mode::Strict,
            Class::Notice => false,
        };
        let count = &mut self.counts[usize::from(is_error)];
        *count += 1;
        (*count <= MAX_LISTED).then_some(if is_error { Severity::Error } else { Severity::Warning })
    }

    fn push(
        &mut self,
        severity: Severity,
        source: &Source,
        Finding { key, message, help, .. }: Finding,
        position: Option<(usize, usize)>,
        excerpt: Option<Excerpt>,
    ) {
        let name =
            source.document.as_ref().map_or(source.origin.to_string(), |d| d.name.to_string());
        let (rank, source) = (Some(source.rank), Some(name));
        self.problems.push(Problem {
            severity,
            rank,
            source,
            position,
            excerpt,
            key,
            message,
            help,
        });
    }
}

/// Shows from a key to the end of `marked`, and no neighbour: the next value may be a secret.
fn excerpt(document: &Document, key: usize, marked: Range<usize>) -> Option<Excerpt> {
    let lead =
        document.text.get(key..marked.start).filter(|l| l.len() <= 2 * WINDOW && !l.contains('\n'));
    let lead = lead.unwrap_or_default();
    let shown = shorten(document.text.get(marked)?.lines().next()?, WINDOW);
    Some(Excerpt { marked: lead.len()..lead.len() + shown.len(), text: format!("{lead}{shown}") })
}

fn window(text: &str, span: &Range<usize>) -> Excerpt {
    let at = text.floor_char_boundary(span.start);
    let before = &text[text.ceil_char_boundary(at.saturating_sub(WINDOW))..at];
    let after = &text[at..text.floor_char_boundary(at + WINDOW)];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();
    let marked = before.len()..before.len() + after.floor_char_boundary(span.len());
    Excerpt { text: format!("{before}{after} "), marked }
}
