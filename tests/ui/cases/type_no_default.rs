use config_core::Settings;

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Bare;

#[derive(Settings)]
#[settings(module = "m")]
struct NoDefault {
    #[setting(readonly)]
    a: Bare,
}

fn main() {}
