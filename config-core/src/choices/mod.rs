//! Where the player's choices are kept: in text files or in `UserData`, for each player and for the
//! device, with the safe start's record. It knows of no running game.

mod file;
mod file_home;
mod file_mistakes;
mod file_writing;
mod guarded;
#[cfg(feature = "userdata")]
mod in_user_data;
mod keeper;
mod parts;
mod player;
mod safe_start;
mod store;
mod table;
mod tuning;
mod write_behind;

pub(crate) use file_home::FileHome;
pub(crate) use file_mistakes::{not_kept, read_choices};
#[cfg(feature = "userdata")]
pub(crate) use in_user_data::UserDataHome;
pub(crate) use keeper::{Choices, Places, Profile};
pub(crate) use store::ChoiceEdit;
#[cfg(feature = "remote")]
pub(crate) use tuning::CachedTuning;
