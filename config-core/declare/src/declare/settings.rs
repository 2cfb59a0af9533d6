use super::erased::AnyValue;
use super::table::{Declaration, Field};

/// The settings of one module. Derive it; the trait cannot be implemented by hand.
///
/// ```
/// # #![allow(unexpected_cfgs)]
/// use config_core::Settings;
///
/// /// How the scene fits the window.
/// #[derive(Settings)]
/// #[settings(module = "view")]
/// pub struct ViewSettings {
///     /// Draws the frame-time overlay.
///     #[setting(feature = "profiling")]
///     pub profiling: bool,
///     /// Smooths the edges of shapes.
///     #[setting(readonly, default = true, persist)]
///     pub anti_alias: bool,
///     /// Magnifies the scene.
///     #[setting(read_write, default = 1.0, range = 0.5..=4.0)]
///     pub zoom: f32,
/// }
///
/// assert!(!ViewSettings::PROFILING);
/// ```
///
/// The struct stays a plain struct. The derive adds a constant for each compile-time field, and
/// `ViewSettingsApi`, which has a handle for each field. A field's type is anything that is `Clone +
/// PartialEq + Serialize + DeserializeOwned + Send + Sync`. With `JsonSchema`, menus and schemas get its docs and bounds.
///
/// # On a field: `#[setting(…)]`
///
/// | Option | Meaning |
/// | --- | --- |
/// | `feature = "x"` | Tier: a `bool`, true when the declaring crate's Cargo feature `x` is on. |
/// | `feature(Swept = "x", …)` | Tier: an enum; the first listed feature that is on, else `default`. |
/// | `constant` | Tier: a number, `bool` or `String` that is a real `const`, from `default` or the build's variable `CONFIG_CORE_MODULE_KEY`. |
/// | `constant(Low, High)` | Tier: likewise for a plain enum. |
/// | `readonly` | Tier: decided at start-up. The handle is a [`ReadOnly`](crate::ReadOnly). |
/// | `read_write` | Tier: may change at any time. The handle is a [`Live`](crate::Live). |
/// | `freeze`, `freeze(Low, High)` | With `read_write`: a constant in a build that has its variable. The handle is a [`Freezable`](crate::Freezable). |
/// | `default = expr` | Any expression; a string literal converts. Without it, `Default::default()`. |
/// | `required` | No default: some layer must give the value. |
/// | `range = a..=b` | Any range of numbers, also for an `Option` or a newtype. Never clamps. |
/// | `validate = path` | A `fn(&T) -> Result<(), impl Display>`, run on values from every source. |
/// | `persist` | The player's choice is kept, in `UserData` or a file. `persist = false` opts out of the struct's. |
/// | `persist(device)` | The choice belongs to this machine, and goes to the device's file if there is one. |
/// | `merge` | A map whose entries merge across layers; `null` removes one. |
/// | `merge(deep)` | Likewise, and the maps inside it merge too, as keymaps by context need. |
/// | `whole` | A struct that never merges by fields, and whose choice is kept whole. A dotted path still patches it. |
/// | `with = module` | `serialize` and `deserialize` functions, as for serde's `with`. |
/// | `schema = Type` | A type with the same form in a file, whose `JsonSchema` describes the field. |
/// | `hidden` | Left out of listings and suggestions; still settable. |
/// | `secret` | The value appears in no listing, message or `Debug` output of this crate. |
/// | `cheat` | The console may change it only with cheats on. |
/// | `requires = "x"` | Means something only when the Cargo feature `x` is on. |
/// | `rename = "key"` | The key, if it is not the field's name. |
/// | `alias = "old"` | A former key, repeatable. With a dot it is a whole key: `"sound.volume"`. |
/// | `unit = "m/s"` | A label for tools. |
/// | `preset` | An enum whose variants name tables of other settings' values. |
/// | `replicated` | A server may force it, through `follow`. A `cheat` is too, unless `secret`. |
/// | `remote` | Remote tuning may set it. |
/// | `confirm` | A menu should try a change before it keeps it. |
/// | `label = "hud-fov"`, `group = "…"`, `step = 0.05` | For menus. The label is a key for the game's translations. |
/// | `control = "color"` | A hint to menus: `"color"`, `"binding"` or a word of the game's own. |
/// | `enabled = path` | A `fn(&Self) -> Result<(), impl Display>`: why a menu greys the row out. |
///
/// # On the struct: `#[settings(…)]`
///
/// | Option | Meaning |
/// | --- | --- |
/// | `module = "view"` | The section that holds the keys; may be dotted. With `""` they are at a file's top level. |
/// | `readonly`, `read_write` | The tier of the fields that name none. |
/// | `persist`, `persist(device)` | As on a field, for all but the compile-time ones. |
/// | `version = 2`, `migrate = path` | The version of its keys, units and types, and the [function](crate::Migration) that brings older values up to it. |
/// | `default` | Implements `Default` for the struct, from the declared defaults. |
/// | `rename_all = "camelCase"` | Or `snake_case`, `PascalCase`, `kebab-case`, `SCREAMING_SNAKE_CASE`. |
/// | `requires = "x"` | As on a field, for all of them. |
/// | `validate = path` | A `fn(&Self) -> Result<(), impl Display>`, for rules across fields. |
/// | `crate = path` | Where config-core or config-core-declare is, if it was renamed or is re-exported by an engine. |
#[diagnostic::on_unimplemented(note = "add `#[derive(Settings)]` to `{Self}`")]
pub trait Settings: Sized + Send + Sync + 'static {
    /// The mirror struct of handles, from `Config::api`.
    type Api: Clone + Send + Sync + 'static;

    #[doc(hidden)]
    const __DECLARATION: &'static Declaration;

    #[doc(hidden)]
    fn __from_values(values: &[&AnyValue]) -> Self;

    #[doc(hidden)]
    fn __values(&self) -> Vec<&AnyValue>;

    #[doc(hidden)]
    fn __api(module: &AnyValue) -> Self::Api;
}

/// For the derive: a clone of one field's value. It has no `Clone` bound of its own, so that a type
/// without one gives a single error.
pub fn value<S: Settings, T: 'static>(values: &[&AnyValue], index: usize) -> T {
    let mut slot: Option<T> = None;
    (S::__DECLARATION.fields[index].codec.clone_into)(values[index], &mut slot);
    slot.expect("the derive gives a field's table row the field's own type")
}

/// For the derive: the struct as a load with no layer would give it.
pub fn defaults<S: Settings>() -> S {
    let make = |field: &Field| {
        field
            .built_in()
            .or(field.default.map(|make| make()))
            .expect("the derive refuses `required`")
    };
    let values: Vec<_> = S::__DECLARATION.fields.iter().map(make).collect();
    S::__from_values(&values.iter().map(|value| &**value).collect::<Vec<_>>())
}
