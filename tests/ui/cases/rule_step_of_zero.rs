use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Mistake {
    #[setting(read_write, step = 0)]
    a: u8,
}

fn main() {}
