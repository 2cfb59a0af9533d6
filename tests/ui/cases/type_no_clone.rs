use config_core::Settings;

#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Unique;

#[derive(Settings)]
#[settings(module = "m")]
struct NoClone {
    #[setting(readonly)]
    a: Unique,
}

fn main() {}
