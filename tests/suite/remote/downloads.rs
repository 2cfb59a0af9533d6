//! Hosts as they really are: compressing, busy, and behind signed links.

use std::io::{Cursor, Read, Write};
use std::sync::{Arc, Mutex};

use config_core::remote::{Objection, Progress};
use flate2::{Compression, write::GzEncoder};

use super::*;

fn gzipped(bytes: &[u8]) -> Response {
    let member = |bytes| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        Cursor::new(encoder.finish().unwrap())
    };
    let (first, second) = bytes.split_at(bytes.len() / 2);
    Response::new(200, member(first).chain(member(second)))
        .with_header("Content-Encoding", "X-GZIP")
}

fn refusing_what_is_broken(cache: Cache) -> Cache {
    cache.check(|asset| match asset.read(asset.name()) {
        Some(bytes) if bytes.starts_with(b"broken") => Err(Objection::new("it is broken")),
        _ => Ok(()),
    })
}

fn blobs(world: &World) -> usize {
    fs::read_dir(world.path("device/blobs")).unwrap().count()
}

#[test]
fn objects_that_are_stored_gzipped_are_decoded_within_the_limits() {
    let world = World::new();
    let sync = |padding: u64| {
        let site = world.path("site");
        let client = Client::with_transport("", PATIENT, move |request: &Request| {
            let mut bytes = fs::read(site.join(&request.url[1..]))?;
            if request.url.contains("blobs") {
                io::repeat(0).take(padding).read_to_end(&mut bytes)?;
            }
            Ok(gzipped(&bytes))
        });
        client.sync(&world.cache(), |_| ())
    };
    world.publish("news", "packed");
    assert_has(sync(100_000).unwrap_err(), "longer than the 6 bytes declared");
    sync(0).unwrap();
    assert_eq!(world.downloaded("news").unwrap(), "packed");
}

#[test]
fn a_busy_server_is_left_alone_for_as_long_as_it_asks() {
    let (world, requests) = (World::new(), Arc::new(Mutex::new(0)));
    let counted = requests.clone();
    let client = Client::with_transport("", PATIENT, move |_: &Request| {
        *counted.lock().unwrap() += 1;
        Ok(Response::new(429, io::empty()).with_header("Retry-After", "600"))
    });
    for _ in 0..5 {
        assert!(matches!(client.sync(&world.cache(), |_| ()), Err(Error::Busy { .. })));
    }
    assert_eq!(*requests.lock().unwrap(), 1);
    let pauses = [(); 2].map(|()| client.next_delay(Duration::from_secs(2)));
    assert!(pauses[0].as_secs() > 500 && pauses[0] != pauses[1], "{pauses:?}");
}

#[test]
fn a_query_goes_with_each_request_and_is_stored_nowhere() {
    let world = World::new();
    world.publish("news", "");
    let host = world.host();
    let client =
        Client::with_transport("host/manifest.json?sig=a/b", PATIENT, move |request: &Request| {
            if request.url.ends_with("?sig=a/b") {
                host(request)
            } else {
                Ok(Response::new(403, io::empty()))
            }
        });
    assert_eq!(client.sync(&world.cache(), |_| ()).unwrap().downloaded, 1);
    assert!(!world.text("device/set.json").contains("sig=") && client.server() == "host");
}

#[test]
fn the_last_good_content_outlives_broken_ones_and_a_restart() {
    let world = World::new();
    let deliver = |text| {
        let cache = refusing_what_is_broken(world.cache());
        world.publish("level", text);
        world.client().sync(&cache, |_| ()).unwrap();
        (world.downloaded("level").unwrap(), world.cache().downloads().refused().count())
    };
    assert_eq!(deliver("good"), ("good".into(), 0));
    assert_eq!(deliver("broken"), ("good".into(), 1));
    assert_eq!(deliver("broken again"), ("good".into(), 1));
    assert_eq!(deliver("better"), ("better".into(), 0));
    assert_eq!(blobs(&world), 1);
}

