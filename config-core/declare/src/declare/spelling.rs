//! How keys are spelled: those that files keep for themselves, and a setting's as a variable.

/// The top-level key of a file's tagged sections.
pub const WHEN: &str = "when";
/// The top-level keys of a file's presets and conditions, unless the program uses them.
pub const PRESETS: &str = "presets";
pub const CONDITIONS: &str = "conditions";
/// In a module's table, the version of the module that wrote it.
pub const VERSION: &str = "$version";

/// `game` and `GAME_` both give `GAME_`.
pub fn variable_prefix(prefix: &str) -> String {
    format!("{}_", prefix.trim_end_matches('_').to_ascii_uppercase())
}

/// `screen.designResolution` gives `SCREEN_DESIGN_RESOLUTION`.
pub fn variable_name(key: &str) -> String {
    let (mut name, mut after_lower) = (String::with_capacity(key.len() + 1), false);
    for c in key.chars() {
        if c.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
        name.push(if c.is_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    }
    name
}
