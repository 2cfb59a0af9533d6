use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
struct RequiredDefault {
    #[setting(readonly, required, default = 1)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct EmptyRange {
    #[setting(readonly, range = 5..1)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct DefaultOutside {
    #[setting(readonly, default = 9, range = 1..=5)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct RangeOnText {
    #[setting(readonly, range = 1..5)]
    a: String,
}

#[derive(Settings)]
#[settings(module = "m")]
struct MergeOnList {
    #[setting(readonly, merge)]
    a: Vec<u8>,
}

#[derive(Settings)]
#[settings(module = "m")]
struct DottedKey {
    #[setting(readonly, rename = "a.b")]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct AliasTaken {
    #[setting(readonly, alias = "a")]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
struct PersistentFeature {
    #[setting(feature = "absent", persist)]
    a: bool,
}

#[derive(Settings)]
#[settings(module = "m")]
struct FeatureDefault {
    #[setting(feature = "absent", default = true)]
    a: bool,
}

#[derive(Settings)]
#[settings(module = "m")]
struct BackendWithoutDefault {
    #[setting(feature(X = "absent"))]
    a: u8,
}

fn main() {}
