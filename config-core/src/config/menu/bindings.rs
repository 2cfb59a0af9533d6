//! Bindings: which rows have the same input, and giving an input to a row.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::Value as Json;

use super::{Control, Menu, Row};
use crate::Error;
use crate::config::edit::Edit;
use crate::value::shape::{Form, Shape};
use crate::value::{ValueError, encode};

pub(super) const HINT: &str = "binding";
/// Without a limit, a thousand rows of one value would list a million keys.
const MAX_CONFLICTS: usize = 16;

impl Menu {
    /// The other row that has `input`, among the bindings that the row of `key` must not share one with. Ask the
    /// player before calling [`bind`](Self::bind), which would swap the two.
    pub fn clash(&mut self, edit: &Edit, key: &str, input: impl Serialize) -> Option<&Row> {
        let (rows, input) = (self.rows(edit), encode(&input).ok()?.to_json());
        rival(rows, rows.iter().position(|row| row.key == key)?, &input)
    }

    /// Gives `input` to the binding `key`, or adds it if that is a list or map of bindings. `null` unbinds.
    ///
    /// If another row [has that input](Self::clash), it gets this row's former one. Both change in one step, so a
    /// `validate` function never sees an input twice.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # use config_core::menu::Menu;
    /// #[derive(Settings)]
    /// #[settings(module = "keys", read_write, persist)]
    /// struct Keys {
    ///     #[setting(control = "binding", default = "Space")]
    ///     jump: String,
    ///     #[setting(control = "binding", default = "KeyE")]
    ///     open: String,
    /// }
    ///
    /// let config = Config::builder().module::<Keys>().load()?;
    /// let (mut menu, mut edit) = (Menu::new(), config.edit());
    /// assert_eq!(menu.clash(&edit, "keys.jump", "KeyE").unwrap().key, "keys.open");
    /// menu.bind(&mut edit, "keys.jump", "KeyE")?;
    /// assert_eq!(edit.get::<String>("keys.open")?, "Space");
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Edit::set`], and if no row has `key`. Neither row changes then.
    pub fn bind(&mut self, edit: &mut Edit, key: &str, input: impl Serialize) -> Result<(), Error> {
        let input = encode(&input).map_err(|error| Error::refused_write(key, error.into()))?;
        let (rows, input) = (self.rows(edit), input.to_json());
        let index = rows.iter().position(|row| row.key == key);
        let index = index.ok_or_else(|| Error::unknown_key(key, ValueError::unknown_key(None)))?;
        let row = &rows[index];
        let (own, former) = match &row.control {
            Control::List { .. } if !input.is_null() => {
                let mut items = row.value.as_array().cloned().unwrap_or_default();
                if items.contains(&input) {
                    return Ok(());
                }
                items.push(input.clone());
                ((row.key.clone(), items.into()), Json::Null)
            }
            // An array of bindings that is not there yet gets the input in its first place.
            Control::Group
                if let Some(Json::Array(places)) = &row.new_value
                    && !input.is_null() =>
            {
                let places = [input.clone()].into_iter().chain(places.iter().skip(1).cloned());
                ((row.key.clone(), places.collect()), Json::Null)
            }
            Control::Map if !input.is_null() => {
                let name = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
                let entry = row.value.get(&name).or(row.new_value.as_ref());
                return edit.set(&row.entry_key(&name), entry);
            }
            _ => (change(rows, row, input.clone()), row.value.clone()),
        };
        let other = rival(rows, index, &input).map(|other| change(rows, other, former));
        edit.set_together(other.into_iter().chain([own]))
    }
}

/// Whether a value of `shape` is one input, and not several. A struct with a `bool` is one, as `{key, shift}` is.
pub(super) fn is_one_input(shape: &Shape) -> bool {
    match shape.bare() {
        Form::Map { .. } | Form::List { .. } | Form::Bool => false,
        Form::Struct { fields, .. } => fields.iter().any(|it| it.shape.form == Form::Bool),
        _ => true,
    }
}

pub(super) fn find_conflicts(rows: &mut [Row]) {
    let mut holders: HashMap<(String, String), Vec<usize>> = HashMap::default();
    for (index, row) in rows.iter().enumerate() {
        if let Some(scope) = row.binding_scope.clone().filter(|_| is_one_bound(row)) {
            holders.entry((scope, row.value.to_string())).or_default().push(index);
        }
    }
    for group in holders.values() {
        for index in group {
            let others = group.iter().filter(|other| *other != index).take(MAX_CONFLICTS);
            rows[*index].conflicts = others.map(|other| rows[*other].key.clone()).collect();
        }
    }
}

fn is_one_bound(row: &Row) -> bool {
    !row.value.is_null() && !matches!(row.control, Control::List { .. })
}

fn rival<'a>(rows: &'a [Row], index: usize, input: &Json) -> Option<&'a Row> {
    let row = &rows[index];
    let scope = row.binding_scope.as_ref().filter(|_| row.value != *input)?;
    let holders = rows.iter().filter(|other| {
        other.binding_scope.as_ref() == Some(scope) && is_one_bound(other) && other.value == *input
    });
    // Adding to a list what it has already changes nothing.
    let holders: Vec<_> = holders.collect();
    holders.first().copied().filter(|_| holders.iter().all(|it| it.parent != Some(index)))
}

/// The key and the value that give `input` to `row`. An item is unbound by taking it out of its list.
fn change(rows: &[Row], row: &Row, input: Json) -> (String, Json) {
    let list = row.parent.map(|parent| &rows[parent]);
    match list.filter(|list| input.is_null() && matches!(list.control, Control::List { .. })) {
        Some(list) => {
            let items = list.value.as_array().into_iter().flatten().enumerate();
            let others = items.filter(|(index, _)| Some(&index.to_string()) != row.path.last());
            (list.key.clone(), others.map(|(_, item)| item.clone()).collect())
        }
        None => (row.key.clone(), input),
    }
}
