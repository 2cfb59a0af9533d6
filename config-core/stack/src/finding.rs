//! A problem before it is listed. Its severity, line and excerpt are worked out only then.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::patch::Patch;
use super::policy::{BadValue, Mode, Rank, View};
use super::source::{Source, SourceText};
use crate::declare::SettingInfo;
use crate::format::{Document, MAX_BYTES, SyntaxError, SyntaxErrorKind, Unreadable, invisible_in};
use crate::problem::{Excerpt, Problem, Severity};
use crate::value::{MAX_DEPTH, Order, Path, ProblemKind, ValueError, path, shorten};

/// How many errors, and how many warnings, are listed for one layer.
pub(crate) const MAX_LISTED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seriousness {
    /// An error in every mode.
    Fatal,
    /// A value or file that cannot be used.
    Invalid,
    /// A key that nobody declared, or a value that is usable and probably a slip.
    Unknown,
    /// A warning in every mode.
    Notice,
}

#[derive(Clone)]
pub struct Finding {
    pub seriousness: Seriousness,
    /// `None` for a problem that lies in no layer, such as a missing `required` value.
    pub source: Option<Arc<Source>>,
    /// For a problem with a setting's value: the setting's index in its module.
    pub field: Option<usize>,
    /// For a problem with a setting's value: the patch at fault. `rejects_patch` is true if none of it was used.
    patch: Option<Box<Patch>>,
    pub rejects_patch: bool,
    pub key: Option<String>,
    pub error: ValueError,
    mark: Underline,
}

/// What to underline in the source's file.
#[derive(Clone)]
enum Underline {
    Nothing,
    Key(Path),
    Value(Path),
    Syntax { span: Range<usize>, may_quote: bool },
}

impl Finding {
    pub fn new(seriousness: Seriousness, source: Option<&Arc<Source>>, error: ValueError) -> Self {
        let source = source.cloned();
        Self {
            seriousness,
            source,
            field: None,
            patch: None,
            rejects_patch: false,
            key: None,
            error,
            mark: Underline::Nothing,
        }
    }

    pub fn with_key(self, key: &str) -> Self {
        Self { key: Some(shorten(key, 120)), ..self }
    }

    /// Points at the key that `path` leads to from the top of the file.
    pub fn at_key(self, path: Path) -> Self {
        Self { mark: Underline::Key(path), ..self }
    }

    /// An error in the value that `source` gives to `setting`.
    pub fn in_value(setting: &SettingInfo, source: &Arc<Source>, error: ValueError) -> Self {
        let error = setting.publishable(error);
        let key = source.spelling(setting.key());
        let in_file = source.path_in_file(key, &error.path);
        let is_about_key = setting.is_secret()
            || matches!(
                error.kind,
                ProblemKind::UnknownKey { .. } | ProblemKind::BreaksRule { .. }
            );
        let is_usable = error.is_unknown_key() || error.is_tolerated;
        let seriousness = if is_usable { Seriousness::Unknown } else { Seriousness::Invalid };
        Self {
            key: Some(shorten(&path::join(key, &error.path), 120)),
            mark: if is_about_key { Underline::Key(in_file) } else { Underline::Value(in_file) },
            ..Self::new(seriousness, Some(source), error)
        }
    }

    pub fn in_patch(
        setting: &SettingInfo,
        patch: &Patch,
        error: ValueError,
        rejects_patch: bool,
    ) -> Self {
        let (field, copy) = (Some(setting.index()), Some(Box::new(patch.clone())));
        Self { field, patch: copy, rejects_patch, ..Self::in_value(setting, &patch.source, error) }
    }

    pub fn is_about(&self, patch: &Patch) -> bool {
        self.patch.as_ref().is_some_and(|own| own.is_same(patch))
    }

    pub fn is_about_choice(&self) -> bool {
        self.patch.as_ref().is_some_and(|patch| patch.is_stored())
    }

