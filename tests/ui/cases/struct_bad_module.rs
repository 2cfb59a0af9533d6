use config_core::Settings;

#[derive(Settings)]
#[settings(module = "a..b")]
struct BadModule {
    #[setting(readonly)]
    a: u8,
}

fn main() {}
