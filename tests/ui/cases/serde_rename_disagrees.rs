use config_core::Settings;

#[derive(Settings, serde::Deserialize)]
#[settings(module = "m", readonly)]
struct Options {
    #[serde(rename(deserialize = "FPS"))]
    #[setting(rename = "fps")]
    max_fps: u8,
}

fn main() {}
