//! Times contenders in turns, and prints ratios.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};

/// Does one round of work, checks its result, and gives the seconds that one operation took.
pub type Round<'a> = &'a mut dyn FnMut() -> Result<f64>;

pub struct Contender {
    name: &'static str,
    seconds: Vec<f64>,
}

/// Each round starts with another contender, and the first is a warm-up.
pub fn race<const N: usize>(
    rounds: usize,
    mut entries: [(&'static str, Round); N],
) -> Result<[Contender; N]> {
    let mut all = entries.each_ref().map(|(name, _)| Contender { name, seconds: Vec::new() });
    for round in 0..=if crate::workload::IS_CHECK { 1 } else { rounds } {
        for index in (0..N).map(|turn| (round + turn) % N) {
            let (name, work) = &mut entries[index];
            let seconds = work().context(*name)?;
            all[index].seconds.extend((round > 0).then_some(seconds));
        }
    }
    Ok(all)
}

/// The seconds that `work` takes, and its result, which is dropped off the clock.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let result = black_box(work()?);
    Ok((start.elapsed().as_secs_f64(), result))
}

/// The seconds that one of `count` calls takes.
pub fn each(count: usize, work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    Ok(timed(|| (0..count).try_for_each(work))?.0 / count as f64)
}

impl Contender {
    /// Prints the median of the rounds' ratios.
    pub fn beside(&self, peer: &Self, work: &str, target: Option<f64>) {
        let ratio = median(self.seconds.iter().zip(&peer.seconds).map(|(a, b)| a / b).collect());
        let [ours, theirs] = [self, peer].map(|one| readable(median(one.seconds.clone())));
        row(work, peer.name, &ours, &theirs, ratio, target);
    }
}

pub fn header() {
    println!("| {:<44} | {:<30} |      Ours |    Theirs |  Ratio | At most |", "Work", "Beside");
    println!("| {:-<44} | {:-<30} | --------: | --------: | -----: | ------- |", "", "");
}

pub fn row(work: &str, peer: &str, ours: &str, theirs: &str, ratio: f64, target: Option<f64>) {
    let verdict = |most| format!("{most}×{}", if ratio > most { " MISSED" } else { "" });
    let target = target.map(verdict).unwrap_or_default();
    println!("| {work:<44} | {peer:<30} | {ours:>9} | {theirs:>9} | {ratio:>5.2}× | {target:<7} |");
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn readable(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1e-9, "ns"));
    format!("{:.2} {unit}", seconds / size)
}
