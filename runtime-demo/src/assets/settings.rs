use config_core::Settings;

/// Where sounds, sprites and levels come from.
#[derive(Settings)]
#[settings(module = "assets")]
pub struct AssetSettings {
    /// The URL of a server whose assets go over the bundled ones.
    #[setting(readonly, requires = "remote-assets")]
    pub server: Option<String>,
}
