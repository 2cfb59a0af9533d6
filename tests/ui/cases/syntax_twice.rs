use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Twice {
    #[setting(readonly, default = 1, default = 2)]
    a: u8,
}

fn main() {}
