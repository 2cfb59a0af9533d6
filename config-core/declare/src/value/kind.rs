//! The public kinds of values, and of what can be wrong with them.

use std::ops::Bound;

/// The sort of control that suits a setting. An `Option` has the kind of what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// A `bool`.
    Bool,
    /// A whole number.
    Integer,
    /// An `f32` or `f64`.
    Float,
    /// A string.
    Text,
    /// One of [`SettingInfo::choices`](crate::SettingInfo::choices).
    Choice,
    /// A struct, list, map or enum with data.
    Compound,
}

/// What is wrong, as data, so that a game can say it in its own words or language.
///
/// It comes from [`Problem::kind`](crate::Problem::kind) and [`Error::kind`](crate::Error::kind).
/// It never holds the value of a `secret` setting.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0, range = 0.5..=4.0)] zoom: f32 }
/// use std::ops::Bound::Included;
///
/// use config_core::ProblemKind;
///
/// let error = Config::builder().module::<View>().load()?.set("view.zoom", 9).unwrap_err();
/// let german = match error.kind() {
///     Some(ProblemKind::OutOfRange { max: Included(max), .. }) => format!("Höchstens {max}!"),
///     _ => error.to_string(),
/// };
/// assert_eq!(german, "Höchstens 4!");
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// No module declares the key, section or variable, or the value's type has no such part.
    UnknownKey {
        /// The name that was probably meant.
        suggestion: Option<String>,
    },
    /// The key is a former one.
    Renamed {
        /// The present key.
        to: String,
    },
    /// A section was given something other than a table.
    NotATable,

    /// The value is of another sort, such as text for a number.
    WrongType {
        /// The sort that is due.
        expected: ValueKind,
    },
    /// The number is outside its `range`, or outside what its type can hold.
    OutOfRange {
        /// The lower end.
        min: Bound<f64>,
        /// The upper end.
        max: Bound<f64>,
        /// The number that was given.
        found: Option<f64>,
    },
    /// The number is NaN, infinite, or too large for its type.
    NotFinite,
    /// The text or list is too short or too long.
    WrongLength {
        /// The fewest characters or items.
        min: usize,
        /// The most.
        max: Option<usize>,
    },
    /// A set has the same item twice.
    RepeatedItem,
    /// The text names no variant of the enum.
    UnknownChoice {
        /// The variants without data.
        choices: Vec<String>,
        /// The one that was probably meant.
        suggestion: Option<String>,
    },
    /// A struct lacks a field that no layer gives.
    MissingField {
        /// The field.
        name: String,
    },
    /// The value has no such part at present: a list is shorter, or another variant is in force.
    NoSuchPart,
    /// The type's own serde code refused the value. The message has its words.
    RefusedByType,
    /// The field's `validate` function refused the value.
    RefusedByValidate {
        /// What the function returned.
        reason: String,
    },
    /// The struct's `validate` function, its rule across fields, refused the values.
    BreaksRule {
        /// What the function returned.
        reason: String,
    },
    /// The setting is `required`, and no layer gives it.
    MissingValue,

    /// The setting is decided when the game is compiled.
    CompileTime {
        /// The Cargo features that decide it. A `constant` has none.
        features: Vec<String>,
    },
    /// The setting has `freeze`, and this build has made it a constant.
    Frozen,
    /// The setting has no effect in this build.
    MissingFeature {
        /// The Cargo feature that it `requires`.
        feature: String,
    },
    /// The setting is read once, at start-up.
    ReadOnly,
    /// The setting lacks `persist`.
    NotPersistent,
    /// The layer may not give this setting, as when the game does not allow it in a URL.
    NotAllowed,
    /// There is no store for the player's choices.
    NoStore,
    /// A forced layer gives the setting, so a write would have no effect.
    Forced {
        /// The layer's name.
        layer: String,
    },
    /// An edit changes a setting with `confirm`, so it must go through a trial.
    NeedsConfirmation,
    /// A trial was confirmed after its time had run out.
    Expired,
    /// An edit has one player's choices, and the game has switched to another since.
    PlayerSwitched,
    /// A preset's table sets a key that it must not, or the setting is no preset.
    BadPreset,
    /// No `when` section has the condition's name.
    UnusedCondition,
    /// The value would not come back at the next start.
    WouldBeLost,
    /// A `validate` function or the closure of an `update` tried to write.
    NestedWrite,

    /// The text is not valid in its format.
    Syntax,
    /// A file has the same key twice.
    RepeatedKey {
        /// The line on which it first appears.
        first_line: usize,
    },
    /// Tables and lists nest too deeply.
    TooDeep {
        /// The most levels.
        limit: usize,
    },
    /// The file is too large.
    TooLarge {
        /// The most bytes.
        limit: usize,
    },
    /// The file or variable is not UTF-8 text.
    NotText,
    /// The file's extension names no format.
    UnknownFormat,
    /// A file, a provider or the player's store could not be read, or a file could not be written.
    Unavailable {
        /// The system's reason, if it gave one.
        cause: Option<std::io::ErrorKind>,
    },
    /// A file that is watched has become empty.
    EmptyFile,
    /// The file changed while a save was being prepared.
    ChangedMeanwhile,
    /// The player's store was repaired, or is not used as it was given. The message says how.
    StoreNotice,

    /// A module's table is from a newer version of the game, and is ignored.
    NewerVersion {
        /// Its `$version`.
        found: u32,
        /// The module's.
        known: u32,
    },
    /// A module's table has no `$version`, and would mean something else if it were old.
    NoVersion,
    /// The module's `migrate` function failed, so the old value is not used.
    MigrationFailed,
    /// The safe start has undone a choice.
    TakenBack,
    /// The player cannot be named, chosen or deleted so.
    BadPlayer,

    /// From the release check: players would lose data.
    LosesData {
        /// A value of the key that the release took.
        example: serde_json::Value,
    },
    /// From the release check: a game that started would no longer start.
    StopsStart {
        /// A value of the key that the release took. `None` if it is the lack of one that fails.
        example: Option<serde_json::Value>,
    },
    /// From the release check: a default or a unit is another, and nobody is told.
    ChangesSilently,
    /// From the release check: only the game's own code decides whether old data loads.
    CannotTell,
    /// A release's text is damaged or of a newer format, or has a waiver that is not needed.
    BadRelease,

    /// A declaration as data has a mistake, or is past a limit.
    BadDeclaration,

    /// There are more problems than are listed.
    Unlisted {
        /// How many more.
        count: usize,
    },
}
