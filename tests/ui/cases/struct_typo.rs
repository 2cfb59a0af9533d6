use config_core::Settings;

#[derive(Settings)]
#[settings(modul = "m")]
struct Typo {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
