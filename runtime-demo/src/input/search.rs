//! The autopilot's search for a way through a level, a little in each frame.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};

use crate::geometry::Area;
use crate::physics::{Ground, STEPS_PER_SECOND, Terrain};
use crate::player::{Controls, Rules, Runner};
use crate::stage::Stage;

/// A move holds its controls for this many steps.
const MOVE: u32 = 6;
const MAX_STEPS: u32 = 20 * STEPS_PER_SECOND;
const MAX_NODES: usize = 40_000;
/// How many steps a frame may try. It is no time, so that every machine plays the same game.
const WORK_PER_FRAME: u32 = 6_000;
/// Asking the script for its platforms takes about as long as this many steps.
const SCRIPT_WORK: u32 = 100;

/// The coming steps. Each has the state that it starts from, unless that does not matter.
pub(super) type Plan = VecDeque<(Option<Runner>, Controls)>;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    AnyCoin,
    Flag,
}

pub(super) enum Outcome {
    Found(Plan),
    Unfinished,
    NoWay,
}

/// Looks for a way to touch the goal, and then to stand on firm ground.
pub(super) struct Search {
    pub goal: Goal,
    /// The way begins with this many steps of standing still.
    pub pause: u32,
    /// The stage's step at that beginning.
    began: u32,
    targets: Vec<Area>,
    /// The platforms at each step from the beginning, as far as they were needed.
    platforms: Vec<Vec<Area>>,
    nodes: Vec<Node>,
    /// The nodes to go on from, by their cost.
    open: BinaryHeap<Reverse<(u32, usize)>>,
    seen: HashSet<Likeness>,
    /// What each tile adds to the cost.
    crowds: HashMap<[i32; 2], u32>,
    /// That of this frame.
    work: u32,
}

#[derive(Clone, Copy)]
struct Node {
    runner: Runner,
    /// From the beginning.
    steps: u32,
    has_touched: bool,
    /// The node before, and the move from there.
    from: Option<(usize, Controls)>,
}

/// Nodes that agree in this are searched once.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    coarse_state: [i32; 4],
    is_jumping: bool,
    has_touched: bool,
}

impl Search {
    pub fn new(stage: &Stage, goal: Goal, pause: u32) -> Self {
        Self {
            goal,
            pause,
            began: stage.steps,
            targets: match goal {
                Goal::AnyCoin => stage.coins.clone(),
                Goal::Flag => vec![stage.level.map.flag],
            },
            platforms: vec![stage.platforms.clone()],
            nodes: vec![Node { runner: stage.runner, steps: 0, has_touched: false, from: None }],
            open: BinaryHeap::from([Reverse((0, 0))]),
            seen: HashSet::new(),
            crowds: HashMap::new(),
            work: 0,
        }
    }

    /// Whether the pause is over, so that any way it found would have had to begin already.
    pub fn is_too_late(&self, stage: &Stage) -> bool {
        !(self.began..=self.began + self.pause).contains(&stage.steps)
    }

    /// Does one frame's work.
    pub fn go_on(&mut self, stage: &Stage, rules: &Rules) -> Outcome {
        self.work = 0;
        while self.work < WORK_PER_FRAME {
            let Some(Reverse((_, index))) = self.open.pop() else { return Outcome::NoWay };
            let node = self.nodes[index];
            if node.has_touched && node.runner.body.ground == Some(Ground::Tile) {
                return Outcome::Found(self.replay(index, stage, rules));
            }
            if self.nodes.len() >= MAX_NODES {
                return Outcome::NoWay;
            }
            if node.steps >= self.pause {
                self.try_every_move(index, stage, rules);
            } else if let Some(waiting) = self.follow(index, Controls::default(), stage, rules) {
                self.add(waiting, 0);
            }
        }
        Outcome::Unfinished
    }

