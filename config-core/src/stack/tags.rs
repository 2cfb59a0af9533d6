//! Which `when` sections of a file apply: the tags, and the file's own conditions on the facts.

use std::collections::BTreeMap;

use super::condition::{Condition, Fact};
use crate::value::Text;

pub(crate) type Facts = BTreeMap<Text, Fact>;

#[derive(Clone, Default)]
pub(crate) struct Tags {
    /// The system's name and the build's profile.
    pub built_in: Vec<String>,
    pub given: Vec<String>,
    pub facts: Facts,
    /// A readonly setting follows these, since a restart will not have the later ones.
    pub facts_at_start: Facts,
}

/// A tag that is on now, or was at the start.
pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub is_on: bool,
    pub was_on: bool,
}

impl Tags {
    /// Lowest first: the built-in ones, a file's `conditions` in its order, and the given ones.
    pub(super) fn for_file<'a>(&'a self, conditions: &'a [Condition]) -> Vec<Tag<'a>> {
        let always = |name: &'a String| Tag { name, is_on: true, was_on: true };
        let is_given = |name: &str| self.built_in.iter().chain(&self.given).any(|tag| tag == name);
        let conditions = conditions.iter().filter(|condition| !is_given(&condition.name));
        let tested = conditions.map(|condition| Tag {
            name: &condition.name,
            is_on: condition.holds(&self.facts),
            was_on: condition.holds(&self.facts_at_start),
        });
        let tested = tested.filter(|tag| tag.is_on || tag.was_on);
        self.built_in
            .iter()
            .map(always)
            .chain(tested)
            .chain(self.given.iter().map(always))
            .collect()
    }
}
