use config_core::Settings;

#[derive(Settings)]
#[settings(module = "m")]
enum NotAStruct {}

fn main() {}
