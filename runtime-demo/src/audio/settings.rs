use config_core::Settings;

/// Music and sound effects.
#[derive(Settings)]
#[settings(module = "audio")]
pub struct AudioSettings {
    /// The loudness of everything.
    #[setting(read_write, remote, persist, default = 0.8, range = 0.0..=1.0, alias = "volume")]
    pub master_volume: f32,
    /// The loudness of the music.
    #[setting(read_write, remote, persist, default = 0.6, range = 0.0..=1.0)]
    pub music_volume: f32,
    /// The loudness of jumps, coins and the like.
    #[setting(read_write, remote, persist, default = 1.0, range = 0.0..=1.0)]
    pub effect_volume: f32,
    /// Where the sound goes. While that device is unplugged, it goes to the default one.
    #[setting(read_write, persist(device))]
    pub device: Option<String>,
    /// How many effects can play at once. With more, a new one is left out.
    #[setting(constant, default = 32, range = 1..=256)]
    pub max_effects: usize,
    /// On Linux, plays through ALSA in place of PulseAudio.
    #[setting(feature = "alsa", hidden)]
    pub alsa: bool,
}
