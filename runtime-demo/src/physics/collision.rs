//! The two backends. Each moves a box along one axis, and says what stopped it.

use crate::geometry::{Area, Point, area, point};
use crate::level::Map;

/// All that a body can meet during one step.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// The tiles.
    pub map: &'a Map,
    /// The moving platforms at the start of the step.
    pub before: &'a [Area],
    /// The same at its end. They stop only what comes down on them.
    pub after: &'a [Area],
}

/// What stopped a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// A tile, or the edge of the world.
    Tile,
    /// The moving platform with this index.
    Platform(usize),
}

/// Looks only at where the body ends up, and pushes it back out of what is there.
pub(super) fn push_out(body: Area, by: Point, terrain: &Terrain) -> (Area, Option<Ground>) {
    let (mut moved, mut met) = (body.moved(by), None);
    for (obstacle, ground) in terrain.obstacles(body, by, moved) {
        if obstacle.overlaps(moved) {
            (moved, met) = (moved.moved(to_touch(moved, by, obstacle)), Some(ground));
        }
    }
    (moved, met)
}

/// Looks along the whole path, and stops at the earliest contact.
pub(super) fn sweep(body: Area, by: Point, terrain: &Terrain) -> (Area, Option<Ground>) {
    let (width, height) = (body.width + by.x.abs(), body.height + by.y.abs());
    let path = area(body.x + by.x.min(0.0), body.y + by.y.min(0.0), width, height);
    let progress = |way: &Point| way.x * by.x + way.y * by.y;
    let contacts = terrain.obstacles(body, by, path);
    let first = contacts
        .map(|(obstacle, ground)| (to_touch(body, by, obstacle), ground))
        .min_by(|(a, _), (b, _)| progress(a).total_cmp(&progress(b)));
    first.map_or((body.moved(by), None), |(way, ground)| (body.moved(way), Some(ground)))
}

/// The displacement that puts the leading edge of `body` against `obstacle`.
fn to_touch(body: Area, heading: Point, obstacle: Area) -> Point {
    match heading {
        Point { x, .. } if x > 0.0 => point(obstacle.x - body.right(), 0.0),
        Point { x, .. } if x < 0.0 => point(obstacle.right() - body.x, 0.0),
        Point { y, .. } if y > 0.0 => point(0.0, obstacle.y - body.bottom()),
        Point { y, .. } if y < 0.0 => point(0.0, obstacle.bottom() - body.y),
        _ => Point::default(),
    }
}

impl Terrain<'_> {
    /// How far `ground` takes what stands on it.
    pub(super) fn carry(&self, ground: Option<Ground>) -> Point {
        let Some(Ground::Platform(index)) = ground else { return Point::default() };
        let ends = self.after.get(index).zip(self.before.get(index));
        ends.map(|(after, before)| after.corner() - before.corner()).unwrap_or_default()
    }

    fn obstacles(
        &self,
        body: Area,
        by: Point,
        within: Area,
    ) -> impl Iterator<Item = (Area, Ground)> {
        let from_above = move |before: &Area| by.y > 0.0 && body.bottom() <= before.y + 0.01;
        let platforms = (self.before.iter().zip(self.after).enumerate())
            .filter(move |(_, (before, after))| from_above(before) && after.overlaps(within))
            .map(|(index, (_, after))| (*after, Ground::Platform(index)));
        self.map.solids(within).map(|tile| (tile, Ground::Tile)).chain(platforms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sweep_catches_a_body_that_would_cross_a_floor_in_one_step() {
        let map = Map::parse(&["PF", "", "##", "", "", ""]).unwrap();
        let terrain = Terrain { map: &map, before: &[], after: &[] };
        let body = area(0.0, 12.0, 1.0, 1.0);
        let landed = (area(0.0, 13.0, 1.0, 1.0), Some(Ground::Tile));
        assert_eq!(push_out(body, point(0.0, 1.5), &terrain), landed);
        assert_eq!(sweep(body, point(0.0, 1.5), &terrain), landed);
        assert_eq!(push_out(body, point(0.0, 4.0), &terrain), (area(0.0, 16.0, 1.0, 1.0), None));
        assert_eq!(sweep(body, point(0.0, 4.0), &terrain), landed);
    }
}
