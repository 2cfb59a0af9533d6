//! A small game's one load, in a process that has run none of that code before.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use config_core_bench::declared::Fifty;
use config_core_bench::files::scratch;
use config_core_bench::race::{race, timed};
use config_core_bench::workload::fifty;
use figment::Figment;
use figment::providers::{Format, Toml};

/// Makes the program a child, which loads once and prints the seconds.
pub const CHILD: &str = "--load-once";
const ROUNDS: usize = 101;

pub fn run() -> Result<()> {
    let folder = scratch()?;
    let file = &folder.path().join("fifty.toml");
    fs::write(file, text())?;
    let child = |contender| {
        move || {
            let output =
                Command::new(env::current_exe()?).args([CHILD, contender]).arg(file).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?.parse()?)
        }
    };
    let names = ["ours", "figment", "config-rs", "confique"];
    let [mut a, mut b, mut c, mut d] = names.map(child);
    let [ours, peers @ ..] = race(
        ROUNDS,
        [(names[0], &mut a), (names[1], &mut b), (names[2], &mut c), (names[3], &mut d)],
    )?;
    peers.iter().for_each(|peer| ours.beside(peer, "Load 50 keys, in a fresh process", Some(1.0)));
    Ok(())
}

pub fn load_once(contender: &str, file: &Path) -> Result<()> {
    let (seconds, loaded) = timed(|| -> Result<Fifty> {
        Ok(match contender {
            "ours" => {
                config_core::Config::builder().module::<Fifty>().file(file).load()?.snapshot()?
            }
            "figment" => Figment::from(Toml::file(file)).extract()?,
            "config-rs" => config::Config::builder()
                .add_source(config::File::from(file))
                .build()?
                .try_deserialize()?,
            _ => confique::Config::from_file(file)?,
        })
    })?;
    ensure!(toml::to_string(&loaded)? == text(), "{contender} loaded other values");
    print!("{seconds}");
    Ok(())
}

fn text() -> String {
    fifty().map(|field| format!("{} = {}\n", field.name, field.changed())).collect()
}
