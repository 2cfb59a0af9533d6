use config_core::Settings;

/// Sprite animation.
#[derive(Settings)]
#[settings(module = "animation")]
pub struct AnimationSettings {
    /// How many frames of a sprite's animation pass in a second.
    #[setting(read_write, default = 12, range = 1..=120, unit = "frames/s")]
    pub fps: u32,
}
