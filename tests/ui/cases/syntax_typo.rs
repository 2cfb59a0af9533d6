use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Typo {
    #[setting(readwrite)]
    a: u8,
}

fn main() {}
