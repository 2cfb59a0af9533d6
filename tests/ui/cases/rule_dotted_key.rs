use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct DottedKey {
    #[setting(readonly, rename = "a.b")]
    a: u8,
}

fn main() {}
