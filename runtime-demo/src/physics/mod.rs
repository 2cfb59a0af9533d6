//! Bodies that fall and collide, on a fixed step.

mod collision;
mod settings;

pub use collision::{Ground, Terrain};
pub use settings::*;

use crate::geometry::{Area, Point, point};

/// How many steps make a second.
pub const STEPS_PER_SECOND: u32 = 60;
/// One step, in seconds.
pub const STEP: f32 = 1.0 / STEPS_PER_SECOND as f32;
/// Settings are in metres, and the world is in tiles.
pub const TILES_PER_METRE: f32 = 4.0;

/// Something that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// Where it is.
    pub area: Area,
    /// In tiles a second.
    pub velocity: Point,
    /// What it stands on.
    pub ground: Option<Ground>,
}

impl Body {
    /// Moves on by one step.
    #[inline]
    pub fn step(&mut self, physics: &PhysicsSettings, terrain: &Terrain) {
        // The backend is a constant, so the other one is not in the binary.
        let travel = |area, by| match PhysicsSettings::BACKEND {
            Backend::Simple => collision::push_out(area, by, terrain),
            Backend::Swept => collision::sweep(area, by, terrain),
        };
        let carried = terrain.carry(self.ground);
        let (gravity, limit) =
            (-physics.gravity * TILES_PER_METRE, physics.terminal_speed * TILES_PER_METRE);
        let falling = self.velocity.y + gravity * STEP;
        self.velocity.y = if gravity < 0.0 { falling.max(-limit) } else { falling.min(limit) };

        let (area, wall) = travel(self.area, point(self.velocity.x * STEP + carried.x, 0.0));
        let down = self.velocity.y * STEP + carried.y.max(0.0);
        let (area, floor_or_ceiling) = travel(area, point(0.0, down));
        self.area = area;
        self.ground = floor_or_ceiling.filter(|_| down > 0.0);
        if wall.is_some() {
            self.velocity.x = 0.0;
        }
        if floor_or_ceiling.is_some() {
            self.velocity.y = 0.0;
        }
    }
}
