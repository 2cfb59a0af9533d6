use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", rename_all = "Title Case")]
struct Spelling {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
