//! The time to sync 10,000 assets from `assets serve`, beside the time for 1,000.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use config_core::remote::{Client, Trust};
use runtime_demo::remote::cache_in;

const ROUNDS: usize = 5;

fn main() -> Result<()> {
    // The system's temporary folder may be in memory.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let mut ratios = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        let time = |count| served(&scratch.path().join(format!("{round}-{count}")), count);
        let (small, large) = (time(1_000)?, time(10_000)?);
        (0..2).for_each(|kind| ratios[kind].push(large[kind] / small[kind]));
    }
    println!("10,000 files of 1 KiB beside 1,000, as the median of {ROUNDS} rounds:");
    for (label, mut ratios) in ["all new", "none changed"].into_iter().zip(ratios) {
        ratios.sort_by(f64::total_cmp);
        println!("{label:>16}  {:.1}×", ratios[ROUNDS / 2]);
    }
    Ok(())
}

/// The seconds of a first and a second sync of `count` files.
fn served(root: &Path, count: usize) -> Result<[f64; 2]> {
    fs::create_dir_all(root.join("studio"))?;
    for index in 0..count {
        fs::write(root.join(format!("studio/{index}")), format!("{index:1024}"))?;
    }
    // The server reads a file again for as long as it is this fresh.
    std::thread::sleep(Duration::from_secs(3));
    let mut server = Command::new(env!("CARGO_BIN_EXE_runtime-demo"))
        .args(["--data-dir", ".", "assets", "serve", "studio", "--listen", "127.0.0.1:0"])
        .current_dir(root)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut lines = BufReader::new(server.stdout.take().context("the output is piped")?).lines();
    let mut measure = || {
        let line = lines.next().context("the server did not start")??;
        let client = Client::new(line.trim_start_matches("assets on "), Duration::from_secs(30))?;
        let cache = cache_in(&root.join("device"), Trust::unsigned());
        let sync = |due| {
            let start = Instant::now();
            let summary = client.sync(&cache, |_| ())?;
            ensure!((summary.downloaded, summary.unchanged) == due, "{summary}");
            Ok(start.elapsed().as_secs_f64())
        };
        Ok([sync((count, 0))?, sync((0, count))?])
    };
    let seconds = measure();
    server.kill().and_then(|()| server.wait())?;
    seconds
}
