//! Plays any level under any settings, by searching through copies of the character.
//!
//! A frame has time for only a short search. So for a longer one the character stands still, and the
//! search looks for a way that begins with that pause. If it is not done by then, it starts again with
//! a longer pause.

use super::search::{Goal, Outcome, Plan, Search};
use crate::physics::STEPS_PER_SECOND;
use crate::player::{Controls, Rules, Runner};
use crate::stage::Stage;

/// In steps, as is the next.
const SHORTEST_PAUSE: u32 = 12;
/// How long it hops on the spot when there is no way on.
const PATIENCE: u32 = 10 * STEPS_PER_SECOND;

#[derive(Default)]
pub(super) struct Autopilot {
    plan: Plan,
    /// The one that earlier frames have not finished.
    search: Option<Search>,
}

impl Autopilot {
    pub fn controls(&mut self, stage: &Stage, rules: &Rules) -> Controls {
        if stage.finished.is_some() {
            return Controls::default();
        }
        if stage.steps == 0 {
            *self = Self::default();
        }
        // A changed setting shows as a state that the plan did not foresee.
        let holds = |(state, _): &(Option<Runner>, _)| state.is_none_or(|s| s == stage.runner);
        if !self.plan.front().is_some_and(holds) {
            self.plan = self.think(stage, rules);
        }
        self.plan.pop_front().map(|(_, controls)| controls).unwrap_or_default()
    }

    /// Searches for one frame. The plan is empty while the search goes on.
    fn think(&mut self, stage: &Stage, rules: &Rules) -> Plan {
        let mut search = match self.search.take() {
            None if stage.coins.is_empty() => Search::new(stage, Goal::Flag, 0),
            None => Search::new(stage, Goal::AnyCoin, 0),
            Some(late) if late.is_too_late(stage) => {
                Search::new(stage, late.goal, (4 * late.pause).max(SHORTEST_PAUSE))
            }
            Some(unfinished) => unfinished,
        };
        self.search = match (search.go_on(stage, rules), search.goal) {
            (Outcome::Found(plan), _) => return plan,
            (Outcome::Unfinished, _) => Some(search),
            (Outcome::NoWay, Goal::AnyCoin) => Some(Search::new(stage, Goal::Flag, 0)),
            (Outcome::NoWay, Goal::Flag) => {
                let hop = |step| (None, Controls { run: 0, jump: step % STEPS_PER_SECOND > 15 });
                return (0..PATIENCE).map(hop).collect();
            }
        };
        Plan::new()
    }
}
