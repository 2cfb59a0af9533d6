use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct TwoTiers {
    #[setting(readonly, read_write)]
    a: u8,
}

fn main() {}
