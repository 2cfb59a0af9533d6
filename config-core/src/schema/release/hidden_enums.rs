//! The variants of an enum that its schema hides, as one of another crate behind `schema = String`.
//!
//! The shape says only "text", so the examples have `"text"` there. The enum refuses that, and serde's
//! error lists the names that it would have taken.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::examples::{MAX_EXAMPLES, spelled_out};
use crate::declare::SettingInfo;
use crate::value::{SerdeError, SerdeReason, Value};

/// An example with each such variant, made from those of `examples` that an enum refuses.
pub(super) fn variant_examples(setting: &SettingInfo, examples: &[Value]) -> Vec<Value> {
    let is_short = |example: &&Value| spelled_out(example, 0).is_none();
    let mut waiting: VecDeque<Value> = examples.iter().filter(is_short).cloned().collect();
    let mut seen: HashSet<String> = waiting.iter().map(Value::to_string).collect();
    let (given, mut tried) = (waiting.len(), 0);
    let (mut found, mut known_spots) = (Vec::new(), HashSet::default());
    // A mended example waits its turn again, since a second enum in it may refuse its name too.
    while let Some(example) = waiting.pop_front() {
        tried += 1;
        match setting.decode(&example) {
            Ok(_) if tried > given => found.push(example),
            Ok(_) => {}
            Err(error) => {
                // All the names once for each spot, or two enums would give every pair of names.
                let is_new = known_spots.insert((error.path().to_vec(), error.names()));
                let names = error.names().iter().take(if is_new { MAX_EXAMPLES } else { 1 });
                let mended = names.filter_map(|name| with_name(&example, &error, name));
                waiting.extend(mended.filter(|it| seen.insert(it.to_string())));
            }
        }
        if found.len() == MAX_EXAMPLES {
            break;
        }
    }
    found
}

/// `example` with `name` in place of the text or the map's key that was refused.
fn with_name(example: &Value, error: &SerdeError, name: &str) -> Option<Value> {
    let mut mended = example.clone();
    if let SerdeReason::BadKey(_) = error.reason() {
        let (key, path) = error.path().split_last()?;
        let map = mended.at_mut(path)?.make_table();
        let value = map.remove(key)?;
        map.insert(name.into(), value);
    } else {
        *mended.at_mut(error.path())? = name.into();
    }
    Some(mended)
}
