use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct Generic<T> {
    #[setting(readonly)]
    a: T,
}

fn main() {}
