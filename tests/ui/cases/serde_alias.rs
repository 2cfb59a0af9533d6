use config_core::Settings;

#[derive(Settings, serde::Deserialize)]
#[settings(module = "m", readonly)]
struct Options {
    #[serde(alias = "fps", alias = "cap")]
    #[setting(alias = "fps")]
    max_fps: u8,
}

fn main() {}
