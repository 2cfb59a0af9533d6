//! What a file's keys are declared as. In RON and YAML, that decides what some values are: `Size(1)` may be a
//! struct or a variant, and `1.10` a number or text.

use std::sync::Arc;

use foldhash::HashMap;

use crate::declare::{Module, PRESETS, SettingInfo, WHEN};
use crate::value::merge::{MergeRule, Merging};
use crate::value::shape::{ANY, Form, Shape};
use crate::value::{Text, Value};

/// One section, or all of a file.
#[derive(Default)]
pub struct Types {
    modules: Vec<Arc<Module>>,
    /// What the modules' own keys do not cover.
    others: HashMap<Text, Declared>,
}

enum Declared {
    Section(Types),
    FormerKey(SettingInfo),
}

/// What belongs at one spot of a file.
#[derive(Clone, Copy)]
pub(crate) enum Expected<'a> {
    /// The file's top level is so many tables further in: none, one for `when`, or two for `presets`.
    Top(&'a Types, u8),
    Section(&'a Types),
    Setting(&'a SettingInfo),
    /// A part of a setting, or something that nobody has declared.
    Part(MergeRule<'a>),
}

impl Types {
    pub fn of(modules: &[Arc<Module>]) -> Self {
        let mut top = Self::default();
        for module in modules {
            if let Some(section) = top.section(&module.mount.path) {
                section.modules.push(module.clone());
            }
            for (field, key) in module.all_former_keys() {
                let (path, name) = key.rsplit_once('.').unwrap_or(("", &key));
                if let Some(section) = top.section(path) {
                    let setting = module.settings[field].clone();
                    section.others.insert(name.into(), Declared::FormerKey(setting));
                }
            }
        }
        top
    }

    fn setting(&self, name: &str) -> Option<&SettingInfo> {
        self.modules.iter().find_map(|module| Some(&module.settings[module.field(name)?]))
    }

    fn section(&mut self, path: &str) -> Option<&mut Self> {
        path.split_terminator('.').try_fold(self, |outer, name| {
            match outer
                .others
                .entry(name.into())
                .or_insert_with(|| Declared::Section(Self::default()))
            {
                Declared::Section(inner) => Some(inner),
                Declared::FormerKey(_) => None,
            }
        })
    }
}

impl<'a> Expected<'a> {
    pub fn anything() -> Self {
        Self::of(&ANY)
    }

    pub fn of(shape: &'a Shape) -> Self {
        Self::Part(MergeRule::new(shape, Merging::Whole))
    }

    /// `None` for a section.
    pub fn rule(self) -> Option<MergeRule<'a>> {
        match self {
            Self::Top(..) | Self::Section(_) => None,
            Self::Setting(setting) => Some(setting.merge_rule()),
            Self::Part(rule) => Some(rule),
        }
    }

    pub fn shape(self) -> &'a Shape {
        self.rule().map_or(&ANY, |rule| rule.shape)
    }

    /// `table` tells which variant of an enum this is, if that is known.
    pub fn member(self, table: Option<&Value>, name: &str) -> Self {
        let (Self::Top(types, 0) | Self::Section(types)) = self else {
            return match (self, self.rule()) {
                (Self::Top(types, levels), _) => Self::Top(types, levels - 1),
                (_, Some(rule)) if name != crate::value::merge::REPLACE => {
                    Self::Part(rule.child(table, name))
                }
                _ => Self::of(self.shape()),
            };
        };
        if let Some(setting) = types.setting(name) {
            return Self::Setting(setting);
        }
        match (types.others.get(name), self, name) {
            (Some(Declared::Section(inner)), ..) => Self::Section(inner),
            (Some(Declared::FormerKey(setting)), ..) => Self::Setting(setting),
            (None, Self::Top(..), WHEN) => Self::Top(types, 1),
            (None, Self::Top(..), PRESETS) => Self::Top(types, 2),
            // Among the player's choices, `$v2` holds sections again, and `$base` a section's keys.
            (None, _, "$base") => Self::Section(types),
            (None, Self::Top(..), _) if name.starts_with("$v") && name != "$version" => {
                Self::Section(types)
            }
            _ => Self::anything(),
        }
    }

    pub fn item(self, index: usize) -> Self {
        let mut lists = options(self.shape()).filter(|it| matches!(it.bare(), Form::List { .. }));
        lists.next().map_or(Self::anything(), |list| Self::of(list.item(index)))
    }

    /// Whether the type, or any option of it, has such a form.
    pub fn allows(self, is_wanted: impl Fn(&Form) -> bool) -> bool {
        options(self.shape()).any(|option| is_wanted(option.bare()))
    }
}

fn options(shape: &Shape) -> impl Iterator<Item = &Shape> {
    let inner = if let Form::OneOf { options, .. } = shape.bare() { &options[..] } else { &[] };
    inner.iter().map(|option| &**option).chain(inner.is_empty().then_some(shape))
}
