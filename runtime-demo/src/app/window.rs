//! The game in a window.

use std::mem;
use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use softbuffer::{Context, SoftBufferError, Surface};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowAttributes, WindowId};

use super::session::Session;
use crate::NAME;

pub(super) struct App {
    pub session: Session,
    attributes: WindowAttributes,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    has_tried_speakers: bool,
    pub outcome: Result<()>,
}

impl App {
    pub fn new(session: Session, attributes: WindowAttributes) -> Self {
        Self { session, attributes, surface: None, has_tried_speakers: false, outcome: Ok(()) }
    }

    /// Each key press calls this too, since a page may play sound only after one.
    pub fn open_speakers(&mut self) {
        if !mem::replace(&mut self.has_tried_speakers, true)
            && let Err(error) = self.session.game.audio.open_speakers()
        {
            eprintln!("There is no sound device, so the game is silent: {error:#}");
        }
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        if self.surface.is_some() {
            return Ok(());
        }
        let attributes = self.attributes.clone().with_title(NAME);
        let window = Rc::new(events.create_window(attributes)?);
        let surface =
            Context::new(window.clone()).and_then(|context| Surface::new(&context, window));
        self.surface = Some(surface.map_err(|error| anyhow!("cannot open the window: {error}"))?);
        Ok(())
    }

    fn redraw(&mut self) -> Result<(), SoftBufferError> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let size = surface.window().inner_size();
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
        else {
            return Ok(());
        };
        surface.resize(width, height)?;
        let mut buffer = surface.buffer_mut()?;
        self.session.game.draw();
        self.session.game.view.present(&mut buffer, size.width as usize);
        buffer.present()?;
        self.session.frame_shown();
        Ok(())
    }

    fn take_key(&mut self, event: &KeyEvent, is_synthetic: bool) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        // A key that is down as the window gains focus comes twice, which would open and close a screen.
        let is_echo = is_synthetic
            || (event.repeat
                && matches!(
                    key,
                    KeyCode::Escape
                        | KeyCode::Tab
                        | KeyCode::KeyL
                        | KeyCode::F2
                        | KeyCode::Backquote
                ));
        if !event.state.is_pressed() {
            self.session.game.release(key);
        } else if !is_echo {
            // A browser does not count Escape as the player's leave.
            if key != KeyCode::Escape {
                self.open_speakers();
            }
            self.session.press(key, event.text.as_deref().unwrap_or(""));
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.take_key(&event, is_synthetic)
            }
            WindowEvent::RedrawRequested if self.outcome.is_ok() => {
                self.outcome = self.redraw().map_err(|error| anyhow!("cannot draw: {error}"));
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.session.catch_up() {
            self.surface.iter().for_each(|surface| surface.window().request_redraw());
        }
        if self.session.is_over() || self.outcome.is_err() {
            events.exit();
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.session.due));
    }

    /// After Cmd+Q on macOS, the program ends as soon as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.outcome = self.session.game.finish().and(mem::replace(&mut self.outcome, Ok(())));
        if let Err(error) = &self.outcome
            && cfg!(target_family = "wasm")
        {
            eprintln!("error: {error:#}");
        }
    }
}
