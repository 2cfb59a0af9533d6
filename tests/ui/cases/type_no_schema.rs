use config_core::Settings;

#[derive(Clone, Default, PartialEq)]
struct Foreign;

#[derive(Settings)]
#[settings(module = "m")]
struct NoSchema {
    #[setting(readonly, default = std::ops::Bound::Unbounded, schema = Foreign)]
    a: std::ops::Bound<u8>,
}

fn main() {}