    /// Whether one of the game's `validate` functions objected.
    pub fn is_objection(&self) -> bool {
        self.breaks_rule() || matches!(self.error.kind, ProblemKind::RefusedByValidate { .. })
    }

    /// The error with which to refuse a write that would cause this finding. If the finding is that some entry had to
    /// give way, its path and help are dropped, because the written value is at fault and not that entry.
    pub fn as_refusal(&self) -> ValueError {
        let mut error = self.error.clone();
        if self.has_given_way() {
            (error.path, error.help) = (Path::new(), None);
        }
        error
    }

    /// Whether a part was left out so that the rest of a player's choice could pass a `validate` function.
    pub fn has_given_way(&self) -> bool {
        self.is_objection() && self.is_about_choice() && !self.rejects_patch
    }

    /// Without `may_quote` it gets no excerpt, as when the text may hold a secret.
    pub fn in_syntax(
        source: &Arc<Source>,
        document: &Document,
        error: &SyntaxError,
        may_quote: bool,
    ) -> Self {
        let mark = Underline::Syntax { span: error.span.clone(), may_quote };
        Self {
            mark,
            ..Self::new(Seriousness::Invalid, Some(source), syntax_error(document, error))
        }
    }

    /// A placeholder for `count` more findings of this seriousness, which were counted but never built.
    pub fn unlisted(seriousness: Seriousness, source: &Arc<Source>, count: usize) -> Self {
        Self::new(seriousness, Some(source), unlisted(count))
    }

    pub fn is_error(&self, mode: Mode) -> bool {
        let policy = self.source.as_ref().map(|source| source.layer.policy());
        match self.seriousness {
            Seriousness::Fatal => true,
            // A forced value is never passed over, not even in a lenient configuration.
            Seriousness::Invalid if self.source.as_ref().is_some_and(|it| it.layer.has_guard()) => {
                mode != Mode::Running
            }
            _ if policy.is_some_and(|policy| policy.bad_value == BadValue::AWarning) => false,
            Seriousness::Invalid => matches!(mode, Mode::Normal | Mode::Strict),
            // It may be a setting of another version of the game.
            Seriousness::Unknown if self.source.as_ref().is_some_and(|it| it.layer.is_remote()) => {
                false
            }
            Seriousness::Unknown => mode == Mode::Strict,
            Seriousness::Notice => false,
        }
    }

    /// False for a layer that only the next start has.
    pub fn is_in_force(&self) -> bool {
        self.source.as_ref().is_none_or(|source| View::NOW.includes(source.layer))
    }

    pub fn breaks_rule(&self) -> bool {
        matches!(self.error.kind, ProblemKind::BreaksRule { .. })
    }

    /// Two findings have the same identity if they say the same about the same place.
    pub fn identity(&self) -> (Option<(Rank, String)>, Option<String>, String) {
        let source = self.source.as_ref().map(|s| (s.layer.rank(), s.origin.to_string()));
        // The message about an entry that gave way can change when other entries do, so it is not compared.
        (
            source,
            self.key.clone(),
            if self.has_given_way() { String::new() } else { self.error.message() },
        )
    }

    fn rank(&self) -> Option<Rank> {
        self.source.as_ref().map(|source| source.layer.rank())
    }

    fn into_problem(self, mode: Mode) -> Problem {
        let mut problem = Problem {
            severity: if self.is_error(mode) { Severity::Error } else { Severity::Warning },
            kind: self.error.kind.clone(),
            source: self.source.as_ref().map(|source| source.origin.to_string()),
            position: None,
            excerpt: None,
            key: self.key,
            message: self.error.message(),
            help: self.error.help.clone(),
        };
        if let Some(name) = problem.key.as_deref().and_then(invisible_in)
            && self.error.is_unknown_key()
        {
            problem.message += &format!(", with {name} in it");
        }
        match (self.source.as_ref().map(|source| &source.text), &self.mark) {
            (Some(SourceText::Document(document)), mark) => {
                problem.source = Some(document.name.to_string());
                if let Some((offset, excerpt)) = mark.find_in(document) {
                    (problem.position, problem.excerpt) =
                        (Some(document.position(offset)), excerpt);
                }
            }
            (Some(SourceText::Provided(files)), Underline::Key(path) | Underline::Value(path)) => {
                problem.source =
                    files.file_at(path).map(|file| file.to_string()).or(problem.source);
            }
            _ => {}
        }
        problem
    }
}

