//! The `assets` commands.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use config_core::cli;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Cache, Client, Progress, publish, server};
use crate::assets::{AssetSettings, Assets, Bundle};

/// What can be done with remote assets.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Serves a folder to games, with a page for changing it
    Serve {
        /// The folder of assets
        dir: PathBuf,
        /// The address to bind
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8700")]
        listen: String,
        /// A name by which other devices reach this one, beside its IP address; repeatable
        #[arg(long, value_name = "NAME")]
        host: Vec<String>,
    },
    /// Writes a folder as static files, for any web server
    Publish {
        /// The folder of assets
        dir: PathBuf,
        /// The folder that the web server serves
        out: PathBuf,
    },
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
    pub fn run(self, setup: &cli::Game) -> Result<()> {
        match self {
            Self::Serve { dir, listen, host } => server::serve(&dir, &listen, host)?,
            Self::Publish { dir, out } => {
                println!("Assets published to {}: {}", out.display(), publish(&dir, &out)?);
            }
            Self::Sync { url } => sync(setup, &url)?,
            Self::Resolve { name } => {
                let path = Cache::open(&downloads(setup)?).resolve(&name);
                ensure!(
                    path.is_some() || Bundle.names().contains(&name),
                    "there is no asset {name:?}"
                );
                println!("{}", path.unwrap_or("bundled".into()).display());
            }
        }
        Ok(())
    }
}

pub(super) fn downloads(setup: &cli::Game) -> Result<PathBuf> {
    Ok(setup.data_dir()?.join("assets"))
}

fn sync(setup: &cli::Game, url: &str) -> Result<()> {
    let config = setup.load_for_reading()?;
    let client = Client::new(url, config.build_settings().module::<AssetSettings>()?.patience())?;
    let style = ProgressStyle::with_template("{bar:30} {bytes}/{total_bytes} {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style);
    let summary = client.sync(&downloads(setup)?, &|progress| match progress {
        Progress::Planned(assets) => {
            bar.reset();
            bar.set_length(assets.iter().map(|(_, size)| size).sum());
        }
        Progress::Received(name, bytes) => {
            bar.set_message(name.to_owned());
            bar.inc(bytes);
        }
    });
    bar.finish_and_clear();
    println!("{}", summary?);
    Ok(())
}
