//! What reading one layer's value has found, for messages and for a later write to that layer.

use crate::value::{Order, Path, Text, Value, ValueError, index_name};

/// All paths here refer to the value as the layer gives it, before any item is dropped, but with each alias
/// replaced by its proper name.
#[derive(Clone, Default)]
pub struct Remarks {
    pub errors: Vec<ValueError>,
    /// The parts that were not used. A write must leave them as they are, unless it names them.
    pub passed_over: Vec<Path>,
    /// The parts in `passed_over` that are items of a list. Dropping one shifts the indices of the items after it.
    pub dropped_items: Vec<Path>,
    /// Each member that stands under an alias, with that alias.
    pub aliases: Vec<(Path, Text)>,
}

impl Remarks {
    pub fn is_passed_over(&self, path: &[Text]) -> bool {
        self.passed_over.iter().any(|part| path.starts_with(part))
    }

    /// The indices of the dropped items of the list at `list`, in rising order.
    pub fn dropped_from(&self, list: &[Text]) -> Vec<usize> {
        let index = |item: &Path| match item.strip_prefix(list)? {
            [index] => index.parse().ok(),
            _ => None,
        };
        let mut indices: Vec<usize> = self.dropped_items.iter().filter_map(index).collect();
        indices.order();
        indices
    }

    /// Converts a path in the setting's value to the path of the same part in the layer's value `given`. If
    /// the layer's item 1 was dropped, the value's item 1 is the layer's item 2.
    pub fn path_in_layer(&self, given: &Value, path: &[Text]) -> Path {
        let mut found = Path::new();
        for name in path {
            if given.at(&found).and_then(crate::value::merge::replacement).is_some() {
                found.push(crate::value::merge::REPLACE.into());
            }
            let skipping = |index: usize| {
                let dropped = self.dropped_from(&found).into_iter();
                index_name(dropped.fold(index, |at, dropped| at + usize::from(dropped <= at)))
            };
            let is_item = matches!(given.at(&found), Some(Value::List(_)));
            found.push(name.parse().ok().filter(|_| is_item).map_or(name.clone(), skipping));
        }
        found
    }

    /// The inverse of `path_in_layer`: converts a path in the layer's value to a path in the setting's value.
    pub(super) fn path_in_value(&self, path: &[Text]) -> Path {
        let name_in_value = |(depth, name): (usize, &Text)| {
            let dropped = self.dropped_from(&path[..depth]);
            match name.parse::<usize>() {
                Ok(index) if !dropped.is_empty() => {
                    index_name(index - dropped.partition_point(|at| *at < index))
                }
                _ => name.clone(),
            }
        };
        let names = path.iter().enumerate().map(name_in_value);
        names.filter(|name| name != crate::value::merge::REPLACE).collect()
    }
}
