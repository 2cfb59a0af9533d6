use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct RequiredDefault {
    #[setting(readonly, required, default = 1)]
    a: u8,
}

fn main() {}
