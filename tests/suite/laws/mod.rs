//! Five of the laws that every setting obeys, each as a seeded property test. The sixth is in `layer_model/updates`.

mod law_1_the_type_decides;
mod law_2_what_was_accepted_comes_back;
mod law_3_only_choices_are_kept;
mod law_4_values_follow_from_the_layers;
mod law_5_nothing_is_silently_without_effect;
mod other_formats;
pub mod samples;
pub mod types;

use std::fmt::Debug;

use fastrand::Rng;

/// Whether a case obeys its law. It is no panic, so that one run reports many cases.
pub type Verdict = Result<(), Box<dyn std::error::Error>>;

pub fn same<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Verdict {
    if found == expected {
        return Ok(());
    }
    Err(format!("{what}: found {found:?}, expected {expected:?}").into())
}

/// Runs `case` once for each seed. It notes its steps, and the shortest failure is told in full.
#[track_caller]
pub fn check_seeds(count: u64, mut case: impl FnMut(&mut Rng, &mut Vec<String>) -> Verdict) {
    let mut failures = Vec::new();
    for seed in 0..count {
        let mut story = Vec::new();
        if let Err(error) = case(&mut Rng::with_seed(seed), &mut story) {
            failures.push((seed, story, error));
        }
    }
    if let Some((seed, story, error)) = failures.iter().min_by_key(|(_, story, _)| story.len()) {
        let (failed, story) = (failures.len(), story.join("\n"));
        panic!("{failed} of {count} seeds fail. Seed {seed}:\n{story}\n{error}");
    }
}
