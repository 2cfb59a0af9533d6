//! Several writers and readers at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::fixture::*;

#[test]
fn no_value_is_torn_and_no_last_write_is_lost_or_missed() {
    const ROUNDS: u32 = 1500;
    let config = game().load().unwrap();
    let (view, camera) = (config.api::<View>().unwrap(), config.api::<Camera>().unwrap());
    let step = |n: u32| {
        config.transaction(|writes| {
            writes.set(&view.size, Size { width: n, height: n })?;
            writes.set(&camera.near, n)?;
            writes.set(&camera.far, n + 1)
        })
    };
    step(1).unwrap();
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let reader = || {
            let (mut sizes, mut cameras) = (view.size.watch(), config.watch::<Camera>().unwrap());
            let (mut size, mut lens) = (sizes.get(), cameras.get());
            let mut finished = false;
            while !finished {
                finished = done.load(Ordering::Acquire);
                size = sizes.changed().unwrap_or(size);
                lens = cameras.changed().unwrap_or(lens);
                assert_eq!((size.width, lens.near + 1), (size.height, lens.far));
                thread::yield_now();
            }
            (size, lens)
        };
        let readers = [scope.spawn(reader), scope.spawn(reader)];
        let writers = [0, 1, 2].map(|writer| {
            let (step, config) = (&step, &config);
            scope.spawn(move || {
                for round in 1..=ROUNDS {
                    step(round * 3 + writer).unwrap();
                    config.set(&format!("player.scores.w{writer}"), round).unwrap();
                }
            })
        });
        let results = writers.map(|writer| writer.join());
        done.store(true, Ordering::Release);
        assert!(results.iter().all(Result::is_ok));
        for reader in readers {
            assert_eq!(reader.join().unwrap(), (view.size.get(), config.snapshot().unwrap()));
        }
    });
    assert_eq!((view.size.get().width / 3, camera.near.get()), (ROUNDS, view.size.get().width));
    (0..3)
        .for_each(|writer| assert_eq!(value(&config, &format!("player.scores.w{writer}")), ROUNDS));
}
