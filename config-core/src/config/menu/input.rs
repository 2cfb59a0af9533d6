//! The short forms that a row's control gives: a variant's name, an option's name, seconds, and a colour as text.

use std::time::Duration;

use super::options::name_of;
use super::trials::Spot;
use super::{color, variants};
use crate::config::state::Config;
use crate::declare::SettingId;
use crate::value::bounds::Bounds;
use crate::value::least::least;
use crate::value::shape::{Form, Shape};
use crate::value::{Text, Value, encode};

/// The value that `given` stands for at `path`, or `None` if it is no short form. `values` gives the setting's present
/// value, and what a reset would give.
pub(in crate::config) fn spelled_out(
    config: &Config,
    (id, path): (SettingId, &[Text]),
    given: &Value,
    values: impl FnOnce() -> [Value; 2],
) -> Option<Value> {
    let setting = config.published().setting(id);
    if let Some(name) = given.as_text()
        && let Some(offer) = config.offers(id).iter().find(|offer| offer.path == path)
        && let Some(value) = offer.values.iter().find(|value| name_of(value) == name)
    {
        return Some(value.clone());
    }
    let is_plain = |shape: &Shape| match shape.bare() {
        Form::OneOf { .. } => given.as_text().is_some_and(|name| shape.choices().contains(&name)),
        _ => !shape.has_parts(),
    };
    if !matches!(given, Value::Text(_) | Value::Number(_)) || is_plain(setting.shape.at(None, path))
    {
        return None;
    }
    let [whole, after_reset] = values();
    let (shape, present) = (setting.shape.at(Some(&whole), path), whole.at(path));
    if let (true, Value::Number(number)) = (shape.is_duration(), given) {
        let unchanged = present.filter(|it| seconds(it).is_some_and(|it| it == number.as_f64()));
        return unchanged.cloned().or_else(|| duration(given));
    }
    let text = given.as_text()?;
    if let Some(colored) = present.and_then(|present| color::write(present, text)) {
        return Some(colored);
    }

    let (_, variant) = variants::named(shape)?.into_iter().find(|(name, _)| name == text)?;
    if let Form::Const(constant) = &variant.form {
        return Some(constant.clone()).filter(|constant| constant != given);
    }
    let is_of_variant = |value: &&Value| {
        variants::in_force(shape, value).is_some_and(|it| std::ptr::eq(it, variant))
    };
    let declared = setting.tree_or_null(setting.default().as_ref());
    let known = [present, after_reset.at(path), declared.at(path)]
        .into_iter()
        .flatten()
        .find(is_of_variant);
    let spot = Spot { setting, whole: &whole, path };
    let mut value = (known.cloned().or_else(|| spot.least_valid(variant, &Bounds::NONE)))
        .unwrap_or_else(|| least(variant, &Bounds::NONE));
    // The fields beside a flattened enum stay as they are.
    for field in variant.fields().iter().filter(|field| field.is_shared) {
        if let Some(kept) = present.and_then(|present| present.child(&field.name)) {
            value.make_table().insert(field.name.clone(), kept.clone());
        }
    }
    Some(value)
}

/// The `Duration` of so many seconds.
pub(super) fn duration(seconds: &Value) -> Option<Value> {
    let Value::Number(seconds) = seconds else { return None };
    encode(&Duration::try_from_secs_f64(seconds.as_f64()).ok()?).ok()
}

/// Of a `Duration`.
pub(super) fn seconds(duration: &Value) -> Option<f64> {
    <Duration as serde::Deserialize>::deserialize(duration).ok().map(|it| it.as_secs_f64())
}
