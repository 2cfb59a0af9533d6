//! The two forms of `settings list`.

use serde_json::{Value, json};

use crate::value::shorten;
use crate::{Config, Error};

/// The most characters of a value that the table shows.
const VALUE_WIDTH: usize = 36;

/// What `settings list` prints: the key, value, tier and origin of each visible setting.
pub fn table(config: &Config) -> Result<String, Error> {
    let mut rows = vec![["KEY", "VALUE", "TIER", "ORIGIN"].map(String::from)];
    for setting in config.settings() {
        let key = setting.key();
        let value = shorten(&setting.shown(&config.get(key)?).to_string(), VALUE_WIDTH);
        let mut origin = config.origin(key)?.to_string();
        if let Some(feature) = setting.missing_feature() {
            origin += &format!(" (no effect without `{feature}`)");
        }
        if setting.is_frozen() {
            origin = format!("frozen by the {origin}");
        }
        if setting.is_preset() {
            origin += if config.is_custom(key) { " (a preset, now custom)" } else { " (a preset)" };
        }
        rows.push([key.to_owned(), value, setting.tier().to_string(), origin]);
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(width);
    let line = |[key, value, tier, origin]: &[String; 4]| {
        format!("{key:a$}  {value:b$}  {tier:c$}  {origin}")
    };
    Ok(rows.iter().map(line).collect::<Vec<_>>().join("\n"))
}

pub(super) fn json(config: &Config) -> Result<Value, Error> {
    let schemas = config.schemas();
    let (settings, features) = (schemas.settings().to_value(), schemas.features().to_value());
    let entries = config.settings().into_iter().map(|setting| {
        let key = setting.key();
        let root = if setting.is_compile_time() { &features } else { &settings };
        let schema = key.split('.').fold(root, |section, name| &section["properties"][name]);
        let explanation = config.explain(key)?;
        Ok(json!({
            "key": key,
            "value": explanation.value,
            "tier": setting.tier().to_string(),
            "origin": explanation.origin.to_string(),
            "pending": explanation.pending,
            "custom": setting.is_preset().then_some(explanation.is_custom),
            "default": setting.default_value(),
            "doc": setting.doc(),
            "unit": setting.unit(),
            "persist": setting.is_persistent(),
            "frozen": setting.is_frozen(),
            "missing_feature": setting.missing_feature(),
            "schema": schema,
        }))
    });
    entries.collect()
}
