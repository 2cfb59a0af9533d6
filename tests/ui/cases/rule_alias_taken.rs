use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct AliasTaken {
    #[setting(readonly, alias = "a")]
    a: u8,
}

fn main() {}
