use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", migrate = upgrade)]
struct Mistake {
    #[setting(read_write)]
    a: u8,
}

fn main() {}
