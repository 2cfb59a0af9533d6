//! Draws the game at its design resolution, and fits that picture to a window.

mod backdrop;
mod canvas;
mod cards;
mod contact_sheet;
mod fit;
mod font;
mod profiler;
mod scene;
mod screens;
mod settings;
mod terminal;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use config_core::Config;
use tiny_skia::Pixmap;
use web_time::Instant;

use crate::animation::Cast;
use crate::geometry::{COLUMNS, ROWS, area, point};
use crate::level::Level;
use crate::player::Progress;
use crate::stage::Stage;
use canvas::Canvas;
pub use cards::{Card, Cards};
pub use contact_sheet::contact_sheet;
use fit::{Layout, Scaler};
use profiler::Profiler;
pub use screens::{Line, Screen};
pub use settings::*;
pub use terminal::Terminal;

/// All that a frame shows.
pub struct Scene<'a> {
    /// The level and what moves in it.
    pub stage: &'a Stage,
    /// The pictures of those things.
    pub cast: &'a Cast,
    /// The score.
    pub progress: &'a Progress,
    /// The player's name.
    pub name: &'a str,
    /// A menu over the level.
    pub screen: Option<Screen>,
    /// The load screen.
    pub cards: Option<&'a Cards>,
    /// The console.
    pub terminal: Option<&'a Terminal>,
}

impl<'a> Scene<'a> {
    /// With nothing over the level.
    pub fn bare(stage: &'a Stage, cast: &'a Cast, progress: &'a Progress, name: &'a str) -> Self {
        Self { stage, cast, progress, name, screen: None, cards: None, terminal: None }
    }
}

/// The picture of the game.
pub struct View {
    settings: ViewSettingsApi,
    picture: Pixmap,
    /// What does not move is drawn once for each level, scenery and size.
    backdrop: Option<(Arc<Level>, Scenery, Pixmap)>,
    scaler: Option<Scaler>,
    profiler: Profiler,
}

impl View {
    /// With an empty picture.
    pub fn new(config: &Config) -> Result<Self> {
        let at_start = config.build_settings().module::<ViewSettings>()?;
        let Resolution { width, height } = at_start.design_resolution;
        Ok(Self {
            settings: config.api::<ViewSettings>()?,
            picture: Pixmap::new(width, height).context("the design resolution is empty")?,
            backdrop: None,
            scaler: None,
            profiler: Profiler::default(),
        })
    }

    /// Draws a frame.
    pub fn draw(&mut self, scene: &Scene) {
        let (start, smooth) = (Instant::now(), self.settings.anti_alias.get());
        let Resolution { width, height } = self.settings.design_resolution.get();
        let scale = self.settings.render_scale.get();
        let (width, height) = (width * scale / 100, height * scale / 100);
        if (width, height) != (self.picture.width(), self.picture.height())
            && let Some(resized) = Pixmap::new(width, height)
        {
            (self.picture, self.backdrop) = (resized, None);
        }
        let (level, scenery) = (&scene.stage.level, self.settings.scenery.get());
        match &self.backdrop {
            Some((of, with, backdrop)) if Arc::ptr_eq(of, level) && *with == scenery => {
                self.picture.data_mut().copy_from_slice(backdrop.data());
            }
            _ => {
                backdrop::draw(&mut Canvas::of_world(&mut self.picture, smooth), level, scenery);
                self.backdrop = Some((level.clone(), scenery, self.picture.clone()));
            }
        }
        let canvas = &mut Canvas::of_world(&mut self.picture, smooth);
        // A `fit` may crop the picture. The score and the menus then move into what is left of it.
        let shown = self.scaler.as_ref().map_or(area(0.0, 0.0, 1.0, 1.0), Scaler::shown);
        let shown = canvas.world_in(shown);
        scene::draw(canvas, scene, shown);
        let (width, height) = (COLUMNS as f32, ROWS as f32);
        let scale = (shown.width / width).min(shown.height / height);
        let margin = point(shown.width - width * scale, shown.height - height * scale);
        let menus =
            &mut canvas.moved(point(shown.x + margin.x / 2.0, shown.y + margin.y / 2.0), scale);
        scene.screen.iter().for_each(|screen| screen.draw(menus));
        scene.cards.iter().for_each(|cards| cards.draw(menus));
        let top = &mut canvas.moved(point(shown.x, shown.y), shown.width / width);
        scene.terminal.iter().for_each(|terminal| terminal.draw(top));
        if ViewSettings::PROFILING {
            self.profiler.draw(canvas, start.elapsed());
        }
    }

    /// The last frame drawn.
    pub fn picture(&self) -> &Pixmap {
        &self.picture
    }

    /// Scales the last frame into a window's rows of `width` pixels, each `0RGB`.
    pub fn present(&mut self, window: &mut [u32], width: usize) {
        let Some(height) = window.len().checked_div(width) else { return };
        let layout = Layout {
            picture: [self.picture.width() as usize, self.picture.height() as usize],
            window: [width, height],
            fit: self.settings.fit.get(),
            is_smooth: self.settings.anti_alias.get(),
        };
        self.scaler.take_if(|scaler| scaler.layout != layout);
        self.scaler.get_or_insert_with(|| Scaler::new(layout)).present(&self.picture, window);
    }
}

/// Writes a PNG.
pub fn save(picture: &Pixmap, path: &Path) -> Result<()> {
    let written = std::fs::write(path, picture.encode_png()?);
    written.with_context(|| format!("cannot write {}", path.display()))
}
