//! The declarations as text for people: templates, and the Markdown reference.

use super::Format;
use super::sections::{Part, Section};
use crate::declare::table::doc_text;
use crate::declare::{PRESETS, Registry, VERSION, variable_name};
use crate::value::encode;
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
        Tier::ReadWrite => "Changes live.".into(),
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
    facts.extend(setting.field.default.is_none().then(|| "Required.".into()));
    facts.extend(setting.requires().iter().map(|name| format!("Requires the feature `{name}`.")));
    facts.join(" ")
}

pub(super) fn template(registry: &Registry, format: Format) -> String {
    let mut lines = Vec::new();
    write_section(&Section::tree(registry, Part::Settings), format, 0, &mut lines);
    write_presets(registry, format, &mut lines);
    let body = lines.join("\n");
    match format {
        Format::Json => format!("{{\n{body}\n}}\n"),
        Format::Toml => format!("{}\n", body.trim_start()),
    }
}

/// An empty table for each choice of each preset.
fn write_presets(registry: &Registry, format: Format, lines: &mut Vec<String>) {
    const ADVICE: &str = "The values that each choice gives. A value that this file gives \
                          above wins over its own choice of preset, so take those keys out there.";
    let presets = registry.presets.iter().map(|id| registry.setting(*id));
    let presets: Vec<_> = presets.filter(|setting| !setting.is_hidden()).collect();
    if presets.is_empty() || !registry.is_reserved(PRESETS) {
        return;
    }
    lines.push(match format {
        Format::Json => format!("  // {ADVICE}\n  \"{PRESETS}\": {{"),
        Format::Toml => format!("\n# {ADVICE}"),
    });
    for setting in presets {
        let key = format.key_text(setting.key());
        let choices = setting.choices().into_iter().map(|choice| format.key_text(choice));
        match format {
            Format::Json => {
                let tables: String = choices.map(|name| format!("      {name}: {{}},\n")).collect();
                lines.push(format!("    {key}: {{\n{tables}    }},"));
            }
            Format::Toml => lines.extend(choices.map(|name| format!("[{PRESETS}.{key}.{name}]"))),
        }
    }
    lines.extend((format == Format::Json).then(|| "  },".into()));
}

fn write_section(section: &Section, format: Format, depth: usize, lines: &mut Vec<String>) {
    let (indent, mark) = match format {
        Format::Json => ("  ".repeat(depth + 1), "//"),
        Format::Toml => (String::new(), "#"),
    };
    let comment = |text: &str| -> Vec<String> {
        text.lines().map(|line| format!("{indent}{mark} {line}").trim_end().to_owned()).collect()
    };
    let entry = |name: &str, value: &str| match format {
        Format::Json => format!("{}: {value},", format.key_text(name)),
        Format::Toml => format!("{} = {value}", format.key_text(name)),
    };
    if section.version > 1 {
        lines.push(indent.clone() + &entry(VERSION, &section.version.to_string()));
    }
    for key in section.visible_keys() {
        lines.extend(comment(format!("{}\n{}", doc(key.setting), facts(key.setting)).trim()));
        let default = key.setting.default_value().and_then(|default| encode(&default).ok());
        // Leaving a key out is plainer than our own spelling of null.
        let value = default.filter(|value| format.has_null() || !value.is_null());
        let shown = value.as_ref().map_or("…".into(), |value| format.value_text(value));
        let line = entry(&key.name, &shown);
        // It would give a warning in a build that lacks its feature, or that freezes it.
        let is_active =
            value.is_some() && key.setting.requires().is_empty() && !key.setting.is_for_profile();
        lines.extend(if is_active { vec![indent.clone() + &line] } else { comment(&line) });
    }
    for inner in section.sections.iter().filter(|inner| inner.is_visible()) {
        lines.extend((format == Format::Toml).then(String::new));
        lines.extend(comment(&inner.doc));
        lines.push(match format {
            Format::Json => format!("{indent}{}: {{", format.key_text(&inner.name)),
            Format::Toml => format!(
                "[{}]",
                inner
                    .path
                    .split('.')
                    .map(|name| format.key_text(name))
                    .collect::<Vec<_>>()
                    .join(".")
            ),
        });
        write_section(inner, format, depth + 1, lines);
        lines.extend((format == Format::Json).then(|| format!("{indent}}},")));
    }
}

pub(super) fn reference(registry: &Registry, prefix: &str) -> String {
    let mut blocks = vec!["# Settings".to_owned()];
    for module in &registry.modules {
        let mut visible = module.settings.iter().filter(|setting| !setting.is_hidden()).peekable();
        if visible.peek().is_some() {
            blocks.extend([
                format!("## `{}`", module.name()),
                doc_text(module.mount.declaration.doc),
            ]);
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
            list.extend(module.former_keys(setting).map(|key| format!("- Former key: `{key}`")));
            blocks.extend([format!("### `{}`", setting.key()), doc(setting), list.join("\n")]);
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// A code span that no backtick in `text` ends.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence}{text}{fence}")
}
