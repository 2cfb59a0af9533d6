//! What a type accepts through serde, the loader accepts, with the same result.

use config_core::{Builder, Config};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use super::samples::{Json, Law, Sample, check_types};
use super::{Verdict, same};

#[test]
fn the_loader_accepts_what_a_type_writes_and_its_other_spellings() {
    struct Spellings;
    impl Law for Spellings {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            let spellings = S::SPELLINGS.iter().map(|text| serde_json::from_str(text).unwrap());
            let mut inputs = spellings.chain(written::<S>(random, 8));
            // Strict, so that no key which the type reads may count as unknown.
            inputs.try_for_each(|input| compare::<S>(&input, Builder::strict))
        }
    }
    check_types::<Spellings>();
}

#[test]
fn the_loader_agrees_with_serde_about_altered_values() {
    struct Altered;
    impl Law for Altered {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            written::<S>(random, 30).into_iter().try_for_each(|mut input| {
                alter(random, &mut input);
                compare::<S>(&input, |builder| builder)
            })
        }
    }
    check_types::<Altered>();
}

/// Random values as plain serde writes them, if it can also read them.
fn written<S: Sample>(random: &mut Rng, count: usize) -> Vec<Value> {
    if !matches!(S::JSON, Json::Exact | Json::LeavesPartsOut) {
        return Vec::new();
    }
    let texts = (0..count).map(|_| serde_json::to_string(&S::random(random)).unwrap());
    texts.map(|text| serde_json::from_str(&text).unwrap()).collect()
}

fn compare<S: Sample>(input: &Value, mode: fn(Builder) -> Builder) -> Verdict {
    let plain = format!(r#"{{"g": {{"v": {input}}}}}"#);
    for file in [format!("// A comment.\n{plain}"), plain] {
        let builder = Config::builder().module::<S::Required>().embedded("s.json", file);
        if let Ok(expected) = S::Value::deserialize(input) {
            let loaded = match mode(builder.clone()).load() {
                Err(error) if is_only_for_strict_loads(&error.to_string()) => builder.load(),
                loaded => loaded,
            };
            let loaded = loaded.map_err(|error| format!("{input}: {error:#}"))?;
            same(&input.to_string(), S::required(&loaded), expected)?;
        } else if let Ok(loaded) = builder.strict().load()
            && !has_a_wider_reading(input)
        {
            return Err(format!("serde refuses {input}, but it loads as {loaded:?}").into());
        }
    }
    Ok(())
}

/// A list for a struct, and a set's repeated item, are warnings.
fn is_only_for_strict_loads(error: &str) -> bool {
    error.contains("}, found a list of") || error.contains("without repeats, found a list")
}

/// Whether the loader may take it although serde does not: `2.0` serves as a whole number, and a
/// `Duration` needs only one of its two fields.
fn has_a_wider_reading(input: &Value) -> bool {
    match input {
        Value::Object(parts) => {
            parts.contains_key("secs") != parts.contains_key("nanos")
                || parts.values().any(has_a_wider_reading)
        }
        Value::Array(items) => items.iter().any(has_a_wider_reading),
        _ => input.is_f64() && input.as_f64().is_some_and(|number| number.fract() == 0.0),
    }
}

/// Adds, drops or replaces one part, at any depth.
fn alter(random: &mut Rng, value: &mut Value) {
    let others = [json!(true), json!(7), json!(-1), json!(300), json!(0.5), json!("x"), json!([])];
    let other = random.choice(others).unwrap();
    match (value, random.u8(..6)) {
        (Value::Object(parts), 0) => drop(parts.insert("extra".into(), other)),
        (Value::Array(items), 0) => items.push(other),
        (Value::Object(parts), action @ 1..5) if !parts.is_empty() => {
            // Sorted, so that a seed means the same whichever order the map keeps.
            parts.sort_keys();
            let name = random.choice(parts.keys()).unwrap().clone();
            if action == 1 { drop(parts.remove(&name)) } else { alter(random, &mut parts[&name]) }
        }
        (Value::Array(items), action @ 1..5) if !items.is_empty() => {
            let index = random.usize(..items.len());
            if action == 1 { drop(items.remove(index)) } else { alter(random, &mut items[index]) }
        }
        (whole, _) => *whole = other,
    }
}
