//! Two histories that end in the same layers end in the same values.

use config_core::Config;
use fastrand::Rng;

use super::{check_seeds, same};
use crate::operations::*;

#[test]
fn it_does_not_matter_whether_layers_change_before_or_after_writes() {
    check_seeds(200, |random, story| {
        let leaves = [SIZE[0], SIZE[1], "g.keys.a", "g.keys.b", "g.volume"];
        let writes: Vec<_> = (0..6).map(|_| Operation::random_write(random, &leaves)).collect();
        let mut changes: Vec<_> =
            (0..3).map(|_| Operation::random_layer_change(random, &leaves)).collect();
        // Removing an entry that no layer has is no write at all, so both entries are always there.
        for change in &mut changes {
            if let Operation::SetLayer(_, leaves) | Operation::SetRemoteLayer(_, leaves) = change {
                leaves.retain(|_, number| number.is_some());
            }
        }
        let mut run = |history: Vec<Operation>| {
            let game = Config::builder().module::<World>().embedded("s.toml", "g.keys.b = 1");
            let config = game.load().unwrap();
            let accepted: Vec<_> =
                history.iter().filter(|step| step.run(&config).is_ok()).collect();
            story.push(format!("{accepted:?}"));
            read(&config)
        };
        let layers_first = run([&changes[..], &writes].concat());
        same("with the writes first", run([&writes[..], &changes].concat()), layers_first.clone())?;
        same("interleaved", run(interleave(random, &writes, &changes)), layers_first)
    });
}

/// The file often breaks the rule, so that some of its values are set aside.
#[test]
fn a_change_that_is_taken_back_leaves_no_trace() {
    check_seeds(200, |random, story| {
        let file = document(&random_layer(random, &RULED)).to_string();
        story.push(format!("a lenient start with {file}"));
        let launch = Config::builder().module::<World>().embedded("s.json", file).lenient();
        let (direct, roundabout) = (launch.clone().load()?, launch.load()?);
        for _ in 0..8 {
            let operation = Operation::random(random, &RULED);
            let result = operation.run(&direct);
            story.push(format!("{operation:?} gave {result:?}"));
            same("accepted after the detours", operation.run(&roundabout).is_ok(), result.is_ok())?;

            let detour = if random.bool() {
                let leaves = random_layer(random, &all_leaves());
                [Operation::SetLayer("detour", leaves), Operation::RemoveLayer("detour")]
            } else {
                [Operation::SetTemporary("g.speed", Some(1)), Operation::ClearTemporary("g.speed")]
            };
            story.push(format!("the detour {detour:?}"));
            if detour[0].run(&roundabout).is_ok() {
                detour[1].run(&roundabout)?;
            }
            same("the values after the detour", read(&roundabout), read(&direct))?;
            for leaf in RULED {
                same(leaf, roundabout.origin(leaf)?, direct.origin(leaf)?)?;
            }
        }
        Ok(())
    });
}

/// Mixes two lists, and keeps the order within each.
fn interleave(random: &mut Rng, first: &[Operation], second: &[Operation]) -> Vec<Operation> {
    let mut turns = [vec![0; first.len()], vec![1; second.len()]].concat();
    random.shuffle(&mut turns);
    let mut lists = [first.iter(), second.iter()];
    turns.into_iter().map(|turn| lists[turn].next().unwrap().clone()).collect()
}
