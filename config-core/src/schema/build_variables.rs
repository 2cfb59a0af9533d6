//! A profile's constants and frozen values, as the variables that Cargo gives to the compiler.

use std::collections::BTreeMap;

use super::profile::ProfileValue;
use crate::declare::SettingInfo;
use crate::registry::Registry;
use crate::stack::finding::{Finding, Seriousness};
use crate::value::{ValueError, ValueKind};

/// Cargo's arguments that set them. With `force`, a stale variable in the shell cannot win.
pub(crate) fn arguments(registry: &Registry, choices: &[ProfileValue]) -> Vec<String> {
    let mut variables: BTreeMap<_, _> = registry.settings().filter_map(against_stale).collect();
    variables.extend(choices.iter().filter_map(|choice| choice.variable.clone()));
    let settings = variables.iter().flat_map(|(name, text)| {
        let name = if name.is_ascii() { (*name).to_owned() } else { one_word(name) };
        [format!("env.{name}.value={}", one_word(text)), format!("env.{name}.force=true")]
    });
    settings.flat_map(|setting| ["--config".to_owned(), setting]).collect()
}

/// If the shell has the setting's variable, the text that takes its effect away.
fn against_stale(setting: &SettingInfo) -> Option<(&'static str, String)> {
    let variable = setting.variable().filter(|it| std::env::var_os(it.name).is_some())?;
    // An empty variable counts as not set, except for text.
    let default = setting.default().filter(|_| setting.kind() == ValueKind::Text);
    Some((variable.name, default.and_then(|it| (variable.text)(&*it.typed)).unwrap_or_default()))
}

/// TOML's quoted text, with nothing in it that a shell would split or expand after `$(…)`.
fn one_word(text: &str) -> String {
    let spelled = text.chars().map(|letter| match letter {
        _ if letter.is_ascii_alphanumeric() || "._+-".contains(letter) => letter.into(),
        _ => format!("\\U{:08X}", u32::from(letter)),
    });
    format!("\"{}\"", spelled.collect::<String>())
}

/// Where this program was built otherwise than `choices` ask.
pub(super) fn differences(registry: &Registry, choices: &[ProfileValue]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for setting in registry.settings().filter(|setting| setting.is_for_profile()) {
        let is_for_it = |choice: &&ProfileValue| match &choice.variable {
            Some((name, _)) => setting.build_variable() == Some(name),
            None => choice.setting.key() == setting.key(),
        };
        let wanted = choices.iter().find(is_for_it).map(|choice| choice.value.clone());
        let built = setting
            .base_value()
            .filter(|_| setting.is_fixed_by_build())
            .map(|it| setting.show(&it));
        let message = match (built, wanted) {
            (built, wanted) if built == wanted => continue,
            (Some(built), Some(wanted)) => {
                format!("this build has {built}, and the profile {wanted}")
            }
            (None, Some(wanted)) => {
                format!("this build has not frozen it, and the profile has {wanted}")
            }
            (Some(built), None) if setting.is_frozen() => {
                format!("this build has frozen it at {built}, and the profile does not give it")
            }
            // A Cargo feature that the profile leaves out may be either way.
            (Some(built), None)
                if setting.variable().is_some()
                    && setting.default_value().as_ref() != Some(&built) =>
            {
                format!("this build has {built}, and the profile leaves it at its default")
            }
            _ => continue,
        };
        let help = match setting.build_variable() {
            Some(name) => format!(
                "build with the flags of `settings features`, and see that nothing else sets {name}"
            ),
            None => "build with the flags of `settings features`".into(),
        };
        let error = ValueError::new(setting.compile_time_kind(), message).with_help(Some(help));
        findings.push(Finding::new(Seriousness::Fatal, None, error).with_key(setting.key()));
    }
    findings
}
