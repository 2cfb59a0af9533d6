use config_core::Settings;

#[derive(Settings)]
#[settings(module = "")]
struct Mistake {
    #[setting(readonly)]
    when: u8,
}

fn main() {}
