//! A commented settings file to start from.

use super::Format;
use super::prose::{doc, facts};
use super::sections::{Part, Section};
use crate::declare::PRESETS;
use crate::declare::VERSION;
use crate::registry::Registry;

const ON_PRESETS: &str = "The values that each choice gives. A value that this file gives \
                          above wins over its own choice of preset, so take those keys out there.";

/// How a format lays a table out.
#[derive(Clone, Copy)]
struct Layout {
    comment: &'static str,
    step: &'static str,
    /// What stands between a key and its value, and after the value.
    assign: &'static str,
    end: &'static str,
    /// TOML has a header in their place, and YAML only the indentation.
    brackets: Option<[&'static str; 2]>,
}

struct Template {
    format: Format,
    lines: Vec<String>,
}

pub(super) fn template(registry: &Registry, format: Format) -> String {
    let (mut template, top) =
        (Template { format, lines: Vec::new() }, Section::tree(registry, Part::Settings));
    let layout = template.layout(&top);
    let indent = if layout.brackets.is_some() { layout.step } else { "" };
    template.lines.extend(schema_line(format));
    template.section(&top, indent);
    template.presets(registry, layout, indent);
    let body = template.lines.join("\n");
    match layout.brackets {
        Some([open, close]) => format!("{open}\n{body}\n{close}\n"),
        None => format!("{}\n", body.trim_start()),
    }
}

/// By which a text editor finds the schema, if that lies beside the file. RON has no such line.
fn schema_line(format: Format) -> Option<String> {
    let schema = "./settings.schema.json";
    match format {
        Format::Toml => Some(format!("#:schema {schema}")),
        #[cfg(feature = "yaml")]
        Format::Yaml => Some(format!("# yaml-language-server: $schema={schema}")),
        _ => (format == Format::Json).then(|| format!("  \"$schema\": \"{schema}\",")),
    }
}

impl Template {
    #[cfg_attr(not(feature = "ron"), expect(unused_variables))]
    fn layout(&self, section: &Section) -> Layout {
        let json = Layout {
            comment: "//",
            step: "  ",
            assign: ": ",
            end: ",",
            brackets: Some(["{", "}"]),
        };
        match self.format {
            Format::Toml => {
                Layout { comment: "#", step: "", assign: " = ", end: "", brackets: None }
            }
            #[cfg(feature = "yaml")]
            Format::Yaml => Layout { comment: "#", end: "", brackets: None, ..json },
            #[cfg(feature = "ron")]
            Format::Ron => {
                let mut names = section
                    .visible_keys()
                    .map(|key| &key.name)
                    .chain(section.sections.iter().map(|it| &it.name));
                let is_map = names.any(|name| self.format.key_text(name).starts_with('"'));
                Layout {
                    step: "    ",
                    brackets: Some(if is_map { ["{", "}"] } else { ["(", ")"] }),
                    ..json
                }
            }
            _ => json,
        }
    }

    fn key(&self, layout: Layout, name: &str) -> String {
        let is_map = layout.brackets.is_some_and(|[open, _]| open == "{");
        if is_map { Format::Json.key_text(name) } else { self.format.key_text(name) }
    }

    fn comment(&mut self, layout: Layout, indent: &str, text: &str) {
        self.lines.extend(
            text.lines()
                .map(|line| format!("{indent}{} {line}", layout.comment).trim_end().to_owned()),
        );
    }

