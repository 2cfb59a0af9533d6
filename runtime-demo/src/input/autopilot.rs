//! Plays any level under any settings, by searching through copies of the character.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};

use super::Controls;
use crate::geometry::Area;
use crate::physics::{Ground, STEPS_PER_SECOND, Terrain};
use crate::player::{Rules, Runner};
use crate::stage::Stage;

/// A move holds its controls for this many steps.
const MOVE: u32 = 6;
const MAX_STEPS: u32 = 20 * STEPS_PER_SECOND;
const MAX_NODES: usize = 40_000;
/// How long it hops on the spot when there is no way on.
const PATIENCE: u32 = 10 * STEPS_PER_SECOND;

#[derive(Default)]
pub(super) struct Autopilot {
    /// The coming steps. Each has the state that it starts from, unless that does not matter.
    plan: VecDeque<(Option<Runner>, Controls)>,
}

#[derive(Clone, Copy)]
struct Node {
    runner: Runner,
    /// From the present.
    steps: u32,
    has_touched: bool,
    /// The node before, and the move from there.
    from: Option<(usize, Controls)>,
}

struct Search<'a> {
    stage: &'a Stage,
    rules: &'a Rules<'a>,
    /// The platforms at each step from the present, as far as they were needed.
    platforms: Vec<Vec<Area>>,
}

impl Autopilot {
    pub fn controls(&mut self, stage: &Stage, rules: &Rules) -> Controls {
        if stage.finished.is_some() {
            return Controls::default();
        }
        // A changed setting or level shows as a state that the plan did not foresee.
        let holds = |(state, _): &(Option<Runner>, _)| state.is_none_or(|s| s == stage.runner);
        if stage.steps == 0 || !self.plan.front().is_some_and(holds) {
            let mut search = Search { stage, rules, platforms: vec![stage.platforms.clone()] };
            let hop = |step| (None, Controls { run: 0, jump: step % STEPS_PER_SECOND > 15 });
            self.plan = (search.way_to(&stage.coins))
                .or_else(|| search.way_to(&[stage.level.map.flag]))
                .unwrap_or_else(|| (0..PATIENCE).map(hop).collect());
        }
        self.plan.pop_front().map(|(_, controls)| controls).unwrap_or_default()
    }
}

impl Search<'_> {
    /// A way to touch any of `goals`, and then to stand on firm ground.
    fn way_to(&mut self, goals: &[Area]) -> Option<VecDeque<(Option<Runner>, Controls)>> {
        goals.first()?;
        let start = Node { runner: self.stage.runner, steps: 0, has_touched: false, from: None };
        let (mut nodes, mut seen, mut visits) = (vec![start], HashSet::new(), HashMap::new());
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, index))) = open.pop().filter(|_| nodes.len() < MAX_NODES) {
            if nodes[index].has_touched && nodes[index].runner.body.ground == Some(Ground::Tile) {
                return Some(self.replay(&nodes, index));
            }
            for (run, jump) in
                [(1, false), (-1, false), (0, false), (1, true), (-1, true), (0, true)]
            {
                let Some(node) = self.follow(&nodes, index, Controls { run, jump }, goals) else {
                    continue;
                };
                if node.steps < MAX_STEPS && seen.insert(self.likeness(&node, jump)) {
                    // A tile gets dearer with each visit, or a dead end near the goal takes all nodes.
                    let feet = node.runner.body.area.feet();
                    let crowd = visits.entry([feet.x as i32, feet.y as i32]).or_insert(0);
                    *crowd += 4;
                    open.push(Reverse((cost(&node, goals) + *crowd, nodes.len())));
                    nodes.push(node);
                }
            }
        }
        None
    }

    /// The node after one move, unless that hurts.
    fn follow(
        &mut self,
        nodes: &[Node],
        index: usize,
        controls: Controls,
        goals: &[Area],
    ) -> Option<Node> {
        let mut node = Node { from: Some((index, controls)), ..nodes[index] };
        for _ in 0..MOVE {
            self.step(&mut node, controls);
            node.has_touched |= goals.iter().any(|goal| goal.overlaps(node.runner.body.area));
            if node.runner.is_hurt(self.rules, &self.stage.level.map) {
                return None;
            }
        }
        Some(node)
    }

    fn step(&mut self, node: &mut Node, controls: Controls) {
        let now = node.steps as usize;
        node.steps += 1;
        if self.platforms.len() == now + 1 {
            let next = self.stage.platforms_at(self.stage.steps + node.steps);
            self.platforms.push(next.unwrap_or_else(|_| self.platforms[now].clone()));
        }
        let (before, after) = (&self.platforms[now], &self.platforms[now + 1]);
        node.runner.step(
            controls,
            self.rules,
            &Terrain { map: &self.stage.level.map, before, after },
        );
    }

    /// Nodes that agree in this are searched once. Time counts where waiting can be worth it.
    fn likeness(&self, node: &Node, jump: bool) -> ([i32; 4], bool, bool) {
        let body = node.runner.body;
        let time = match body.ground {
            _ if self.stage.platforms.is_empty() => 0,
            Some(Ground::Platform(_)) => node.steps,
            Some(Ground::Tile) if !jump && body.velocity.x == 0.0 => node.steps,
            _ => node.steps / STEPS_PER_SECOND,
        };
        let coarse = [body.area.x * 2.0, body.area.y * 2.0, body.velocity.y / 4.0, time as f32];
        (coarse.map(|value| value.round() as i32), jump, node.has_touched)
    }

    fn replay(&mut self, nodes: &[Node], last: usize) -> VecDeque<(Option<Runner>, Controls)> {
        let moves: Vec<_> =
            std::iter::successors(nodes[last].from, |(i, _)| nodes[*i].from).collect();
        let (mut node, mut plan) = (nodes[0], VecDeque::new());
        for &(_, controls) in moves.iter().rev() {
            for _ in 0..MOVE {
                plan.push_back((Some(node.runner), controls));
                self.step(&mut node, controls);
            }
        }
        plan
    }
}

/// The steps so far, and a generous guess at those to come.
fn cost(node: &Node, goals: &[Area]) -> u32 {
    let distance = |goal: &Area| (goal.centre() - node.runner.body.area.centre()).length();
    let tiles = goals.iter().map(distance).fold(f32::INFINITY, f32::min);
    node.steps + if node.has_touched { 0 } else { 30 + (tiles * 12.0) as u32 }
}
