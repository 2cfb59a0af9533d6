//! The `$version` of a module's table, and bringing an older table up to date.
//!
//! A *root* here is a tree with the sections at its top: a file's content, one of its `when`
//! sections or presets, or a player's choices.

mod in_files;

use std::sync::Arc;

use crate::Migration;
use crate::declare::VERSION;
use crate::declare::{Module, PRESETS, WHEN};
use crate::value::diff::part_names;
use crate::value::{Number, Path, ProblemKind, Text, Value, ValueError, ValueKind};

/// After so many values that do not fit, the table as a whole counts as failed.
const MAX_MISFITS: usize = 100;

/// What a migration did. Its paths start at the top of the file.
#[derive(Default)]
pub struct Upgrade {
    pub moves: Vec<(Path, Path)>,
    /// The values that could not be migrated, and that were left out.
    pub failures: Vec<(Path, ValueError)>,
}

/// The version that a `$version` gives. It is an error if a module at `known` cannot read its table.
pub fn read_stamp(stamp: &Value, known: u32) -> Result<u32, ValueError> {
    let number = if let Value::Number(number) = stamp { number.as_integer() } else { None };
    match number.and_then(|number| u32::try_from(number).ok()) {
        None | Some(0) => {
            let kind = ProblemKind::WrongType { expected: ValueKind::Integer };
            Err(ValueError::mismatch(kind, "a version, which counts from 1", stamp))
        }
        Some(found) if found > known => {
            let message = format!(
                "this table is ignored: it has version {found}, and this game knows only {known}"
            );
            Err(ValueError::new(ProblemKind::NewerVersion { found, known }, message))
        }
        Some(found) => Ok(found),
    }
}

/// The version of the module's table in `root`, if it names one.
pub fn version_in(module: &Module, root: &Value) -> Result<Option<u32>, ValueError> {
    let stamp = root.at(&stamp_path(module));
    stamp.map(|stamp| read_stamp(stamp, module.version())).transpose()
}

pub fn stamp(module: &Module, root: &mut Value) {
    root.put(&stamp_path(module), Some(Value::Number(Number::Unsigned(module.version().into()))));
}

pub fn stamp_path(module: &Module) -> Path {
    let mut path = module.section();
    path.push(VERSION.into());
    path
}

/// The paths of a file's roots: its `when` sections, its presets' tables, and last its own.
pub fn roots_of_file(file: &Value, has_presets: bool) -> Vec<Path> {
    let inside = |path: Path| {
        let table = file.at(&path).and_then(Value::as_table).into_iter();
        let names = table.flat_map(|table| table.keys());
        names.map(move |name| [&path[..], std::slice::from_ref(name)].concat())
    };
    let presets = inside(vec![PRESETS.into()]).filter(|_| has_presets).flat_map(inside);
    inside(vec![WHEN.into()]).chain(presets).chain([Path::new()]).collect()
}

/// Migrates the module's table in each of the `roots` of `file`. One without a `$version` has that
/// of the file's own table, or else `unstamped`. One that is newer is left as it is.
///
/// `guessed` is the file as its format reads it without today's types, if that differs.
pub fn upgrade(
    module: &Arc<Module>,
    file: &mut Value,
    roots: &[Path],
    unstamped: u32,
    guessed: Option<&Value>,
) -> Upgrade {
    let (mut all, of_file) = (Upgrade::default(), version_in(module, file));
    for place in roots {
        let Some(root) = file.at_mut(place) else { continue };
        let (Ok(own), inherited) = (version_in(module, root), &of_file) else { continue };
        let from = own.or(inherited.as_ref().ok().map(|version| version.unwrap_or(unstamped)));
        let Some(from) = from.filter(|from| *from < module.version()) else { continue };
        let may_be_new = from == 1 && own.or(inherited.clone().ok().flatten()).is_none();
        let guessed = guessed.and_then(|file| file.at(place)?.at(&module.section()));
        let Upgrade { moves, failures } = migrate_root(module, root, from, may_be_new, guessed);
        if own.is_some() {
            stamp(module, root);
        }
        let in_file = |path: Path| [&place[..], &path].concat();
        all.moves.extend(moves.into_iter().map(|(from, to)| (in_file(from), in_file(to))));
        all.failures.extend(failures.into_iter().map(|(path, error)| (in_file(path), error)));
    }
    all
}

