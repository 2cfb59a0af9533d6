use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct M {
    #[setting(readonly, freeze)]
    a: f32,
}

fn main() {}
