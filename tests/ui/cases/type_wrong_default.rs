use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct WrongDefault {
    #[setting(readonly, default = true)]
    a: u8,
}

fn main() {}
