//! A file's `conditions`: tags that are on when tests of the facts hold.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use hmac_sha256::Hash as Sha256;

use crate::value::suggest::nearest;
use crate::value::{Number, ProblemKind, Text, Value, ValueError, ValueKind};

const TESTS: [&str; 5] = ["min", "max", "matches", "version", "percent"];

/// It is kept as text, and read as each test needs. So `--fact` needs no types.
pub type Fact = String;

pub(crate) struct Condition {
    pub name: Text,
    /// Each with its fact. `None` if one was not valid: the condition is then off.
    tests: Option<Vec<(Text, Test)>>,
}

enum Test {
    OneOf(Vec<Value>),
    Min(f64),
    Max(f64),
    Matches(Vec<char>),
    /// The version, and how the fact may compare with it.
    Version(Version, &'static [Ordering]),
    Percent(f64, f64),
}

/// Such as `1.4`, `v1.4.0-beta.2` or `1.4.0+77`. They are ordered as in semver, but may have any
/// number of parts. The fields are compared in their order here.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    /// Without zeros at the end, so that `1.2` equals `1.2.0`.
    numbers: Vec<u64>,
    /// False for `1.2.0-beta`, which is therefore below `1.2.0`.
    is_release: bool,
    pre_release: Vec<PreReleasePart>,
}

/// `beta.2` is below `beta.11`, and any number is below any word.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PreReleasePart {
    Number(u64),
    Word(String),
}

impl Condition {
    /// The paths of `errors` start inside the condition.
    pub fn read(name: &Text, given: &Value, errors: &mut Vec<ValueError>) -> Self {
        let (mut tests, errors_before) = (Vec::new(), errors.len());
        if given.as_table().is_none() {
            errors.push(expected("a table with a test for each fact", given));
        }
        for (fact, given) in given.as_table().into_iter().flat_map(|facts| facts.iter()) {
            let read: Vec<_> = match given {
                Value::Table(named) if !named.is_empty() => {
                    let read = |(test, operand): (&Text, _)| {
                        Test::named(test, operand).map_err(|e| e.under(std::slice::from_ref(test)))
                    };
                    named.iter().map(read).collect()
                }
                Value::Table(_) => vec![Err(no_test())],
                Value::List(values) if values.values().next().is_none() => vec![Err(no_test())],
                Value::List(values) => vec![Test::one_of(values.values())],
                value => vec![Test::one_of([value].into_iter())],
            };
            if let [Ok(Test::Min(min)), Ok(Test::Max(max))]
            | [Ok(Test::Max(max)), Ok(Test::Min(min))] = read[..]
                && min > max
            {
                let error = expected("a `min` that is no more than `max`", given);
                let error = error.with_message("can never hold, since `min` is above `max`");
                errors.push(error.under(std::slice::from_ref(fact)));
            }
            for test in read {
                match test {
                    Ok(test) => tests.push((fact.clone(), test)),
                    Err(error) => errors.push(error.under(std::slice::from_ref(fact))),
                }
            }
        }
        Self { name: name.clone(), tests: (errors.len() == errors_before).then_some(tests) }
    }

    /// A warning for each fact that its test cannot read, and that therefore fails it.
    pub fn unreadable(&self, facts: &BTreeMap<Text, Fact>) -> impl Iterator<Item = ValueError> {
        self.tests.iter().flatten().filter_map(|(name, test)| {
            let fact = facts.get(name)?;
            let due = match test {
                Test::Min(_) | Test::Max(_) if fact.trim().parse::<f64>().is_err() => "a number",
                Test::Version(..) if Version::parse(fact).is_none() => "a version such as 1.4.0",
                _ => return None,
            };
            let kind = ProblemKind::WrongType { expected: ValueKind::Float };
            let message = format!("fails, since the fact is {fact:?} and not {due}");
            Some(ValueError::new(kind, message).under(std::slice::from_ref(name)))
        })
    }

    /// A fact that is missing fails its test.
    pub fn holds(&self, facts: &BTreeMap<Text, Fact>) -> bool {
        let passes = |(fact, test): &(Text, Test)| {
            facts.get(fact).is_some_and(|fact| test.holds(&self.name, fact))
        };
        self.tests.as_ref().is_some_and(|tests| tests.iter().all(passes))
    }
}

