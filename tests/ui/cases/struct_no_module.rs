use config_core::Settings;

#[derive(Settings)]
struct NoModuleSettings {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
