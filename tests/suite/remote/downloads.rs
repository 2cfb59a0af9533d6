//! Hosts as they really are: compressing, busy, and behind signed links.

use std::io::{Cursor, Read, Write};
use std::sync::{Arc, Mutex};

use config_core::remote::Objection;
use flate2::{Compression, write::GzEncoder};

use super::*;

fn gzipped(bytes: &[u8]) -> Response {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    Response::new(200, Cursor::new(encoder.finish().unwrap()))
        .with_header("Content-Encoding", "GZIP")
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
        let cache = world.cache().check(|asset| match asset.read(asset.name()) {
            Some(bytes) if bytes.starts_with(b"broken") => Err(Objection::new("it is broken")),
            _ => Ok(()),
        });
        world.publish("level", text);
        world.client().sync(&cache, |_| ()).unwrap();
        (world.downloaded("level").unwrap(), world.cache().downloads().refused().count())
    };
    assert_eq!(deliver("good"), ("good".into(), 0));
    assert_eq!(deliver("broken"), ("good".into(), 1));
    assert_eq!(deliver("broken again"), ("good".into(), 1));
    assert_eq!(deliver("better"), ("better".into(), 0));
    assert_eq!(fs::read_dir(world.path("device/blobs")).unwrap().count(), 1);
}
