//! What a game refuses, with the last good content still in use.

use super::*;

const MANIFEST: &str = "site/manifest.json";

fn having_news() -> World {
    let world = World::new();
    world.publish("tuning.json", &price(5));
    world.deliver("news", "good");
    world
}

#[track_caller]
fn refusal(world: &World) -> Error {
    let error = world.sync().unwrap_err();
    assert_eq!(world.downloaded("news").unwrap(), "good");
    assert_eq!(value(&world.start(), "shop.price"), 5);
    error
}

#[test]
fn any_changed_byte_is_refused() {
    let world = having_news();
    world.publish("news", "next");
    let (file, cache) = (world.text(MANIFEST).into_bytes(), world.cache());
    for (index, bit) in (0..file.len()).map(|index| (index, 1 << (index % 8))) {
        let mut changed = file.clone();
        changed[index] ^= bit;
        world.write(MANIFEST, changed);
        let outcome = world.client().sync(&cache, |_| ());
        assert!(
            matches!(outcome, Err(Error::BadSignature | Error::NoSignature)),
            "{index}: {outcome:?}"
        );
    }
    refusal(&world);
    world.write(MANIFEST, file);
    world.sync().unwrap();
    assert_eq!(world.downloaded("news").unwrap(), "next");
}

#[test]
fn a_web_page_in_place_of_the_manifest_is_named() {
    let world = having_news();
    world.write(MANIFEST, "\n<!doctype html><title>Log in to the hotel's network</title>");
    assert_has(refusal(&world), "it is a web page");
}

#[test]
fn another_key_another_game_no_signature_and_an_expired_one_are_refused() {
    let world = having_news();
    let by = |publisher: Publisher| {
        fs::remove_file(world.path(MANIFEST)).unwrap();
        world.publish_with(&publisher, "news", "bad").unwrap();
        refusal(&world)
    };
    assert!(matches!(by(world.publisher().sign_with(new_key())), Error::BadSignature));
    let other = Publisher::new("other", shop()).sign_with(world.key.clone());
    assert!(matches!(by(other), Error::OtherGame { found, .. } if found == "other"));
    assert!(matches!(by(Publisher::new("game", shop())), Error::NoSignature));
    assert!(matches!(by(world.publisher().valid_for(Duration::ZERO)), Error::Expired));
    world
        .publish_with(&world.publisher().valid_for(Duration::from_secs(3600)), "news", "new")
        .unwrap();
    world.sync().unwrap();
}

#[test]
fn an_older_serial_is_refused_also_after_an_update_of_the_game() {
    let world = World::new();
    world.publish("news", "old");
    let old = world.text(MANIFEST);
    world.publish("tuning.json", &price(5));
    world.deliver("news", "good");
    world.write(MANIFEST, old);
    assert!(matches!(refusal(&world), Error::OlderSerial { found, known, .. } if found < known));
    let updated = world.cache().bundle("2.0");
    assert!(matches!(world.client().sync(&updated, |_| ()), Err(Error::OlderSerial { .. })));
}

#[test]
fn a_changed_asset_is_refused() {
    let world = having_news();
    world.publish("news", "next");
    for blob in fs::read_dir(world.path("site/blobs")).unwrap() {
        fs::write(blob.unwrap().path(), "evil").unwrap();
    }
    assert_has(refusal(&world), "news: its checksum is wrong");
}

#[test]
fn the_cache_is_verified_again_when_it_opens() {
    let world = having_news();
    world.write("device/set.json", world.text("device/set.json").replace("news", "olds"));
    assert_eq!((world.downloaded("news"), world.downloaded("olds")), (None, None));
    let config = world.start();
    assert_eq!(value(&config, "shop.price"), 100);
    assert_has(lines(&config.warnings()).concat(), "not that of a trusted key");
    world.sync().unwrap();
    assert_eq!(world.downloaded("news").unwrap(), "good");
}

#[test]
fn a_game_trusts_any_of_its_keys_or_chooses_to_check_none() {
    let (world, next) = (having_news(), new_key());
    let both = Trust::keys([world.key.public_key(), next.public_key()]).unwrap();
    world.publish_with(&world.publisher().sign_with(next), "news", "next").unwrap();
    for (folder, trust) in [("device", both), ("desk", Trust::unsigned())] {
        let cache = Cache::new(world.path(folder), "game", trust);
        world.client().sync(&cache, |_| ()).unwrap();
        assert_eq!(cache.downloads().read("news").unwrap(), b"next");
    }
    assert_has(Trust::keys([""; 0]).unwrap_err(), "Trust::unsigned");
    assert_has(Trust::keys(["RW"]).unwrap_err(), "no public key");
    assert_has(SecretKey::from_text(world.key.public_key(), "").unwrap_err(), "no secret key");
}
