use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", default)]
struct Mistake {
    #[setting(readonly, required)]
    a: u8,
}

fn main() {}
