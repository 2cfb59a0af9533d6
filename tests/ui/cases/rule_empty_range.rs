use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct EmptyRange {
    #[setting(readonly, range = 5..1)]
    a: u8,
}

fn main() {}
