//! What a module's `migrate` function works on.

use std::any::Any;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::declare::modules::Mount;
use crate::error::Error;
use crate::value::merge::{REPLACE, replacement};
use crate::value::{Path, ProblemKind, Value, ValueError, encode, path};

/// The values that one file or one player has for a module, on their way to its present `version`.
///
/// ```
/// use config_core::{Config, Error, Migration, Settings};
///
/// #[derive(Settings)]
/// #[settings(module = "input", version = 3, migrate = upgrade)]
/// struct Input {
///     #[setting(read_write, persist, default = 1.0)]
///     mouse_speed: f32,
/// }
///
/// fn upgrade(from: u32, values: &mut Migration) -> Result<(), Error> {
///     if from < 2 {
///         values.map("sensitivity", |percent: f32| percent / 100.0)?;
///     }
///     if from < 3 {
///         values.rename("sensitivity", "mouse_speed")?;
///     }
///     Ok(())
/// }
///
/// let old = r#"{"input": {"$version": 1, "sensitivity": 150}}"#;
/// let config = Config::builder().module::<Input>().embedded("old.json", old).load()?;
/// assert_eq!(config.get::<f32>("input.mouse_speed")?, 1.5);
/// # Ok::<(), Error>(())
/// ```
///
/// A key is named without the module's section, and may go on into a value: `size.width`. It also
/// finds a value that stands under an `alias` of that setting.
///
/// The values are only those that the layer gives, so any key may be absent, and then `map` and `rename` do
/// nothing. A struct may lack fields, so go by their paths. An entry of a `merge` map that the layer
/// removes is `None`.
///
/// The function may run many times, and should change nothing else. If a value is not of the type
/// that a step asks for, the function runs again without it, and that key alone is reported.
pub struct Migration {
    module: Mount,
    /// The module's table.
    #[doc(hidden)]
    pub table: Value,
    /// Where values have gone, in order, so that a file's comments can follow them.
    #[doc(hidden)]
    pub moves: Vec<(Path, Path)>,
    /// A `take` and then a `set` is a move too.
    last_taken: Option<Path>,
    /// Whether the table names no version, so that somebody may have typed today's keys into it.
    may_be_new: bool,
    /// Such keys with their values, which no later step is to convert.
    #[doc(hidden)]
    pub already_new: Vec<(Path, Value)>,
    /// The table as its format reads it without today's types, if that differs.
    guessed: Option<Value>,
    /// The value that a step could not read or convert, by where it stood before the first step.
    #[doc(hidden)]
    pub misfit: Option<(Path, ValueError)>,
}

impl Migration {
    /// Replaces the value at `key` with one made from it, of the same type or another.
    ///
    /// # Errors
    /// If the value is no `T`.
    pub fn map<T: DeserializeOwned, U: Serialize>(
        &mut self,
        key: &str,
        change: impl FnOnce(T) -> U,
    ) -> Result<(), Error> {
        let Some(path) = self.find(key)? else { return Ok(()) };
        let new = encode(&change(self.read(&path)?));
        let new = new.map_err(|error| self.refuse(&path, error.into()))?;
        self.table.put(&self.unwrapped(path), Some(new));
        Ok(())
    }

