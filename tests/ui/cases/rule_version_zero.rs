use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", version = 0)]
struct Mistake {
    #[setting(read_write)]
    a: u8,
}

fn main() {}
