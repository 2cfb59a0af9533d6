//! The game in a web page.

use std::process::ExitCode;

use anyhow::{Context, Result};
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::Window;

use super::session::Session;
use super::window::App;
use crate::level::Cue;
#[cfg(feature = "remote-assets")]
use crate::remote;
use crate::tools::DropDown;
use crate::{Game, NAME, bundled_settings, saves};

/// What a link may set, as in `?view.quality=low`. The physics would make best times meaningless.
const ALLOWED_IN_URL: [&str; 3] = ["view", "audio", "input.autopilot"];

/// Starts the game, and returns. The page's events then run it.
pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| show(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(async {
        match start().await {
            Ok(()) => show(""),
            Err(error) => show(&format!("The game cannot start: {error:#}")),
        }
    });
    ExitCode::SUCCESS
}

async fn start() -> Result<()> {
    let data = saves::store_options().accept_loss().for_app_async(NAME).await?;
    let query = web_sys::window().and_then(|window| window.location().search().ok());
    let in_page = element("settings").and_then(|it| it.text_content()).unwrap_or_default();
    let builder = bundled_settings()
        .embedded("index.html/settings.json", in_page)
        .url_query(query.unwrap_or_default(), ALLOWED_IN_URL);
    // The settings say whom the cache trusts, so they are loaded without it first.
    #[cfg(feature = "remote-assets")]
    let cache = remote::cache_in_browser(remote::trust_of(&builder.clone().load()?)?).await?;
    #[cfg(feature = "remote-assets")]
    let builder = builder.remote(&cache);
    let config = builder.user_data(data.clone()).safe_start().load()?;
    config.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let progress = saves::latest_progress(&data).context("cannot read the save")?;
    let mut game = Game::new(&config, progress.clone())?;
    #[cfg(feature = "remote-assets")]
    {
        game.remote = Some(remote::Service::start(&mut game, cache)?);
        // The saved level may be a downloaded one.
        game.start_from(progress.level)?;
    }
    if data.save_problem().is_some() {
        game.obey(Cue::Say("This browser cannot save the game".into()));
    }
    game.save_to(data)?;
    let attributes = Window::default_attributes().with_append(true);
    EventLoop::new()?
        .spawn_app(App::new(Session::new(game, DropDown::for_player(&config)?), attributes));
    Ok(())
}

/// Puts a message over the picture. An empty one takes it away.
fn show(message: &str) {
    if let Some(place) = element("message") {
        place.set_text_content(Some(message));
    }
}

fn element(id: &str) -> Option<web_sys::Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}
