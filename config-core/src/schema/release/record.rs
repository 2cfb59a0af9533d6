//! The text of a release.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::findings::{Waivers, problem};
use crate::format::Document;
use crate::value::{ProblemKind, Value, ValueError, path};
use crate::{Error, Problems, Severity};

const FORMAT_KEY: &str = "release_format";
const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Release {
    release_format: u32,
    #[serde(default)]
    pub waived: Waivers,
    /// Of the sections above version 1.
    pub versions: BTreeMap<String, u32>,
    /// All but the compile-time ones, of which no player has a value.
    pub settings: BTreeMap<String, ReleasedSetting>,
    pub data_version: u32,
    pub saves: BTreeMap<String, ReleasedSave>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReleasedSetting {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// A `required` or `secret` setting has none.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub default: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_keys: Vec<String>,
    pub examples: Vec<Value>,
    /// Those that only the game's own code refused. Values close to them may have loaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mark {
    Persist,
    Device,
    Remote,
    Required,
    Validate,
    /// Its struct has a `validate` function.
    Rule,
    /// It looks like plain text or a number, and has serde code that may take less.
    OwnSerde,
    /// Its schema hides an enum, whose variants are among the examples all the same.
    HiddenEnum,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReleasedSave {
    /// Each with the Base64 of the bytes that the release stored for it.
    pub examples: Vec<(Value, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Value>,
}

impl Release {
    pub fn new() -> Self {
        let (waived, versions, settings, saves) = Default::default();
        Self { release_format: FORMAT, waived, versions, settings, data_version: 0, saves }
    }

    /// People add waivers by hand, so it is read as a settings file is, with comments.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let document = Document::parse("release.json".into(), text.as_bytes());
        let document = document.map_err(|why| refusal(why.to_string()))?;
        if let Some(error) = document.errors.first() {
            let (line, _) = document.position(error.span.start);
            return Err(refusal(format!("it does not parse, at line {line}: {error}")));
        }
        match document.root.get(FORMAT_KEY).map(u32::deserialize) {
            Some(Ok(FORMAT)) => {}
            Some(_) => return Err(refusal("it has a newer format than this program knows".into())),
            None => {
                return Err(refusal(format!("it is no release, since it has no `{FORMAT_KEY}`")));
            }
        }
        let release = Self::deserialize(&Value::Table(document.root)).map_err(|error| {
            let error = ValueError::from(error);
            refusal(format!("`{}`: {}", path::join("", &error.path), error.message()))
        })?;
        let lacks_reason =
            |reasons: &BTreeMap<_, String>| reasons.values().any(|it| it.trim().is_empty());
        match release.waived.iter().find(|(_, reasons)| lacks_reason(reasons)) {
            Some((key, _)) => Err(refusal(format!("the waiver for `{key}` gives no reason"))),
            None => Ok(release),
        }
    }

    /// With a line for each key, so that two releases compare well.
    pub fn to_text(&self) -> String {
        let members = [
            (FORMAT_KEY, self.release_format.to_string()),
            ("waived", lines(&self.waived)),
            ("versions", lines(&self.versions)),
            ("settings", lines(&self.settings)),
            ("data_version", self.data_version.to_string()),
            ("saves", lines(&self.saves)),
        ];
        let members = members.map(|(name, value)| format!("  \"{name}\": {value}"));
        format!("{{\n{}\n}}\n", members.join(",\n"))
    }

    pub fn version_of(&self, section: &str) -> u32 {
        self.versions.get(section).copied().unwrap_or(1)
    }
}

fn lines(table: &BTreeMap<String, impl Serialize>) -> String {
    fn json(value: impl Serialize) -> String {
        serde_json::to_string(&value).unwrap_or_default()
    }
    let lines = table.iter().map(|(key, value)| format!("    {}: {}", json(key), json(value)));
    let lines = lines.collect::<Vec<_>>().join(",\n");
    if lines.is_empty() { "{}".into() } else { format!("{{\n{lines}\n  }}") }
}

/// A default of `null` is a default too.
fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

fn refusal(reason: String) -> Error {
    let message = format!("cannot read the release: {reason}");
    Error::Load(Problems(vec![problem(Severity::Error, ProblemKind::BadRelease, message)]))
}
