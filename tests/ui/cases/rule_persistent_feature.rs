use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct PersistentFeature {
    #[setting(feature = "absent", persist)]
    a: bool,
}

fn main() {}
