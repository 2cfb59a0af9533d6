//! Running and jumping.

use super::{PlayerSettings, PlayerSettingsApi};
use crate::geometry::{Area, Point, ROWS};
use crate::level::Map;
use crate::physics::{Body, PhysicsSettings, STEP, TILES_PER_METRE, Terrain};

/// What the character is told during one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// -1 for left, 1 for right.
    pub run: i8,
    /// Whether the jump key is down.
    pub jump: bool,
}

/// The settings that decide a step, as they were at its start.
pub struct Rules<'a> {
    /// Of the world.
    pub physics: PhysicsSettings,
    /// Of the character.
    pub player: PlayerSettings,
    /// For the settings with `freeze`, which fold to constants only when read through a handle.
    pub handles: &'a PlayerSettingsApi,
}

/// The character's whole state. A copy can be run ahead, as the autopilot does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Runner {
    /// Its place and speed.
    pub body: Body,
    /// Whether it last ran to the left.
    pub faces_left: bool,
    may_jump: u8,
    wants_jump: u8,
    held_jump: bool,
}

impl Runner {
    /// At rest.
    pub fn new(feet: Point) -> Self {
        let body = Body { area: Area::standing(feet, 0.7, 0.98), ..Body::default() };
        Self { body, ..Self::default() }
    }

    /// Moves on by one step, and says if a jump began.
    pub fn step(&mut self, controls: Controls, rules: &Rules, terrain: &Terrain) -> bool {
        let (velocity, top) = (&mut self.body.velocity, rules.player.speed * TILES_PER_METRE);
        let push = (top.max(velocity.x.abs()) / rules.handles.run_up.get()).max(STEP);
        velocity.x += (f32::from(controls.run) * top - velocity.x).clamp(-push, push);
        self.faces_left = controls.run < 0 || (controls.run == 0 && self.faces_left);

        let renew = |left: u8, now: bool| {
            if now { rules.handles.jump_grace.get() } else { left.saturating_sub(1) }
        };
        self.may_jump = renew(self.may_jump, self.body.ground.is_some());
        self.wants_jump = renew(self.wants_jump, controls.jump && !self.held_jump);
        let jumps = self.may_jump > 0 && self.wants_jump > 0;
        if jumps {
            velocity.y = -rules.player.jump * TILES_PER_METRE;
            (self.may_jump, self.wants_jump, self.body.ground) = (0, 0, None);
        } else if self.held_jump && !controls.jump && velocity.y < 0.0 {
            // Letting go early makes a lower jump.
            velocity.y *= 0.5;
        }
        self.held_jump = controls.jump;
        self.body.step(&rules.physics, terrain);
        jumps
    }

    /// Whether it is on spikes, or fell out of the world.
    pub fn is_hurt(&self, rules: &Rules, map: &Map) -> bool {
        let on_spikes = || map.spikes.iter().any(|spikes| spikes.overlaps(self.body.area));
        self.body.area.y > ROWS as f32 + 1.0 || (!rules.player.invincible && on_spikes())
    }
}
