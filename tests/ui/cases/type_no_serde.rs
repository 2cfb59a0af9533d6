use config_core::Settings;

#[derive(Clone, Default, PartialEq)]
struct Foreign;

#[derive(Settings)]
#[settings(module = "m")]
struct NoSerde {
    #[setting(readonly, schema = u8)]
    a: Foreign,
}

fn main() {}
