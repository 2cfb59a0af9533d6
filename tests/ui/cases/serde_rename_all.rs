use config_core::Settings;

#[derive(Settings, serde::Deserialize)]
#[settings(module = "m", readonly)]
#[serde(rename_all = "camelCase")]
struct Options {
    max_fps: u8,
}

fn main() {}
