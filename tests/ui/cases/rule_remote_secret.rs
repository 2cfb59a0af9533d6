use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Mistake {
    #[setting(read_write, secret, remote)]
    a: String,
}

fn main() {}
