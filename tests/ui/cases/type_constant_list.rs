use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct M {
    #[setting(constant)]
    a: Vec<u8>,
}

fn main() {}
