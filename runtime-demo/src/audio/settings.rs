use config_core::Settings;

/// Music and sound effects.
#[derive(Settings)]
#[settings(module = "audio")]
pub struct AudioSettings {
    /// The loudness of everything.
    #[setting(read_write, persist, default = 0.8, range = 0.0..=1.0, alias = "volume")]
    pub master_volume: f32,
}
