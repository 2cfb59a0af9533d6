use config_core::{Config, Settings};

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    #[setting(readonly)]
    anti_alias: bool,
}

fn build_settings(config: &Config) {
    config.build_settings().module::<View>().unwrap().anti_alias = false;
}

fn main() {}
