use config_core::Settings;

/// Sprite animation.
#[derive(Settings)]
#[settings(module = "animation")]
pub struct AnimationSettings {
    /// How many frames of a sprite's animation pass in a second.
    #[setting(read_write, remote, default = 12, range = 1..=120, unit = "frames/s")]
    pub fps: u32,
    /// How fast all animations run, effects included. 0 freezes them.
    #[setting(read_write, remote, default = 1.0, range = 0.0..=4.0, unit = "×")]
    pub time_scale: f32,
}
