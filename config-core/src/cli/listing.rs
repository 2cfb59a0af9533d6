//! The two forms of `settings list`.

use serde_json::{Value, json};

use crate::declare::flaw::shorten;
use crate::{Config, Error};

/// The most characters of a value that the table shows.
const VALUE_WIDTH: usize = 36;

pub(super) fn table(config: &Config) -> Result<String, Error> {
    let mut rows = vec![["KEY", "VALUE", "TIER", "ORIGIN"].map(String::from)];
    for setting in config.settings() {
        let key = setting.key();
        let value = shorten(&setting.shown(&config.get(key)?).to_string(), VALUE_WIDTH);
        let mut origin = config.origin(key)?.to_string();
        if let Some(feature) = setting.missing_feature() {
            origin += &format!(" (no effect without `{feature}`)");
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
    let settings = config.settings().into_iter().map(|setting| {
        let key = setting.key();
        Ok(json!({
            "key": key,
            "value": setting.shown(&config.get(key)?),
            "tier": setting.tier().to_string(),
            "origin": config.origin(key)?.to_string(),
        }))
    });
    settings.collect()
}
