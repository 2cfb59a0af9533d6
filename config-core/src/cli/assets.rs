//! The commands that serve and publish remote content.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::streams::{Outcome, Streams};
use crate::format::{decode, read_file};
use crate::remote::{
    HistoryEntry, Published, Publisher, SecretKey, Studio, history, history_warnings,
};
use crate::value::shorten;

const PASSWORD: &str = "MINISIGN_PASSWORD";

/// The studio's commands, for a game to put under a name such as `assets`.
#[derive(clap::Subcommand, Clone, Debug)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub enum AssetCommand {
    /// Serves a folder to games, with a page for changing it
    #[non_exhaustive]
    Serve {
        /// The folder of assets
        dir: PathBuf,
        /// The address to bind
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8700")]
        listen: String,
        /// A name by which other devices reach this one, beside its IP address; repeatable
        #[arg(long, value_name = "NAME")]
        host: Vec<String>,
        #[command(flatten)]
        #[doc(hidden)]
        signing: Signing,
    },
    /// Checks the tuning, and writes a folder as static files, for any web server
    #[non_exhaustive]
    Publish {
        /// The folder of assets
        dir: PathBuf,
        /// The folder that the web server serves
        out: PathBuf,
        #[command(flatten)]
        #[doc(hidden)]
        signing: Signing,
    },
    /// Lists the earlier publishes
    #[non_exhaustive]
    History {
        /// The folder that the web server serves
        out: PathBuf,
    },
    /// Publishes the content of an earlier publish again
    #[non_exhaustive]
    Rollback {
        /// The folder that the web server serves
        out: PathBuf,
        /// Its number in the history
        number: u32,
        #[command(flatten)]
        #[doc(hidden)]
        signing: Signing,
    },
}

#[derive(clap::Args, Clone, Debug)]
pub struct Signing {
    /// Signs with this key of minisign's; any password is in the variable MINISIGN_PASSWORD
    #[arg(long, value_name = "SECRET_KEY")]
    key: Option<PathBuf>,
    /// Makes the signature expire
    #[arg(long, value_name = "DAYS", requires = "key", value_parser = clap::value_parser!(u32).range(1..))]
    valid_days: Option<u32>,
    /// Gives the manifest this serial in place of the time, to get past a publish from a wrong clock
    #[arg(long, value_name = "NUMBER", requires = "key")]
    serial: Option<u64>,
    /// Checks the tuning against this file of `settings release` too, named for its version; repeatable
    #[arg(long, value_name = "FILE")]
    release: Vec<PathBuf>,
}

impl AssetCommand {
    /// Runs it as [`Command::run`](super::Command::run) does. `serve` never returns, unless it cannot start.
    ///
    /// ```
    /// use clap::Parser;
    /// use config_core::{Config, cli, remote::Publisher};
    ///
    /// #[derive(Parser)]
    /// enum Arguments {
    ///     #[command(subcommand)]
    ///     Assets(cli::AssetCommand),
    /// }
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let (assets, site) = (folder.join("assets"), folder.join("site"));
    /// # std::fs::create_dir(&assets)?;
    /// # std::fs::write(assets.join("news.txt"), "A sale!")?;
    /// # let (from, to) = (assets.to_str().unwrap(), site.to_str().unwrap());
    /// let Arguments::Assets(command) = Arguments::parse_from(["game", "assets", "publish", from, to]);
    /// let publisher = Publisher::new("my-game", Config::builder());
    /// command.run(publisher, &mut std::io::stdout(), &mut std::io::stderr());
    /// assert!(site.join("manifest.json").is_file());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(
        self,
        publisher: Publisher,
        out: &mut dyn Write,
        err: &mut dyn Write,
    ) -> std::process::ExitCode {
        let mut streams = Streams { out, err };
        let outcome = self.carry_out(publisher, &mut streams);
        streams.finish(outcome)
    }

    fn carry_out(self, publisher: Publisher, streams: &mut Streams) -> Outcome {
        match self {
            Self::Serve { dir, listen, host, signing } => {
                let server = host
                    .into_iter()
                    .fold(Studio::new(dir, signing.apply(publisher)?), Studio::host)
                    .listen(&listen)?;
                server
                    .left_out()
                    .iter()
                    .try_for_each(|reason| writeln!(streams.err, "warning: {reason}"))?;
                writeln!(
                    streams.out,
                    "assets on http://{}/\npage on {}",
                    server.address(),
                    server.url()
                )?;
                streams.out.flush()?;
                loop {
                    std::thread::park();
                }
            }
            Self::Publish { dir, out, signing } => {
                let published = signing.apply(publisher)?.publish(dir, &out)?;
                report(&published, &format!("Assets published to {}", out.display()), streams)
            }
            Self::History { out } => list_history(&out, streams),
            Self::Rollback { out, number, signing } => {
                let published = signing.apply(publisher)?.rollback(&out, number)?;
                report(
                    &published,
                    &format!(
                        "Number {number} is published again, as number {}. Assets",
                        published.number
                    ),
                    streams,
                )
            }
        }
    }
}

impl Signing {
    fn apply(self, mut publisher: Publisher) -> Result<Publisher, Box<dyn std::error::Error>> {
        if let Some(path) = self.key {
            let text = read(&path)?;
            let password = env::var(PASSWORD).ok();
            let advice = if password.is_none() {
                format!(" (any password goes in the variable {PASSWORD})")
            } else {
                String::new()
            };
            let key = SecretKey::from_text(&text, &password.unwrap_or_default());
            publisher = publisher
                .sign_with(key.map_err(|error| format!("{}: {error}{advice}", path.display()))?);
        }
        if let Some(days) = self.valid_days {
            publisher = publisher.valid_for(Duration::from_secs(u64::from(days) * 24 * 60 * 60));
        }
        publisher = self.serial.into_iter().fold(publisher, Publisher::serial);
        for path in self.release {
            publisher = publisher
                .release(&path.file_stem().unwrap_or_default().to_string_lossy(), read(&path)?);
        }
        Ok(publisher)
    }
}

fn read(path: &Path) -> Result<String, String> {
    let text = read_file(path)
        .map_err(|error| error.to_string())
        .and_then(|it| decode(&it).map_err(|why| why.to_string()));
    text.map_err(|why| format!("cannot read {}: {why}", path.display()))
}

fn list_history(out: &Path, streams: &mut Streams) -> Outcome {
    history_warnings(out)?.iter().try_for_each(|warning| writeln!(streams.err, "{warning}"))?;
    for HistoryEntry { number, time, serial, assets, changed } in history(out)? {
        let signed = serial.map_or("unsigned".into(), |serial| format!("serial {serial}"));
        let (time, changed) = (httpdate::fmt_http_date(time), shorten(&changed.join(", "), 100));
        writeln!(streams.out, "{number}  {time}  {signed}  assets: {assets}  changed: {changed}")?;
    }
    Ok(())
}

fn report(published: &Published, what: &str, streams: &mut Streams) -> Outcome {
    published.warnings.iter().try_for_each(|warning| writeln!(streams.err, "{warning}\n"))?;
    Ok(writeln!(streams.out, "{what}: {}", published.assets)?)
}
