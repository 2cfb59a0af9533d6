use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Unquoted {
    #[setting(readonly, unit = px)]
    a: u8,
}

fn main() {}
