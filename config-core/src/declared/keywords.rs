//! One table of a schema, whose keywords are read with their places in the text.

use super::Mistake;
use crate::value::suggest::{did_you_mean, nearest};
use crate::value::{Number, Order, Path, Table, Text, Value};

/// Those that mean something here, and those that only other tools read. Any other is a mistake, since a misspelt
/// `maximum` would otherwise do nothing.
const KNOWN: &str = "$comment $defs $id $ref $schema additionalItems additionalProperties allowComments \
    allowTrailingCommas anyOf const default definitions deprecated deprecationMessage description doNotSuggest enum \
    enumDescriptions examples exclusiveMaximum exclusiveMinimum format items markdownDescription maxItems maxLength \
    maximum minItems minLength minimum oneOf pattern patternProperties prefixItems properties propertyNames readOnly required title type \
    uniqueItems writeOnly x-build-variable x-cargo-features x-cheat x-confirm x-control x-device x-env x-group x-hidden \
    x-label x-merge x-merge-deep x-open x-order x-persist x-preset x-remote x-replicated x-requires x-restart x-secret x-step \
    x-tier x-unit x-whole";

/// Those of them that say something about a whole setting. On a section, or on a part of a value, they would do nothing.
const OF_A_SETTING: &str = "x-cheat x-confirm x-device x-group x-hidden x-label x-merge x-merge-deep x-persist x-preset \
    x-remote x-replicated x-secret x-step x-tier x-unit x-whole";

/// Those that narrow one type, and would do nothing for any other.
const OF_ONE_TYPE: [(&str, &str); 4] = [
    ("number", "exclusiveMaximum exclusiveMinimum maximum minimum"),
    ("string", "maxLength minLength"),
    ("array", "additionalItems items maxItems minItems prefixItems uniqueItems"),
    ("object", "additionalProperties propertyNames required"),
];

#[derive(Clone)]
pub(super) struct Keywords<'a> {
    table: &'a Table,
    /// From the top of the text.
    pub path: Path,
}

impl<'a> Keywords<'a> {
    pub fn new(value: &'a Value, path: Path) -> Result<Self, Mistake> {
        let Some(table) = value.as_table() else {
            return Err(Mistake::new(
                &path,
                "expected a table of keywords, such as `type` and `default`",
            ));
        };
        let this = Self { table, path };
        match table.keys().find(|name| KNOWN.split(' ').all(|known| known != *name)) {
            Some(name) => {
                let mut mistake = this.mistake(name, "is no keyword that a declaration can have");
                mistake.error.help = nearest(name, KNOWN.split(' ')).map(did_you_mean);
                Err(mistake)
            }
            None if this.has_own_patterns() => {
                Err(this.mistake("patternProperties", "is not supported"))
            }
            None => Ok(this),
        }
    }

    /// `settings schema` uses them only for the keys that start with `$`, which every loader knows.
    fn has_own_patterns(&self) -> bool {
        let patterns = self.get("patternProperties").and_then(Value::as_table);
        patterns.is_some_and(|all| all.keys().any(|pattern| !pattern.starts_with(r"^\$")))
    }

    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.table.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a Text> {
        self.table.keys()
    }

    /// `place` says what this table is, in place of a setting.
    pub fn refuse_those_of_a_setting(&self, place: &str) -> Result<(), Mistake> {
        match self.names().find(|name| OF_A_SETTING.split(' ').any(|it| it == *name)) {
            Some(name) => Err(self
                .mistake(name, &format!("belongs on a setting, and would do nothing on {place}"))),
            None => Ok(()),
        }
    }

