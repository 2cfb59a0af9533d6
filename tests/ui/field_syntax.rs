use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct NoTier {
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct TwoTiers {
    #[setting(readonly, read_write)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct Typo {
    #[setting(readwrite)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct Unknown {
    #[setting(readonly, clamp)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct Twice {
    #[setting(readonly, default = 1, default = 2)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct FlagWithValue {
    #[setting(readonly, persist = true)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NoValue {
    #[setting(readonly, default)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct NotARange {
    #[setting(readonly, range = 5)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct Unquoted {
    #[setting(readonly, unit = px)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct Plural {
    #[settings(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct VariantPath {
    #[setting(feature(B::X = "absent"))]
    a: u8,
}

fn main() {}
