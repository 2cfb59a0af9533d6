//! The game in a window.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use softbuffer::{Context, SoftBufferError, Surface};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use super::session::Session;
use crate::NAME;

struct App<'a> {
    session: &'a mut Session,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    outcome: Result<()>,
}

pub(super) fn run(display: EventLoop<()>, session: &mut Session) -> Result<()> {
    if let Err(error) = session.game.audio.open_speakers() {
        eprintln!("There is no sound device, so the game is silent: {error:#}");
    }
    let mut app = App { session, surface: None, outcome: Ok(()) };
    display.run_app(&mut app)?;
    app.outcome
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let picture = self.session.game.view.picture();
        let size = LogicalSize::new(picture.width(), picture.height());
        let attributes = Window::default_attributes().with_title(NAME).with_inner_size(size);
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
        let is_echo =
            is_synthetic || (event.repeat && matches!(key, KeyCode::Escape | KeyCode::Tab));
        if !event.state.is_pressed() {
            self.session.game.release(key);
        } else if !is_echo {
            self.session.game.press(key, event.text.as_deref().unwrap_or(""));
        }
    }
}

impl ApplicationHandler for App<'_> {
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
}