    fn try_every_move(&mut self, index: usize, stage: &Stage, rules: &Rules) {
        for (run, jump) in [(1, false), (-1, false), (0, false), (1, true), (-1, true), (0, true)] {
            if let Some(node) = self.follow(index, Controls { run, jump }, stage, rules)
                && node.steps < self.pause + MAX_STEPS
                && self.seen.insert(self.likeness(&node, jump))
            {
                // A tile gets dearer with each visit, or a dead end near the goal takes all nodes.
                let feet = node.runner.body.area.feet();
                let crowd = self.crowds.entry([feet.x as i32, feet.y as i32]).or_insert(0);
                *crowd += 4;
                let cost = *crowd + cost(&node, &self.targets);
                self.add(node, cost);
            }
        }
    }

    fn add(&mut self, node: Node, cost: u32) {
        self.open.push(Reverse((cost, self.nodes.len())));
        self.nodes.push(node);
    }

    /// The node after one move, unless that hurts.
    fn follow(
        &mut self,
        index: usize,
        controls: Controls,
        stage: &Stage,
        rules: &Rules,
    ) -> Option<Node> {
        let mut node = Node { from: Some((index, controls)), ..self.nodes[index] };
        for _ in 0..MOVE {
            self.step(&mut node, controls, stage, rules);
            node.has_touched |= self.targets.iter().any(|it| it.overlaps(node.runner.body.area));
            if node.runner.is_hurt(rules, &stage.level.map) {
                return None;
            }
        }
        Some(node)
    }

    fn step(&mut self, node: &mut Node, controls: Controls, stage: &Stage, rules: &Rules) {
        let now = node.steps as usize;
        node.steps += 1;
        self.work += 1;
        if self.platforms.len() == now + 1 {
            let next = stage.platforms_at(self.began + node.steps);
            let next = next.unwrap_or_else(|_| self.platforms[now].clone());
            self.work += if next.is_empty() { 0 } else { SCRIPT_WORK };
            self.platforms.push(next);
        }
        let (before, after) = (&self.platforms[now], &self.platforms[now + 1]);
        node.runner.step(controls, rules, &Terrain { map: &stage.level.map, before, after });
    }

    /// Time counts where waiting can be worth it.
    fn likeness(&self, node: &Node, is_jumping: bool) -> Likeness {
        let body = node.runner.body;
        let time = match body.ground {
            _ if self.platforms[0].is_empty() => 0,
            Some(Ground::Platform(_)) => node.steps,
            Some(Ground::Tile) if !is_jumping && body.velocity.x == 0.0 => node.steps,
            _ => node.steps / STEPS_PER_SECOND,
        };
        let coarse = [body.area.x * 2.0, body.area.y * 2.0, body.velocity.y / 4.0, time as f32];
        let coarse_state = coarse.map(|value| value.round() as i32);
        Likeness { coarse_state, is_jumping, has_touched: node.has_touched }
    }

    /// The way to the node at `last`, without the steps of the pause that have passed.
    fn replay(&mut self, last: usize, stage: &Stage, rules: &Rules) -> Plan {
        let earlier = |(index, _): &(usize, Controls)| self.nodes[*index].from;
        let moves: Vec<_> = std::iter::successors(self.nodes[last].from, earlier).collect();
        let (mut node, mut plan) = (self.nodes[0], Plan::new());
        for &(_, controls) in moves.iter().rev() {
            for _ in 0..MOVE {
                if self.began + node.steps >= stage.steps {
                    plan.push_back((Some(node.runner), controls));
                }
                self.step(&mut node, controls, stage, rules);
            }
        }
        plan
    }
}

/// The steps so far, and a generous guess at those to come.
fn cost(node: &Node, targets: &[Area]) -> u32 {
    let distance = |target: &Area| (target.centre() - node.runner.body.area.centre()).length();
    let tiles = targets.iter().map(distance).fold(f32::INFINITY, f32::min);
    node.steps + if node.has_touched { 0 } else { 30 + (tiles * 12.0) as u32 }
}
