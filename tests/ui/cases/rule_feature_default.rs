use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct FeatureDefault {
    #[setting(feature = "absent", default = true)]
    a: bool,
}

fn main() {}