#[test]
fn a_first_download_that_is_refused_is_absent_until_a_game_can_use_it() {
    let world = World::new();
    world.publish("news", "fine");
    for text in ["broken", "broken again"] {
        world.publish("level", text);
        world.client().sync(&refusing_what_is_broken(world.cache()), |_| ()).unwrap();
        let downloads = world.cache().downloads();
        assert_eq!(Vec::from_iter(downloads.names()), ["news"]);
        assert!(downloads.read("level").is_none() && downloads.path("level").is_none());
        assert_eq!(downloads.refused().next().unwrap().0, "level");
    }
    // An update of the game has a check that takes it.
    assert!(world.client().stage(&world.cache(), |_| ()).unwrap().has_changes());
    assert_eq!(world.downloaded("level"), None);
    assert!(world.cache().activate().unwrap());
    assert_eq!(world.downloaded("level").unwrap(), "broken again");
}

/// Syncs 4 MB from a host that cuts the first answer at 90 %, and gives `rest` to a request for a range. Gives where each
/// request for the file began.
fn sync_after_a_cut(rest: fn(&[u8], usize) -> Response) -> Vec<usize> {
    let (world, starts) = (World::new(), Arc::new(Mutex::new(Vec::new())));
    let text: String = (0..500_000).map(|number| format!("{number:08}")).collect();
    world.publish("big", &text);
    let (host, noted, bytes) = (world.host(), starts.clone(), text.clone().into_bytes());
    let client = Client::with_transport("host", PATIENT, move |request: &Request| {
        if !request.url.contains("blobs") {
            return host(request);
        }
        let range = request.headers.iter().find(|(name, _)| name == "range");
        let start = range.map_or(0, |(_, range)| range[6..].trim_end_matches('-').parse().unwrap());
        let mut noted = noted.lock().unwrap();
        noted.push(start);
        match (noted.len(), start) {
            (1, _) => Ok(Response::new(200, Cursor::new(bytes[..3_600_000].to_vec()))),
            (_, 0) => host(request),
            _ => Ok(rest(&bytes, start)),
        }
    });
    let received = Mutex::new(0);
    let count = |progress: Progress| match progress {
        Progress::Received { new_bytes, .. } => *received.lock().unwrap() += new_bytes,
        _ => *received.lock().unwrap() = 0,
    };
    client.sync(&world.cache(), count).unwrap();
    assert!(world.downloaded("big").unwrap() == text);
    assert_eq!((blobs(&world), received.into_inner().unwrap()), (1, 4_000_000));
    starts.lock().unwrap().clone()
}

#[test]
fn a_download_that_was_cut_goes_on_from_there() {
    fn answer(status: u16, bytes: &[u8]) -> Response {
        Response::new(status, Cursor::new(bytes.to_vec()))
    }
    assert_eq!(sync_after_a_cut(|all, start| answer(206, &all[start..])), [0, 3_600_000]);
    // A host without ranges sends all of it.
    assert_eq!(sync_after_a_cut(|all, _| answer(200, all)), [0, 3_600_000]);
    let unusable: [fn(&[u8], usize) -> Response; 3] = [
        |_, _| answer(416, b""),
        |all, start| answer(206, &all[..all.len() - start]),
        |_, _| answer(206, b"of a gzipped object").with_header("Content-Encoding", "gzip"),
    ];
    for rest in unusable {
        assert_eq!(sync_after_a_cut(rest), [0, 3_600_000, 0]);
    }
}

#[test]
fn a_blob_that_stays_missing_does_not_make_the_cache_grow() {
    let world = World::new();
    world.deliver("news", "in use");
    world.publish("missing", "never uploaded");
    let (host, missing) = (world.host(), world.text("site/manifest.json"));
    let missing = missing.split(r#""sha256":""#).nth(1).unwrap()[..64].to_owned();
    let client = Client::with_transport("host", PATIENT, move |request: &Request| {
        if request.url.ends_with(&missing) {
            Ok(Response::new(404, io::empty()))
        } else {
            host(request)
        }
    });
    for number in 0..10 {
        world.publish("news", &number.to_string());
        assert_has(
            client.sync(&world.cache(), |_| ()).unwrap_err(),
            "missing: the server answered 404",
        );
        assert_eq!((blobs(&world), world.downloaded("news").unwrap()), (2, "in use".into()));
    }
}
