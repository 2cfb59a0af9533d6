//! The declarations as text for people: what a setting takes, and the Markdown reference.

use crate::declare::variable_name;
use crate::registry::Registry;
use crate::{SettingInfo, Tier};

/// The field's doc comment, or else its type's.
pub(super) fn doc(setting: &SettingInfo) -> String {
    Some(setting.doc())
        .filter(|doc| !doc.is_empty())
        .or(setting.shape.doc.clone())
        .unwrap_or_default()
}

/// What may be written, and when it takes effect.
pub(super) fn facts(setting: &SettingInfo) -> String {
    let unit = setting.unit().map(|unit| format!(", in {unit}")).unwrap_or_default();
    let mut facts = vec![format!("Takes {}{unit}.", setting.shape.expected(setting.bounds()))];
    facts.push(match setting.tier() {
        Tier::Feature => {
            format!("Needs a rebuild (Cargo feature `{}`).", setting.cargo_features().join("`, `"))
        }
        Tier::Constant => "Needs a rebuild: give it in a build profile.".into(),
        Tier::ReadWrite if setting.is_for_profile() => {
            "Changes live, unless a build profile freezes it.".into()
        }
        Tier::ReadOnly => "Needs a restart.".into(),
        _ => "Changes live.".into(),
    });
    if setting.is_per_device() {
        facts.push("The player's choice is kept, for this device.".into());
    } else if setting.is_persistent() {
        facts.push("The player's choice is kept.".into());
    }
    facts.extend(setting.is_remote().then(|| "Remote tuning may set it.".into()));
    let tables =
        || format!("A preset: each choice's values stand under `presets.\"{}\"`.", setting.key());
    facts.extend(setting.is_preset().then(tables));
    facts.extend(setting.is_required().then(|| "Required.".into()));
    facts.extend(setting.requires().iter().map(|name| format!("Requires the feature `{name}`.")));
    facts.join(" ")
}

pub(super) fn reference(registry: &Registry, prefix: &str) -> String {
    let mut blocks = vec!["# Settings".to_owned()];
    for module in &registry.modules {
        let mut visible = module.settings.iter().filter(|setting| !setting.is_hidden()).peekable();
        if visible.peek().is_some() {
            blocks.extend([format!("## {}", code(module.name())), module.doc()]);
        }
        for setting in visible {
            let mut list = vec![format!("- {}", facts(setting))];
            list.extend(
                setting
                    .default_value()
                    .map(|value| format!("- Default: {}", code(&value.to_string()))),
            );
            if !setting.is_compile_time() {
                list.push(format!("- Variable: `{prefix}{}`", variable_name(setting.key())));
            }
            list.extend(
                setting.build_variable().map(|name| format!("- Variable of the build: `{name}`")),
            );
            list.extend(
                module.former_keys(setting).map(|key| format!("- Former key: {}", code(&key))),
            );
            blocks.extend([format!("### {}", code(setting.key())), doc(setting), list.join("\n")]);
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// A code span that no backtick in `text` ends.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    // Or a backtick at an end would join the fence.
    let gap = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}
