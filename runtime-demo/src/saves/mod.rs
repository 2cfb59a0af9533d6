//! The player's saves: three slots, and an autosave that keeps its last two.
//!
//! The game is always playing in one slot, which gets each change to the progress. Reaching another level
//! also makes an autosave. A start goes on from the slot that was saved last.

mod screen;
mod thumbnail;

use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use config_core::UserData;
use config_core::userdata::{Batch, Key, Options, SlotInfo};

use crate::player::Progress;
pub use screen::{Answer, LoadScreen};
pub use thumbnail::thumbnail;

/// A small PNG of the game.
const THUMBNAIL: Key<Vec<u8>> = Key::new("thumbnail");
/// The newer one first.
const AUTOSAVES: [&str; 2] = ["autosave", "earlier autosave"];

/// A row of the load screen. A numbered one is the slot whose name starts with that number, as in `2: Boss`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// From 1.
    Numbered(u8),
    /// 0 for the newer one.
    Autosave(usize),
}

/// What is in a [`Place`].
pub struct Save {
    /// The slot's name.
    pub name: String,
    /// When it was last written.
    pub saved_at: Option<SystemTime>,
    /// Or why it cannot be loaded.
    pub progress: Result<Progress, String>,
}

/// The store, and the slot that is being played.
pub struct Saves {
    data: UserData,
    playing: String,
    /// As it was last stored.
    saved: Progress,
    /// Whether the next save must make an autosave, even in the same level.
    needs_autosave: bool,
}

/// The game's keys, for `settings breaking` to watch, and its migration.
pub fn store_options() -> Options {
    Progress::register(UserData::options()).register(THUMBNAIL).migration(1, |data| {
        // Before there were slots, the one game was kept outside them.
        Ok(Progress::move_to_slot(data, &Place::Numbered(1).slot_name("First game"))?)
    })
}

/// The progress that a start goes on from.
pub fn latest_progress(data: &UserData) -> Result<Progress> {
    Ok(latest(&list(data)?).map(|(_, progress)| progress.clone()).unwrap_or_default())
}

impl Place {
    /// In the order of the screen.
    pub const ALL: [Self; 5] = [
        Self::Numbered(1),
        Self::Numbered(2),
        Self::Numbered(3),
        Self::Autosave(0),
        Self::Autosave(1),
    ];

    fn slot_name(self, title: &str) -> String {
        match self {
            Self::Numbered(number) => format!("{number}: {title}"),
            Self::Autosave(index) => AUTOSAVES[index].into(),
        }
    }

    /// The part of a slot's name that the player chooses. `None` if the slot is not in this place.
    fn title(self, slot: &str) -> Option<&str> {
        slot.strip_prefix(&self.slot_name(""))
            .filter(|rest| matches!(self, Self::Numbered(_)) || rest.is_empty())
    }
}

impl Saves {
    /// For a game that has gone on from [`latest_progress`], and is at `progress` now. It writes nothing yet.
    pub fn new(data: UserData, progress: &Progress) -> Result<Self> {
        let all = list(&data)?;
        let new = free_place(&all).unwrap_or(Place::Autosave(0)).slot_name("New game");
        let mut saves =
            Self { data, playing: String::new(), saved: progress.clone(), needs_autosave: false };
        saves.play_in(latest(&all).map_or(new, |(name, _)| name.into()));
        Ok(saves)
    }

    /// Whether `progress` has changed since it was stored.
    pub fn is_behind(&self, progress: &Progress) -> bool {
        self.saved != *progress
    }

    /// Stores it in the slot that is being played. This does not wait for the disk.
    pub fn save(&mut self, progress: &Progress, thumbnail: &Vec<u8>) -> Result<()> {
        let makes_autosave =
            std::mem::take(&mut self.needs_autosave) || progress.level != self.saved.level;
        self.saved = progress.clone();
        let write = |batch: &mut Batch, name: &str| {
            let mut slot = batch.slot(name)?;
            progress.save(&mut slot)?;
            slot.set(THUMBNAIL, thumbnail)
        };
        let autosaved = self.data.batch(|batch| {
            if makes_autosave && batch.slots()?.iter().any(|name| name == AUTOSAVES[0]) {
                batch.copy_slot(AUTOSAVES[0], AUTOSAVES[1])?;
            }
            if makes_autosave { write(batch, AUTOSAVES[0]) } else { Ok(()) }
        });
        self.data.batch(|batch| write(batch, &self.playing))?;
        autosaved.context("no autosave was made")
    }

