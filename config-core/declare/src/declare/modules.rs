use std::any::{TypeId, type_name};
use std::fmt;

use super::erased::AnyValue;
use super::settings::Settings;
use super::table::Declaration;

/// A set of declarations, such as all of an engine's.
///
/// ```
/// use config_core::{Config, Modules, Settings};
///
/// #[derive(Settings)]
/// #[settings(module = "pad")]
/// struct Pad {
///     #[setting(read_write, default = 0.1)]
///     dead_zone: f32,
/// }
///
/// let modules = Modules::new().with::<Pad>().with_at::<Pad>("pad2");
/// let config = Config::builder().modules(modules).load()?;
/// assert_eq!(config.get::<f32>("pad2.dead_zone")?, 0.1);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Modules {
    #[doc(hidden)]
    pub mounts: Vec<Mount>,
    #[doc(hidden)]
    pub passthrough: Vec<String>,
}

/// A declaration, and the section at which its keys live.
#[derive(Clone)]
pub struct Mount {
    pub path: String,
    pub declaration: &'static Declaration,
    pub type_id: TypeId,
    pub type_name: &'static str,
    pub build: fn(&[&AnyValue]) -> Box<AnyValue>,
}

impl Modules {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `T` under its own `module` name. Adding it again changes nothing.
    pub fn with<T: Settings>(self) -> Self {
        self.with_at::<T>(T::__DECLARATION.module)
    }

    /// Adds `T` under another section, so that one declaration can serve twice.
    pub fn with_at<T: Settings>(mut self, section: impl Into<String>) -> Self {
        self.mounts.push(Mount::new::<T>(section.into()));
        self
    }

    /// Adds everything in `other`.
    pub fn with_all(mut self, other: Modules) -> Self {
        self.mounts.extend(other.mounts);
        self.passthrough.extend(other.passthrough);
        self
    }

    /// Allows any keys in `section`: it is only queried, or its module is registered after loading.
    pub fn passthrough(mut self, section: impl Into<String>) -> Self {
        self.passthrough.push(section.into());
        self
    }
}

impl Mount {
    pub fn new<T: Settings>(path: String) -> Self {
        Self {
            path,
            declaration: T::__DECLARATION,
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
            build: |values| Box::new(T::__from_values(values)),
        }
    }
}

impl fmt::Debug for Modules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.mounts.iter().map(|m| (&m.path, m.type_name))).finish()
    }
}
