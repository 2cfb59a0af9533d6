//! Finds the name that a mistyped one was meant to be.

/// The candidate nearest to `written`, if one is near enough to be the likely intent.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = simplified(written);
    let allowed = written.len().div_ceil(4).clamp(1, 3);
    let distance = |candidate: &str| {
        let candidate = simplified(candidate);
        if candidate.len().abs_diff(written.len()) <= allowed {
            let distance = strsim::osa_distance(&written, &candidate);
            if distance <= allowed {
                return Some(distance);
            }
        }
        // A name without its section, or without its first or last word.
        let within = candidate.ends_with(&written) || candidate.starts_with(&written);
        (written.len() >= 3 && within).then_some(allowed + 1)
    };
    let ranked =
        candidates.into_iter().filter_map(|name| Some((distance(name)?, name.len(), name)));
    ranked.min().map(|(.., name)| name)
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// Case and separators are the commonest slips, so they cost nothing.
fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
