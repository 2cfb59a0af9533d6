use config_core::Settings;

/// The tools for tuning a running game.
#[derive(Settings)]
#[settings(module = "tools")]
pub struct ToolSettings {
    /// What a console client must send first. With one, `--console` may bind any address.
    #[setting(readonly, secret, requires = "console")]
    pub console_token: Option<String>,
    /// Serves the settings editor.
    #[setting(feature = "editor")]
    pub editor: bool,
    /// Publishes and serves remote assets.
    #[setting(feature = "studio")]
    pub studio: bool,
}
