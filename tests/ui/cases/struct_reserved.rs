use config_core::Settings;

#[derive(Settings)]
#[settings(module = "when")]
struct Reserved {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
