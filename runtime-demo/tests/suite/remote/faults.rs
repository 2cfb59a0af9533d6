//! Whatever goes wrong, the old set stays whole.

use serde_json::json;

use super::mock::Answer;
use super::*;

/// A player who has the old set, and a server that has the new.
fn behind() -> (World, Mock) {
    let world = World::new(&[("a", "old a"), ("b", "old b")]);
    let server = world.serve();
    world.sync(&server.url, PATIENT);
    world.publish(&[("a", "new a"), ("b", "new b")]);
    server.take_statuses();
    (world, server)
}

fn both(world: &World) -> String {
    ["a", "b"].map(|name| world.read(name).unwrap()).join(", ")
}

#[test]
fn a_bad_download_is_retried_a_few_times_and_changes_nothing() {
    type Fault = fn(&mut Answer);
    let faults: [(Fault, &str); 6] = [
        (|answer| answer.body[0] ^= 1, "checksum is wrong"),
        (|answer| answer.body.push(0), "longer than the 5 bytes declared"),
        (|answer| answer.body.truncate(2), "ends after 2 of 5 bytes"),
        (|answer| answer.declared = Some(answer.body.drain(..).len()), "disconnected"),
        (|answer| answer.status = 500, "500"),
        (
            |answer| (answer.declared, answer.stalls) = (Some(answer.body.drain(..).len()), true),
            "timeout",
        ),
    ];
    for (fault, words) in faults {
        let (world, server) = behind();
        server.misbehave(move |answer| {
            if answer.body == b"new b" {
                fault(answer)
            }
        });
        let timeout = if words == "timeout" { Duration::from_millis(300) } else { PATIENT };
        assert_has(world.sync(&server.url, timeout), words);
        assert!(server.take_statuses().len() <= 7);
        assert_eq!(both(&world), "old a, old b");
        server.misbehave(|_| ());
        world.sync(&server.url, PATIENT);
        assert_eq!((both(&world), world.blobs()), ("new a, new b".into(), 2));
    }
}

#[test]
fn a_file_that_changes_after_a_cut_arrives_whole() {
    let (world, server) = behind();
    let (studio, site) = (world.path("studio"), world.path("site"));
    server.misbehave(move |answer| {
        if answer.body == b"new b" {
            (answer.declared, answer.body) = (Some(5), b"new".into());
            write(&studio, "b", "newest");
            publish(&studio, &site);
        }
    });
    assert_has(world.sync(&server.url, PATIENT), "2 downloaded");
    assert_eq!(both(&world), "new a, newest");
}

#[test]
fn a_bad_manifest_is_refused_with_one_request() {
    let (world, server) = behind();
    let entry = |name: &str| json!({"name": name, "size": 1, "sha256": "0".repeat(64)});
    let listing = |assets: Vec<_>| json!({"version": 1, "assets": assets}).to_string();
    let mut cases = vec![
        (r#"{"version": 2, "assets": 0}"#.to_owned(), "version 2"),
        ("<html>".into(), "not valid"),
        ("[".repeat(100_000), "not valid"),
        (" ".repeat(49 << 20), "over 48 MiB"),
        (listing(vec![entry("a"); 2]), "twice"),
        (listing(vec![entry("a"); 100_001]), "over 100000"),
        (
            listing(vec![entry("a")])
                .replace(":1}", ":536870913}")
                .replace("\"version\":536870913", "\"version\":1"),
            "over 512 MiB",
        ),
        (listing(vec![entry("a")]).replace("000\"", "/..\""), "64 hex digits"),
    ];
    for name in ["../a", "/a", "a/../../b", "a\\b", "C:a", "a//b", "", "a\u{1b}[2J"] {
        cases.push((listing(vec![entry(name)]), "is not a name"));
    }
    for (manifest, words) in cases {
        write(&world.path("site"), "manifest.json", manifest);
        assert_has(world.sync(&server.url, PATIENT), words);
        assert_eq!((both(&world), server.take_statuses()), ("old a, old b".into(), vec![200]));
    }
}

#[test]
fn a_kill_at_any_moment_leaves_one_whole_set() {
    let (world, mut random) = (World::new(&[]), fastrand::Rng::with_seed(7));
    let (server, names) = (world.serve(), Vec::from_iter((0..8).map(|n| n.to_string())));
    let release = |round: u32| {
        names
            .iter()
            .for_each(|name| drop(write(&world.path("studio"), name, format!("{round}:{name}"))));
        world.publish(&[]);
    };
    release(0);
    world.sync(&server.url, PATIENT);
    for round in 1..=20 {
        release(round);
        let (sender, requests) = std::sync::mpsc::channel();
        server.misbehave(move |answer| drop(sender.send(answer.path.clone())));
        let sync =
            Running::start(&mut demo(world.0.path(), &format!("assets sync {}", server.url)));
        (0..random.usize(5..=9)).for_each(|_| drop(requests.recv_timeout(PATIENT).unwrap()));
        std::thread::sleep(Duration::from_micros(random.u64(..8_000)));
        drop(sync);
        let rounds =
            names.iter().map(|name| world.read(name).unwrap().replace(&format!(":{name}"), ""));
        assert_eq!(rounds.collect::<std::collections::HashSet<_>>().len(), 1);
    }
    world.sync(&server.url, PATIENT);
    assert_eq!((world.read("7").unwrap(), world.blobs()), ("20:7".into(), 8));
}
