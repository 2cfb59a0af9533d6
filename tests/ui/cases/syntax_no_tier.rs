use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct NoTier {
    a: u8,
}

fn main() {}
