use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct M {
    #[setting(read_write, freeze, remote)]
    a: f32,
}

fn main() {}
