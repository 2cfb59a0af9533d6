//! Gathers a table's members, in a format where a key can appear twice.

use foldhash::HashSet;

use super::syntax::SyntaxError;
use crate::value::{Member, OrderedMap, Table, Text};

pub(crate) struct Members {
    members: OrderedMap<Member>,
    repeated: Vec<Text>,
}

impl Members {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self { members: OrderedMap::with_capacity(capacity), repeated: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, name: Text, member: Member, errors: &mut Vec<SyntaxError>) {
        match self.members.get(&name) {
            None => _ = self.members.push(name, member),
            Some(first) => {
                errors.push(SyntaxError::repeated(&name, first.key_span, member.key_span));
                self.repeated.push(name);
            }
        }
    }

    #[cfg(feature = "yaml")]
    pub fn add_if_absent(&mut self, name: &Text, member: &Member) {
        self.members.position_or_push(name, || member.clone());
    }

    #[inline]
    pub fn finish(self) -> Table {
        let mut table = Table::from(self.members);
        if !self.repeated.is_empty() {
            // Neither value is known to be the intended one, so both are left out.
            let repeated: HashSet<_> = self.repeated.into_iter().collect();
            table.retain(|name, _| !repeated.contains(name));
        }
        table
    }
}
