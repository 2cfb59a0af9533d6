//! The release check's findings: at most one of each class for a key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::value::{ProblemKind, Value, shorten};
use crate::{Problem, Severity};

/// The reasons, by key and class.
pub(super) type Waivers = BTreeMap<String, BTreeMap<Class, String>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Class {
    LosesData,
    StopsStart,
    ChangesSilently,
    CannotTell,
}

#[derive(Default)]
pub(super) struct Findings(BTreeMap<(Class, String), Problem>);

impl Findings {
    /// `now` says what becomes of `example`.
    pub fn loses_data(&mut self, key: &str, example: &Value, now: &str, fix: &str) {
        let message =
            format!("data would be lost: {} loaded before, and now {now}", shown(example));
        let kind = ProblemKind::LosesData { example: example.to_json() };
        self.add(Class::LosesData, key, problem(Severity::Error, kind, message), fix);
    }

    pub fn stops_start(&mut self, key: &str, example: Option<&Value>, now: &str, fix: &str) {
        let before = example.map_or("a file without it".into(), shown);
        let message = format!("the game would not start: {before} loaded before, and now {now}");
        let kind = ProblemKind::StopsStart { example: example.map(Value::to_json) };
        self.add(Class::StopsStart, key, problem(Severity::Error, kind, message), fix);
    }

    pub fn changes_silently(&mut self, key: &str, what: &str, fix: &str) {
        let (kind, message) = (ProblemKind::ChangesSilently, format!("a silent change: {what}"));
        self.add(Class::ChangesSilently, key, problem(Severity::Warning, kind, message), fix);
    }

    pub fn cannot_tell(&mut self, key: &str, why: &str, fix: &str) {
        let (kind, message) = (ProblemKind::CannotTell, format!("cannot tell: {why}"));
        self.add(Class::CannotTell, key, problem(Severity::Warning, kind, message), fix);
    }

    /// The gravest first. A waiver that meets no finding is one itself, or it would hide a later one.
    pub fn without_waived(mut self, waivers: &Waivers) -> Vec<Problem> {
        let mut idle = Vec::new();
        for (key, reasons) in waivers {
            for class in reasons.keys() {
                if self.0.remove(&(*class, key.clone())).is_none() {
                    let message =
                        format!("{} is waived, and there is no such finding", json(class));
                    let problem = problem(Severity::Warning, ProblemKind::BadRelease, message);
                    let help = Some("remove the waiver".into());
                    idle.push(Problem { key: Some(key.clone()), help, ..problem });
                }
            }
        }
        self.0.into_values().chain(idle).collect()
    }

    fn add(&mut self, class: Class, key: &str, problem: Problem, fix: &str) {
        let waiver = format!("{}: {{{}: \"the reason\"}}", json(key), json(class));
        let help = Some(format!("{fix}; or put {waiver} under \"waived\" in the release"));
        self.0.entry((class, key.into())).or_insert(Problem {
            key: Some(key.into()),
            help,
            ..problem
        });
    }
}

pub(super) fn problem(severity: Severity, kind: ProblemKind, message: String) -> Problem {
    let (source, position, excerpt, key, help) = Default::default();
    Problem { severity, kind, source, position, excerpt, key, message, help }
}

pub(super) fn shown(value: &Value) -> String {
    shorten(&value.to_string(), 200)
}

fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default()
}
