use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Mistake {
    #[setting(read_write, secret, replicated)]
    a: String,
}

fn main() {}
