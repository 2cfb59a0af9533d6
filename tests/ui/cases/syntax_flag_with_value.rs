use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct FlagWithValue {
    #[setting(readonly, hidden = true)]
    a: u8,
}

fn main() {}
