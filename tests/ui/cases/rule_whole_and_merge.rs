use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Mistake {
    #[setting(read_write, merge, whole)]
    a: std::collections::BTreeMap<String, u8>,
}

fn main() {}
