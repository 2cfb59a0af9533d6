use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct NoValue {
    #[setting(readonly, default)]
    a: u8,
}

fn main() {}