    /// Fails for a keyword of this type's schema that would let through a value which it seems to forbid.
    pub fn refuse_those_without_effect(&self) -> Result<(), Mistake> {
        if self.get("pattern").is_some() {
            return Err(self
                .mistake("pattern", "is not supported: use `enum`, or check the text in the mod"));
        }
        let Some(given) = self.get("type") else { return Ok(()) };
        let has_type = |name: &str| match given {
            Value::List(names) => names.values().any(|it| it.as_text() == Some(name)),
            one => one.as_text() == Some(name),
        };
        let allows = |name: &str| has_type(name) || name == "number" && has_type("integer");
        for (name, keywords) in OF_ONE_TYPE.into_iter().filter(|(name, _)| !allows(name)) {
            if let Some(keyword) = keywords.split(' ').find(|it| self.get(it).is_some()) {
                return Err(self.mistake(keyword, &format!(r#"needs the `type` "{name}""#)));
            }
        }
        let fits = |value: &&Value| match value {
            Value::Null => has_type("null"),
            Value::Bool(_) => has_type("boolean"),
            Value::Number(number) => {
                has_type("number") || has_type("integer") && number.as_integer().is_some()
            }
            Value::Text(_) => has_type("string"),
            Value::List(_) => has_type("array"),
            Value::Table(_) => has_type("object"),
        };
        if !self.list("enum")?.unwrap_or_default().iter().all(fits) {
            return Err(self.mistake("enum", "has a value that is not of the `type` beside it"));
        }
        Ok(())
    }

    pub fn flag(&self, name: &str) -> Result<bool, Mistake> {
        let as_flag =
            |value: &Value| if let Value::Bool(is_on) = value { Some(*is_on) } else { None };
        Ok(self.read(name, "true or false", as_flag)?.unwrap_or(false))
    }

    pub fn text(&self, name: &str) -> Result<Option<&'a str>, Mistake> {
        self.read(name, "text", Value::as_text)
    }

    pub fn number(&self, name: &str) -> Result<Option<Number>, Mistake> {
        self.read(name, "a number", |value| match value {
            Value::Number(number) if number.is_finite() => Some(*number),
            _ => None,
        })
    }

    pub fn count(&self, name: &str) -> Result<Option<usize>, Mistake> {
        self.read(name, "a whole number of 0 or more", |value| match value {
            Value::Number(number) => usize::try_from(number.as_integer()?).ok(),
            _ => None,
        })
    }

    pub fn list(&self, name: &str) -> Result<Option<Vec<&'a Value>>, Mistake> {
        self.read(name, "a list", |value| match value {
            Value::List(list) => Some(list.values().collect()),
            _ => None,
        })
    }

    /// The schema under `name`, unless that is absent, `true` or `false`.
    pub fn inner(&self, name: &str) -> Result<Option<Self>, Mistake> {
        let value = self.get(name).filter(|value| !matches!(value, Value::Bool(_)));
        value.map(|value| Self::new(value, self.path_to(&[name]))).transpose()
    }

    /// The schemas in the list under `name`.
    pub fn inner_list(&self, name: &str) -> Result<Option<Vec<Self>>, Mistake> {
        let inner = |(index, value): (usize, _)| {
            Self::new(value, self.path_to(&[name, &index.to_string()]))
        };
        self.list(name)?.map(|all| all.into_iter().enumerate().map(inner).collect()).transpose()
    }

    /// By their `x-order`, or else as they are written. `is_left_out` is asked before one is read.
    pub fn properties(
        &self,
        is_left_out: impl Fn(&str, &Value) -> bool,
    ) -> Result<Vec<(&'a Text, Self)>, Mistake> {
        let all =
            self.read("properties", "a table", Value::as_table)?.into_iter().flat_map(Table::iter);
        let mut properties = Vec::new();
        for (name, value) in all.filter(|(name, value)| !is_left_out(name, value)) {
            let inner = Self::new(value, self.path_to(&["properties", name]))?;
            properties.push((inner.count("x-order")?, name, inner));
        }
        properties.order_by_key(|(order, ..)| order.unwrap_or(usize::MAX));
        Ok(properties.into_iter().map(|(_, name, inner)| (name, inner)).collect())
    }

    pub fn doc(&self) -> Result<Option<String>, Mistake> {
        // The titles that `settings schema` writes only repeat the names.
        let title = self.text("title")?.filter(|_| self.get("x-order").is_none());
        Ok(self.text("description")?.or(title).map(str::to_owned))
    }

    /// At the keyword `name`. `complaint` goes on from that name.
    pub fn mistake(&self, name: &str, complaint: &str) -> Mistake {
        Mistake::new(
            &self.path_to(&[name]),
            format!("`{}` {complaint}", crate::value::shorten(name, 60)),
        )
    }

    pub fn path_to(&self, names: &[&str]) -> Path {
        self.path.iter().cloned().chain(names.iter().copied().map(Text::from)).collect()
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Mistake> {
        let wrong = || self.mistake(name, &format!("must be {expected}"));
        self.get(name).map(|value| read(value).ok_or_else(wrong)).transpose()
    }
}
