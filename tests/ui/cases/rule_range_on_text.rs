use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct RangeOnText {
    #[setting(readonly, range = 1..5)]
    a: String,
}

fn main() {}
