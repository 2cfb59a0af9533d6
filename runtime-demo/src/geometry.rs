//! Points and boxes in the world, which is measured in tiles from its top left corner.

use std::ops::{Add, Sub};

use serde::Deserialize;

/// The world's width in tiles.
pub const COLUMNS: usize = 32;
/// The world's height in tiles.
pub const ROWS: usize = 18;

/// A place or a displacement. `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Across.
    pub x: f32,
    /// Down.
    pub y: f32,
}

/// An upright box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// Across.
    pub width: f32,
    /// Down.
    pub height: f32,
}

/// The point at `x`, `y`.
pub const fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

/// The box with its top left corner at `x`, `y`.
pub const fn area(x: f32, y: f32, width: f32, height: f32) -> Area {
    Area { x, y, width, height }
}

impl Point {
    /// The distance from the origin.
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

impl Area {
    /// The box whose bottom edge has its middle at `feet`.
    pub fn standing(feet: Point, width: f32, height: f32) -> Self {
        area(feet.x - width / 2.0, feet.y - height, width, height)
    }

    /// The right edge.
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    /// The bottom edge.
    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// The top left corner.
    pub fn corner(self) -> Point {
        point(self.x, self.y)
    }

    /// The middle.
    pub fn centre(self) -> Point {
        point(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The middle of the bottom edge.
    pub fn feet(self) -> Point {
        point(self.centre().x, self.bottom())
    }

    /// The same box, displaced.
    pub fn moved(self, by: Point) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    /// Whether they share more than an edge, give or take rounding.
    pub fn overlaps(self, other: Self) -> bool {
        let slack = 1e-3;
        self.right().min(other.right()) - self.x.max(other.x) > slack
            && self.bottom().min(other.bottom()) - self.y.max(other.y) > slack
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}
