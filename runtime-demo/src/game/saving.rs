//! When the game saves, and what it does with the load screen's answers.

use anyhow::{Context, Result};
use winit::keyboard::KeyCode;

use super::{Game, level_from};
use crate::player::Progress;
use crate::saves::{Answer, LoadScreen, thumbnail};
use crate::stage::Stage;
use crate::view::Scene;

impl Game {
    /// Saves if the progress has changed.
    pub(super) fn store(&mut self) -> Result<()> {
        let is_behind = self.saves.as_ref().is_some_and(|saves| saves.is_behind(&self.progress));
        if is_behind { self.save() } else { Ok(()) }
    }

    /// Opens the load screen, or gives it a key.
    pub(super) fn press_in_load_screen(&mut self, key: KeyCode, text: &str) -> Result<()> {
        let saves = self.saves.as_mut().context("this run keeps no saves")?;
        let Some(mut screen) = self.load_screen.take() else {
            self.load_screen = Some(LoadScreen::new(saves)?);
            return self.draw_missing_pictures();
        };
        match screen.press(saves, key, text)? {
            Answer::Stay => self.load_screen = Some(screen),
            Answer::Close => {}
            Answer::Load(progress) => self.go_on_from(progress)?,
            Answer::New => self.go_on_from(Progress::default()).and_then(|()| self.save())?,
        }
        self.draw_missing_pictures()
    }

    fn go_on_from(&mut self, progress: Progress) -> Result<()> {
        self.progress = progress;
        self.start_from(self.progress.level)
    }

    fn save(&mut self) -> Result<()> {
        self.view.draw(&Scene::bare(
            &self.stage,
            &self.cast,
            &self.progress,
            &self.handles.name.read(),
        ));
        let Some(saves) = &mut self.saves else { return Ok(()) };
        saves.save(&self.progress, &thumbnail(self.view.picture())?).context("cannot save the game")
    }

    /// A save from before there were thumbnails shows the start of its level.
    fn draw_missing_pictures(&mut self) -> Result<()> {
        let Some(screen) = &mut self.load_screen else { return Ok(()) };
        for (card, progress) in screen.without_picture() {
            let stage = &Stage::new(level_from(&self.levels, progress.level)?.1);
            self.view.draw(&Scene::bare(stage, &self.cast, progress, &self.handles.name.read()));
            card.picture = tiny_skia::Pixmap::decode_png(&thumbnail(self.view.picture())?).ok();
        }
        Ok(())
    }
}
