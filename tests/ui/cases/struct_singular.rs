use config_core::Settings;

#[derive(Settings)]
#[setting(module = "m")]
struct Singular {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
