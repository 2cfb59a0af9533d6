use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", version = 2, migrate = upgrade)]
struct Mistake {
    #[setting(read_write)]
    a: u8,
}

fn upgrade(_from: u32) {}

fn main() {}
