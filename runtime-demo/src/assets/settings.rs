use std::time::Duration;

use config_core::Settings;

/// Where sounds, sprites and levels come from.
#[derive(Settings)]
#[settings(module = "assets", requires = "remote-assets")]
pub struct AssetSettings {
    /// The URL of a server whose assets go over the bundled ones.
    #[setting(readonly, validate = is_url)]
    pub server: Option<String>,
    /// The second line of a minisign public key. With one, only content that it has signed is used.
    #[setting(readonly, validate = is_key)]
    pub public_key: Option<String>,
    /// How long the game waits before it asks the server again. With 0 it asks only when it starts,
    /// and when told to.
    #[setting(read_write, remote, default = 2.0, range = 0.0..=3600.0, unit = "s")]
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

#[cfg_attr(not(feature = "remote-assets"), expect(unused_variables))]
fn is_key(key: &Option<String>) -> Result<(), String> {
    #[cfg(feature = "remote-assets")]
    if let Some(key) = key {
        config_core::remote::Trust::keys([key]).map_err(|error| error.to_string())?;
    }
    Ok(())
}

#[cfg_attr(not(feature = "remote-assets"), expect(unused_variables))]
fn is_url(url: &Option<String>) -> Result<(), String> {
    #[cfg(feature = "remote-assets")]
    if let Some(url) = url {
        // It does not connect.
        config_core::remote::Client::new(url, Duration::ZERO).map_err(|error| error.to_string())?;
    }
    Ok(())
}
