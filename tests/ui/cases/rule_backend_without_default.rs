use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct BackendWithoutDefault {
    #[setting(feature(X = "absent"))]
    a: u8,
}

fn main() {}
