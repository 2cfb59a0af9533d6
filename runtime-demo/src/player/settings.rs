use config_core::Settings;

/// The player's character.
#[derive(Settings)]
#[settings(module = "player")]
pub struct PlayerSettings {
    /// The name shown above the score.
    #[setting(read_write, persist, default = "Pip")]
    pub name: String,
}
