//! The cost of a frame at 1280 × 720, beside the sixtieth of a second that it may take.

use std::time::Instant;

use runtime_demo::player::Progress;
use runtime_demo::{Game, bundled_settings};

fn main() -> anyhow::Result<()> {
    play(1280, 720)?;
    play(1920, 1080)
}

/// Plays every level in a window of this size.
fn play(width: usize, height: usize) -> anyhow::Result<()> {
    let settings =
        [r#"view.design_resolution={"width":1280,"height":720}"#, "input.autopilot=true"];
    let mut game = Game::new(&bundled_settings().overrides(settings).load()?, Progress::default())?;
    let (mut window, mut shares) = (vec![0; width * height], Vec::new());
    while game.progress.best_times.len() < 3 {
        anyhow::ensure!(shares.len() < 20_000, "the autopilot did not finish");
        let start = Instant::now();
        game.step();
        game.draw();
        game.view.present(std::hint::black_box(&mut window), width);
        shares.push(start.elapsed().as_secs_f64() * 60.0);
    }
    shares.sort_by(f64::total_cmp);
    println!("{} frames in a window of {width} × {height}, as a share of 1/60 s:", shares.len());
    for (label, percent) in [("median", 50), ("99th percentile", 99), ("worst", 100)] {
        println!("{label:>16}  {:.2}", shares[(shares.len() - 1) * percent / 100]);
    }
    Ok(())
}
