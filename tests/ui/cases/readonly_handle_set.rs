use config_core::{Config, Settings};

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    #[setting(readonly)]
    anti_alias: bool,
}

fn handle(config: &Config) {
    config.api::<View>().unwrap().anti_alias.set(false);
}

fn main() {}
