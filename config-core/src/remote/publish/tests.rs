//! What needs to count the library's own work.

use std::fs::{self, File};
use std::time::Duration;

use super::{Publisher, SecretKey};
use crate::Config;
use crate::remote::blob::HASHES;
use crate::remote::{Cache, Client, Request, Response, Trust};

#[test]
fn an_idle_poll_hashes_nothing() {
    let root = tempfile::tempdir().unwrap();
    let [assets, site, device] = ["assets", "site", "device"].map(|name| root.path().join(name));
    fs::create_dir(&assets).and_then(|()| fs::write(assets.join("tuning.json"), "{}")).unwrap();
    let pair = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
    let key = SecretKey::from_text(&pair.sk.to_box(None).unwrap().into_string(), "").unwrap();
    let cache = Cache::new(device, "game", Trust::keys([key.public_key()]).unwrap());
    Publisher::new("game", Config::builder()).sign_with(key).publish(&assets, &site).unwrap();

    for has_tags in [true, false] {
        let site = site.clone();
        let client =
            Client::with_transport("", Duration::from_secs(60), move |request: &Request| {
                let is_known =
                    has_tags && request.headers.iter().any(|(name, _)| name == "if-none-match");
                let response = Response::new(
                    if is_known { 304 } else { 200 },
                    File::open(site.join(&request.url[1..]))?,
                );
                Ok(if has_tags { response.with_header("ETag", "\"1\"") } else { response })
            });
        client.sync(&cache, |_| ()).unwrap();
        let before = HASHES.get();
        assert!(before > 0 && !client.sync(&cache, |_| ()).unwrap().has_changes());
        assert!(cache.downloads().checksum("tuning.json").is_some());
        assert_eq!(HASHES.get(), before);
    }
}

#[test]
fn a_damaged_file_in_the_history_is_skipped_and_git_is_told_to_change_nothing() {
    let (assets, site) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let publisher = Publisher::new("game", Config::builder());
    publisher.publish(&assets, &site).unwrap();
    fs::write(site.path().join(".history/2-1.json"), "").unwrap();
    fs::write(assets.path().join("a.txt"), "1").unwrap();
    let published = publisher.publish(&assets, &site).unwrap();
    assert!(matches!(&published.warnings[..], [only] if only.contains("2-1.json is damaged")));
    assert_eq!(super::history(&site).unwrap().last().unwrap().changed, ["a.txt"]);
    assert!(
        fs::read_to_string(site.path().join(".gitattributes")).unwrap().contains("/blobs/** -text")
    );
}
