//! How long a game waits before it asks again. Each wait has chance in it, so that games which failed
//! together do not return together.

use std::time::Duration;

/// So the longest wait is 33 intervals.
const MAX_DOUBLINGS: u32 = 5;

#[derive(Clone, Copy, Default)]
pub(super) struct Backoff {
    /// Of syncs, in a row.
    pub failures: u32,
}

impl Backoff {
    /// `asked` is what is left of the server's `Retry-After`, and `chance` is from 0 to 1.
    pub fn pause(self, interval: Duration, asked: Duration, chance: f64) -> Duration {
        let seconds = interval.as_secs_f64();
        let pause = match self.failures {
            0 => seconds * (0.9 + 0.2 * chance),
            failures => {
                let spread = seconds.max(1.0) * f64::from(1 << failures.min(MAX_DOUBLINGS));
                seconds.max(asked.as_secs_f64()) + spread.max(asked.as_secs_f64()) * chance
            }
        };
        Duration::try_from_secs_f64(pause).unwrap_or(Duration::MAX)
    }

    /// A server that is down gets no more from a game than one that is up.
    pub fn attempts(self) -> u32 {
        if self.failures == 0 { 3 } else { 1 }
    }
}

/// Between two attempts of one sync.
pub(super) fn retry_pause(attempt: u32, chance: f64) -> Duration {
    Duration::from_millis(100 << attempt).mul_f64(0.5 + chance)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests in each second, from 10,000 games and a server that fails in the second minute.
    fn requests(interval: u64, retry_after: Option<u64>) -> Vec<u32> {
        let (interval, mut random) = (Duration::from_secs(interval), fastrand::Rng::with_seed(1));
        let (mut counts, outage) = (vec![0; 3000], 60..120);
        for _ in 0..10_000 {
            let (mut time, mut backoff) = (interval.mul_f64(random.f64()), Backoff::default());
            while time.as_secs() < 2990 {
                let mut has_failed = true;
                for attempt in 1..=backoff.attempts() {
                    counts[time.as_secs() as usize] += 1;
                    has_failed = outage.contains(&time.as_secs());
                    if !has_failed || retry_after.is_some() {
                        break;
                    }
                    time += retry_pause(attempt, random.f64());
                }
                backoff.failures = if has_failed { backoff.failures + 1 } else { 0 };
                let asked = Duration::from_secs(retry_after.filter(|_| has_failed).unwrap_or(0));
                time += backoff.pause(interval, asked, random.f64());
            }
        }
        counts
    }

    #[test]
    fn ten_thousand_games_do_not_stampede_a_server_that_returns() {
        for (interval, retry_after) in [(10, None), (60, None), (10, Some(30)), (60, Some(60))] {
            let (counts, usual) = (requests(interval, retry_after), 10_000.0 / interval as f64);
            // Over five seconds, since chance alone puts a single one a third above the usual.
            let busiest = counts[121..].windows(5).map(|some| some.iter().sum::<u32>()).max();
            let peak = f64::from(busiest.unwrap()) / 5.0;
            assert!(peak < 1.3 * usual, "{peak} a second, beside {usual}");
            let at_last = f64::from(counts[2800..2920].iter().sum::<u32>()) / 120.0;
            assert!(at_last > 0.95 * usual, "only {at_last} a second have come back");
        }
    }
}