impl Underline {
    fn find_in(&self, document: &Document) -> Option<(usize, Option<Excerpt>)> {
        match self {
            Self::Nothing => None,
            Self::Syntax { span, may_quote } => {
                Some((span.start, may_quote.then(|| Excerpt::around(&document.text, span))))
            }
            Self::Key(path) | Self::Value(path) => {
                let place = document.find(path)?;
                let marked = match (self, place.scalar) {
                    (Self::Value(_), Some(scalar)) => scalar,
                    _ => place.key.clone(),
                };
                Some((marked.start, Excerpt::of_entry(&document.text, place.key.start, marked)))
            }
        }
    }
}

/// The findings in the order of the layers and their lines, cut short at `MAX_LISTED`.
pub fn list_problems(findings: Vec<Finding>, mode: Mode) -> Vec<Problem> {
    #[derive(Default)]
    struct Tally {
        listed: usize,
        unlisted: usize,
        last: Option<Finding>,
    }
    let mut tallies: HashMap<(Option<Rank>, bool), Tally> = HashMap::default();
    let mut listed = Vec::new();
    for finding in findings {
        let tally = tallies.entry((finding.rank(), finding.is_error(mode))).or_default();
        match finding.error.kind {
            ProblemKind::Unlisted { count } => tally.unlisted += count,
            _ if tally.listed == MAX_LISTED => tally.unlisted += 1,
            _ => {
                tally.listed += 1;
                listed.push((finding.rank(), finding.into_problem(mode)));
                continue;
            }
        }
        tally.last = Some(finding);
    }
    listed.order_by_key(|(rank, problem)| (rank.is_none(), *rank, problem.position));

    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.order_by_key(|(group, _)| *group);
    let summaries = tallies.into_iter().filter_map(|(_, Tally { unlisted: count, last, .. })| {
        let last = last?;
        Some(
            Finding::new(last.seriousness, last.source.as_ref(), unlisted(count))
                .into_problem(mode),
        )
    });
    listed.into_iter().map(|(_, problem)| problem).chain(summaries).collect()
}

fn unlisted(count: usize) -> ValueError {
    let message = format!("and {count} more, which are not listed");
    ValueError::new(ProblemKind::Unlisted { count }, message)
}

pub fn syntax_error(document: &Document, error: &SyntaxError) -> ValueError {
    let SyntaxErrorKind::RepeatedKey { first, .. } = error.kind else {
        return ValueError::new(syntax_kind(&error.kind), error.kind.to_string());
    };
    let (first_line, line) = (document.position(first).0, document.position(error.span.start).0);
    let message = format!("{}, on line {first_line} and on line {line}", error.kind);
    ValueError::new(ProblemKind::RepeatedKey { first_line }, message)
        .with_help(Some("keep one of them".into()))
}

pub(crate) fn syntax_kind(kind: &SyntaxErrorKind) -> ProblemKind {
    match kind {
        SyntaxErrorKind::TooDeep => ProblemKind::TooDeep { limit: MAX_DEPTH },
        _ => ProblemKind::Syntax,
    }
}

pub fn unreadable_file(reason: &Unreadable) -> ValueError {
    let kind = match reason {
        Unreadable::UnknownExtension => ProblemKind::UnknownFormat,
        Unreadable::TooLarge => ProblemKind::TooLarge { limit: MAX_BYTES },
        Unreadable::NotText => ProblemKind::NotText,
    };
    ValueError::new(kind, reason.to_string())
}