    /// Waits until all that was saved is on the disk.
    pub fn flush(&self) -> Result<()> {
        Ok(self.data.flush()?)
    }

    /// Why nothing reaches the disk just now.
    pub fn problem(&self) -> Option<String> {
        self.data.save_problem()
    }

    fn thumbnail_of(&self, save: &Save) -> Option<Vec<u8>> {
        self.data.slot(&save.name).ok()?.get(THUMBNAIL).ok()?
    }

    fn load(&mut self, save: &Save) -> Result<Progress> {
        self.saved =
            save.progress.clone().ok().context("This save cannot be loaded. It stays as it is.")?;
        self.play_in(save.name.clone());
        Ok(self.saved.clone())
    }

    /// The slot is made by the next [`save`](Self::save).
    fn start_new(&mut self, place: Place) {
        self.saved = Progress::default();
        self.play_in(place.slot_name("New game"));
    }

    fn rename(&mut self, place: Place, save: &Save, title: &str) -> Result<()> {
        let name = place.slot_name(title);
        self.data.rename_slot(&save.name, &name)?;
        if self.playing == save.name {
            self.playing = name;
        }
        Ok(())
    }

    /// To the first free slot, which it gives.
    fn copy(&mut self, place: Place, save: &Save) -> Result<Place> {
        let Some(target) = free_place(&list(&self.data)?) else {
            bail!("All three slots are in use: delete one first.")
        };
        let title = place.title(&save.name).filter(|title| !title.is_empty()).unwrap_or("Autosave");
        let name = target.slot_name(title);
        self.data.copy_slot(&save.name, &name)?;
        // A first game that has not been saved yet was going to use this place.
        if target.title(&self.playing).is_some() {
            self.play_in(AUTOSAVES[1].into());
        }
        Ok(target)
    }

    fn delete(&mut self, save: &Save) -> Result<()> {
        self.data.delete_slot(&save.name)?;
        if self.playing == save.name {
            self.play_in(AUTOSAVES[1].into());
        }
        Ok(())
    }

    /// Playing on from the earlier autosave makes a new autosave, so that the newer one is not overwritten.
    fn play_in(&mut self, slot: String) {
        self.needs_autosave = slot == AUTOSAVES[1];
        self.playing = if self.needs_autosave { AUTOSAVES[0].into() } else { slot };
    }
}

/// What each of [`Place::ALL`] has.
fn list(data: &UserData) -> Result<Vec<Option<Save>>> {
    let slots = data.slot_list()?;
    let read = |info: &SlotInfo| {
        let load = || Progress::load(&data.slot(&info.name)?);
        let progress =
            info.problem.clone().map_or_else(|| load().map_err(|error| error.to_string()), Err);
        Save { name: info.name.clone(), saved_at: info.saved_at, progress }
    };
    let in_place =
        |place: Place| slots.iter().find(|slot| place.title(&slot.name).is_some()).map(read);
    Ok(Place::ALL.map(in_place).into())
}

/// Of those that can be loaded. Of two with the same date, it is the first on the screen.
fn latest(all: &[Option<Save>]) -> Option<(&str, &Progress)> {
    let loadable = all.iter().flatten().filter(|save| save.progress.is_ok());
    let save = loadable.rev().max_by_key(|save| save.saved_at)?;
    Some((&save.name, save.progress.as_ref().ok()?))
}

fn free_place(all: &[Option<Save>]) -> Option<Place> {
    let is_free = |(place, save): &(Place, &Option<Save>)| {
        save.is_none() && matches!(place, Place::Numbered(_))
    };
    Place::ALL.into_iter().zip(all).find(is_free).map(|(place, _)| place)
}
