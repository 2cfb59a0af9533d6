//! Ranges. `2..5` and `2..=5` are both read as the struct `(start: 2, end: 5)`, as serde has them.

use ron::ser::PrettyConfig;

use super::print::whole_value;
use super::read;
use super::scan::is_in_name;
use crate::declare::SettingInfo;
use crate::members::Members;
use crate::syntax::SyntaxError;
use crate::types::Expected;
use crate::value::merge::REPLACE;
use crate::value::{Item, Member, Span, Table, Value};

/// The types of range, each with how it is written.
const FORMS: [(&str, &str); 5] = [
    ("Range", "start..end"),
    ("RangeInclusive", "start..=end"),
    ("RangeFrom", "start.."),
    ("RangeTo", "..end"),
    ("RangeToInclusive", "..=end"),
];

/// Its keys are not in the text, so each has an empty span at its number.
pub(super) fn table(ends: &[Option<Item>; 2]) -> Value {
    let mut members = Members::with_capacity(2);
    for (name, end) in ["start", "end"].into_iter().zip(ends) {
        if let Some(Item { value, span }) = end.clone() {
            let key_span = Span { end: span.start, ..span };
            members.add(name.into(), Member { value, key_span, span }, &mut Vec::new());
        }
    }
    Value::Table(members.finish())
}

/// Whether a table that was read from text was written as a range.
pub(super) fn is_range(table: &Table) -> bool {
    table.members().first().is_some_and(|(_, first)| first.key_span.range().is_empty())
}

/// Removes and reports each setting that has the wrong kind of range. `2..=5` for a `Range` would
/// otherwise lose its 5 without a word.
pub(super) fn remove_misfits(
    text: &str,
    section: &mut Table,
    expected: Expected,
    errors: &mut Vec<SyntaxError>,
) {
    section.retain(|name, value| match (expected.member(None, name), value) {
        (Expected::Setting(setting), value) => {
            let misfit = misfit_in_setting(text, setting, value);
            let is_usable = misfit.is_none();
            errors.extend(misfit.map(SyntaxError::in_one_value));
            is_usable
        }
        (inner @ (Expected::Top(..) | Expected::Section(_)), Value::Table(table)) => {
            remove_misfits(text, table, inner, errors);
            true
        }
        _ => true,
    });
}

/// A `Range` and a `RangeInclusive` have the same schema. So the ron crate writes the value with the
/// names of its structs, and the name at each range's spot tells which it is.
fn misfit_in_setting(text: &str, setting: &SettingInfo, value: &Value) -> Option<SyntaxError> {
    if !has_range(value) {
        return None;
    }
    let with_names = Some(PrettyConfig::new().struct_names(true));
    let whole = whole_value(setting, value)?;
    let named_text = (setting.codec.ron?)(&*whole, ron::Options::default(), with_names)?;
    let named = read::value(&named_text, Expected::Setting(setting))?;
    misfit(text, value, &named_text, &named.value)
}

fn has_range(value: &Value) -> bool {
    match value {
        Value::Table(table) => is_range(table) || table.iter().any(|(_, part)| has_range(part)),
        Value::List(list) => list.values().any(has_range),
        _ => false,
    }
}

/// `value` was read from `text`, and `named` from `named_text`.
fn misfit(text: &str, value: &Value, named_text: &str, named: &Value) -> Option<SyntaxError> {
    match (value, named) {
        (Value::Table(range), Value::Table(named)) if is_range(range) => {
            let type_name = struct_name(named_text, named)?;
            let (_, due) = FORMS.iter().find(|(name, _)| *name == type_name)?;
            let at = range.members().first()?.1.span.range();
            let message = format!("this is a `{type_name}`, which is written `{due}`");
            (form_of(text, range) != *due).then(|| SyntaxError::malformed(at, message))
        }
        (Value::Table(table), _) => table.iter().find_map(|(name, part)| {
            // `$replace` is a level of the file only.
            misfit(text, part, named_text, if name == REPLACE { named } else { named.child(name)? })
        }),
        (Value::List(list), Value::List(named)) => {
            let mut pairs = list.values().zip(named.values());
            pairs.find_map(|(item, named)| misfit(text, item, named_text, named))
        }
        _ => None,
    }
}

/// The name before the bracket that holds the fields.
fn struct_name<'a>(text: &'a str, fields: &Table) -> Option<&'a str> {
    let before = text.get(..fields.members().first()?.1.key_span.range().start)?;
    before.trim_end().strip_suffix('(')?.rsplit(|letter| !is_in_name(letter)).next()
}

/// How a range is written, in the words of [`FORMS`].
fn form_of(text: &str, range: &Table) -> String {
    let start = if range.contains("start") { "start" } else { "" };
    let end = match range.member("end") {
        Some(end) if text[..end.span.range().start].ends_with('=') => "=end",
        Some(_) => "end",
        None => "",
    };
    format!("{start}..{end}")
}
