use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Mistake {
    #[setting(read_write, persist(machine))]
    a: u8,
}

fn main() {}
