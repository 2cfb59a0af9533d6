//! Which `when` sections of a file apply: the tags, and the file's own conditions on the facts.

use std::collections::BTreeMap;

use super::read::condition::{Condition, Fact};
use crate::value::Text;

pub type Facts = BTreeMap<Text, Fact>;

#[derive(Clone, Default)]
pub struct Tags {
    /// The system's name and the build's profile.
    pub built_in: Vec<String>,
    pub given: Vec<String>,
    pub facts: Facts,
    /// Those that the builder gave, and that it will give again.
    given_facts: Facts,
    /// What the next start will have, which is what a readonly setting follows: the builder's facts, and
    /// beneath them those that the device remembers.
    facts_at_start: Facts,
}

/// A tag that is on now, or will be at the next start.
pub(crate) struct Tag<'a> {
    pub name: &'a str,
    pub is_on: bool,
    pub is_on_at_start: bool,
}

impl Tags {
    pub fn set_first_facts(&mut self, given: Facts, remembered: Facts) {
        self.facts_at_start = remembered;
        self.facts_at_start.extend(given.clone());
        (self.facts, self.given_facts) = (given.clone(), given);
    }

    pub fn set_fact(&mut self, name: &str, value: Fact, is_remembered: bool) {
        if is_remembered && !self.given_facts.contains_key(name) {
            self.facts_at_start.insert(name.into(), value.clone());
        }
        self.facts.insert(name.into(), value);
    }

    pub(crate) fn has_fact_for_this_run_only(&self) -> bool {
        self.facts.iter().any(|(name, value)| self.facts_at_start.get(name) != Some(value))
    }

    /// Lowest first: the built-in ones, a file's `conditions` in its order, and the given ones.
    pub(crate) fn for_file<'a>(&'a self, conditions: &'a [Condition]) -> Vec<Tag<'a>> {
        let always = |name: &'a String| Tag { name, is_on: true, is_on_at_start: true };
        let is_given = |name: &str| self.built_in.iter().chain(&self.given).any(|tag| tag == name);
        let conditions = conditions.iter().filter(|condition| !is_given(&condition.name));
        let tested = conditions.map(|condition| Tag {
            name: &condition.name,
            is_on: condition.holds(&self.facts),
            is_on_at_start: condition.holds(&self.facts_at_start),
        });
        let tested = tested.filter(|tag| tag.is_on || tag.is_on_at_start);
        self.built_in
            .iter()
            .map(always)
            .chain(tested)
            .chain(self.given.iter().map(always))
            .collect()
    }
}
