//! Where the player's choices are kept.

use std::sync::Arc;

use crate::declare::{Module, SettingId, SettingInfo};
use crate::error::Error;
use crate::stack::{Content, Layer, LayerId, StoredChoice};
use crate::value::Value;

/// Keys with their new values. `None` deletes one.
pub(crate) type ChoiceEdits = Vec<(String, Option<Value>)>;

/// It is a trait so that only its implementation needs the feature `userdata`.
pub(crate) trait ChoiceStore: Send + Sync {
    fn get(&self, key: &str) -> Result<Option<StoredChoice>, Error>;
    /// Must not wait for a disk, since it is called in the middle of a commit.
    fn edit(&self, edits: &ChoiceEdits) -> Result<(), Error>;
}

/// The layer of the choices for some modules, each with its index. Whatever else is stored is left
/// alone: it may belong to a plugin, or to another version of the game.
pub(super) fn read_layer<'a>(
    store: &dyn ChoiceStore,
    modules: impl Iterator<Item = (usize, &'a Arc<Module>)>,
) -> Result<Layer, Error> {
    let mut choices = Vec::new();
    for (index, module) in modules {
        for (field, setting) in module.settings.iter().enumerate() {
            if setting.is_persistent()
                && let Some(choice) = read_choice(store, module, setting)?
            {
                choices.push((SettingId { module: index, field }, choice));
            }
        }
    }
    Ok(Layer {
        id: LayerId::PLAYER,
        name: "player".into(),
        content: Content::Choices(choices).into(),
    })
}

/// The choice under a setting's key, or else under a former one. It moves when it is next written.
pub(super) fn read_choice(
    store: &dyn ChoiceStore,
    module: &Module,
    setting: &SettingInfo,
) -> Result<Option<StoredChoice>, Error> {
    for key in [setting.key().to_owned()].into_iter().chain(module.former_keys(setting)) {
        if let Some(choice) = store.get(&key)? {
            return Ok(Some(choice));
        }
    }
    Ok(None)
}

/// Stores a setting's choice under its key, and under no former one.
pub(super) fn choice_edits(
    module: &Module,
    setting: &SettingInfo,
    choice: Option<Value>,
) -> ChoiceEdits {
    let former = module.former_keys(setting).map(|key| (key, None));
    former.chain([(setting.key().to_owned(), choice)]).collect()
}

/// A value that JSON cannot hold is a bad choice, and no failure of the store.
#[cfg(feature = "userdata")]
fn stored_choice(
    read: Result<Option<Value>, crate::userdata::Error>,
) -> Result<Option<StoredChoice>, Error> {
    use crate::value::{ProblemKind, ValueError};
    match read {
        Err(crate::userdata::Error::WrongType { message, .. }) => {
            Ok(Some(Err(ValueError::new(ProblemKind::RefusedByType, message))))
        }
        value => Ok(value?.map(Ok)),
    }
}

#[cfg(feature = "userdata")]
impl ChoiceStore for crate::userdata::UserData {
    fn get(&self, key: &str) -> Result<Option<StoredChoice>, Error> {
        stored_choice(self.choice(key))
    }

    fn edit(&self, edits: &ChoiceEdits) -> Result<(), Error> {
        Ok(self.set_choices(edits)?)
    }
}
