use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct NotABool {
    #[setting(feature = "absent")]
    a: u8,
}

fn main() {}
