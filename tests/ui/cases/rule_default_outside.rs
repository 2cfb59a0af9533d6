use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct DefaultOutside {
    #[setting(readonly, default = 9, range = 1..=5)]
    a: u8,
}

fn main() {}
