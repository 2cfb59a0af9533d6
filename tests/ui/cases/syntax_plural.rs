use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Plural {
    #[settings(readonly)]
    a: u8,
}

fn main() {}
