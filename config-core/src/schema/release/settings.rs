//! The settings of a release, and what has become of them.

use foldhash::HashSet;

use super::examples::{MAX_EXAMPLES, examples};
use super::findings::{Findings, shown};
use super::hidden_enums::variant_examples;
use super::record::{Mark, Release, ReleasedSetting};
use super::trial::{Loader, Trial};
use crate::declare::{Module, SettingId, SettingInfo};
use crate::registry::Registry;
use crate::value::Order;
use crate::value::shape::Form;
use crate::value::{ProblemKind, Text, Value};

const MIGRATE: &str = "raise the module's `version`, and convert the old values in its `migrate`";

pub(super) fn record(registry: &Registry, release: &mut Release) {
    let versions = registry.versioned.iter().map(|it| (it.mount.path.clone(), it.version()));
    release.versions = versions.collect();
    let (loader, mut settings) = (Loader { registry, release }, Vec::new());
    for module in &registry.modules {
        for setting in module.settings.iter().filter(|it| !it.is_compile_time()) {
            settings.push((setting.key().to_owned(), released(loader, module, setting)));
        }
    }
    release.settings.extend(settings);
}

fn released(loader: Loader, module: &Module, setting: &SettingInfo) -> ReleasedSetting {
    let default = setting.default().filter(|_| !setting.is_secret()).map(|it| setting.tree(&it));
    let (mut taken, mut with_neighbours, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    let (mut all, mut marks) =
        (examples(&setting.shape, setting.bounds(), default.as_ref()), marks(module, setting));
    let variants = variant_examples(setting, &all);
    if !variants.is_empty() {
        marks.push(Mark::HiddenEnum);
    }
    all.extend(variants);
    all.truncate(MAX_EXAMPLES);
    for example in all {
        let trial = loader.load(setting.key(), &example);
        match trial.failure {
            None => taken.push(example),
            // It breaks a rule beside the defaults, but a player may have moved those too.
            Some(_) if trial.breaks_rule() => with_neighbours.push(example),
            Some(_) if trial.is_refused_by_code() => refused.push(example),
            Some(_) => {}
        }
    }
    taken.extend(with_neighbours);
    ReleasedSetting {
        marks,
        default,
        unit: setting.unit().map(str::to_owned),
        former_keys: module.former_keys(setting).collect(),
        examples: taken,
        refused,
    }
}

fn marks(module: &Module, setting: &SettingInfo) -> Vec<Mark> {
    let identity = (setting.codec.identity)();
    let type_name =
        identity.type_name.trim_start_matches("core::option::Option<").trim_end_matches('>');
    let is_everyday = !type_name.contains("::")
        || type_name.ends_with("::String")
        || type_name.ends_with("::PathBuf");
    let looks_plain = matches!(setting.shape.bare(), Form::Text { .. } | Form::Number { .. });
    let marks = [
        (Mark::Persist, setting.is_persistent()),
        (Mark::Device, setting.is_per_device()),
        (Mark::Remote, setting.is_remote()),
        (Mark::Required, setting.is_required()),
        (Mark::Validate, setting.field.validate.is_some()),
        (Mark::Rule, module.has_rule()),
        (Mark::OwnSerde, !setting.codec.is_plain(&identity) || looks_plain && !is_everyday),
    ];
    marks.into_iter().filter(|(_, has_it)| *has_it).map(|(mark, _)| mark).collect()
}

pub(super) fn compare(registry: &Registry, release: &Release, findings: &mut Findings) {
    let has_device_file = release.settings.values().any(|old| old.marks.contains(&Mark::Device));
    let mut were_required = HashSet::default();
    for (key, old) in &release.settings {
        let loader = Loader { registry, release };
        let heirs = Comparison { loader, key, old, has_device_file, findings }.run();
        if old.marks.contains(&Mark::Required) {
            were_required.extend(heirs.into_iter().map(|id| registry.setting(id).key()));
        }
    }
    for setting in registry.settings().filter(|setting| setting.is_required()) {
        if !were_required.contains(setting.key()) {
            findings.stops_start(setting.key(), None, "it is `required`", "give it a `default`");
        }
    }
}

/// One setting of the release.
struct Comparison<'a> {
    loader: Loader<'a>,
    key: &'a str,
    old: &'a ReleasedSetting,
    has_device_file: bool,
    findings: &'a mut Findings,
}

