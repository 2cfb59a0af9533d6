//! Bounds on numbers, for as long as a guard lives.

use std::ops::Bound::{Included, Unbounded};

use serde::Serialize;

use super::forced::Forced;
use crate::Error;
use crate::config::commit::write::Action;
use crate::config::state::Config;
use crate::registry::Address;
use crate::stack::written::Input;
use crate::stack::{Content, LayerKind, not_a_table};
use crate::value::bounds::Bounds;
use crate::value::shape::Form;
use crate::value::{Number, ProblemKind, Value, ValueError, encode};

impl Config {
    /// Keeps numbers within a `min`, a `max` or both, as a server may. It stores nothing.
    ///
    /// While the chosen value is outside, the limit's end is in force, and the choice stays as it is. A write outside
    /// is an error, and a menu's row has the narrower range. Several limits on one key all hold, and
    /// [`force`](Self::force) wins over them.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # use serde_json::json;
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 20)] distance: u32 }
    /// # let config = Config::builder().module::<View>().load()?;
    /// let on_the_server = config.limit("server", json!({"view.distance": {"max": 12}}))?;
    /// assert_eq!(config.get::<u32>("view.distance")?, 12);
    /// assert!(config.set("view.distance", 16).is_err());
    /// drop(on_the_server);
    /// assert_eq!(config.get::<u32>("view.distance")?, 20);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a key is unknown, readonly or no number, or its range and limits would leave no number. Nothing changes then.
    pub fn limit(&self, name: &str, limits: impl Serialize) -> Result<Forced, Error> {
        let limits = encode(&limits).map_err(|error| Error::refused_write(name, error.into()))?;
        let no_table = || not_a_table().with_message("the limits must be a table of keys");
        let limits = limits.as_table().ok_or_else(|| Error::refused_write(name, no_table()))?;
        let limits = limits.iter().map(|(key, ends)| self.checked_limit(key, ends));
        let content = Content::Limits(limits.collect::<Result<_, _>>()?);
        let guard = Forced::new(self, LayerKind::Limit, name);
        guard.commit(content).map(|warnings| guard.with(warnings))
    }

    fn checked_limit(&self, key: &str, ends: &Value) -> Result<(Address, Bounds), Error> {
        let address = self.address(key)?;
        let (setting, path) = (self.published().setting(address.id), &address.path);
        Action::Set(Input::Tree(Value::Null)).permit(setting, false)?;
        let shape = setting.shape.at(None, path);
        let refuse = |message: &str| {
            let kind = ProblemKind::WrongType { expected: shape.kind() };
            Error::refused_write(key, ValueError::new(kind, message))
        };
        let Form::Number { integer, single, bounds } = shape.bare() else {
            return Err(refuse("only a number can be limited"));
        };
        let form = r#"a limit is written as `{"min": 1, "max": 12}`, or with one of the two"#;
        let mut limit = Bounds::NONE;
        for (name, end) in ends.as_table().ok_or_else(|| refuse(form))?.iter() {
            let Value::Number(end) = *end else { return Err(refuse(form)) };
            // The end becomes the setting's value, so it must be one that the type can hold.
            let end = match end.as_integer() {
                Some(whole) if *integer => Number::from_integer(whole),
                None if *integer => return Err(refuse("its limits must be whole numbers")),
                _ if *single => Number::from_f32(end.as_f64() as f32),
                _ => Number::Float(end.as_f64()),
            };
            match name.as_str() {
                "min" => limit.min = Included(end),
                "max" => limit.max = Included(end),
                _ => return Err(refuse(form)),
            }
        }

        let range = if path.is_empty() { setting.bounds() } else { &Bounds::NONE };
        let patches = self.patches(address.id);
        let others = patches.iter().filter(|it| it.path == *path).filter_map(|it| it.limit());
        let allowed = others.fold(bounds.intersection(range), |all, it| all.intersection(it));
        let is_too_high =
            |min| !Bounds { min: Unbounded, ..allowed.intersection(&limit) }.contains(min);
        let is_too_low = |max| !Bounds { max: Unbounded, ..allowed }.contains(max);
        if matches!(limit.min, Included(min) if is_too_high(min))
            || matches!(limit.max, Included(max) if is_too_low(max))
        {
            let (min, max) = allowed.as_f64();
            let message = format!("the limit leaves no value, since it takes a number{allowed}");
            let error = ValueError::new(ProblemKind::OutOfRange { min, max, found: None }, message);
            return Err(Error::refused_write(key, error));
        }
        Ok((address, limit))
    }
}
