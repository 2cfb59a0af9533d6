//! How a key is spelled as an environment variable.

/// `game` and `GAME_` both give `GAME_`.
pub(crate) fn variable_prefix(prefix: &str) -> String {
    format!("{}_", prefix.trim_end_matches('_').to_ascii_uppercase())
}

/// `screen.designResolution` gives `SCREEN_DESIGN_RESOLUTION`.
pub(crate) fn variable_name(key: &str) -> String {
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
