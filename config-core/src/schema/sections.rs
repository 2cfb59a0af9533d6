//! The keys as a file nests them, in the order of declaration.

use foldhash::HashMap;

use crate::SettingInfo;
use crate::registry::Registry;

/// Which kind of file a tree is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Settings,
    Features,
}

#[derive(Default)]
pub(super) struct Section<'a> {
    pub name: String,
    pub path: String,
    pub doc: String,
    /// Whether it takes keys that no module declares.
    pub is_open: bool,
    /// That of its module, or 0.
    pub version: u32,
    pub keys: Vec<Key<'a>>,
    /// The keys that belong in the other kind of file.
    pub foreign: Vec<String>,
    pub sections: Vec<Section<'a>>,
    positions: HashMap<String, usize>,
}

pub(super) struct Key<'a> {
    pub name: String,
    pub setting: &'a SettingInfo,
    pub is_alias: bool,
}

impl<'a> Section<'a> {
    pub fn tree(registry: &'a Registry, part: Part) -> Self {
        let mut root = Self::default();
        for module in &registry.modules {
            let Self { doc, version, .. } = root.reach(&module.mount.path);
            *version = module.version();
            if doc.is_empty() {
                *doc = module.doc();
            }
            for setting in &module.settings {
                let former = module.former_keys(setting).map(|key| (key, true));
                for (key, is_alias) in [(setting.key().to_owned(), false)].into_iter().chain(former)
                {
                    let (path, name) = key.rsplit_once('.').unwrap_or(("", &key));
                    let (section, name) = (root.reach(path), name.to_owned());
                    let belongs = match part {
                        Part::Settings => !setting.is_compile_time(),
                        Part::Features => setting.is_for_profile(),
                    };
                    if belongs {
                        section.keys.push(Key { name, setting, is_alias });
                    } else {
                        section.foreign.push(name);
                    }
                }
            }
        }
        if part == Part::Settings {
            registry.passthrough.iter().for_each(|path| _ = root.reach(path));
            root.open(registry);
        }
        root
    }

    pub fn visible_keys(&self) -> impl Iterator<Item = &Key<'a>> {
        self.keys.iter().filter(|key| !key.is_alias && !key.setting.is_hidden())
    }

    pub fn is_visible(&self) -> bool {
        self.visible_keys().next().is_some() || self.sections.iter().any(Self::is_visible)
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty() || self.sections.iter().any(Self::has_keys)
    }

    fn reach(&mut self, path: &str) -> &mut Self {
        path.split_terminator('.').fold(self, |parent, name| {
            let position = *parent.positions.entry(name.into()).or_insert(parent.sections.len());
            if position == parent.sections.len() {
                let path = format!("{}.{name}", parent.path).trim_start_matches('.').into();
                parent.sections.push(Self { name: name.into(), path, ..Self::default() });
            }
            &mut parent.sections[position]
        })
    }

    fn open(&mut self, registry: &Registry) {
        self.is_open = registry.sections.is_open(&self.path);
        self.sections.iter_mut().for_each(|section| section.open(registry));
    }
}
