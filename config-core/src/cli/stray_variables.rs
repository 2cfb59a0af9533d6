//! Variables of the build that no setting reads, such as a misspelt `CONFIG_CORE_VIEW_MAX_BONE`.

use std::collections::BTreeSet;

use crate::Problem;
use crate::registry::Registry;
use crate::stack::Mode;
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::value::ValueError;
use crate::value::suggest::nearest;

const PREFIX: &str = "CONFIG_CORE_";

/// One for each such variable that the compiler saw, or that is set now. Both are needed: Cargo does
/// not build anew for a variable that no crate reads.
///
/// They are only warnings, since a variable may be for another game of the workspace.
pub(super) fn warnings(registry: &Registry) -> Vec<Problem> {
    let declared = || registry.settings().filter_map(|setting| setting.variable());
    let set_now = std::env::vars_os().filter(|(_, text)| !text.is_empty());
    let mut names: BTreeSet<String> =
        set_now.filter_map(|(name, _)| name.into_string().ok()).collect();
    names.extend(declared().flat_map(|it| it.lookalikes).map(|name| name.to_string()));

    let mut findings = Vec::new();
    for name in names {
        let in_capitals = name.to_ascii_uppercase();
        let Some(rest) = in_capitals.strip_prefix(PREFIX) else { continue };
        // Windows finds a variable in any case.
        let looked_up = if cfg!(windows) { &in_capitals } else { &name };
        if declared().any(|it| it.name == looked_up) || registry.is_open_to_variable(rest) {
            continue;
        }
        let error = match registry.key_of_variable(rest) {
            Some((id, key)) if registry.setting(id).variable().is_none() => {
                let help = format!("`{key}` is not a `constant`, and has no `freeze`");
                ValueError::unknown_key(None).with_help(Some(help))
            }
            _ => {
                let known = declared().filter_map(|it| it.name.strip_prefix(PREFIX));
                let meant = nearest(rest, known).map(|rest| format!("{PREFIX}{rest}"));
                ValueError::unknown_key(meant.as_deref())
            }
        };
        let message = format!("the variable {name} has no effect on the build");
        findings.push(Finding::new(Seriousness::Notice, None, error.with_message(message)));
    }
    list_problems(findings, Mode::Strict)
}
