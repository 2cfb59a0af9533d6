//! The `assets` commands.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use config_core::cli;
use config_core::remote::{Cache, Client, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use super::{cache_in, trust_of};
use crate::assets::{AssetSettings, Assets, Bundle};

/// What can be done with remote assets.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Those of the studio
    #[cfg(feature = "studio")]
    #[command(flatten)]
    Studio(cli::AssetCommand),
    /// Downloads what has changed on a server
    Sync {
        /// The folder that holds manifest.json
        url: String,
    },
    /// Prints the path of a downloaded asset, or `bundled`
    Resolve {
        /// Such as audio/jump.wav
        name: String,
    },
}

impl Command {
    /// Runs it.
    pub fn run(self, setup: &cli::Game) -> Result<ExitCode> {
        match self {
            #[cfg(feature = "studio")]
            Self::Studio(command) => {
                return Ok(command.run(
                    publisher(),
                    &mut std::io::stdout(),
                    &mut std::io::stderr(),
                ));
            }
            Self::Sync { url } => sync(setup, &url)?,
            Self::Resolve { name } => {
                let path = cache_of(setup)?.downloads().path(&name);
                ensure!(
                    path.is_some() || Bundle.names().contains(&name),
                    "there is no asset {name:?}"
                );
                println!("{}", path.unwrap_or("bundled".into()).display());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The cache in the data folder. The settings say whom it trusts, so they are loaded without it first.
pub(crate) fn cache_of(setup: &cli::Game) -> Result<Cache> {
    Ok(cache_in(&setup.data_dir()?.join("assets"), trust_of(&setup.load_for_reading()?)?))
}

#[cfg(feature = "studio")]
fn publisher() -> config_core::remote::Publisher {
    /// Each publish is checked against all of them.
    static RELEASES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/releases");
    let publisher = config_core::remote::Publisher::new(crate::NAME, crate::bundled_settings());
    RELEASES.files().fold(publisher.check(super::check), |publisher, file| {
        let version = file.path().file_stem().unwrap_or_default().to_string_lossy();
        publisher.release(&version, String::from_utf8_lossy(file.contents()))
    })
}

fn sync(setup: &cli::Game, url: &str) -> Result<()> {
    let client =
        Client::new(url, setup.load_for_reading()?.snapshot::<AssetSettings>()?.patience())?;
    let (cache, style) = (
        cache_of(setup)?,
        ProgressStyle::with_template("{bar:30} {bytes}/{total_bytes} {wide_msg}")?,
    );
    let bar = ProgressBar::no_length().with_style(style);
    let summary = client.sync(&cache, |progress| match progress {
        Progress::Planned { assets, .. } => {
            bar.reset();
            bar.set_length(assets.iter().map(|(_, size)| size).sum());
        }
        Progress::Received { name, new_bytes, .. } => {
            bar.set_message(name.to_owned());
            bar.inc(new_bytes);
        }
        _ => {}
    });
    bar.finish_and_clear();
    println!("{}", summary.with_context(|| format!("cannot sync with {}", client.server()))?);
    cache.downloads().refused().for_each(|(_, objection)| eprintln!("warning: {objection}"));
    Ok(())
}
