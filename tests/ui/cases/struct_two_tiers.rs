use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", readonly, read_write)]
struct Mistake {
    #[setting(default = 1)]
    a: u8,
}

fn main() {}
