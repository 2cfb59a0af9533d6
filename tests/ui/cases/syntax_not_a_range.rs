use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct NotARange {
    #[setting(readonly, range = 5)]
    a: u8,
}

fn main() {}
