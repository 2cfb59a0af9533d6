use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Tuple(u8);

fn main() {}