impl Test {
    fn one_of<'a>(values: impl Iterator<Item = &'a Value>) -> Result<Self, ValueError> {
        let checked = |value: &Value| match value {
            Value::Bool(_) | Value::Number(_) | Value::Text(_) => Ok(value.clone()),
            _ => Err(expected("a value, a list of values, or a table of tests", value)),
        };
        values.map(checked).collect::<Result<_, _>>().map(Self::OneOf)
    }

    fn named(name: &str, operand: &Value) -> Result<Self, ValueError> {
        let (test, due) = match name {
            "min" => (number(operand).map(Self::Min), "a number"),
            "max" => (number(operand).map(Self::Max), "a number"),
            "matches" => {
                (operand.as_text().map(|glob| Self::Matches(glob.chars().collect())), "text")
            }
            "version" => (operand.as_text().and_then(Self::version), r#"text such as ">=1.2""#),
            "percent" => (Self::percent(operand), "two rising numbers from 0 to 100, as [0, 10]"),
            _ => {
                let suggestion = nearest(name, TESTS).map(str::to_owned);
                let kind = ProblemKind::UnknownChoice {
                    choices: TESTS.map(Into::into).into(),
                    suggestion,
                };
                let help = format!("the tests are {}", TESTS.join(", "));
                return Err(ValueError::new(kind, "unknown test").with_help(Some(help)));
            }
        };
        test.ok_or_else(|| expected(due, operand))
    }

    fn version(text: &str) -> Option<Self> {
        use Ordering::{Equal, Greater, Less};
        let (operator, version) = text.split_at(text.find(char::is_alphanumeric)?);
        let allowed: &[_] = match operator.trim() {
            "" | "=" | "==" => &[Equal],
            ">" => &[Greater],
            ">=" => &[Greater, Equal],
            "<" => &[Less],
            "<=" => &[Less, Equal],
            "!=" => &[Less, Greater],
            _ => return None,
        };
        Some(Self::Version(Version::parse(version)?, allowed))
    }

    fn percent(operand: &Value) -> Option<Self> {
        let Value::List(ends) = operand else { return None };
        let [from, to] = ends.values().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        [0.0, from, to, 100.0].is_sorted().then_some(Self::Percent(from, to))
    }

    fn holds(&self, condition: &str, fact: &str) -> bool {
        let as_number = || fact.trim().parse::<f64>().ok();
        match self {
            Self::OneOf(values) => values.iter().any(|value| match value {
                Value::Number(wanted) => match fact.trim().parse() {
                    Ok(whole) => Number::from_integer(whole) == *wanted,
                    Err(_) => as_number() == Some(wanted.as_f64()),
                },
                Value::Bool(wanted) => super::text::switch(fact) == Some(*wanted),
                _ => value.as_text() == Some(fact),
            }),
            Self::Min(min) => as_number().is_some_and(|number| number >= *min),
            Self::Max(max) => as_number().is_some_and(|number| number <= *max),
            Self::Matches(glob) => matches(glob, &fact.chars().collect::<Vec<_>>()),
            Self::Version(wanted, allowed) => {
                Version::parse(fact).is_some_and(|version| allowed.contains(&version.cmp(wanted)))
            }
            Self::Percent(from, to) => (*from..*to).contains(&bucket(condition, fact)),
        }
    }
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
        // What follows a `+` tells builds of one version apart, and does not count.
        let text = text.split_once('+').map_or(text, |(version, _build)| version);
        let (numbers, pre_release) = match text.split_once('-') {
            Some((numbers, parts)) => {
                (numbers, parts.split('.').map(PreReleasePart::parse).collect::<Option<_>>()?)
            }
            None => (text, Vec::new()),
        };
        let mut numbers: Vec<u64> =
            numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        while numbers.pop_if(|last| *last == 0).is_some() {}
        Some(Self { numbers, is_release: pre_release.is_empty(), pre_release })
    }
}

impl PreReleasePart {
    fn parse(text: &str) -> Option<Self> {
        if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return None;
        }
        Some(text.parse().map_or_else(|_| Self::Word(text.into()), Self::Number))
    }
}

/// Whether a condition can never hold for a game whose fact `version` is `version`.
pub fn excludes_version(name: &Text, given: &Value, version: &str) -> bool {
    let tests = Condition::read(name, given, &mut Vec::new()).tests.unwrap_or_default();
    Version::parse(version).is_some()
        && tests.iter().any(|(fact, test)| fact == "version" && !test.holds(name, version))
}

/// From 0 up to 100, and always the same for one condition and one value.
fn bucket(condition: &str, fact: &str) -> f64 {
    let hash = Sha256::hash(format!("{condition}.{fact}").as_bytes());
    let rest = hash.iter().fold(0, |rest, byte| (rest * 256 + u64::from(*byte)) % 100_000_000);
    rest as f64 / 1e6
}

/// `*` is any text, and `?` any one character.
fn matches(glob: &[char], text: &[char]) -> bool {
    let (mut in_glob, mut in_text) = (0, 0);
    // On a mismatch, only the latest `*` needs to match more text. This holds the position after it in
    // `glob`, and the position in `text` where its match ends so far.
    let mut star = None;
    while in_text < text.len() {
        match (glob.get(in_glob), star) {
            (Some('*'), _) => (star, in_glob) = (Some((in_glob + 1, in_text)), in_glob + 1),
            (Some(letter), _) if *letter == '?' || *letter == text[in_text] => {
                (in_glob, in_text) = (in_glob + 1, in_text + 1);
            }
            (_, Some((after, reach))) => {
                (star, in_glob, in_text) = (Some((after, reach + 1)), after, reach + 1);
            }
            (_, None) => return false,
        }
    }
    glob[in_glob..].iter().all(|letter| *letter == '*')
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number.as_f64()) } else { None }
}

fn expected(what: &str, found: &Value) -> ValueError {
    ValueError::mismatch(ProblemKind::WrongType { expected: ValueKind::Compound }, what, found)
}

fn no_test() -> ValueError {
    let kind = ProblemKind::WrongType { expected: ValueKind::Compound };
    ValueError::new(kind, "this is empty: give a value, or a test such as `max`")
}