    /// Writes the table `key`, whose own layout is `layout`. TOML names it by its whole `path`.
    fn table(
        &mut self,
        layout: Layout,
        indent: &str,
        (key, path): (String, &[&str]),
        write_inside: impl FnOnce(&mut Self, &str),
    ) {
        self.lines.push(match layout.brackets {
            Some([open, _]) => format!("{indent}{key}: {open}"),
            None if self.format != Format::Toml => format!("{indent}{key}:"),
            None => format!(
                "[{}]",
                path.iter().map(|name| self.format.key_text(name)).collect::<Vec<_>>().join(".")
            ),
        });
        let header = self.lines.len() - 1;
        write_inside(self, &format!("{indent}{}", layout.step));
        // In YAML, a key with only comments under it would be null, and no table.
        let is_comment = |line: &String| line.is_empty() || line.trim_start().starts_with('#');
        if layout.brackets.is_none()
            && self.format != Format::Toml
            && self.lines[header + 1..].iter().all(is_comment)
        {
            self.lines[header].insert_str(indent.len(), "# ");
        }
        self.lines.extend(layout.brackets.map(|[_, close]| format!("{indent}{close},")));
    }

    fn section(&mut self, section: &Section, indent: &str) {
        let (format, layout) = (self.format, self.layout(section));
        let Layout { assign, end, .. } = layout;
        if section.version > 1 {
            self.lines.push(format!(
                "{indent}{}{assign}{}{end}",
                self.key(layout, VERSION),
                section.version
            ));
        }
        for key in section.visible_keys() {
            self.comment(
                layout,
                indent,
                format!("{}\n{}", doc(key.setting), facts(key.setting)).trim(),
            );
            let default =
                key.setting.default_value().and_then(|default| crate::value::encode(&default).ok());
            // Leaving a key out is plainer than our own spelling of null.
            let value = default.filter(|value| format.has_null() || !value.is_null());
            let value = value.map(|value| {
                let rule = key.setting.merge_rule();
                let is_null = |path: &[_]| value.at(path).is_some_and(crate::value::Value::is_null);
                value.without(&|path| {
                    !format.has_null() && is_null(path) && !rule.is_inside_leaf(&value, path)
                })
            });
            let shown =
                value.as_ref().map_or("…".into(), |value| format.value_text(key.setting, value));
            let line = format!("{}{assign}{shown}{end}", self.key(layout, &key.name));
            // It would give a warning in a build that lacks its feature, or that freezes it.
            if value.is_some() && key.setting.requires().is_empty() && !key.setting.is_for_profile()
            {
                self.lines.push(format!("{indent}{line}"));
            } else {
                self.comment(layout, indent, &line);
            }
        }
        for inner in section.sections.iter().filter(|inner| inner.is_visible()) {
            self.lines.extend(layout.brackets.is_none().then(String::new));
            self.comment(layout, indent, &inner.doc);
            let name =
                (self.key(layout, &inner.name), &inner.path.split('.').collect::<Vec<_>>()[..]);
            self.table(self.layout(inner), indent, name, |this, indent| {
                this.section(inner, indent)
            });
        }
    }

    /// An empty table for each choice of each preset.
    fn presets(&mut self, registry: &Registry, top: Layout, indent: &str) {
        let presets: Vec<_> = registry
            .presets
            .iter()
            .map(|id| registry.setting(*id))
            .filter(|it| !it.is_hidden())
            .collect();
        if presets.is_empty() || !registry.is_reserved(PRESETS) {
            return;
        }
        self.lines.extend(top.brackets.is_none().then(String::new));
        self.comment(top, indent, ON_PRESETS);
        if self.format == Format::Toml {
            let headers = presets
                .iter()
                .flat_map(|it| it.choices().into_iter().map(|choice| [it.key(), choice]));
            let headers =
                headers.map(|names| names.map(|name| Format::Toml.key_text(name)).join("."));
            return self.lines.extend(headers.map(|names| format!("[{PRESETS}.{names}]")));
        }
        let map = Layout { brackets: top.brackets.map(|_| ["{", "}"]), ..top };
        self.table(map, indent, (self.key(top, PRESETS), &[]), |this, indent| {
            for setting in presets {
                this.table(map, indent, (this.key(map, setting.key()), &[]), |this, indent| {
                    for choice in setting.choices() {
                        this.lines.push(format!(
                            "{indent}{}: {{}}{}",
                            this.key(map, choice),
                            map.end
                        ));
                    }
                });
            }
        });
    }
}
