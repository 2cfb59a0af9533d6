use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct MarkedKey {
    #[setting(readonly, rename = "$version")]
    a: u8,
}

fn main() {}
