use config_core::Settings;

#[derive(Clone, Default, PartialEq)]
struct Foreign;

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Bare;

#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Unique;

#[derive(Settings)]
#[settings(module = "m")]
struct NotABool {
    #[setting(feature = "absent")]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NoSerde {
    #[setting(readonly, schema = u8)]
    a: Foreign,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NoSchema {
    #[setting(readonly, default = std::ops::Bound::Unbounded, schema = Foreign)]
    a: std::ops::Bound<u8>,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NoDefault {
    #[setting(readonly)]
    a: Bare,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NoClone {
    #[setting(readonly)]
    a: Unique,
}

#[derive(Settings)]
#[settings(module = "m")]
struct WrongDefault {
    #[setting(readonly, default = true)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct TextRange {
    #[setting(readonly, range = 'a'..)]
    a: u8,
}

fn main() {}
