//! Publishers whose clocks disagree. A serial that is given stands for that of a machine with another clock.

use std::time::{SystemTime, UNIX_EPOCH};

use super::*;

const HOUR: u64 = 3600;
const TEN_YEARS: u64 = 3652 * 24 * HOUR;

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

fn publish_at(world: &World, clock: u64, text: &str) {
    assert_eq!(
        world.publish_with(&world.publisher().serial(clock), "news", text).unwrap(),
        [""; 0]
    );
}

/// Such a serial may be a slip, so it gets a warning.
fn publish_far_ahead(world: &World, clock: u64, text: &str) {
    let warnings = world.publish_with(&world.publisher().serial(clock), "news", text).unwrap();
    assert_eq!(warnings.len(), 1);
    assert_has(&warnings[0], "days past this machine's clock");
}

/// Through a host that has no `ETag`, and takes an older file for an unchanged one. Its own clock is `ahead`.
fn sync_by_date(world: &World, ahead: u64) -> Result<Summary, Error> {
    let (host, manifest) = (world.host(), world.path("site/manifest.json"));
    let client = Client::with_transport("host", PATIENT, move |request: &Request| {
        let modified = httpdate::HttpDate::from(fs::metadata(&manifest)?.modified()?);
        let since = request.headers.iter().find(|(name, _)| name == "if-modified-since");
        if since.is_some_and(|(_, since)| modified <= since.parse().unwrap()) {
            return Ok(Response::new(304, io::empty()));
        }
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(ahead));
        Ok(host(request)?
            .with_header("Last-Modified", &modified.to_string())
            .with_header("Date", &date))
    });
    client.sync(&world.cache(), |_| ())
}

#[test]
fn a_clock_that_is_years_past_the_tree_publishes_nothing_until_it_is_confirmed() {
    let world = World::new();
    publish_at(&world, now() - TEN_YEARS, "first");
    let served = world.text("site/manifest.json");
    let refusal = world.publish_with(&world.publisher(), "news", "second").unwrap_err().to_string();
    assert_has(&refusal, "clock is 3652 days past the tree's last publish");
    assert_eq!(world.text("site/manifest.json"), served);
    let serial = refusal.split("--serial ").nth(1).unwrap().trim_end_matches('`');
    publish_at(&world, serial.parse().unwrap(), "second");
    world.deliver("news", "third");
    assert_eq!(world.downloaded("news").unwrap(), "third");
}

#[test]
fn players_go_on_after_a_publish_from_ten_years_ahead() {
    let world = World::new();
    publish_far_ahead(&world, now() + TEN_YEARS, "first");
    sync_by_date(&world, 0).unwrap();
    let warnings = world.publish_with(&world.publisher(), "news", "second").unwrap();
    assert_has(warnings.concat(), "days behind the tree's last publish");
    assert!(sync_by_date(&world, 0).unwrap().has_changes());

    // A publisher with an empty tree cannot know, so games say what it needs.
    fs::remove_dir_all(world.path("site")).unwrap();
    world.publish("news", "third");
    let Err(Error::OlderSerial { known, .. }) = sync_by_date(&world, 0) else { panic!() };
    publish_far_ahead(&world, known + 1, "third");
    sync_by_date(&world, 0).unwrap();
    assert_eq!(world.downloaded("news").unwrap(), "third");
    let lower = world.publish_with(&world.publisher().serial(known), "news", "fourth");
    assert_has(lower.unwrap_err(), "games would refuse");
}

#[test]
fn a_second_publisher_that_is_an_hour_behind_says_so_and_is_heard() {
    let world = World::new();
    publish_at(&world, now() + HOUR, "first");
    sync_by_date(&world, HOUR).unwrap();
    assert_has(world.text("device/set.json"), "if-modified-since");
    // As a checkout gives it: without the history, and with today's times.
    fs::remove_dir_all(world.path("site/.history")).unwrap();
    world.write("site/manifest.json", world.text("site/manifest.json"));
    let warnings = world.publish_with(&world.publisher(), "news", "second").unwrap();
    assert_has(warnings.concat(), "minutes behind the tree's last publish");
    sync_by_date(&world, HOUR).unwrap();
    assert_eq!(world.downloaded("news").unwrap(), "second");
}

#[test]
fn an_expiry_by_a_clock_that_is_behind_is_doubted() {
    let world = World::new();
    publish_at(&world, now() + 48 * HOUR, "first");
    let expiring = world.publisher().valid_for(Duration::from_secs(24 * HOUR));
    let warnings = world.publish_with(&expiring, "news", "second").unwrap();
    assert_has(warnings.concat(), "games may find it expired");
}
