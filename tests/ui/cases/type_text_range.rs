use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct TextRange {
    #[setting(readonly, range = 'a'..)]
    a: u8,
}

fn main() {}
