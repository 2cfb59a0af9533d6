use std::time::Duration;

use config_core::Settings;

/// Where sounds, sprites and levels come from.
#[derive(Settings)]
#[settings(module = "assets", requires = "remote-assets")]
pub struct AssetSettings {
    /// The URL of a server whose assets go over the bundled ones.
    #[setting(readonly)]
    pub server: Option<String>,
    /// How long the game waits before it asks the server again. With 0 it asks only when it starts,
    /// and when told to.
    #[setting(read_write, default = 2.0, range = 0.0..=3600.0, unit = "s")]
    pub poll_interval: f32,
    /// How long the server may be silent before an attempt fails.
    #[setting(readonly, default = 5.0, range = 0.1..=600.0, unit = "s")]
    pub timeout: f32,
}

impl AssetSettings {
    /// [`timeout`](Self::timeout), as a duration.
    pub fn patience(&self) -> Duration {
        Duration::from_secs_f32(self.timeout)
    }
}
