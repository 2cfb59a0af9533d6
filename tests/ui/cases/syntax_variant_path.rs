use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct VariantPath {
    #[setting(feature(B::X = "absent"))]
    a: u8,
}

fn main() {}
