use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct MergeOnList {
    #[setting(readonly, merge)]
    a: Vec<u8>,
}

fn main() {}
