use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m", persist)]
struct Mistake {
    #[setting(readonly, persist = "no")]
    a: u8,
}

fn main() {}