impl Comparison<'_> {
    /// Gives the settings that now take its values.
    fn run(mut self) -> Vec<SettingId> {
        let Self { loader, key, old, .. } = self;
        let trials: Vec<_> = old.examples.iter().map(|example| loader.load(key, example)).collect();
        let near_misses: Vec<_> = old.refused.iter().map(|it| loader.load(key, it)).collect();
        let Some(first) = trials.first().or(near_misses.first()) else { return Vec::new() };
        if self.has_gone(key, first) {
            return Vec::new();
        }
        for former in &old.former_keys {
            self.has_gone(former, &loader.load(former, &first.example));
        }
        let reached = trials.iter().chain(&near_misses).flat_map(|trial| &trial.reached);
        let mut heirs: Vec<_> = reached.map(|(id, _)| *id).collect();
        heirs.order();
        heirs.dedup();

        let had_rule = old.marks.contains(&Mark::Rule);
        let fails = |trial: &Trial| trial.failure.is_some() && !(had_rule && trial.breaks_rule());
        let failing = trials.iter().position(fails);
        if let Some(index) = failing {
            self.report_failure(&loader.shortest_failure(key, &old.examples[index]));
        } else if near_misses.iter().any(|it| it.failure.is_some() && !it.is_refused_by_code()) {
            let why = "it takes less, and the release's own code decided which values were in use";
            self.findings.cannot_tell(
                key,
                why,
                "see that no value which that code took is refused now",
            );
        }
        let was_migrated =
            trials.iter().any(|trial| trial.was_migrated && self.is_converted(trial));
        for id in &heirs {
            self.compare_keeping(*id, &first.example);
            self.compare_unit(*id, was_migrated);
            if failing.is_none() {
                self.compare_code(*id);
                self.compare_hidden_names(*id, &near_misses);
            }
        }
        self.compare_default();
        heirs
    }

    /// Reports a key whose values reach no setting, unless a migration drops them on purpose.
    fn has_gone(&mut self, key: &str, trial: &Trial) -> bool {
        let (registry, section) = (self.loader.registry, section_of(self.key));
        let version = self.loader.release.version_of(section);
        let id = registry.locate(key).and_then(Result::ok).map(|address| address.id);
        let module =
            id.map(|id| &registry.modules[id.module]).filter(|it| it.mount.path == section);
        if let Some(module) = module.filter(|module| module.version() < version) {
            let now = format!(
                "its module has version {}, and ignores version {version}",
                module.version()
            );
            self.findings.loses_data(key, &trial.example, &now, "never lower a `version`");
            return true;
        }
        if !trial.reached.is_empty() || trial.kind() == Some(&ProblemKind::MigrationFailed) {
            return false;
        }
        if let Some(ProblemKind::CompileTime { .. }) = trial.kind() {
            let fix =
                "give the compile-time setting another key, and `take` this one in a migration";
            self.findings.stops_start(
                key,
                Some(&trial.example),
                "it is decided at compile time",
                fix,
            );
        } else if trial.failure.is_some() || !trial.was_migrated {
            let fix = format!(
                "add `alias = \"{key}\"` to the setting that follows it, or `rename` or `take` it in \
                 a migration"
            );
            let own_section = format!("\"{}.", section_of(key));
            let has_section = registry.modules.iter().any(|it| it.mount.path == section_of(key));
            let fix = if has_section { fix.replace(&own_section, "\"") } else { fix };
            self.findings.loses_data(key, &trial.example, "no setting has this key", &fix);
        }
        true
    }

    fn report_failure(&mut self, trial: &Trial) {
        let Some(failure) = &trial.failure else { return };
        let fix = match &failure.kind {
            ProblemKind::MigrationFailed => "make `migrate` take this value".into(),
            _ if trial.was_migrated => "make `migrate` give a value that fits".into(),
            ProblemKind::UnknownChoice { .. } | ProblemKind::UnknownKey { .. } => {
                format!("keep the old name as a `#[serde(alias)]`, or {MIGRATE}")
            }
            ProblemKind::MissingField { .. } => {
                format!("give the field `#[serde(default)]`, or {MIGRATE}")
            }
            _ => format!("take the old values again, or {MIGRATE}"),
        };
        let part = crate::value::path::join("", &failure.path);
        let part = if part.is_empty() { part } else { format!(" at `{part}`") };
        let now = format!("it fails{part}: {}", failure.message());
        self.findings.loses_data(self.key, &trial.example, &now, &fix);
    }

    /// Whether a migration gave it another value, and not only another key.
    fn is_converted(&self, trial: &Trial) -> bool {
        let plain = |(id, value): &(SettingId, Option<_>)| {
            let setting = self.loader.registry.setting(*id);
            let unmigrated = setting.accept(&trial.example).ok();
            unmigrated.zip(value.as_ref()).is_some_and(|(a, b)| setting.are_equal(&a, b))
        };
        !trial.reached.iter().all(plain)
    }

    fn compare_keeping(&mut self, heir: SettingId, example: &Value) {
        let (key, old, release) = (self.key, self.old, self.loader.release);
        let setting = self.loader.registry.setting(heir);
        let was_of_device = old.marks.contains(&Mark::Device);
        let sections = [section_of(key), setting.module()];
        if !old.marks.contains(&Mark::Persist) {
            return;
        }
        if !setting.is_persistent() {
            let now = "the player's choice is not read";
            self.findings.loses_data(key, example, now, "put `persist` back");
        } else if was_of_device && !setting.is_per_device() {
            let now = "the choice in the device's file is not read";
            self.findings.loses_data(key, example, now, "put `persist(device)` back");
        } else if sections[0] != sections[1] && sections.iter().any(|it| release.version_of(it) > 1)
        {
            let now = "it is in another module, which cannot reach a choice that has a version";
            self.findings.loses_data(key, example, now, "leave it in its module");
        } else if !was_of_device && setting.is_per_device() && self.has_device_file {
            let why = "it has become `persist(device)`: if its choice is in UserData, and the player \
                       has a device's file already, that choice is no longer read";
            self.findings.cannot_tell(
                key,
                why,
                "leave it as `persist` unless the game has a player's file",
            );
        }
    }

    fn compare_unit(&mut self, heir: SettingId, was_migrated: bool) {
        let units = (self.old.unit.as_deref(), self.loader.registry.setting(heir).unit());
        // To name a unit for the first time changes nothing.
        if let (Some(old), new) = units
            && Some(old) != new
            && !was_migrated
        {
            let new = new.map_or("none".into(), |new| format!("`{new}`"));
            let what =
                format!("its unit was `{old}` and is {new}, and old values are read as they are");
            self.findings.changes_silently(self.key, &what, MIGRATE);
        }
    }

    fn compare_code(&mut self, heir: SettingId) {
        let registry = self.loader.registry;
        let marks = marks(&registry.modules[heir.module], registry.setting(heir));
        let is_new = |mark| marks.contains(&mark) && !self.old.marks.contains(&mark);
        let fix = "see that it takes every value that players may have";
        if is_new(Mark::Validate) {
            self.findings.cannot_tell(self.key, "it has a new `validate` function", fix);
        } else if is_new(Mark::OwnSerde) {
            self.findings.cannot_tell(self.key, "its type has new serde code of its own", fix);
        }
        if is_new(Mark::Rule) {
            let module = registry.modules[heir.module].name();
            self.findings.cannot_tell(module, "it has a new rule across fields", fix);
        }
    }

    /// Warns where the type may be an enum whose names the release does not have. Nothing would show
    /// that one of them is gone.
    fn compare_hidden_names(&mut self, heir: SettingId, near_misses: &[Trial]) {
        let (old, setting) = (self.old, self.loader.registry.setting(heir));
        let is_refused = |trial: &Trial| trial.kind() == Some(&ProblemKind::RefusedByType);
        if old.marks.contains(&Mark::HiddenEnum) || !near_misses.iter().any(is_refused) {
            return;
        }
        // It lists its names today, so the release's file is from before we asked for them.
        let lists_names = !variant_examples(setting, &old.refused).is_empty();
        // An enum that is read through `FromStr` lists none. But `10.0.0.1` or `#fff` is no variant.
        let is_word = |text: &str| {
            text.starts_with(char::is_alphabetic)
                && text.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c))
        };
        let may_have_names = !setting.codec.is_plain(&(setting.codec.identity)())
            && matches!(setting.shape.bare(), Form::Text { .. })
            && old.refused.contains(&"text".into())
            && old.examples.iter().filter_map(Value::as_text).all(is_word);
        if lists_names || may_have_names {
            let why = "its type takes only some texts, and the release does not list them";
            let fix = "see that it takes every one that it took then";
            self.findings.cannot_tell(self.key, why, fix);
        }
    }

    /// The old default is migrated first: 100 % and 1.0 are the same.
    fn compare_default(&mut self) {
        let Some(old) = &self.old.default else { return };
        let trial = self.loader.load(self.key, old);
        for (id, value) in
            trial.reached.iter().filter(|_| trial.failure.is_none() || trial.breaks_rule())
        {
            let setting = self.loader.registry.setting(*id);
            let (Some(value), Some(default)) = (value, setting.default()) else { continue };
            let new = setting.tree(&default);
            let lacks_entry = |old: &crate::value::Table| {
                let is_new_none =
                    |(name, value): (&Text, &Value)| value.is_null() && !old.contains(name);
                new.as_table()
                    .is_some_and(|new| new.len() != old.len() || new.iter().any(is_new_none))
            };
            let has_new_entries = setting.merges_entries()
                && !trial.was_migrated
                && old.as_table().is_some_and(lacks_entry);
            // The old default was read as a layer, where a `None` entry of a `merge` map removes that
            // entry. So today's default is read in the same way.
            let mut as_layer = new.clone();
            setting.merge_rule().merge(&mut as_layer, &new);
            let is_same = setting.are_equal(value, &default)
                || setting.accept(&as_layer).is_ok_and(|it| setting.are_equal(value, &it));
            if !is_same || has_new_entries || trial.breaks_rule() && new != *old {
                let what = format!("the default was {} and is {}", shown(old), setting.shown(&new));
                let fix = "put it back, unless all who never chose are to have the new one";
                self.findings.changes_silently(self.key, &what, fix);
            }
        }
    }
}

fn section_of(key: &str) -> &str {
    key.rsplit_once('.').unwrap_or_default().0
}
