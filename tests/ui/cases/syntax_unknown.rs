use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Unknown {
    #[setting(readonly, clamp)]
    a: u8,
}

fn main() {}
