use config_core::Settings;

#[derive(Settings, serde::Deserialize)]
#[settings(module = "m", readonly)]
struct Options {
    #[serde(default, rename = "FPS")]
    max_fps: u8,
}

fn main() {}
