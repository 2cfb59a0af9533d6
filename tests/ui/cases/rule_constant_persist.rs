use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct M {
    #[setting(constant, persist)]
    a: u32,
}

fn main() {}
