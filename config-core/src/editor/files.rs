//! Keeps up with the settings files, also in a game that does not watch them.

use std::io::ErrorKind;

use crate::config::Follower;
use crate::{Config, Error};

pub(super) struct Files(Vec<(Follower, Option<Trouble>)>);

/// Why the page does not show what a file has now.
enum Trouble {
    Missing,
    Refused(Error),
}

impl Files {
    pub fn new(config: &Config) -> Self {
        Self(config.files().iter().map(|_| Default::default()).collect())
    }

    /// Takes the content that has settled, or with `at_once` whatever is there.
    pub fn follow(&mut self, config: &Config, at_once: bool) {
        for (index, (follower, trouble)) in self.0.iter_mut().enumerate() {
            let now = || at_once.then(|| config.read_file(index));
            let Some(content) = follower.settled(config, index).or_else(now) else { continue };
            let is_missing = content == Err(ErrorKind::NotFound);
            let refusal = config.reload(index, content).and_then(Result::err);
            *trouble =
                if is_missing { Some(Trouble::Missing) } else { refusal.map(Trouble::Refused) };
        }
    }

    /// `shows_last` tells whether the page has the last file's present content, even if the game has refused it.
    pub fn warnings(&self, config: &Config, shows_last: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        for (index, (path, (_, trouble))) in config.files().iter().zip(&self.0).enumerate() {
            let (name, is_edited) =
                (path.file_name().unwrap_or_default().display(), index + 1 == self.0.len());
            warnings.extend(match trouble {
                Some(Trouble::Missing) if is_edited => {
                    Some(format!("{name} does not exist. Save will create it."))
                }
                Some(Trouble::Refused(error)) if !(is_edited && shows_last) => {
                    Some(format!("The last good values of {name} are shown.\n{error}"))
                }
                _ => None,
            });
        }
        warnings
    }
}
