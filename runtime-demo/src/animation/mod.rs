//! Atlases in the Sparrow format, movie clips, and the juggler that advances them.

mod atlas;
mod cast;
mod clip;
mod juggler;
mod settings;
mod sheet;
mod tween;

pub use atlas::{Atlas, Region};
pub use cast::{Cast, Looks, Pose, Spark};
pub use clip::{ClipEvent, Frame, MovieClip};
pub use juggler::{Animatable, Juggler, Shared};
pub use settings::*;
pub use sheet::{Sheet, Sprite};
pub use tween::{DelayedCall, Tween};
