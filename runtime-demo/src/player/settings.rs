use config_core::Settings;

/// The player's character.
#[derive(Settings)]
#[settings(module = "player")]
pub struct PlayerSettings {
    /// The name shown beside the score.
    #[setting(read_write, remote, persist, default = "Pip")]
    pub name: String,
    /// The top speed of running.
    #[setting(read_write, remote, default = 1.9, range = 0.0..=20.0, unit = "m/s")]
    pub speed: f32,
    /// The upward speed at the start of a jump.
    #[setting(read_write, remote, default = 4.2, range = 0.0..=20.0, unit = "m/s")]
    pub jump: f32,
    /// How long a jump still counts after leaving a ledge, or before landing.
    #[setting(read_write, freeze, default = 6, range = 1..=30, unit = "steps")]
    pub jump_grace: u8,
    /// How long it takes to reach the top speed, or to stop.
    #[setting(read_write, freeze, default = 5.0, range = 1.0..=60.0, unit = "steps")]
    pub run_up: f32,
    /// Makes spikes harmless.
    #[setting(read_write, remote, cheat)]
    pub invincible: bool,
}
