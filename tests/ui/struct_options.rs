use config_core::Settings;

#[derive(Settings)]
struct NoModuleSettings {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "a..b")]
struct BadModule {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "when")]
struct Reserved {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(modul = "m")]
struct Typo {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m", rename_all = "Title Case")]
struct Spelling {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[setting(module = "m")]
struct Singular {
    #[setting(readonly)]
    a: u8,
}

#[derive(Settings)]
#[settings(module = "m")]
enum NotAStruct {}

#[derive(Settings)]
#[settings(module = "m")]
struct Tuple(u8);

#[derive(Settings)]
#[settings(module = "m")]
struct Generic<T> {
    #[setting(readonly)]
    a: T,
}

fn main() {}
