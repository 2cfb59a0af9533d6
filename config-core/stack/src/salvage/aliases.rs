//! Renames a member that is given under a `#[serde(alias)]` to its proper name, so that it merges with the same member
//! in the layers beneath. A schema does not list aliases, so they are found by decoding trial values.

use super::{Answers, Salvage};
use crate::value::{SerdeReason, Table, Text, Value};

impl Salvage<'_> {
    pub(super) fn rename_aliases(&mut self) {
        let mut names = Answers::default();
        loop {
            let mut has_renamed = false;
            for (key, path) in self.unknown_keys() {
                if let Some(name) = names.entry(key).or_insert_with(|| self.name_of_alias(&path)) {
                    has_renamed |= self.rename(&path, name);
                }
            }
            // The renamed members have not been looked into yet.
            match &mut self.given {
                Some(given) if has_renamed => self.mismatches = self.value_place.mismatches(given),
                _ => return,
            }
        }
    }

    fn rename(&mut self, path: &[Text], name: &Text) -> bool {
        let Some((alias, parent)) = path.split_last() else { return false };
        let is_map = self.value_place.rule.shape.at(self.given.as_ref(), parent).is_map();
        let Some(Value::Table(table)) = self.given.as_mut().and_then(|it| it.at_mut(parent)) else {
            return false;
        };
        if !table.contains(name) {
            table.rename(alias, name);
        } else if is_map || self.value_place.is_stored {
            // An older build, which knows only the alias, has added it beside the name.
            table.remove(alias);
        } else {
            return false;
        }
        self.remarks.aliases.push(([parent, std::slice::from_ref(name)].concat(), alias.clone()));
        true
    }

    /// The proper name of the member at `path`, if its key is an alias. It is looked for only where the member merges
    /// with one beneath. Elsewhere no renaming is needed, because the type reads the alias itself.
    fn name_of_alias(&mut self, path: &[Text]) -> Option<Text> {
        let value_place = self.value_place;
        let is_joined =
            value_place.rule.leaf_holding(self.given.as_ref()?, path).len() == path.len();
        let whole_path = [value_place.path, path].concat();
        let (alias, parent) = whole_path.split_last()?;
        let lower = value_place.beneath.at(parent)?.as_table().filter(|_| is_joined)?;
        let mut trial = value_place.beneath.clone();
        if value_place.setting.shape.at(Some(value_place.beneath), parent).is_map() {
            // Decoding a map with only this key, and encoding it again, gives the key's proper name.
            let entry =
                lower.iter().next().map(|(_, entry)| entry).or(self.given.as_ref()?.at(path))?;
            trial.put(
                parent,
                Some(Value::Table(Table::from_iter([(alias.clone(), entry.clone())]))),
            );
            let encoded = (value_place.setting.codec.encode)(&*self.decode(&trial)?.ok()?).ok()?;
            let name = encoded.at(parent)?.as_table()?.keys().next()?;
            return (name != alias).then(|| name.clone());
        }
        // Add the alias beside the fields from beneath. If it names one of them, serde refuses the duplicate,
        // and its error has the field's proper name.
        trial.put(&whole_path, Some(Value::Null));
        match self.decode(&trial)?.err()?.reason() {
            SerdeReason::RepeatedField(field) => Some(Text::new_static(field)),
            _ => None,
        }
    }
}