/// The keys of `root` that would mean something else if they were of version 1.
pub fn changed_if_old(module: &Arc<Module>, root: &Value) -> Vec<Path> {
    let (mut migrated, section) = (root.clone(), module.section());
    // A value that an old version could not have had shows that the table is not old.
    if !migrate_root(module, &mut migrated, 1, true, None).failures.is_empty() {
        return Vec::new();
    }
    let (Some(old), Some(new)) = (root.at(&section), migrated.at(&section)) else {
        return Vec::new();
    };
    let mut names = part_names(old, new);
    names.retain(|name| old.child(name) != new.child(name));
    if names.iter().any(|name| old.child(name).is_some()) {
        names.retain(|name| old.child(name).is_some());
    }
    names.into_iter().map(|name| [&section[..], &[name]].concat()).collect()
}

/// Moves a setting's value from a former key to its present one, and says from where to where.
pub fn move_former_key(module: &Module, field: usize, root: &mut Value) -> Option<(Path, Path)> {
    let mut spellings = module.spellings(&module.settings[field]);
    let (present, mut moved) = (spellings.next()?, None);
    for former in spellings {
        let kept = if former.starts_with(&module.section()) { former.len() - 1 } else { 0 };
        if let Some(value) = root.take(&former, kept).filter(|_| root.at(&present).is_none()) {
            root.put(&present, Some(value));
            moved = Some((former, present.clone()));
        }
    }
    moved
}

fn migrate_root(
    module: &Arc<Module>,
    root: &mut Value,
    from: u32,
    may_be_new: bool,
    guessed: Option<&Value>,
) -> Upgrade {
    let (mut done, section) = (Upgrade::default(), module.section());
    let Some(migrate) = module.mount.declaration.migrate else { return done };
    // The function sees only its own table, so a former key in another section is brought there.
    for (field, former) in module.all_former_keys() {
        let former = crate::value::path::split(&former);
        if former[..former.len() - 1] != section && root.at(&former).is_some() {
            done.moves.extend(move_former_key(module, field, root));
        }
    }
    let has_values = |table: &&mut Value| {
        table.as_table().is_some_and(|it| it.keys().any(|key| !key.starts_with('$')))
    };
    let Some(table) = root.at_mut(&section).filter(has_values) else { return done };
    let in_root = |path: &[Text]| [&section[..], path].concat();
    let failed = |reason: String| {
        let message = format!("cannot be migrated from version {from}: {reason}");
        ValueError::new(ProblemKind::MigrationFailed, message)
    };
    loop {
        let mut values =
            Migration::new(module.mount.clone(), table.clone(), may_be_new, guessed.cloned());
        let Err(reason) = migrate(from, &mut values) else {
            *table = values.table;
            values.already_new.into_iter().for_each(|(path, value)| table.put(&path, Some(value)));
            done.moves.extend(values.moves.iter().map(|(from, to)| (in_root(from), in_root(to))));
            return done;
        };
        if let Some((path, error)) = values.misfit.filter(|_| done.failures.len() < MAX_MISFITS) {
            let before = table.clone();
            if table.take(&path, 0).is_some() && *table != before {
                done.failures.push((in_root(&path), failed(error.message())));
                continue;
            }
        }
        done.failures.push((section.clone(), failed(reason)));
        break;
    }
    // Nobody knows what the values mean now.
    for setting in &module.settings {
        module.spellings(setting).for_each(|path| root.put(&path, None));
    }
    done
}