    /// Moves a value to another key. If that has a value already, it wins, as it does over an alias.
    ///
    /// In a table without `$version`, a value that stands under today's key `to` was typed for today's
    /// version. So the later steps leave it alone.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let target = self.place(to);
        if target.is_empty() {
            return Err(self.no_key());
        }
        let source = self.find(from)?.filter(|source| *source != target);
        let value = source.as_ref().and_then(|source| self.table.take(source, 0));
        let is_todays_key = self.module.declaration.key_index.field(&target[0]).is_some();
        let has_moved_here = self.moves.iter().any(|(_, to)| path::overlap(to, &target));
        match (self.table.at(&target), source) {
            (None, Some(source)) => {
                self.table.put(&target, value);
                self.moves.push((source, target));
            }
            (Some(_), _) if self.may_be_new && is_todays_key && !has_moved_here => {
                self.already_new.extend(self.table.take(&target, 0).map(|typed| (target, typed)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Removes the value at `key`, and gives it.
    ///
    /// # Errors
    /// If the value is no `T`. A `serde::de::IgnoredAny` takes anything.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Error> {
        let Some(path) = self.find(key)? else { return Ok(None) };
        let value = self.read(&path)?;
        self.table.take(&path, 0);
        self.last_taken = Some(path);
        Ok(Some(value))
    }

    /// Gives `key` a value, whether it had one or not. Call it only when [`take`](Self::take) gave `Some`:
    /// otherwise every old layer gains the key, and a player gains a choice that they never made.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> Result<(), Error> {
        let path = self.place(key);
        if path.is_empty() {
            return Err(self.no_key());
        }
        let value = encode(&value).map_err(|error| self.refuse(&path, error.into()))?;
        if let Some(taken) = self.last_taken.take().filter(|_| self.table.at(&path).is_none()) {
            self.moves.push((taken, path.clone()));
        }
        self.table.put(&path, Some(value));
        Ok(())
    }

    #[doc(hidden)]
    pub fn new(module: Mount, table: Value, may_be_new: bool, guessed: Option<Value>) -> Self {
        let (moves, last_taken, already_new, misfit) = Default::default();
        Self { module, table, moves, last_taken, may_be_new, already_new, guessed, misfit }
    }

    /// Where the value at `path` stood before any step moved it.
    fn first_place(&self, path: &Path) -> Path {
        let back = |path: Path, (from, to): &(Path, Path)| match path.strip_prefix(&to[..]) {
            Some(rest) => [from, rest].concat(),
            None => path,
        };
        self.moves.iter().rev().fold(path.clone(), back)
    }

    /// Where the value of `key` is, if there is one.
    fn find(&self, key: &str) -> Result<Option<Path>, Error> {
        let first = path::first_name(key);
        let mut fields = self.module.declaration.fields.iter();
        let field = fields.find(|it| it.key == first.name || it.aliases.contains(&&*first.name));
        let rest = first.rest.map(|rest| format!(".{rest}")).unwrap_or_default();
        let aliases = field.into_iter().flat_map(|field| field.aliases);
        let keys =
            [key.to_owned()].into_iter().chain(aliases.map(|alias| format!("{alias}{rest}")));
        let mut places = keys.map(|key| self.place(&key));
        let found = places.find(|at| !at.is_empty() && self.table.at(at).is_some());
        // `map("input.speed", …)` would do nothing, and the old value would pass for a new one.
        let within = key.strip_prefix(&self.module.path).and_then(|it| it.strip_prefix('.'));
        match within.filter(|_| found.is_none() && field.is_none()) {
            Some(within) if self.table.at(&self.place(within)).is_some() => {
                Err(Error::unknown_key(key, ValueError::unknown_key(Some(within))))
            }
            _ => Ok(found),
        }
    }

    /// The path of `key`, through any `{"$replace": …}` on the way.
    fn place(&self, key: &str) -> Path {
        let mut place = Path::new();
        for name in path::split(key) {
            place = self.unwrapped(place);
            place.push(name);
        }
        place
    }

    fn unwrapped(&self, mut path: Path) -> Path {
        if self.table.at(&path).and_then(replacement).is_some() {
            path.push(REPLACE.into());
        }
        path
    }

    fn read<T: DeserializeOwned>(&mut self, path: &Path) -> Result<T, Error> {
        let value = self.table.at(&self.unwrapped(path.clone())).cloned().unwrap_or_default();
        // In RON, `Mouse(4)` is read as a plain 4 where today's type is no enum. The old type was one.
        let guessed = || T::deserialize(self.guessed.as_ref()?.at(&self.first_place(path))?).ok();
        // A format such as INI has only text.
        let parsed = || serde_json::from_str(value.as_text()?).ok();
        let read = T::deserialize(&value).or_else(|error| guessed().or_else(parsed).ok_or(error));
        read.map_err(|error| self.refuse(path, error.into()))
    }

    fn refuse(&mut self, path: &Path, mut error: ValueError) -> Error {
        // The old key may be any setting's now, and serde's words quote the value.
        if self.module.declaration.fields.iter().any(|field| field.secret) {
            error = error.redacted();
        }
        let error = ValueError::new(ProblemKind::MigrationFailed, error.message());
        self.misfit = Some((self.first_place(path), error.clone()));
        Error::refused_write(&path::join(&self.module.path, path), error)
    }

    fn no_key(&self) -> Error {
        Error::unknown_key("", ValueError::unknown_key(None))
    }
}

/// For the derive.
pub fn migrate(
    function: fn(u32, &mut Migration) -> Result<(), Error>,
    from: u32,
    values: &mut dyn Any,
) -> Result<(), String> {
    let values = values.downcast_mut().expect("a `Migrator` is given a `Migration`");
    function(from, values).map_err(|error| error.to_string())
}

/// Without the values, since any of them may be a secret.
impl fmt::Debug for Migration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Migration").field("module", &self.module.path).finish_non_exhaustive()
    }
}
